"""One caller cannot take what all need, by either transport."""

import contextlib
import queue
import resource
import select
import shutil

import grpc
import pytest

from harness import programs
from harness.access import Pipeline, client_as, dial_as, needs_root, rule
from harness.api import SERVING, Code, pb, reason_of, refused
from harness.daemon import wait_until
from harness.wire import RAW_CALLERS, message_on_the_wire

pytestmark = [needs_root, pytest.mark.usefixtures("transport")]

LIGHT, STRANGER, HOG, *MORE_HOGS = range(62000, 62010)
RULES = "".join(
    rule(f"user:{user}", ["*"], ["sign", "create"]) for user in (LIGHT, HOG, *MORE_HOGS)
)
CRYPTO = "/mortise.v1.CryptoService/"
WATCH = "/grpc.health.v1.Health/Watch"
REFLECT = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
EMPTY = bytes(5)
SIGN = {"key": {"name": "key"}, "message": b"m"}


@pytest.fixture
def daemon(new_daemon):
    daemon = new_daemon("threads = 2\n" + RULES).init().start()
    daemon.client.CreateKey(name="key", algorithm="ed25519")
    yield daemon
    assert not programs.JUDGES_MEMORY or daemon.mebibytes("VmHWM") < 128


@pytest.fixture
def flood(daemon, transport):
    """flood(users, connections, calls, path, message) sends until the daemon takes no more."""
    with contextlib.ExitStack() as stack:

        def send(users, connections, calls, path, message, length=None):
            callers = [
                RAW_CALLERS[transport](stack.enter_context(dial_as(daemon, user)))
                for user in users
                for _ in range(connections)
            ]
            for caller in callers:
                for _ in range(calls):
                    caller.call(path, message, length or len(message))
            quiet_turns = 0
            while quiet_turns < 50 and any(caller.sending for caller in callers):
                before = sum(caller.sent for caller in callers)
                for caller in callers:
                    caller.advance()
                if sum(caller.sent for caller in callers) == before:
                    quiet_turns += 1
                    select.select([], [], [], 0.01)

        send.hang_up = stack.close
        yield send


def refusals(daemon, what):
    return daemon.metric("mortise_over_share_total", resource=what)


def holds(daemon, user, what):
    return daemon.metric("mortise_caller_holds", caller=user, resource=what)


def assert_others_are_served(daemon):
    with client_as(daemon, LIGHT) as light:
        assert light.Sign(**SIGN).signature
        assert len(light.GenerateRandom(length=65536).random) == 65536
        assert Pipeline(light).send({"sign": SIGN})[0].sign.signature
    with client_as(daemon, 0) as operator:
        assert operator.GetMetrics().samples


@pytest.mark.parametrize("hogs", [[HOG], [HOG, *MORE_HOGS]], ids=["one", "eight"])
def test_replies_that_nobody_reads(daemon, flood, hogs):
    request = message_on_the_wire(pb.GenerateRandomRequest(length=65536))
    flood(hogs, 16 // len(hogs), 250, CRYPTO + "GenerateRandom", request)
    wait_until(lambda: daemon.metric("mortise_caller_holds", resource="bytes") > 40 << 20)
    assert_others_are_served(daemon)
    flood.hang_up()
    wait_until(lambda: daemon.metric("mortise_caller_holds", resource="bytes") < 1 << 20)


def test_messages_that_are_never_finished(daemon, flood):
    request = message_on_the_wire(pb.SignRequest(message=bytes(4_000_000)))
    flood([HOG, *MORE_HOGS, STRANGER], 4, 1, CRYPTO + "Sign", request, len(request) - 1)
    wait_until(lambda: refusals(daemon, "bytes") > 20)
    assert holds(daemon, f"user:{HOG}", "bytes") > 8_000_000
    assert holds(daemon, "strangers", "bytes") < 1 << 20
    assert_others_are_served(daemon)


def test_strangers_share_a_few_health_watches(daemon, flood):
    flood([STRANGER], 8, 200, WATCH, EMPTY)
    wait_until(lambda: refusals(daemon, "streams") > 100)
    assert holds(daemon, "strangers", "streams") == 16
    assert_others_are_served(daemon)
    with client_as(daemon, STRANGER) as stranger:
        assert stranger.send_bytes("/grpc.health.v1.Health/Check", b"") == SERVING


@pytest.mark.parametrize("path", [CRYPTO + "Pipeline", REFLECT])
def test_a_lone_caller_gets_every_stream_and_still_leaves_some(daemon, path):
    def open_stream(client):
        requests = queue.SimpleQueue()
        requests.put(b"")
        stack.callback(requests.put, None)
        responses = client.channel.stream_stream(path)(iter(requests.get, None))
        next(responses)
        return responses

    daemon.restart("--limits-streams", 12)
    with client_as(daemon, HOG) as hog, contextlib.ExitStack() as stack:
        kept = [open_stream(hog) for _ in range(12)]
        assert holds(daemon, f"user:{HOG}", "streams") == len(kept)
        with refused(Code.RESOURCE_EXHAUSTED, "OVERLOADED", f"user:{HOG}"):
            open_stream(hog)
        assert_others_are_served(daemon)


def test_a_full_queue_keeps_nobody_else_waiting(daemon):
    daemon.restart("--limits-queued-calls", 40)
    with client_as(daemon, HOG) as hog, client_as(daemon, LIGHT) as light:
        create = hog.stubs["KeyService"].CreateKey.future
        calls = [
            create(pb.CreateKeyRequest(name=f"slow-{i}", algorithm="rsa-sign-4096"))
            for i in range(60)
        ]
        wait_until(lambda: refusals(daemon, "background_queue") > 10)
        assert light.CreateKey(name="mine", algorithm="rsa-sign-2048").key.uid
        assert holds(daemon, f"user:{HOG}", "background_queue") > 20
        for call in calls:
            call.cancel()


@pytest.mark.skipif(not shutil.which("prlimit"), reason="prlimit is not installed")
def test_few_open_files_and_many_connections(daemon, flood):
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    daemon.restart(prefix=["prlimit", "--nofile=1024:1024"])
    for _ in range(2):
        flood([HOG, *MORE_HOGS, STRANGER], 150, 0, "", EMPTY)
        wait_until(lambda: refusals(daemon, "unix_connections") > 0)
        with client_as(daemon, LIGHT) as light:
            assert light.Sign(**SIGN).signature
        assert daemon.cli("status").stdout
        flood.hang_up()
        wait_until(lambda: daemon.metric("mortise_connections") <= 1)
    assert "cannot accept" not in daemon.logs()


def test_an_operator_sees_who_takes_what_and_seals(daemon, flood):
    request = message_on_the_wire(pb.GenerateRandomRequest(length=65536))
    flood([HOG], 16, 250, CRYPTO + "GenerateRandom", request)
    flood(MORE_HOGS, 2, 250, WATCH, EMPTY)
    wait_until(lambda: holds(daemon, f"user:{HOG}", "bytes") > 30 << 20)
    assert f"user:{HOG}" in daemon.cli("callers").stdout.decode()
    daemon.cli("seal")
    with pytest.raises(grpc.RpcError) as caught:
        daemon.client.Sign(**SIGN)
    assert reason_of(caught.value) == "SEALED"
