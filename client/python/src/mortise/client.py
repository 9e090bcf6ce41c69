"""The blocking client."""

import contextlib
import struct
import weakref
from collections.abc import Iterable, Iterator
from os import getpid
from time import monotonic, sleep
from typing import Self

from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import DecodeError, Message

from mortise._attempts import HEALTH_CHECK, Attempts, require_serving
from mortise._backlog import Backlog
from mortise._calls import Calls
from mortise._frames import CALL, HEADER, LONGEST_TIMEOUT_MS, RESULT, SEND_FLAGS, socket_path
from mortise._grpc import Grpc
from mortise._lines import FIRST_WAIT, Frames
from mortise._messages import M, Method
from mortise.batch import Batch
from mortise.errors import Error
from mortise.options import Options

_pack_header = HEADER.pack
# The header of a good RESULT for call 1, given its payload's length.
_pack_success = struct.Struct(">I12s").pack
_SUCCESS = HEADER.pack(0, 1, RESULT, 0, 0, 0)[4:]
_LONGEST_TIMEOUT = LONGEST_TIMEOUT_MS // 1000


class Client(Calls):
    """Serves any number of threads. It connects at the first call, and again when a connection
    breaks. On a Unix socket, a forked child may go on using it."""

    def __init__(self, options: Options | None = None) -> None:
        self.options = options or Options()
        self._frames: Frames | None = None
        if path := socket_path(self.options.address):
            self._use(Frames(self.options.address, path))
        else:
            self._grpc = Grpc(self.options)

    def _use(self, frames: Frames) -> Frames:
        self._frames = frames
        weakref.finalize(self, frames.close).atexit = False
        return frames

    def _transport(self) -> Frames | Grpc:
        if (frames := self._frames) is None:
            return self._grpc
        # A server that forks in C may run no hook of Python's, so the process is asked each time.
        return frames if frames.process == getpid() else self._use(frames.for_child())

    def close(self) -> None:
        self._transport().close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def check_health(self, *, timeout: float | None = None) -> None:
        """Raises unless the daemon is serving."""
        require_serving(self._call(HEALTH_CHECK, Empty(), timeout))

    def run(self, batch: Batch, *, timeout: float | None = None) -> None:
        """Sends the operations that have no result yet, in as few calls as the limits allow."""
        for part in batch._unanswered():
            part.settle(self.batch(part.operations(), timeout=timeout))

    def _call(self, method: Method[M], request: Message, timeout: float | None) -> M:
        """The usual call, in as few steps as can be: an idle line, one write and one good read."""
        frames = self._frames
        if timeout is None and method.quick is not None:
            timeout = self.options.timeout if method.quick else self.options.slow_timeout
        payload = request.SerializeToString()
        if (
            frames is None
            or timeout is None
            or not FIRST_WAIT < timeout < _LONGEST_TIMEOUT
            or frames.process != getpid()
        ):
            return self._persist(method, payload, Attempts(self.options, method, request, timeout))
        name = method.name
        unsent = _pack_header(len(payload), 1, CALL, 0, len(name), int(timeout * 1000))
        unsent += name + payload
        received = b""
        began = monotonic()
        try:
            line = frames.idle.pop()
        except IndexError:
            return self._persist(method, payload, Attempts(self.options, method, request, timeout))
        try:
            unsent = unsent[line.send(unsent, SEND_FLAGS) :]
            if not unsent:
                received = line.recv(4096)
                reply = received[16:]
                if received[:16] == _pack_success(len(reply), _SUCCESS):
                    response = method.from_string(reply)
                    frames.idle.append(line)
                    return response
        except DecodeError:
            pass  # Reported below.
        except BaseException as cause:
            # The socket's own errors have a number. Anything else is from a signal's handler.
            if not isinstance(cause, OSError) or cause.errno is None:
                frames.drop(line)
                raise

        attempts = Attempts(self.options, method, request, began + timeout - monotonic())
        try:
            return method.parse(frames.finish(line, unsent, received, attempts))
        except Error as error:
            sleep(attempts.pause_after(error))
        return self._persist(method, payload, attempts)

    def _persist(self, method: Method[M], payload: bytes, attempts: Attempts) -> M:
        while True:
            try:
                return method.parse(self._transport().call(method, payload, attempts))
            except Error as error:
                sleep(attempts.pause_after(error))

    def _stream(
        self, method: Method[M], requests: Iterable[Message], timeout: float | None
    ) -> Iterator[M]:
        attempts, backlog = Attempts(self.options, method, None, timeout), Backlog(requests)
        while True:
            left = None if timeout is None else attempts.time_left()
            replies = self._transport().stream(method, backlog.unanswered(), attempts, left)
            try:
                with contextlib.closing(replies):
                    for reply in replies:
                        backlog.note_answer()
                        attempts.note_answer(timeout)
                        yield method.parse(reply)
                break
            except Error as error:
                sleep(attempts.pause_after(error))
        if backlog.fault:
            raise backlog.fault
