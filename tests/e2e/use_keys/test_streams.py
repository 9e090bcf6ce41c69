"""mortise encrypt and decrypt on files of any size."""

import json
import os
import random
import subprocess

import pytest
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from harness import programs

MAGIC, CHUNK, SEALED_CHUNK = b"MORTISE-STREAM", 1 << 16, (1 << 16) + 16
LARGEST_ENVELOPE = (4 << 20) - 4096
DATA = random.Random(1).randbytes(LARGEST_ENVELOPE + 1)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def split(stream):
    """The header, and the chunks."""
    end = len(MAGIC) + 3 + int.from_bytes(stream[len(MAGIC) + 1 : len(MAGIC) + 3], "big")
    return stream[:end], [
        stream[i : i + SEALED_CHUNK] for i in range(end, len(stream), SEALED_CHUNK)
    ]


@pytest.mark.parametrize("size", [0, 1, CHUNK - 1, CHUNK, CHUNK + 1, 3 * CHUNK])
def test_another_library_opens_a_stream_from_the_manual(size, cli, client, new_key):
    key = new_key("aes256-gcm")
    stream = cli("encrypt", key, "--format", "stream", "--aad", "a", stdin=DATA[:size]).stdout
    header, chunks = split(stream)
    assert header.startswith(MAGIC + b"\x01") and len(chunks) == size // CHUNK + 1
    data_key = client.Decrypt(key=key, ciphertext=header[len(MAGIC) + 3 :]).plaintext
    cipher = ChaCha20Poly1305(HKDF(SHA256(), 32, None, b"mortise stream 1a").derive(data_key))
    opened = [
        cipher.decrypt(i.to_bytes(11, "big") + bytes([i == len(chunks) - 1]), chunk, None)
        for i, chunk in enumerate(chunks)
    ]
    assert b"".join(opened) == DATA[:size] == cli("decrypt", key, "--aad", "a", stdin=stream).stdout


@pytest.mark.parametrize(
    ("algorithm", "size", "is_stream"),
    [
        ("aes256-gcm", LARGEST_ENVELOPE, False),
        ("aes256-gcm", LARGEST_ENVELOPE + 1, True),
        ("hpke-x25519", LARGEST_ENVELOPE + 1, True),
        ("rsa-decrypt-2048", 190, False),
        ("rsa-decrypt-2048", 191, True),
        ("aes256-kw", 5, True),
    ],
)
def test_what_fits_no_envelope_becomes_a_stream(algorithm, size, is_stream, cli, client, new_key):
    key = new_key(algorithm)
    sealed = cli("encrypt", key, stdin=DATA[:size]).stdout
    assert sealed.startswith(MAGIC) == is_stream
    if algorithm != "rsa-decrypt-2048":
        client.RotateKey(name=key)
    assert cli("decrypt", key, stdin=sealed).stdout == DATA[:size]


def test_damage_is_found_and_leaves_the_old_output(cli, new_key, tmp_path):
    key = new_key("chacha20-poly1305")
    encrypt = ["encrypt", key, "--format", "stream"]
    stream, other = (cli(*encrypt, stdin=DATA[: 2 * CHUNK + 9]).stdout for _ in range(2))
    header, (a, b, c) = split(stream)
    damaged = [
        header + body for body in (b"", a, a + b, b + a + c, a + c, a + a + b + c, a + b + c + c)
    ]
    damaged += [header + a + split(other)[1][1] + c, split(other)[0] + a + b + c, stream + b"\n"]
    damaged += [stream[:cut] for cut in (0, 5, 15, 20, len(header) + 15, CHUNK, len(stream) - 1)]
    for at in (0, 16, 30, len(header), len(stream) - 1):
        damaged.append(stream[:at] + bytes([stream[at] ^ 1]) + stream[at + 1 :])
    (tmp_path / "out").write_text("old")
    for each in damaged:
        cli("decrypt", key, "--out", "out", stdin=each, status=1)
    assert (
        b"--aad" in cli("decrypt", key, "--aad", "x", "--out", "new", stdin=stream, status=1).stderr
    )
    assert os.listdir() == ["out"] and (tmp_path / "out").read_text() == "old"

    cut = cli("decrypt", key, stdin=header + a + b, status=1)
    assert cut.stdout == DATA[: 2 * CHUNK] and b"cut short, after 131072 bytes" in cut.stderr
    newer = MAGIC + b"\x02" + stream[len(MAGIC) + 1 :]
    assert b"format 2" in cli("decrypt", key, stdin=newer, status=6).stderr


def test_a_killed_command_leaves_no_piece(cli, shared_daemon, new_key):
    try:
        os.close(os.open(".", os.O_TMPFILE | os.O_WRONLY))
    except OSError:
        pytest.skip("this file system has no files without names")
    key = new_key("aes256-gcm")
    stream = cli("encrypt", key, stdin=DATA).stdout
    command = programs.command("mortise", "--address", shared_daemon.address, "decrypt", key)
    with subprocess.Popen([*command, "--out", "out"], stdin=subprocess.PIPE) as process:
        process.stdin.write(stream[:-100])  # Returns once most of it has been read.
        process.stdin.flush()
        process.kill()
    assert os.listdir() == []


def test_memory_does_not_grow_with_the_file(shared_daemon, new_key):
    key, size = new_key("aes256-gcm"), 128 << 20
    mortise = programs.command("mortise", "--address", shared_daemon.address)
    pipe = subprocess.PIPE

    def peak(process):
        with open(f"/proc/{process.pid}/status") as status:
            return next(int(line.split()[1]) << 10 for line in status if line.startswith("VmHWM"))

    with (
        subprocess.Popen([*mortise, "encrypt", key], stdin=pipe, stdout=pipe) as encrypt,
        subprocess.Popen([*mortise, "decrypt", key], stdin=encrypt.stdout, stdout=pipe) as decrypt,
        subprocess.Popen(["wc", "-c"], stdin=decrypt.stdout, stdout=pipe) as count,
    ):
        peaks = []
        for _ in range(8):
            encrypt.stdin.write(bytes(size // 8))
            peaks.append(peak(encrypt) + peak(decrypt))
        encrypt.stdin.close()
        assert int(count.stdout.read()) == size
    assert (encrypt.returncode, decrypt.returncode) == (0, 0)
    assert peaks[-1] - peaks[0] < size // 8


def test_progress_and_other_options(cli, new_key, tmp_path):
    key = new_key("aes256-gcm")
    (tmp_path / "file").write_bytes(DATA)
    assert cli("encrypt", key, "file", "--out", "sealed").stderr == b""
    done = cli("decrypt", key, "sealed", "--out", "file", "--progress", "--json")
    assert b"decrypted 4.0 MiB of 4.0 (100%)" in done.stderr
    assert json.loads(done.stdout) == {
        "format": "stream",
        "version": 1,
        "plaintext_bytes": len(DATA),
    }
    assert (tmp_path / "file").read_bytes() == DATA
    for option, saying in [
        ("--json", b"--out"),
        ("--encoding=hex", b"binary"),
        ("--format=envelope", b"4"),
    ]:
        result = cli("encrypt", key, "file", option, status=None)
        assert result.returncode != 0 and result.stdout == b"" and saying in result.stderr
    cli("encrypt", key, "file", "--out", "/dev/full", status=8)
