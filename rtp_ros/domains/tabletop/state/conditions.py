"""One condition of a goal: `red box in long`, `tea else juice on table after mug`, `door open`."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from rtp_ros.domains.tabletop.state.scene import CUPBOARD, ELSEWHERE, HAND, TABLE, Scene, is_table
from rtp_ros.support.errors import ErrorCode, TaskError

NOTHING = "nothing"
"""As the last choice: it is no failure if none of the others is there."""
ROBOT, EVERY_ROOM = "robot", "every room"

_GRAMMAR = re.compile(
    r"(?P<choices>.+?) (?P<negated>not )?(?:on (?P<table>.+?)|in (?P<place>.+?)(?: compartment)?)"
    r"(?: after (?P<after>.+))?"
)


@dataclass(frozen=True)
class Condition:
    subject: str
    place: str
    """A compartment or a table, or `cupboard` or `table` for any. The robot's is a room."""
    negated: bool = False
    fallbacks: tuple[str, ...] = ()
    """What will do if the subject is nowhere, the best first."""
    after: tuple[str, ...] = ()
    """The subjects of conditions that must be met before this one's is set down."""
    state: str = ""
    """In a condition such as `door open`, the last word. Such a condition has no place."""
    clears: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """If its goal is about all things, or all of a kind: the places where none may be left."""

    @classmethod
    def of_state(cls, text: str) -> Condition:
        """Returns the condition that one of a scene's `states` holds."""
        subject, _, state = " ".join(text.lower().split()).rpartition(" ")
        return cls(subject, "", state=state)

    @classmethod
    def parse(cls, text: str) -> Condition:
        match = _GRAMMAR.fullmatch(" ".join(text.lower().split()))
        if match is None or not is_table(match["table"] or TABLE):
            raise TaskError(
                ErrorCode.INVALID_GOAL,
                f"{text!r} is not a condition; write 'OBJECT in COMPARTMENT', "
                "'OBJECT in cupboard', 'OBJECT on table' or 'OBJECT not in COMPARTMENT'",
            )
        subject, *fallbacks = match["choices"].split(" else ")
        after = match["after"].split(" after ") if match["after"] else ()
        place = match["table"] or match["place"]
        return cls(subject, place, bool(match["negated"]), tuple(fallbacks), tuple(after))

    def __str__(self) -> str:
        if self.state:
            return f"{self.subject} {self.state}".strip()
        where = f"{'not ' * self.negated}{'on' if is_table(self.place) else 'in'} {self.place}"
        return " after ".join((f"{' else '.join(self.choices)} {where}", *self.after))

    @property
    def choices(self) -> tuple[str, ...]:
        return self.subject, *self.fallbacks

    def chosen(self, scene: Scene) -> str:
        """The best of the choices that is there, or that an unsearched room may yet hold."""
        for name in self.choices if self.fallbacks else ():
            item = scene.find(name)
            if name == NOTHING or (not item.broken if item else scene.unsearched):
                return name
        return self.subject

    def is_on_robot(self, scene: Scene) -> bool:
        return self.subject == ROBOT and bool(scene.rooms) and not self.state

    def allows(self, place: str) -> bool:
        """Whether the subject would meet this condition by resting in `place`."""
        if self.state:
            return True
        if place in (HAND, ELSEWHERE):
            return False
        anywhere = {CUPBOARD: not is_table(place), TABLE: is_table(place)}
        return anywhere.get(self.place, place == self.place) != self.negated

    def holds(self, scene: Scene) -> bool:
        """As to its subject's place. What is remembered from an earlier goal is not trusted."""
        if self.state:
            return str(self) in scene.states
        if self.is_on_robot(scene):
            return not scene.unsearched if self.place == EVERY_ROOM else self.allows(scene.here)
        item = scene.find(self.subject)
        if item is None or item.broken or item.room in scene.unsearched:
            return False
        return self.allows(item.place)


SEARCHED = Condition(ROBOT, EVERY_ROOM)
"""What "all the tins" asks for besides, since any room may hold another."""
