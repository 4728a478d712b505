"""The things that a lesson is about, and their words: `blue boxes`, `glassware`."""

from __future__ import annotations

import difflib
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from rtp_ros.domains.tabletop.state.scene import COLOURS, SceneObject
from rtp_ros.support.kinds import named_kinds

SIDES = {"wide": "width", "long": "length", "tall": "z"}
SHAPES = ("boxes", "cylinders")

_BOUND = rf"(over|under) (\d{{1,4}}) ?mm ({'|'.join(SIDES)})"
_LIKE = re.compile(r"(?:things|objects) like (?:the |an? )?(.+)")
_BETWEEN_EXAMPLES = r"(?:,? or|,? and|,) (?:the|an?) "


class Bound(NamedTuple):
    """A limit on one side of an object."""

    side: str
    over: bool
    mm: int

    def __str__(self) -> str:
        return f"{'over' if self.over else 'under'} {self.mm} mm {self.side}"


@dataclass(frozen=True)
class ObjectFilter:
    """Selects objects by kind and by measured traits. An empty field matches anything."""

    colour: str = ""
    kind: str = ""
    """A shape or another noun in the plural, or one of the listed kinds, such as `glassware`."""
    word: str = ""
    """Part of a name that an owner gave."""
    bounds: tuple[Bound, ...] = ()
    like: tuple[str, ...] = ()
    """The names of examples."""
    members: frozenset[str] = field(default=frozenset(), compare=False)
    """Names that the meaning encoder has found to be of the kind, or like the examples."""

    @classmethod
    def parse(cls, text: str) -> ObjectFilter:
        """Reads it from words in lower case, or raises a ValueError that says what to write."""
        if match := _LIKE.fullmatch(text):
            between = _BETWEEN_EXAMPLES if re.search(_BETWEEN_EXAMPLES, match[1]) else r",? or |, "
            return cls(like=tuple(re.split(between, match[1])))
        kinds = "|".join([*named_kinds(), r"[\w-]+s"])
        pattern = rf"(?:all )?(?:(\w+) )??({kinds})(?: named (\S+))?((?: (?:and )?{_BOUND})*)"
        if not (match := re.fullmatch(pattern, text)):
            close = difflib.get_close_matches(text, named_kinds(), 1, 0.8) or ["glassware"]
            raise ValueError(
                f"{text!r} describes no things; write, for example, '{close[0]}', "
                "'things like the vase', 'blue things' or 'red boxes over 80 mm tall'"
            )
        colour = (match[1] or "").replace("gray", "grey")
        if colour and colour not in COLOURS:
            how = "for another kind, write 'things like the ...'"
            raise ValueError(f"{colour!r} is not one of {', '.join(COLOURS)}; {how}")
        found = re.findall(_BOUND, match[4])
        bounds = tuple(Bound(side, way == "over", int(mm)) for way, mm, side in found)
        kind = "" if match[2] in ("things", "objects") else match[2]
        return cls(colour, kind, match[3] or "", bounds)

    def __str__(self) -> str:
        if self.like:
            *first, last = (f"the {name}" for name in self.like)
            return f"things like {', '.join(first)}{' or ' * bool(first)}{last}"
        named, sized = self.word and f"named {self.word}", " and ".join(map(str, self.bounds))
        words = " ".join(filter(None, (self.colour, self.kind or "things", named, sized)))
        return "all things" if self == ObjectFilter() else words

    def __and__(self, other: ObjectFilter) -> ObjectFilter:
        colour, kind = self.colour or other.colour, self.kind or other.kind
        return ObjectFilter(colour, kind, self.word or other.word, self.bounds + other.bounds)

    @property
    def is_by_meaning(self) -> bool:
        """Whether it takes the meaning encoder to tell what it includes."""
        return bool(self.like) or self.kind in named_kinds()

    @property
    def is_singular(self) -> bool:
        """Whether its words take a verb in the singular, as `cutlery` does."""
        return bool(self.kind) and not self.kind.endswith("s")

    def include(self, item: SceneObject) -> bool:
        """Returns whether the object is one of these things."""
        return (
            self.colour in ("", item.colour)
            and self.word in ("", *item.name.split())
            and self._is_of_the_kind(item)
            and all(
                (1000 * getattr(item.size, SIDES[side]) >= mm) == over
                for side, over, mm in self.bounds
            )
        )

    def _is_of_the_kind(self, item: SceneObject) -> bool:
        if item.name in self.members or item.name in self.like:
            return True
        if self.like or self.kind in ("", kind_of(item)):
            return not self.like
        return self.kind not in SHAPES and self.kind in map(_plural, item.name.split())


def kind_of(item: SceneObject) -> str:
    """Returns the object's shape, in the plural."""
    return _plural("-".join(item.shape.lower().split()))


def _plural(noun: str) -> str:
    return noun and noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")
