"""The frames of docs/frames.md, and what it takes to begin a connection that carries them."""

import errno
import os
import re
import socket
import struct
from typing import NamedTuple

from grpc import StatusCode

from mortise._attempts import HEALTH_CHECK, not_connected
from mortise.errors import (
    CODES,
    Error,
    FailedPrecondition,
    InvalidArgument,
    ResourceExhausted,
    error_for,
)

GREETING = b"MORTISE\x01"
HEADER = struct.Struct(">IIBBHI")  # Payload length, call id, kind, status, name length, timeout.
CALL, OPEN, MESSAGE, END, CANCEL, RESULT = range(1, 7)
LONGEST_TIMEOUT_MS = 0xFFFF_FFFF
READ_SIZE = 1 << 16
# Neither waits, nor raises SIGPIPE in a program that has restored that signal's default.
SEND_FLAGS = int(socket.MSG_DONTWAIT | socket.MSG_NOSIGNAL)

_LONGEST_PAYLOAD = 4 << 20
_LONGEST_NAME = 255
_LONGEST_SOCKET_PATH = 107
_UPGRADE = "upgrade mortised, or restart it if that is done"


def encode(
    kind: int, call: int, name: bytes = b"", payload: bytes = b"", timeout: float | None = None
) -> bytes:
    milliseconds = 0 if timeout is None else int(min(max(timeout * 1000, 1), LONGEST_TIMEOUT_MS))
    return HEADER.pack(len(payload), call, kind, 0, len(name), milliseconds) + name + payload


# A connection carries no call until this is answered. So a daemon that is older, is stopping or has
# no room for the connection never leaves the outcome of a change in doubt.
HELLO = GREETING + encode(CALL, 1, HEALTH_CHECK.name)


class Frame(NamedTuple):
    kind: int
    call: int
    status: int
    name: bytes
    payload: bytes

    def error(self) -> Error:
        message, reason = self.payload.decode(errors="replace"), self.name.decode(errors="replace")
        return error_for(CODES.get(self.status, StatusCode.UNKNOWN), message, reason)


class Parser:
    """Takes what a daemon sends. Raises ConnectionError if that ends, or breaks the rules."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._greeted = False
        self.unparsed = bytearray()

    def feed(self, data: bytes) -> None:
        if not data:
            raise ConnectionError("the daemon closed it")
        self.unparsed += data
        if self._greeted:
            return
        if not GREETING.startswith(self.unparsed[: len(GREETING)]):
            newer = self.unparsed.startswith(GREETING[:-1]) and self.unparsed[7] > GREETING[7]
            problem = "newer than this client: upgrade the client"
            if not newer:
                problem = f"older than this client: {_UPGRADE}"
            raise FailedPrecondition(f"the daemon at {self._address} is {problem}", "WRONG_VERSION")
        if len(self.unparsed) >= len(GREETING):
            del self.unparsed[: len(GREETING)]
            self._greeted = True

    def take(self) -> Frame | None:
        """The next frame, once all of it has come."""
        unparsed = self.unparsed
        if len(unparsed) < HEADER.size:
            return None
        size, call, kind, status, name_size, timeout = HEADER.unpack_from(unparsed)
        if size > _LONGEST_PAYLOAD or name_size > _LONGEST_NAME:
            raise ConnectionError("the daemon sent a frame that is too long")
        if (
            timeout
            or (name_size and not status)
            or (kind != RESULT and (kind != MESSAGE or status))
        ):
            raise ConnectionError("the daemon sent a frame of an unknown form")
        start = HEADER.size + name_size
        end = start + size
        if len(unparsed) < end:
            return None
        name, payload = bytes(unparsed[HEADER.size : start]), bytes(unparsed[start:end])
        del unparsed[:end]
        if call == 0:
            raise ConnectionError(f"the daemon refused a frame: {payload.decode(errors='replace')}")
        return Frame(kind, call, status, name, payload)

    def failure_to_begin(self, cause: OSError) -> Error:
        """The error for a connection that ended before HELLO was answered."""
        detail = str(cause)
        if not self._greeted:
            detail += f", with no greeting. If the daemon is older than this client, {_UPGRADE}"
        return not_connected(self._address, detail, 0)


def unexpected_frame() -> ConnectionError:
    return ConnectionError("the daemon sent a frame that no call waits for")


def require_admitted(answer: Frame) -> None:
    """Judges the answer to HELLO."""
    if answer.call != 1 or answer.kind != RESULT:
        raise unexpected_frame()
    if answer.name == b"OVERLOADED":
        raise answer.error()


def stream_message(frame: Frame) -> bytes | None:
    """The payload of a stream's frame, or None at its good end."""
    if frame.call != 1:
        raise unexpected_frame()
    if frame.status:
        raise frame.error()
    return frame.payload if frame.kind == MESSAGE else None


def socket_path(address: str) -> str | None:
    """None if the address is not that of a Unix socket."""
    path = address.removeprefix("unix:")
    if path in ("", address):
        return None
    # The absolute path outlasts a change of folder, but only the given one may fit.
    for form in (os.path.abspath(re.sub("^/+", "/", path)), path):
        if len(os.fsencode(form)) <= _LONGEST_SOCKET_PATH:
            return form
    raise InvalidArgument(
        f"the socket's path is longer than {_LONGEST_SOCKET_PATH} bytes: make a link to {path}"
    )


def connect(address: str, path: str) -> socket.socket:
    """Gives a non-blocking socket. A Unix socket connects or fails at once."""
    connection = None
    try:
        connection = socket.socket(socket.AF_UNIX)
        connection.setblocking(False)
        connection.connect(path)
    except OSError as cause:
        if connection:
            connection.close()
        if cause.errno == errno.EAGAIN:
            message = f"too many connections are waiting at {address}"
            raise ResourceExhausted(message, "OVERLOADED") from None
        raise not_connected(address, str(cause), cause.errno or 0) from None
    return connection
