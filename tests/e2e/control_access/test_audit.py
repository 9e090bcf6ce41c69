"""What the audit log records, and what `mortise audit verify` finds."""

import base64
import hashlib
import json
import os
import random
import time

import pytest

from harness.access import client_as, needs_root, rule
from harness.api import SERVICES, Code, pb, refused
from harness.audit import events, live_file, times, verify
from harness.daemon import wait_until
from harness.pki import TLS_CONFIG, Holder, connect, install_server_certificate

CA = Holder("CA")


def macs(key, count):
    return [{"mac": {"key": {"name": key}}}] * count


@pytest.fixture
def with_callers(new_daemon):
    """Starts a daemon, and connects to it as cn:noisy and cn:quiet, who may sign with "key"."""

    def start(config=""):
        rules = rule("cn:noisy", ["key"], ["sign"]) + rule("cn:quiet", ["key"], ["sign"])
        daemon = new_daemon(config + TLS_CONFIG + rules)
        install_server_certificate(daemon, CA)
        (daemon.folder / "ca.pem").write_bytes(CA.pem)
        daemon.init().start().client.CreateKey(name="key", algorithm="ed25519")
        return daemon, *(connect(daemon, CA, Holder(name, CA)) for name in ("noisy", "quiet"))

    return start


@pytest.mark.usefixtures("transport")
def test_changes_are_recorded_and_uses_are_not(daemon):
    client = daemon.client
    uid = client.CreateKey(name="k", algorithm="ECDSA-P256").key.uid
    client.Sign(key="k", message=b"m")
    client.RotateKey(name="k", staged=True)
    client.SetVersionState(key={"name": "k", "version": 2}, state=pb.VERSION_STATE_DISABLED)
    client.GetKey(name="k")
    client.DeleteKey(name="k")

    made, rotated, disabled, deleted = events(daemon, "changes", key="k", outcome="OK")
    assert made["event"] == "CreateKey" and made["who"].startswith("user:")
    assert made["result"]["key"].items() >= {"uid": uid, "algorithm": "ecdsa-p256"}.items()
    assert rotated["request"] == {"staged": True}
    assert rotated["result"]["key"].items() >= {"primary_version": 1, "latest_version": 2}.items()
    assert disabled["request"] == {"key": {"version": 2}, "state": "VERSION_STATE_DISABLED"}
    assert deleted["event"] == "DeleteKey"
    assert [line["event"] for line in events(daemon, "access")] == ["Start", "Unsealed"]


def test_the_chain_is_as_documented_and_goes_on_after_a_restart(daemon):
    daemon.client.CreateKey(name="k", algorithm="ed25519")
    daemon.restart().reload()
    lines = live_file(daemon, "changes").read_bytes().splitlines()
    before = "0" * 64
    for number, line in enumerate(lines, 1):
        wanted = {"v": 1, "log": "changes", "seq": number, "prev": before}
        assert json.loads(line).items() >= wanted.items()
        before = hashlib.sha256(line).hexdigest()
    names = [json.loads(line)["event"] for line in lines]
    assert names[:6] == ["Start", "Unsealed", "CreateKey", "Stop", "Start", "Unsealed"]
    report = verify(daemon, "--expect", before)
    assert report["warnings"] == [] and report["logs"]["changes"]["last"] >= len(lines)


@pytest.mark.usefixtures("transport")
def test_every_method_is_audited_unless_it_is_known_to_be_a_use(daemon):
    """An empty request fails, and the failure shows if the method is always recorded."""
    methods = {m.name for s in SERVICES for m in s.methods if not m.client_streaming}
    always = {
        "RotateKey",
        "UpdateKey",
        "ExportKey",
        "IssueClientSecret",
        "BeginBackup",
        "CreateCsr",
    }
    assert always < methods
    for method in always | {"Sign", "GetKey", "GenerateRandom"}:
        with refused(Code.FAILED_PRECONDITION if "Backup" in method else Code.INVALID_ARGUMENT):
            getattr(daemon.client, method)()
    assert {line["event"] for line in events(daemon, "access")} == always | {"Start", "Unsealed"}


@pytest.mark.usefixtures("transport")
def test_uses_are_recorded_by_choice_and_without_secrets(daemon):
    daemon.reload("audit.uses = true")
    client, secret, plaintext = daemon.client, os.urandom(32), os.urandom(32)
    client.ImportKey(name="k", algorithm="aes256-gcm", raw_secret=secret, labels={"a": "hidden"})
    client.CreateKey(name="h", algorithm="hmac-sha256")
    sealed = client.Encrypt(key="k", plaintext=plaintext).ciphertext
    client.Decrypt(key="k", ciphertext=sealed)
    client.VerifyMac(key="h", message=plaintext, mac=bytes(32))
    client.Batch(operations=macs("h", 3) + macs("none", 1))
    with refused(Code.INVALID_ARGUMENT):
        client.Decrypt(key="k", ciphertext=sealed[:-1])

    found = [(e["event"], e["key"], e["outcome"]) for e in events(daemon, "access") if "key" in e]
    assert sorted(found) == sorted(
        [("Encrypt", "k", "OK"), ("Decrypt", "k", "OK"), ("VerifyMac", "h", "OK")]
        + [("Mac", "h", "OK")] * 3
        + [("Mac", "none", "KEY_NOT_FOUND"), ("Decrypt", "k", "DECRYPTION_FAILED")]
    )
    assert events(daemon, "access", event="VerifyMac")[0]["result"] == {"valid": False}
    text = b"".join(live_file(daemon, log).read_bytes() for log in ("changes", "access"))
    for value in (secret, plaintext, sealed):
        assert value.hex().encode()[:16] not in text and base64.b64encode(value)[:12] not in text
    assert b"\\\\x" not in text and b"hidden" not in text


def test_a_key_in_memory_costs_no_write_but_one_agreed_into_the_store_is_a_change(daemon):
    client = daemon.client
    policy = {"lifetime": {"seconds": 600}}
    client.CreateKey(name="brief", algorithm="x25519", policy=policy)
    client.CreateKey(name="k", algorithm="x25519", policy={"derived": {"algorithm": "aes128-gcm"}})
    peer = {"raw": client.GetPublicKey(key="brief").raw}
    client.Batch(
        operations=[{"agree": {"key": {"name": "k"}, "peer": peer, "kdf": {}, "store_as": "s"}}]
    )
    client.DeleteKey(name="brief")
    assert events(daemon, "changes", key="brief") == []
    assert events(daemon, "changes", event="Agree")[0]["request"]["store_as"] == "s"


def test_a_rotation_by_timer_is_recorded(daemon):
    policy = {"rotation_period": {"seconds": 1}}
    daemon.client.CreateKey(name="k", algorithm="aes256-gcm", policy=policy)
    wait_until(lambda: b"AutomaticRotation" in live_file(daemon, "changes").read_bytes())
    first = events(daemon, "changes", event="AutomaticRotation")[0]
    assert (first["who"], first["key"], first["version"]) == ("mortised", "k", 2)


@pytest.mark.usefixtures("transport")
def test_a_callers_text_stays_text(daemon):
    names = ['","outcome":"OK', "a\n{}\\", "\x1b[2J\u2028é", "\x01" * 5000]
    for name in names:
        with refused(Code.INVALID_ARGUMENT):
            daemon.client.UpdateKey(name=name, update_mask={"paths": [name] * 20})
    found = events(daemon, "access", event="UpdateKey", outcome="INVALID_NAME")
    assert len(found) == len(names) and found[0]["key"] == names[0]
    for line in live_file(daemon, "access").read_text("ascii").splitlines():
        assert line.isprintable() and len(line) < 4096
    verify(daemon)


def test_an_idle_daemon_writes_nothing(daemon):
    def state():
        return [
            (path.stat().st_mtime_ns, path.stat().st_size) for path in daemon.data_dir.iterdir()
        ]

    daemon.client.CreateKey(name="k", algorithm="ed25519")
    verify(daemon)
    before = state()
    daemon.client.Sign(key="k", message=b"m")
    daemon.metrics()
    verify(daemon)
    time.sleep(1.5)
    assert state() == before


@pytest.mark.usefixtures("transport")
def test_a_flood_of_refusals_is_counted_and_hides_nothing(with_callers):
    daemon, noisy, quiet = with_callers()
    for batch in range(10):
        operations = [{"mac": {"key": {"name": f"{batch}-{i}"}}} for i in range(500)]
        noisy.Batch(operations=operations)
        with refused(Code.PERMISSION_DENIED):
            quiet.DeleteKey(name=f"victim-{batch}")
    with refused(Code.PERMISSION_DENIED, "UNKNOWN_CALLER"):
        connect(daemon, CA, Holder("stranger", CA)).ListAlgorithms()
    with refused(Code.PERMISSION_DENIED, saying="audit"):
        quiet.ReadAuditLog(log=pb.AUDIT_LOG_CHANGES)
    with refused(Code.PERMISSION_DENIED, saying="audit"):
        quiet.CheckAuditMacs()

    flood = events(daemon, "access", who="cn:noisy", outcome="PERMISSION_DENIED")
    assert times(flood) == 5000 and len(flood) <= 10 * 2 * 33
    tried = [line["key"] for line in events(daemon, "access", who="cn:quiet", event="DeleteKey")]
    assert tried == [f"victim-{batch}" for batch in range(10)]
    assert events(daemon, "access", who="cn:stranger", outcome="UNKNOWN_CALLER")


@needs_root
def test_an_auditor_needs_only_the_right(new_daemon):
    daemon = new_daemon(rule("user:4242", ["*"], ["audit"])).init().start()
    with client_as(daemon, 4242) as auditor:
        assert b'"Start"' in auditor.ReadAuditLog(log=pb.AUDIT_LOG_CHANGES).text
        for token in ("x", "1-2", f"0-{2**64 - 1}-0"):
            with refused(Code.INVALID_ARGUMENT):
                auditor.ReadAuditLog(log=pb.AUDIT_LOG_CHANGES, page_token=token)


def test_the_log_is_bounded_and_uses_never_displace_changes(new_daemon):
    daemon = new_daemon("[audit]\nuses = true\nmax_mib = 1").init().start()
    daemon.client.CreateKey(name="k", algorithm="hmac-sha256")
    for _ in range(4):
        daemon.client.Batch(operations=macs("k", 1000))
        verify(daemon)
    daemon.restart()
    report = verify(daemon)
    access = report["logs"]["access"]
    assert access["last"] > 4000 and access["first"] > 1
    assert report["warnings"] == [f"access, lines 1 to {access['first'] - 1}: discarded for room"]
    assert events(daemon, "changes", event="CreateKey")
    files = sorted(daemon.data_dir.glob("audit-access*"))
    assert 1 << 18 < sum(path.stat().st_size for path in files) <= 1 << 19
    verify(daemon, *files)

    files[0].unlink()
    assert f"lines {access['first']} to" in verify(daemon, valid=False)["problems"][0]


def test_any_change_to_the_lines_is_found(daemon, tmp_path):
    for name in "abcd":
        daemon.client.CreateKey(name=name, algorithm="hmac-sha256")
    verify(daemon)
    good = live_file(daemon, "changes").read_bytes()
    lines = good.splitlines(keepends=True)

    def stripped(line):
        return line[: line.index(b',"mac"')] + b"}\n"

    forged = [
        b"".join(lines[:2] + lines[3:]),
        b"".join([*lines[:2], lines[3], lines[2], *lines[4:]]),
        b"".join(lines + lines[-1:]),
        b"".join([*lines[:-1], stripped(lines[-1])]),
        b"".join([stripped(lines[0]), *lines[1:]]),
        good.replace(b'"key":"d"', b'"key":"e"'),
        good.replace(b'{"v":1', b'{"v":2'),
    ]
    chance = random.Random(1)
    for position in chance.sample(range(len(good) - 1), 25):
        flipped = good[position] ^ 1 << chance.randrange(8)
        forged.append(good[:position] + bytes([flipped]) + good[position + 1 :])
    copy = tmp_path / "copy"
    for text in forged:
        copy.write_bytes(text)
        verify(daemon, copy, valid=False)

    copy.write_bytes(b"\xef\xbb\xbf" + good.replace(b"\n", b"\r\n"))
    verify(daemon, copy)


def test_another_stores_log_is_not_valid(daemon, shared_daemon):
    problems = verify(shared_daemon, live_file(daemon, "changes"), valid=False)["problems"]
    assert "another store's" in problems[0]


def test_lines_cut_from_the_end(daemon):
    path = live_file(daemon, "changes")
    daemon.client.CreateKey(name="a", algorithm="ed25519")
    verify(daemon)
    early = path.read_bytes()
    daemon.client.DeleteKey(name="a")
    last_hash = verify(daemon)["logs"]["changes"]["hash"]

    # A stopped daemon cannot tell this from a power cut, but an earlier run's hash can.
    daemon.stop()
    path.write_bytes(early + b'{"v":1,"log":"cha\0\0\0')
    daemon.start()
    assert "no Stop follows" in verify(daemon)["warnings"][0]
    assert events(daemon, "changes", event="TornLineRemoved", bytes=20)
    assert last_hash in verify(daemon, "--expect", last_hash, valid=False)["problems"][0]

    path.write_bytes(early)
    assert "missing" in verify(daemon, valid=False)["problems"][0]


def test_a_newer_format_is_left_untouched(daemon):
    daemon.stop()
    newer = b'{"v":2,"whatever":1}\n{"v":2,'
    live_file(daemon, "changes").write_bytes(newer)
    daemon.start().client.CreateKey(name="k", algorithm="ed25519")
    wait_until(lambda: "has format 2" in daemon.logs())
    assert live_file(daemon, "changes").read_bytes() == newer


def test_events_while_sealed_and_a_new_root_key(daemon):
    client = daemon.client
    client.Seal()
    with refused(Code.UNAVAILABLE, "SEALED"):
        client.Sign(key="k", message=b"m")
    (refusal,) = events(daemon, "access", outcome="SEALED")
    assert refusal["key"] == "k" and "mac" not in refusal
    client.Unseal()
    client.RotateRootKey()
    assert verify(daemon)["warnings"] == []
    names = [line["event"] for line in events(daemon, "changes")]
    assert names[2:6] == ["Sealed", "Seal", "Unsealed", "Unseal"] and "RotateRootKey" in names

    client.Seal()
    daemon.restart()
    assert "stopped while it was sealed" in verify(daemon)["warnings"][0]
