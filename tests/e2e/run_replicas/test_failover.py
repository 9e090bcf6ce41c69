"""Replicas whose database fails over, is restored, or loses its standby. All use a plain role."""

import contextlib
import signal
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from harness import mpin, programs
from harness.api import NOT_SERVING, SERVING, Code, pb, reason_of, refused
from harness.audit import events
from harness.daemon import wait_until
from harness.postgres_proxy import Proxy


@pytest.fixture
def name(postgres):
    """Of the database, and of the role that owns it."""
    name = postgres.new_owned_database()
    yield name
    postgres.sql(postgres.admin, f"DROP DATABASE {name} WITH (FORCE)")


def conninfo(name, *folders):
    return f"host={','.join(map(str, folders))} user={name} dbname={name}"


@pytest.fixture
def new_replica(name, new_daemon):
    """Makes daemons that are not started yet, and that share the first one's key file."""
    made = []

    def make(*folders, more=""):
        database = f"{conninfo(name, *folders)} {more}"
        made.append(new_daemon(f'[postgres]\ndatabase = "{database}"\nmax_stale_seconds = 2'))
        made[-1].key_file = made[0].key_file
        return made[-1]

    return make


def with_key(replica):
    replica.init("--config", replica.config_file).start()
    replica.client.CreateKey(name="k", algorithm="hmac-sha256")
    return replica


def outcome(call, **fields):
    try:
        call(**fields)
    except grpc.RpcError as error:
        return reason_of(error)
    return "OK"


def cache_key(replica):
    """A MAC that is not valid makes the replica poll, which may drop the key from its cache."""
    wait_until(lambda: outcome(replica.client.VerifyMac, key="k", mac=bytes(32)) == "OK")
    wait_until(lambda: outcome(replica.client.Mac, key="k") == "OK")


def disable_key(replica):
    replica.client.SetVersionState(key={"name": "k", "version": 1}, state=pb.VERSION_STATE_DISABLED)


def await_disabled(replica):
    wait_until(lambda: outcome(replica.client.Mac, key="k") == "VERSION_DISABLED")


def count_sessions(server, name, condition="true"):
    sessions = f"SELECT count(*) FROM pg_stat_activity WHERE usename = '{name}' AND {condition}"
    return int(server.sql(server.admin, sessions))


@pytest.mark.parametrize("fence", ["SYSTEM", "DATABASE", "standby"])
def test_a_replica_leaves_a_fenced_primary(postgres, name, new_replica, fence):
    with postgres.standby() as old:
        old.start()
        old.promote()
        with_key(new_replica(old.folder)).stop()
        with old.standby() as new:
            new.start()
            moves = new_replica(old.folder, new.folder, more="target_session_attrs=any").start()
            stops = new_replica(old.folder).start()
            cache_key(moves)
            cache_key(stops)

            new.promote()
            if fence == "SYSTEM":
                old.configure("default_transaction_read_only", "on")
            elif fence == "DATABASE":
                old.sql(old.admin, f"ALTER DATABASE {name} SET default_transaction_read_only = on")
            else:
                old.crash()
                (old.data / "standby.signal").touch()
                old.start("-c primary_conninfo=")
            disable_key(new_replica(new.folder).start())

            await_disabled(moves)
            moves.client.CreateKey(name="later", algorithm="hmac-sha256")
            assert outcome(moves.client.Mac, key="later") == "OK"
            wait_until(lambda: stops.health() == NOT_SERVING)
            assert outcome(stops.client.Mac, key="k") == "REPLICA_STALE"
            with refused(Code.UNAVAILABLE, "STORE_UNAVAILABLE", "read-only"):
                stops.client.GetKey(name="k")


@contextlib.contextmanager
def paused_between_polls(replica, server, name):
    def pause():
        replica.process.send_signal(signal.SIGCONT)
        cache_key(replica)
        replica.process.send_signal(signal.SIGSTOP)
        return count_sessions(server, name, "state != 'idle'") == 0

    try:
        wait_until(pause)
        yield
    finally:
        replica.process.send_signal(signal.SIGCONT)


@pytest.mark.parametrize("restored", ["tables", "rows"])
def test_a_replica_notices_a_dump_restored_in_place(postgres, name, new_replica, restored):
    database = conninfo(name, postgres.folder)
    sleeper = with_key(new_replica(postgres.folder))
    if restored == "tables":
        restore = postgres.dump(database, "--clean")
    else:
        tables = ("store", "keys", "parts", "roster", "changes")
        restore = "".join(f"DELETE FROM mortise_{table};" for table in tables)
        restore += postgres.dump(database, "--data-only")
    sleeper.client.CreateKey(name="undone", algorithm="hmac-sha256")

    with paused_between_polls(sleeper, postgres, name):
        postgres.sql(database, restore)
        disable_key(new_replica(postgres.folder).start())
    await_disabled(sleeper)
    assert sleeper.client.GetStatus().keys == 1
    assert "empties its cache" in sleeper.logs()


@pytest.mark.parametrize("how", ["point in time", "lagging standby"])
def test_a_replica_notices_another_history_behind_a_proxy(
    postgres, name, new_replica, tmp_path_factory, how
):
    front = tmp_path_factory.mktemp("proxy")
    with contextlib.closing(Proxy(front, postgres.folder)) as proxy:
        sleeper = with_key(new_replica(front))
        with postgres.standby() as other:
            postgres.sql(postgres.admin, "SELECT pg_create_restore_point('before')")
            sleeper.client.CreateKey(name="undone", algorithm="hmac-sha256")
            if how == "point in time":
                other.start("-c recovery_target_name=before -c recovery_target_action=promote")
                wait_until(lambda: other.sql(other.admin, "SELECT pg_is_in_recovery()") == "f")
            else:
                other.start("-c primary_conninfo=")
                other.promote()

            with paused_between_polls(sleeper, postgres, name):
                proxy.target = other.folder
                disable_key(new_replica(other.folder).start())
            await_disabled(sleeper)
            assert sleeper.client.GetStatus().keys == 1


@pytest.fixture
def standby(postgres, name):
    """A synchronous one."""
    with postgres.standby() as standby:
        standby.start()
        postgres.configure("synchronous_standby_names", "*")
        try:
            state = "SELECT sync_state FROM pg_stat_replication"
            wait_until(lambda: postgres.sql(postgres.admin, state) == "sync")
            yield standby
        finally:
            postgres.configure("synchronous_standby_names", "")


@contextlib.contextmanager
def frozen(server):
    """Its primary still lists it, as after a cut in the network."""
    server.signal_all(signal.SIGSTOP)
    try:
        yield
    finally:
        server.signal_all(signal.SIGCONT)


def interrupted(postgres, call, how="pg_cancel_backend", waiters="true"):
    """Gives the result of `call`, whose waits for the standby are ended."""
    end = f"SELECT {how}(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep' AND {waiters}"
    with ThreadPoolExecutor(1) as pool:
        result = pool.submit(call)
        wait_until(lambda: (postgres.sql(postgres.admin, end), result.done())[1])
        return result.result()


# Not the replica's probes, whose end would make it refuse the change before it is tried.
CHANGES = "pid IN (SELECT pid FROM pg_locks WHERE mode = 'RowShareLock')"


def test_a_commit_that_the_standby_has_not_confirmed_is_not_acknowledged(
    postgres, name, standby, new_replica
):
    with_key(new_replica(postgres.folder)).stop()
    for serial, (setting, how) in enumerate(
        [
            ("synchronous_commit=on", "pg_cancel_backend"),
            ("synchronous_commit=on", "pg_terminate_backend"),
            ("synchronous_commit=local", "pg_cancel_backend"),
            ("client_min_messages=error", "pg_cancel_backend"),
        ]
    ):
        replica = new_replica(postgres.folder, more=f"options=-c{setting}").start()

        def create(replica=replica, serial=serial):
            return outcome(replica.client.CreateKey, name=f"k{serial}", algorithm="hmac-sha256")

        with frozen(standby):
            assert interrupted(postgres, create, how, CHANGES) == "NOT_REPLICATED", setting
        wait_until(lambda create=create: create() == "KEY_EXISTS")
        replica.stop()


def test_a_repeated_change_is_not_called_done_before_the_standby_has_it(
    postgres, standby, new_replica
):
    first, second = with_key(new_replica(postgres.folder)), new_replica(postgres.folder).start()
    with frozen(standby):
        interrupted(postgres, lambda: outcome(first.client.DeleteKey, name="k"), waiters=CHANGES)
        assert outcome(second.client.DeleteKey, name="k") == "NOT_REPLICATED"
    wait_until(lambda: outcome(second.client.DeleteKey, name="k") in ("KEY_NOT_FOUND", "OK"))
    # No call has succeeded, and yet the key is gone.
    (line,) = events(first, "changes", event="DeleteKey")
    assert (line["key"], line["outcome"]) == ("k", "NOT_REPLICATED")
    assert not events(second, "changes", event="DeleteKey", outcome="NOT_REPLICATED")


def test_a_challenge_and_a_new_store_wait_for_the_standby_too(postgres, name, standby, new_replica):
    replica = new_replica(postgres.folder)
    flags = ("--config", replica.config_file, *replica.store_flags)
    with frozen(standby):
        init = interrupted(
            postgres, lambda: programs.run("mortised", "--init", *flags, status=None)
        )
    assert init.returncode == 1 and b"keep its key file" in init.stderr

    client = replica.start().client
    ada = mpin.new_realm(client)
    with frozen(standby), refused(Code.UNAVAILABLE, "NOT_REPLICATED"):
        interrupted(postgres, lambda: ada.three_passes(client))


def test_a_lost_standby_shows_unasked_and_stops_only_changes(postgres, name, standby, new_replica):
    replica = with_key(new_replica(postgres.folder))
    client = replica.client
    ada = mpin.new_realm(client)
    standby.crash()
    wait_until(lambda: replica.metric("mortise_standby_lost") == 1)
    assert replica.metric("mortise_store_writable") == 0
    assert b"changes are failing" in replica.cli("status").stdout
    assert "synchronous standby" in replica.logs()

    waiting = count_sessions(postgres, name, "wait_event = 'SyncRep'")
    for _ in range(5):
        with refused(Code.UNAVAILABLE, "NOT_REPLICATED", "synchronous standby"):
            client.RotateKey(name="k")
        with refused(Code.UNAVAILABLE, "NOT_REPLICATED"):
            ada.three_passes(client)
    assert count_sessions(postgres, name, "wait_event = 'SyncRep'") == waiting
    assert outcome(client.Mac, key="k") == "OK" and replica.health() == SERVING

    standby.start()
    wait_until(lambda: replica.metric("mortise_standby_lost") == 0)
    assert client.RotateKey(name="k").key.primary_version == 2
    assert ada.log_in(client) == "ACCEPTED"


def test_init_says_what_the_role_needs(postgres, name, new_replica):
    postgres.sql(postgres.admin, f"ALTER DATABASE {name} OWNER TO mortise")
    replica = new_replica(postgres.folder)
    flags = ("--config", replica.config_file, *replica.store_flags)
    assert b"must own the database" in programs.run("mortised", "--init", *flags, status=1).stderr
    postgres.sql(postgres.admin, f"ALTER DATABASE {name} OWNER TO {name}")
    with_key(replica)
