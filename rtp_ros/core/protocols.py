"""What the loop needs. Benchmarks plug in the objects themselves; the task manager, ROS clients."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from rtp_ros.core.actions import Action
from rtp_ros.core.conditions import Condition
from rtp_ros.core.errors import ErrorCode, TaskError
from rtp_ros.core.records import (
    Attempt,
    Candidate,
    Expectation,
    Experience,
    Knowledge,
    Report,
    Situation,
    Update,
    Verdict,
)
from rtp_ros.core.scene import Scene, View


class Cancel:
    """Lets any thread end slow work, at the next point where that work checks."""

    def __init__(self) -> None:
        self._error: TaskError | None = None

    def request(self, code: ErrorCode = ErrorCode.CANCELLED, why: str = "cancelled") -> None:
        self._error = self._error or TaskError(code, why)

    def check(self) -> None:
        if self._error:
            raise self._error


class Clock(Protocol):
    """Steady time. In a benchmark, sleeping is what advances the physics."""

    def now(self) -> float: ...
    def sleep(self, seconds: float) -> None: ...


class Eyes(Protocol):
    def look(self, expectation: Expectation, cancel: Cancel) -> View:
        """From an image that is newer than this call."""


class Robot(Protocol):
    def observe(self, cancel: Cancel) -> Scene: ...
    def execute(self, action: Action, scene: Scene, cancel: Cancel) -> Report: ...


class Reader(Protocol):
    def read(self, instruction: str, scene: Scene) -> Sequence[Condition]: ...


class Policy(Protocol):
    def propose(self, situation: Situation, count: int, seed: int) -> Sequence[Action]:
        """Up to `count` distinct actions."""


class Reflector(Protocol):
    def score(self, situation: Situation, actions: Sequence[Action]) -> Sequence[Candidate]: ...


class Monitor(Protocol):
    def judge(self, attempt: Attempt) -> Verdict: ...
    def review(self, trace: Sequence[Attempt]) -> Sequence[Verdict]:
        """A verdict on every attempt, in the light of the later ones."""


class Learner(Protocol):
    def adopt(self) -> Knowledge:
        """Puts the newest adapters and lessons in force for the next decision."""

    def learn(self, experiences: Sequence[Experience]) -> Update | None: ...
