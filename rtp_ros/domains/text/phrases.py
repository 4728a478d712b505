"""Finds the things that an action or a short text names, without a parser."""

from __future__ import annotations

import functools
import itertools
import re
from typing import NamedTuple

_WORD = r"[^\W_]+(?:['-][^\W_]+)*"
_LINKS = frozenset([
    "a", "an", "the", "your", "my", "its", "this", "that", "some", "in", "on", "to", "into", "onto",
    "inside", "with", "from", "at", "by", "for", "under", "over", "up", "down", "out", "off", "and",
    "or", "then", "is", "are", "was", "has", "have", "it", "you", "there", "here",
])  # fmt: skip


class Slot(NamedTuple):
    """One reading of an action, as something that is done to a thing."""

    way: str
    """The action with the thing left out: `put the _ in the bin`."""
    thing: str


@functools.lru_cache(maxsize=8192)
def slots(action: str) -> tuple[Slot, ...]:
    """Returns a reading of the action for each phrase after its verb.

    The first phrase's last word may be a manner, as in `grip wine glass gently`, so that phrase is
    read without it too. That reading comes last.
    """
    words = words_in(action)
    spans = _spans(words, first=1)
    spans += [(start, end - 1) for start, end in spans[:1] if end - start > 1]
    return tuple(
        Slot(" ".join([*words[:start], "_", *words[end:]]), " ".join(words[start:end]))
        for start, end in spans
    )


@functools.lru_cache(maxsize=8192)
def skeleton(action: str) -> str:
    """Returns the action with all its phrases left out: `put the _ in the _`."""
    verb, *rest = words_in(action) or [""]
    blanked = (word if word in _LINKS else "_" for word in rest)
    return " ".join([verb, *(word for word, _ in itertools.groupby(blanked))])


def subject(action: str) -> str:
    """Returns the first thing that the action names, if any."""
    return next((slot.thing for slot in slots(action)), "")


def phrases(text: str) -> list[str]:
    """Returns the runs of words between punctuation, articles and prepositions."""
    clauses = map(words_in, re.split(r"[.,;:!?()\n]", text))
    return [" ".join(words[start:end]) for words in clauses for start, end in _spans(words)]


def words_in(text: str) -> list[str]:
    """Returns the text's words, in lower case."""
    return re.findall(_WORD, text.lower())


def _spans(words: list[str], first: int = 0) -> list[tuple[int, int]]:
    runs = itertools.groupby(range(first, len(words)), lambda at: words[at] in _LINKS)
    rows = (list(run) for is_link, run in runs if not is_link)
    return [(run[0], run[-1] + 1) for run in rows]
