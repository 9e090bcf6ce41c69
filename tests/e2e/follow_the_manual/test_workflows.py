"""Five jobs on a gateway, from start to end, with other software at the far side."""

import base64
import hashlib
import hmac
import json
import os
import time

import jwt
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, x25519
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from harness.api import Code, pb, refused
from harness.daemon import wait_until
from harness.keys import RAW, generate_with_openssl, spki
from harness.pki import PEM, Holder
from harness.wrapping import hkdf, hpke_open, raw_public

SHA256 = ec.ECDSA(hashes.SHA256())


def retire(client, name, version):
    for state in (pb.VERSION_STATE_DISABLED, pb.VERSION_STATE_DESTROYED):
        client.SetVersionState(key={"name": name, "version": version}, state=state)


def issue(ca, csr_pem):
    request = x509.load_pem_x509_csr(csr_pem)
    assert request.is_signature_valid
    issued = x509.CertificateBuilder(
        ca.subject,
        request.subject,
        request.public_key(),
        x509.random_serial_number(),
        ca.certificate.not_valid_before,
        ca.certificate.not_valid_after,
    ).sign(ca.key, hashes.SHA256())
    return issued.public_bytes(PEM) + ca.pem


def handshake(client):
    """What TLS needs: the primary's signature fits the primary's certificate. Gives the version."""
    chain = client.GetCertificateChain(key="tls")
    signed = client.Sign(key="tls", message=b"transcript")
    public_key = x509.load_der_x509_certificate(chain.certificates[0]).public_key()
    public_key.verify(signed.signature, b"transcript", SHA256)
    return signed.version


def test_renewing_a_certificate_without_stranding_the_box(daemon):
    ca = Holder("ca")
    daemon.cli("key", "create", "tls", "ecdsa-p256")
    old_chain = issue(ca, daemon.cli("csr", "tls", "--subject", "CN=gw-17").stdout)
    daemon.cli("certificate", "set", "tls", stdin=old_chain)

    # The timer stages the next version, and only one, however long the CA takes.
    daemon.cli("key", "update", "tls", "--rotation-period", "1s")
    wait_until(lambda: daemon.metric("mortise_certificate_renewals_staged") == 1)
    daemon.cli("key", "create", "clock", "hmac-sha256", "--rotation-period", "1s")
    wait_until(lambda: daemon.client.GetKey(name="clock").key.primary_version >= 2)
    assert len(daemon.client.GetKey(name="tls").key.versions) == 2
    assert 'staged version 2 of key "tls"' in daemon.logs().replace('\\"', '"')
    daemon.cli("key", "update", "tls", "--rotation-period", "90d")

    request = daemon.cli("csr", "tls", "--version", 2, "--subject", "CN=gw-17").stdout
    daemon.kill()
    client = daemon.start().client
    assert handshake(client) == 1

    # A chain for another version changes nothing. The right one switches in one write.
    daemon.cli("certificate", "set", "tls", "--version", 2, "--promote", stdin=old_chain, status=6)
    assert handshake(client) == 1
    daemon.cli("key", "delete", "clock", "--yes")
    writes = daemon.metric("mortise_store_writes_total")
    daemon.cli("certificate", "set", "tls", "--promote", stdin=issue(ca, request))
    assert (handshake(client), daemon.metric("mortise_store_writes_total")) == (2, writes + 1)
    assert daemon.metric("mortise_certificate_expiry_timestamp_seconds") == ca.expiry.timestamp()

    for version in (1, 2):
        daemon.cli("key", "set-primary", "tls", version)
        assert handshake(client) == version
    retire(client, "tls", 1)
    listed = json.loads(daemon.cli("certificate", "list", "--json").stdout)["certificates"]
    assert [(entry["version"], entry["primary"]) for entry in listed] == [(2, True)]
    assert handshake(daemon.restart().client) == 2


def test_verifying_firmware(callers, tmp_path):
    daemon = callers.daemon
    factory, updater = callers({"anchors/*": "create"}), callers({"anchors/vendor": "verify"})
    vendor, successor = Holder("vendor"), Holder("vendor's next")
    factory.ImportKey(
        name="anchors/vendor", encoded=vendor.pem, policy={"deletion_protected": True}
    )
    with refused(Code.PERMISSION_DENIED, saying='"rotate"'):
        factory.ImportKey(name="anchors/vendor", encoded=successor.pem, as_new_version=True)
    with refused(Code.ALREADY_EXISTS):
        factory.ImportKey(name="anchors/vendor", encoded=successor.pem)

    image = os.urandom(9 << 20)  # More than two calls could hold.
    signature = tmp_path / "image.sig"

    def verify(signer, data, status):
        signature.write_bytes(signer.key.sign(image, SHA256))
        daemon.cli("verify", "anchors/vendor", "--signature", signature, stdin=data, status=status)

    verify(vendor, image, 0)
    digest = hashlib.sha256(image).digest()
    assert updater.Verify(
        key="anchors/vendor", digest=digest, signature=signature.read_bytes()
    ).valid
    verify(vendor, image[:-1], 1)
    verify(successor, image, 1)

    daemon.cli("key", "import", "anchors/vendor", "-", "--as-new-version", stdin=successor.pem)
    verify(vendor, image, 0)
    daemon.cli("key", "disable", "anchors/vendor", 1)
    verify(vendor, image, 1)
    verify(successor, image, 0)


def test_encrypting_telemetry_under_a_shared_key(callers):
    owner, cloud = callers.daemon.client, {1: os.urandom(32), 2: os.urandom(32)}
    owner.ImportKey(name="spool", algorithm="aes256-gcm", raw_secret=cloud[1])
    collector, janitor = callers({"spool": "data-key"}), callers({"spool": "rewrap"})
    hour = collector.GenerateDataKey(key="spool", associated_data=b"hour 7")
    record = AESGCM(hour.plaintext).encrypt(bytes(12), b"3.2 bar", None)

    owner.ImportKey(name="spool", as_new_version=True, raw_secret=cloud[2])
    spooled = {"key": "spool", "ciphertext": hour.ciphertext, "associated_data": b"hour 7"}
    envelope = janitor.Rewrap(**spooled).ciphertext
    for caller in (collector, janitor):
        with refused(Code.PERMISSION_DENIED):
            caller.Decrypt(**spooled)
    retire(owner, "spool", 1)
    callers.daemon.stop()

    key = cloud[int.from_bytes(envelope[1:5], "big")]
    assert key == cloud[2]
    data_key = AESGCM(key).decrypt(envelope[5:17], envelope[17:], b"hour 7")
    assert AESGCM(data_key).decrypt(bytes(12), record, None) == b"3.2 bar"


def test_a_stolen_gateway_cannot_read_telemetry_under_a_public_key(daemon, tmp_path):
    cloud = x25519.X25519PrivateKey.generate()
    daemon.client.ImportKey(name="spool", algorithm="hpke-x25519", encoded=spki(cloud.public_key()))
    envelope = daemon.cli("data-key", "spool", "--plaintext-out", tmp_path / "hour.key").stdout
    assert hpke_open(cloud, envelope[5:], b"") == (tmp_path / "hour.key").read_bytes()
    assert (tmp_path / "hour.key").stat().st_mode & 0o077 == 0
    for command in ("decrypt", "rewrap"):
        assert b"public half" in daemon.cli(command, "spool", stdin=envelope, status=6).stderr


def test_pairing_a_sensor(callers):
    daemon, owner = callers.daemon, callers.daemon.client
    owner.CreateKey(name="identity", algorithm="ecdsa-p256")
    identity = x509.load_der_x509_certificate(owner.SelfSign(key="identity", subject="CN=gw").der)
    pairer = callers(
        {"identity": "sign", "pairing/*": "create read derive mac verify-mac encrypt decrypt"}
    )
    sensor = x25519.X25519PrivateKey.generate()
    minute = {"lifetime": {"seconds": 600}}
    link = {"algorithm": "aes128-gcm", "policy": minute | {"allow_caller_nonce": True}}
    session = {"algorithm": "hmac-sha256", "policy": minute | {"derived": link}}
    on_disk = {file: file.read_bytes() for file in daemon.data_dir.iterdir()}

    pairer.CreateKey(name="pairing/once", algorithm="x25519", policy=minute | {"derived": session})
    ephemeral = pairer.GetPublicKey(key="pairing/once").raw
    transcript = ephemeral + raw_public(sensor)
    signature = pairer.Sign(key="identity", message=transcript).signature
    agreement = {
        "key": "pairing/once",
        "peer": {"raw": raw_public(sensor)},
        "kdf": {"salt": transcript},
    }
    for _ in range(2):  # As if each first reply were lost.
        assert pairer.Agree(store_as="pairing/17", **agreement).secret == b""
        for way in ("up", "down"):
            pairer.DeriveKey(key="pairing/17", context=way.encode(), store_as=f"pairing/17/{way}")

    # The sensor's side.
    identity.public_key().verify(signature, transcript, SHA256)
    shared = sensor.exchange(x25519.X25519PublicKey.from_public_bytes(ephemeral))
    secret = hkdf(shared, b"", salt=transcript)
    up, down = (AESGCM(hkdf(secret, way, 16)) for way in (b"up", b"down"))

    assert pairer.VerifyMac(
        key="pairing/17", message=b"s", mac=hmac.digest(secret, b"s", "sha256")
    ).valid
    assert pairer.Mac(key="pairing/17", message=b"g").mac == hmac.digest(secret, b"g", "sha256")
    for counter in range(3):
        frame = {"format": RAW, "nonce": counter.to_bytes(12, "big")}
        reading = up.encrypt(frame["nonce"], b"21.5", None)
        assert pairer.Decrypt(key="pairing/17/up", ciphertext=reading, **frame).plaintext == b"21.5"
        command = pairer.Encrypt(key="pairing/17/down", plaintext=b"open", **frame).ciphertext
        assert down.decrypt(frame["nonce"], command, None) == b"open"
    assert daemon.metric("mortise_store_writes_total") == 1
    assert on_disk == {file: file.read_bytes() for file in daemon.data_dir.iterdir()}

    # Nothing that the pairer may do shows it the secret.
    with refused(Code.PERMISSION_DENIED, saying='"agree"'):
        pairer.Agree(**agreement)
    with refused(Code.INVALID_ARGUMENT):
        pairer.Agree(store_as="pairing/short", **agreement | {"kdf": {"length": 1}})
    with refused(Code.FAILED_PRECONDITION):
        pairer.GetPublicKey(key="pairing/17")
    with refused(Code.FAILED_PRECONDITION):
        owner.UpdateKey(
            name="pairing/17",
            policy={"exportable": True},
            update_mask={"paths": ["policy.exportable"]},
        )


def test_one_master_serves_every_sensor_without_a_write(callers):
    master = os.urandom(32)
    policy = {"derived": {"algorithm": "aes128-gcm"}}
    callers.daemon.client.ImportKey(
        name="master", algorithm="hmac-sha256", raw_secret=master, policy=policy
    )
    ids = [b"sensor-%d" % number for number in range(1000)]
    frames = [
        {
            "key": {"name": "master"},
            "derivation_context": sensor,
            "ciphertext": AESGCM(hkdf(master, sensor, 16)).encrypt(bytes(12), sensor, None),
            "format": RAW,
            "nonce": bytes(12),
        }
        for sensor in ids
    ]
    hub = callers({"master": "derive decrypt"})
    results = hub.Batch(operations=[{"decrypt": frame} for frame in frames]).results
    assert [result.decrypt.plaintext for result in results] == ids
    assert callers.daemon.metric("mortise_store_writes_total") == 1


@pytest.mark.parametrize(
    ("kind", "alg", "options"),
    [
        ("EC P-256", "ES256", []),
        ("EC P-521", "ES512", []),
        ("ed25519", "EdDSA", []),
        ("RSA 2048", "RS256", []),
        ("RSA 2048", "PS384", ["--alg", "ps384"]),
    ],
)
def test_signing_a_jwt_for_a_cloud(cli, new_name, kind, alg, options):
    name = new_name()

    def publish():
        return {key["kid"]: key for key in json.loads(cli("jwks", name, *options).stdout)["keys"]}

    def log_in(published):
        token = (
            cli("jwt", name, "--issuer", "gw-17", "--audience", "cloud", *options)
            .stdout.decode()
            .strip()
        )
        jwk = published[jwt.get_unverified_header(token)["kid"]]
        claims = jwt.decode(token, jwt.PyJWK(jwk).key, [alg], audience="cloud", issuer="gw-17")
        assert jwk["alg"] == alg and claims["exp"] - claims["iat"] == 3600
        required = {
            member: jwk[member] for member in sorted(jwk) if member not in ("alg", "kid", "use")
        }
        thumbprint = hashlib.sha256(json.dumps(required, separators=(",", ":")).encode()).digest()
        assert jwk["kid"] == base64.urlsafe_b64encode(thumbprint).decode().rstrip("=")
        return jwk["kid"]

    cli("key", "import", name, "-", stdin=generate_with_openssl(kind))
    first = log_in(publish())
    cli(
        "key",
        "import",
        name,
        "-",
        "--as-new-version",
        "--staged",
        stdin=generate_with_openssl(kind),
    )
    cached = publish()
    assert len(cached) == 2 and log_in(cached) == first
    cli("key", "set-primary", name, 2)
    second = log_in(cached)
    cli("key", "disable", name, 1)
    assert second != first and list(publish()) == [second]


def test_a_jwts_claims(cli, new_key):
    name = new_key("ed25519")
    given = {"exp": int(time.time()) + 5, "big": 2**63 + 1, "sub": 'ø"\n', "nested": {"a": [None]}}
    file = b"\xef\xbb\xbf" + json.dumps(given, indent=1).replace("\n", "\r\n").encode()
    options = ["--claim", 'role=a"=b', "--audience", "x", "--audience", "y"]
    token = cli("jwt", name, "-", *options, stdin=file).stdout.strip()
    claims = jwt.decode(token, options={"verify_signature": False})
    assert claims == given | {"role": 'a"=b', "aud": ["x", "y"], "iat": claims["iat"]}

    for bad in (
        b"",
        b"[]",
        b"{'a': 1}",
        b'{"exp": "soon"}',
        b'{"a":' * 50_000 + b"1" + b"}" * 50_000,
    ):
        cli("jwt", name, "-", stdin=bad, status=2)
    assert b"EdDSA" in cli("jwt", name, "--alg", "none", status=6).stderr
    cli("jwt", new_key("aes128-gcm"), status=6)
    assert len(json.loads(cli("jwks", name, new_key("ecdsa-p384"), name).stdout)["keys"]) == 2
