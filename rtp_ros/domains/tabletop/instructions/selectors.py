"""The language in which the model writes what it has read.

    reading  := "refuse" | clause ((";" | "+") clause)*
    clause   := things ("+" things)* ">" [phrase] ["-" phrase]
    things   := selector ("|" selector)* ("-" selector)*
    selector := phrase ["@" phrase]

A clause says which things (`@`: now in which place, `-`: except which) are to go where (`-`: and
where not). `|` is "or else", and `+` is "and then". A phrase is the user's own words, or keywords
for what the user only implied:

    everything - red box > cupboard      red box @ small one > table
    cylinders > cupboard ; rest > stay   tea tin > - long compartment
    mug + tea | juice > tray             tea | nothing > here + robot > hall
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from rtp_ros.domains.tabletop.state.conditions import NOTHING, ROBOT

Phrase = tuple[str, ...]

REFUSE = "refuse"
END = "\n"
MOVED = "moved"
"""As things: whatever the other clauses move."""
STAY = "stay"
SWAP = "swap"
NOTED = "noted"
"""As a place: the things were mentioned, but nothing was asked of them."""
HERE = "here"
"""As a place: the table of the room where the robot was asked."""
KEYWORDS = (
    "all", "rest", "and", "or", "cupboard", "table", "hand", "its", "place",
    MOVED, STAY, SWAP, NOTED, HERE, NOTHING, ROBOT,
)  # fmt: skip
MARKS = (";", ">", "@", "-", "|", "+")


@dataclass(frozen=True)
class Selector:
    things: Phrase
    source: Phrase = ()


@dataclass(frozen=True)
class Clause:
    selector: Selector
    exceptions: tuple[Selector, ...] = ()
    place: Phrase = ()
    avoid: Phrase = ()
    fallbacks: tuple[Selector, ...] = ()
    follows: bool = False
    """Whether it is to be done after the clause before it."""


def prompt(words: Sequence[str]) -> str:
    # The first token is an attention sink, so it should not be one that matters.
    return f"# {' '.join(words)} ="


def successors(written: Sequence[str], words: Sequence[str]) -> list[str]:
    """What may follow a part of a reading of `words`."""
    if list(written) == [REFUSE]:
        return [END]
    options = list(dict.fromkeys(word for word in (*KEYWORDS, *words) if word != REFUSE))
    if not written:
        return [*options, REFUSE]
    marks: list[str] = []
    for mark in (word for word in written if word in MARKS):
        marks = [] if mark in (";", "+") else [*marks, mark]
    if written[-1] in MARKS:
        return [*options, "-"] if written[-1] == ">" else options
    if ">" in marks:
        return [*options, ";", "+", END, *(["-"] if marks[-1] == ">" else [])]
    options += [] if "-" in marks else ["|"]
    return [*options, ">", "-", "+", *([] if marks[-1:] == ["@"] else ["@"])]


def parse(reading: Sequence[str]) -> list[Clause]:
    """The clauses of a well-formed reading: none for a refusal."""
    if list(reading) == [REFUSE]:
        return []
    clauses = []
    for part in _cut(reading, ";"):
        steps = [_cut(step, ">") for step in _cut(part, "+")]
        for at, (things, *_) in enumerate(steps):
            places = next(step[1] for step in steps[at:] if len(step) > 1)
            place, avoid, *_ = *_cut(places, "-"), ()
            wanted, *unwanted = _cut(things, "-")
            selector, *fallbacks = map(_selector, _cut(wanted, "|"))
            exceptions = tuple(map(_selector, unwanted))
            clauses.append(Clause(selector, exceptions, place, avoid, tuple(fallbacks), at > 0))
    return clauses


def _selector(words: Phrase) -> Selector:
    return Selector(*_cut(words, "@"))


def _cut(words: Sequence[str], mark: str) -> list[Phrase]:
    return [tuple(part.split()) for part in " ".join(words).split(mark)]
