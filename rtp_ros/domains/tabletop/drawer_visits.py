"""Opens drawers to search for unseen things, and shuts again those that were found shut."""

from __future__ import annotations

import re
from collections.abc import Sequence

from rtp_ros.domains.tabletop.skills.open_close import CloseDrawer, OpenDrawer
from rtp_ros.domains.tabletop.state.actions import Action
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.drawers import sticking_out
from rtp_ros.domains.tabletop.state.scene import Scene
from rtp_ros.support.errors import ErrorCode, TaskError

_NOT_SEEN = re.compile(r"(?:no '.+'|nothing) is (?:in view|at )")
"""Matches the refusals about a thing that is not seen. Over ROS, only their code and message tell
them from other refusals."""


class DrawerVisits:
    """Follows the drawers through one task."""

    def __init__(self) -> None:
        self._found_shut: set[str] | None = None
        self._opened: set[str] = set()
        self._unseen: set[str] = set()

    def see(self, scene: Scene) -> None:
        """Takes note of which drawers have been seen into."""
        shut = {space.name for space in scene.drawers if scene.is_shut(space.name)}
        if self._found_shut is None:
            self._found_shut, self._unseen = shut, set(shut)
        self._unseen &= shut

    def hear(self, action: Action, after: Scene) -> None:
        """Takes note of a drawer that was found shut, and that this action has moved."""
        if isinstance(action, OpenDrawer) and not CloseDrawer(action.drawer).makes.holds(after):
            self._opened |= {action.drawer} & (self._found_shut or set())

    def closings(self, goal: Sequence[Condition], scene: Scene) -> tuple[Condition, ...]:
        """Returns `closed` for each drawer that was opened only on the way to the goal.

        A drawer is left out if what the goal has put in it is too tall for it to shut.
        """
        left = self._opened - {condition.subject for condition in goal if condition.state}
        drawers = (s for s in scene.drawers if s.name in left and not sticking_out(scene, s))
        return tuple(CloseDrawer(space.name).makes for space in drawers)

    def search_for(self, refusal: TaskError, words: str) -> tuple[Condition, ...] | None:
        """Returns the goal to pursue before a task is read again, or None if no look could help.

        That is to open the next drawer: one that the task's words name, if there is one.
        """
        if refusal.code != ErrorCode.NOT_GROUNDED or not _NOT_SEEN.match(str(refusal)):
            return None
        order = sorted(self._unseen, key=lambda name: (name not in words.lower(), name))
        return tuple(OpenDrawer(name).makes for name in order[:1])

    def search_before(self, goal: Sequence[Condition], words: str) -> tuple[Condition, ...]:
        """Returns the goal of opening a drawer that the task names, and wants cleared unseen."""
        cleared = self._unseen & {place for condition in goal for place in condition.clears}
        named = sorted(name for name in cleared if name in words.lower())
        return tuple(OpenDrawer(name).makes for name in named[:1])
