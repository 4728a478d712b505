"""What the table-top's parts tell each other."""

from __future__ import annotations

from dataclasses import dataclass, field

from rtp_ros.domains.tabletop.state.actions import Action
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.hypotheses import Hypothesis
from rtp_ros.domains.tabletop.state.scene import Compartment, Pose, Scene, SceneObject
from rtp_ros.loop.records import Lesson


@dataclass(frozen=True)
class Limits:
    """What this arm cannot do."""

    hand_m: float = 0.08
    """How far the fingers open."""
    out_of_reach: tuple[str, ...] = ()
    held_by_a_part: tuple[str, ...] = ()
    """Things too wide for the hand that have a rim, a neck or a handle."""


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
    base_pose: Pose = Pose()
    """In a home, of the arm's base in the map."""
    elsewhere: tuple[SceneObject, ...] = ()
    """What it remembers in other rooms."""
    instruction: str = ""
    """The words of the goal under way: its conditions if it has any, or else its instruction.
    The subjects of the operator's rules follow."""
    containers: tuple[Compartment, ...] = ()
    """Those that were found here at the last look."""
    drawers: tuple[Compartment, ...] = ()
    """Where it last saw or left each, with `objects` in them as they stood then."""


@dataclass(frozen=True)
class Situation:
    """All that a decision may depend on."""

    scene: Scene
    goal: tuple[Condition, ...]
    failures: tuple[Action, ...] = ()
    """The working memory: what the monitor has spoken against in this episode."""
    lessons: tuple[Lesson[Hypothesis], ...] = ()
    rules: tuple[Condition, ...] = ()
    last_resort: bool = False
    """Set when no other action is left. All that was learned is then ignored, except lessons on
    breaking."""
    limits: Limits = Limits()
    picture: bytes = field(default=b"", compare=False, repr=False)
    """The camera's, as a JPEG, if a model is to see it. It is never stored."""
