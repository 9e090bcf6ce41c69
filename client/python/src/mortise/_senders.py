"""What the generated methods of _calls.py stand on."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterable, AsyncIterator, Iterable, Iterator
from typing import Any, Generic, cast

from google.protobuf.message import Message
from grpc import StatusCode

from mortise import v1
from mortise._messages import M, Method, accepted
from mortise.errors import CODES, error_for


class Pending(Generic[M]):
    """One operation of a batch."""

    def __init__(self, operation: v1.Operation) -> None:
        self._operation = operation
        self._result: v1.Result | None = None

    def done(self) -> bool:
        return self._result is not None

    def result(self) -> M:
        """Returns or raises what the single call would have."""
        if self._result is None:
            raise RuntimeError("this operation has not run: pass its batch to Client.run")
        kind = self._operation.WhichOneof("request")
        if kind and self._result.WhichOneof("response") == kind:
            return accepted(cast(M, getattr(self._result, kind)))
        error = self._result.error
        raise error_for(CODES.get(error.code, StatusCode.UNKNOWN), error.message, error.reason)


class Sender(ABC):
    @abstractmethod
    def _call(self, method: Method[M], request: Message, timeout: float | None) -> M: ...

    @abstractmethod
    def _stream(
        self, method: Method[M], requests: Iterable[Message], timeout: float | None
    ) -> Iterator[M]: ...


class AsyncSender(ABC):
    @abstractmethod
    async def _call(self, method: Method[M], request: Message, timeout: float | None) -> M: ...

    @abstractmethod
    def _stream(
        self,
        method: Method[M],
        requests: Iterable[Message] | AsyncIterable[Message],
        timeout: float | None,
    ) -> AsyncIterator[M]: ...


class BatchSender(ABC):
    @abstractmethod
    def _add(self, operation: v1.Operation) -> Pending[Any]: ...
