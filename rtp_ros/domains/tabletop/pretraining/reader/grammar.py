"""Writes instructions, each with its reading, from the grammar in `assets/reader/grammar/`.

The files hold lists, each under a `[heading]`, with an entry to a line:

    3* (take|get) {few} out of ({slot}|{cupboard}) => {few} @ {slot/cupboard} > table

`3*` is a weight. `(a|b)` is a choice, and `a|b` outside brackets makes two entries. `{few}` is an
entry of that list, and `{few2}` to `{few7}` are others. After `=>` comes the reading, in the
language of `labels.py`. There `{few}` is that entry's reading and `{a/b}` that of whichever was
used. By default, an entry reads as its words, or as its list's heading says: `[name] => reading`.
`{Few}`, with a capital, is the same entry throughout an instruction. Files that have a list of the
same name add to it.
"""

from __future__ import annotations

import itertools
import random
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from rtp_ros.domains.tabletop.instructions.words import PUNCTUATION, needed, tokens
from rtp_ros.support.paths import SHARE

FOLDER = SHARE / "assets" / "reader" / "grammar"

_CHOICE = re.compile(r"\(([^()]*)\)")
_SLOT = re.compile(r"\{([\w/]+)\}")
_LINE = re.compile(r"(?:(\d+)\* )?(.*?)(?: => (.*))?")


@dataclass(eq=False)
class Word:
    """A word of an instruction. The reading refers to it by holding the same object."""

    text: str
    heading: str
    """The heading of the list that the word came from."""


Reading = list[Word | str]
"""Words of the instruction, marks and keywords."""
Written = tuple[list[Word], Reading]


class _Entry(NamedTuple):
    weight: int
    text: str
    reading: str


class Grammar:
    """The grammar's files, and further lists of plain words."""

    def __init__(self, lists: Mapping[str, Iterable[str]]) -> None:
        self._lists = {name: [_Entry(1, text, "") for text in own] for name, own in lists.items()}
        for path in sorted(FOLDER.glob("*.txt")):
            for line in path.read_text(encoding="utf-8").splitlines():
                if heading := re.fullmatch(r"\[(\w+)\](?: => (.*))?", line):
                    entries, usual = self._lists.setdefault(heading[1], []), heading[2] or ""
                elif line and not line.startswith("#") and (match := _LINE.fullmatch(line)):
                    weight, reading = int(match[1] or 1), match[3] or usual
                    entries += (_Entry(weight, one, reading) for one in _alternatives(match[2]))
        self._weights = {
            name: list(itertools.accumulate(entry.weight for entry in entries))
            for name, entries in self._lists.items()
        }

    def write(self, rng: random.Random) -> tuple[list[Word], Reading, set[str]]:
        """Returns an instruction, its reading, and those of its lines that have slots."""
        self._used = set[str]()
        words, reading = self._expand("text", rng, {})
        if rng.random() < (0.15 if len(words) < 20 else 0.03):
            words = [word for word in words if word.text not in PUNCTUATION]
        if rng.random() < 0.06:
            words = [word for word in words if word.text != "the"]
        words = [words[at] for at in needed([word.text for word in words])]
        return words, [one for one in reading if isinstance(one, str) or one in words], self._used

    def _expand(self, name: str, rng: random.Random, shared: dict[str, Written]) -> Written:
        if name[0].isupper():
            if name not in shared:
                shared[name] = self._expand(name.lower(), rng, shared)
            return shared[name]
        name = name.rstrip("234567")
        _, text, reading = rng.choices(self._lists[name], cum_weights=self._weights[name])[0]
        self._used.update([text] * ("{" in text))
        while "(" in text:
            text = _CHOICE.sub(lambda match: rng.choice(match[1].split("|")), text)
        slots = {key: self._expand(key, rng, shared) for key in dict.fromkeys(_SLOT.findall(text))}
        words: list[Word] = []
        read: Reading = []
        for at, part in enumerate(_SLOT.split(text)):  # slots are at the odd places
            own = [] if at % 2 else [Word(token, name) for token in tokens(part)]
            words += slots[part][0] if at % 2 else own
            read += slots[part][1] if at % 2 else own
        if reading:
            read, known = [], shared | slots
            for at, part in enumerate(_SLOT.split(reading)):
                used = [key for key in part.split("/") if key in known]
                if at % 2 and not used:
                    raise ValueError(f"[{name}]: the reading has {part}, but {text!r} does not")
                read += known[used[0]][1] if at % 2 else part.split()
        return words, read


def _alternatives(text: str) -> list[str]:
    parts, depth = [""], 0
    for letter in text:
        depth += (letter == "(") - (letter == ")")
        if letter == "|" and depth == 0:
            parts.append("")
        else:
            parts[-1] += letter
    return parts
