"""mortise status, top, callers and metrics."""

import json
import re
import subprocess

from harness import programs
from harness.api import Code, refused


def test_status_shows_what_needs_attention(daemon):
    client = daemon.client
    client.CreateKey(name="tls", algorithm="ecdsa-p256")
    certificate = client.SelfSign(key="tls", subject="CN=box").der
    client.SetCertificateChain(key="tls", chain=certificate)
    with refused(Code.NOT_FOUND):
        client.GetKey(name="missing")
    daemon.reload("not toml")
    shown = daemon.cli("status").stdout.decode()
    for line in ("calls +3 done, 1 failed", "certificates +first expires in", "reload REFUSED"):
        assert re.search(line, shown), shown


def test_the_metrics_are_those_that_prometheus_reads_also_while_sealed(daemon):
    def series(text):
        # The command's own call shows in these two.
        wanted = "mortise_(?!.*GetMetrics|caller_holds)"
        lines = (line for line in text.splitlines() if re.match(wanted, line))
        return sorted(re.match(r"\w+", line)[0] for line in lines)

    daemon.client.Seal()
    assert series(daemon.cli("metrics").stdout.decode()) == series(daemon.metrics())


def test_metrics_need_their_right_and_status_does_not(callers):
    plain, monitor = callers({"*": "read"}), callers({"*": "monitor"})
    assert plain.GetStatus().store_id and monitor.GetMetrics().samples
    with refused(Code.PERMISSION_DENIED, saying='"monitor"'):
        plain.GetMetrics()


def test_callers_shows_who_holds_what(daemon):
    daemon.client.CreateKey(name="k", algorithm="ed25519")
    report = json.loads(daemon.cli("callers", "--json").stdout)
    (caller,) = report["callers"]
    assert caller["work_seconds"] > 0 and report["refusals"] == {}
    assert caller["holds"]["unix_connections"] >= 2  # The test's own, and the command's.
    shown = daemon.cli("callers").stdout.decode()
    assert re.search(rf"{re.escape(caller['caller'])} +[\d.]+s +.*connections \d", shown), shown
    assert "refusals: none" in shown


def test_top_shows_the_traffic_of_each_interval(daemon):
    daemon.client.CreateKey(name="k", algorithm="ed25519")
    command = programs.command("mortise", "top", "--json", "--interval", "200ms")
    env = programs.environment({"MORTISE_ADDRESS": daemon.address})
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE) as top:
        try:
            screens = (json.loads(line)["traffic"] for line in top.stdout)
            assert next(screens) == []
            daemon.client.Sign(key="k", message=b"m")
            (row,) = next(screen for screen in screens if screen)
            assert (row["operation"], row["algorithm"]) == ("Sign", "ed25519")
            assert row["ok_per_second"] > 0 == row["failed_per_second"]
            assert 0 < row["p50_seconds"] == row["p99_seconds"]
            assert next(screens) == []
        finally:
            top.terminate()
