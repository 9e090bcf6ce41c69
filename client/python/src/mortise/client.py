"""The blocking client."""

import time
from collections.abc import Iterable, Iterator
from typing import Any, Self

import grpc
from google.protobuf.message import Message

from mortise._attempts import HEALTH_CHECK, Attempts, require_serving, was_answered
from mortise._calls import Calls
from mortise._channels import Channels
from mortise._messages import M, accepted
from mortise.batch import Batch
from mortise.options import Options


class Client(Calls):
    """One connection, for any number of threads. It is made at the first call, and again when it
    breaks. Create it after a fork, not before."""

    def __init__(self, options: Options | None = None) -> None:
        self.options = options or Options()
        self._channels = Channels(self.options, grpc.insecure_channel, grpc.secure_channel)

    def close(self) -> None:
        for channel in self._channels.close():
            channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def check_health(self, *, timeout: float | None = None) -> None:
        """Raises unless the daemon is serving."""
        require_serving(self._call(*HEALTH_CHECK, timeout))

    def run(self, batch: Batch, *, timeout: float | None = None) -> None:
        """Sends the operations that have no result yet, in as few calls as the limits allow."""
        for part in batch._unanswered():
            part.settle(self.batch(part.operations(), timeout=timeout))

    def _call(self, path: str, request: Message, reply: type[M], timeout: float | None) -> M:
        attempts = Attempts(self.options, self._channels, path, timeout, request)
        channel = None
        while True:
            channel, answered = self._channels.take(failed=channel), None
            try:
                send: Any = channel.unary_unary(path, None, reply.FromString)
                response: M = send(request.SerializeToString(), timeout=attempts.time_left())
                answered = True
                return accepted(response)
            except grpc.RpcError as error:
                failure, answered = error, was_answered(error)
            finally:
                self._give_back(channel, answered)
            time.sleep(attempts.pause_after(failure, channel))

    def _give_back(self, channel: grpc.Channel, answered: bool | None) -> None:
        for spare in self._channels.give_back(channel, answered):
            spare.close()

    def _stream(
        self, path: str, requests: Iterable[Message], reply: type[M], timeout: float | None
    ) -> Iterator[M]:
        self._call(*HEALTH_CHECK, timeout)  # Waits for a daemon that is restarting.
        faults: list[Exception] = []

        # gRPC reads this in a thread of its own, where it would only log an exception.
        def serialised() -> Iterator[bytes]:
            try:
                for request in requests:
                    yield request.SerializeToString()
            except Exception as fault:
                faults.append(fault)

        channel = self._channels.take_working()
        send: Any = channel.stream_stream(path, None, reply.FromString)
        call = send(serialised(), timeout=timeout)
        try:
            yield from call
        except grpc.RpcError as failure:
            raise Attempts(self.options, self._channels, path, timeout).translate(failure) from None
        finally:
            call.cancel()
            self._give_back(channel, None)
        if faults:
            raise faults[0]
