"""Splits text into the plain lower-case words that the reader sees."""

from __future__ import annotations

import re
import unicodedata

PUNCTUATION = frozenset(",.?")

_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"[\u2018\u2019`\u00b4]", "'"),
        (r"[-=]+>|\u2192", " to "),
        (r"[&+]", " and "),
        (r"[:(\u2013\u2014]|\)| -+ ", " , "),
        (r"[;!\n]", " . "),
        (r"\b(?:can'?t|cannot)\b", "can not"),
        (r"\bwon'?t\b", "will not"),
        (r"\b(do|does|did|is|are|was|were|has|have|should|would|could|must|need)n'?t\b", r"\1 not"),
        (r"\b(what|that|there|where|who|here|whatever|everything)'?s\b", r"\1 is"),
        (r"\bit's\b", "it is"),
        (r"\b(you|they)'?re\b", r"\1 are"),
    )
]
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)?|[,.?]")


def split(text: str) -> list[str]:
    """Words and punctuation marks, with negations written out and marks never doubled."""
    text = unicodedata.normalize("NFKC", text).lower().strip()
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    words: list[str] = []
    for word in _WORD.findall(text):
        if word not in PUNCTUATION or (words and words[-1] not in PUNCTUATION):
            words.append(word)
    return words[:-1] if words and words[-1] in ",." else words


def content(words: list[str]) -> list[str]:
    """The words that a reading would copy: no punctuation, and "the" only in "the a slot"."""
    return [
        word
        for word, following in zip(words, [*words[1:], ""], strict=False)
        if word not in PUNCTUATION and (word != "the" or following == "a")
    ]
