"""The transport over TCP: gRPC with mutual TLS."""

import asyncio
import contextlib
import errno
import os
import re
from collections.abc import AsyncGenerator, AsyncIterator, Coroutine, Generator, Iterator
from typing import Any

import grpc
import grpc.aio
from google.protobuf.message import Message
from grpc import StatusCode

from mortise._attempts import HEALTH_CHECK, Attempts, not_connected
from mortise._channels import Channels
from mortise._messages import Method
from mortise.errors import Error, error_for
from mortise.options import Options

# gRPC's words for a call that never reached a connection. Other words count as a lost reply.
_NEVER_SENT = re.compile(r"failed to connect to all addresses|errors resolving|DNS resolution")


def _was_answered(failure: Any) -> bool | None:
    """Whether a grpc.RpcError came from the daemon. A passed deadline does not tell."""
    if failure.code() == StatusCode.DEADLINE_EXCEEDED:
        return None
    return any(name == "mortise-reason" for name, _ in failure.trailing_metadata() or ())


def _translate(failure: Any, channels: Channels[Any], attempts: Attempts) -> Error:
    """`failure` is a grpc.RpcError, of either the blocking or the asyncio kind."""
    code, detail, address = failure.code(), failure.details() or "", channels.address
    for name, reason in failure.trailing_metadata() or ():
        if name == "mortise-reason":
            return error_for(code, detail, reason)

    if code == StatusCode.UNAVAILABLE and _NEVER_SENT.search(detail):
        if fault := channels.file_fault():
            detail += f"; older TLS files are in use: {fault}"
        refused = os.strerror(errno.ECONNREFUSED) in detail  # gRPC passes on only this text.
        error = not_connected(address, detail, errno.ECONNREFUSED if refused else 0)
    elif code == StatusCode.UNIMPLEMENTED:
        error = error_for(code, f"the server at {address} lacks this call: is it older?", "")
    elif code == StatusCode.DEADLINE_EXCEEDED:
        error = attempts.late(sent=True)
    elif code in (StatusCode.UNAVAILABLE, StatusCode.CANCELLED):
        error = attempts.broken(detail, sent=True)
    else:
        error = error_for(code, detail, "")
    attempts.has_other_connection = channels.has_other_than(attempts.channel)
    return error


class Grpc:
    def __init__(self, options: Options) -> None:
        self._channels: Channels[Any] = Channels(options, grpc.secure_channel)

    def close(self) -> None:
        for channel in self._channels.close():
            channel.close()

    def call(self, method: Method[Message], payload: bytes, attempts: Attempts) -> bytes:
        channel, answered = self._channels.take(failed=attempts.channel), None
        try:
            reply: bytes = channel.unary_unary(method.path)(payload, timeout=attempts.time_left())
            answered = True
            return reply
        except grpc.RpcError as error:
            failure, answered = error, _was_answered(error)
        finally:
            self._give_back(channel, answered)
        attempts.channel = None if answered else channel
        raise _translate(failure, self._channels, attempts)

    def _give_back(self, channel: grpc.Channel, answered: bool | None) -> None:
        for spare in self._channels.give_back(channel, answered):
            spare.close()

    def stream(
        self,
        method: Method[Message],
        requests: Iterator[bytes],
        attempts: Attempts,
        timeout: float | None,
    ) -> Generator[bytes, None, None]:
        with attempts.repeatable():
            self.call(HEALTH_CHECK, b"", attempts)  # Finds a channel that works.
        channel = self._channels.take_working()
        call = channel.stream_stream(method.path)(requests, timeout=timeout)
        try:
            yield from call
        except grpc.RpcError as failure:
            raise _translate(failure, self._channels, attempts) from None
        finally:
            call.cancel()
            self._give_back(channel, None)


class _DaemonsVerdict:
    """If a write fails because the daemon has ended the stream, grpc.aio puts INTERNAL in place of
    the daemon's status, before or after that comes. This keeps the daemon's."""

    def __init__(self, call: Any) -> None:
        self._verdict: grpc.RpcError | None = None
        self._known = asyncio.Event()
        call.add_done_callback(self._note)

    def _note(self, call: Any) -> None:
        trailer = _at_once(call.trailing_metadata())
        if trailer.get("mortise-reason"):
            code, detail = _at_once(call.code()), _at_once(call.details())
            self._verdict = grpc.aio.AioRpcError(code, grpc.aio.Metadata(), trailer, detail)
            self._known.set()

    async def behind(self, failure: Any) -> grpc.RpcError:
        if failure.code() == StatusCode.INTERNAL:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._known.wait(), 1)
        return self._verdict or failure


def _at_once(question: Coroutine[Any, Any, Any]) -> Any:
    """Asks a call that has ended, and so never waits, before its status can change."""
    try:
        question.send(None)
    except StopIteration as answer:
        return answer.value
    raise RuntimeError("the call has not ended")


class AsyncGrpc:
    def __init__(self, options: Options) -> None:
        self._channels: Channels[Any] = Channels(options, grpc.aio.secure_channel)

    async def close(self) -> None:
        for channel in self._channels.close():
            await channel.close()

    async def call(self, method: Method[Message], payload: bytes, attempts: Attempts) -> bytes:
        channel, answered = self._channels.take(failed=attempts.channel), None
        try:
            send = channel.unary_unary(method.path)
            reply: bytes = await send(payload, timeout=attempts.time_left())
            answered = True
            return reply
        except grpc.RpcError as error:
            failure, answered = error, _was_answered(error)
        finally:
            await self._give_back(channel, answered)
        attempts.channel = None if answered else channel
        raise _translate(failure, self._channels, attempts)

    async def _give_back(self, channel: grpc.aio.Channel, answered: bool | None) -> None:
        for spare in self._channels.give_back(channel, answered):
            await spare.close()

    async def stream(
        self,
        method: Method[Message],
        requests: AsyncIterator[bytes],
        attempts: Attempts,
        timeout: float | None,
    ) -> AsyncGenerator[bytes, None]:
        with attempts.repeatable():
            await self.call(HEALTH_CHECK, b"", attempts)  # Finds a channel that works.
        channel = self._channels.take_working()
        call = channel.stream_stream(method.path)(requests, timeout=timeout)
        verdict = _DaemonsVerdict(call)
        try:
            async for response in call:
                yield response
        except grpc.RpcError as failure:
            raise _translate(await verdict.behind(failure), self._channels, attempts) from None
        finally:
            call.cancel()
            await self._give_back(channel, None)
