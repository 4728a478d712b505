"""Finds words that say the opposite of a reading, or ask for more than one can express."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from rtp_ros.domains.tabletop.instructions import lexicon, selectors
from rtp_ros.domains.tabletop.instructions.selectors import NOTED, STAY, Clause
from rtp_ros.domains.tabletop.state.scene import CUPBOARD

_BESIDE = (
    "under|underneath|beneath|below|above|outside|around|between|against|opposite|behind|beside"
    "|by|next to|near|close to|alongside|in front of|left of|right of"
)
_SHUNNING = "(?:steer|keep|stay) (?:clear of|out of|away from)"
_POINTERS = lexicon.words("there here in into inside on onto to use that where")
_STOWING = re.compile(r"\b(?:away|stow|elsewhere|(?:some|any)where else|cupboard)\b")
_UNSEEN_STATE = re.compile(
    r"\b(?:if|unless) (?:it|they|the(?: \w+){1,3}) (?:is|are) (?:not |still |too )?"
    r"(?:empty|full|heavy|light|broken|dirty|clean|wet|dry|hot|cold|open|closed|ripe|fresh)\b"
)
_TAKING_BACK = re.compile(r"\b(?:no(?: ,)? wait|wait(?: ,)? no|i mean|make that)\b")


def contradictions(words: Sequence[str], reading: Sequence[str]) -> Iterator[str]:
    """The user's words that speak against the reading."""
    said, clauses = " ".join(words), selectors.parse(reading)
    yield from _UNSEEN_STATE.findall(said)
    if "|" in reading:  # a preference would still take the thing that was taken back
        yield from _TAKING_BACK.findall(said)
    if "respectively" in words and any("and" in clause.place for clause in clauses):
        yield "respectively"
    for clause in clauses:
        if clause.place not in ((), (STAY,), (NOTED,)):
            yield from _against_moving(clause, said)


def _against_moving(clause: Clause, said: str) -> Iterator[str]:
    things = re.escape(" ".join(clause.selector.things))
    place = re.escape(" ".join(word for word in clause.place if word != STAY))
    yield from re.findall(rf"\b(?:put|stow|move|take|bring|pack) (no {things})\b", said)
    beside = f"{_BESIDE}|on top of" if clause.place == (CUPBOARD,) else _BESIDE
    if mentions := re.findall(rf"\b(?:({beside}|{_SHUNNING}) (?:the )?)?{place}\b", said):
        yield from mentions if all(mentions) else ()
    # "The deep one is wet. Put the box away." Nothing in the request points back at the place.
    apart = re.search(rf"\b({place})\b[^.?]*?(?:\.|\?| so) ([^.?]*\b{things}\b.*)", said)
    if apart and clause.place != (CUPBOARD,) and not re.search(place, request := apart[2]):
        rest = re.sub(r"\b(?:in|into) the cupboard\b", "", request)
        is_new = not re.search(rf"\b{things}\b", said[: apart.start(2)])
        if is_new and _STOWING.search(request) and not _POINTERS.intersection(rest.split()):
            yield apart[1]
