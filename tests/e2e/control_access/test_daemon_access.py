"""Access rules, with real other users on the Unix socket."""

import contextlib
import stat
import time

import grpc
import pytest

from harness.access import Pipeline, client_as, dial_as, needs_root, rule
from harness.api import SERVING, Code, pb, reason_of, refused
from harness.daemon import wait_until
from harness.wire import one_call_on_the_wire

pytestmark = [needs_root, pytest.mark.usefixtures("transport")]

APP, OTHER, TEAM = 61001, 61002, 61003
SIGN_RULE = rule(f"user:{APP}", ["app/*"], ["sign"])
SIGN = {"sign": {"key": {"name": "app/key"}, "message": b"m"}}


@pytest.fixture
def daemon(daemon):
    for name in ("app/key", "private"):
        daemon.client.CreateKey(name=name, algorithm="ed25519")
    daemon.reload(SIGN_RULE)
    return daemon


def test_a_stranger_gets_only_health(daemon):
    with client_as(daemon, OTHER) as stranger:
        assert stranger.send_bytes("/grpc.health.v1.Health/Check", b"") == SERVING
        for call in (stranger.Sign, stranger.GenerateRandom, stranger.ListKeys, stranger.Batch):
            with refused(Code.PERMISSION_DENIED, "UNKNOWN_CALLER", f"user:{OTHER}"):
                call()
        with refused(Code.PERMISSION_DENIED, "UNKNOWN_CALLER"):
            Pipeline(stranger).send(SIGN)


def test_a_rule_grants_no_more_than_it_says(daemon):
    with client_as(daemon, APP) as app:
        assert app.Sign(key="app/key", message=b"m").signature
        assert app.GenerateRandom(length=4).random
        assert not app.ListKeys().keys
        with refused(Code.NOT_FOUND):
            app.Sign(key="app/missing", message=b"m")
        with refused(Code.PERMISSION_DENIED):
            app.DeleteKey(name="app/key")
        names = ["private", "missing"]
        batch = [{"sign": {"key": {"name": name}, "message": b"m"}} for name in names]
        existing, missing, allowed = app.Batch(operations=[*batch, SIGN]).results
    assert existing.error.code == Code.PERMISSION_DENIED.value[0]
    assert str(existing).replace("private", "missing") == str(missing)
    assert allowed.sign.signature


def test_each_right_opens_its_own_calls(daemon):
    key, name = {"key": "k"}, {"name": "k"}
    calls = {
        "sign": ("Sign", key),
        "verify": ("Verify", key),
        "agree": ("Agree", key),
        "encrypt": ("Encrypt", key),
        "decrypt": ("Decrypt", key),
        "mac": ("Mac", key),
        "verify-mac": ("VerifyMac", key),
        "read": ("GetKey", name),
        "create": ("CreateKey", name),
        "rotate": ("RotateKey", name),
        "update": ("UpdateKey", name | {"update_mask": {"paths": ["labels"]}}),
        "delete": ("DeleteKey", name),
    }

    def denied(client, method, fields):
        with pytest.raises(grpc.RpcError) as caught:
            getattr(client, method)(**fields)
        return caught.value.code() == Code.PERMISSION_DENIED

    with client_as(daemon, APP) as app:
        for right in calls:
            daemon.reload(rule(f"user:{APP}", ["k"], [right]))
            assert [name for name, call in calls.items() if not denied(app, *call)] == [right]


def test_groups_and_names(daemon):
    daemon.reload(rule(f"group:{TEAM}") + rule("user:daemon"))
    many_groups = [*range(62000, 62100), TEAM]
    for user, groups in [(OTHER, [TEAM]), (OTHER, many_groups), (TEAM, []), (1, [])]:
        with client_as(daemon, user, groups) as member:
            assert member.GenerateRandom(length=1).random
    with client_as(daemon, OTHER) as outsider, refused(Code.PERMISSION_DENIED):
        outsider.GenerateRandom(length=1)


def test_a_stream_follows_the_rules_in_force(daemon):
    with client_as(daemon, APP) as app:
        stream = Pipeline(app)
        assert stream.send(SIGN)[0].sign.signature
        for config in (rule(f"user:{APP}"), ""):
            daemon.reload(config)
            assert stream.send(SIGN)[0].error.code == Code.PERMISSION_DENIED.value[0]
        daemon.reload(SIGN_RULE)
        assert stream.send(SIGN)[0].sign.signature
        stream.close()


def test_a_bad_reload_keeps_the_old_rules(daemon):
    daemon.reload(rule(f"user:{APP}", ["*"], ["sing"]))
    assert "keeping the old rules" in daemon.logs()
    assert daemon.metric("mortise_last_reload_successful") == 0
    with client_as(daemon, APP) as app:
        assert app.Sign(key="app/key", message=b"m").signature


def test_a_call_left_behind_never_takes_the_next_connections_identity(daemon, transport):
    path = "/mortise.v1.CryptoService/Sign"
    request = pb.SignRequest(key={"name": "private"}, message=b"m")
    call = one_call_on_the_wire(path, request, transport)

    def leave_calls_behind():
        """A busy machine may see the connection close before any call, so the pauses vary."""
        for turn in range(200):
            with dial_as(daemon, APP) as leaver, contextlib.suppress(ConnectionError):
                leaver.sendall(call)
                time.sleep(turn % 10 * 0.0002)
            dial_as(daemon, 0).close()
        return daemon.metric("mortise_calls_total", operation="Sign") > 0

    wait_until(leave_calls_behind)
    wait_until(lambda: daemon.metric("mortise_connections") == 1)
    # Only a call that was allowed to find the key learns its algorithm.
    assert daemon.metric("mortise_calls_total", operation="Sign", algorithm="ed25519") == 0


def test_one_user_cannot_take_every_connection(daemon):
    daemon.restart("--limits-connections-per-user", 3, "--limits-connections", 16)
    with contextlib.ExitStack() as stack:

        def is_served(user):
            client = stack.enter_context(client_as(daemon, user))
            try:
                return client.send_bytes("/grpc.health.v1.Health/Check", b"") == SERVING
            except grpc.RpcError as error:
                assert reason_of(error) == "OVERLOADED" and "connections" in error.details()
                return False

        assert [is_served(APP) for _ in range(4)] == [True, True, True, False]
        assert [is_served(stranger) for stranger in (OTHER, TEAM)] == [True, False]
        assert daemon.client.GenerateRandom(length=1).random
    assert daemon.metric("mortise_connections_refused_total", listener="unix") == 2
    wait_until(lambda: daemon.metric("mortise_connections") == 1)
    with client_as(daemon, APP) as app:
        assert app.GenerateRandom(length=1).random


def test_the_sockets_mode_and_group(daemon):
    daemon.restart("--socket-mode", "0660", "--socket-group", TEAM)
    assert stat.S_IMODE(daemon.socket.stat().st_mode) == 0o660
    with pytest.raises(PermissionError):
        dial_as(daemon, APP)
    with client_as(daemon, APP, [TEAM]) as member:
        assert member.Sign(key="app/key", message=b"m").signature
