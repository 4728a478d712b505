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
    def look(self, expectation: Expectation, cancel: Cancel) -> View:
        """From an image that is newer than this call."""


class Robot(Protocol):
    def observe(self, cancel: Cancel) -> Scene: ...
    def execute(self, action: Action, scene: Scene, cancel: Cancel) -> Report: ...


@runtime_checkable
class Attentive(Protocol):
    """A robot whose perception can look for what a goal names."""

    def attend(self, instruction: str) -> None:
        """Takes in the words of a goal, before that goal's first look."""


class Reader(Protocol):
    def read(self, instruction: str, scene: Scene) -> Sequence[Condition]: ...
