"""`mortise`, as a script or a person at a terminal uses it."""

import base64
import hashlib
import json
import os
import pty
import stat
import subprocess
import termios
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import x25519
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from harness import programs
from harness.daemon import wait_until

LARGE = b"firmware" * 700_000  # Over the 4 MiB of one call.


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "message").write_bytes(b"pump 7\x00\xff\r\n")


def openssl(arguments):
    subprocess.run(["openssl", *arguments.split()], check=True, capture_output=True)


def as_json(result):
    return json.loads(result.stdout)


def at_terminal(daemon, *arguments, prompt=b"", answer=b""):
    """Returns the exit code, and all that the terminal showed."""
    command = programs.command("mortise", "--address", daemon.address, *arguments)
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        ["setsid", "--ctty", "--wait", *command], stdin=theirs, stdout=theirs, stderr=theirs
    )
    os.close(theirs)
    shown = b""
    with open(ours, "r+b", buffering=0) as terminal:
        try:
            while chunk := terminal.read(4096):
                shown += chunk
                if answer and prompt in shown:
                    if b"Password" in shown:  # The echo goes off just after the prompt.
                        wait_until(lambda: not termios.tcgetattr(ours)[3] & termios.ECHO)
                    terminal.write(answer)
                    answer = b""
        except OSError:  # The other side has closed.
            pass
    return process.wait(programs.PATIENCE), shown


@pytest.mark.parametrize(
    ("algorithm", "options", "check"),
    [
        ("ecdsa-p256", [], "-digest sha256"),
        ("ecdsa-p256", ["--hash", "SHA512", "--deterministic"], "-digest sha512"),
        ("ed25519", [], ""),
        ("rsa-sign-2048", [], "-digest sha256 -pkeyopt rsa_padding_mode:pss"),
        ("rsa-sign-2048", ["--rsa-padding", "pkcs1"], "-digest sha256"),
    ],
)
def test_openssl_verifies_what_it_signs(cli, new_key, algorithm, options, check):
    key = new_key(algorithm)
    cli("key", "public", key, "--out", "public.pem")
    cli("sign", key, "message", "--out", "signature", *options)
    openssl(
        f"pkeyutl -verify -pubin -inkey public.pem -rawin -in message -sigfile signature {check}"
    )


def test_verifies_with_each_form_of_public_key_and_signature(cli, new_key):
    key = new_key("ecdsa-p256")
    for form, encoding in [("pem", "binary"), ("der", "hex"), ("jwk", "base64")]:
        options = ["--encoding", encoding, "--ecdsa-encoding", "raw"]
        cli("key", "public", key, "--format", form, "--out", "public")
        cli("sign", key, "--out", "signature", *options)
        cli("verify", "--public-key", "public", "--signature", "signature", *options)
    assert b"--encoding" in cli("verify", key, "--signature", "signature", status=1).stderr


def test_verifies_what_openssl_signs_and_nothing_else(cli):
    openssl("req -x509 -newkey ec -pkeyopt group:P-256 -nodes -subj /CN=v -keyout key -out cert")
    openssl("dgst -sha256 -sign key -out signature message")
    verify = ["verify", "--public-key", "cert", "--signature", "signature"]
    assert cli(*verify, "message").stdout == b"valid\n"
    assert cli(*verify, stdin=b"forged", status=1).stdout == b""
    assert as_json(cli(*verify, "--json", stdin=b"forged", status=1))["valid"] is False


@pytest.mark.parametrize(("algorithm", "digest"), [("ecdsa-p256", "256"), ("ecdsa-p384", "384")])
def test_large_input_is_hashed_with_the_keys_own_hash(cli, new_key, tmp_path, algorithm, digest):
    key = new_key(algorithm)
    (tmp_path / "large").write_bytes(LARGE)
    cli("key", "public", key, "--out", "public.pem")
    cli("sign", key, "--out", "signature", stdin=LARGE)
    openssl(f"dgst -sha{digest} -verify public.pem -signature signature large")
    verify = ["verify", "--signature", "signature"]
    cli(*verify, "--public-key", "public.pem", "large")
    cli(*verify, key, "--digest", hashlib.new(f"sha{digest}", LARGE).hexdigest())
    cli(*verify, key, stdin=LARGE + b"!", status=1)


def test_large_input_is_refused_where_it_cannot_be_hashed(cli, new_key):
    assert b"too large" in cli("sign", new_key("ed25519"), stdin=LARGE, status=2).stderr


def test_large_input_is_not_blamed_for_other_faults(cli, new_key):
    error = cli("sign", new_key("ecdsa-p256"), "--rsa-padding", "pss", stdin=LARGE, status=2).stderr
    assert b"rsa_padding" in error and b"large" not in error
    assert b"cannot sign" in cli("sign", new_key("aes256-gcm"), stdin=LARGE, status=6).stderr


def test_the_largest_plaintext_that_encrypts_also_decrypts(cli, new_key):
    key = new_key("aes256-gcm")
    plaintext = LARGE[: (4 << 20) - 4096]
    sealed = cli("encrypt", key, "--encoding", "hex", stdin=plaintext).stdout
    assert cli("decrypt", key, "--encoding", "hex", stdin=sealed).stdout == plaintext


def test_agrees_with_another_library(cli, new_key, tmp_path):
    key, peer = new_key("x25519"), x25519.X25519PrivateKey.generate()
    point = peer.public_key().public_bytes(
        serialization.Encoding.Raw, serialization.PublicFormat.Raw
    )
    shared = peer.exchange(serialization.load_pem_public_key(cli("key", "public", key).stdout))
    agree = ["agree", key, "--peer-hex", point.hex()]
    assert cli(*agree).stdout == shared
    cli(*agree, "--salt-hex", "00ff", "--info", "up", "--hash", "sha384", "--out", "secret")
    expected = HKDF(hashes.SHA384(), 32, b"\x00\xff", b"up").derive(shared)
    assert (tmp_path / "secret").read_bytes() == expected


def test_raw_ciphertext_opens_elsewhere_and_never_loses_its_nonce(cli, new_name, tmp_path):
    key, secret = new_name(), bytes(range(32))
    cli("key", "import", key, "-", "--algorithm", "aes256-gcm", stdin=secret.hex().encode())
    encrypt = ["encrypt", key, "--format", "raw", "--aad", "header"]
    assert cli(*encrypt, stdin=b"hello", status=2).stdout == b""
    sealed = cli(*encrypt, "--nonce-out", "nonce", stdin=b"hello").stdout
    nonce = bytes.fromhex((tmp_path / "nonce").read_text())
    assert AESGCM(secret).decrypt(nonce, sealed, b"header") == b"hello"


def test_a_keys_life(cli, new_name):
    name = new_name()

    def key(*arguments):
        return as_json(cli("--json", "key", arguments[0], name, *arguments[1:]))["key"]

    made = key("create", "Ed25519", "--label", "a=1=2", "--label", "b=[x,y]", "--exportable")
    assert (made["labels"], made["policy"]["exportable"]) == ({"a": "1=2", "b": "[x,y]"}, True)
    changed = key("update", "--remove-label", "a", "--label", "c=", "--rotation-period", "2d")
    assert changed["labels"] == {"b": "[x,y]", "c": ""}
    assert changed["policy"] == made["policy"] | {"rotation_period": "172800s"}
    assert key("update", "--no-exportable", "--rotation-period", "0")["policy"] == made[
        "policy"
    ] | {"exportable": False}
    assert key("rotate", "--staged")["primary_version"] == 1
    cli("key", "rotate", name, "--expected-latest-version", "1", status=6)
    assert key("set-primary", 2)["primary_version"] == 2
    key("disable", 1)
    cli("sign", name, "--version", 1, status=6)
    key("enable", 1)
    assert as_json(cli("sign", name, "--version", 1, "--json"))["version"] == 1
    key("disable", 1)
    cli("key", "destroy", name, 1, status=2)
    key("destroy", 1, "--yes")
    versions = as_json(cli("key", "versions", name, "--json"))["versions"]
    assert [v["state"] for v in versions] == ["VERSION_STATE_ENABLED", "VERSION_STATE_DESTROYED"]
    assert b"--yes" in cli("key", "delete", name, status=2).stderr
    cli("key", "delete", name, "--yes", "--expected-uid", made["uid"])
    cli("key", "get", name, status=3)


def test_a_key_may_be_named_like_a_command(daemon):
    for name in ("list", "verify"):
        daemon.cli("key", "create", name, "ed25519")
        assert len(daemon.cli("sign", name).stdout) == 64
    assert daemon.cli("key", "list", "--names").stdout == b"list\nverify\n"


def test_exit_codes(cli, new_key):
    signer, cipher, mac = new_key("ed25519"), new_key("aes128-gcm"), new_key("hmac-sha256")
    for status, *arguments in [
        (1, "verify", signer, "--signature", "message"),
        (1, "verify-mac", mac, "--mac", "message"),
        (1, "decrypt", cipher, "message"),
        (2,),
        (2, "key"),
        (2, "sing", signer),
        (2, "sign", signer, "missing-file"),
        (2, "sign", signer, "."),
        (2, "sign", signer, "--version"),
        (2, "sign", signer, "--version", "-1"),
        (2, "sign", signer, "--out", ""),
        (2, "sign", signer, "--out", "missing/signature"),
        (2, "verify", signer, "--signature", "-"),
        (2, "verify", signer, "--signature", "message", "--encoding", "hex"),
        (2, "key", "create", "k", "ed25518"),
        (2, "key", "get", os.fsdecode(b"\xff")),
        (2, "health", "--address", "/a/path"),
        (3, "sign", "missing-key"),
        (4, "key", "create", signer, "ed25519"),
        (6, "sign", cipher),
        (7, "health", "--address", "unix:nobody.sock"),
    ]:
        assert cli(*arguments, status=status).stdout == b""
        error = json.loads(cli("--json", *arguments, status=status).stderr)["error"]
        assert all(error[field] for field in ("code", "reason", "message"))


def test_an_empty_address_is_told_both_forms(cli):
    assert b"must be unix:PATH or HOST:PORT" in cli("health", "--address", "", status=2).stderr


def test_output_that_cannot_be_written_is_an_error(shared_daemon):
    for arguments in (["random", 16], ["algorithms"]):
        command = programs.command("mortise", "--address", shared_daemon.address, *arguments)
        with open("/dev/full", "wb") as full:
            assert subprocess.run(command, stdout=full, stderr=subprocess.PIPE).returncode == 8


def test_files_are_replaced_whole_and_secrets_are_private(cli, new_key, tmp_path):
    key, out = new_key("aes256-gcm"), tmp_path / "out"
    cli("encrypt", key, "message", "--out", "sealed", umask=0o022)
    assert stat.S_IMODE((tmp_path / "sealed").stat().st_mode) == 0o644
    out.write_text("old")
    (tmp_path / "link").symlink_to(out)
    cli("decrypt", key, "sealed", "--aad", "other", "--out", "link", status=1)
    assert out.read_text() == "old"
    reply = as_json(cli("decrypt", key, "sealed", "--out", "link", "--json"))
    assert reply == {"plaintext": "", "version": 1}
    assert out.read_bytes() == (tmp_path / "message").read_bytes()
    assert stat.S_IMODE(out.stat().st_mode) == 0o600
    assert sorted(os.listdir()) == ["link", "message", "out", "sealed"]


def test_a_terminal_gets_no_binary_and_no_escape_sequences(shared_daemon, cli, new_key):
    key = new_key("aes256-gcm")
    for plaintext, expected in [(b"plain\n", b"plain"), (b"\x1b[2J", base64.b64encode(b"\x1b[2J"))]:
        cli("encrypt", key, "--out", "sealed", stdin=plaintext)
        status, shown = at_terminal(shared_daemon, "decrypt", key, "sealed")
        assert (status, shown.splitlines()[-1]) == (0, expected)
    status, shown = at_terminal(shared_daemon, "sign", key, "\x1b[2J")
    assert status == 2 and b"\x1b" not in shown and rb"\x1b[2J" in shown


def test_delete_asks_at_a_terminal(shared_daemon, cli, new_key):
    key = new_key("ed25519")
    for answer, status, afterwards in [(b"\n", 10, 0), (b"Yes\n", 0, 3)]:
        result = at_terminal(shared_daemon, "key", "delete", key, prompt=b"[y/N]", answer=answer)
        assert result[0] == status
        cli("key", "get", key, status=afterwards)


def test_passwords_come_from_a_file_or_an_unechoed_prompt(shared_daemon, cli, new_name, tmp_path):
    openssl("genpkey -algorithm ed25519 -aes128 -pass pass:sesame -out locked")
    (tmp_path / "password").write_bytes(b"\xef\xbb\xbfsesame\r\n")
    cli("key", "import", new_name(), "locked", "--password-file", "password")
    cli("key", "import", new_name(), "locked", "--password-file", "message", status=2)
    unattended = cli("key", "import", new_name(), "locked", status=2, start_new_session=True)
    assert b"encrypted" in unattended.stderr and b"--password-file" in unattended.stderr
    status, shown = at_terminal(
        shared_daemon, "key", "import", new_name(), "locked", prompt=b"locked: ", answer=b"sesame\n"
    )
    assert status == 0 and b"sesame" not in shown


@pytest.mark.parametrize("command", ["batch", "pipeline"])
def test_many_operations_are_answered_in_order(cli, client, new_key, command):
    key = new_key("hmac-sha256")
    messages = [base64.b64encode(b"%d" % i).decode() for i in range(1100)]
    lines = [json.dumps({"mac": {"key": {"name": key}, "message": m}}) for m in messages]
    lines[7] = lines[7].replace(key, "missing")
    text = "\ufeff" + "\r\n\r\n".join(lines)
    output = cli(command, stdin=text.encode(), status=3).stdout
    results = [json.loads(line) for line in output.splitlines()]
    assert [i for i, result in enumerate(results) if "error" in result] == [7]
    for i in (0, 1023, 1024, 1099):
        mac = client.Mac(key=key, message=b"%d" % i).mac
        assert base64.b64decode(results[i]["mac"]["mac"]) == mac
    cli(command, stdin=lines[0].replace('"mac"', '"verify_mac"').encode(), status=1)
    assert b"line 2" in cli(command, stdin=b'\n{"sing": {}}', status=2).stderr


def test_32_processes_sign_at_once_and_write_nothing(daemon):
    daemon.cli("key", "create", "shared", "ed25519")
    expected = daemon.cli("sign", "shared", "--json", stdin=b"hi").stdout.strip()
    line = b'{"sign": {"key": {"name": "shared"}, "message": "aGk="}}\n'

    def snapshot():
        return {f: (f.stat().st_mtime_ns, f.read_bytes()) for f in daemon.data_dir.iterdir()}

    before = snapshot()
    with ThreadPoolExecutor(32) as pool:
        outputs = set(pool.map(lambda _: daemon.cli("pipeline", stdin=line * 20).stdout, range(32)))
    assert outputs == {b'{"sign":%s}\n' % expected * 20}
    assert snapshot() == before


def test_wait_outlasts_a_restart(daemon):
    daemon.stop()
    assert b"no daemon answers" in daemon.cli("health", status=7).stderr
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(daemon.cli, "key", "create", "late", "ed25519", "--wait", "60s")
        daemon.start()
        assert b"late" in waiting.result().stdout


def test_a_socket_that_is_not_permitted_is_named(daemon):
    daemon.socket.chmod(0)
    # Root passes by the socket's mode unless it gives up that capability.
    powerless = ["setpriv", "--bounding-set", "-dac_override"] if os.geteuid() == 0 else []
    command = programs.command("mortise", "health", "--address", daemon.address)
    result = subprocess.run([*powerless, *command], capture_output=True)
    assert result.returncode == 5 and b"may not open the socket" in result.stderr


def test_trial_ca_works_with_the_config_that_it_prints(new_daemon, tmp_path):
    config = programs.run("mortise", "trial-ca", "a b").stdout.decode()
    programs.run("mortise", "trial-ca", "a b", status=4)
    programs.run("mortise", "trial-ca", "other", "--client", "hub", "--host", "10.0.0.7")
    openssl("verify -x509_strict -CAfile other/ca.pem -verify_ip 10.0.0.7 other/server.pem")
    assert stat.S_IMODE((tmp_path / "other/hub.key").stat().st_mode) == 0o600

    sign_only = config.replace(":9743", ":0").replace(', "verify"', "")
    daemon = new_daemon(sign_only).init().start()
    daemon.cli("key", "create", "device", "ecdsa-p384")

    def remote(*arguments, ca="a b/ca", cert="a b/client", key=None, **options):
        files = ["--server-ca", f"{ca}.pem", "--client-cert", f"{cert}.pem"]
        files += ["--client-key", f"{key or cert}.key"]
        return daemon.cli(*arguments, "--address", daemon.tls_address, *files, **options)

    remote("sign", "device", "--out", "signature", stdin=LARGE)
    daemon.cli("verify", "device", "--signature", "signature", stdin=LARGE)
    remote("key", "delete", "device", "--yes", status=5)
    remote("health", "--server-name", "localhost")
    remote("health", "--server-name", "elsewhere", status=7)
    assert b"trusts" in remote("health", ca="other/ca", status=7).stderr
    remote("health", cert="other/hub", status=7)
    assert b"other/hub.key is not" in remote("health", key="other/hub", status=2).stderr
