"""The client for asyncio."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Iterable
from typing import Any, Self

import grpc
import grpc.aio
from google.protobuf.message import Message

from mortise._attempts import HEALTH_CHECK, Attempts, require_serving, was_answered
from mortise._calls import AsyncCalls
from mortise._channels import Channels
from mortise._messages import M, accepted
from mortise.batch import Batch
from mortise.options import Options


class AsyncClient(AsyncCalls):
    """Client, with coroutines. Create it in the event loop that will use it."""

    def __init__(self, options: Options | None = None) -> None:
        self.options = options or Options()
        self._channels = Channels(self.options, grpc.aio.insecure_channel, grpc.aio.secure_channel)

    async def close(self) -> None:
        for channel in self._channels.close():
            await channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def check_health(self, *, timeout: float | None = None) -> None:
        """Raises unless the daemon is serving."""
        require_serving(await self._call(*HEALTH_CHECK, timeout))

    async def run(self, batch: Batch, *, timeout: float | None = None) -> None:
        """Sends the operations that have no result yet, in as few calls as the limits allow."""
        for part in batch._unanswered():
            part.settle(await self.batch(part.operations(), timeout=timeout))

    async def _call(self, path: str, request: Message, reply: type[M], timeout: float | None) -> M:
        attempts = Attempts(self.options, self._channels, path, timeout, request)
        channel = None
        while True:
            channel, answered = self._channels.take(failed=channel), None
            try:
                send: Any = channel.unary_unary(path, None, reply.FromString)
                response: M = await send(request.SerializeToString(), timeout=attempts.time_left())
                answered = True
                return accepted(response)
            except grpc.RpcError as error:
                failure, answered = error, was_answered(error)
            finally:
                await self._give_back(channel, answered)
            await asyncio.sleep(attempts.pause_after(failure, channel))

    async def _give_back(self, channel: grpc.aio.Channel, answered: bool | None) -> None:
        for spare in self._channels.give_back(channel, answered):
            await spare.close()

    async def _stream(
        self,
        path: str,
        requests: Iterable[Message] | AsyncIterable[Message],
        reply: type[M],
        timeout: float | None,
    ) -> AsyncIterator[M]:
        await self._call(*HEALTH_CHECK, timeout)  # Waits for a daemon that is restarting.
        faults: list[Exception] = []

        # gRPC reads this in a task of its own, where it would only log an exception.
        async def serialised() -> AsyncIterator[bytes]:
            try:
                if isinstance(requests, AsyncIterable):
                    async for request in requests:
                        yield request.SerializeToString()
                else:
                    for request in requests:
                        yield request.SerializeToString()
            except Exception as fault:
                faults.append(fault)

        channel = self._channels.take_working()
        send: Any = channel.stream_stream(path, None, reply.FromString)
        call = send(serialised(), timeout=timeout)
        try:
            async for response in call:
                yield response
        except grpc.RpcError as failure:
            raise Attempts(self.options, self._channels, path, timeout).translate(failure) from None
        finally:
            call.cancel()
            await self._give_back(channel, None)
        if faults:
            raise faults[0]
