"""The parts of the loop. A benchmark plugs in the objects themselves; a node, ROS clients."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol

from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.goal import Goal
from rtp_ros.loop.records import (
    Attempt,
    Candidate,
    Experience,
    Knowledge,
    Report,
    Task,
    Update,
    Verdict,
)


class Environment(Protocol):
    """The world. A fault is raised as a `TaskError`, so that it is never trained on."""

    def observe(self, cancel: Cancel, /) -> Any:
        """Returns how things stand now."""

    def execute(self, action: Any, observation: Any, cancel: Cancel, /) -> Report:
        """Carries out an action that was chosen on this observation."""


class Policy(Protocol):
    """Proposes actions."""

    def propose(self, situation: Any, count: int, seed: int) -> Sequence[Any]:
        """Returns up to `count` distinct actions."""


class Reflector(Protocol):
    """The internal reflector, which scores actions before any is taken."""

    def score(self, situation: Any, actions: Sequence[Any]) -> Sequence[Candidate]:
        """Returns a candidate for each action."""


class Monitor(Protocol):
    """The external reflector, which judges steps after they were taken."""

    def judge(self, attempt: Attempt) -> Verdict:
        """Returns a verdict on the latest step."""

    def review(self, trace: Sequence[Attempt]) -> Sequence[Verdict]:
        """Returns verdicts on any of the attempts, in the light of the later ones."""


class Learner(Protocol):
    """Trains the policy and the internal reflector on judged steps."""

    def begin_episode(self) -> None:
        """Drops adapters that were meant to last for one episode."""

    def adopt(self) -> Knowledge:
        """Puts the newest adapters and lessons in force for the next decision."""

    def learn(self, experiences: Sequence[Experience]) -> Update | None:
        """Stores judged steps, and trains if they call for it."""


class Agent(Protocol):
    """All that an episode needs. Without a reflector, the first proposal is run."""

    @property
    def environment(self) -> Environment:
        """The world in which actions are carried out."""
        ...

    @property
    def policy(self) -> Policy:
        """What proposes actions."""
        ...

    @property
    def reflector(self) -> Reflector | None:
        """What scores the proposals, if anything does."""
        ...

    @property
    def monitor(self) -> Monitor:
        """What judges the steps that were taken."""
        ...

    @property
    def learner(self) -> Learner | None:
        """What learns from the judged steps, if anything does."""
        ...

    def goal(self, task: Task) -> Goal:
        """Returns the domain's tracker for one task."""
