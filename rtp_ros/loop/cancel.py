"""How slow work is ended early, and how it tells the time."""

from __future__ import annotations

from typing import Protocol

from rtp_ros.support.errors import ErrorCode, TaskError


class Cancel:
    """Lets any thread end slow work, at the next point where that work checks."""

    def __init__(self) -> None:
        self._error: TaskError | None = None

    def request(self, code: ErrorCode = ErrorCode.CANCELLED, why: str = "cancelled") -> None:
        """Asks the work to end with this error. The first request stands."""
        self._error = self._error or TaskError(code, why)

    def check(self) -> None:
        """Raises the requested `TaskError`, if there has been a request."""
        if self._error:
            raise self._error


class Clock(Protocol):
    """Steady time. In a benchmark, sleeping is what advances the physics."""

    def now(self) -> float:
        """Returns the time in seconds, from an arbitrary start."""
        ...

    def sleep(self, seconds: float) -> None:
        """Returns after this many seconds of the clock's own time."""
        ...
