"""A lesson's hypothesis, and its words: `blue boxes slip when gripped gently or normally`."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass

from rtp_ros.domains.tabletop.state.actions import (
    PICKED,
    PLACED,
    PUSHED,
    PUT_BESIDE,
    PUT_ON,
    Action,
    Grip,
    Pick,
    Place,
    Relate,
)
from rtp_ros.domains.tabletop.state.object_filter import ObjectFilter
from rtp_ros.domains.tabletop.state.scene import SceneObject, is_table, unnumbered
from rtp_ros.loop.outcomes import Cause
from rtp_ros.support.text import plain_words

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

_UNLESS = re.compile(rf"(?:it is |they are )?gripped ({'|'.join(Grip)})")
_BELONGS = re.compile(r"(.+?) (?:belongs?|go|goes) [io]n (?:the )?(.+?)(?: compartment)?")
_MANNER = re.compile(
    r"picked|gripped (?P<grips>.+)"
    r"|placed(?: [io]n (?:the )?(?P<place>.+?)(?: compartment)?"
    r"| with under (?P<spare>\d{1,3}) ?mm to spare)?"
)
_RELATING = re.compile(rf"({PUSHED})|({PUT_ON}|{PUT_BESIDE}) (?:something|(?:the |an? )?(.+))")
_SLIDES = re.compile(r"(.+?) slides? off (?:the |an? )?(.+)")


@dataclass(frozen=True)
class HandlingFilter:
    """The actions that a lesson is about: picks with some grips, placings, or relations."""

    grips: tuple[Grip, ...] = ()
    place: str = ""
    spare_mm: int = 0
    """If set, only placings with less clearance than this."""
    elsewhere: bool = False
    """If set, the placings in any place but that one."""
    way: str = ""
    """`put on`, `put beside` or `pushed`."""
    reference: str = ""
    """If set, only putting on or beside a thing of this name."""

    @property
    def handling(self) -> str:
        """The `handling` of the actions that it can include."""
        return self.way or (PICKED if self.grips else PLACED)

    @classmethod
    def parse(cls, text: str) -> HandlingFilter:
        """Reads words such as `gripped gently`, or raises a ValueError that says what to write."""
        if match := _RELATING.fullmatch(text):
            return cls(way=match[1] or match[2], reference=match[3] or "")
        match = _MANNER.fullmatch(text)
        named = set(re.split(r",? or |, ", match["grips"])) if match and match["grips"] else set()
        if not match or named - set(Grip):
            raise ValueError(
                f"{text!r} is no way of handling things; write 'picked', 'gripped normally or "
                "firmly', 'placed', 'placed in NAME', 'placed with under 10 mm to spare', "
                "'put on NAME', 'put beside NAME' or 'pushed'"
            )
        if match["spare"] and not int(match["spare"]):
            raise ValueError("nothing is placed with under 0 mm to spare; write 1 mm or more")
        grips = tuple(grip for grip in Grip if grip in named or text == "picked")
        return cls(grips, match["place"] or "", int(match["spare"] or 0))

    def __str__(self) -> str:
        if self.way == PUSHED:
            return self.way
        if self.way:
            return f"{self.way} {f'the {self.reference}' if self.reference else 'something'}"
        if self.grips:
            return "picked" if self.grips == tuple(Grip) else f"gripped {' or '.join(self.grips)}"
        if self.place:
            return f"placed {'on' if is_table(self.place) else 'in'} {self.place}"
        return f"placed with under {self.spare_mm} mm to spare" if self.spare_mm else "placed"

    def includes(self, action: Action, clearance_m: float) -> bool:
        """Returns whether it includes this action, which leaves `clearance_m` to spare."""
        if isinstance(action, Pick):
            return action.grip in self.grips
        if isinstance(action, Relate):
            return self.includes_relating(action.handling, action.reference)
        if self.way or not isinstance(action, Place):
            return False
        if self.elsewhere:
            return self.place != action.place.removeprefix("the ")
        close = 1000 * clearance_m < self.spare_mm or not self.spare_mm
        return not self.grips and self.place in ("", action.place.removeprefix("the ")) and close

    def includes_relating(self, handling: str, reference: str) -> bool:
        """Returns whether it includes this way of bringing a thing onto or beside `reference`."""
        return handling == self.way and self.reference in ("", reference, unnumbered(reference))


@dataclass(frozen=True)
class Hypothesis:
    """A claim that some things go wrong in some way, when they are handled in some manner."""

    things: ObjectFilter
    cause: Cause
    manner: HandlingFilter

    @classmethod
    def parse(cls, text: str) -> Hypothesis:
        """Reads a lesson, or raises a ValueError that says what to write."""
        sentence = plain_words(text).removesuffix(".")
        for cause, verb in VERBS.items():
            forms = f"{verb}|{_singular(verb)}"
            if not (match := re.fullmatch(f"(.+?) (?:{forms}) (when|unless) (.+)", sentence)):
                continue
            things = ObjectFilter.parse(match[1])
            if match[2] == "when":
                return cls(things, cause, HandlingFilter.parse(match[3]))
            if not (safe := _UNLESS.fullmatch(match[3])):
                raise ValueError(f"write one grip after 'unless', not {match[3]!r}")
            return cls(things, cause, HandlingFilter(tuple(g for g in Grip if g != safe[1])))
        if match := _SLIDES.fullmatch(sentence):
            manner = HandlingFilter(way=PUT_ON, reference=match[2])
            return cls(ObjectFilter.parse(match[1]), Cause.MISPLACED, manner)
        if match := _BELONGS.fullmatch(sentence):
            manner = HandlingFilter(place=match[2], elsewhere=True)
            return cls(ObjectFilter.parse(match[1]), Cause.CORRECTED, manner)
        raise ValueError(
            f"{text!r:.80} is not a lesson; write one like 'blue boxes slip when gripped gently or "
            f"normally' or 'fruit belongs in left'. Things can: {', '.join(VERBS.values())}"
        )

    def __str__(self) -> str:
        things, manner = self.things, self.manner
        verb = "belong" if self.is_preference else VERBS[self.cause]
        verb = _singular(verb) if things.is_singular else verb
        if self.is_preference:
            return f"{things} {verb} {'on' if is_table(manner.place) else 'in'} {manner.place}"
        if (self.cause, manner.way) == (Cause.MISPLACED, PUT_ON) and manner.reference:
            who = "things" if things == ObjectFilter() else things
            return f"{who} slide{'s' * things.is_singular} off the {manner.reference}"
        safe = [grip for grip in Grip if grip not in manner.grips]
        if things.is_by_meaning and len(safe) == 1:
            they_are = "it is" if things.is_singular else "they are"
            return f"{things} {verb} unless {they_are} gripped {safe[0]}"
        return f"{things} {verb} when {manner}"

    @property
    def is_preference(self) -> bool:
        """Whether it says where things belong. It then chooses among places, and forbids none."""
        return self.manner.elsewhere

    def covers(self, item: SceneObject, action: Action, clearance_m: float = math.inf) -> bool:
        """Returns whether it warns of this action on this object."""
        return self.manner.includes(action, clearance_m) and self.things.include(item)

    def warns_of(self, item: SceneObject, handling: str, reference: str) -> bool:
        """Returns whether it warns of bringing this object onto or beside `reference`."""
        return self.manner.includes_relating(handling, reference) and self.things.include(item)

    def commends(self, item: SceneObject, action: Action) -> bool:
        """Returns whether this action handles the object in the way that it does not warn of."""
        same_verb = action.handling == self.manner.handling
        return (
            same_verb and not self.manner.includes(action, math.inf) and self.things.include(item)
        )


def _singular(verb: str) -> str:
    first, _, rest = verb.partition(" ")
    return f"{'is' if first == 'are' else first + 's'} {rest}".strip()
