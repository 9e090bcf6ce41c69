"""Every call, and each kind of bad input, over the Unix socket."""

import hmac
import os
import shutil
import socket
import subprocess

import grpc
import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, x25519
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from harness.access import Pipeline
from harness.api import SERVICES, SERVING, Code, pb, refused
from harness.programs import PATIENCE

MIB = 1 << 20
UNKNOWN_FIELD = b"\xf8\x06\x01"  # Number 111, holding 1.


def test_every_method_is_served(client):
    for service in SERVICES:
        for method in service.methods:
            with refused(Code.INVALID_ARGUMENT, "UNKNOWN_FIELD", "111"):
                client.send_bytes(f"/{service.full_name}/{method.name}", UNKNOWN_FIELD)


@pytest.mark.smoke
def test_the_main_job_across_a_restart(daemon):
    client = daemon.client
    for algorithm in ("ecdsa-p256", "ed25519", "x25519", "aes256-gcm"):
        client.CreateKey(name=algorithm, algorithm=algorithm)

    def public_key(name):
        return serialization.load_der_public_key(client.GetPublicKey(key=name).der)

    signature = client.Sign(key="ecdsa-p256", message=b"reading").signature
    public_key("ecdsa-p256").verify(signature, b"reading", ec.ECDSA(hashes.SHA256()))
    public_key("ed25519").verify(client.Sign(key="ed25519", message=b"m").signature, b"m")
    peer = x25519.X25519PrivateKey.generate()
    spki = serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
    agreed = client.Agree(key="x25519", peer={"encoded": peer.public_key().public_bytes(*spki)})
    assert agreed.secret == peer.exchange(public_key("x25519"))
    sealed = client.Encrypt(key="aes256-gcm", plaintext=b"secret" * 99).ciphertext

    client = daemon.restart().client
    assert client.Decrypt(key="aes256-gcm", ciphertext=sealed).plaintext == b"secret" * 99
    assert client.Verify(key="ecdsa-p256", message=b"reading", signature=signature).valid
    assert not client.Verify(key="ecdsa-p256", message=b"forged", signature=signature).valid
    assert daemon.metric("mortise_calls_total", operation="Verify", algorithm="ecdsa-p256") == 2


def test_a_key_from_creation_to_deletion(client, new_key):
    name = new_key("ed25519", labels={"site": "north"})
    first, second = ({"name": name, "version": version} for version in (1, 2))
    assert client.RotateKey(name=name, staged=True).key.primary_version == 1
    assert client.SetPrimaryVersion(key=second).key.primary_version == 2
    assert client.Sign(key=name, message=b"m").version == 2
    client.SetVersionState(key=first, state=pb.VERSION_STATE_DISABLED)
    with refused(Code.FAILED_PRECONDITION):
        client.Sign(key=first, message=b"m")
    client.UpdateKey(name=name, labels={"site": "south"}, update_mask={"paths": ["labels"]})
    assert client.GetKey(name=name).key.labels == {"site": "south"}
    assert [v.version for v in client.ListKeyVersions(name=name).versions] == [2, 1]
    assert name in [key.name for key in client.ListKeys(prefix=name).keys]
    client.DeleteKey(name=name)
    with refused(Code.NOT_FOUND):
        client.GetKey(name=name)


def test_symmetric_calls_match_another_library(client, new_name):
    secret, cipher, mac = os.urandom(32), new_name(), new_name()
    client.ImportKey(name=cipher, algorithm="aes256-gcm", raw_secret=secret)
    client.ImportKey(name=mac, algorithm="hmac-sha256", raw_secret=secret)
    sealed = client.Encrypt(key=cipher, plaintext=b"hello", associated_data=b"a").ciphertext
    assert AESGCM(secret).decrypt(sealed[5:17], sealed[17:], b"a") == b"hello"
    tag = client.Mac(key=mac, message=b"m").mac
    assert tag == hmac.digest(secret, b"m", "sha256")
    assert client.VerifyMac(key=mac, message=b"m", mac=tag).valid
    assert not client.VerifyMac(key=mac, message=b"m", mac=tag[:16]).valid
    assert len({client.GenerateRandom(length=16).random for _ in range(20)}) == 20
    assert "aes256-gcm" in [algorithm.name for algorithm in client.ListAlgorithms().algorithms]


def test_bad_input_gets_its_error_and_the_daemon_serves_on(client, new_key):
    ecdsa, eddsa, ecdh, aes = map(new_key, ("ecdsa-p256", "ed25519", "ecdh-p256", "aes256-gcm"))
    cases = {
        Code.INVALID_ARGUMENT: [
            ("Sign", {"key": eddsa, "digest": bytes(32)}),
            ("Sign", {"key": ecdsa, "digest": bytes(31)}),
            ("Sign", {"key": ecdsa, "message": b"m", "options": {"hash": 99}}),
            ("Sign", {"message": b"m"}),
            ("Agree", {"key": ecdh, "peer": {"raw": b"\x04" + bytes(64)}}),
            ("Agree", {"key": ecdh, "peer": {"encoded": b"not a key"}}),
            ("Encrypt", {"key": aes, "format": 7}),
            ("Decrypt", {"key": aes, "ciphertext": b"\x01\0\0\0\x01" + bytes(28)}),
            ("CreateKey", {"name": "a b\n\x1b[2J", "algorithm": "ed25519"}),
            ("CreateKey", {"name": "x" * 129, "algorithm": "ed25519"}),
            ("CreateKey", {"name": "x", "algorithm": "é" * 20_000}),
            ("ImportKey", {"name": "x", "algorithm": "aes256-gcm", "raw_secret": bytes(31)}),
        ],
        Code.NOT_FOUND: [("Sign", {"key": "missing", "message": b"m"})],
        Code.ALREADY_EXISTS: [("CreateKey", {"name": aes, "algorithm": "aes256-gcm"})],
        Code.FAILED_PRECONDITION: [("Sign", {"key": aes, "message": b"m"})],
        Code.RESOURCE_EXHAUSTED: [
            ("Sign", {"key": ecdsa, "message": bytes(4 * MIB)}),
            ("Encrypt", {"key": aes, "plaintext": bytes(4 * MIB - 100)}),
            ("GenerateRandom", {"length": 65537}),
            ("Batch", {"operations": [{}] * 1025}),
        ],
    }
    for code, calls in cases.items():
        for method, fields in calls:
            with refused(code):
                getattr(client, method)(**fields)
    assert not client.Verify(key=ecdsa, message=b"m", signature=b"\x30\x80junk").valid
    assert client.Sign(key=ecdsa, message=b"m").signature


@pytest.mark.parametrize(
    ("method", "request_bytes", "reason"),
    [
        ("CryptoService/Sign", b"\x0a\x03" + UNKNOWN_FIELD, "UNKNOWN_FIELD"),
        ("CryptoService/Sign", b"\x10\x01", "UNKNOWN_FIELD"),  # `message` as a number.
        ("KeyService/CreateKey", b"\x22\x03" + UNKNOWN_FIELD, "UNKNOWN_FIELD"),  # In a label.
        ("CryptoService/Sign", b"\x0a\x7fcut", "MALFORMED_REQUEST"),
        ("KeyService/GetKey", b"\x0a\x01\xff", "MALFORMED_REQUEST"),  # Not UTF-8.
    ],
)
def test_bytes_that_are_not_the_request(client, method, request_bytes, reason):
    with refused(Code.INVALID_ARGUMENT, reason):
        client.send_bytes(f"/mortise.v1.{method}", request_bytes)


def test_what_is_not_a_call_leaves_the_daemon_serving(shared_daemon, client):
    with refused(Code.UNIMPLEMENTED):
        client.send_bytes("/mortise.v1.CryptoService/Nothing", b"")
    with refused(Code.RESOURCE_EXHAUSTED, "TOO_MANY_FIELDS"):
        client.send_bytes("/mortise.v1.CryptoService/Batch", b"\x0a\x00" * MIB)
    compressed = pb.GetKeyRequest(name="a" * 1000)
    with refused(Code.UNIMPLEMENTED):
        client.stubs["KeyService"].GetKey(compressed, compression=grpc.Compression.Gzip)
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(PATIENCE)
        connection.connect(str(shared_daemon.socket))
        connection.sendall(b"GET / HTTP/1.1\r\n\r\n")
        while connection.recv(4096):
            pass
    assert client.GenerateRandom(length=1).random


def test_headers_are_bounded_however_well_they_compress(daemon):
    def call(count):
        request, metadata = pb.GenerateRandomRequest(length=1), [("padding", "x" * 1000)] * count
        return daemon.client.stubs["CryptoService"].GenerateRandom(request, metadata=metadata)

    assert call(12).random
    with refused(Code.UNAVAILABLE):
        call(20)


def test_the_largest_plaintext_comes_back(client, new_key):
    key, plaintext = {"name": new_key("aes256-gcm")}, os.urandom(4 * MIB - 4096)
    sealed = client.Encrypt(key=key, plaintext=plaintext).ciphertext
    assert client.Decrypt(key=key, ciphertext=sealed).plaintext == plaintext
    batch = client.Batch(operations=[{"decrypt": {"key": key, "ciphertext": sealed}}])
    assert batch.results[0].decrypt.plaintext == plaintext


def test_each_operation_of_a_batch_stands_alone(client, new_key):
    signer, cipher, mac, agreer = (
        {"name": new_key(name)} for name in ("ed25519", "aes256-gcm", "hmac-sha256", "x25519")
    )
    signature = client.Sign(key=signer, message=b"m").signature
    sealed = client.Encrypt(key=cipher, plaintext=b"p").ciphertext
    tag = client.Mac(key=mac, message=b"m").mac
    newer = pb.Operation(sign={"key": signer, "message": b"m"})
    newer.sign.key.MergeFromString(UNKNOWN_FIELD)
    results = client.Batch(
        operations=[
            {"sign": {"key": {"name": "missing"}, "message": b"m"}},
            {},
            newer,
            {"sign": {"key": signer, "message": b"m"}},
            {"verify": {"key": signer, "message": b"m", "signature": signature}},
            {"agree": {"key": agreer, "peer": {"raw": b"\x09" + bytes(31)}}},
            {"encrypt": {"key": cipher, "plaintext": b"q"}},
            {"decrypt": {"key": cipher, "ciphertext": sealed}},
            {"mac": {"key": mac, "message": b"m"}},
            {"verify_mac": {"key": mac, "message": b"m", "mac": tag}},
        ]
    ).results
    assert results[0].error.code == Code.NOT_FOUND.value[0]
    assert [r.error.reason for r in results[1:3]] == ["EMPTY_OPERATION", "UNKNOWN_FIELD"]
    assert results[3].sign.signature == signature
    assert results[4].verify.valid
    assert results[5].agree.secret == client.GetPublicKey(key=agreer).raw
    assert client.Decrypt(key=cipher, ciphertext=results[6].encrypt.ciphertext).plaintext == b"q"
    assert results[7].decrypt.plaintext == b"p"
    assert results[8].mac.mac == tag
    assert results[9].verify_mac.valid


def test_a_full_batch_has_a_reply_that_clients_accept(client, new_key):
    agree = {
        "key": {"name": new_key("x25519")},
        "peer": {"raw": b"\x09" + bytes(31)},
        "kdf": {"length": 8000},
    }
    reply = client.Batch(operations=[{"agree": agree}] * 1024)
    assert reply.ByteSize() <= 4 * MIB
    reasons = [result.error.reason for result in reply.results]
    assert reasons[:500] == [""] * 500
    assert set(reasons[500:]) == {"", "REPLY_TOO_LARGE"}


def test_a_pipeline_answers_in_order(client, new_key):
    key = {"name": new_key("hmac-sha256")}
    sizes = [200, 1, 0, 50, 2] * 4
    requests = [
        pb.PipelineRequest(operations=[{"mac": {"key": key, "message": bytes([i])}}] * size)
        for i, size in enumerate(sizes)
    ]
    replies = client.stubs["CryptoService"].Pipeline(iter(requests), timeout=PATIENCE)
    assert [[result.mac.mac for result in reply.results] for reply in replies] == [
        [client.Mac(key=key, message=bytes([i])).mac] * size for i, size in enumerate(sizes)
    ]
    with refused(Code.RESOURCE_EXHAUSTED, "BATCH_TOO_LARGE"):
        Pipeline(client).send(*[{}] * 1025)


def test_health(client):
    check = "/grpc.health.v1.Health/Check"
    assert client.send_bytes(check, b"") == SERVING
    assert client.send_bytes(check, b"\x0a\x15mortise.v1.KeyService") == SERVING
    with refused(Code.NOT_FOUND):
        client.send_bytes(check, b"\x0a\x01x")
    for _ in range(30):
        watch = client.channel.unary_stream("/grpc.health.v1.Health/Watch")(b"", timeout=PATIENCE)
        assert next(watch) == SERVING
        watch.cancel()


@pytest.mark.skipif(not shutil.which("grpcurl"), reason="grpcurl is not installed")
def test_grpcurl_needs_only_reflection(shared_daemon, new_key):
    def grpcurl(request, *verb):
        command = ["grpcurl", "-plaintext", "-d", request, f"unix://{shared_daemon.socket}", *verb]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    services = grpcurl("", "list").split()
    assert {"mortise.v1.CryptoService", "mortise.v1.KeyService"} <= set(services)
    for service in services:
        assert "rpc " in grpcurl("", "describe", service)
    assert "SERVING" in grpcurl("{}", "grpc.health.v1.Health/Check")
    request = f'{{"key": {{"name": "{new_key("ed25519")}"}}, "message": "aGk="}}'
    assert '"signature"' in grpcurl(request, "mortise.v1.CryptoService/Sign")
