"""What passes between the parts of the loop. The public messages mirror some of these records.

Observations, situations and actions belong to a domain. The loop only passes them on, compares
actions, and writes them with `str`.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Generic, TypeVar

from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.support.errors import ErrorCode

ActionT = TypeVar("ActionT")
SituationT = TypeVar("SituationT")
ObservationT = TypeVar("ObservationT")
ClaimT = TypeVar("ClaimT")

LOCAL = {"local": True}
"""Marks a field that the record's ROS message does not have."""


class Phase(IntEnum):
    """What the loop is doing."""

    OBSERVING = 0
    READING = 1
    DECIDING = 2
    EXECUTING = 3
    JUDGING = 4
    LEARNING = 5
    STEP_DONE = 6


@dataclass(frozen=True)
class Task:
    """What a user asked for."""

    instruction: str = ""
    conditions: tuple[str, ...] = ()
    max_steps: int = 0
    dry_run: bool = False


@dataclass(frozen=True)
class Lesson(Generic[ClaimT]):
    """Something that was learned, in a form that people and prompts can read."""

    claim: ClaimT
    evidence: str
    retest: bool = False
    """It has been relied on for a while, and it is time to see whether it still holds."""
    given: bool = False
    """An operator wrote it."""


@dataclass(frozen=True)
class Knowledge(Generic[ClaimT]):
    """What has been learned so far."""

    adapter_version: int = 0
    lessons: tuple[Lesson[ClaimT], ...] = ()
    questions: tuple[str, ...] = ()
    """What the learner would like an operator to tell it."""


@dataclass(frozen=True)
class Candidate(Generic[ActionT]):
    """A proposed action and, if it was scored, what the reflector expects of it."""

    action: ActionT
    score: float | None = None
    feasibility: float | None = None
    safety: float | None = None
    alignment: float | None = None
    reason: str = ""


@dataclass(frozen=True)
class Report:
    """What the environment said of an action. The monitor holds it against what was observed."""

    outcome: Outcome
    cause: Cause = Cause.NONE
    detail: str = ""


@dataclass(frozen=True)
class Verdict(Generic[ActionT]):
    """A judgement after the fact. An aspect is None where the step gives no evidence on it."""

    step: int
    outcome: Outcome
    cause: Cause
    critique: str
    score: float
    feasibility: float | None = None
    safety: float | None = None
    alignment: float | None = None
    implicated: tuple[ActionT, ...] = ()
    """Untried actions that this failure speaks against too."""
    instead: tuple[ActionT, ...] = ()
    """Untried actions that hindsight shows would have done better."""

    @property
    def went_wrong(self) -> bool:
        """Whether any aspect speaks against the step."""
        return any(
            a is not None and a < 0.5 for a in (self.feasibility, self.safety, self.alignment)
        )


@dataclass(frozen=True)
class Attempt(Generic[SituationT, ActionT, ObservationT]):
    """The evidence on one step. The attempts of an episode are its working memory."""

    index: int
    situation: SituationT
    action: ActionT
    report: Report
    after: ObservationT
    picture: bytes = field(default=b"", compare=False, repr=False)
    """The camera's image after the step, as a JPEG, if a model is to see it."""
    verdict: Verdict[ActionT] | None = field(default=None, compare=False)
    """The newest verdict, once the step has been judged."""


@dataclass(frozen=True)
class Experience(Generic[SituationT, ActionT]):
    """A judged step. A later one for the same episode and step replaces it."""

    episode_id: str
    situation: SituationT
    action: ActionT
    verdict: Verdict[ActionT]
    is_answer: bool = False
    """The step was never taken: an operator was asked what would have come of it."""

    @property
    def key(self) -> tuple[str, int]:
        """What identifies the step."""
        return self.episode_id, self.verdict.step

    def __hash__(self) -> int:
        return hash(self.key)  # a whole situation is slow to hash, and the learner does so often


@dataclass(frozen=True)
class Update:
    """One attempt to train the adapters, and what the gate said of it."""

    accepted: bool
    version: int
    reason: str
    examples: int
    loss_before: float
    loss_after: float
    duration_s: float


@dataclass(frozen=True)
class Exchange:
    """The exact text that one role was given, and what it answered."""

    role: str
    prompt: str
    reply: str


@dataclass(frozen=True)
class Step:
    """One decision and all that came of it."""

    episode_id: str
    index: int
    candidates: tuple[Candidate, ...] = ()
    action: Any = None
    adapter_version: int = 0
    decide_s: float = 0.0
    verdict: Verdict | None = None
    hindsight: tuple[Verdict, ...] = ()
    update: Update | None = None
    transcript: tuple[Exchange, ...] = field(default=(), metadata=LOCAL, repr=False)
    """The prompts and replies, in domains whose models read prose."""
    evidence: dict[str, Any] = field(default_factory=dict, metadata=LOCAL, repr=False, hash=False)
    """What the domain wants kept of the step in the episode's record, as JSON."""


@dataclass(frozen=True)
class Feedback:
    """What the loop reports each time it enters a phase."""

    phase: Phase
    episode_id: str
    conditions: tuple[Any, ...]
    step: Step


@dataclass(frozen=True)
class Result:
    """How a task ended."""

    success: bool
    error_code: ErrorCode
    error_msg: str
    episode_id: str = ""
    unmet_conditions: tuple[Any, ...] = ()
