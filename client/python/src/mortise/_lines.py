"""Frames for threads.

A line is a connection that carries one call at a time, so its caller writes and reads it without a
lock or another thread. Calls that find every line busy share one further connection."""

import asyncio
import contextlib
import os
import select
import selectors
import socket
import struct
import threading
import time
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future

from google.protobuf.message import Message

from mortise import _frames
from mortise._attempts import Attempts, closed_client
from mortise._frames import CALL, END, HELLO, MESSAGE, OPEN, RESULT, Frame, Parser, encode
from mortise._messages import Method
from mortise._multiplex import AsyncFrames

_LINES = 4
# A plain recv gives up after this many seconds. Only a slower call pays for a poll.
FIRST_WAIT = 0.02


class Line:
    """Its methods raise TimeoutError at a deadline, and another OSError if the connection fails."""

    def __init__(self, address: str, path: str) -> None:
        self._process = os.getpid()
        self._socket = _frames.connect(address, path)
        self._socket.setblocking(True)
        first_wait = struct.pack("ll", 0, int(FIRST_WAIT * 1e6))
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, first_wait)
        self.send, self.recv = self._socket.send, self._socket.recv
        self.parser = Parser(address)

    def greet(self, attempts: Attempts) -> None:
        """Raises an Error if the daemon does not take the connection."""
        try:
            with contextlib.suppress(BrokenPipeError):  # What it sent before it closed says more.
                self.write(HELLO, attempts.deadline)
            _frames.require_admitted(self.read(attempts.deadline))
        except TimeoutError:
            raise attempts.late(sent=False) from None
        except OSError as cause:
            raise self.parser.failure_to_begin(cause) from None

    def write(self, data: bytes, deadline: float | None) -> None:
        rest = memoryview(data)
        while rest:
            try:
                rest = rest[self.send(rest, _frames.SEND_FLAGS) :]
            except BlockingIOError:
                self._wait(select.POLLOUT, deadline)

    def read(self, deadline: float | None) -> Frame:
        while not (frame := self.parser.take()):
            self._wait(select.POLLIN, deadline)
            with contextlib.suppress(BlockingIOError):
                self.parser.feed(self.recv(_frames.READ_SIZE, socket.MSG_DONTWAIT))
        return frame

    def _wait(self, event: int, deadline: float | None) -> None:
        seconds = 3600 if deadline is None else min(deadline - time.monotonic(), 3600)
        if seconds <= 0:
            raise TimeoutError
        if (descriptor := self._socket.fileno()) < 0:
            raise ConnectionError("it is closed")
        poll = select.poll()
        poll.register(descriptor, event)
        poll.poll(1000 * seconds)

    def hang_up(self) -> None:
        """Any thread may call this. A child leaves its parent's connection alone."""
        if self._process == os.getpid():
            with contextlib.suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.hang_up()
        self._socket.close()


class _Overflow:
    """The shared connection, and the thread that serves it."""

    def __init__(self, address: str, path: str) -> None:
        self._frames = AsyncFrames(address, path)
        # Unlike epoll, poll has no state that a forked child could disturb.
        self._loop = asyncio.SelectorEventLoop(selectors.PollSelector())
        self._closing = asyncio.Event()
        threading.Thread(target=self._serve, name="mortise", daemon=True).start()

    def _serve(self) -> None:
        with contextlib.closing(self._loop):
            self._loop.run_until_complete(self._closing.wait())
            self._loop.run_until_complete(self._frames.close())
            if calls := asyncio.all_tasks(self._loop):
                self._loop.run_until_complete(asyncio.wait(calls))

    def start(self, method: Method[Message], payload: bytes, attempts: Attempts) -> Future[bytes]:
        call = self._frames.call(method, payload, attempts)
        return asyncio.run_coroutine_threadsafe(call, self._loop)

    def close(self) -> None:
        """No call may start after this."""
        self._loop.call_soon_threadsafe(self._closing.set)


class Frames:
    """The connections of one client in one process."""

    def __init__(self, address: str, path: str) -> None:
        self._address, self._path = address, path
        self.process = os.getpid()
        # Whoever pops a line owns it, and must append or drop it.
        self.idle: deque[Line] = deque()
        self._lock = threading.RLock()  # The garbage collector may end a stream at any point.
        self._lines: set[Line] = set()
        self._streams: set[Line] = set()
        self._overflow: _Overflow | None = None
        self._closed = False

    def for_child(self) -> "Frames":
        """Takes no lock, since a thread that did not survive the fork may hold it."""
        child = Frames(self._address, self._path)
        child._closed = self._closed
        for line in (*self._lines, *self._streams):
            line.close()
        return child

    def close(self) -> None:
        if self.process != os.getpid():
            self._closed = True
            return
        with self._lock:
            self._closed = True
            for line in (*self._lines, *self._streams):
                line.hang_up()
            if self._overflow:
                self._overflow.close()
                self._overflow = None
        self._drop_idle()

    def _drop_idle(self) -> None:
        with contextlib.suppress(IndexError):
            while True:
                self.drop(self.idle.pop())

    def drop(self, line: Line) -> None:
        """Closing its connection also cancels a call."""
        with self._lock:
            self._lines.discard(line)
            self._streams.discard(line)
            line.close()

    def call(self, method: Method[Message], payload: bytes, attempts: Attempts) -> bytes:
        if attempts.time_left() <= 0:
            raise attempts.late(sent=False)
        try:
            line = self.idle.pop()
        except IndexError:
            pass
        else:
            return self.finish(line, self._frame(method, payload, attempts), b"", attempts)

        with self._lock:
            if self._closed:
                raise closed_client()
            if len(self._lines) < _LINES:
                line, answer = Line(self._address, self._path), None
                self._lines.add(line)
            else:
                self._overflow = self._overflow or _Overflow(self._address, self._path)
                answer = self._overflow.start(method, payload, attempts)
        if answer:
            try:
                return answer.result()
            finally:
                answer.cancel()  # After a KeyboardInterrupt.
        try:
            line.greet(attempts)
        except BaseException:
            self.drop(line)
            raise
        return self.finish(line, self._frame(method, payload, attempts), b"", attempts)

    @staticmethod
    def _frame(method: Method[Message], payload: bytes, attempts: Attempts) -> bytes:
        return encode(CALL, 1, method.name, payload, attempts.time_left())

    def finish(self, line: Line, unsent: bytes, received: bytes, attempts: Attempts) -> bytes:
        """Does what is left of a call, and gives up the line."""
        sent = False
        try:
            line.write(unsent, attempts.deadline)
            sent = True
            line.parser.unparsed += received
            result = line.read(attempts.deadline)
            if result.call != 1 or result.kind != RESULT or line.parser.unparsed:
                raise _frames.unexpected_frame()
        except BaseException as cause:
            self.drop(line)
            if isinstance(cause, TimeoutError):
                raise attempts.late(sent=sent) from None
            if not isinstance(cause, OSError):
                raise
            self._drop_idle()  # They lead to the same daemon.
            raise attempts.broken(cause, sent=sent) from None
        self.idle.append(line)
        if result.status:
            raise result.error()
        return result.payload

    def stream(
        self,
        method: Method[Message],
        requests: Iterator[bytes],
        attempts: Attempts,
        timeout: float | None,
    ) -> Generator[bytes, None, None]:
        deadline = None if timeout is None else attempts.deadline
        with self._lock:
            if self._closed:
                raise closed_client()
            line = Line(self._address, self._path)
            self._streams.add(line)
        writing = threading.Lock()  # Keeps the descriptor from being reused under the writer.

        def write(frame: bytes) -> None:
            with writing:
                line.write(frame, deadline)

        def write_all() -> None:
            with contextlib.suppress(OSError):  # The reader finds out why.
                write(encode(OPEN, 1, method.name, timeout=timeout))
                for request in requests:
                    write(encode(MESSAGE, 1, payload=request))
                write(encode(END, 1))

        try:
            line.greet(attempts)
        except BaseException:
            self.drop(line)
            self._drop_idle()  # They may be what leaves no room.
            raise
        try:
            threading.Thread(target=write_all, name="mortise", daemon=True).start()
            while (response := _frames.stream_message(line.read(deadline))) is not None:
                yield response
        except TimeoutError:
            raise attempts.late(sent=True) from None
        except OSError as cause:
            raise attempts.broken(cause, sent=True) from None
        finally:
            if self.process == os.getpid():
                line.hang_up()
                with writing:
                    self.drop(line)
