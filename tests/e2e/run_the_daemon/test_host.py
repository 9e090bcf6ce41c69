"""What the daemon asks of its machine: random numbers, locked memory, and constant time."""

import os
import re
import resource
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ed25519
from cryptography.hazmat.primitives.serialization import Encoding

from harness import mpin, programs
from harness.access import needs_root
from harness.keys import pkcs8

KIB = 1024

native_only = pytest.mark.skipif(
    bool(programs.EMULATOR) or b"san_init" in (programs.BIN / "mortised").read_bytes(),
    reason="a sanitizer ignores mlock and maps terabytes, and an emulator has memory of its own",
)


def limited_to(soft, hard=None):
    """A command prefix. Root could lock any amount, so it loses that capability."""
    without_capability = ["setpriv", "--bounding-set=-ipc_lock", "--inh-caps=-ipc_lock"]
    limit = f"--memlock={soft}:{soft if hard is None else hard}"
    return [*(without_capability if os.geteuid() == 0 else []), "prlimit", limit]


def run_limited(limit, *arguments):
    command = [*limited_to(limit), *programs.command("mortised", *arguments)]
    return subprocess.run(
        command, env=programs.environment(), capture_output=True, text=True, timeout=60
    )


def assert_all_locked(daemon):
    assert daemon.metric("mortise_key_memory_bytes", state="unlocked") == 0
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    by_kernel = int(re.search(r"VmLck:\s+(\d+) kB", status)[1]) * KIB
    assert 0 < daemon.metric("mortise_key_memory_bytes", state="locked") <= by_kernel


@needs_root
@native_only
def test_no_snapshot_holds_the_random_numbers_that_come_after_it(new_daemon):
    daemon = new_daemon("threads = 1").init().start()
    client = daemon.client
    client.CreateKey(name="data", algorithm="aes256-gcm")

    def draw():
        return {
            "random": client.GenerateRandom(length=32).random,
            "data key": client.GenerateDataKey(key="data").plaintext,
            "nonce": client.Encrypt(key="data").ciphertext[5:17],
        }

    before = draw()
    process = Path(f"/proc/{daemon.process.pid}")
    regions = re.findall(r"(?m)^(\w+)-(\w+) rw", (process / "maps").read_text())
    with (process / "mem").open("rb", buffering=0) as memory:
        spans = ((int(start, 16), int(end, 16)) for start, end in regions)
        image = [os.pread(memory.fileno(), end - start, start) for start, end in spans]
    assert before != (after := draw())
    assert any(bytes(daemon.socket) in region for region in image)
    assert not [what for what, drawn in after.items() if any(drawn in region for region in image)]


@native_only
def test_with_64_kib_every_key_stays_locked_in_a_smaller_cache(new_daemon, tmp_path):
    daemon = new_daemon().init().start(prefix=limited_to(64 * KIB))
    client = daemon.client
    names = [f"key-{number}" for number in range(300)]
    for number, name in enumerate(names):
        policy = {"lifetime": {"seconds": 600}} if number % 3 == 0 else {}
        client.CreateKey(name=name, algorithm="ecdsa-p256", policy=policy)
    client.CreateKey(name="rsa", algorithm="rsa-sign-2048")
    users = [mpin.new_realm(client, f"realm-{number}") for number in range(3)]

    def sign(name):
        signature = client.Sign(key=name, message=b"m").signature
        assert client.Verify(key=name, message=b"m", signature=signature).valid

    for name in [*names, "rsa"]:
        sign(name)
    assert [user.log_in(client) for user in users] == ["ACCEPTED"] * 3
    assert_all_locked(daemon)
    assert 16 < daemon.metric("mortise_cache_versions") < len(names)
    assert daemon.logs().count("fewer keys stay cached") == 1

    (tmp_path / "pass").write_text("correct horse")
    secret = ("--passphrase-file", tmp_path / "pass")
    daemon.cli("backup", "--out", tmp_path / "backup", *secret)
    assert (tmp_path / "backup").stat().st_size > 48 * KIB
    client.RotateRootKey()
    assert "mortise_key_memory_overflows_total 0" in daemon.metrics()

    with ThreadPoolExecutor(16) as threads:
        list(threads.map(sign, [name for some in names[:60] for name in (some, "rsa")]))
    assert_all_locked(daemon)

    box = new_daemon()
    restored = run_limited(64 * KIB, "--restore", tmp_path / "backup", *secret, *box.store_flags)
    assert restored.returncode == 0 and "swapped" not in restored.stderr, restored.stderr
    assert box.start().metric("mortise_keys") == 204


@native_only
def test_a_record_too_large_to_lock_is_served_and_reported(new_daemon, tmp_path):
    daemon = new_daemon().init().start(prefix=limited_to(64 * KIB))
    client = daemon.client
    key = ed25519.Ed25519PrivateKey.generate()
    client.ImportKey(name="tls", algorithm="ed25519", encoded=pkcs8(key))
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "box")])
    padding = x509.UnrecognizedExtension(x509.ObjectIdentifier("2.999.1"), bytes(62 * KIB))
    builder = x509.CertificateBuilder(
        name, name, key.public_key(), 1, datetime(2020, 1, 1), datetime(2200, 1, 1)
    )
    der = builder.add_extension(padding, False).sign(key, None).public_bytes(Encoding.DER)
    client.SetCertificateChain(key="tls", chain=der)
    assert daemon.metric("mortise_key_memory_overflows_total") > 0
    assert "memory that can be swapped out. RLIMIT_MEMLOCK is 64 KiB" in daemon.logs()
    assert_all_locked(daemon)

    # A restore would put many keys at once into such memory, so it refuses.
    (tmp_path / "pass").write_text("correct horse")
    secret = ("--passphrase-file", tmp_path / "pass")
    daemon.cli("backup", "--out", tmp_path / "backup", *secret)
    restore = ("--restore", tmp_path / "backup", *secret, *new_daemon().store_flags)
    refusal = run_limited(64 * KIB, *restore)
    assert refusal.returncode == 1 and "LimitMEMLOCK" in refusal.stderr, refusal.stderr
    programs.run("mortised", *restore)


@native_only
def test_with_less_the_daemon_says_why_it_cannot_serve(new_daemon):
    daemon = new_daemon()
    refusal = run_limited(16 * KIB, "--init", *daemon.store_flags)
    assert refusal.returncode == 1 and "RLIMIT_MEMLOCK is 16 KiB" in refusal.stderr
    assert not daemon.key_file.exists()
    with pytest.raises(AssertionError, match="RLIMIT_MEMLOCK is 0 KiB"):
        daemon.init().start(prefix=limited_to(0))
    daemon.process = None


@native_only
def test_a_low_soft_limit_is_raised(new_daemon):
    hard = resource.getrlimit(resource.RLIMIT_MEMLOCK)[1]
    assert_all_locked(new_daemon().init().start(prefix=limited_to(0, hard)))


@pytest.mark.smoke
@pytest.mark.skipif("qemu-aarch64" not in programs.EMULATOR, reason="needs the emulator of ARM64")
def test_every_thread_runs_with_dit(new_daemon, tmp_path, monkeypatch):
    source, reporter = Path(__file__).with_name("thread_timing.c"), tmp_path / "reporter.so"
    subprocess.run(
        ["aarch64-linux-gnu-gcc", "-shared", "-fPIC", "-o", reporter, source], check=True
    )
    daemon = new_daemon().init()
    emulator = [*programs.EMULATOR, "-cpu", "max", "-E", f"LD_PRELOAD={reporter}"]
    monkeypatch.setattr(programs, "EMULATOR", emulator)
    daemon.start(env={"MORTISE_PORTABLE": 1})
    daemon.client.CreateKey(name="key", algorithm="ed25519")
    daemon.stop()
    assert "thread with DIT" in daemon.logs() and "thread without DIT" not in daemon.logs()
