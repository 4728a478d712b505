"""Reads the preposition that stands before a noun phrase."""

from __future__ import annotations

import re
from collections.abc import Sequence

from rtp_ros.domains.tabletop.state.relations import BESIDE, NEXT_TO, ON

IN, TO, WITH, TOP = "in", "to", "with", "on top of"
BETWEEN, NEAREST, FARTHEST, UNDER, OTHER = "between", "nearest", "farthest", "under", "other"
LOOSE = (IN, ON, TO, WITH, "")
"""Those that sentences also use in passing, as in "start with the tea", the most telling first."""
OF_A_GOAL = (*LOOSE, TOP, *BESIDE)

_SIDE = r"(?:(?:to|on|at|towards?) )?(?:the |your )?{}(?: hand)?(?: side)? (?:of|from)"
_PATTERNS = {
    "left of": _SIDE.format("left"),
    "right of": _SIDE.format("right"),
    "in front of": "in front of|infront of|(?:to|in) the front of",
    "behind": "behind|in back of|to the rear of|beyond",
    NEAREST: "(?:nearest|closest)(?: to)?",
    FARTHEST: "(?:farthest|furthest|farther|further)(?: away)?(?: from)?",
    NEXT_TO: "(?:next|close|closer|near|nearer|adjacent) to|beside|alongside|near|nearby|close by"
    "|(?<!followed )(?<!preceded )(?<!replaced )by|against|towards?|(?:to|at|by) the side of",
    TOP: "(?:(?:on|onto|to) (?:the )?top|ontop) of|atop",
    BETWEEN: "between",
    UNDER: "under|underneath|beneath|below",
    OTHER: "above|around|opposite|outside(?: of)?|(?:across|away|far) from|past",
    ON: "on|onto|on to|upon",
    IN: "in|into|in to|inside(?: of)?|within",
    TO: "to",
    WITH: "with|where|wherever|holding|containing|(?:that|which) (?:has|holds|contains)",
}
_ENDINGS = {name: re.compile(rf"(?<!\S)(?:{pattern})$") for name, pattern in _PATTERNS.items()}


def preposition(before: Sequence[str]) -> tuple[str, int]:
    """Returns the relation that these words end in, if any, and how many words say it."""
    text = " ".join(before[-8:])
    found = ((name, match) for name, ending in _ENDINGS.items() if (match := ending.search(text)))
    lengths = [(name, len(match[0].split())) for name, match in found]
    return max(lengths, key=lambda pair: pair[1], default=("", 0))
