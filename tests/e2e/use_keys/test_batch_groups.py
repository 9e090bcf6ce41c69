"""Neighbours in a batch share work, and busy public keys get tables. Neither may show."""

import random

import grpc
import pytest

from harness.api import pb, reason_of


def one_by_one(client, kind, requests):
    def answer(fields):
        try:
            return getattr(client, kind.title())(**fields)
        except grpc.RpcError as error:
            return reason_of(error), error.details()

    return [answer(fields) for fields in requests]


def in_a_batch(client, kind, requests):
    results = client.Batch(operations=[{kind: fields} for fields in requests]).results
    return [
        (r.error.reason, r.error.message) if r.HasField("error") else getattr(r, kind)
        for r in results
    ]


def mixed(usual, oddities, chance):
    """Long runs of usual requests, with each oddity among them twice."""
    requests = [usual() for _ in range(80)] + [usual() | odd for odd in oddities * 2]
    chance.shuffle(requests)
    return requests


@pytest.mark.parametrize("algorithm", ["ecdsa-p256", "ecdsa-p521", "ed25519", "ed448"])
def test_signatures_are_those_of_single_calls(client, new_key, algorithm):
    chance, name, other = random.Random(algorithm), new_key(algorithm), new_key(algorithm)
    client.RotateKey(name=name)
    repeatable = {"deterministic": True} if algorithm.startswith("ecdsa") else {}
    oddities = [
        {"key": {"name": name, "version": 1}},
        {"key": {"name": name, "uid": "00" * 16}},
        {"key": {"name": other}},
        {"key": {"name": "missing"}},
        {"message": None},
        {"options": {"hash": pb.HASH_SHA384}},
        {"options": {"hash": pb.HASH_SHA1}},
        {"options": {"ecdsa_encoding": pb.ECDSA_ENCODING_RAW}},
    ]
    requests = mixed(
        lambda: {"key": {"name": name}, "message": chance.randbytes(9), **repeatable},
        oddities,
        chance,
    )
    assert in_a_batch(client, "sign", requests) == one_by_one(client, "sign", requests)


@pytest.mark.parametrize("algorithm", ["x25519", "x448", "ecdh-p256", "ecdh-ed25519"])
def test_agreed_secrets_are_those_of_single_calls(client, new_key, algorithm):
    chance, name = random.Random(algorithm), new_key(algorithm)
    peers = [client.GetPublicKey(key=new_key(algorithm)) for _ in range(3)]
    oddities = [
        {"peer": {"raw": bytes(len(peers[0].raw))}},
        {"peer": {"raw": peers[0].raw[1:]}},
        {"peer": {"encoded": b"junk"}},
        {"peer": {"encoded": peers[1].der}},
        {"kdf": {"length": 0}},
        {"kdf": {"length": 77, "info": b"i", "hash": pb.HASH_SHA512}},
        {"store_as": "needs-a-template"},
    ]
    requests = mixed(
        lambda: {"key": {"name": name}, "peer": {"raw": chance.choice(peers).raw}}, oddities, chance
    )
    assert in_a_batch(client, "agree", requests) == one_by_one(client, "agree", requests)


def test_a_group_is_refused_counted_and_audited_like_single_calls(callers):
    daemon = callers.daemon
    for name in ("mine", "theirs"):
        daemon.client.CreateKey(name=name, algorithm="ecdsa-p256")
    requests = [{"key": {"name": n}, "message": b"m"} for n in ["mine"] * 20 + ["theirs"] * 20]
    answers = in_a_batch(callers({"mine": "sign"}), "sign", requests)
    assert len({answer.signature for answer in answers[:20]}) == 20
    assert {reason for reason, _ in answers[20:]} == {"PERMISSION_DENIED"}
    counted = "mortise_batched_operations_total"
    assert daemon.metric(counted, algorithm="ecdsa-p256", status="OK") == 20
    assert daemon.metric(counted, algorithm="none", status="PERMISSION_DENIED") == 20

    daemon.reload("audit.uses = true")
    in_a_batch(daemon.client, "sign", requests)
    daemon.stop()
    assert (daemon.data_dir / "audit-access.jsonl").read_text().count('"outcome":"OK"') == 40


@pytest.mark.parametrize("algorithm", ["ecdsa-p256", "ed25519"])
def test_a_busy_key_gets_a_table_and_the_same_verdicts(daemon, algorithm):
    client = daemon.client
    client.CreateKey(name="k", algorithm=algorithm)
    signature = client.Sign(key="k", message=b"m").signature
    messages = [b"m", b"forged"] * 50
    requests = [{"key": {"name": "k"}, "message": m, "signature": signature} for m in messages]
    assert [answer.valid for answer in in_a_batch(client, "verify", requests)] == [True, False] * 50
    assert daemon.metric("mortise_verify_table_bytes") > 0
    client.DeleteKey(name="k")
    assert daemon.metric("mortise_verify_table_bytes") == 0
