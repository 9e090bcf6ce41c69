"""The client for asyncio."""

import asyncio
import contextlib
from collections.abc import AsyncIterable, AsyncIterator, Iterable
from typing import Self

from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import Message

from mortise._attempts import HEALTH_CHECK, Attempts, require_serving
from mortise._backlog import AsyncBacklog
from mortise._calls import AsyncCalls
from mortise._frames import socket_path
from mortise._grpc import AsyncGrpc
from mortise._messages import M, Method
from mortise._multiplex import AsyncFrames
from mortise.batch import Batch
from mortise.errors import Error
from mortise.options import Options


class AsyncClient(AsyncCalls):
    """Client, with coroutines. Create it in the event loop that will use it."""

    def __init__(self, options: Options | None = None) -> None:
        self.options = options = options or Options()
        path = socket_path(options.address)
        self._transport = AsyncFrames(options.address, path) if path else AsyncGrpc(options)

    async def close(self) -> None:
        await self._transport.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def check_health(self, *, timeout: float | None = None) -> None:
        """Raises unless the daemon is serving."""
        require_serving(await self._call(HEALTH_CHECK, Empty(), timeout))

    async def run(self, batch: Batch, *, timeout: float | None = None) -> None:
        """Sends the operations that have no result yet, in as few calls as the limits allow."""
        for part in batch._unanswered():
            part.settle(await self.batch(part.operations(), timeout=timeout))

    async def _call(self, method: Method[M], request: Message, timeout: float | None) -> M:
        attempts = Attempts(self.options, method, request, timeout)
        payload = request.SerializeToString()
        while True:
            try:
                return method.parse(await self._transport.call(method, payload, attempts))
            except Error as error:
                await asyncio.sleep(attempts.pause_after(error))

    async def _stream(
        self,
        method: Method[M],
        requests: Iterable[Message] | AsyncIterable[Message],
        timeout: float | None,
    ) -> AsyncIterator[M]:
        attempts = Attempts(self.options, method, None, timeout)
        with contextlib.closing(AsyncBacklog(requests)) as backlog:
            while True:
                left = None if timeout is None else attempts.time_left()
                replies = self._transport.stream(method, backlog.unanswered(), attempts, left)
                try:
                    async with contextlib.aclosing(replies):
                        async for reply in replies:
                            backlog.note_answer()
                            attempts.note_answer(timeout)
                            yield method.parse(reply)
                    break
                except Error as error:
                    await asyncio.sleep(attempts.pause_after(error))
        if backlog.fault:
            raise backlog.fault
