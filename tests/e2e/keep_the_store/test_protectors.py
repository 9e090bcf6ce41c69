"""Which protectors a new store gets, which of them work, and when one may be removed."""

import contextlib
import json
import os
import re
import shutil
import sqlite3
import subprocess

import pytest

from harness import formats, programs
from harness.api import Code, refused
from harness.daemon import wait_until

PASSPHRASE = b"correct horse battery staple"
SPARE = b"a spare key file, of text and long enough"


def states(box):
    protectors = json.loads(box.cli("protector", "list", "--json").stdout)["protectors"]
    return {p["name"]: p["state"].removeprefix("PROTECTOR_STATE_") for p in protectors}


def assert_stays(box, name, cause):
    with refused(Code.FAILED_PRECONDITION, "LAST_PROTECTOR", cause):
        box.client.RemoveProtector(name=name)


@pytest.fixture
def passphrase_file(tmp_path):
    (tmp_path / "passphrase").write_bytes(PASSPHRASE)
    return tmp_path / "passphrase"


def test_on_a_new_tpm_the_passphrase_stays_until_that_tpm_is_added(new_tpm, box_with):
    box = box_with(new_tpm())
    box.init("--config", box.config_file).start()
    box.client.AddProtector(name="recovery", passphrase=PASSPHRASE)
    box.restart("--tpm-tcti", new_tpm().tcti).client.Unseal(passphrase=PASSPHRASE)
    assert_stays(box, "recovery", "is not the one")
    table = box.cli("protector", "list").stdout.decode()
    assert re.search(r"tpm +TPM +\S+ +fails +the TPM .* is not the one", table)
    assert re.search(r"recovery +passphrase +\S+ +works", table)

    box.client.Seal()
    assert states(box) == {"tpm": "FAILS", "recovery": "UNPROVEN"}
    box.client.Unseal(passphrase=PASSPHRASE)
    box.cli("protector", "add", "new", "--tpm")
    for name in ("tpm", "recovery"):
        box.client.RemoveProtector(name=name)
    box.client.Seal()
    assert states(box) == {"new": "WORKS"} and box.client.GetStatus().sealed


def test_a_tpm_counts_only_while_it_opens_the_store(new_tpm, box_with):
    tpm = new_tpm()
    tpm.extend(7)
    box = box_with(tpm, 'pcrs = "7"')
    box.init("--config", box.config_file).start()
    box.client.AddProtector(name="spare", key_file=SPARE)
    tpm.extend(7)
    assert_stays(box, "spare", "PCR 7")
    tpm.close()
    assert_stays(box, "spare", "cannot reach")


def test_the_daemons_key_file_counts_only_while_it_is_there(daemon):
    right = daemon.key_file.read_bytes()
    daemon.client.AddProtector(name="spare", key_file=SPARE)
    daemon.client.Seal()
    daemon.client.Unseal(key_file=right)
    daemon.key_file.unlink()
    assert_stays(daemon, "spare", "No such file")
    daemon.key_file.write_text(os.urandom(32).hex())
    assert_stays(daemon, "spare", "does not open it")
    assert states(daemon) == {"key-file": "UNPROVEN", "spare": "WORKS"}
    daemon.key_file.write_bytes(right)
    daemon.client.RemoveProtector(name="spare")


def test_a_passphrase_counts_once_it_is_proved(new_daemon, passphrase_file):
    box = new_daemon().init("--passphrase-file", passphrase_file).start()
    assert_stays(box, "key-file", "give the passphrase")
    # The secret of the one that goes proves nothing, and guesses are slowed down.
    for _ in range(3):
        with refused(Code.FAILED_PRECONDITION, "WRONG_SECRET", "no protector that would stay"):
            box.client.RemoveProtector(name="key-file", key_file=box.key_file.read_bytes())
    remove = ("protector", "remove", "key-file", "--yes", "--key-file", box.key_file)
    wait_until(lambda: b"too many wrong secrets" in box.cli(*remove, status=None).stderr)
    box.restart().cli(*remove[:4], "--passphrase-file", passphrase_file)

    # A change of passphrase, with a rotation in between.
    box.client.AddProtector(name="next", passphrase=PASSPHRASE[::-1])
    box.client.RotateRootKey()
    box.client.RemoveProtector(name="passphrase")
    assert box.restart().client.Unseal(passphrase=PASSPHRASE[::-1]).protector == "next"
    assert b"horse" not in box.cli("audit", "show").stdout


def test_a_damaged_root_key_does_not_count(daemon):
    daemon.client.AddProtector(name="spare", key_file=SPARE)
    daemon.stop()
    sealed = formats.Header(daemon.data_dir).protector(b"spare")[2][0]
    with contextlib.closing(sqlite3.connect(daemon.data_dir / "mortise.db")) as database, database:
        (header,) = database.execute("SELECT content FROM header").fetchone()
        damaged = header.replace(sealed, sealed[:-1] + bytes([sealed[-1] ^ 1]))
        database.execute("UPDATE header SET content = ?", [damaged])
    assert_stays(daemon.start(), "key-file", "damaged")
    assert states(daemon) == {"key-file": "WORKS", "spare": "DAMAGED"}
    daemon.stop()
    report = programs.run("mortised", "--check", *daemon.store_flags, status=1).stdout
    assert b'protector "spare" is damaged' in report


def test_each_replica_judges_by_what_it_has(postgres, new_tpm, box_with):
    database = f'[postgres]\ndatabase = "{postgres.new_database()}"'
    a, b = box_with(new_tpm(), database), box_with(new_tpm(), database)
    a.init("--config", a.config_file).start().client.AddProtector(name="spare", key_file=SPARE)
    b.start().client.Unseal(key_file=SPARE)
    assert_stays(b, "spare", "is not the one")
    b.client.AddProtector(name="b", tpm={})
    b.client.RemoveProtector(name="spare")
    wait_until(lambda: states(a) == {"tpm": "WORKS", "b": "FAILS"})
    assert_stays(a, "tpm", "is not the one")
    assert_stays(b, "b", "is not the one")


def names(box):
    return [p.name for p in box.start().client.ListProtectors().protectors]


@pytest.mark.parametrize("key_file_line", ["as shipped", "uncommented"])
@pytest.mark.parametrize("task", ["tpm", "restore", "passphrase"])
def test_the_shipped_config_adds_no_key_file(
    new_tpm, box_with, passphrase_file, task, key_file_line
):
    # The default key file is in /etc, so the task gets an empty one of its own.
    private = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*private, "true"], capture_output=True).returncode != 0:
        pytest.skip("this needs a mount namespace")
    tpm = new_tpm()
    box = box_with(tpm)
    config = (programs.ROOT / "deploy/mortise.toml").read_text()
    if key_file_line == "uncommented":
        config = config.replace("#key_file =", "key_file =")
    if task != "passphrase":
        config = config.replace('#tcti = "/dev/tpmrm0"', f'tcti = "{tpm.tcti}"')
    (box.folder / "shipped.toml").write_text(config)
    old = programs.ROOT / "tests/fixtures/format-1"
    flags = {
        "tpm": ["--init"],
        "passphrase": ["--init", "--passphrase-file", passphrase_file],
        "restore": [
            *("--restore", old / "passphrase.backup"),
            *("--passphrase-file", old / "passphrase.txt"),
        ],
    }[task]
    command = programs.command(
        "mortised", *flags, "--config", box.folder / "shipped.toml", *box.store_flags
    )
    script = 'mount -t tmpfs none /etc && "$@" && ls -A /etc'
    made = subprocess.run(
        [*private, "sh", "-c", script, "sh", *command],
        env=programs.environment(),
        capture_output=True,
    )
    assert (made.returncode, made.stdout) == (0, b""), made.stderr
    assert names(box) == ["passphrase" if task == "passphrase" else "tpm"]


def test_the_units_credential_is_a_protector_only_if_asked_for(new_tpm, box_with, tmp_path):
    box = box_with(new_tpm())
    (tmp_path / "root.key").write_bytes(SPARE)
    unit = {"CREDENTIALS_DIRECTORY": tmp_path, "MORTISE_KEY_FILE": tmp_path / "root.key"}
    init = ("mortised", "--init", "--config", box.config_file, *box.store_flags)
    programs.run(*init, env=unit)
    assert names(box) == ["tpm"]
    box.stop()
    shutil.rmtree(box.data_dir)
    programs.run(*init, "--use-existing-key-file", env=unit)
    assert names(box) == ["tpm", "key-file"]


def test_a_key_file_of_ones_own_choice_is_made_beside_the_tpm(new_tpm, box_with):
    box = box_with(new_tpm())
    box.configure('key_file = "usb.key"\n' + box.config_file.read_text())
    made = programs.run("mortised", "--init", "--config", box.config_file, *box.store_flags)
    assert b"usb.key opens the store all by itself" in made.stderr
    assert names(box) == ["tpm", "key-file"]
