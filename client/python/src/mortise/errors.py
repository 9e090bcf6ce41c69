"""An exception for each status that a call can end with."""

from grpc import StatusCode


class Error(Exception):
    """A failed call. `reason` is a stable name for the cause, such as "DISK_FULL", or empty."""

    code = StatusCode.UNKNOWN

    def __init__(self, message: str, reason: str = "") -> None:
        super().__init__(message)
        self.reason = reason


class InvalidArgument(Error, ValueError):
    code = StatusCode.INVALID_ARGUMENT


class NotFound(Error, LookupError):
    code = StatusCode.NOT_FOUND


class AlreadyExists(Error):
    code = StatusCode.ALREADY_EXISTS


class Aborted(Error):
    code = StatusCode.ABORTED


class PermissionDenied(Error):
    code = StatusCode.PERMISSION_DENIED


class Unauthenticated(Error):
    code = StatusCode.UNAUTHENTICATED


class FailedPrecondition(Error):
    code = StatusCode.FAILED_PRECONDITION


class ResourceExhausted(Error):
    code = StatusCode.RESOURCE_EXHAUSTED


class Unavailable(Error):
    code = StatusCode.UNAVAILABLE


class DataLoss(Error):
    code = StatusCode.DATA_LOSS


class DeadlineExceeded(Error):
    code = StatusCode.DEADLINE_EXCEEDED


class Cancelled(Error):
    code = StatusCode.CANCELLED


class Unimplemented(Error):
    code = StatusCode.UNIMPLEMENTED


class NotValid(InvalidArgument):
    """A signature, MAC or proof is wrong."""


class LoginRefused(Unauthenticated):
    """An M-Pin login was not accepted. `reason` names the outcome, such as "LOCKED"."""

    def __init__(self, message: str, reason: str = "", identity: bytes = b"") -> None:
        super().__init__(message, reason)
        self.identity = identity


CODES = {code.value[0]: code for code in StatusCode}
_CLASSES = {kind.code: kind for kind in Error.__subclasses__()}


def error_for(code: StatusCode, message: str, reason: str) -> Error:
    error = _CLASSES.get(code, Error)(message, reason)
    error.code = code
    return error
