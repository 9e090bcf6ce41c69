"""A stream's requests, each kept until it is answered.

The daemon answers in order, and does nothing with a request that it refuses as OVERLOADED, or with
any after it. So a new stream can go on from the first that has no answer."""

import asyncio
import itertools
import threading
from collections.abc import AsyncIterable, AsyncIterator, Iterable, Iterator

from google.protobuf.message import Message


class _Kept:
    def __init__(self) -> None:
        self._kept: dict[int, bytes] = {}  # By position in the stream.
        self._taken = self._answered = 0
        self._ended = False
        # The caller's own exception. It ends the requests, and is raised after their answers.
        self.fault: Exception | None = None

    def note_answer(self) -> None:
        self._kept.pop(self._answered, None)
        self._answered += 1

    def _keep(self, request: Message | None) -> None:
        if request is None:
            self._ended = True
        else:
            self._kept[self._taken] = request.SerializeToString()
            self._taken += 1


class Backlog(_Kept):
    def __init__(self, requests: Iterable[Message]) -> None:
        super().__init__()
        self._requests = iter(requests)
        self._taking = threading.Lock()  # An earlier try may still wait for the next request.

    def unanswered(self) -> Iterator[bytes]:
        for position in itertools.count(self._answered):
            if position == self._taken:
                self._take(position)
            if (request := self._kept.get(position)) is None:
                return
            yield request

    def _take(self, position: int) -> None:
        with self._taking:
            try:
                if position == self._taken and not self._ended:
                    self._keep(next(self._requests, None))
            except Exception as fault:
                self.fault, self._ended = fault, True


class AsyncBacklog(_Kept):
    def __init__(self, requests: Iterable[Message] | AsyncIterable[Message]) -> None:
        super().__init__()
        self._requests = aiter(requests) if isinstance(requests, AsyncIterable) else iter(requests)
        self._taking: asyncio.Task[None] | None = None

    async def unanswered(self) -> AsyncIterator[bytes]:
        for position in itertools.count(self._answered):
            if position == self._taken and not self._ended:
                if self._taking is None or self._taking.done():
                    self._taking = asyncio.create_task(self._take())
                await asyncio.shield(self._taking)  # The end of a try must not end the requests.
            if (request := self._kept.get(position)) is None:
                return
            yield request

    async def _take(self) -> None:
        try:
            if isinstance(self._requests, AsyncIterator):
                self._keep(await anext(self._requests, None))
            else:
                self._keep(next(self._requests, None))
        except Exception as fault:
            self.fault, self._ended = fault, True

    def close(self) -> None:
        if self._taking:
            self._taking.cancel()
