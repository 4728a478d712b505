"""A task as it is understood so far. In a home, that grows with each room that is searched."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.goals import check_goal, unmet
from rtp_ros.domains.tabletop.state.protocols import Reader
from rtp_ros.domains.tabletop.state.rules import check_rules
from rtp_ros.domains.tabletop.state.scene import HAND, Scene, SceneObject
from rtp_ros.loop.records import Task
from rtp_ros.support.errors import ErrorCode, TaskError


class GoalTracker:
    def __init__(self, task: Task, reader: Reader | None) -> None:
        self._task, self._reader = task, reader
        self.scene = Scene((), ())
        self.goal: tuple[Condition, ...] = ()
        self._as_found: dict[str, SceneObject] = {}
        self._understood_in: Scene | None = None

    @property
    def unmet(self) -> list[Condition]:
        return unmet(self.goal, self.scene)

    def check_task(self) -> None:
        """What can be refused without a look."""
        if [Condition.parse(text) for text in self._task.conditions]:
            return
        if not self._task.instruction.strip():
            raise TaskError(ErrorCode.INVALID_GOAL, "the goal has no instruction and no conditions")
        if self._reader is None:
            raise TaskError(ErrorCode.NOT_UNDERSTOOD, "nothing reads instructions; give conditions")

    def see(self, scene: Scene) -> None:
        """Takes in a new look, and keeps the history that orders and searches are judged by."""
        fresh = self.scene.unsearched
        self.scene = scene.continuing(self.scene)
        kept = (o.name for o in scene.objects if o.room not in fresh or o.place == HAND)
        earlier = {name: self._as_found[name] for name in kept if name in self._as_found}
        self._as_found = {item.name: item for item in scene.objects} | earlier

    @property
    def is_outdated(self) -> bool:
        """Whether there is more to understand the task by. A full hand finishes its job first."""
        if self._understood_in is None:
            return True
        news = self._as_it_was() != self._understood_in
        return bool(self.scene.rooms) and news and not (self.scene.held and self.unmet)

    def understand(self, rules: Sequence[Condition]) -> None:
        """Words such as "what is on the counter" are about how things were found."""
        scene = self._understood_in = self._as_it_was()
        if self._task.conditions or self._reader is None:
            self.goal = tuple(map(Condition.parse, self._task.conditions))
        else:
            self.goal = tuple(self._reader.read(self._task.instruction, scene))
        check_goal(self.goal, scene)
        check_rules(rules, self.goal, scene)

    def _as_it_was(self) -> Scene:
        start = self._understood_in or self.scene
        return replace(start, objects=tuple(self._as_found.values()), searched=self.scene.searched)
