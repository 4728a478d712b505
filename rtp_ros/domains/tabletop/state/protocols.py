"""The parts that the table-top domain needs besides those of the loop."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from rtp_ros.domains.tabletop.state.actions import Action
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.records import Expectation
from rtp_ros.domains.tabletop.state.scene import Scene, View
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.records import Report


class Perceiver(Protocol):
    """Whatever tells the executor what is on the table."""

    def look(self, expectation: Expectation, cancel: Cancel) -> View:
        """Returns a view from an image that is newer than this call."""


class Robot(Protocol):
    """The table-top's environment: it shows scenes and carries out actions."""

    def observe(self, cancel: Cancel) -> Scene:
        """Takes a look, and returns the scene."""
        ...

    def execute(self, action: Action, scene: Scene, cancel: Cancel) -> Report:
        """Carries out an action that was chosen in `scene`, and reports how it went."""
        ...


@runtime_checkable
class Attentive(Protocol):
    """A robot whose perception can look for what a goal names."""

    def attend(self, instruction: str) -> None:
        """Takes in the words of a goal, before that goal's first look."""


class Reader(Protocol):
    """Whatever turns an instruction into the conditions of a goal."""

    def read(self, instruction: str, scene: Scene) -> Sequence[Condition]:
        """Returns the conditions that the instruction asks for, or raises a `TaskError`."""
        ...
