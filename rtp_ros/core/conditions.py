"""Goal conditions: `red box in long`, `... in cupboard`, `... on table`, `... not in long`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rtp_ros.core.errors import ErrorCode, TaskError
from rtp_ros.core.scene import CUPBOARD, ELSEWHERE, HAND, TABLE, Scene

_GRAMMAR = re.compile(
    r"(?P<subject>.+?) (?P<negated>not )?(?:on table|in (?P<place>.+?)(?: compartment)?)"
)


@dataclass(frozen=True)
class Condition:
    subject: str
    place: str
    """A compartment's name, `cupboard` or `table`."""
    negated: bool = False

    @classmethod
    def parse(cls, text: str) -> Condition:
        match = _GRAMMAR.fullmatch(" ".join(text.lower().split()))
        if match is None:
            raise TaskError(
                ErrorCode.INVALID_GOAL,
                f"{text!r} is not a condition; write 'OBJECT in COMPARTMENT', "
                "'OBJECT in cupboard', 'OBJECT on table' or 'OBJECT not in COMPARTMENT'",
            )
        return cls(match["subject"], match["place"] or TABLE, bool(match["negated"]))

    def __str__(self) -> str:
        where = "on table" if self.place == TABLE else f"in {self.place}"
        return f"{self.subject} {'not ' if self.negated else ''}{where}"

    def allows(self, place: str) -> bool:
        """Whether the subject would meet this condition by resting in `place`."""
        if place in (HAND, ELSEWHERE):
            return False
        there = place != TABLE if self.place == CUPBOARD else place == self.place
        return there != self.negated

    def holds(self, scene: Scene) -> bool:
        item = scene.find(self.subject)
        return item is not None and not item.broken and self.allows(item.place)


Goal = Sequence[Condition]


def unmet(goal: Iterable[Condition], scene: Scene) -> list[Condition]:
    return [condition for condition in goal if not condition.holds(scene)]


def allows(goal: Goal, name: str, place: str) -> bool:
    """Whether the goal is content with the named object being in `place`."""
    return all(condition.allows(place) for condition in goal if condition.subject == name)


def check_goal(goal: Goal, scene: Scene) -> None:
    """Raises unless every name is in the scene and the conditions can hold together."""
    objects = [item.name for item in scene.objects]
    places = [TABLE, *(space.name for space in scene.compartments)]
    for condition in goal:
        if condition.subject not in objects:
            raise TaskError(
                ErrorCode.NOT_GROUNDED,
                f"no {condition.subject!r} is in view; there is: {', '.join(objects) or 'nothing'}",
            )
        if condition.place not in (CUPBOARD, *places):
            raise TaskError(
                ErrorCode.NOT_GROUNDED,
                f"no compartment is named {condition.place!r}; there is: {', '.join(places[1:])}",
            )

    claimed: dict[str, str] = {}
    for name in dict.fromkeys(condition.subject for condition in goal):
        allowed = [place for place in places if allows(goal, name, place)]
        if not allowed:
            own = "; ".join(str(condition) for condition in goal if condition.subject == name)
            raise TaskError(ErrorCode.CONFLICTING_GOAL, f"these cannot all hold: {own}")
        only = allowed[0]
        takes_one = (space := scene.compartment(only)) and not space.several
        if len(allowed) == 1 and takes_one and claimed.setdefault(only, name) != name:
            raise TaskError(
                ErrorCode.CONFLICTING_GOAL,
                f"{only} takes one object, but both {claimed[only]} and {name} are to go there",
            )
