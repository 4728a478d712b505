"""Actions as records, with their words and their stored form.

The records here are those that lessons, routes and the library are written in. Any other verb
defines its own `Action` in its file under `skills/`.
"""

from __future__ import annotations

import functools
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, ClassVar, Self

from pydantic import GetCoreSchemaHandler, TypeAdapter
from pydantic_core import core_schema

from rtp_ros.domains.tabletop.state.scene import is_table, with_noun
from rtp_ros.loop.outcomes import Cause
from rtp_ros.support import plugins

SKILL_NAME = "[a-z][a-z0-9_]*"
"""A plug-in's. Our newer verbs have a hyphen in theirs, so that none can clash with a plug-in."""
PICKED, PLACED, PUT_ON, PUT_BESIDE, PUSHED = "picked", "placed", "put on", "put beside", "pushed"


class Action:
    """The base of every table-top action. A subclass is a frozen dataclass, whose `str` is its
    words. If it handles an object, that object's name is its field `subject`."""

    verb: ClassVar[str]
    """The name of its entry point, and its tag in the store. The action's words start with it,
    up to any hyphen or underscore: those of `put-on` start with `put`."""
    handling: ClassVar[str] = ""
    """How a lesson words what is done to the object. Without it, the verb gets no lessons."""

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """Returns the action with these words, or None if they are not this verb's."""
        return None

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> Any:
        """Makes every field of type `Action` carry its verb in JSON."""
        if cls is not Action:
            return handler(source)
        tagged = core_schema.plain_serializer_function_ser_schema(_to_record)
        return core_schema.no_info_plain_validator_function(_from_record, serialization=tagged)


class Grip(StrEnum):
    """How hard the fingers close, in order of force."""

    GENTLE = "gently"
    NORMAL = "normally"
    FIRM = "firmly"


@dataclass(frozen=True)
class Pick(Action):
    """The action `pick red box firmly`."""

    verb: ClassVar[str] = "pick"
    handling: ClassVar[str] = PICKED
    subject: str
    grip: Grip

    def __str__(self) -> str:
        return f"pick {self.subject} {self.grip}"

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """Reads `pick OBJECT GRIP`, or returns None."""
        match = re.fullmatch(rf"pick (.+) ({'|'.join(Grip)})", text)
        return cls(match[1], Grip(match[2])) if match else None

    def implicated_by(self, cause: Cause) -> tuple[Pick, ...]:
        """Returns the other grips that this failure speaks against.

        What slips would slip under less force, and what breaks would break under more.
        """
        grips = list(Grip)
        at = grips.index(self.grip)
        gentler, firmer = grips[:at], grips[at + 1 :]
        chosen = {Cause.SLIPPED: gentler, Cause.BROKE: firmer}.get(cause, gentler + firmer)
        return tuple(Pick(self.subject, grip) for grip in chosen)


@dataclass(frozen=True)
class Place(Action):
    """The action `place red box in long compartment`, or `place red box on table`."""

    verb: ClassVar[str] = "place"
    handling: ClassVar[str] = PLACED
    subject: str
    place: str
    """A compartment's name, or a table's."""

    def __str__(self) -> str:
        where = f"on {self.place}" if is_table(self.place) else f"in {with_noun(self.place)}"
        return f"place {self.subject} {where}"

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """Reads a placing in a compartment or container or on a table, or returns None."""
        if match := re.fullmatch(r"place (.+?) in (.+) compartment", text):
            return cls(match[1], match[2])
        if (match := re.fullmatch(r"place (.+?) in (.+)", text)) and match[2] == with_noun(
            match[2]
        ):
            return cls(match[1], match[2])
        match = re.fullmatch(r"place (.+?) on (.+)", text)
        return cls(match[1], match[2]) if match and is_table(match[2]) else None


@dataclass(frozen=True)
class Relate(Action):
    """The base of the actions that bring an object onto or beside a `reference`."""

    relations: ClassVar[tuple[str, ...]] = ()
    subject: str
    reference: str
    relation: str

    def __str__(self) -> str:
        return f"{_first_word(self.verb)} {self.subject} {self.relation} {self.reference}"

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """Reads `VERB OBJECT RELATION REFERENCE`, or returns None."""
        pattern = rf"{_first_word(cls.verb)} (.+?) ({'|'.join(cls.relations)}) (.+)"
        return cls(match[1], match[3], match[2]) if (match := re.fullmatch(pattern, text)) else None


@dataclass(frozen=True)
class Go(Action):
    """The action `go to kitchen from hall`, through the door between the two."""

    verb: ClassVar[str] = "go"
    room: str
    origin: str

    def __str__(self) -> str:
        return f"go to {self.room} from {self.origin}"

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """Reads `go to ROOM from ROOM`, or returns None."""
        match = re.fullmatch(r"go to (.+?) from (.+)", text)
        return cls(match[1], match[2]) if match else None


@dataclass(frozen=True)
class Use(Action):
    """An action such as `push red box: left`, of the plug-in `Skill` that `skill` names."""

    verb: ClassVar[str] = "use"
    skill: str
    subject: str
    way: str

    def __str__(self) -> str:
        return f"{self.skill} {self.subject}: {self.way}"

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """Reads `SKILL OBJECT: WAY`, or returns None."""
        match = re.fullmatch(rf"({SKILL_NAME}) (.+): (.+)", text)
        return cls(match[1], match[2], match[3]) if match else None


@dataclass(frozen=True)
class Uninstalled(Action):
    """A stored action whose verb is not installed here. It is stored again as it was read."""

    verb: ClassVar[str] = ""
    subject: str
    record: str
    """As JSON."""

    def __str__(self) -> str:
        return " ".join(map(str, json.loads(self.record).values()))


_FORMAT_1: tuple[type[Action], ...] = (Pick, Place, Go, Use)
"""The actions that were stored without a tag. No two have the same fields."""


def subject_of(action: Action) -> str:
    """Returns the name of the object that an action handles, or nothing."""
    return str(getattr(action, "subject", ""))


def parse_action(text: str) -> Action:
    """Returns the action with these words. It loads only the plug-ins that they could name."""
    word = text.partition(" ")[0]
    named = _installed(n for n in plugins.names(plugins.SKILLS) if _first_word(n) == word)
    for kinds in (_FORMAT_1, named):
        for kind in kinds:
            if action := kind.parse(text):
                return action
    raise ValueError(
        f"{text!r} is not an action; write 'pick OBJECT {'|'.join(Grip)}', "
        "'place OBJECT in NAME compartment', 'place OBJECT on table', 'put OBJECT on OBJECT', "
        "'put OBJECT next to OBJECT', 'push OBJECT left of OBJECT' or 'go to ROOM from ROOM'"
    )


def _first_word(verb: str) -> str:
    return re.split("[-_]", verb)[0]


def _installed(names: Iterable[str]) -> Iterable[type[Action]]:
    """Yields the action types of these entry points. A plug-in `Skill` has none of its own."""
    for name in names:
        kind = getattr(plugins.load(plugins.SKILLS, name), "action_type", None)
        if isinstance(kind, type) and issubclass(kind, Action):
            yield kind


@functools.cache
def _codec(kind: type[Action]) -> TypeAdapter[Action]:
    return TypeAdapter(kind)


def _to_record(action: Action) -> Any:
    if isinstance(action, Uninstalled):
        return json.loads(action.record)
    kind: Any = type(action)
    return {"verb": action.verb, **_codec(kind).dump_python(action, mode="json")}


def _from_record(record: Any) -> Action:
    if isinstance(record, Action):
        return record
    if not isinstance(record, dict):
        raise ValueError(f"{record!r:.60} is not a stored action")
    if "verb" not in record:
        kinds: Any = (k for k in _FORMAT_1 if set(vars(k)["__match_args__"]) <= set(record))
        if (kind := next(kinds, None)) is None:
            raise ValueError(f"{record!r:.60} names no verb")
        return _codec(kind).validate_python(record)
    named = _installed(name for name in plugins.names(plugins.SKILLS) if name == record["verb"])
    kinds = (k for group in (_FORMAT_1, named) for k in group if k.verb == record["verb"])
    if (kind := next(kinds, None)) is None:
        return Uninstalled(str(record.get("subject", "")), json.dumps(record))
    return _codec(kind).validate_python(record)
