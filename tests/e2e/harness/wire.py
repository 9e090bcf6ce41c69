"""gRPC and frames as bytes on a socket, for callers that do what no client library would."""

import collections
import contextlib
import fcntl
import socket
import termios
from dataclasses import dataclass
from typing import Any

from harness import frames

_DATA, _HEADERS, _RESET, _SETTINGS, _PING, _GO_AWAY, _WINDOW_UPDATE = 0, 1, 3, 4, 6, 7, 8
_END_STREAM, _ACK, _END_HEADERS = 1, 1, 4
_INITIAL_WINDOW_SETTING, _FIRST_WINDOW, _MAX_FRAME = 4, 65535, 16384


def _frame(kind: int, flags: int, stream: int, payload: bytes) -> bytes:
    return len(payload).to_bytes(3) + bytes([kind, flags]) + stream.to_bytes(4) + payload


_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + _frame(_SETTINGS, 0, 0, b"")


def _headers(stream: int, path: str) -> bytes:
    fields = {":method": "POST", ":scheme": "http", ":path": path, ":authority": "localhost"}
    fields |= {"content-type": "application/grpc", "te": "trailers"}
    block = "".join(f"\0{chr(len(k))}{k}{chr(len(v))}{v}" for k, v in fields.items()).encode()
    return _frame(_HEADERS, _END_HEADERS, stream, block)


def message_on_the_wire(request: Any) -> bytes:
    body = request.SerializeToString()
    return b"\0" + len(body).to_bytes(4) + body


def one_call_on_the_wire(path: str, request: Any, transport: str = "grpc") -> bytes:
    """A whole connection's worth of bytes, so that the sender can leave at once."""
    if transport == "frames":
        call = frames.Frame(frames.CALL, 1, path, request.SerializeToString())
        return frames.GREETING + bytes(call)
    data = _frame(_DATA, _END_STREAM, 1, message_on_the_wire(request))
    return _GREETING + _headers(1, path) + data


@dataclass
class _Upload:
    rest: memoryview
    ends: bool
    credit: int = 0  # The stream's window, less the initial one.


class RawCaller:
    """One connection that obeys flow control, and can stop anywhere in a message. It never waits.

    `sent` counts the bytes of messages, and `cancelled` the calls that the daemon ended before it
    had their whole request. It gives the daemon no window for replies beyond the first.
    """

    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        connection.setblocking(False)
        self.open, self.sent, self.cancelled = True, 0, 0
        self._outgoing, self._incoming = bytearray(_GREETING), bytearray()
        self._window = self._initial_window = _FIRST_WINDOW
        self._uploads: dict[int, _Upload] = {}
        self._next_stream = 1

    @property
    def sending(self) -> bool:
        return self.open and bool(self._uploads or self._outgoing)

    @property
    def heard(self) -> bool:
        """Whether the daemon has read all that there is to send, or has hung up."""
        unread = any(fcntl.ioctl(self.connection, termios.TIOCOUTQ, bytes(4)))
        return not self.open or not (self.sending or unread)

    def call(self, path: str, message: bytes, length: int) -> None:
        """Begins a call that sends only the first `length` bytes of the message."""
        self._outgoing += _headers(self._next_stream, path)
        upload = _Upload(memoryview(message)[:length], ends=length == len(message))
        self._uploads[self._next_stream] = upload
        self._next_stream += 2

    def advance(self) -> None:
        try:
            with contextlib.suppress(BlockingIOError):
                self._receive()
            self._fill()
            with contextlib.suppress(BlockingIOError):
                del self._outgoing[: self.connection.send(self._outgoing)]
        except ConnectionError:
            self.open = False

    def _fill(self) -> None:
        for stream, upload in list(self._uploads.items()):
            while upload.rest and len(self._outgoing) < 16 * _MAX_FRAME:
                room = min(self._window, self._initial_window + upload.credit, _MAX_FRAME)
                if room <= 0:
                    break
                piece, upload.rest = bytes(upload.rest[:room]), upload.rest[room:]
                flags = _END_STREAM if upload.ends and not upload.rest else 0
                self._outgoing += _frame(_DATA, flags, stream, piece)
                self._window -= len(piece)
                upload.credit -= len(piece)
                self.sent += len(piece)
            if not upload.rest:
                del self._uploads[stream]

    def _receive(self) -> None:
        received = self.connection.recv(1 << 20)
        self.open &= bool(received)
        data = self._incoming
        data += received
        while len(data) >= (end := 9 + int.from_bytes(data[:3])):
            self._take_frame(data[3], data[4], int.from_bytes(data[5:9]), bytes(data[9:end]))
            del data[:end]

    def _take_frame(self, kind: int, flags: int, stream: int, payload: bytes) -> None:
        if kind == _SETTINGS and not flags & _ACK:
            for at in range(0, len(payload), 6):
                if int.from_bytes(payload[at : at + 2]) == _INITIAL_WINDOW_SETTING:
                    self._initial_window = int.from_bytes(payload[at + 2 : at + 6])
            self._outgoing += _frame(_SETTINGS, _ACK, 0, b"")
        elif kind == _PING and not flags & _ACK:
            self._outgoing += _frame(_PING, _ACK, 0, payload)
        elif kind == _WINDOW_UPDATE and stream == 0:
            self._window += int.from_bytes(payload)
        elif kind == _WINDOW_UPDATE and stream in self._uploads:
            self._uploads[stream].credit += int.from_bytes(payload)
        elif kind == _RESET:
            self.cancelled += 1
            self._uploads.pop(stream, None)
        elif kind == _GO_AWAY:
            self.open = False


class RawFrameCaller:
    """The same over frames, where a message that stops holds up all after it. It reads nothing."""

    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        connection.setblocking(False)
        self.open, self.sent, self.cancelled = True, 0, 0
        self._outgoing = collections.deque([memoryview(frames.GREETING)])
        self._calls = 0

    @property
    def sending(self) -> bool:
        return self.open and bool(self._outgoing)

    def call(self, path: str, message: bytes, length: int) -> None:
        """`message` and `length` are as for gRPC, whose prefix is left out here."""
        self._calls += 1
        kind, head = frames.CALL, b""
        if path.endswith(("Pipeline", "Watch", "ServerReflectionInfo")):
            head = bytes(frames.Frame(frames.OPEN, self._calls, path))
            kind, path = frames.MESSAGE, ""
        head += frames.HEADER.pack(len(message) - 5, self._calls, kind, 0, len(path), 0)
        self._outgoing += memoryview(head + path.encode()), memoryview(message)[5:length]

    def advance(self) -> None:
        try:
            while self._outgoing:
                self.sent += (count := self.connection.send(self._outgoing[0]))
                self._outgoing[0] = self._outgoing[0][count:]
                if not self._outgoing[0]:
                    self._outgoing.popleft()
        except BlockingIOError:
            pass
        except ConnectionError:
            self.open = False


RAW_CALLERS = {"grpc": RawCaller, "frames": RawFrameCaller}
