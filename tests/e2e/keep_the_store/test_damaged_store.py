"""A store whose file is damaged, deleted or replaced."""

import contextlib
import hashlib
import os
import re
import shutil
import sqlite3

import grpc
import pytest

from harness import mpin, programs
from harness.api import NOT_SERVING, SERVING, Code, reason_of, refused
from harness.daemon import wait_until


def store_of(daemon):
    return daemon.data_dir / "mortise.db"


def run_sql(daemon, script):
    with contextlib.closing(sqlite3.connect(store_of(daemon))) as store:
        store.executescript(script)


def flips_of(daemon, text):
    """Stops the daemon, and starts it on a store with one flipped bit in each copy of `text`."""
    daemon.stop()
    whole = store_of(daemon).read_bytes()
    places = [found.start() for found in re.finditer(re.escape(text), whole)]
    assert len(places) >= 2
    for place in places:
        damaged = bytearray(whole)
        damaged[place] ^= 0x40
        store_of(daemon).write_bytes(damaged)
        yield daemon.start().client
        daemon.stop()


def verdict(user, client):
    try:
        return user.log_in(client)
    except grpc.RpcError as error:
        return reason_of(error)


@pytest.fixture
def people(daemon):
    mpin.new_realm(daemon.client)
    people = [mpin.User(daemon.client, "site", name) for name in (b"eve", b"a", b"b", b"c", b"d")]
    for person in people:
        person.set_state(daemon.client, "REVOKED" if person.identity == b"eve" else "ACTIVE")
    return people


def test_a_flipped_bit_in_a_name_undoes_no_revocation_and_costs_nobody_else(daemon, people):
    for client in flips_of(daemon, hashlib.sha256(b"eve").hexdigest().encode()):
        eve, *others = (verdict(person, client) for person in people)
        assert eve in ("REVOKED", "DAMAGED_RECORD")
        assert others == ["ACCEPTED"] * 4


def test_a_record_that_has_gone_is_no_clean_slate_nor_after_a_restore(daemon, people, new_daemon):
    filed = hashlib.sha256(b"eve").hexdigest()
    run_sql(daemon, f"DELETE FROM parts WHERE name = 'mpin/identity/{filed}'")
    assert [verdict(one, daemon.client) for one in people[:2]] == ["DAMAGED_RECORD", "ACCEPTED"]
    assert filed.encode() in daemon.cli("mpin", "list", "site", status=9).stdout

    restored = new_daemon()
    said = restore(back_up(daemon, status=9), restored)
    assert f'lacks record "mpin/identity/{filed}" of key "site"' in said
    assert verdict(people[0], restored.start().client) == "DAMAGED_RECORD"
    restored.cli("mpin", "unlock", "site", "eve", "--force")
    assert verdict(people[0], restored.client) == "ACCEPTED"


def back_up(daemon, status):
    """Returns the flags that restore it."""
    file, passphrase = daemon.folder / "backup", daemon.folder / "passphrase"
    file.unlink(missing_ok=True)
    passphrase.write_text("correct horse battery staple")
    daemon.cli("backup", "--out", file, "--passphrase-file", passphrase, status=status)
    return [file, "--passphrase-file", passphrase]


def restore(backup, daemon):
    return programs.run("mortised", "--restore", *backup, *daemon.store_flags).stderr.decode()


def test_a_restore_lists_the_keys_that_its_backup_lacks(daemon, new_daemon):
    for name in ("kept", "changed", "gone"):
        daemon.client.CreateKey(name=name, algorithm="hmac-sha256")
    daemon.client.CreateKey(name="bound", algorithm="hmac-sha256", policy={"device_bound": True})
    run_sql(
        daemon,
        "UPDATE keys SET sealed = x'00' WHERE name = 'changed';"
        "DELETE FROM keys WHERE name = 'gone'; DELETE FROM parts WHERE key_name = 'gone'",
    )
    said = restore(back_up(daemon, status=9), new_daemon())
    lacks = re.findall(r'lacks key "(\w+)", which \w+ (\w+)', said)
    assert lacks == [("bound", "device_bound"), ("changed", "damaged"), ("gone", "damaged")]


def test_a_backup_saves_every_key_that_a_damaged_name_would_hide(daemon, new_daemon):
    names = [f"key-{letter}" for letter in "abcdefgh"]
    macs = {}
    for name in names:
        daemon.client.CreateKey(name=name, algorithm="hmac-sha256")
        macs[name] = daemon.client.Mac(key=name).mac
    for _ in flips_of(daemon, b"key-dversion/1"):
        restored = new_daemon()
        restore(back_up(daemon, status=0), restored)
        restored.start()
        assert {name: restored.client.Mac(key=name).mac for name in names} == macs


def delete(store, _older, _other):
    store.unlink()


def move_another_in(store, _older, other):
    os.replace(shutil.copy(other, store.with_name("new")), store)


def copy_another_over(store, _older, other):
    shutil.copyfile(other, store)


def copy_an_older_one_over(store, older, _other):
    shutil.copyfile(older, store)


def empty(store, _older, _other):
    store.write_bytes(b"")


def move_the_folder(store, _older, _other):
    moved = store.parent.rename(store.parent.with_name("moved"))
    shutil.copytree(moved, store.parent)


@pytest.mark.parametrize(
    "displace",
    [delete, move_another_in, copy_another_over, copy_an_older_one_over, empty, move_the_folder],
)
def test_no_change_is_acknowledged_once_the_file_is_not_the_open_one(daemon, new_daemon, displace):
    older = shutil.copy(store_of(daemon), daemon.folder / "older")
    daemon.client.CreateKey(name="old", algorithm="hmac-sha256")
    mac = daemon.client.Mac(key="old").mac
    other = new_daemon().init().start()
    other.client.CreateKey(name="old", algorithm="hmac-sha256")
    displace(store_of(daemon), older, store_of(other))

    with refused(Code.UNAVAILABLE, "STORE_REPLACED"):
        daemon.client.CreateKey(name="new", algorithm="hmac-sha256")
    wait_until(lambda: daemon.health() == NOT_SERVING)
    assert daemon.metric("mortise_store_replaced") == 1
    assert b"REPLACED" in daemon.cli("status").stdout
    assert daemon.client.Mac(key="old").mac == mac


def test_a_deleted_store_can_still_be_backed_up_or_put_back(daemon, new_daemon):
    daemon.client.CreateKey(name="old", algorithm="hmac-sha256")
    aside = store_of(daemon).rename(daemon.folder / "aside")
    wait_until(lambda: daemon.health() == NOT_SERVING)
    restored = new_daemon()
    restore(back_up(daemon, status=0), restored)
    assert restored.start().client.Mac(key="old").mac == daemon.client.Mac(key="old").mac

    aside.rename(store_of(daemon))
    daemon.client.CreateKey(name="new", algorithm="hmac-sha256")
    assert (daemon.health(), daemon.metric("mortise_store_replaced")) == (SERVING, 0)
    assert daemon.restart().client.Mac(key="new").mac
