"""What a verb's motion is written against. The robot implements both protocols.

A verb never sends a trajectory. It asks for plans, which are checked for collisions, shown to the
operator and checked again, and then says in which order the arm and the hand carry one out.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

from rtp_ros.domains.tabletop.state.actions import Grip
from rtp_ros.domains.tabletop.state.scene import Compartment, Pose, Scene, SceneObject
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.loop.records import Report

Plans = Iterator[Any]
"""Collision-free plans, the best first. They mean something only to the robot."""

DONE = Report(Outcome.SUCCEEDED)


class NoPath(Exception):
    """The action cannot be done without a collision, or is out of reach. It is refused."""

    def __init__(self, why: str, cause: Cause = Cause.OBSTRUCTED) -> None:
        super().__init__(why)
        self.cause = cause


class Reach(Protocol):
    """Plans the kinds of motion that the arm has, from where it is now."""

    @property
    def scene(self) -> Scene:
        """The scene, in the arm's base frame."""

    @property
    def held(self) -> SceneObject | None:
        """What the hand feels that it holds."""

    def grasps(self, item: SceneObject) -> Plans:
        """Plans to bring the empty hand around an object."""

    def set_downs(self, place: str, rests: Sequence[Pose] | None = None) -> Plans:
        """Plans to lower the held object into a place: to one of `rests`, or to any free spot."""

    def strokes(self, item: SceneObject, poses: Sequence[Pose]) -> Plans:
        """Plans to take the closed fingertips through poses, with the object moving along."""

    def slides(self, drawer: Compartment, out_m: float) -> Plans:
        """Plans to bring the empty hand around a drawer's handle, and slide it to this far out."""


class Move(Protocol):
    """One confirmed plan, as it is carried out. The executor brings the arm back afterwards."""

    @property
    def is_holding(self) -> bool:
        """Whether there is something between the fingers."""

    def prepare_hand(self) -> None:
        """Checks that the hand is empty, and sets the fingers as the plan has them."""

    def travel(self) -> None:
        """Moves through free space to where the guarded part begins."""

    def approach(self) -> float | None:
        """Makes the guarded part. Returns how many metres short contact stopped it, or None."""

    def grip(self, grip: Grip) -> bool:
        """Closes the fingers where they are, and returns whether they found the object."""

    def slide(self) -> float | None:
        """Slides a gripped drawer. Returns how many metres short it stuck, or None.

        The executor lets go of the handle afterwards.
        """

    def set_down(self) -> Report:
        """Travels, lowers the held object, and lets go unless it met something on the way."""


def failed(cause: Cause, detail: str) -> Report:
    """Returns the report on a motion that was made and did not work."""
    return Report(Outcome.FAILED, cause, detail)


def millimetres(metres: float) -> str:
    """Returns a length as a report words it."""
    return f"{metres * 1000:.0f} mm"
