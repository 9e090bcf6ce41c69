"""The frames of docs/frames.md, written from that page alone, behind the face of a gRPC channel."""

import concurrent.futures
import contextlib
import itertools
import queue
import socket
import struct
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import grpc

GREETING = b"MORTISE\x01"
CALL, OPEN, MESSAGE, END, CANCEL, RESULT = range(1, 7)
HEADER = struct.Struct(">IIBBHI")
_CODES = {code.value[0]: code for code in grpc.StatusCode}


class Frame(NamedTuple):
    kind: int
    call: int
    name: str = ""
    payload: bytes = b""
    status: int = 0
    timeout_ms: int = 0

    def __bytes__(self) -> bytes:
        name = self.name.encode()
        sizes = len(self.payload), self.call, self.kind, self.status, len(name), self.timeout_ms
        return HEADER.pack(*sizes) + name + self.payload


def frames_from(connection: socket.socket) -> Iterator[Frame]:
    """What the daemon sends after its greeting, until it hangs up."""
    with contextlib.suppress(ConnectionError), connection.makefile("rb") as source:
        if (greeting := source.read(len(GREETING))) != GREETING:
            assert not greeting
            return
        while len(header := source.read(HEADER.size)) == HEADER.size:
            size, call, kind, status, name_size, timeout = HEADER.unpack(header)
            name, payload = source.read(name_size).decode(), source.read(size)
            if len(payload) == size:
                yield Frame(kind, call, name, payload, status, timeout)


class FrameError(grpc.RpcError):
    def __init__(self, code: grpc.StatusCode, details: str, reason: str = "") -> None:
        super().__init__(code, details, reason)

    def code(self) -> grpc.StatusCode:
        return self.args[0]

    def details(self) -> str:
        return self.args[1]

    def trailing_metadata(self) -> list[tuple[str, str]]:
        return [("mortise-reason", self.args[2])] if self.args[2] else []


class _Link:
    """One connection, and a thread that passes each frame to its call."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection, self._lock = connection, threading.Lock()
        self._ids = itertools.count(1)
        self._waiting: dict[int, Callable[[Frame], None]] = {}
        self.open = True
        self.send(GREETING)
        threading.Thread(target=self._read, daemon=True).start()

    def begin(self, kind: int, path: str, request: bytes, timeout: Any, take: Any) -> int:
        self._waiting[call := next(self._ids)] = take
        self.send(Frame(kind, call, path, request, timeout_ms=round(1000 * (timeout or 0))))
        if not self.open:
            self._fail_all()
        return call

    def send(self, frame: Frame | bytes) -> None:
        with self._lock, contextlib.suppress(OSError):
            self._connection.sendall(bytes(frame))

    def _read(self) -> None:
        for frame in frames_from(self._connection):
            find = self._waiting.pop if frame.kind == RESULT else self._waiting.get
            find(frame.call)(frame)
        self.open = False
        self._fail_all()
        with self._lock:
            self._connection.close()

    def _fail_all(self) -> None:
        unavailable = grpc.StatusCode.UNAVAILABLE.value[0]
        with contextlib.suppress(KeyError):
            while True:
                self._waiting.popitem()[1](Frame(RESULT, 0, "", b"hung up", unavailable))

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._connection.shutdown(socket.SHUT_RDWR)


def _error_of(frame: Frame) -> FrameError:
    return FrameError(_CODES[frame.status], frame.payload.decode(), frame.name)


class _Answer(concurrent.futures.Future):
    def __init__(self, link: _Link, path: str, request: bytes, timeout: Any, decode: Any) -> None:
        super().__init__()
        self._link, self._decode, self._timeout = link, decode, timeout
        self._call = link.begin(CALL, path, request, timeout, self._take)

    def _take(self, frame: Frame) -> None:
        if frame.status:
            self.set_exception(_error_of(frame))
        else:
            self.set_result(self._decode(frame.payload))

    def cancel(self) -> bool:
        self._link.send(Frame(CANCEL, self._call))
        return True

    def code(self) -> grpc.StatusCode:
        """When the time is up it sends no CANCEL, so the daemon must go by the timeout."""
        try:
            error = self.exception(self._timeout)
        except TimeoutError:
            return grpc.StatusCode.DEADLINE_EXCEEDED
        return error.code() if error else grpc.StatusCode.OK


class _Stream:
    def __init__(self, link: _Link, path: str, requests: Iterable[bytes], decode: Any) -> None:
        self._link, self._decode = link, decode
        self._frames: queue.SimpleQueue[Frame] = queue.SimpleQueue()
        self._call = link.begin(OPEN, path, b"", None, self._frames.put)
        threading.Thread(target=self._write, args=(requests,), daemon=True).start()

    def _write(self, requests: Iterable[bytes]) -> None:
        for request in requests:
            self._link.send(Frame(MESSAGE, self._call, payload=request))
        self._link.send(Frame(END, self._call))

    def __iter__(self) -> "_Stream":
        return self

    def __next__(self) -> Any:
        frame = self._frames.get(timeout=300)
        if frame.kind == RESULT:
            raise _error_of(frame) if frame.status else StopIteration
        return self._decode(frame.payload)

    def cancel(self) -> None:
        self._link.send(Frame(CANCEL, self._call))


class FrameChannel:
    """Calls and streams share one connection, which is made again if the daemon has closed it."""

    def __init__(self, address: str) -> None:
        self._path, self._lock = address.removeprefix("unix:"), threading.Lock()
        self._current: _Link | None = None

    def _link(self) -> _Link:
        with self._lock:
            if not (self._current and self._current.open):
                connection = socket.socket(socket.AF_UNIX)
                if error := connection.connect_ex(self._path):
                    connection.close()
                    raise FrameError(grpc.StatusCode.UNAVAILABLE, f"connect: errno {error}")
                self._current = _Link(connection)
            return self._current

    def unary_unary(
        self, path: str, request_serializer: Any = bytes, response_deserializer: Any = bytes
    ) -> Any:
        def future(request: Any, timeout: float | None = None) -> _Answer:
            encoded = request_serializer(request)
            return _Answer(self._link(), path, encoded, timeout, response_deserializer)

        def call(request: Any, timeout: float | None = None) -> Any:
            return future(request, timeout).result(300)

        call.future = future
        return call

    def stream_stream(
        self, path: str, request_serializer: Any = bytes, response_deserializer: Any = bytes
    ) -> Any:
        return lambda requests, timeout=None: _Stream(
            self._link(), path, map(request_serializer, requests), response_deserializer
        )

    def unary_stream(self, path: str) -> Any:
        return lambda request, timeout=None: self.stream_stream(path)([request])

    def close(self) -> None:
        if self._current:
            self._current.close()
