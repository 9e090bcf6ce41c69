"""`mortise mpin` and the M-Pin workloads, as their users meet them."""

import json
import os
import pty
import select
import stat
import subprocess
import termios

import pytest

from harness import programs
from harness.daemon import wait_until

CURVES = ["bls381", "bls383", "bls461", "bn254", "bn254cx", "fp256bn", "fp512bn"]


@pytest.fixture
def mpin(cli, tmp_path):
    """Runs a command in an empty folder, with any PIN on standard input. Gives all its output."""

    def run(*arguments, pin=None, status=0):
        source = [] if pin is None else ["--pin-file", "-"]
        stdin = (pin or "").encode()
        result = cli("mpin", *arguments, *source, stdin=stdin, status=status, cwd=tmp_path)
        return (result.stdout + result.stderr).decode()

    return run


@pytest.fixture
def realm(new_key, mpin):
    """With ada.token, for the PIN 0042."""
    name = new_key("mpin-bls381")
    mpin("enrol", name, "ada", "--out", "ada.token", pin="0042")
    return name


@pytest.mark.parametrize("curve", CURVES)
def test_two_authorities_with_permits_on_every_curve(mpin, new_key, new_name, tmp_path, curve):
    for i in "12":
        authority = new_key(f"mpin-{curve}")
        mpin("client-secret", authority, "ada", "--out", f"client{i}")
        mpin("permit", authority, "ada", "--out", f"permit{i}")
        mpin("server-secret", authority, "--out", f"server{i}")
    gate = new_name()
    mpin("import-server-secret", gate, "server1", "server2", "--require-time-permit")
    mpin("enrol", gate, "ada", "--share", "client1", "--share", "client2", "--out", "t", pin="7")

    login = ["login", "t", "--permit", "permit1"]
    mpin(*login, pin="7", status=1)
    mpin(*login, "--permit", "permit2", "--message", "open", "--session-key", "key", pin="0007")
    assert len((tmp_path / "key").read_bytes()) == 16
    assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()} == {0o600}


def test_wrong_pins_lock_and_only_force_undoes_a_revocation(mpin, realm):
    for _ in range(3):
        assert "PIN is wrong" in mpin("login", "ada.token", pin="1", status=1)
    error = json.loads(mpin("login", "ada.token", "--json", pin="42", status=5))["error"]
    assert error["reason"] == "IDENTITY_LOCKED"
    assert "ada is locked (failed logins in a row: 3)" in mpin("status", realm, "ada")
    mpin("unlock", realm, "ada")
    assert mpin("login", "ada.token", "--one-pass", pin="42") == f"ada is logged in to {realm}\n"

    mpin("revoke", realm, "ada")
    mpin("lock", realm, "1b5b324a", "--hex")
    assert "revoked" in mpin("login", "ada.token", pin="42", status=5)
    rows = [line.split() for line in mpin("list", realm).splitlines()[1:]]
    assert rows == [["locked", "0", "no", r"\x1b[2J"], ["revoked", "0", "no", "ada"]]
    for command in ("lock", "unlock"):
        assert "--force" in mpin(command, realm, "ada", status=6)
    mpin("unlock", realm, "ada", "--force")
    mpin("login", "ada.token", pin="42")


def test_a_bad_pin_is_refused_before_it_can_count(mpin, realm):
    for pin in ("", "10042", "4 2", "-42", "abcd"):
        assert "four digits" in mpin("login", "ada.token", pin=pin, status=2)
    assert "in a row: 0" in mpin("status", realm, "ada")
    mpin("login", "ada.token", pin="\ufeff0042 \r\n")


def test_a_token_is_read_however_it_was_saved(mpin, realm, tmp_path):
    text = (tmp_path / "ada.token").read_text()
    for saved in (
        "\ufeff" + text.replace("\n", "\r\n"),
        "Here it is:\n\n" + text.replace("\n", " \n\n  ") + "\nRegards,\nBo",
        text.upper().replace("ADA", "ada").replace(realm.upper(), realm).rstrip(),
    ):
        (tmp_path / "saved").write_bytes(saved.encode())
        mpin("login", "saved", pin="42")


def test_a_bad_token_is_named_and_costs_no_attempt(mpin, realm, tmp_path):
    text = (tmp_path / "ada.token").read_text()
    for saved, status, saying in [
        (text.replace("token 1", "token 2"), 6, "format 2"),
        (text.replace("-token", "-client-secret"), 2, "client-secret file, but a token"),
        (text.replace("bls381", "p256"), 2, "unknown curve"),
        (text.replace("point: 04", "point: 05"), 2, "damaged"),
        (text.replace("point: ", ""), 2, "none of"),
        (text[:-9], 2, "damaged"),
        (text[: text.index("point")], 2, "no point"),
        (text + text, 2, "several"),
        ("", 2, "not an M-Pin token"),
    ]:
        (tmp_path / "saved").write_text(saved)
        complaint = mpin("login", "saved", pin="42", status=status)
        assert saying in complaint and text[-30:-10] not in complaint
    assert "in a row: 0" in mpin("status", realm, "ada")


def test_any_identity_survives_its_token(mpin, realm):
    for number, identity in enumerate((" ada", "zoë\npoint: 00", "a: b # c")):
        mpin("enrol", realm, identity, "--out", f"odd{number}", pin="1")
        mpin("login", f"odd{number}", pin="1")


def test_a_token_gives_way_only_to_a_new_one_for_the_same_person(mpin, realm, tmp_path):
    before = (tmp_path / "ada.token").read_text()
    assert "token of ada" in mpin("enrol", realm, "bo", "--out", "ada.token", pin="1", status=4)
    mpin("permit", realm, "ada", "--out", "ada.token", status=4)
    assert (tmp_path / "ada.token").read_text() == before
    mpin("enrol", realm, "ada", "--out", "ada.token", pin="1")
    mpin("login", "ada.token", pin="1")


def test_shares_that_do_not_belong_together_are_refused(mpin, realm, tmp_path):
    for name in ("ada", "bo"):
        mpin("client-secret", realm, name, "--out", name)
    before = (tmp_path / "ada.token").read_text()
    enrol = ["enrol", realm, "ada", "--out", "ada.token", "--share"]
    assert "not for ada" in mpin(*enrol, "bo", pin="1", status=2)
    assert "differ" in mpin(*enrol, "ada", "--share", "bo", pin="1", status=2)
    assert "the same" in mpin(*enrol, "ada", "--share", "ada", pin="1", status=2)
    assert (tmp_path / "ada.token").read_text() == before

    mpin("permit", realm, "bo", "--day", "2024-10-04", "--out", "permit")
    assert "day: 20000\n" in (tmp_path / "permit").read_text()
    assert "another identity" in mpin(
        "login", "ada.token", "--permit", "permit", pin="42", status=2
    )


@pytest.mark.parametrize(("again", "status"), [(b"4711", 0), (b"4712", 2)])
def test_the_prompt_asks_twice_and_shows_no_pin(
    shared_daemon, mpin, realm, tmp_path, again, status
):
    arguments = ["--address", shared_daemon.address, "mpin", "enrol", realm, "bo"]
    command = programs.command("mortise", *arguments, "--out", tmp_path / "bo")
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        ["setsid", "--ctty", "--wait", *command], stdin=theirs, stdout=theirs, stderr=theirs
    ) as process:
        shown = b""
        for prompt, typed in [(b"New PIN for bo: ", b"4711"), (b"again: ", again)]:
            while not shown.endswith(prompt):
                assert select.select([ours], [], [], programs.PATIENCE)[0], shown
                shown += os.read(ours, 1000)
            wait_until(lambda: not termios.tcgetattr(ours)[3] & termios.ECHO)
            os.write(ours, typed + b"\n")
    shown += os.read(ours, 1000)
    os.close(ours)
    os.close(theirs)
    assert process.returncode == status and b"471" not in shown.replace(bytes(tmp_path), b"")
    mpin("login", "bo", pin="4711", status=status)


@pytest.mark.parametrize("operation", ["mpin-login", "mpin-one-pass"])
def test_the_load_client_logs_in(daemon, operation):
    arguments = ["--address", daemon.address, "--json", operation, "--count", 40]
    report = json.loads(programs.run("mortise-load", *arguments).stdout)
    assert (report["operations"], report["errors"]) == (40, 0)
    assert daemon.metric("mortise_mpin_logins_total", outcome="accepted") == 41  # One is a trial.
    assert not daemon.client.ListKeys().keys
