"""A task as it is understood so far. In a home, that grows with each room that is searched."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import replace

from rtp_ros.domains.tabletop.dialogue import Dialogue
from rtp_ros.domains.tabletop.drawer_visits import DrawerVisits
from rtp_ros.domains.tabletop.instructions.states import with_stand_ins
from rtp_ros.domains.tabletop.instructions.words import split
from rtp_ros.domains.tabletop.skills.declared import Call, Calling, condition_of
from rtp_ros.domains.tabletop.state.actions import Action
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.conversation import Conversation
from rtp_ros.domains.tabletop.state.goals import check_goal, unmet
from rtp_ros.domains.tabletop.state.protocols import Reader
from rtp_ros.domains.tabletop.state.relations import ORIGIN, support_of
from rtp_ros.domains.tabletop.state.rules import check_rules
from rtp_ros.domains.tabletop.state.scene import (
    HAND,
    Offer,
    Scene,
    SceneObject,
    Solid,
    is_called,
    thing_of,
)
from rtp_ros.loop.outcomes import Outcome
from rtp_ros.loop.records import Report, Task
from rtp_ros.support.errors import ErrorCode, TaskError

_MOST_LISTED = 12


class GoalTracker:
    """Keeps one task's conditions, and the scene with its history during that task."""

    def __init__(
        self,
        task: Task,
        reader: Reader | None,
        offers: Sequence[Offer] = (),
        dialogue: Dialogue | None = None,
    ) -> None:
        self._dialogue, self._before = dialogue or Dialogue(), Conversation()
        self._task, self._reader, self._offers = task, reader, tuple(offers)
        self._texts = task.conditions or self._named_exactly(task.instruction)
        self.scene = Scene((), ())
        self._seen: tuple[SceneObject, ...] = ()
        self._asked: tuple[Condition, ...] = ()
        self._drawers, self._is_searching = DrawerVisits(), False
        self.not_found = ""
        """While drawers are searched, why the task could not be read without that."""
        self._made: tuple[str, ...] = ()
        self._as_found: dict[str, SceneObject] = {}
        self._understood_in: Scene | None = None

    @property
    def goal(self) -> tuple[Condition, ...]:
        """The conditions, with those that leave drawers as they were found."""
        return *self._asked, *self._drawers.closings(self._asked, self.scene)

    @property
    def unmet(self) -> list[Condition]:
        """The conditions that do not hold."""
        return unmet(self.goal, self.scene)

    @property
    def as_seen(self) -> Scene:
        """The scene without remembered objects, since the executor compares it with a new look."""
        return replace(self.scene, objects=self._seen)

    def check_task(self) -> None:
        """Raises a `TaskError` if the task can be refused before any look."""
        self._before = self._dialogue.so_far()
        if [self._parse(text) for text in self._texts]:
            return
        if not self._task.instruction.strip():
            raise TaskError(ErrorCode.INVALID_GOAL, "the goal has no instruction and no conditions")
        if self._reader is None:
            raise TaskError(ErrorCode.NOT_UNDERSTOOD, "nothing reads instructions; give conditions")

    def see(self, scene: Scene) -> None:
        """Takes in a new look, and keeps the history that orders and searches are judged by."""
        fresh, self._seen = self.scene.unsearched, scene.objects
        scene = functools.reduce(Scene.with_state, self._made, replace(scene, offers=self._offers))
        self.scene = _with_what_was_lifted(scene, self.scene).continuing(self.scene)
        self._drawers.see(scene)
        kept = (o.name for o in scene.objects if o.room not in fresh or o.place == HAND)
        earlier = {name: self._as_found[name] for name in kept if name in self._as_found}
        self._as_found = {item.name: item for item in scene.objects} | earlier

    def hear(self, action: Action, report: Report) -> None:
        """Takes in a declared skill's result, which is the only evidence of the state it makes."""
        self._drawers.hear(action, self.scene)
        if not isinstance(action, Call):
            return
        imagined = self._task.dry_run and report.outcome == Outcome.UNKNOWN
        if report.outcome == Outcome.SUCCEEDED or imagined:
            self.scene = Calling().expected(action, self.scene)
        elif report.outcome == Outcome.FAILED:  # it may have left the thing in any state
            things = {thing_of(o.makes) for o in self._offers if o.words == action.words}
            states = tuple(s for s in self.scene.states if thing_of(s) not in things)
            self.scene = replace(self.scene, states=states)
        declared = {thing_of(offer.makes) for offer in self._offers}
        self._made = tuple(state for state in self.scene.states if thing_of(state) in declared)

    @property
    def is_outdated(self) -> bool:
        """Whether there is more to understand the task by. A full hand finishes its job first."""
        if self._understood_in is None:
            return True
        if self._is_searching:
            return not self.unmet
        news = self._as_it_was() != self._understood_in
        return bool(self.scene.rooms) and news and not (self.scene.held and self.unmet)

    def understand(self, rules: Sequence[Condition]) -> None:
        """Reads the task into conditions. "What is on the counter" means what was found there.

        If the task is about something unseen, the goal is for now to look in a shut drawer.
        """
        words = " ".join(self._texts) or self._task.instruction
        try:
            self._understand(rules, words)
        except TaskError as refusal:
            self._dialogue.refused(self._task.instruction, refusal, self._before)
            raise

    def _understand(self, rules: Sequence[Condition], words: str) -> None:
        try:
            self._read(rules)
            search, self.not_found = self._drawers.search_before(self._asked, words), ""
            self._asked, self._is_searching = search or self._asked, bool(search)
        except TaskError as refusal:
            if (next_look := self._drawers.search_for(refusal, words)) is None:
                raise
            if not (next_look or unmet(self._drawers.closings((), self.scene), self.scene)):
                raise
            self._asked, self._is_searching, self.not_found = next_look, True, str(refusal)

    def _read(self, rules: Sequence[Condition]) -> None:
        scene = self._understood_in = self._as_it_was()
        if self._texts or self._reader is None:
            self._asked = tuple(_with_full_name(self._parse(text), scene) for text in self._texts)
        else:
            told = replace(scene, conversation=self._before)
            self._asked = tuple(self._reader.read(self._task.instruction, told))
        moved_aside = {c.subject for c in self.goal if c.reference == ORIGIN}
        origins = (Solid(o.pose, o.size, o.name) for o in scene.objects if o.name in moved_aside)
        self.scene = replace(self.scene, origins=tuple(origins))
        check_goal(self.goal, scene)
        check_rules(rules, self.goal, scene)
        if not self._task.dry_run:  # a preview must not change what "put it back" means
            self._dialogue.understood(self._asked, scene)

    def _as_it_was(self) -> Scene:
        start = self._understood_in or self.scene
        known = {space.name for space in start.compartments}
        found = (space for space in self.scene.compartments if space.name not in known)
        return replace(
            start,
            objects=tuple(self._as_found.values()),
            compartments=(*start.compartments, *found),
            searched=self.scene.searched,
        )

    def _named_exactly(self, instruction: str) -> tuple[str, ...]:
        """Returns the condition of an instruction that is a declared skill's words or `makes`.

        Words name one way of bringing it about, so the other ways are then no longer offered.
        """
        said = _plain(instruction)
        named = [o for o in self._offers if with_stand_ins(tuple(split(said)), [o])[1]]
        for one in sorted(named, key=lambda offer: -len(offer.words)):
            others = (o for o in self._offers if o == one or o.makes != one.makes)
            self._offers = tuple(others) if one in self._offers else self._offers
            if _plain(one.words) == said:
                return (one.makes,)
        return tuple({offer.makes for offer in self._offers if _plain(offer.makes) == said})[:1]

    def _parse(self, text: str) -> Condition:
        if offer := next((o for o in self._offers if _plain(o.makes) == _plain(text)), None):
            return condition_of(offer, self.scene)
        try:
            return Condition.parse(text)
        except TaskError as error:
            if not (made := list(dict.fromkeys(offer.makes for offer in self._offers))):
                raise
            listed = ", ".join(made[:_MOST_LISTED]) + ", and more" * (len(made) > _MOST_LISTED)
            raise TaskError(error.code, f"{error}; or what a skill makes: {listed}") from error


def _with_what_was_lifted(scene: Scene, earlier: Scene) -> Scene:
    """Adds what no look shows: where things began, and what the held object stood on and holds."""
    scene = replace(scene, origins=earlier.origins, unstacked=earlier.unstacked)
    if not ((held := scene.held) and (before := earlier.find(held.name))):
        return scene
    unseen = (item for item in earlier.load_of(held.name) if not scene.find(item.name))
    was_stacked = held.name not in scene.unstacked and support_of(before, earlier) is not None
    unstacked = (*scene.unstacked, *[held.name] * was_stacked)
    return replace(scene, objects=(*scene.objects, *unseen), unstacked=unstacked)


def _with_full_name(condition: Condition, scene: Scene) -> Condition:
    """Takes `lemon in bowl` for `lemon in white bowl`, if no other bowl was found."""

    def full(name: str) -> str:
        meant = [space.name for space in scene.containers if is_called(space.name, name)]
        is_clear = len(meant) == 1 and name not in scene.places and not scene.find(name)
        return meant[0] if is_clear else name

    if condition.state:
        return condition
    if (whole := f"{condition.place} {condition.grip}") in scene.places:  # as in "handle gently"
        condition = replace(condition, place=whole, grip="")
    subject, place, reference = map(full, (condition.subject, condition.place, condition.reference))
    after = tuple(map(full, condition.after))
    return replace(condition, subject=subject, place=place, reference=reference, after=after)


def _plain(text: str) -> str:
    return " ".join(text.lower().split()).rstrip(".!")
