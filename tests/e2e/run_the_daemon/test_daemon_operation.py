"""Starting, stopping, limits, logs and metrics."""

import grp
import json
import os
import re
import resource
import signal
import socket
from pathlib import Path

import pytest

from harness import programs
from harness.access import Pipeline, client_as, needs_root
from harness.api import NOT_SERVING, SERVING, Client, Code, pb, refused
from harness.daemon import wait_until
from harness.pki import Holder, install_server_certificate
from harness.programs import PATIENCE, ROOT


def start_slow_call(daemon, name, timeout=PATIENCE):
    request = pb.CreateKeyRequest(name=name, algorithm="rsa-sign-4096")
    return daemon.client.stubs["KeyService"].CreateKey.future(request, timeout=timeout)


def test_the_example_config_loads_with_every_line_switched_on(new_daemon):
    example = ROOT / "deploy/mortise.toml"
    assert b"0 rules" in programs.run("mortised", "--config", example, "--check-config").stdout

    # Only the package makes that group.
    config = example.read_text().replace("mortise-clients", grp.getgrgid(os.getegid()).gr_name)
    daemon, ca = new_daemon(re.sub(r"(?m)^#(?=\S)", "", config)), Holder("CA")
    install_server_certificate(daemon, ca)
    for name in ("ca.pem", "fleet.pem"):
        (daemon.folder / name).write_bytes(ca.pem)
    check = programs.run("mortised", "--check-config", env={"MORTISE_CONFIG": daemon.config_file})
    assert b"2 rules, TCP with mutual TLS" in check.stdout


def test_the_manual_has_every_flag_and_metric(daemon):
    flags = set(re.findall(r"--[a-z-]+", programs.run("mortised", "--help").stdout.decode()))
    manual = (ROOT / "docs/configuration.md").read_text()
    assert flags <= set(re.findall(r"--[a-z-]+", manual))
    daemon.client.Batch(operations=[{"sign": {}}])
    metrics = set(re.findall(r"# TYPE (mortise_\w+)", daemon.metrics()))
    assert len(metrics) > 20
    assert metrics <= set(re.findall(r"mortise_\w+", (ROOT / "docs/metrics.md").read_text()))


def test_bad_settings_stop_it_with_exit_code_2(new_daemon):
    daemon = new_daemon("\ndata_dri = 'x'").init()
    for flags, env, complaint in [
        (["--config", daemon.config_file], {}, 'toml:2: unknown key "data_dri": did you mean'),
        (["--sokcet", "x"], {}, "--sokcet"),
        (["--socket", "x" * 200], {}, "shorter --socket"),
        (["--socket", daemon.config_file], {}, "is not a socket"),
        ([], {"MORTISE_THREADS": "many"}, "MORTISE_THREADS"),
        ([], {"MORTISE_MASK_FEATURES": "mmx"}, "MORTISE_MASK_FEATURES"),
    ]:
        usual = [*daemon.store_flags, "--socket", daemon.socket, "--metrics", "off"]
        assert (
            complaint in programs.run("mortised", *usual, *flags, env=env, status=2).stderr.decode()
        )


def test_a_second_daemon_takes_nothing_from_the_first(daemon, new_daemon):
    other = new_daemon().init()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for store, path, metrics in [
            (daemon, daemon.socket, "off"),
            (daemon, other.socket, "off"),
            (other, daemon.socket, "off"),
            (other, other.socket, f"127.0.0.1:{taken.getsockname()[1]}"),
        ]:
            flags = [*store.store_flags, "--socket", path, "--metrics", metrics]
            programs.run("mortised", *flags, status=1)
    assert Client(daemon.address).CreateKey(name="key", algorithm="ed25519").key.uid


@pytest.mark.usefixtures("transport")
def test_a_stop_finishes_the_calls_in_flight(daemon):
    daemon.restart("--drain-seconds", 3600, "--threads", 1)
    idle = Pipeline(daemon.client)
    idle.send()
    health = daemon.client.channel.unary_stream("/grpc.health.v1.Health/Watch")(b"")
    assert next(health) == SERVING
    daemon.client.CreateKey(name="key", algorithm="ecdsa-p256")
    batch = pb.BatchRequest(operations=[{"sign": {"key": {"name": "key"}, "message": b"m"}}] * 1024)
    calls = [daemon.client.stubs["CryptoService"].Batch.future(batch) for _ in range(16)]

    def all_have_arrived():
        answered = daemon.metric("mortise_calls_total", operation="Batch")
        return answered + daemon.metric("mortise_queued_calls") + 1 >= len(calls)

    wait_until(all_have_arrived)
    daemon.process.send_signal(signal.SIGTERM)
    daemon.await_notice("STOPPING=1")
    assert next(health) == NOT_SERVING
    for call in calls:
        assert call.result(PATIENCE).results[-1].sign.signature
    assert daemon.process.wait(PATIENCE) == 0
    assert not daemon.socket.exists()


@pytest.mark.usefixtures("transport")
def test_a_stop_gives_up_on_slow_work_in_the_end(daemon):
    daemon.restart("--drain-seconds", 0)
    calls = [start_slow_call(daemon, f"slow-{i}") for i in range(50)]
    wait_until(lambda: daemon.metric("mortise_queued_calls") > 10)
    daemon.process.send_signal(signal.SIGTERM)
    assert daemon.process.wait(PATIENCE) == 0
    assert Code.UNAVAILABLE in [call.code() for call in calls]


@pytest.mark.usefixtures("transport")
def test_slow_work_starves_nothing_and_is_dropped_when_nobody_waits(daemon):
    client = daemon.restart("--threads", 1, "--limits-queued-calls", 20).client
    calls = [start_slow_call(daemon, f"slow-{i}") for i in range(30)]
    wait_until(lambda: any(c.done() and c.code() == Code.RESOURCE_EXHAUSTED for c in calls))
    client.CreateKey(name="fast", algorithm="ed25519")
    for _ in range(50):
        client.Sign(key="fast", message=b"m")
    assert daemon.metric("mortise_queued_calls", lane="background") > 0

    for call in calls:
        call.cancel()
    wait_until(lambda: daemon.metric("mortise_calls_in_flight") == 0)
    assert len(client.ListKeys(prefix="slow").keys) < 10

    blocker = [start_slow_call(daemon, f"blocker-{i}") for i in range(15)]
    assert start_slow_call(daemon, "late", timeout=0.2).code() == Code.DEADLINE_EXCEEDED
    for call in blocker:
        call.cancel()
    wait_until(lambda: daemon.metric("mortise_calls_in_flight") == 0)
    with refused(Code.NOT_FOUND):
        client.GetKey(name="late")


@pytest.mark.usefixtures("transport")
def test_streams_are_bounded(daemon):
    client = daemon.restart("--limits-streams", 1).client
    first = Pipeline(client)
    first.send()
    with refused(Code.RESOURCE_EXHAUSTED, "OVERLOADED"):
        Pipeline(client).send()
    first.close()
    wait_until(lambda: daemon.metric("mortise_streams") == 0)
    assert not Pipeline(client).send()


@pytest.mark.usefixtures("transport")
def test_metrics_count_by_operation_algorithm_and_status(daemon):
    client = daemon.client
    client.CreateKey(name="secret-name", algorithm="ed25519")
    sign = {"key": {"name": "secret-name"}, "message": b"m"}
    for _ in range(3):
        client.Sign(**sign)
    client.Batch(operations=[{"sign": sign}] * 20 + [{"sign": {"key": {"name": "secret-too"}}}])

    ed25519 = {"operation": "Sign", "algorithm": "ed25519"}
    assert daemon.metric("mortise_calls_total", **ed25519, status="OK") == 3
    assert daemon.metric("mortise_call_duration_seconds_bucket", **ed25519, le="+Inf") == 3
    assert daemon.metric("mortise_calls_total", operation="Batch", algorithm="none") == 1
    assert daemon.metric("mortise_batched_operations_total", **ed25519, status="OK") == 20
    assert daemon.metric("mortise_batched_operations_total", algorithm="none", status="NOT_FOUND")
    assert daemon.metric("mortise_keys") == 1
    assert "secret-" not in daemon.metrics()


def test_portable_code_can_be_chosen(daemon):
    daemon.restart(env={"MORTISE_PORTABLE": 1})
    assert set(re.findall(r'kernel="(.*?)"', daemon.metrics())) == {"portable"}


def test_users_text_stays_text_in_the_log(new_daemon):
    daemon = new_daemon("[log]\nformat = 'json'\nlevel = 'debug'").init().start()
    with refused(Code.INVALID_ARGUMENT):
        daemon.client.GetKey(name='x"}\n{"level":"forged\x1b[2J\\')
    daemon.reload('"\\u001b\\n" = é')
    entries = [json.loads(line) for line in daemon.logs().splitlines()]
    assert {entry["level"] for entry in entries} <= {"debug", "info", "warning", "error"}
    assert any("forged" in entry["message"] for entry in entries)
    assert all(entry["message"].isprintable() for entry in entries)


def test_it_dumps_no_core_and_feeds_the_watchdog(daemon):
    daemon.restart(env={"WATCHDOG_USEC": 200_000})
    daemon.await_notice("WATCHDOG=1")
    daemon.await_notice("WATCHDOG=1")
    assert resource.prlimit(daemon.process.pid, resource.RLIMIT_CORE) == (0, 0)


@needs_root
@pytest.mark.usefixtures("transport")
def test_secrets_in_messages_are_wiped(daemon):
    def memory_holds(*texts):
        process = Path(f"/proc/{daemon.process.pid}")
        regions = re.findall(r"(?m)^(\w+)-(\w+) rw", (process / "maps").read_text())
        spans = [(int(start, 16), int(end, 16) - int(start, 16)) for start, end in regions]
        if max(size for _, size in spans) > 1 << 30:
            pytest.skip("a sanitizer's memory is too large to search")
        with (process / "mem").open("rb", buffering=0) as memory:
            contents = (os.pread(memory.fileno(), size, start) for start, size in spans)
            return {text for content in contents for text in texts if text in content}

    client, name, marker = daemon.client, os.urandom(16).hex(), os.urandom(24)
    client.CreateKey(name=name, algorithm="aes256-gcm")
    plaintext = bytes(200) + marker + bytes(200)
    sealed = client.Encrypt(key=name, plaintext=plaintext).ciphertext
    assert client.Decrypt(key=name, ciphertext=sealed).plaintext == plaintext
    wait_until(lambda: daemon.metric("mortise_calls_in_flight") == 0)
    assert memory_holds(name.encode(), marker) == {name.encode()}
    with client_as(daemon, 54321) as stranger:
        with refused(Code.PERMISSION_DENIED, "UNKNOWN_CALLER"):
            stranger.Encrypt(key=name, plaintext=plaintext)
        assert not memory_holds(marker)


def test_a_failed_start_names_its_reason(new_daemon):
    daemon = new_daemon()
    result = programs.run("mortised", *daemon.store_flags, "--socket", daemon.socket, status=1)
    assert result.stderr.endswith(b" (STORE_NOT_FOUND)\n")
