"""One caller cannot use up the key store's pools, the log of changes or the metrics endpoint."""

import contextlib
import os
import socket

import pytest
from cryptography.hazmat.primitives.asymmetric import x25519
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from harness.api import Code, pb, refused
from harness.audit import events, times
from harness.daemon import wait_until
from harness.programs import PATIENCE

IN_MEMORY = {"algorithm": "aes128-gcm", "policy": {"lifetime": {"seconds": 3600}}}


def holds(daemon, caller, resource):
    return daemon.metric("mortise_caller_holds", caller=f"cn:caller-{caller}", resource=resource)


def test_no_caller_takes_the_last_room_for_memory_only_keys(callers):
    daemon = callers.daemon
    greedy, modest = (callers({"*": "create update delete"}) for _ in range(2))
    labels = {f"{i:064}": "x" * 256 for i in range(32)}
    greedy.CreateKey(name="small", **IN_MEMORY)
    with refused(Code.RESOURCE_EXHAUSTED, "LIMIT_EXCEEDED"):
        for count in range(2000):
            greedy.CreateKey(name=f"k{count}", **IN_MEMORY, labels=labels)
    assert 15 << 20 < holds(daemon, 0, "memory_key_bytes") <= 16 << 20
    modest.CreateKey(name="other", **IN_MEMORY, labels=labels)
    with refused(Code.RESOURCE_EXHAUSTED, "LIMIT_EXCEEDED"):
        greedy.UpdateKey(name="small", labels=labels, update_mask={"paths": ["labels"]})
    assert daemon.metric("mortise_over_share_total", resource="memory_keys") == 2

    modest.DeleteKey(name="small")
    assert [holds(daemon, caller, "memory_keys") for caller in (0, 1)] == [count, 1]
    daemon.client.Seal()
    assert daemon.metric("mortise_caller_holds", resource="memory_keys") == 0


def test_new_backups_displace_those_of_the_caller_that_has_most(callers):
    greedy, modest = (callers({"*": "backup-to-any"}) for _ in range(2))
    key = x25519.X25519PrivateKey.generate().public_key()
    recipients = key.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)
    kept = modest.BeginBackup(recipients=recipients).backup_id
    dropped, *_ = [greedy.BeginBackup(recipients=recipients).backup_id for _ in range(8)]
    modest.ReadBackup(backup_id=kept)
    with refused(Code.NOT_FOUND, "BACKUP_NOT_FOUND"):
        greedy.ReadBackup(backup_id=dropped)


def test_a_change_that_changes_nothing_is_not_written(daemon):
    client, version = daemon.client, {"name": "k", "version": 2}
    client.CreateKey(name="k", algorithm="ecdsa-p256")
    client.CreateKey(name="realm", algorithm="mpin-bls381")
    client.RotateKey(name="k", staged=True)
    chain = client.SelfSign(key=version, subject="CN=k").der
    labels = {f"name{i}": "value" for i in range(20)}
    changes = [
        ("UpdateKey", {"name": "k", "labels": labels, "update_mask": {"paths": ["labels"]}}),
        ("SetPrimaryVersion", {"key": version}),
        ("SetCertificateChain", {"key": version, "chain": chain}),
        ("SetCertificateChain", {"key": version, "remove": True}),
        ("SetVersionState", {"key": version, "state": pb.VERSION_STATE_DISABLED}),
        (
            "SetIdentityState",
            {"realm": "realm", "identity": b"ada", "state": pb.IDENTITY_STATE_LOCKED},
        ),
        ("Seal", {}),
        ("Unseal", {}),
    ]
    for method, request in changes:
        reply = getattr(client, method)(**request)
        writes = daemon.metric("mortise_store_writes_total")
        for _ in range(5):
            assert getattr(client, method)(**request) == reply or method == "Unseal"
        assert daemon.metric("mortise_store_writes_total") == writes, method
    client.ForgetStrangers(realm="realm")

    names = [line["event"] for line in events(daemon, "changes", outcome="OK")]
    assert names[names.index("SelfSign") + 1 :] == [method for method, _ in changes]
    assert times(events(daemon, "access", outcome="UNCHANGED")) == 5 * len(changes) + 1


def test_a_listing_that_skips_misses_nothing(callers):
    for group in "abcd":
        for i in range(300):
            callers.daemon.client.CreateKey(name=f"{group}/{i:03}", **IN_MEMORY)
    reader = callers({"a/299": "read", "b/*": "mac", "c/*": "read", "d/29*": "read", "e": "read"})
    wanted = ["a/299", *(f"c/{i:03}" for i in range(300)), *(f"d/29{i}" for i in range(10))]
    for call, name_of in (
        (reader.ListKeys, lambda key: key.name),
        (reader.FindTokenKeys, lambda found: found.key.name),
    ):
        pages = [call()]
        while pages[-1].next_page_token:
            pages.append(call(page_token=pages[-1].next_page_token))
        assert [name_of(key) for page in pages for key in page.keys] == wanted
    assert not reader.ListKeys(prefix="b").keys
    assert not callers({"*": "mac"}).ListKeys().keys


@pytest.mark.parametrize(
    "sent",
    [
        b"",
        b"GET /metrics HTTP/1.1\r\nHost: half",
        b"GET /metrics HTTP/1.1\r\n\r\n" * 100,
        b"GET /metrics HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n" + b"0" * 30_000,
    ],
    ids=["idle", "half-sent", "unread", "overlong"],
)
def test_lingering_connections_do_not_keep_prometheus_out(daemon, sent):
    def descriptors():
        return len(os.listdir(f"/proc/{daemon.process.pid}/fd"))

    host, _, port = daemon.metrics_address.rpartition(":")
    at_rest = descriptors()
    with contextlib.ExitStack() as stack:
        for count in range(300):
            peer = stack.enter_context(socket.create_connection((host, int(port)), PATIENCE))
            with contextlib.suppress(ConnectionError):
                peer.sendall(sent)
            if count % 100 == 99:
                assert daemon.metric("mortise_build_info") == 1
                assert descriptors() <= at_rest + 64
    wait_until(lambda: daemon.metrics() and descriptors() <= at_rest + 2)
