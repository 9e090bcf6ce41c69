"""Frames in an event loop: all calls share one connection, and each stream has its own."""

import asyncio
import contextlib
import os
import socket
from collections import OrderedDict
from collections.abc import AsyncGenerator, AsyncIterator

from google.protobuf.message import Message

from mortise import _frames
from mortise._attempts import Attempts, closed_client
from mortise._frames import CALL, CANCEL, END, HELLO, MESSAGE, OPEN, RESULT, Frame, Parser, encode
from mortise._messages import Method
from mortise.errors import Error, error_for

# Half of the daemon's default for limits.calls_per_connection. Further calls wait here.
_CALLS_IN_FLIGHT = 128

_Call = tuple["asyncio.Future[bytes]", Attempts]


class _Connection:
    """Reads whenever there is something to read, so a large write never holds up a reply."""

    def __init__(self, address: str, path: str) -> None:
        self.loop = asyncio.get_running_loop()
        self.process = os.getpid()
        self.ended = False
        self._socket = _frames.connect(address, path)
        self._parser = Parser(address)
        self._admitted = False
        self._last_id = 1
        self._queued: OrderedDict[int, tuple[_Call, bytes]] = OrderedDict()
        self._in_flight: dict[int, _Call] = {}  # Until the RESULT, even if nobody waits for it.
        self._cancels = b""
        # What the socket has not taken of one frame, and that frame's call if it is a CALL.
        self._rest: bytes | memoryview = HELLO
        self._writing = 0
        self._blocked = False
        self.loop.add_reader(self._socket, self._read)
        self._write()

    async def call(self, name: bytes, payload: bytes, attempts: Attempts) -> bytes:
        timeout = attempts.time_left()
        if timeout <= 0:
            raise attempts.late(sent=False)
        while True:
            self._last_id = call_id = self._last_id % 0xFFFF_FFFF + 1
            if call_id not in self._in_flight and call_id not in self._queued:
                break
        answer: asyncio.Future[bytes] = self.loop.create_future()
        self._queued[call_id] = (answer, attempts), encode(CALL, call_id, name, payload, timeout)
        self._write()
        timer = self.loop.call_later(timeout, self._expire, call_id, answer, attempts)
        try:
            return await answer
        except asyncio.CancelledError:
            self._abandon(call_id)
            raise
        finally:
            timer.cancel()

    def _expire(self, call_id: int, answer: "asyncio.Future[bytes]", attempts: Attempts) -> None:
        if not answer.done():
            answer.set_exception(attempts.late(sent=call_id in self._in_flight))
            self._abandon(call_id)

    def _abandon(self, call_id: int) -> None:
        self._queued.pop(call_id, None)
        if call_id in self._in_flight:
            self._cancels += encode(CANCEL, call_id)
            self._write()

    def _write(self) -> None:
        while not self._blocked:
            if self._rest:
                try:
                    count = self._socket.send(self._rest, _frames.SEND_FLAGS)
                except BlockingIOError:
                    self._blocked = True
                    self.loop.add_writer(self._socket, self._unblock)
                except OSError:
                    # _read ends the connection, after the replies that have already come.
                    self._blocked = True
                    self._socket.shutdown(socket.SHUT_RDWR)
                else:
                    self._rest = memoryview(self._rest)[count:] if count < len(self._rest) else b""
            elif self._cancels:
                self._rest, self._cancels, self._writing = self._cancels, b"", 0
            elif self._queued and self._admitted and len(self._in_flight) < _CALLS_IN_FLIGHT:
                self._writing, (call, self._rest) = self._queued.popitem(last=False)
                self._in_flight[self._writing] = call
            else:
                return

    def _unblock(self) -> None:
        self.loop.remove_writer(self._socket)
        self._blocked = False
        self._write()

    def _read(self) -> None:
        try:
            self._parser.feed(self._socket.recv(_frames.READ_SIZE))
            while frame := self._parser.take():
                self._deliver(frame)
        except BlockingIOError:
            pass
        except OSError as cause:
            self.end(cause if self._admitted else self._parser.failure_to_begin(cause))
        except Error as refusal:
            self.end(refusal)
        if self._queued:
            self._write()

    def _deliver(self, frame: Frame) -> None:
        if not self._admitted:
            _frames.require_admitted(frame)
            self._admitted = True
            return
        if frame.kind != RESULT or frame.call not in self._in_flight:
            raise _frames.unexpected_frame()
        answer, _ = self._in_flight.pop(frame.call)
        if answer.done():
            return
        if frame.status:
            answer.set_exception(frame.error())
        else:
            answer.set_result(frame.payload)

    def end(self, cause: Exception) -> None:
        """Calls that were not sent get `cause` itself if it is an Error."""
        if self.ended:
            return
        self.ended = self._blocked = True
        # A child must not touch the loop, whose kernel state it shares with its parent.
        if self.process == os.getpid() and not self.loop.is_closed():
            self.loop.remove_reader(self._socket)
            self.loop.remove_writer(self._socket)
            self._socket.shutdown(socket.SHUT_RDWR)  # A child may hold a copy.
            cut = self._writing if self._rest else 0
            calls = [(call, call_id != cut) for call_id, call in self._in_flight.items()]
            calls += [(call, False) for call, _ in self._queued.values()]
            for (answer, attempts), sent in calls:
                if answer.done():
                    continue
                if isinstance(cause, Error) and not sent:
                    answer.set_exception(error_for(cause.code, str(cause), cause.reason))
                else:
                    answer.set_exception(attempts.broken(cause, sent=sent))
        self._socket.close()
        self._queued.clear()
        self._in_flight.clear()


class AsyncFrames:
    def __init__(self, address: str, path: str) -> None:
        self._address, self._path = address, path
        self._connection: _Connection | None = None
        self._streams: dict[socket.socket, int] = {}  # With the process that opened each.
        self._closed = False

    async def close(self) -> None:
        self._closed = True
        if self._connection:
            self._connection.end(closed_client())
        for stream, process in self._streams.items():
            if process == os.getpid():
                stream.shutdown(socket.SHUT_RDWR)

    async def call(self, method: Method[Message], payload: bytes, attempts: Attempts) -> bytes:
        connection = self._connection
        if (
            connection is None
            or connection.ended
            or connection.loop is not asyncio.get_running_loop()
            or connection.process != os.getpid()
        ):
            if self._closed:
                raise closed_client()
            if connection:
                connection.end(ConnectionError("another event loop took the client over"))
            self._connection = connection = _Connection(self._address, self._path)
        return await connection.call(method.name, payload, attempts)

    async def stream(
        self,
        method: Method[Message],
        requests: AsyncIterator[bytes],
        attempts: Attempts,
        timeout: float | None,
    ) -> AsyncGenerator[bytes, None]:
        if self._closed:
            raise closed_client()
        loop, parser = asyncio.get_running_loop(), Parser(self._address)
        deadline = None if timeout is None else loop.time() + timeout
        connection = _frames.connect(self._address, self._path)

        async def read() -> Frame:
            async with asyncio.timeout_at(deadline):
                while not (frame := parser.take()):
                    parser.feed(await loop.sock_recv(connection, _frames.READ_SIZE))
                return frame

        async def write() -> None:
            with contextlib.suppress(OSError):  # The reader finds out why.
                await loop.sock_sendall(connection, encode(OPEN, 1, method.name, timeout=timeout))
                async for request in requests:
                    await loop.sock_sendall(connection, encode(MESSAGE, 1, payload=request))
                await loop.sock_sendall(connection, encode(END, 1))

        writer = None
        self._streams[connection] = os.getpid()
        try:
            with contextlib.suppress(BrokenPipeError):  # What it sent before it closed says more.
                connection.send(HELLO, _frames.SEND_FLAGS)
            _frames.require_admitted(await asyncio.wait_for(read(), attempts.time_left()))
            writer = loop.create_task(write())
            while (response := _frames.stream_message(await read())) is not None:
                yield response
        except TimeoutError:
            raise attempts.late(sent=writer is not None) from None
        except OSError as cause:
            if writer is None:
                raise parser.failure_to_begin(cause) from None
            raise attempts.broken(cause, sent=True) from None
        finally:
            if self._streams.pop(connection) == os.getpid():
                if writer:
                    writer.cancel()
                loop.remove_writer(connection)
                connection.shutdown(socket.SHUT_RDWR)
            connection.close()
