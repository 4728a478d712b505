"""A lesson's hypothesis, and its words: `blue boxes slip when gripped gently or normally`."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from typing import NamedTuple

from rtp_ros.domains.tabletop.state.actions import Action, Grip, Pick, Place
from rtp_ros.domains.tabletop.state.scene import COLOURS, SceneObject, is_table
from rtp_ros.loop.outcomes import Cause

SIDES = {"wide": "width", "long": "length", "tall": "z"}
VERBS = {
    Cause.SLIPPED: "slip",
    Cause.BROKE: "break",
    Cause.CONTACT: "hit something",
    Cause.DROPPED: "fall",
    Cause.MISSED: "are missed",
    Cause.MISPLACED: "end up elsewhere",
    Cause.NO_PATH: "find no path",
    Cause.CORRECTED: "are marked down",
}

_BOUND = rf"(over|under) (\d{{1,4}}) ?mm ({'|'.join(SIDES)})"
_THINGS = re.compile(
    rf"(?:all )?(?:(?P<colour>\w+) )??(?P<kind>[\w-]+s)(?: named (?P<word>\S+))?"
    rf"(?P<bounds>(?: (?:and )?{_BOUND})*)"
)
_MANNER = re.compile(
    r"picked|gripped (?P<grips>.+)"
    r"|placed(?: [io]n (?:the )?(?P<place>.+?)(?: compartment)?"
    r"| with under (?P<spare>\d{1,3}) ?mm to spare)?"
)


class Bound(NamedTuple):
    side: str
    over: bool
    mm: int

    def __str__(self) -> str:
        return f"{'over' if self.over else 'under'} {self.mm} mm {self.side}"


@dataclass(frozen=True)
class ObjectFilter:
    """Objects, by any of the traits that perception reports. What is left empty may be anything."""

    colour: str = ""
    kind: str = ""
    """A shape, in the plural."""
    word: str = ""
    """Part of a name that an owner gave."""
    bounds: tuple[Bound, ...] = ()

    @classmethod
    def parse(cls, text: str) -> ObjectFilter:
        if not (match := _THINGS.fullmatch(text)):
            raise ValueError(
                f"{text!r} describes no things; write, for example, 'blue things', 'cylinders', "
                "'things named glass' or 'red boxes over 80 mm tall'"
            )
        colour = (match["colour"] or "").replace("gray", "grey")
        if colour and colour not in COLOURS:
            raise ValueError(f"{colour!r} is not one of {', '.join(COLOURS)}")
        found = re.findall(_BOUND, match["bounds"])
        bounds = tuple(Bound(side, way == "over", int(mm)) for way, mm, side in found)
        kind = "" if match["kind"] in ("things", "objects") else match["kind"]
        return cls(colour, kind, match["word"] or "", bounds)

    def __str__(self) -> str:
        named, sized = self.word and f"named {self.word}", " and ".join(map(str, self.bounds))
        words = " ".join(filter(None, (self.colour, self.kind or "things", named, sized)))
        return "all things" if self == ObjectFilter() else words

    def __and__(self, other: ObjectFilter) -> ObjectFilter:
        colour, kind = self.colour or other.colour, self.kind or other.kind
        return ObjectFilter(colour, kind, self.word or other.word, self.bounds + other.bounds)

    def include(self, item: SceneObject) -> bool:
        return (
            self.colour in ("", item.colour)
            and self.kind in ("", kind_of(item))
            and self.word in ("", *item.name.split())
            and all(
                (1000 * getattr(item.size, SIDES[side]) >= mm) == over
                for side, over, mm in self.bounds
            )
        )


@dataclass(frozen=True)
class HandlingFilter:
    """Picking with one of some grips, or else placing."""

    grips: tuple[Grip, ...] = ()
    place: str = ""
    spare_mm: int = 0
    """If set, only placings with less clearance than this."""

    @classmethod
    def parse(cls, text: str) -> HandlingFilter:
        match = _MANNER.fullmatch(text)
        named = set(re.split(r",? or |, ", match["grips"])) if match and match["grips"] else set()
        if not match or named - set(Grip):
            raise ValueError(
                f"{text!r} is no way of handling things; write 'picked', 'gripped normally or "
                "firmly', 'placed', 'placed in NAME' or 'placed with under 10 mm to spare'"
            )
        grips = tuple(grip for grip in Grip if grip in named or text == "picked")
        return cls(grips, match["place"] or "", int(match["spare"] or 0))

    def __str__(self) -> str:
        if self.grips:
            return "picked" if self.grips == tuple(Grip) else f"gripped {' or '.join(self.grips)}"
        if self.place:
            return f"placed {'on' if is_table(self.place) else 'in'} {self.place}"
        return f"placed with under {self.spare_mm} mm to spare" if self.spare_mm else "placed"

    def includes(self, action: Action, clearance_m: float) -> bool:
        if isinstance(action, Pick):
            return action.grip in self.grips
        if not isinstance(action, Place):
            return False
        close = 1000 * clearance_m < self.spare_mm or not self.spare_mm
        return not self.grips and self.place in ("", action.place.removeprefix("the ")) and close


@dataclass(frozen=True)
class Hypothesis:
    things: ObjectFilter
    cause: Cause
    manner: HandlingFilter

    @classmethod
    def parse(cls, text: str) -> Hypothesis:
        sentence = " ".join(text.lower().split()).removesuffix(".")
        for cause, verb in VERBS.items():
            things, found, manner = sentence.partition(f" {verb} when ")
            if found:
                return cls(ObjectFilter.parse(things), cause, HandlingFilter.parse(manner))
        raise ValueError(
            f"{text!r:.80} is not a lesson; write one like 'blue boxes slip when gripped gently or "
            f"normally'. Things can: {', '.join(VERBS.values())}"
        )

    def __str__(self) -> str:
        return f"{self.things} {VERBS[self.cause]} when {self.manner}"

    def covers(self, item: SceneObject, action: Action, clearance_m: float = math.inf) -> bool:
        return self.manner.includes(action, clearance_m) and self.things.include(item)


def kind_of(item: SceneObject) -> str:
    shape = "-".join(item.shape.lower().split())
    return shape and shape + ("es" if shape.endswith(("s", "x", "ch", "sh")) else "s")
