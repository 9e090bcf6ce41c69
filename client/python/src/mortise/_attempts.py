"""What a failure means, and whether the call is sent again. It is the same on both transports."""

import contextlib
import errno
import math
import random
import time
from collections.abc import Iterator

from google.protobuf.message import Message
from google.protobuf.wrappers_pb2 import Int32Value
from grpc import StatusCode

from mortise._messages import Method
from mortise.errors import Error, InvalidArgument, PermissionDenied, Unavailable, error_for
from mortise.options import Options

# The standard health check's request is empty, and its response has this wrapper's wire form.
HEALTH_CHECK = Method("/grpc.health.v1.Health/Check", Int32Value, slow=False, repeatable=True)

_RECONNECT_PAUSE = 0.05
_FIRST_BACKOFF, _LONGEST_BACKOFF = 0.004, 0.5
_jitter = random.SystemRandom()  # Differs between forked workers, and leaves a seeded one alone.


def require_serving(health: Int32Value) -> None:
    if health.value != 1:
        raise Unavailable("the daemon is running but not serving: see its log", "NOT_SERVING")


class Attempts:
    """The tries of one call."""

    # The gRPC channel on which the last try got no answer.
    channel: object = None
    # Whether the last try failed on a connection for which there is a replacement.
    has_other_connection = False
    _give_up: float | None = None
    _backoff = _FIRST_BACKOFF

    def __init__(
        self,
        options: Options,
        method: Method[Message],
        request: Message | None,
        timeout: float | None,
    ) -> None:
        """A stream gives no request. Without a timeout, its deadline bounds only its start."""
        self._options = options
        rule = method.repeatable
        self._repeatable = rule if isinstance(rule, bool) else rule(request)
        self._repeatable &= request is not None
        if timeout is None:
            quick = request is None or (self._repeatable and not method.slow)
            timeout = options.timeout if quick else options.slow_timeout
        self.deadline = time.monotonic() + timeout

    def time_left(self) -> float:
        return self.deadline - time.monotonic()

    @contextlib.contextmanager
    def repeatable(self) -> Iterator[None]:
        """For the health check that goes before a stream."""
        self._repeatable = True
        try:
            yield
        finally:
            self._repeatable = False

    def note_answer(self, timeout: float | None) -> None:
        """A stream with no timeout bears each run of refusals for as long as a quick call would."""
        self._give_up, self._backoff = None, _FIRST_BACKOFF
        if timeout is None:
            self.deadline = math.inf

    def pause_after(self, error: Error) -> float:
        """Returns how long to wait before the next try, or raises the error."""
        if self.deadline == math.inf:
            self.deadline = time.monotonic() + self._options.timeout
        if error.reason == "OVERLOADED":
            self._give_up = None
            longest = min(self._backoff, self.time_left() / 2)
            self._backoff = min(2 * self._backoff, _LONGEST_BACKOFF)
            # A try with next to no time would end in doubt, where this error is certain.
            if self.time_left() < _RECONNECT_PAUSE:
                raise error from None
            return _jitter.uniform(longest / 2, longest)
        again = error.reason in ("NO_DAEMON", "CONNECTION_FAILED")
        if self._give_up is None:
            self._give_up = time.monotonic() + self._options.reconnect_timeout
            if again and self.has_other_connection:
                return 0
        again |= self._repeatable and error.reason == "STOPPING"
        if again and time.monotonic() + 2 * _RECONNECT_PAUSE < min(self._give_up, self.deadline):
            return _RECONNECT_PAUSE
        raise error from None

    def late(self, *, sent: bool) -> Error:
        message = f"no answer from {self._options.address} in time"
        return self._unanswered(StatusCode.DEADLINE_EXCEEDED, message, "", sent)

    def broken(self, cause: object, *, sent: bool) -> Error:
        self.has_other_connection = not sent
        message = f"the connection to {self._options.address} broke ({cause})"
        return self._unanswered(StatusCode.UNAVAILABLE, message, "CONNECTION_FAILED", sent)

    def _unanswered(self, code: StatusCode, message: str, reason: str, sent: bool) -> Error:
        if self._repeatable or not sent:
            return error_for(code, message, reason)
        advice = "a change may or may not have been made: look before you retry"
        return error_for(code, f"{message}; {advice}", "OUTCOME_UNKNOWN")


def not_connected(address: str, detail: str, cause: int) -> Error:
    """`cause` is an errno, or 0."""
    if cause in (errno.EACCES, errno.EPERM):
        advice = "join its group, and check the folders above it"
        return PermissionDenied(f"this user may not open {address}: {advice}", "SOCKET_DENIED")
    if cause in (errno.ENOENT, errno.ECONNREFUSED):
        advice = "start mortised, or set MORTISE_ADDRESS to its address"
        return Unavailable(f"no daemon answers at {address}: {advice}", "NO_DAEMON")
    return Unavailable(f"the connection to {address} failed ({detail})", "CONNECTION_FAILED")


def closed_client() -> Error:
    return InvalidArgument("this client is closed")
