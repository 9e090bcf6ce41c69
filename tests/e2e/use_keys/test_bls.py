"""BLS signatures through the daemon and the CLI: possession, aggregation, and known answers."""

import pytest

from harness.access import client_as, needs_root, rule
from harness.api import Code, refused

INFINITY_IN_G1, INFINITY_IN_G2 = b"\xc0" + bytes(47), b"\xc0" + bytes(95)


@pytest.fixture
def keys(new_key):
    return [new_key("bls12-381") for _ in range(3)]


def aggregate(client, signed):
    signatures = [client.Sign(key=key, message=message).signature for key, message in signed]
    return client.AggregateSignatures(signatures=signatures).signature


def test_known_signatures_and_proofs(client, new_name, vectors):
    cases = [c for c in vectors("public/bls12_381/sign_g2_pop.json")["cases"] if c.get("proof")]
    assert cases
    for case in cases:
        sk, pk, message, signature, proof = (
            bytes.fromhex(case[field]) for field in ("sk", "pk", "msg", "sig", "proof")
        )
        key = client.ImportKey(name=new_name(), algorithm="bls12-381", raw_secret=sk).key.name
        assert client.Sign(key=key, message=message).signature == signature
        proven = client.ProvePossession(key=key)
        assert (proven.public_key, proven.proof) == (pk, proof)
        assert client.VerifyPossession(public_key=pk, proof=proof).valid
        outside = {"raw": pk, "algorithm": "bls12-381"}
        assert client.Verify(public_key=outside, message=message, signature=signature).valid


def test_a_signature_on_the_public_key_is_no_proof_of_possession(client, keys, new_name):
    public = client.GetPublicKey(key=keys[0]).raw
    signature = client.Sign(key=keys[0], message=public).signature
    for proof in (signature, client.ProvePossession(key=keys[1]).proof, b"", INFINITY_IN_G2):
        assert not client.VerifyPossession(public_key=public, proof=proof).valid
    with refused(Code.INVALID_ARGUMENT, "INVALID_KEY"):
        client.VerifyPossession(public_key=INFINITY_IN_G1, proof=INFINITY_IN_G2)
    half = client.ImportKey(name=new_name(), algorithm="bls12-381", raw_public=public).key.name
    with refused(Code.FAILED_PRECONDITION, "PUBLIC_KEY_ONLY"):
        client.ProvePossession(key=half)


def test_one_signature_for_a_thousand_readings(client, keys):
    readings = [(keys[i % 3], b"sensor %d: 3.2 bar" % i) for i in range(1000)]
    operations = [{"sign": {"key": {"name": key}, "message": m}} for key, m in readings]
    signatures = [r.sign.signature for r in client.Batch(operations=operations).results]
    halves = [client.AggregateSignatures(signatures=signatures[i::2]).signature for i in (0, 1)]
    total = client.AggregateSignatures(signatures=halves).signature
    signers = [{"key": {"name": key}, "message": message} for key, message in readings]
    assert len(total) == 96 and client.VerifyAggregate(signers=signers, signature=total).valid


def test_an_aggregate_is_valid_only_for_its_signers_and_messages(client, keys):
    def valid(signature, *signed):
        signers = [{"public_key": client.GetPublicKey(key=k).raw, "message": m} for k, m in signed]
        return client.VerifyAggregate(signers=signers, signature=signature).valid

    a, b, c = keys
    both = aggregate(client, [(a, b"1"), (b, b"")])
    assert valid(both, (b, b""), (a, b"1"))
    assert not valid(both, (a, b""), (b, b"1"))
    assert not valid(both, (a, b"1"), (c, b""))
    assert not valid(both, (a, b"1"))
    for broken in (b"", both[:-1], INFINITY_IN_G2):
        assert not valid(broken, (a, b"1"), (b, b""))


def test_a_shared_message_needs_the_callers_word_on_possession(client, keys):
    signers = [{"key": {"name": key}} for key in keys]
    common = {"signers": signers, "signature": aggregate(client, [(key, b"m") for key in keys])}
    mixed = list(zip(keys, [b"m", b"m", b"n"], strict=True))
    partly = {
        "signers": [{"key": {"name": key}, "message": message} for key, message in mixed],
        "signature": aggregate(client, mixed),
    }
    for request in (common | {"common_message": b"m"}, partly):
        with refused(Code.INVALID_ARGUMENT, "POSSESSION_UNPROVEN"):
            client.VerifyAggregate(**request)
        assert client.VerifyAggregate(**request, possession_verified=True).valid
    assert not client.VerifyAggregate(**common, common_message=b"n", possession_verified=True).valid
    with refused(Code.INVALID_ARGUMENT, "UNUSED_FIELD"):
        client.VerifyAggregate(**partly, common_message=b"m")


def test_bad_requests_are_named(client, keys, new_key):
    good = client.Sign(key=keys[0], message=b"m").signature
    with refused(Code.INVALID_ARGUMENT, saying="signature 2 "):
        client.AggregateSignatures(signatures=[good, good[:-1]])
    with refused(Code.RESOURCE_EXHAUSTED, saying="4096"):
        client.AggregateSignatures(signatures=[good] * 4097)
    for empty in (client.AggregateSignatures, client.VerifyAggregate):
        with refused(Code.INVALID_ARGUMENT, saying="an aggregate needs"):
            empty()
    with refused(Code.INVALID_ARGUMENT, "INVALID_KEY", "signer 1"):
        client.VerifyAggregate(signers=[{"public_key": INFINITY_IN_G1}], signature=INFINITY_IN_G2)
    with refused(Code.FAILED_PRECONDITION, "WRONG_ALGORITHM"):
        client.ProvePossession(key=new_key("ed25519"))


@needs_root
def test_stored_keys_need_their_rights(new_daemon):
    daemon = new_daemon(rule("user:5000", ["a"], ["verify"])).init().start()
    for name in "ab":
        daemon.client.CreateKey(name=name, algorithm="bls12-381")
    signers = [{"key": {"name": name}, "message": name.encode()} for name in "ab"]
    signature = daemon.client.Sign(key="a", message=b"a").signature
    with client_as(daemon, 5000) as client:
        assert client.VerifyAggregate(signers=signers[:1], signature=signature).valid
        with refused(Code.PERMISSION_DENIED):
            client.VerifyAggregate(signers=signers, signature=signature)
        with refused(Code.PERMISSION_DENIED):
            client.ProvePossession(key="a")


def test_the_command_line(cli, client, keys, tmp_path):
    def run(*arguments, status=0):
        return cli(*arguments, "--encoding", "hex", cwd=tmp_path, status=status)

    for key in keys:
        (tmp_path / f"from {key}").write_text(key)
        run("sign", key, f"from {key}", "--out", key)
    run("bls", "aggregate", *keys, "--out", "all")
    client.RotateKey(name=keys[1])
    names = [keys[0], f"{keys[1]}@1", client.GetPublicKey(key=keys[2]).raw.hex().upper()]
    lines = [f"{name}\tfrom {key}" for name, key in zip(names, keys, strict=True)]

    def verify(*lines, status):
        (tmp_path / "signers").write_bytes(("\ufeff# hall 2\r\n" + "\r\n".join(lines)).encode())
        return run("bls", "verify", "signers", "--signature", "all", status=status).stderr

    verify(*lines, status=0)
    verify(*lines[1:], status=1)
    assert b"line 3 of signers" in verify(lines[0], keys[1], status=2)
