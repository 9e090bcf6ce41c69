"""mortise-est, as sensors see it."""

import base64
import contextlib
import gzip
import http.client
import itertools
import os
import re
import socket
import sqlite3
import ssl
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.serialization import pkcs7

from harness import clock, programs
from harness.authority import two_faced_csrs
from harness.enrolment import (
    DAY,
    certificates,
    certify_est_key,
    chain_of,
    cut_at,
    make_root,
    state_of,
)
from harness.pki import DER, PEM, Holder

PASSWORD = "printed on the label"


@pytest.fixture(autouse=True)
def site(daemon, tmp_path):
    (tmp_path / "root.pem").write_bytes(make_root(daemon, "site"))
    (tmp_path / "label.txt").write_text(PASSWORD + "\r\n")


@pytest.fixture
def invite(est_cli):
    return lambda name, *flags: est_cli("invite", name, "--password-file", "label.txt", *flags)


def csr_of(holder, name=None, alt_names=()):
    subject = x509.Name.from_rfc4514_string(name) if name else holder.subject
    builder = x509.CertificateSigningRequestBuilder(subject)
    if alt_names:
        names = x509.SubjectAlternativeName([x509.DNSName(one) for one in alt_names])
        builder = builder.add_extension(names, critical=False)
    return base64.encodebytes(builder.sign(holder.key, hashes.SHA256()).public_bytes(DER))


def any_server():
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


@pytest.fixture
def post(tmp_path):
    """Returns the certificate, or else the HTTP status and the body as one text."""

    def ask(server, operation, body, login=None, holder=None):
        context = any_server()
        if holder:
            shown = holder.certificate.public_bytes(PEM) + holder.private_bytes()
            (tmp_path / "shown.pem").write_bytes(shown)
            context.load_cert_chain(tmp_path / "shown.pem")
        headers = {"Authorization": b"Basic " + base64.b64encode(login.encode())} if login else {}
        connection = http.client.HTTPSConnection("127.0.0.1", server.port, context=context)
        with contextlib.closing(connection):
            connection.request("POST", f"/.well-known/est/{operation}", body, headers)
            reply = connection.getresponse()
            if reply.status != 200:
                return f"{reply.status} {reply.read().decode()}"
            (issued,) = pkcs7.load_der_pkcs7_certificates(base64.b64decode(reply.read()))
            return issued

    return ask


@pytest.fixture
def enrol(post):
    """With a password, for `sensor`, which then holds its certificate."""

    def ask(server, sensor, password=PASSWORD, csr=None):
        user = sensor.subject.rfc4514_string().removeprefix("CN=")
        reply = post(server, "simpleenroll", csr or csr_of(sensor), f"{user}:{password}")
        if isinstance(reply, x509.Certificate):
            sensor.certificate = reply
        return str(reply)

    return ask


def issued_count(daemon):
    return daemon.client.GetAuthority(name="site").authority.issued_count


def revoke(daemon, holder):
    daemon.client.RevokeCertificate(name="site", certificate=holder.certificate.public_bytes(DER))


def test_a_password_works_for_one_key_and_its_own_name(daemon, serve, est_cli, enrol, tmp_path):
    server = serve()
    est_cli("invite", "s1", "--out", "s1.txt", "--subject", "CN=s1,O=Acme", "--san", "dns:s1.plant")
    password = (tmp_path / "s1.txt").read_text().strip()
    assert len(password) == 32 and (tmp_path / "s1.txt").stat().st_mode & 0o77 == 0
    sensor, before = Holder("s1"), issued_count(daemon)
    forged = bytearray(base64.b64decode(csr_of(Holder("s1"))))
    forged[-1] ^= 1
    assert "401 NOT_AUTH" in enrol(server, sensor, "not the password")
    assert "401 NOT_AUTH" in enrol(server, Holder("s2"), password)
    assert "403 NOT_ADMITTED" in enrol(server, sensor, password, csr_of(Holder("s2")))
    assert "400 INVALID_CSR" in enrol(server, sensor, password, b"hello")
    assert "400 INVALID_CSR" in enrol(server, sensor, password, base64.b64encode(forged))
    assert issued_count(daemon) == before

    rivals = [Holder("s1") for _ in range(6)]
    greedy = [csr_of(rival, "CN=s1,O=admins", ["broker.plant"]) for rival in rivals]
    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(lambda one, csr: enrol(server, one, password, csr), rivals, greedy))
    (winner,) = (one for one, reply in zip(rivals, replies, strict=True) if "used" not in reply)
    first = winner.certificate
    assert first.subject.rfc4514_string() == "CN=s1,O=Acme"
    names = first.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    assert list(names) == [x509.DNSName("s1.plant")]
    assert server.metric("mortise_est_requests_total", "simpleenroll", "served") == 1

    server.kill()
    again = serve()
    assert "has been used" in enrol(again, sensor, password)
    assert "Certificate" in enrol(again, winner, password) and winner.certificate == first
    assert issued_count(daemon) == before + 1
    revoke(daemon, winner)
    assert "403 CERTIFICATE_REVOKED" in enrol(again, winner, password)
    kept = (tmp_path / "site.est/admissions.db").read_bytes().decode("latin-1")
    assert password not in kept + server.logs() + again.logs()


def test_invitations_end(serve, invite, est_cli, enrol, tmp_path):
    for name in ("guessed", "lucky", "withdrawn"):
        invite(name)
    invite("late", "--expires-in", "1h")
    est_cli("withdraw", "withdrawn")
    server = serve()
    for guess in range(9):
        assert all("401" in enrol(server, Holder(name), guess) for name in ("guessed", "lucky"))
    server.kill()
    server = serve(env=clock.environment_at(int(time.time()) + 7200))
    assert "401" in enrol(server, Holder("guessed"), "the tenth")
    assert "401" in enrol(server, Holder("guessed"))
    assert "401" in enrol(server, Holder("withdrawn"))
    assert "expired" in enrol(server, Holder("late"))
    assert "Certificate" in enrol(server, Holder("lucky"))

    # A guess that cannot be counted gets no verdict.
    invite("guessed")
    with contextlib.closing(sqlite3.connect(tmp_path / "site.est/admissions.db")) as file:
        file.execute(
            "CREATE TRIGGER t BEFORE UPDATE ON admissions BEGIN SELECT RAISE(FAIL, ''); END"
        )
        assert all("503" in enrol(server, Holder("guessed"), one) for one in ("no", PASSWORD))
        file.execute("DROP TRIGGER t")
    assert "Certificate" in enrol(server, Holder("guessed"))
    (tmp_path / "label.txt").write_text("1234")
    assert b"at least 8" in est_cli("invite", "s", "--password-file", "label.txt", status=2).stderr
    assert b"NAME must" in est_cli("invite", "s,O=admins", "--factory", status=2).stderr


def test_the_profile_has_the_last_word(daemon, serve, invite, enrol):
    profile = {"name": "sensors", "allowed_names": ["cn:sensor-*"], "usages": ["client"]}
    daemon.client.SetProfile(name="site", profile=profile)
    server, before = serve(profile="sensors"), issued_count(daemon)
    invite("broker")
    assert "403 NAME_NOT_ALLOWED" in enrol(server, Holder("broker"))
    assert issued_count(daemon) == before
    daemon.client.SetProfile(name="site", profile=profile | {"allowed_names": ["*"]})
    assert "Certificate" in enrol(server, Holder("broker"))

    daemon.stop()
    with pytest.raises(OSError):
        enrol(server, Holder("broker"))
    assert server.metric("mortise_est_requests_total", "handshake", "failed") == 1
    daemon.start()
    assert "has been used" in enrol(server, Holder("broker"))


def test_a_sensor_renews_only_its_own_name_and_not_once_revoked(daemon, serve, invite, enrol, post):
    server, old, new = serve(), Holder("s1"), Holder("s1")
    invite("s1")
    enrol(server, old)
    before = issued_count(daemon)
    assert "403" in post(server, "simplereenroll", csr_of(new), f"s1:{PASSWORD}")
    assert "403" in post(server, "simplereenroll", csr_of(new, "CN=s2"), holder=old)
    assert "403" in post(server, "simplereenroll", csr_of(new, None, ["broker"]), holder=old)
    assert "401" in post(server, "simpleenroll", csr_of(new, "CN=s2"), holder=old)
    lookalike = Holder("s1", Holder("site"))
    assert "403 NOT_ISSUED_HERE" in post(server, "simplereenroll", csr_of(new), holder=lookalike)
    server.kill()
    other = serve(profile="ca")
    assert "403" in post(other, "simplereenroll", csr_of(new), holder=old)
    other.kill()
    assert issued_count(daemon) == before

    server = serve()
    new.certificate = post(server, "simplereenroll", csr_of(new), holder=old)
    assert new.certificate.subject == old.subject
    revoke(daemon, new)
    for holder in (old, new):
        assert "403 CERTIFICATE_REVOKED" in post(
            server, "simplereenroll", csr_of(new), holder=holder
        )

    invite("s1")
    enrol(server, fresh := Holder("s1"))
    replies = [post(server, "simplereenroll", csr_of(fresh), holder=fresh) for _ in range(30)]
    assert ["429 TOO_OFTEN" in str(reply) for reply in replies] == [False] * 29 + [True]


def test_a_factory_certificate_enrols_its_own_name_until_revoked(
    daemon, serve, est_cli, post, tmp_path
):
    factory = Holder("factory")
    (tmp_path / "factory.pem").write_bytes(factory.pem)
    server, device, sensor = (
        serve("--factory-ca", "factory.pem"),
        Holder("s1", factory),
        Holder("s1"),
    )

    def ask(csr, holder=device):
        return post(server, "simpleenroll", csr, holder=holder)

    assert "401" in ask(csr_of(sensor), Holder("s1", Holder("factory")))
    assert "has expired" in ask(csr_of(sensor), Holder("s1", factory, days=-1))
    for greedy in (
        csr_of(sensor, "CN=s2"),
        csr_of(sensor, "CN=s1,O=x"),
        csr_of(sensor, None, ["x"]),
    ):
        assert "403 NOT_ADMITTED" in ask(greedy)
    for hiding in two_faced_csrs(sensor.subject, "hub.plant"):
        assert ask(base64.b64encode(hiding)).startswith("400 INVALID_CSR")
    sensor.certificate = ask(csr_of(sensor))
    assert ask(csr_of(Holder("s1"))).subject == sensor.subject
    revoke(daemon, sensor)
    assert "403 CERTIFICATE_REVOKED" in ask(csr_of(Holder("s1")))

    server.kill()
    (tmp_path / "site.est/admissions.db").unlink()
    server = serve("--factory-ca", "factory.pem")
    assert "403 CERTIFICATE_REVOKED" in ask(csr_of(Holder("s1")))
    est_cli("invite", "s1", "--factory")
    assert ask(csr_of(Holder("s1"))).subject == sensor.subject
    est_cli("withdraw", "s2")
    assert "403 NOT_ADMITTED" in ask(csr_of(Holder("s2")), Holder("s2", factory))


def test_devices_that_share_a_common_name_each_get_their_own_names(daemon, serve, post, tmp_path):
    factory = Holder("factory")
    (tmp_path / "factory.pem").write_bytes(factory.pem)
    server = serve("--factory-ca", "factory.pem")
    one, two = (Holder("model/O=7", factory, [x509.DNSName(host)]) for host in ("one", "two"))

    def ask(device, *hosts):
        return post(server, "simpleenroll", csr_of(device, None, hosts), holder=device)

    def hosts_of(issued):
        assert issued.subject == one.subject
        names = issued.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        return names.get_values_for_type(x509.DNSName)

    first = ask(one, "one")
    assert (hosts_of(first), hosts_of(ask(two, "two"))) == (["one"], ["two"])
    assert (hosts_of(ask(two)), hosts_of(ask(one))) == (["two"], ["one"])

    # The factory's way back follows a renewal, so it outlasts the certificate that was renewed.
    sensor = Holder("model/O=7")
    sensor.certificate = post(server, "simpleenroll", csr_of(sensor), holder=one)
    assert hosts_of(post(server, "simplereenroll", csr_of(sensor), holder=sensor)) == ["one"]
    old = sensor.certificate.public_bytes(DER)
    daemon.client.RevokeCertificate(
        name="site", certificate=old, reason="REVOCATION_REASON_SUPERSEDED"
    )
    assert hosts_of(ask(one)) == ["one"]

    daemon.client.RevokeCertificate(name="site", certificate=first.public_bytes(DER))
    assert "403 CERTIFICATE_REVOKED" in ask(one)
    assert hosts_of(ask(two)) == ["two"]


def test_a_power_cut_in_an_enrolment_neither_strands_nor_frees_the_password(
    daemon, serve, invite, enrol
):
    # The server starts with 6 messages: the greeting, the authority and its own chain.
    for step in itertools.count(6):
        name, running = f"s{step}", []
        sensor = Holder(name)
        invite(name)
        before = issued_count(daemon)
        with cut_at(daemon, step, lambda running=running: running[0].kill()) as address:
            running.append(serve(address=address))
            with contextlib.suppress(OSError):
                if "Certificate" in enrol(running[0], sensor):
                    break
        server = serve()
        if issued_count(daemon) > before:
            assert "has been used" in enrol(server, Holder(name))
        assert "Certificate" in enrol(server, sensor)
        server.kill()
    assert step >= 12


@pytest.mark.parametrize("algorithm", ["ed25519", "rsa-sign-2048"])
def test_the_renewer_enrols_and_comes_back_after_months(daemon, serve, invite, renew, algorithm):
    daemon.client.CreateKey(name="tls", algorithm=algorithm)
    invite("gw-17")
    server = serve()
    renew("--subject", "CN=gw-17", "--est", server.url, "--password-file", "label.txt")
    server.kill()

    later = clock.environment_at(int(time.time()) + 450 * DAY)
    daemon.restart(env=later)
    server = serve(env=later)
    assert "its certificate expired" in renew("--est", server.url, status=5, env=later)
    certify_est_key(daemon, "site")
    # Its clock has stood still, so by that nothing is due.
    assert "going by the CA's" in renew("--est", server.url)
    assert state_of(daemon, "tls") == (2, 2)
    server.await_log('renewed "CN=gw-17"')


def test_the_renewer_keeps_the_names_that_its_invitation_added(daemon, serve, invite, renew):
    daemon.client.CreateKey(name="tls", algorithm="ecdsa-p256")
    invite("gw-17", "--subject", "CN=gw-17,O=Acme")
    flags = ("--subject", "CN=gw-17", "--est", serve().url)
    renew(*flags, "--password-file", "label.txt")
    renew(*flags, "--force")
    assert state_of(daemon, "tls") == (2, 2)
    assert certificates(chain_of(daemon, "tls"))[0].subject.rfc4514_string() == "CN=gw-17,O=Acme"


def test_replies_suit_openssls_decoder_and_strongswans(serve, tmp_path):
    server = serve()

    def fetch(headers):
        connection = http.client.HTTPSConnection("127.0.0.1", server.port, context=any_server())
        with contextlib.closing(connection):
            connection.request("GET", "/.well-known/est/cacerts", headers=headers)
            return connection.getresponse().read()

    lines = fetch({"User-Agent": "libest 3.2.0"})
    der = subprocess.check_output(["openssl", "base64", "-d"], input=lines)
    root = certificates((tmp_path / "root.pem").read_bytes())
    assert pkcs7.load_der_pkcs7_certificates(der) == root
    assert fetch({}) == base64.b64encode(der)


def test_a_roots_rollovers_strand_nobody(daemon, serve, invite, renew, tmp_path):
    daemon.client.CreateKey(name="tls", algorithm="ecdsa-p256")
    invite("gw-17")
    server, old_root = serve(), certificates((tmp_path / "root.pem").read_bytes())[0]
    renew("--subject", "CN=gw-17", "--est", server.url, "--password-file", "label.txt")
    for _ in range(2):
        daemon.client.RollOverAuthority(name="site")
    certify_est_key(daemon, "site")
    # The chain leads to the first root, also once the box itself trusts the later ones.
    for _ in range(2):
        renew("--est", server.url, "--force")
        chain = certificates(chain_of(daemon, "tls"))
        assert len(chain) == 4 and chain[-1] == old_root
        daemon.cli("ca", "bundle", "site", "--out", tmp_path / "root.pem")


def test_the_manuals_rules_are_enough(daemon, start, invite, tmp_path):
    if os.geteuid() != 0:
        pytest.skip("running as another user needs root")
    renewal, site = ((programs.ROOT / f"docs/{p}.md").read_text() for p in ("renewal", "site"))
    rules = "".join(re.findall(r"(?s)```toml\n(.*?)```", renewal))
    rules += "".join(re.findall(r'(?s)\[\[rule]]\nidentities = \["user:mortise-est"].*?\n\n', site))
    daemon.reload(rules.replace("mortise-renew", "64001").replace("mortise-est", "64002"))
    daemon.client.CreateKey(name="tls", algorithm="ecdsa-p256")
    for user, folder in ((64001, "state"), (64002, "site.est")):
        (tmp_path / folder).mkdir()
        os.chown(tmp_path / folder, user, user)
    invite("gw-17")

    def as_user(user, program, *flags):
        # It keeps the right to read files, so that it finds the build and this test's folder.
        caps = ("--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search")
        ids = (f"--reuid={user}", f"--regid={user}", "--clear-groups")
        command = programs.command(program, *flags, "--address", daemon.address)
        return start("setpriv", *ids, *caps, *command)

    flags = ("--profile", "client", "--tls-key", "est", "--state-dir", "site.est")
    server = as_user(64002, "mortise-est", "serve", "site", *flags, "--listen", "127.0.0.1:0")
    (address,) = server.await_log(r"serving EST on (\S+)\n")
    flags = ("--subject", "CN=gw-17", "--trust", "root.pem", "--state-dir", "state", "--once")
    for more in (("--password-file", "label.txt"), ("--force",)):
        renewer = as_user(
            64001, "mortise-renew", "tls", *flags, "--est", f"https://{address}", *more
        )
        assert renewer.process.wait(programs.PATIENCE) == 0, renewer.logs()
    assert state_of(daemon, "tls") == (2, 2)


def test_what_a_peer_can_take_is_bounded(serve, invite, enrol):
    server = serve()

    def send(head, body=b""):
        with (
            socket.create_connection(("127.0.0.1", server.port), programs.PATIENCE) as plain,
            any_server().wrap_socket(plain) as tls,
            contextlib.suppress(ConnectionError, ssl.SSLError),
        ):
            tls.sendall(head + body)
            return tls.recv(1 << 16)
        return b""

    get = b"GET /.well-known/est/cacerts HTTP/1.1\r\n"
    post = b"POST /.well-known/est/simpleenroll HTTP/1.1\r\n"
    whole = send(get + b"\r\n")
    assert whole.startswith(b"HTTP/1.1 200") and b"application/pkcs7-mime" in whole
    assert len(send(get + b"Range: bytes=0-" + b",0-" * 20 + b"\r\n\r\n")) == len(whole)
    assert b" 404 " in send(b"GET /" + b"a" * 8000 + b" HTTP/1.1\r\n\r\n")
    assert b" 405 " in send(b"GET /.well-known/est/simpleenroll HTTP/1.1\r\n\r\n")
    assert b" 204 " in send(b"GET /.well-known/est/csrattrs HTTP/1.1\r\n\r\n")
    assert b" 413 " in send(post + b"Content-Length: 100000\r\n\r\n", b"A" * 100000)
    packed = gzip.compress(csr_of(Holder("s1")))
    assert b" 400 " in send(
        post + b"Content-Encoding: gzip\r\nContent-Length: %d\r\n\r\n" % len(packed), packed
    )
    # Each would be answered with 200 or 401 if it were read to its end.
    chunks = b"1000\r\n" + b" " * 4096 + b"\r\n"
    csr = csr_of(Holder("s1"))
    for endless in [
        get + b"rAnge: bytes=0-" + b",0-" * 2700 + b"\r\n\r\n",
        get + b"X: y\r\n" * 20000 + b"\r\n",
        post
        + b"Transfer-Encoding: chunked\r\n\r\n%s%x\r\n%s\r\n0\r\n\r\n"
        % (chunks * 30, len(csr), csr),
    ]:
        assert send(endless)[:12] in (b"", b"HTTP/1.1 400", b"HTTP/1.1 413")

    # One address has its 16 connections, and another is served all the same.
    invite("s1")
    with contextlib.ExitStack() as stack:
        idle = [
            stack.enter_context(
                socket.create_connection(("127.0.0.1", server.port), 20, ("127.0.0.2", 0))
            )
            for _ in range(17)
        ]
        assert idle[-1].recv(1) == b""
        assert "Certificate" in enrol(server, Holder("s1"))
