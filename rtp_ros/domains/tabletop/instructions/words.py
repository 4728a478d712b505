"""Splits text into the plain lower-case words that the reader sees."""

from __future__ import annotations

import functools
import re
import unicodedata
from collections.abc import Sequence

from rtp_ros.support.text import plain_words

PUNCTUATION = frozenset(",.?")

_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"[`\u00b4]", "'"),
        (r"[-=]*>|\u2192", " to "),
        (r"[&+]", " and "),
        (r"[:(\u2013\u2014\u2026]|\)| -+ |\.\.+", " , "),
        (r"[;!]", " . "),
        (r"\b(?:can'?t|cannot)\b", "can not"),
        (r"\bwon'?t\b", "will not"),
        (r"\b(do|does|did|is|are|was|were|has|have|should|would|could|must|need)n'?t\b", r"\1 not"),
        (r"\b(what|that|there|where|who|here|whatever|everything)'?s\b", r"\1 is"),
        (r"\bit's\b", "it is"),
        (r"\b(you|they)'?re\b", r"\1 are"),
        (r"'s (?=(?:in|on|not|still|already|there|empty|open|closed|shut|gone|a|the)\b)", " is "),
    )
]
_LETTER = r"(?:[^\W_]|[\u0300-\u1fff\u200c\u200d])"
"""With the combining marks and joiners of scripts such as Devanagari and Thai."""
_WORD = re.compile(rf"{_LETTER}+(?:'{_LETTER}+)?|[,.?]")


@functools.lru_cache(20_000)
def tokens(text: str) -> tuple[str, ...]:
    """Returns the words and punctuation marks, with contractions written out."""
    text = plain_words(unicodedata.normalize("NFKC", text).replace("\n", " . "))
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return tuple(_WORD.findall(text))


def needed(words: Sequence[str]) -> list[int]:
    """Returns the positions of all but leading, doubled and closing punctuation marks."""
    before = [".", *words]
    kept = [at for at, word in enumerate(words) if not {word, before[at]} <= PUNCTUATION]
    return kept[:-1] if kept and words[kept[-1]] in ",." else kept


def split(text: str) -> list[str]:
    """Returns the words of a sentence or a name."""
    words = tokens(text)
    return [words[at] for at in needed(words)]
