"""An audit log that cannot be written: a full disk, an unread pipe, a deleted file."""

import contextlib
import os
import subprocess

import grpc
import pytest

from harness.api import SERVING, Code, reason_of, refused
from harness.audit import events, live_file, verify
from harness.daemon import wait_until

BATCH = [{"mac": {"key": {"name": "k"}}}] * 1000


def config(on_failure, path="audit"):
    return f"[audit]\nuses = true\non_failure = '{on_failure}'\npath = '{path}'\n"


def succeeds(call, **fields):
    try:
        call(**fields)
    except grpc.RpcError as error:
        assert reason_of(error) == "AUDIT_UNAVAILABLE"
        return False
    return True


def check_failing(daemon, on_failure):
    client = daemon.client
    wait_until(
        lambda: client.Batch(operations=BATCH) and daemon.metric("mortise_audit_writable") < 2
    )
    if on_failure == "refuse":
        with refused(Code.UNAVAILABLE, "AUDIT_UNAVAILABLE"):
            client.Mac(key="k")
        with refused(Code.UNAVAILABLE, "AUDIT_UNAVAILABLE"):
            client.CreateKey(name="during", algorithm="ed25519")
        with refused(Code.UNAVAILABLE, "AUDIT_UNAVAILABLE"):
            client.RotateKey(name="k")
        assert client.GetStatus().keys == 1
    else:
        client.CreateKey(name="during", algorithm="ed25519")
        for _ in range(5):
            assert all(result.mac.mac for result in client.Batch(operations=BATCH).results)
        assert daemon.metric("mortise_audit_lost_events_total", log="access") > 0
    assert client.send_bytes("/grpc.health.v1.Health/Check", b"") == SERVING
    wait_until(lambda: "cannot write the audit log" in daemon.logs())


def check_recovered(daemon, on_failure):
    wait_until(lambda: daemon.metric("mortise_audit_writable") == 2)
    wait_until(lambda: succeeds(daemon.client.Mac, key="k"))
    wait_until(lambda: daemon.metric("mortise_audit_waiting_events") == 0)
    lost = daemon.metric("mortise_audit_lost_events_total")

    def admitted():
        found = [line for line in verify(daemon)["warnings"] if "could not be" in line]
        return sum(int(line.split(": ")[1].split()[0]) for line in found)

    wait_until(lambda: admitted() == lost)
    assert (lost > 0) == (on_failure == "count")


@pytest.fixture
def stocked(daemon):
    """A stopped daemon that has the key "k"."""
    daemon.client.CreateKey(name="k", algorithm="hmac-sha256")
    daemon.stop()
    return daemon


@pytest.mark.parametrize("on_failure", ["count", "refuse"])
def test_a_full_disk(stocked, on_failure):
    daemon, folder = stocked, stocked.folder / "audit"
    folder.mkdir()
    script = (
        'mount -t tmpfs -o size=4m tmpfs "$0" && head -c 4000k /dev/zero > "$0/filler" && exec "$@"'
    )
    if subprocess.run(["unshare", "--mount", "sh", "-c", script, folder, "true"]).returncode != 0:
        pytest.skip("mounting a tmpfs is not permitted")
    daemon.configure(config(on_failure))
    daemon.start(prefix=["unshare", "--mount", "sh", "-c", script, folder])
    check_failing(daemon, on_failure)
    inside = ["nsenter", "--mount", "--target", str(daemon.process.pid)]
    subprocess.run([*inside, "rm", folder / "filler"], check=True)
    check_recovered(daemon, on_failure)
    assert bool(events(daemon, "changes", key="during")) == (on_failure == "count")


@pytest.mark.parametrize("on_failure", ["count", "refuse"])
def test_an_unread_pipe(stocked, on_failure):
    daemon, pipe, copy = stocked, stocked.folder / "pipe", stocked.folder / "copy"
    os.mkfifo(pipe)
    daemon.configure(config(on_failure, "pipe"))
    daemon.start()
    wait_until(lambda: "nothing reads the pipe" in daemon.logs())
    with open(os.open(pipe, os.O_RDWR), "rb") as silent, copy.open("wb") as collected:
        wait_until(lambda: daemon.metric("mortise_audit_writable") == 2)
        check_failing(daemon, on_failure)
        with contextlib.ExitStack() as stack:
            collector = stack.enter_context(subprocess.Popen("cat", stdin=silent, stdout=collected))
            stack.callback(collector.kill)
            wait_until(lambda: daemon.metric("mortise_audit_waiting_events") == 0)
            wait_until(lambda: succeeds(daemon.client.CreateKey, name="last", algorithm="ed25519"))
            lost = daemon.metric("mortise_audit_lost_events_total")
            assert b"collector" in daemon.cli("audit", "verify", status=6).stderr
            daemon.stop()
            wait_until(lambda: copy.read_bytes().count(b'"event":"Stop"') == 2)
    daemon.configure("")
    warnings = verify(daemon.start(), copy)["warnings"]
    assert sum(int(line.split(": ")[1].split()[0]) for line in warnings) == lost
    assert (b'"event":"CreateKey","outcome":"OK","key":"during"' in copy.read_bytes()) == (lost > 0)


def test_a_deleted_file_is_noticed_and_made_again(daemon):
    daemon.client.CreateKey(name="a", algorithm="ed25519")
    verify(daemon)
    live_file(daemon, "changes").unlink()
    daemon.client.CreateKey(name="b", algorithm="ed25519")
    assert [line["seq"] for line in events(daemon, "changes", key="b")] == [5]
    assert verify(daemon, valid=False)["problems"] == ["changes, lines 1 to 3: missing"]
    assert daemon.metric("mortise_audit_lost_events_total", log="changes") == 3
    assert "removed or changed" in daemon.logs()


@pytest.mark.usefixtures("transport")
def test_refusing_records_the_attempt_first_and_never_stops_a_seal(stocked):
    daemon = stocked
    daemon.configure("audit.on_failure = 'refuse'")
    daemon.start()
    wait_until(lambda: succeeds(daemon.client.DeleteKey, name="k"))
    assert events(daemon, "access", event="DeleteKey", outcome="BEGUN", key="k")

    daemon.configure(config("refuse", "/dev/full"))
    daemon.restart().client.Seal()
    assert daemon.client.GetStatus().sealed
