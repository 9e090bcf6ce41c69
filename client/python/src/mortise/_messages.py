"""Building requests, and judging responses."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from google.protobuf.message import DecodeError, Message
from grpc import StatusCode

from mortise import v1
from mortise.errors import Error, InvalidArgument, LoginRefused, NotValid, error_for

Bytes = bytes | bytearray | memoryview
M = TypeVar("M", bound=Message)
Reply = TypeVar("Reply", bound=Message, covariant=True)


class Method(Generic[Reply]):
    """A call of the API, with what its options declare."""

    def __init__(
        self, path: str, reply: type[Reply], *, slow: bool, repeatable: bool | Callable[[Any], bool]
    ) -> None:
        self.path = path
        self.name = path.encode()
        self.from_string = reply.FromString
        self.slow = slow
        self.repeatable = repeatable
        # Whether its default timeout is the short one, or None if that depends on the request.
        self.quick = False if slow else repeatable if isinstance(repeatable, bool) else None

    def parse(self, reply: bytes) -> Reply:
        try:
            return self.from_string(reply)
        except DecodeError:
            raise self.malformed_reply() from None

    def malformed_reply(self) -> Error:
        return error_for(StatusCode.INTERNAL, f"the reply to {self.path} is malformed", "")


def as_bytes(name: str, value: object) -> object:
    if isinstance(value, str):
        raise TypeError(f"{name} must be bytes, not str")
    return bytes(value) if isinstance(value, bytearray | memoryview) else value


def too_many(**choices: object) -> Error:
    """For several fields of a oneof, of which protobuf would silently keep the last."""
    chosen = " and ".join(name for name, value in choices.items() if value is not None)
    return InvalidArgument(f"give only one of {chosen}", "INVALID_ARGUMENT")


def accepted(response: M) -> M:
    """Raises if the response is a refusal, since any message counts as true in an `if`."""
    if not getattr(response, "valid", True):
        raise NotValid("the signature, MAC or proof is not valid", "NOT_VALID")
    verdict = getattr(response, "verdict", None)
    if verdict is not None and verdict.outcome != v1.OUTCOME_ACCEPTED:
        known = verdict.outcome in v1.Outcome.values()
        outcome = v1.Outcome.Name(verdict.outcome) if known else str(verdict.outcome)
        reason = outcome.removeprefix("OUTCOME_")
        raise LoginRefused(f"the login was refused: {reason}", reason, verdict.identity)
    return response
