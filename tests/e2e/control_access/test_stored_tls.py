"""Mutual TLS whose keys are in a store."""

import ipaddress
import socket
import ssl
import time

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from harness import programs
from harness.access import Pipeline, rule
from harness.api import Code, refused
from harness.daemon import wait_until
from harness.pki import DER, TLS_CONFIG, Holder, connect, install_server_certificate
from harness.shell import shell

CA = Holder("CA")
HUB = Holder("hub", CA)
LOOPBACK = [x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]
CONFIG = '[tls]\nlisten = "127.0.0.1:0"\nkey = "tls"\nclient_ca = "ca.pem"\n'
RULES = rule("cn:hub", ["*"], ["sign", "unseal", "encrypt", "decrypt"])
SERVING, NOT_SERVING = b"\x08\x01", b"\x08\x02"


@pytest.fixture
def daemon(new_daemon):
    daemon = new_daemon(CONFIG + RULES)
    (daemon.folder / "ca.pem").write_bytes(CA.pem)
    (daemon.folder / "hub.pem").write_bytes(HUB.chain + HUB.private_bytes())
    return daemon.init().start()


def certify(daemon, name="tls", version=0, issuer=CA, days=30, common_name="server", **fields):
    key = {"name": name, "version": version}
    public_key = serialization.load_der_public_key(daemon.client.GetPublicKey(key=key).der)
    holder = Holder(common_name, issuer, LOOPBACK * (name == "tls"), False, days, public_key)
    daemon.client.SetCertificateChain(key=key, chain=holder.chain, **fields)
    return holder.certificate.public_bytes(DER)


def shown(daemon, version=ssl.TLSVersion.TLSv1_3, verify=True):
    """The certificate whose key signs a new handshake."""
    context = ssl.create_default_context(cadata=CA.pem.decode())
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # The throwaway CA writes no key identifiers.
    context.maximum_version = version
    context.load_cert_chain(daemon.folder / "hub.pem")
    if not verify:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    host, port = daemon.tls_address.split(":")
    with (
        socket.create_connection((host, int(port))) as tcp,
        context.wrap_socket(tcp, server_hostname=host) as tls,
    ):
        return tls.getpeercert(binary_form=True)


def health(daemon):
    return daemon.client.send_bytes("/grpc.health.v1.Health/Check", b"\x0a\x03tls")


def assert_down(daemon, saying):
    assert saying in daemon.client.GetStatus().tls_failure
    assert (health(daemon), daemon.metric("mortise_tls_ready")) == (NOT_SERVING, 0)
    with pytest.raises((ssl.SSLError, ConnectionError)):
        shown(daemon)


def test_only_a_handshake_is_a_use_of_the_daemons_key(daemon):
    def used():
        return daemon.client.GetKey(name="tls", with_status=True).key.status.last_use_time.seconds

    daemon.client.CreateKey(name="tls", algorithm="ecdsa-p256")
    certify(daemon)
    wait_until(lambda: health(daemon) == SERVING)
    assert not used()
    shown(daemon)
    assert used()


@pytest.mark.parametrize(
    "algorithm", ["ecdsa-p256", "ecdsa-p384", "ecdsa-p521", "ed25519", "rsa-sign-2048"]
)
def test_tls_begins_once_the_key_has_a_chain(daemon, algorithm):
    assert_down(daemon, '"tls"')
    assert daemon.health() == SERVING
    daemon.client.CreateKey(name="tls", algorithm=algorithm)
    assert_down(daemon, "has no certificate")
    assert b"DOWN: tls.key" in daemon.cli("status").stdout

    certificate = certify(daemon, issuer=Holder("site", CA, is_ca=True))
    assert shown(daemon) == shown(daemon, ssl.TLSVersion.TLSv1_2) == certificate
    assert (health(daemon), daemon.client.GetStatus().tls_failure) == (SERVING, "")
    assert shown(daemon.restart()) == certificate


def test_the_key_is_followed_through_its_life(daemon):
    client = daemon.client
    client.CreateKey(name="tls", algorithm="ecdsa-p256")
    certify(daemon)
    early = connect(daemon, CA, HUB)
    assert early.GetStatus().store_id
    renewed = certify(daemon, days=40)
    assert shown(daemon) == renewed

    client.RotateKey(name="tls", staged=True)
    staged = certify(daemon, version=2)
    assert shown(daemon) == renewed
    client.SetPrimaryVersion(key={"name": "tls", "version": 2})
    assert shown(daemon) == staged

    client.RotateKey(name="tls")
    assert shown(daemon) == staged and daemon.metric("mortise_tls_key_version") == 2
    assert "version 3 has no certificate" in client.GetStatus().tls_warnings[0]
    expired = certify(daemon, days=-1)
    assert shown(daemon, verify=False) == expired
    assert "has expired" in client.GetStatus().tls_warnings[0]
    assert daemon.metric("mortise_tls_expiry_timestamp_seconds", file="certificate") < time.time()
    last = certify(daemon)
    assert not client.GetStatus().tls_warnings

    primary = {"name": "tls", "version": 3}
    client.SetVersionState(key=primary, state="VERSION_STATE_DISABLED")
    assert_down(daemon, "is disabled")
    client.SetVersionState(key=primary, state="VERSION_STATE_ENABLED")
    client.Seal()
    assert_down(daemon, "sealed")
    early.Unseal()
    assert shown(daemon) == last

    daemon.cli("key", "update", "tls", "--forbid", "sign")
    assert_down(daemon, "sign")
    client.DeleteKey(name="tls")
    client.CreateKey(name="tls", algorithm="ecdsa-secp256k1")
    assert_down(daemon, "TLS takes")


def test_a_store_that_is_sealed_at_the_start(daemon):
    daemon.client.CreateKey(name="tls", algorithm="ed25519")
    certificate = certify(daemon)
    away = daemon.key_file.rename(daemon.folder / "away")
    assert_down(daemon.restart(), "sealed")
    away.rename(daemon.key_file)
    daemon.client.Unseal()
    assert shown(daemon) == certificate


def test_a_client_cannot_choose_a_scheme_that_the_policy_forbids(daemon):
    policy = {"signature_schemes": ["pss"]}
    daemon.client.CreateKey(name="tls", algorithm="rsa-sign-2048", policy=policy)
    assert certify(daemon) == shown(daemon)
    old = ["-connect", daemon.tls_address, "-tls1_2", "-sigalgs", "RSA+SHA256"]
    shell(f"! openssl s_client {' '.join(old)} < /dev/null", daemon.folder)
    assert daemon.metric("mortise_tls_signature_failures_total") == 1


def test_the_key_serves_whatever_the_cache_evicts(daemon):
    daemon.restart("--cache-size", 1)
    daemon.client.CreateKey(name="tls", algorithm="ecdsa-p256")
    certificate = certify(daemon)
    for name in "abc":
        daemon.client.CreateKey(name=name, algorithm="ed25519")
        daemon.client.Sign(key={"name": name}, message=b"m")
        assert shown(daemon) == certificate


def test_settings_that_contradict_each_other(daemon):
    for config, complaint in [
        (CONFIG + 'private_key = "server.key"', "takes the place of"),
        (CONFIG.replace('client_ca = "ca.pem"', ""), "tls.client_authority"),
        (CONFIG.replace('"tls"', '"no such name"'), "not the name of a stored key"),
        (CONFIG + 'crl = "ca.pem"', "has no CRL"),
    ]:
        daemon.configure(config)
        check = programs.run("mortised", "--config", daemon.config_file, "--check-config", status=2)
        assert complaint in check.stderr.decode()


@pytest.mark.parametrize("algorithm", ["ecdsa-p256", "ed25519", "rsa-sign-2048"])
def test_the_cli_signs_with_a_key_of_its_own_store(daemon, shared_daemon, new_key, algorithm):
    daemon.client.CreateKey(name="tls", algorithm="ecdsa-p256")
    daemon.client.CreateKey(name="data", algorithm="aes256-gcm")
    certify(daemon)
    name = new_key(algorithm)
    (daemon.folder / "other.pem").write_bytes(Holder("other CA").pem)

    def call(*arguments, ca="ca.pem", **options):
        remote = ["--address", daemon.tls_address, "--server-ca", daemon.folder / ca]
        own = ["--client-stored-key", name, "--client-store", shared_daemon.address]
        return programs.run("mortise", *arguments, *remote, *own, **options)

    assert b"the stored client key" in call("status", status=3).stderr
    certify(shared_daemon, name, issuer=Holder("site", CA, is_ca=True), common_name="hub")
    message = bytes(range(256)) * 8000
    assert (
        call("decrypt", "data", stdin=call("encrypt", "data", stdin=message).stdout).stdout
        == message
    )

    assert b"certificate" in call("status", ca="other.pem", status=7).stderr
    assert b"mismatch" in call("status", "--server-name", "other", status=7).stderr
    shared_daemon.cli("key", "update", name, "--forbid", "sign")
    assert b"the stored client key" in call("status", status=6).stderr


AUTHORITY = '[tls]\nlisten = "127.0.0.1:0"\nkey = "tls"\nclient_authority = "ca"\n' + RULES


def make_authority(daemon):
    daemon.client.CreateKey(name="tls", algorithm="ecdsa-p256")
    certify(daemon)
    assert_down(daemon, "tls.client_authority")
    daemon.client.CreateKey(name="ca", algorithm="ecdsa-p256")
    assert_down(daemon, "not a certificate authority")
    daemon.client.CreateAuthority(name="ca", subject="CN=Plant")


def enrol(daemon):
    holder = Holder("hub", CA)
    csr = x509.CertificateSigningRequestBuilder(holder.subject).sign(holder.key, hashes.SHA256())
    issued = daemon.client.IssueCertificate(name="ca", csr=csr.public_bytes(DER), profile="client")
    holder.chain = issued.pem.encode()
    return holder


def assert_only_admitted(daemon, kept, *others):
    assert connect(daemon, CA, kept).GetStatus().store_id
    for holder in others:
        with refused(Code.UNAVAILABLE):
            connect(daemon, CA, holder).GetStatus()


def test_a_stored_authority_admits_and_shuts_out_at_once(daemon):
    daemon.configure(AUTHORITY)
    make_authority(daemon.restart())
    lost, kept = enrol(daemon), enrol(daemon)
    old = connect(daemon, CA, lost)
    stream = Pipeline(old)
    sign = {"sign": {"key": {"name": "tls"}, "message": b"m"}}
    assert stream.send(sign)[0].sign.signature

    daemon.client.RevokeCertificate(name="ca", certificate=lost.chain)
    with refused(Code.UNAUTHENTICATED, "UNTRUSTED_CERTIFICATE", "revoked"):
        old.GetStatus()
    assert stream.send(sign)[0].error.reason == "UNTRUSTED_CERTIFICATE"
    assert_only_admitted(daemon, kept, lost, HUB)

    daemon.client.RollOverAuthority(name="ca")
    assert_only_admitted(daemon, enrol(daemon), lost)
    assert_only_admitted(daemon.restart(), kept, lost)

    still_open = connect(daemon, CA, kept)
    still_open.GetStatus()
    primary = {"name": "ca", "version": 2}
    daemon.client.SetVersionState(key=primary, state="VERSION_STATE_DISABLED")
    assert_down(daemon, "is disabled")
    with refused(Code.UNAUTHENTICATED, "UNTRUSTED_CERTIFICATE"):
        still_open.GetStatus()


def test_a_cross_certificate_does_not_lead_around_a_disabled_version(daemon):
    daemon.configure(AUTHORITY)
    make_authority(daemon.restart())
    early = enrol(daemon)
    newest = daemon.client.RollOverAuthority(name="ca").authority.versions[0]
    early.chain += ssl.DER_cert_to_PEM_cert(newest.old_with_new).encode()
    late = enrol(daemon)
    assert_only_admitted(daemon, early)
    daemon.client.SetVersionState(key={"name": "ca", "version": 1}, state="VERSION_STATE_DISABLED")
    assert_only_admitted(daemon, late, early)


def test_a_sealed_store_lifts_no_revocation(daemon):
    daemon.configure(AUTHORITY)
    make_authority(daemon.restart())
    lost, kept = enrol(daemon), enrol(daemon)
    daemon.client.RevokeCertificate(name="ca", certificate=lost.chain)
    root = daemon.client.GetCertificateChain(key={"name": "ca"}).pem
    (daemon.folder / "ca.pem").write_text(root)
    install_server_certificate(daemon, CA)
    daemon.configure(TLS_CONFIG + 'client_authority = "ca"\n' + RULES)
    daemon.restart().client.Seal()
    assert_only_admitted(daemon, kept, lost)
    daemon.key_file.unlink()
    assert_down(daemon.restart(), "sealed")


def test_replicas_follow_each_others_renewals_and_revocations(postgres, new_daemon):
    config = f'postgres.database = "{postgres.new_database()}"\n{AUTHORITY}'
    first, second = new_daemon(config), new_daemon(config)
    second.key_file = first.key_file
    (first.folder / "hub.pem").write_bytes(HUB.chain + HUB.private_bytes())
    first.init("--config", first.config_file).start()
    second.start()
    make_authority(first)
    lost, kept = enrol(first), enrol(first)
    wait_until(lambda: health(second) == SERVING)
    old = connect(second, CA, lost)
    old.GetStatus()

    first.client.RevokeCertificate(name="ca", certificate=lost.chain)
    first.client.RotateKey(name="tls", staged=True)
    certify(first, version=2, promote=True)
    wait_until(lambda: second.metric("mortise_tls_key_version") == 2)
    with refused(Code.UNAUTHENTICATED, "UNTRUSTED_CERTIFICATE"):
        old.GetStatus()
    assert_only_admitted(second, kept, lost)
    for replica in (first, second):
        replica.stop()


@pytest.mark.parametrize("name", ["tls", "ca"])
def test_a_deleted_key_stops_tls_until_it_is_undeleted(daemon, name):
    daemon.configure(AUTHORITY)
    make_authority(daemon.restart())
    lost, kept = enrol(daemon), enrol(daemon)
    daemon.client.RevokeCertificate(name="ca", certificate=lost.chain)
    daemon.cli("key", "update", name, "--recovery-window", "1h")
    daemon.client.DeleteKey(name=name)
    assert_down(daemon, "undelete")
    daemon.client.UndeleteKey(key=name)
    assert_only_admitted(daemon, kept, lost)
