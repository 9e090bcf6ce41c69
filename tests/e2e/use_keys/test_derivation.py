"""Derived keys, memory-only keys and data keys."""

import hmac
import os

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from harness.api import Code, pb, reason_of, refused
from harness.daemon import wait_until
from harness.keys import RAW
from harness.wrapping import hkdf

HOUR = {"lifetime": {"seconds": 3600}}


@pytest.fixture
def master(client, new_name):
    """Makes a master with a template, and gives its name and its bytes."""

    def make(algorithm, **policy):
        name, secret = new_name(), os.urandom(32)
        derived = {"derived": {"algorithm": algorithm, "policy": policy}}
        client.ImportKey(name=name, algorithm="hmac-sha256", raw_secret=secret, policy=derived)
        return name, secret

    return make


def test_a_derived_key_is_hkdf_stored_or_not(client, master, new_name):
    name, secret = master("hmac-sha512", deletion_protected=True)
    expected = hmac.digest(hkdf(secret, b"sensor-17", 64), b"m", "sha512")
    child = client.DeriveKey(key=name, context=b"sensor-17", store_as=new_name()).key
    assert (child.algorithm, child.policy.deletion_protected) == ("hmac-sha512", True)
    assert client.Mac(key=child.name, message=b"m").mac == expected
    assert client.Mac(key=name, message=b"m", derivation_context=b"sensor-17").mac == expected

    client.RotateKey(name=name)
    check = {"key": name, "message": b"m", "mac": expected}
    assert client.VerifyMac(derivation_context=b"sensor-17", **check).version == 1
    assert not client.VerifyMac(derivation_context=b"sensor-18", **check).valid
    assert not client.VerifyMac(**check).valid


def test_a_context_follows_the_template_and_the_envelopes_version(client, master):
    name, secret = master("aes128-gcm")
    use = {"key": name, "derivation_context": b"17"}
    envelope = client.Encrypt(plaintext=b"p", **use).ciphertext
    assert AESGCM(hkdf(secret, b"17", 16)).decrypt(envelope[5:17], envelope[17:], b"") == b"p"
    client.RotateKey(name=name)
    assert client.Decrypt(ciphertext=envelope, **use).plaintext == b"p"
    with refused(Code.FAILED_PRECONDITION, "FORBIDDEN_BY_POLICY"):
        client.Encrypt(format=RAW, nonce=bytes(12), **use)
    with refused(Code.FAILED_PRECONDITION, "WRONG_ALGORITHM"):
        client.Mac(**use)
    client.SetVersionState(key={"name": name, "version": 1}, state=pb.VERSION_STATE_DISABLED)
    with refused(Code.FAILED_PRECONDITION, "VERSION_DISABLED"):
        client.Decrypt(ciphertext=envelope, **use)


def test_deriving_again_is_safe_and_replaces_nothing(client, master, new_name):
    (name, _), child = master("aes128-gcm"), new_name()
    first = client.DeriveKey(key=name, context=b"a", store_as=child).key
    assert client.DeriveKey(key=name, context=b"a", store_as=child).key == first
    with refused(Code.ALREADY_EXISTS):
        client.DeriveKey(key=name, context=b"b", store_as=child)


def test_what_cannot_be_derived(client, master, new_key):
    name, _ = master("aes128-gcm")
    pair = new_key("x25519", policy={"derived": {"algorithm": "aes128-gcm"}})
    for key, context, code in (
        (name, b"", Code.INVALID_ARGUMENT),
        (name, bytes(1025), Code.RESOURCE_EXHAUSTED),
        (new_key("hmac-sha256"), b"a", Code.FAILED_PRECONDITION),
        (pair, b"a", Code.FAILED_PRECONDITION),
    ):
        with refused(code):
            client.DeriveKey(key=key, context=context, store_as="never")


def test_a_key_with_a_lifetime_goes_by_itself(daemon):
    client = daemon.client
    client.CreateKey(name="brief", algorithm="hmac-sha256", policy={"lifetime": {"seconds": 2}})

    def is_gone():
        try:
            client.Mac(key="brief")  # Which keeps it in the cache.
        except Exception as error:
            return reason_of(error) == "KEY_NOT_FOUND"

    wait_until(is_gone)
    assert not client.ListKeys().keys
    wait_until(lambda: daemon.metric("mortise_keys_memory_only") == 0)
    wait_until(lambda: daemon.metric("mortise_cache_keys") == 0)
    assert daemon.metric("mortise_store_writes_total") == 0
    client.CreateKey(name="brief", algorithm="ed25519")


def test_memory_and_disk_share_their_names_and_a_restart_empties_memory(daemon):
    client = daemon.client
    for name, policy in zip("abcde", [HOUR, {}, HOUR, HOUR, {}], strict=True):
        client.CreateKey(name=name, algorithm="aes128-gcm", policy=policy)
    for name, policy in (("a", {}), ("a", HOUR), ("b", HOUR)):
        with refused(Code.ALREADY_EXISTS):
            client.CreateKey(name=name, algorithm="aes128-gcm", policy=policy)
    client.UpdateKey(name="a", labels={"x": "y"}, update_mask={"paths": ["labels"]})
    client.Encrypt(key="a")  # Its count is saved at the stop, and must not reach the disk.
    client.DeleteKey(name="d")
    first = client.ListKeys(page_size=3)
    assert [key.name for key in first.keys] == ["a", "b", "c"] and first.keys[0].labels == {
        "x": "y"
    }
    assert [key.name for key in client.ListKeys(page_token=first.next_page_token).keys] == ["e"]
    assert daemon.metric("mortise_store_writes_total") == 2

    client = daemon.restart().client
    assert [key.name for key in client.ListKeys().keys] == ["b", "e"]
    client.CreateKey(name="a", algorithm="ed25519")


def test_a_lifetime_is_fixed(client, new_key):
    name = new_key("aes128-gcm", policy=HOUR)
    for key, policy in (
        (name, {}),
        (name, {"lifetime": {"seconds": 9999}}),
        (new_key("ed25519"), HOUR),
    ):
        with refused(Code.FAILED_PRECONDITION, saying="lifetime cannot"):
            client.UpdateKey(name=key, policy=policy, update_mask={"paths": ["policy.lifetime"]})
    with refused(Code.FAILED_PRECONDITION, saying="one version"):
        client.RotateKey(name=name)
    for policy in (
        HOUR | {"deletion_protected": True},
        HOUR | {"rotation_period": {"seconds": 5}},
        {"lifetime": {"seconds": -1}},
        {"lifetime": {"seconds": 2**62}},
    ):
        with refused(Code.INVALID_ARGUMENT, saying="lifetime"):
            new_key("aes128-gcm", policy=policy)


def test_memory_is_bounded(daemon):
    labels = {f"{i:064}": "x" * 256 for i in range(32)}
    with refused(Code.RESOURCE_EXHAUSTED, "LIMIT_EXCEEDED"):
        for count in range(2000):
            daemon.client.CreateKey(
                name=f"k{count}", algorithm="aes128-gcm", policy=HOUR, labels=labels
            )
    assert count > 1000
    daemon.client.DeleteKey(name="k0")
    daemon.client.CreateKey(name="k", algorithm="aes128-gcm", policy=HOUR, labels=labels)


@pytest.mark.parametrize("algorithm", ["aes256-gcm", "hpke-p256"])
def test_data_keys_and_rewrap(client, new_key, algorithm):
    name, context = new_key(algorithm), {"associated_data": b"hour 7"}
    made = client.GenerateDataKey(key=name, **context)
    assert (
        len(made.plaintext) == 32 and made.plaintext != client.GenerateDataKey(key=name).plaintext
    )
    hidden = client.GenerateDataKey(key=name, length=64, ciphertext_only=True)
    assert hidden.plaintext == b""
    assert len(client.Decrypt(key=name, ciphertext=hidden.ciphertext).plaintext) == 64
    for length in (15, 1025):
        with refused(Code.INVALID_ARGUMENT):
            client.GenerateDataKey(key=name, length=length)

    client.RotateKey(name=name)
    request = {"key": {"name": name}, "ciphertext": made.ciphertext}
    good, bad = client.Batch(
        operations=[{"rewrap": request | context}, {"rewrap": request}]
    ).results
    assert (good.rewrap.previous_version, good.rewrap.version) == (1, 2)
    assert bad.error.reason == "DECRYPTION_FAILED"
    moved = {"ciphertext": good.rewrap.ciphertext, **context}
    assert client.Decrypt(key={"name": name, "version": 2}, **moved).plaintext == made.plaintext
    with refused(Code.FAILED_PRECONDITION, saying="only to a newer version"):
        client.Rewrap(key={"name": name, "version": 1}, **moved)


def test_a_stream_is_rewrapped_in_place(cli, new_key, tmp_path):
    name, file, data = new_key("aes256-gcm"), tmp_path / "spool", os.urandom(3 << 20)
    cli("encrypt", name, "--format", "stream", "--aad", "7", "--out", file, stdin=data)
    cli("key", "rotate", name)
    cli("rewrap", name, file, "--out", file)
    cli("key", "disable", name, 1)
    assert cli("decrypt", name, file, "--aad", "7").stdout == data


def test_each_call_has_its_right(callers):
    owner = callers.daemon.client
    owner.CreateKey(
        name="k", algorithm="aes128-gcm", policy={"derived": {"algorithm": "aes128-gcm"}}
    )
    envelope = owner.Encrypt(key="k").ciphertext
    user, deriver = callers({"*": "encrypt decrypt create"}), callers({"k": "derive"})
    for caller, call, fields, right in (
        (user, "GenerateDataKey", {}, "data-key"),
        (user, "Rewrap", {"ciphertext": envelope}, "rewrap"),
        (user, "DeriveKey", {"context": b"a", "store_as": "new"}, "derive"),
        (user, "Encrypt", {"derivation_context": b"a"}, "derive"),
        (deriver, "Encrypt", {"derivation_context": b"a"}, "encrypt"),
        (deriver, "DeriveKey", {"context": b"a", "store_as": "new"}, "derive"),
    ):
        with refused(Code.PERMISSION_DENIED, saying=f'"{right}"'):
            getattr(caller, call)(key="k", **fields)
