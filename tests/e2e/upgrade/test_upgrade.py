"""An upgrade from the last release, whose own daemon runs here. tools/build-released makes it."""

import contextlib
import sqlite3
import time

import pytest

from harness import mpin, programs
from harness.api import SERVING, Code, pb, refused
from harness.daemon import wait_until

RELEASED = programs.ROOT / "build/released/bin/mortised"

pytestmark = pytest.mark.skipif(not RELEASED.exists(), reason="run tools/build-released first")


def switch(daemon, program):
    if daemon.process:
        daemon.stop()
    daemon.program = program
    return daemon.start()


def stock(client):
    """Returns a check that all of it is still there, and still restricted."""
    ada = mpin.new_realm(client)
    eve = mpin.User(client, "site", b"eve")
    eve.set_state(client, "REVOKED")
    client.CreateKey(name="k", algorithm="hmac-sha256")
    client.RotateKey(name="k")
    client.SetVersionState(key={"name": "k", "version": 1}, state=pb.VERSION_STATE_DISABLED)
    mac = client.Mac(key="k").mac

    def check(other):
        assert other.Mac(key="k").mac == mac
        with refused(Code.FAILED_PRECONDITION, "VERSION_DISABLED"):
            other.Mac(key={"name": "k", "version": 1})
        assert (ada.log_in(other), eve.log_in(other)) == ("ACCEPTED", "REVOKED")

    return check


def refusal_to_start(daemon):
    serve = ["--config", daemon.config_file, "--socket", daemon.socket, "--metrics", "off"]
    return programs.run(RELEASED, *daemon.store_flags, *serve, status=1).stderr


@pytest.fixture
def old(new_daemon):
    daemon = new_daemon()
    daemon.program = RELEASED
    return daemon.init().start()


def test_the_store_migrates_and_the_old_daemon_then_refuses_it_by_name(old):
    check = stock(old.client)
    check(switch(old, "mortised").client)
    assert old.metric("mortise_store_format") == 2
    old.cli("audit", "verify")
    (old.folder / "pass").write_text("correct horse battery staple")
    backup = [old.folder / "backup", "--passphrase-file", old.folder / "pass"]
    old.cli("backup", "--out", *backup)
    old.stop()

    before = (old.data_dir / "mortise.db").read_bytes()
    assert b"has format 2" in refusal_to_start(old)
    assert (old.data_dir / "mortise.db").read_bytes() == before
    aside = ["--data-dir", old.folder / "aside", "--key-file", old.folder / "aside.key"]
    assert b"has format 2" in programs.run(RELEASED, "--restore", *backup, *aside, status=1).stderr
    check(old.start().client)


def test_the_old_daemon_goes_on_with_a_store_whose_migration_was_cut_short(old):
    check = stock(old.client)
    switch(old, "mortised").stop()
    with contextlib.closing(sqlite3.connect(old.data_dir / "mortise.db")) as store:
        store.executescript(
            "DELETE FROM roster WHERE id = 0; DELETE FROM roster_copy WHERE id = 0;"
            "PRAGMA user_version = 1"
        )
    switch(old, RELEASED).client.CreateKey(name="since", algorithm="hmac-sha256")
    check(switch(old, "mortised").client)
    assert old.client.Mac(key="since").mac


@pytest.mark.parametrize("naming", ["", "application_name=box"])
def test_replicas_upgrade_one_at_a_time(new_daemon, postgres, naming):
    database = postgres.new_database()
    config = f'[postgres]\ndatabase = "{database} {naming}"'
    first, second = new_daemon(config), new_daemon(config)
    first.program, second.key_file = RELEASED, first.key_file
    first.init("--config", first.config_file)
    check = stock(switch(first, RELEASED).client)
    switch(second, RELEASED)

    switch(first, "mortised")
    wait_until(lambda: "keeps format 1" in first.logs())
    time.sleep(5)  # Longer than it waits before a migration.
    assert first.client.GetStatus().format == 1
    for maker, user in ((first, second), (second, first)):
        name = f"by-{maker.folder.name}"
        maker.client.CreateKey(name=name, algorithm="hmac-sha256")
        assert user.client.Mac(key=name).mac
        check(user.client)
    assert second.health() == SERVING
    # The old replica would ignore this restriction.
    restricted = {"name": "r", "algorithm": "hmac-sha256", "policy": {"frozen": True}}
    with refused(Code.FAILED_PRECONDITION, "STORE_NOT_MIGRATED"):
        first.client.CreateKey(**restricted)

    second.stop()
    check(first.client)
    switch(second, "mortised")
    wait_until(lambda: [one.client.GetStatus().format for one in (first, second)] == [2, 2])
    first.client.CreateKey(**restricted)
    for replica in (first, second):
        check(replica.client)
        assert len(replica.client.ListKeys().keys) == 5
    second.stop()
    assert b"has format 2" in refusal_to_start(second)
    check(first.client)
