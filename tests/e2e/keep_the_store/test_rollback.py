"""An older copy of a store with a TPM. tests/keystore/custody/rollback_test.cc cuts the power."""

import contextlib
import hashlib
import shutil
import sqlite3

import pytest

from harness import audit, programs
from harness.api import Code, pb, refused
from harness.daemon import wait_until
from harness.mpin import PIN, User, outcome_of

SPARE = b"a spare key file, of text and long enough"
MOVE = 2  # Writes: one to each index.
SERVING, NOT_SERVING = b"\x08\x01", b"\x08\x02"


def init(box):
    return box.init("--config", box.config_file)


def state(box):
    return pb.RollbackState.Name(box.client.GetStatus().rollback_state).split("STATE_")[1]


def copy(box):
    return (box.data_dir / "mortise.db").read_bytes()


def put_back(box, older, *flags):
    box.kill()
    (box.data_dir / "mortise.db").write_bytes(older)
    return box.start(*flags)


def disable(box):
    box.client.SetVersionState(key={"name": "k", "version": 1}, state="VERSION_STATE_DISABLED")


def label(box):
    return hashlib.sha256(b"mortise counter" + bytes.fromhex(box.client.GetStatus().store_id))


def assert_refused(box, cause):
    status = box.client.GetStatus()
    assert status.sealed and state(box) == "DETECTED"
    assert cause in status.seal_cause and cause in box.logs()
    assert (box.health(), box.metric("mortise_rollback_detected")) == (NOT_SERVING, 1)


@pytest.fixture
def tpm(new_tpm):
    return new_tpm()


@pytest.fixture
def box(tpm, box_with):
    box = init(box_with(tpm)).start()
    box.client.AddProtector(name="spare", key_file=SPARE)
    box.client.CreateKey(name="k", algorithm="hmac-sha256")
    return box


def test_going_back_takes_a_secret_and_the_flag_and_is_audited(box, tmp_path):
    older = copy(box)
    disable(box)
    newer = copy(box)
    (tmp_path / "key").write_bytes(SPARE)
    assert_refused(put_back(box, older, "--key-file", tmp_path / "key"), "an older copy")
    for request in ({}, {"key_file": SPARE}, {"accept_rollback": True}):
        with refused(Code.FAILED_PRECONDITION, "ROLLED_BACK", "--accept-rollback"):
            box.client.Unseal(**request)
    with refused(Code.FAILED_PRECONDITION, "ROLLED_BACK"):
        box.client.Seal(lasting=True)
    box.stop()
    check = ("mortised", "--check", "--config", box.config_file, *box.store_flags)
    assert b"rollback detected" in programs.run(*check, status=1).stdout
    assert copy(box) == older

    assert "older" in box.start().client.Unseal(key_file=SPARE, accept_rollback=True).overlooked
    (event,) = audit.events(box, "changes", event="RollbackAccepted", protector="spare")
    assert event["who"] != "mortised" and "older" in event["cause"]
    assert (state(box), box.health()) == ("GUARDED", SERVING)
    assert box.restart().client.Mac(key="k").mac
    for other in (older, newer):
        assert_refused(put_back(box, other), "an older copy")


def test_a_copy_from_before_a_lasting_seal(box):
    older = copy(box)
    box.client.Seal(lasting=True)
    assert_refused(put_back(box, older), "an older copy")


def test_an_older_row_is_reported_as_a_rollback(box):
    database = box.data_dir / "mortise.db"
    with contextlib.closing(sqlite3.connect(database)) as db:
        (sealed,) = db.execute("SELECT sealed FROM parts").fetchone()
    disable(box)
    box.stop()
    with contextlib.closing(sqlite3.connect(database)) as db, db:
        db.execute("UPDATE parts SET sealed = ?", [sealed])
    with refused(Code.DATA_LOSS, "DAMAGED_RECORD", "rollback"):
        box.start().client.Mac(key="k")
    assert (state(box), box.metric("mortise_rollback_detected")) == ("DETECTED", 1)
    wait_until(lambda: box.health() == NOT_SERVING)
    box.client.DeleteKey(name="k")
    wait_until(lambda: box.health() == SERVING)


def test_a_store_of_the_first_release_gains_a_counter(new_tpm, box_with):
    old = programs.ROOT / "tests/fixtures/tpm-1"
    box = box_with(new_tpm(old / "tpm"))
    shutil.copytree(old / "data", box.data_dir)
    released = copy(box)
    assert state(box.start()) == "GUARDED"
    assert_refused(put_back(box, released), "an older copy")
    assert copy(box) == released


def test_a_store_of_the_second_release_keeps_its_counter(new_tpm, box_with):
    old = programs.ROOT / "tests/fixtures/tpm-2"
    box = box_with(new_tpm(old / "tpm"))
    shutil.copytree(old / "data", box.data_dir)
    assert state(box.start()) == "GUARDED"
    assert box.client.Mac(key="k").mac == bytes.fromhex((old / "empty.mac").read_text())
    assert_refused(put_back(box, (old / "older.db").read_bytes()), "an older copy")


def test_a_counter_that_is_removed_or_defined_anew(tpm, box):
    index, twin = indexes = tpm.indexes()
    with pytest.raises(AssertionError):
        tpm.write_index(index, bytes(24))
    assert tpm.failed_passwords() == 0
    tpm.remove_index(index)
    tpm.define_index(index, policy=label(box).digest())
    assert f"index 0x{twin:08x}" in box.restart().client.GetStatus().rollback_detail
    disable(box)
    assert "indexes" in box.client.GetStatus().rollback_detail
    for each in indexes:
        tpm.remove_index(each)
    assert_refused(box.restart(), "counter has been removed")
    tpm.define_index(index, policy=label(box).digest())
    assert_refused(box.restart(), "counter has been removed")
    box.client.Unseal(key_file=SPARE, accept_rollback=True)
    assert (state(box.restart()), tpm.indexes()) == ("GUARDED", indexes)


def test_a_cleared_tpm(tpm, box):
    tpm.clear()
    with refused(Code.UNAVAILABLE, "COUNTER_UNAVAILABLE", "lost the store's counter"):
        disable(box)
    assert box.restart().client.GetStatus().sealed
    assert "cleared" in box.client.Unseal(key_file=SPARE).overlooked
    assert (state(box), box.metric("mortise_rollback_unguarded")) == ("UNGUARDED", 1)
    older = copy(box)
    box.client.AddProtector(name="new", tpm={})
    assert state(box.restart()) == "GUARDED"
    with refused(Code.FAILED_PRECONDITION, "ROLLED_BACK"):
        put_back(box, older).client.Unseal(key_file=SPARE)


def test_a_tpm_that_goes_away(tpm, box, tmp_path):
    tpm.close()
    with refused(Code.UNAVAILABLE, "COUNTER_UNAVAILABLE", "cannot reach"):
        disable(box)
    box.client.CreateKey(name="new", algorithm="ed25519")
    assert box.client.Mac(key="k").mac and box.health() == SERVING
    assert box.metric("mortise_rollback_unguarded") == 1
    tpm.start()
    tpm.leave_sessions()
    disable(box)
    assert state(box) == "GUARDED"

    # A secret that is given at every start is no recovery.
    (tmp_path / "passphrase").write_bytes(SPARE)
    box.client.AddProtector(name="words", passphrase=SPARE)
    tpm.close()
    assert box.restart("--passphrase-file", tmp_path / "passphrase").client.GetStatus().sealed
    box.client.Unseal(key_file=SPARE)
    box.client.RemoveProtector(name="tpm")
    assert state(box.restart("--passphrase-file", tmp_path / "passphrase")) == "NO_COUNTER"


def test_an_owner_password(tpm, box_with, tmp_path):
    tpm.make_storage_key("ecc")
    tpm.set_owner_password(b"the owner's password")
    box = init(box_with(tpm)).start()
    assert state(box) == "UNGUARDED" and "set tpm.owner_password_file" in box.logs()
    box.client.CreateKey(name="k", algorithm="hmac-sha256")
    older = copy(box)
    disable(box)

    file = tmp_path / "owner"
    file.write_text("wrong")
    flags = ("--tpm-owner-password-file", file)
    assert "holds another" in box.restart(*flags).client.GetStatus().rollback_detail
    second = box_with(tpm)
    programs.run(
        "mortised", "--init", "--config", second.config_file, *second.store_flags, *flags, status=1
    )
    file.write_bytes(b"\xef\xbb\xbfthe owner's password\r\n")
    before = len(tpm.traffic())
    assert state(box.restart(*flags)) == "GUARDED"
    assert b"password" not in tpm.traffic()[before:] and tpm.failed_passwords() == 0
    assert state(box.restart()) == "GUARDED"
    tpm.remove_index(tpm.indexes()[0])
    box.restart().client.DeleteKey(name="k")
    assert state(box) == "GUARDED" and "has only one index" in box.logs()
    assert_refused(put_back(box, older), "an older copy")


def test_init_makes_both_indexes_so_that_an_owner_password_may_follow(tpm, box_with):
    init(box_with(tpm))
    assert len(tpm.indexes()) == 2


def test_stores_share_a_tpm_and_give_their_indexes_back(tpm, box, box_with, daemon):
    first = tpm.indexes()
    # What the TCG's registry gives the owner.
    assert all(0x01800000 <= index <= 0x01BFFFFF for index in first)
    # Another user has the index that this store would choose first.
    taken = 0x01800000 | int.from_bytes(label(daemon).digest()[:4]) & 0x3FFFFF
    tpm.define_index(taken)
    daemon.restart("--tpm-tcti", tpm.tcti).client.AddProtector(name="tpm", tpm={})
    disable(box)
    assert (state(daemon), state(box.restart()), len(tpm.indexes())) == ("GUARDED", "GUARDED", 5)
    daemon.client.RemoveProtector(name="tpm")
    wait_until(lambda: state(daemon) == "NO_COUNTER")
    daemon.stop()

    failed = box_with(tpm)
    flags = ("--config", failed.config_file, *failed.store_flags)
    programs.run("mortised", "--init", *flags, "--key-file", "/dev/null/key", status=1)
    assert set(tpm.indexes()) == {*first, taken}

    free = ("mortised", *flags, "--free-counter")
    store_id = box.client.GetStatus().store_id
    for given, status in ((store_id[1:], 2), (store_id, 0), (store_id, 1)):
        programs.run(*free, given, status=status)
    assert tpm.indexes() == [taken]
    assert_refused(box.restart(), "counter has been removed")


def test_guesses_stay_spent_and_strangers_do_not_wear_the_tpm(tpm, box):
    box.client.CreateKey(name="realm", algorithm="mpin-bls381")
    ada = User(box.client, "realm")

    def log_in(pin, identity=ada.identity):
        proof = ada.one_pass(pin)
        proof["commitment"]["identity"] = identity
        return outcome_of(box.client.Authenticate(**proof))

    writes = tpm.writes()
    assert writes > 0 and log_in(PIN) == "ACCEPTED" and tpm.writes() == writes
    assert {log_in(PIN, b"stranger %d" % i) for i in range(12)} == {"WRONG_PROOF"}
    assert tpm.writes() == writes + 8 * MOVE
    older = copy(box)
    assert log_in(PIN + 1) == "WRONG_PROOF"
    newer = copy(box)
    assert_refused(put_back(box, older), "an older copy")

    # With the TPM gone, one wrong PIN stops all logins, so that no more can be tried.
    put_back(box, newer)
    tpm.close()
    for pin in (PIN + 1, PIN):
        with refused(Code.UNAVAILABLE, "ATTEMPT_NOT_RECORDED"):
            log_in(pin)
    tpm.start()
    assert log_in(PIN) == "ACCEPTED"

    # A stop covers the guesses that were past the budget.
    for i in range(9):
        older = copy(box)
        log_in(PIN, b"stranger %d" % i)
    assert_refused(put_back(box.restart(), older), "an older copy")


def test_an_authority_moves_the_counter_only_to_revoke(tpm, box, tmp_path):
    csr, certificate = tmp_path / "csr", tmp_path / "crt"
    for name in ("root", "sensor"):
        box.client.CreateKey(name=name, algorithm="ecdsa-p256")
    box.cli("ca", "create", "root", "--subject", "CN=root")
    writes = tpm.writes()
    box.cli("csr", "sensor", "--subject", "CN=sensor", "--out", csr)
    box.cli("ca", "issue", "root", csr, "--profile", "client", "--out", certificate)
    box.cli("certificate", "set", "sensor", certificate)
    box.cli("ca", "crl", "root", "--out", tmp_path / "crl")
    assert tpm.writes() == writes
    older = copy(box)
    box.cli("ca", "revoke", "root", certificate)
    assert_refused(put_back(box, older), "an older copy")


def test_replicas_have_no_counter(tpm, box_with, postgres):
    box = init(box_with(tpm, f'[postgres]\ndatabase = "{postgres.new_database()}"')).start()
    box.client.AddProtector(name="spare", key_file=SPARE)
    assert (state(box), tpm.indexes()) == ("NO_COUNTER", [])


def test_a_deletion_that_waits_moves_the_counter_and_its_countdown_does_not(box):
    box.cli("key", "create", "slip", "ed25519", "--recovery-window", "1h")
    older = copy(box)
    box.client.DeleteKey(name="slip")
    count = box.metric("mortise_rollback_counter")
    wait_until(lambda: box.client.GetKey(name="slip").key.deletion.remaining.seconds < 3600)
    box.restart()
    assert box.client.GetKey(name="slip").key.deletion.remaining.seconds < 3600
    assert box.metric("mortise_rollback_counter") == count
    assert state(put_back(box, older)) == "DETECTED"


def test_each_step_of_a_slip_and_its_undoing_moves_the_counter_once(tpm, box):
    dealt = box.client.BeginBackup(new_quorum={"shares": 2, "threshold": 2})
    backup = {"data": box.client.ReadBackup(backup_id=dealt.backup_id).data, "shares": dealt.shares}
    for step in (
        lambda: box.cli("key", "update", "k", "--recovery-window", "1h"),
        lambda: box.client.DeleteKey(name="k"),
        lambda: box.client.UndeleteKey(key="k"),
        lambda: box.cli("key", "update", "k", "--recovery-window", "0"),
        lambda: box.client.DeleteKey(name="k"),
        lambda: box.client.RestoreKey(name="k", **backup),
    ):
        writes, older = tpm.writes(), copy(box)
        step()
        assert tpm.writes() == writes + MOVE
    box.client.UndeleteKey(key="k")
    box.client.RestoreKey(name="k", **backup)
    assert tpm.writes() == writes + MOVE
    # This copy still has the tombstone, which would serve a second restore.
    assert_refused(put_back(box, older), "an older copy")
