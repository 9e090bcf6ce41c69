"""What a failure means, and whether the call is sent again."""

import errno
import re
import time
from typing import Any

from google.protobuf.message import Message
from google.protobuf.wrappers_pb2 import Int32Value, StringValue
from grpc import StatusCode

from mortise._calls import REPEATABLE, SLOW
from mortise._channels import Channels
from mortise.errors import Error, PermissionDenied, Unavailable, error_for
from mortise.options import Options

# The standard health check's messages have the wire form of these two wrappers.
HEALTH_CHECK = ("/grpc.health.v1.Health/Check", StringValue(), Int32Value)

# gRPC's words for a call that never reached a connection. Other words count as a lost reply.
_NEVER_SENT = re.compile(r"failed to connect to all addresses|errors resolving|DNS resolution")
_PAUSE = 0.05


def require_serving(health: Int32Value) -> None:
    if health.value != 1:
        raise Unavailable("the daemon is running but not serving: see its log", "NOT_SERVING")


def was_answered(failure: Any) -> bool | None:
    """Whether a grpc.RpcError came from the daemon. A passed deadline does not tell."""
    if failure.code() == StatusCode.DEADLINE_EXCEEDED:
        return None
    return any(name == "mortise-reason" for name, _ in failure.trailing_metadata() or ())


class Attempts:
    """The tries of one call."""

    def __init__(
        self,
        options: Options,
        channels: Channels[Any],
        path: str,
        timeout: float | None,
        request: Message | None = None,
    ) -> None:
        """A stream gives no request, and is never sent again."""
        self._options = options
        self._channels = channels
        self._repeatable = request is not None and (
            path == HEALTH_CHECK[0] or REPEATABLE[path](request)
        )
        if timeout is None:
            quick = self._repeatable and path not in SLOW
            timeout = options.timeout if quick else options.slow_timeout
        self._deadline = time.monotonic() + timeout
        self._give_up: float | None = None

    def time_left(self) -> float:
        return self._deadline - time.monotonic()

    def pause_after(self, failure: Any, channel: object) -> float:
        """Returns how long to wait before the next try, or raises what the failure means."""
        error = self.translate(failure)
        again = error.reason in ("NO_DAEMON", "CONNECTION_FAILED")
        if self._give_up is None:
            self._give_up = time.monotonic() + self._options.reconnect_timeout
            if again and self._channels.has_other_than(channel):
                return 0
        again |= self._repeatable and error.reason == "STOPPING"
        if again and time.monotonic() + 2 * _PAUSE < min(self._give_up, self._deadline):
            return _PAUSE
        raise error from None

    def translate(self, failure: Any) -> Error:
        """`failure` is a grpc.RpcError, of either the blocking or the asyncio kind."""
        code, detail, address = failure.code(), failure.details() or "", self._options.address
        for name, reason in failure.trailing_metadata() or ():
            if name == "mortise-reason":
                return error_for(code, detail, reason)

        if code == StatusCode.UNAVAILABLE and _NEVER_SENT.search(detail):
            if fault := self._channels.file_fault():
                detail += f"; older TLS files are in use: {fault}"
            return _not_connected(address, detail, self._channels.connect_errno(detail))
        if code == StatusCode.UNIMPLEMENTED:
            return error_for(code, f"the server at {address} lacks this call: is it older?", "")
        if code == StatusCode.DEADLINE_EXCEEDED:
            message, reason = f"no answer from {address} in time", ""
        elif code in (StatusCode.UNAVAILABLE, StatusCode.CANCELLED):
            code, reason = StatusCode.UNAVAILABLE, "CONNECTION_FAILED"
            message = f"the connection to {address} broke ({detail})"
        else:
            return error_for(code, detail, "")
        if self._repeatable:
            return error_for(code, message, reason)
        advice = "a change may or may not have been made: look before you retry"
        return error_for(code, f"{message}; {advice}", "OUTCOME_UNKNOWN")


def _not_connected(address: str, detail: str, cause: int) -> Error:
    if cause in (errno.EACCES, errno.EPERM):
        advice = "join its group, and check the folders above it"
        return PermissionDenied(f"this user may not open {address}: {advice}", "SOCKET_DENIED")
    if cause in (errno.ENOENT, errno.ECONNREFUSED):
        advice = "start mortised, or set MORTISE_ADDRESS to its address"
        return Unavailable(f"no daemon answers at {address}: {advice}", "NO_DAEMON")
    return Unavailable(f"the connection to {address} failed ({detail})", "CONNECTION_FAILED")
