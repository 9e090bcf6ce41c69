"""Each caller's rate, through the daemon. rate_limiter_test.cc has the arithmetic."""

import pytest

from harness import programs
from harness.access import Pipeline, rule
from harness.api import Code, refused
from harness.audit import events, times
from harness.daemon import wait_until
from harness.pki import TLS_CONFIG, Holder, connect, install_server_certificate

CA = Holder("CA")
MAC = {"mac": {"key": {"name": "k"}}}
RULES = {name: rule(f"cn:{name}", ["k"], ["mac"]) for name in ("noisy", "quiet", "trusted")}


def served(results):
    assert {result.error.reason for result in results} <= {"", "RATE_LIMITED"}
    return sum(result.HasField("mac") for result in results)


@pytest.fixture
def daemon(new_daemon):
    daemon = new_daemon(TLS_CONFIG + "".join(RULES.values()))
    install_server_certificate(daemon, CA)
    (daemon.folder / "ca.pem").write_bytes(CA.pem)
    daemon.init().start().client.CreateKey(name="k", algorithm="hmac-sha256")
    return daemon


@pytest.mark.usefixtures("transport")
def test_each_caller_has_a_rate_of_its_own(daemon):
    noisy, quiet, trusted = (connect(daemon, CA, Holder(name, CA)) for name in RULES)
    assert served(noisy.Batch(operations=[MAC] * 50).results) == 50
    rules = RULES["noisy"] + RULES["quiet"] + "rate = 7\n" + RULES["trusted"] + "rate = 0\n"
    daemon.reload("limits.rate = 3\n" + TLS_CONFIG + rules)

    assert served(noisy.Batch(operations=[MAC] * 50).results) == 3
    assert served(quiet.Batch(operations=[MAC] * 50).results) == 7
    assert served(trusted.Batch(operations=[MAC] * 50).results) == 50
    # Another connection is the same caller.
    again = connect(daemon, CA, Holder("noisy", CA))
    with refused(Code.RESOURCE_EXHAUSTED, "RATE_LIMITED", "cn:noisy may do 3"):
        for _ in range(1000):
            again.Mac(key="k")

    stream = Pipeline(noisy)
    wait_until(lambda: served(stream.send(MAC)) == 0)
    wait_until(lambda: served(stream.send(MAC)) == 1)
    stream.close()
    daemon.reload(TLS_CONFIG + rules)
    assert times(events(daemon, "access", who="cn:quiet", outcome="RATE_LIMITED")) == 43


@pytest.mark.parametrize("rate", ["-1", "'5'", "2.5", "[5]", "10_000_001"])
def test_a_bad_rate_is_refused_with_its_line(rate, tmp_path):
    (tmp_path / "c.toml").write_text(RULES["noisy"] + f"rate = {rate}\n")
    result = programs.run("mortised", "--config", tmp_path / "c.toml", "--check-config", status=2)
    assert b"c.toml:5: rate must be" in result.stderr
