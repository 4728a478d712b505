"""The two kinds of error that users meet: bad input, and a goal that ends early."""

from enum import IntEnum


class ErrorCode(IntEnum):
    """Why a goal ended. Mirrors the constants of `RunTask.action`, which explains each."""

    NONE = 0
    INVALID_GOAL = 10
    NOT_UNDERSTOOD = 11
    NOT_GROUNDED = 12
    CONFLICTING_GOAL = 13
    STEP_LIMIT = 20
    NO_PROGRESS = 21
    BLOCKED = 22
    NOT_ALL_SEEN = 23
    CANCELLED = 30
    STOPPED = 31
    BUSY = 32
    YIELDED = 33
    NOT_CONFIRMED = 34
    DRY_RUN = 35
    HARDWARE_FAULT = 40
    PERCEPTION_FAULT = 41
    NODE_UNAVAILABLE = 42
    INTERNAL_ERROR = 43
    MODEL_UNAVAILABLE = 44
    MODEL_UNUSABLE = 45


class TaskError(Exception):
    """Ends the present goal with a named code."""

    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(message)
        self.code = code

    def __reduce__(self) -> tuple[type, tuple[ErrorCode, str]]:
        """Lets the error be pickled, as it is on its way back from a worker."""
        return type(self), (self.code, str(self))


class UsageError(Exception):
    """A file, argument or installation that the user must mend. Shown without a traceback."""


def is_question(code: ErrorCode, message: str) -> bool:
    """Returns whether a goal ended with a question, to which the next goal can be the answer."""
    return code == ErrorCode.NOT_GROUNDED and message.endswith("?")
