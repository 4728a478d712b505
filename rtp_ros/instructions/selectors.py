"""The language in which the model writes what it has read.

    reading := "refuse" | clause (";" clause)*
    clause  := phrase ["@" phrase] ("-" phrase ["@" phrase])* ">" [phrase] ["-" phrase]

A clause says which things (`@`: now in which place, `-`: except which) are to go where (`-`: and
where not). A phrase is the user's own words, or keywords for what the user only implied:

    everything - red box > cupboard      red box @ small one > table
    cylinders > cupboard ; rest > stay   tea tin > - long compartment
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

Phrase = tuple[str, ...]

REFUSE = "refuse"
END = "\n"
MOVED = "moved"
"""As things: whatever the other clauses move."""
STAY = "stay"
SWAP = "swap"
NOTED = "noted"
"""As a place: the things were mentioned, but nothing was asked of them."""
KEYWORDS = (
    "all", "rest", "and", "or", "cupboard", "table", "hand", "its", "place",
    MOVED, STAY, SWAP, NOTED,
)  # fmt: skip
MARKS = (";", ">", "@", "-")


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
    marks = [word for word in written if word in MARKS]
    while ";" in marks:
        marks = marks[marks.index(";") + 1 :]
    if written[-1] in MARKS:
        return [*options, "-"] if written[-1] == ">" else options
    if ">" in marks:
        return [*options, ";", END, *(["-"] if marks[-1] == ">" else [])]
    return [*options, ">", "-", *([] if marks[-1:] == ["@"] else ["@"])]


def parse(reading: Sequence[str]) -> list[Clause]:
    """The clauses of a well-formed reading: none for a refusal."""
    if list(reading) == [REFUSE]:
        return []
    clauses = []
    for part in _cut(reading, ";"):
        things, places = _cut(part, ">")
        selector, *exceptions = (Selector(*_cut(one, "@")) for one in _cut(things, "-"))
        clauses.append(Clause(selector, tuple(exceptions), *_cut(places, "-")))
    return clauses


def _cut(words: Sequence[str], mark: str) -> list[Phrase]:
    return [tuple(part.split()) for part in " ".join(words).split(mark)]
