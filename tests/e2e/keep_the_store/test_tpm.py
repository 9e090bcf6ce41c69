"""A TPM that has an owner and other users, and the PCRs that are worth binding to."""

import json
import shutil

import pytest

from harness import formats, programs
from harness.api import Code, refused
from harness.daemon import wait_until
from harness.tpm import STORAGE_KEY

OLD = programs.ROOT / "tests/fixtures/tpm-1"
STORAGE_KEYS = [None, "rsa", "ecc", "bare-ecc"]


def init(box, status=0):
    flags = ("--init", "--config", box.config_file, *box.store_flags)
    return programs.run("mortised", *flags, status=status).stderr.decode()


def cause_of_seal(box):
    return box.client.GetStatus().seal_cause


def listed(box, field):
    protectors = json.loads(box.cli("protector", "list", "--json").stdout)["protectors"]
    return {p["name"]: p[field].removeprefix("PROTECTOR_STATE_") for p in protectors}


@pytest.fixture
def old_box(new_tpm, box_with):
    tpm = new_tpm(OLD / "tpm")
    tpm.extend(7)
    box = box_with(tpm)
    shutil.copytree(OLD / "data", box.data_dir)
    return tpm, box


@pytest.mark.parametrize("kind", STORAGE_KEYS)
def test_an_owner_password_after_init(new_tpm, box_with, kind):
    tpm = new_tpm()
    if kind:
        tpm.make_storage_key(kind)
    tpm.extend(7)
    box = box_with(tpm, 'pcrs = "7"')
    init(box)
    tpm.set_owner_password(b"owner")
    assert cause_of_seal(box.start()) == ""
    assert (tpm.persistent_handles(), tpm.failed_passwords()) == ([STORAGE_KEY], 0)
    tpm.extend(7)
    assert "PCR 7" in cause_of_seal(box.restart())


def test_an_owner_password_before_init(new_tpm, box_with):
    tpm = new_tpm()
    tpm.set_owner_password(b"owner")
    box = box_with(tpm)
    assert "no storage key at 0x81000001" in init(box, status=1)
    tpm.make_storage_key("rsa")
    init(box)
    assert cause_of_seal(box.start()) == ""
    box.client.RotateRootKey()
    tpm.set_owner_password(b"")
    assert cause_of_seal(box.restart()) == ""


def test_a_replaced_storage_key_is_followed_at_the_next_unseal(new_tpm, box_with):
    tpm = new_tpm()
    box = box_with(tpm)
    init(box)
    tpm.set_owner_password(b"owner")
    tpm.remove_storage_key()
    tpm.make_storage_key("ecc")
    assert "take the password off" in cause_of_seal(box.start())
    tpm.set_owner_password(b"")
    box.client.Unseal()
    tpm.set_owner_password(b"owner")
    assert cause_of_seal(box.restart()) == ""


def test_a_storage_key_with_a_password_is_asked_only_once(new_tpm, box_with):
    tpm = new_tpm()
    tpm.make_storage_key("ecc", password=b"another user's")
    box = box_with(tpm)
    init(box)
    assert cause_of_seal(box.start().restart()) == ""
    assert "may not outlast a TPM owner password" in box.logs()
    assert tpm.failed_passwords() == 1


@pytest.mark.parametrize("kind", STORAGE_KEYS)
def test_old_protectors_open_and_are_carried_over(old_box, kind):
    tpm, box = old_box
    if kind:
        tpm.make_storage_key(kind)
    assert cause_of_seal(box.start()) == ""
    box.stop()
    tpm.set_owner_password(b"owner")
    assert cause_of_seal(box.start()) == ""
    assert box.client.Mac(key="k").mac == bytes.fromhex((OLD / "empty.mac").read_text())
    assert listed(box, "state") == {"tpm": "WORKS", "measured": "WORKS", "weak": "WORKS"}
    assert "binds to nothing" in listed(box, "detail")["weak"]
    tpm.extend(7)
    assert listed(box, "state") == {"tpm": "WORKS", "measured": "FAILS", "weak": "WORKS"}

    # A replica that has not been upgraded reads only these fields.
    box.stop()
    before, after = (formats.Header(folder) for folder in (OLD / "data", box.data_dir))
    for name in (b"tpm", b"measured", b"weak"):
        assert after.protector(name)[5][0].startswith(before.protector(name)[5][0])


def test_a_carry_over_that_the_database_refused_is_made_later(new_tpm, box_with, postgres):
    tpm, database = new_tpm(), postgres.new_database()
    box = box_with(tpm, f'[postgres]\ndatabase = "{database}"')
    init(box)
    tpm.remove_storage_key()
    tpm.make_storage_key("ecc")
    postgres.sql(database, "ALTER TABLE mortise_store ADD CONSTRAINT stuck CHECK (false) NOT VALID")
    assert cause_of_seal(box.start()) == ""
    assert "until the store can be written" in box.logs()
    postgres.sql(database, "ALTER TABLE mortise_store DROP CONSTRAINT stuck")
    wait_until(lambda: "updated the TPM protectors" in box.logs())
    tpm.set_owner_password(b"owner")
    assert cause_of_seal(box.restart()) == ""


def test_check_leaves_the_tpm_alone(old_box):
    tpm, box = old_box
    programs.run("mortised", "--check", "--config", box.config_file, *box.store_flags)
    assert tpm.persistent_handles() == []


def test_a_pcr_that_binds_to_nothing_is_refused(new_tpm, box_with):
    tpm = new_tpm()
    tpm.extend(7, 16, 23)
    assert "software can reset PCR 16" in init(box := box_with(tpm, 'pcrs = "7,16"'), status=1)
    assert not box.data_dir.exists()

    init(box := box_with(tpm, 'pcrs = "7"'))
    client = box.start().client
    for pcr in set(range(24)) - {7}:
        cause = "software can reset" if pcr in (16, 20, 21, 22, 23) else "has been measured into"
        with refused(Code.FAILED_PRECONDITION, "WEAK_PCR", f"{cause} PCR {pcr} "):
            client.AddProtector(name="p", tpm={"pcrs": [7, pcr]})
    tpm.drop_sha256_bank()
    with refused(Code.FAILED_PRECONDITION, "TPM_FAILED", "no PCR 7 in a SHA-256 bank"):
        client.AddProtector(name="p", tpm={"pcrs": [7]})
