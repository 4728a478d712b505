"""One condition of a goal: `red box in long`, `can left of bowl after mug`, `door open`."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace

from rtp_ros.domains.tabletop.state.conversation import Preference
from rtp_ros.domains.tabletop.state.relations import BESIDE, ON, is_related, support_of
from rtp_ros.domains.tabletop.state.scene import (
    CLOSED,
    CUPBOARD,
    ELSEWHERE,
    HAND,
    OPEN,
    TABLE,
    Scene,
    is_table,
)
from rtp_ros.support.errors import ErrorCode, TaskError
from rtp_ros.support.text import plain_words

NOTHING = "nothing"
"""As the last choice: it is no failure if none of the others is there."""
ROBOT, EVERY_ROOM = "robot", "every room"

_GRAMMAR = re.compile(
    rf"(?P<choices>.+?) (?P<negated>not )?(?P<relation>{'|'.join(BESIDE)}|on top of|on|in) "
    r"(?P<place>.+?)(?: compartment)?(?P<pushed> by pushing)?(?: (?P<grip>gently|firmly))?"
    r"(?: after (?P<after>.+))?"
)


@dataclass(frozen=True)
class Condition:
    """One thing that a goal asks for: a place, a relation to another thing, or a state."""

    subject: str
    place: str
    """A compartment or a table, or `cupboard` or `table` for any. The robot's is a room.
    A state or a relation names no place, and has `elsewhere`."""
    negated: bool = False
    fallbacks: tuple[str, ...] = ()
    """What will do if the subject is nowhere, the best first."""
    after: tuple[str, ...] = ()
    """The subjects of conditions that must be met before this one's is set down."""
    state: str = ""
    """In a condition such as `door open`, the last word."""
    clears: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """If its goal is about all things, or all of a kind: the places where none may be left."""
    relation: str = ""
    """`on`, `next to`, `left of`, `right of`, `in front of` or `behind`."""
    reference: str = ""
    """The object or compartment to which the subject is to have that relation."""
    pushed: bool = False
    """Whether the subject is to be pushed there, and not lifted."""
    grip: str = ""
    """`gently` or `firmly`, if the subject may be picked in no other way."""
    standing: tuple[Preference, ...] = field(default=(), compare=False, repr=False)
    """What its instruction asked to be remembered for later goals."""

    @classmethod
    def of_state(cls, text: str) -> Condition:
        """Returns the condition that one of a scene's `states` holds."""
        subject, _, state = plain_words(text).rpartition(" ")
        return cls(subject, ELSEWHERE, state=state)

    @classmethod
    def parse(cls, text: str) -> Condition:
        """Reads a condition, or raises an `INVALID_GOAL` error that says what to write."""
        words = plain_words(text)
        match = _GRAMMAR.fullmatch(words)
        if match is None and words.endswith((f" {OPEN}", f" {CLOSED}")):
            return cls.of_state(words)
        if match is None or (match["pushed"] and match["relation"] not in BESIDE):
            raise TaskError(
                ErrorCode.INVALID_GOAL,
                f"{text!r} is not a condition; write 'OBJECT in COMPARTMENT', "
                "'OBJECT in cupboard', 'OBJECT on table', 'OBJECT not in COMPARTMENT', "
                f"'DRAWER open', or 'OBJECT on OBJECT', likewise with: {', '.join(BESIDE)}",
            )
        subject, *fallbacks = match["choices"].split(" else ")
        after = match["after"].split(" after ") if match["after"] else ()
        place, relation = match["place"], match["relation"].removesuffix(" top of")
        plain = cls(subject, place, bool(match["negated"]), tuple(fallbacks), tuple(after))
        plain = replace(plain, grip=match["grip"] or "")
        if relation == "in" or (relation == ON and is_table(place)):
            return plain
        return plain.relating(relation, place, bool(match["pushed"]))

    def relating(self, relation: str, reference: str, pushed: bool = False) -> Condition:
        """Returns this condition with a relation to another thing instead of its place."""
        return replace(self, place=ELSEWHERE, relation=relation, reference=reference, pushed=pushed)

    def __str__(self) -> str:
        if self.state:
            return f"{self.subject} {self.state}".strip()
        relation = self.relation or (ON if is_table(self.place) else "in")
        where = f"{'not ' * self.negated}{relation} {self.reference or self.place}"
        where += " by pushing" * self.pushed + f" {self.grip}".rstrip()
        return " after ".join((f"{' else '.join(self.choices)} {where}", *self.after))

    @property
    def choices(self) -> tuple[str, ...]:
        """The subject and its fallbacks, the best first."""
        return self.subject, *self.fallbacks

    def chosen(self, scene: Scene) -> str:
        """Returns the best of the choices that is there, or that an unsearched room may hold."""
        for name in self.choices if self.fallbacks else ():
            item = scene.find(name)
            if name == NOTHING or (not item.broken if item else scene.unsearched):
                return name
        return self.subject

    def is_on_robot(self, scene: Scene) -> bool:
        """Returns whether it is about the room that the robot itself is in."""
        return self.subject == ROBOT and bool(scene.rooms) and not self.state

    def allows(self, place: str) -> bool:
        """Whether the subject would meet this condition by resting in `place`.

        A state or a relation rules out no place.
        """
        if self.state or self.relation:
            return True
        if place in (HAND, ELSEWHERE):
            return False
        anywhere = {CUPBOARD: not is_table(place), TABLE: is_table(place)}
        return anywhere.get(self.place, place == self.place) != self.negated

    def holds(self, scene: Scene) -> bool:
        """Returns whether the scene meets it, leaving aside order and fallbacks.

        What is only remembered from an earlier goal does not count.
        """
        if self.state:
            return str(self) in scene.states
        if self.is_on_robot(scene):
            return not scene.unsearched if self.place == EVERY_ROOM else self.allows(scene.here)
        item = scene.find(self.subject)
        if item is None or item.broken or item.room in scene.unsearched:
            return False
        if self.relation:
            other = scene.find(self.reference)
            is_so = is_related(item, self.relation, self.reference, scene)
            if self.negated:  # what is in the hand may yet be set down so
                return not is_so and HAND not in (item.place, other and other.place)
            return is_so and not (other and other.broken)
        is_stacked = is_table(self.place) and not self.negated and support_of(item, scene)
        return self.allows(item.place) and not is_stacked


SEARCHED = Condition(ROBOT, EVERY_ROOM)
"""The condition that every room has been searched. "All the tins" needs it, since any room may hold
another."""
