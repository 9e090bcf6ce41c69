"""A software TPM of the test's own, on a Unix socket."""

import re
import socket
import struct
import subprocess
from pathlib import Path

from harness.daemon import listens, wait_until
from harness.programs import PATIENCE

OWNER, STORAGE_KEY = 0x40000001, 0x81000001
_NO_LOCK_OUT = 0x400


def _sized(data: bytes) -> bytes:
    return struct.pack(">H", len(data)) + data


def _storage_template(kind: str, lock_out: bool) -> bytes:
    """`rsa` and `ecc` are the TCG's two. `bare-ecc` leaves the unique field empty."""
    attributes = 0x30072 | (0 if lock_out else _NO_LOCK_OUT)
    # SHA-256, no policy, AES-128 in CFB mode, and no scheme.
    shared = struct.pack(">HIHHHHH", 0x0B, attributes, 0, 0x06, 128, 0x43, 0x10)
    if kind == "rsa":
        return b"\x00\x01" + shared + struct.pack(">HI", 2048, 0) + _sized(bytes(256))
    coordinate = _sized(bytes({"ecc": 32, "bare-ecc": 0}[kind]))
    return b"\x00\x23" + shared + struct.pack(">HH", 0x03, 0x10) + 2 * coordinate


class SoftwareTpm:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._owner_password = b""
        self._socket = folder / "tpm"
        self.tcti = f"swtpm:path={self._socket}"
        self.start()

    def start(self) -> None:
        """As at power-on: it keeps its seeds, and its PCRs start afresh."""
        control = self._folder / "tpm.ctrl"
        for stale in (self._socket, control):
            stale.unlink(missing_ok=True)
        self._process = subprocess.Popen(
            [
                *("swtpm", "socket", "--tpm2", "--flags", "not-need-init,startup-clear"),
                *("--tpmstate", f"dir={self._folder}"),
                *("--server", f"type=unixio,path={self._socket}"),
                *("--ctrl", f"type=unixio,path={control}"),
                *("--log", f"file={self._folder / 'log'},level=2"),
            ]
        )
        wait_until(lambda: listens(self._socket) and listens(control))

    def close(self) -> None:
        self._process.kill()
        self._process.wait(PATIENCE)

    def _run(self, code: int, *handles: int, password: bytes | None, body: bytes = b"") -> bytes:
        """Runs a command, which must succeed. Returns the response without its header."""
        command = struct.pack(f">{1 + len(handles)}I", code, *handles)
        if password is not None:
            session = struct.pack(">IHB", 0x40000009, 0, 0) + _sized(password)
            command += struct.pack(">I", len(session)) + session
        command += body
        tag = 0x8001 if password is None else 0x8002
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(PATIENCE)
            connection.connect(str(self._socket))
            connection.sendall(struct.pack(">HI", tag, 6 + len(command)) + command)
            response = connection.recv(4096)
        assert response[6:10] == bytes(4), response.hex()
        return response[10:]

    def extend(self, *pcrs: int) -> None:
        """Measures the same thing into each of these PCRs of the SHA-256 bank."""
        for pcr in pcrs:
            self._run(0x182, pcr, password=b"", body=struct.pack(">IH", 1, 0x0B) + bytes(range(32)))

    def drop_sha256_bank(self) -> None:
        """TPM2_PCR_Allocate, and the restart that it needs."""
        self._run(0x12B, 0x4000000C, password=b"", body=struct.pack(">IHB3x", 1, 0x0B, 3))
        self.close()
        self.start()

    def set_owner_password(self, password: bytes) -> None:
        self._run(0x129, OWNER, password=self._owner_password, body=_sized(password))
        self._owner_password = password

    def make_storage_key(self, kind: str, password: bytes = b"") -> None:
        """Puts one at 0x81000001. With a password, it is subject to the lock-out."""
        template = _storage_template(kind, lock_out=bool(password))
        body = _sized(_sized(password) + _sized(b"")) + _sized(template) + bytes(6)
        made = self._run(0x131, OWNER, password=self._owner_password, body=body)[:4]
        place = struct.pack(">I", STORAGE_KEY)
        self._run(0x120, OWNER, int.from_bytes(made), password=self._owner_password, body=place)
        self._run(0x165, password=None, body=made)

    def remove_storage_key(self) -> None:
        place = struct.pack(">I", STORAGE_KEY)
        self._run(0x120, OWNER, STORAGE_KEY, password=self._owner_password, body=place)

    def _capability(self, kind: int, first: int, count: int) -> list[int]:
        listed = self._run(0x17A, password=None, body=struct.pack(">III", kind, first, count))[9:]
        return [word for (word,) in struct.iter_unpack(">I", listed)]

    def persistent_handles(self) -> list[int]:
        return self._capability(1, 0x81000000, 16)

    def indexes(self) -> list[int]:
        return self._capability(1, 0x01000000, 16)

    def define_index(self, index: int, attributes: int = 0x2040004, policy: bytes = b"") -> None:
        """One of 24 bytes without a password, as another user of the TPM would make and fill it."""
        public = struct.pack(">IHI", index, 0x0B, attributes) + _sized(policy) + b"\0\x18"
        self._run(0x12A, OWNER, password=self._owner_password, body=_sized(b"") + _sized(public))
        self.write_index(index, bytes(24))

    def write_index(self, index: int, value: bytes) -> None:
        self._run(0x137, index, index, password=b"", body=_sized(value) + bytes(2))

    def remove_index(self, index: int) -> None:
        self._run(0x122, OWNER, index, password=self._owner_password)

    def clear(self) -> None:
        """TPM2_Clear: the owner's seed, keys and indexes are gone."""
        self._run(0x126, 0x4000000C, password=b"")
        self._owner_password = b""

    def leave_sessions(self) -> None:
        """Fills the room for sessions, as processes do that are killed."""
        body = _sized(bytes(16)) + _sized(b"") + struct.pack(">BHH", 0, 0x10, 0x0B)
        for _ in range(self._capability(6, 0x204, 1)[1]):
            self._run(0x176, 0x40000007, 0x40000007, password=None, body=body)

    def writes(self) -> int:
        """How many TPM2_NV_Write commands it has had."""
        log = (self._folder / "log").read_text()
        return len(re.findall(r"(?m)^ ?80 02 00 00 .. .. 00 00 01 37 ", log))

    def failed_passwords(self) -> int:
        """The count that leads to the lock-out."""
        return self._capability(6, 0x20E, 1)[1]

    def traffic(self) -> bytes:
        """Every command and response so far."""
        log = (self._folder / "log").read_text()
        return bytes.fromhex("".join(re.findall(r"^ ?((?:[0-9A-F]{2} ?)+)$", log, re.MULTILINE)))
