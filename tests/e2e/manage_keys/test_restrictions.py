"""A policy's forbidden_uses, signature_schemes and frozen, by every way to a key."""

import json

import pytest

from harness import audit
from harness.api import Code, pb, refused
from harness.keys import RAW

PKCS1 = {"rsa_padding": pb.RSA_PADDING_PKCS1}
BARE = {"format": pb.WRAP_FORMAT_BARE}


def forbidden(saying=""):
    return refused(Code.FAILED_PRECONDITION, "FORBIDDEN_BY_POLICY", saying)


def update(client, name, *paths, **fields):
    return client.UpdateKey(name=name, update_mask={"paths": paths}, **fields).key


def forbid(client, name, use):
    return update(client, name, f"policy.forbidden_uses.{use}", policy={"forbidden_uses": [use]})


@pytest.mark.parametrize(
    ("algorithm", "use", "stopped"),
    [
        ("ecdsa-p256", "sign", {"Sign", "CreateCsr", "SelfSign"}),
        ("ecdsa-p256", "verify", {"Verify"}),
        ("bls12-381", "sign", {"Sign", "ProvePossession"}),
        ("bls12-381", "verify", {"Verify", "VerifyAggregate"}),
        ("aes256-gcm", "encrypt", {"Encrypt", "GenerateDataKey", "Rewrap"}),
        ("aes256-gcm", "decrypt", {"Decrypt", "raw Decrypt", "Rewrap"}),
        ("aes256-gcm", "derive", {"DeriveKey", "derived Mac"}),
        ("hmac-sha256", "mac", {"Mac", "derived Mac"}),
        ("hmac-sha256", "verify-mac", {"VerifyMac"}),
        ("x25519", "agree", {"Agree", "storing Agree"}),
        ("x25519", "derive", {"storing Agree"}),
    ],
)
def test_a_forbidden_use_stops_its_calls_and_no_others(
    client, new_key, new_name, algorithm, use, stopped
):
    name = new_key(algorithm, policy={"derived": {"algorithm": "hmac-sha256"}})
    key = {"key": {"name": name}}
    signed, subject = key | {"message": b"m"}, key | {"subject": "CN=a"}
    derived = {
        "DeriveKey": key | {"context": b"c", "store_as": new_name()},
        "derived Mac": key | {"derivation_context": b"c"},
    }
    if algorithm == "aes256-gcm":
        sealed = key | {"ciphertext": client.Encrypt(**key).ciphertext}
        raw = client.Encrypt(**key, format=RAW)
        calls = {"Encrypt": key, "GenerateDataKey": key, "Decrypt": sealed, "Rewrap": sealed}
        calls["raw Decrypt"] = key | {
            "ciphertext": raw.ciphertext,
            "nonce": raw.nonce,
            "format": RAW,
        }
        calls |= derived
    elif algorithm == "hmac-sha256":
        calls = {"Mac": key, "VerifyMac": key, "derived Mac": derived["derived Mac"]}
    elif algorithm == "x25519":
        peer = key | {"peer": {"raw": client.GetPublicKey(**key).raw}}
        calls = {"Agree": peer, "storing Agree": peer | {"kdf": {}, "store_as": new_name()}}
    elif algorithm == "bls12-381":
        calls = {"Sign": signed, "Verify": signed, "ProvePossession": key}
        calls["VerifyAggregate"] = {"signers": [signed]}
    else:
        calls = {"Sign": signed, "Verify": signed, "CreateCsr": subject, "SelfSign": subject}

    for call, fields in calls.items():
        getattr(client, call.split()[-1])(**fields)
    forbid(client, name, use)
    batched = {field.message_type.name: field.name for field in pb.Operation.DESCRIPTOR.fields}
    for call, fields in calls.items():
        method = call.split()[-1]
        if call in stopped:
            with forbidden(f"forbids it to {use}"):
                getattr(client, method)(**fields)
        else:
            getattr(client, method)(**fields)
        if member := batched.get(f"{method}Request"):
            results = client.Batch(operations=[{member: fields}] * 4).results
            expected = "FORBIDDEN_BY_POLICY" if call in stopped else ""
            assert {result.error.reason for result in results} == {expected}, call


def test_a_derived_key_inherits(client, new_key, new_name):
    template = {"algorithm": "aes256-gcm", "policy": {"forbidden_uses": ["derive"]}}
    master = new_key(
        "hmac-sha256", policy={"derived": template, "forbidden_uses": ["mac", "decrypt"]}
    )
    sealed = client.Encrypt(key=master, derivation_context=b"c").ciphertext
    child = client.DeriveKey(key=master, context=b"c", store_as=new_name()).key
    assert child.policy.forbidden_uses == ["decrypt", "derive"]
    assert child.versions[0].origin == pb.VERSION_ORIGIN_DERIVED
    for under in ({"key": child.name}, {"key": master, "derivation_context": b"c"}):
        with forbidden():
            client.Decrypt(ciphertext=sealed, **under)


def test_signature_schemes(client, new_key):
    rsa = new_key("rsa-sign-2048", policy={"signature_schemes": ["pss"]})
    client.Sign(key=rsa, message=b"m", options={"hash": pb.HASH_SHA512})
    for call in (client.Sign, client.Verify):
        with forbidden("not for pkcs1-sha256"):
            call(key=rsa, message=b"m", options=PKCS1)
    for call in (client.CreateCsr, client.SelfSign):
        with forbidden("pkcs1"):
            call(key=rsa, subject="CN=a")
    update(client, rsa, "policy.signature_schemes", policy={"signature_schemes": ["pss-sha256"]})
    for wider in ([], ["pss"], ["pss-sha256", "pkcs1"]):
        with forbidden():
            update(client, rsa, "policy.signature_schemes", policy={"signature_schemes": wider})

    curve = new_key("ecdsa-p384", policy={"signature_schemes": ["ecdsa-sha384"]})
    default = {"key": {"name": curve}, "message": b"m"}
    other = default | {"options": {"hash": pb.HASH_SHA256}}
    results = client.Batch(operations=[{"sign": s} for s in (other, other, default)]).results
    assert [r.error.reason for r in results] == ["FORBIDDEN_BY_POLICY"] * 2 + [""]


@pytest.mark.parametrize(
    ("algorithm", "policy", "saying"),
    [
        ("ed25519", {"forbidden_uses": ["Sign"]}, "choose from sign, verify"),
        ("hmac-sha256", {"forbidden_uses": ["sign"]}, "no use called sign"),
        ("aes256-ctr", {"forbidden_uses": ["encrypt"]}, "both or neither"),
        ("ecdsa-p256", {"signature_schemes": ["pss"]}, "no signature scheme pss"),
    ],
)
def test_a_restriction_that_would_not_hold_is_refused(client, new_key, algorithm, policy, saying):
    code = Code.INVALID_ARGUMENT if "choose" in saying else Code.FAILED_PRECONDITION
    with refused(code, saying=saying):
        new_key(algorithm, policy=policy)
    with refused(code, saying=saying):
        update(client, new_key(algorithm), "policy", policy=policy)


def test_nothing_is_lifted(client, new_key):
    name = new_key("ed25519", policy={"forbidden_uses": ["verify"]}, labels={"a": "1"})
    for path in ("policy", "policy.forbidden_uses", "policy.forbidden_uses.verify"):
        with forbidden():
            update(client, name, path)
    assert forbid(client, name, "sign").policy.forbidden_uses == ["sign", "verify"]
    client.RotateKey(name=name)
    with forbidden():
        client.Sign(key=name, message=b"m")

    held = {"frozen": True, "deletion_protected": True}
    update(client, name, "policy.frozen", "policy.deletion_protected", policy=held)
    for path in ("policy.frozen", "labels", "labels.a", "labels.b", "policy.device_bound"):
        with forbidden("frozen"):
            update(client, name, path, labels={"b": "2"}, policy={"device_bound": True})
    update(client, name, "policy.deletion_protected")
    client.DeleteKey(name=name)


def test_restrictions_travel_with_a_wrapped_key(client, new_key, new_name):
    kek = new_key("aes256-kwp", policy={"wrapping": True})
    under = {"wrapping_key": {"name": kek}}
    policy = {"forbidden_uses": ["decrypt"], "frozen": True}
    name = new_key("aes256-gcm", policy=policy | {"exportable": True})
    with forbidden("bare format would lose"):
        client.ExportKey(key=name, **under, **BARE)
    arriving = under | {"wrapped_key": client.ExportKey(key=name, **under).wrapped_key}
    for looser in ({}, {"frozen": True}, {"forbidden_uses": ["decrypt"]}):
        with forbidden():
            client.ImportWrappedKey(name=new_name(), policy=looser, **arriving)
    with forbidden():
        client.ImportWrappedKey(
            name=new_key("aes256-gcm"), as_new_version=True, renumber=True, **arriving
        )
    copy = client.ImportWrappedKey(name=new_name(), **arriving).key
    assert copy.policy == pb.KeyPolicy(**policy, exportable=True)

    # Anyone can verify with the public half, so the bare format loses nothing here.
    pair = new_key("ed25519", policy={"exportable": True, "forbidden_uses": ["verify"]})
    client.ExportKey(key=pair, **under, **BARE)
    forbid(client, kek, "unwrap")
    with forbidden("unwrap"):
        client.ImportWrappedKey(name=new_name(), **arriving)
    client.ExportKey(key=name, **under)
    forbid(client, kek, "wrap")
    with forbidden("wrap"):
        client.ExportKey(key=name, **under)


def test_the_command_line_a_manifest_and_the_audit_log(daemon, tmp_path):
    def apply(settings, status=0):
        (tmp_path / "keys.toml").write_text(f'[[key]]\nname = "k"\nalgorithm = "es256"\n{settings}')
        result = daemon.cli("apply", tmp_path / "keys.toml", "--yes", "--json", status=status)
        return json.loads(result.stdout)["plan"][0]["action"]

    daemon.cli(
        "key", "create", "k", "es256", "--forbid", "wrap,copy", "--signature-scheme", "ecdsa"
    )
    shown = daemon.cli("key", "update", "k", "--forbid", "sign").stdout
    assert b"forbid sign,wrap,copy, signature-scheme ecdsa" in shown
    (event,) = audit.events(daemon, "changes", event="UpdateKey", outcome="OK")
    assert event["result"]["key"]["policy"]["forbidden_uses"] == ["sign", "wrap", "copy"]

    assert apply('forbidden_uses = ["copy", "sign", "wrap"]') == "keep"
    for looser in ('forbidden_uses = ["sign"]', "signature_schemes = []"):
        assert apply(looser, status=6) == "conflict"
    assert apply('signature_schemes = ["ecdsa-sha256"]\nfrozen = true') == "update"
    assert apply('labels = { a = "b" }', status=6) == "conflict"
    assert b"forbids it to sign" in daemon.restart().cli("sign", "k", status=6).stderr
