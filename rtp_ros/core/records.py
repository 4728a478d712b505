"""What passes between the parts of the loop. Most records mirror the message of the same name."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import IntEnum

from rtp_ros.core.actions import Action
from rtp_ros.core.claims import Claim
from rtp_ros.core.conditions import Condition
from rtp_ros.core.errors import ErrorCode
from rtp_ros.core.outcomes import Cause, Outcome
from rtp_ros.core.scene import Pose, Scene, SceneObject


class Phase(IntEnum):
    OBSERVING = 0
    READING = 1
    DECIDING = 2
    EXECUTING = 3
    JUDGING = 4
    LEARNING = 5
    STEP_DONE = 6


@dataclass(frozen=True)
class Task:
    instruction: str = ""
    conditions: tuple[str, ...] = ()
    max_steps: int = 0
    dry_run: bool = False


@dataclass(frozen=True)
class Lesson:
    claim: Claim
    evidence: str
    retest: bool = False
    """It has been relied on for a while, and it is time to see whether it still holds."""


@dataclass(frozen=True)
class Knowledge:
    """What has been learned so far."""

    adapter_version: int = 0
    lessons: tuple[Lesson, ...] = ()


@dataclass(frozen=True)
class Limits:
    """What this arm cannot do."""

    hand_m: float = 0.08
    """How far the fingers open."""
    out_of_reach: tuple[str, ...] = ()


@dataclass(frozen=True)
class Expectation:
    """What the executor knows before a look."""

    objects: tuple[SceneObject, ...] = ()
    """Where it last saw or left each, and what is in the hand, where no camera can see it."""
    arm: tuple[float, ...] = ()
    """Boxes around the arm and its load, 15 numbers each: centre, rotation and half sides."""
    glimpse: bool = False
    """The arm may hide things, so that this look should not be remembered."""
    room: str = ""
    stance: Pose = Pose()
    """In a home, of the arm's base in the map."""
    elsewhere: tuple[SceneObject, ...] = ()
    """What it remembers in other rooms."""


@dataclass(frozen=True)
class Situation:
    """All that a decision may depend on."""

    scene: Scene
    goal: tuple[Condition, ...]
    failures: tuple[Action, ...] = ()
    """The working memory: what the monitor has spoken against in this episode."""
    lessons: tuple[Lesson, ...] = ()
    rules: tuple[Condition, ...] = ()
    last_resort: bool = False
    """Nothing else is left, so all that was learned is set aside, but for lessons on breaking."""
    limits: Limits = Limits()
    picture: bytes = field(default=b"", compare=False, repr=False)
    """The camera's, as a JPEG, if a model is to see it. It is never stored."""


@dataclass(frozen=True)
class Candidate:
    """A proposed action and, if it was scored, what the reflector expects of it."""

    action: Action
    score: float | None = None
    feasibility: float | None = None
    safety: float | None = None
    alignment: float | None = None
    reason: str = ""


@dataclass(frozen=True)
class Report:
    """What the executor felt. The monitor holds it against what the camera saw."""

    outcome: Outcome
    cause: Cause = Cause.NONE
    detail: str = ""


@dataclass(frozen=True)
class Attempt:
    """The evidence on one step."""

    index: int
    situation: Situation
    action: Action
    report: Report
    after: Scene
    picture: bytes = field(default=b"", compare=False, repr=False)
    """Of the scene after."""


@dataclass(frozen=True)
class Verdict:
    """A judgement after the fact. An aspect is None where the step gives no evidence on it."""

    step: int
    outcome: Outcome
    cause: Cause
    critique: str
    score: float
    feasibility: float | None = None
    safety: float | None = None
    alignment: float | None = None
    implicated: tuple[Action, ...] = ()
    """Untried actions that this failure speaks against too."""
    instead: tuple[Action, ...] = ()
    """Untried actions that hindsight shows would have done better."""

    @property
    def went_wrong(self) -> bool:
        return any(
            a is not None and a < 0.5 for a in (self.feasibility, self.safety, self.alignment)
        )


@dataclass(frozen=True)
class Experience:
    """A judged step. A later one for the same episode and step replaces it."""

    episode_id: str
    situation: Situation
    action: Action
    verdict: Verdict

    @property
    def key(self) -> tuple[str, int]:
        return self.episode_id, self.verdict.step

    def __hash__(self) -> int:
        return hash(self.key)  # a whole scene is slow to hash, and the learner does so often


@dataclass(frozen=True)
class Update:
    accepted: bool
    version: int
    reason: str
    examples: int
    loss_before: float
    loss_after: float
    duration_s: float


@dataclass(frozen=True)
class Step:
    episode_id: str
    index: int
    candidates: tuple[Candidate, ...] = ()
    action: Action | None = None
    adapter_version: int = 0
    decide_s: float = 0.0
    verdict: Verdict | None = None
    hindsight: tuple[Verdict, ...] = ()
    update: Update | None = None


@dataclass(frozen=True)
class Feedback:
    phase: Phase
    episode_id: str
    conditions: tuple[Condition, ...]
    step: Step


@dataclass(frozen=True)
class Result:
    success: bool
    error_code: ErrorCode
    error_msg: str
    episode_id: str = ""
    unmet_conditions: tuple[Condition, ...] = ()
