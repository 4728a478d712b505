"""Seeded training text for the reader, from the grammar in `assets/instructions/training`.

A file holds `[lists]` of entries, one line for each kind:

    3* (take|get) {few} out of ({slot}|{cupboard}) => {few} @ {slot/cupboard} > table

`3*` is a weight. `(a|b)` is a choice, and `a|b` outside brackets makes two entries. `{few}` is an
entry of that list, and `{few2}` to `{few7}` are others. After `=>` comes the reading, in which
`{few}` is that entry's reading and `{a/b}` that of whichever was used. By default, an entry reads
as its words, or as its list's heading says: `[name] => reading`. `{Few}`, with a capital, is the
same entry throughout an instruction. Files that have a list of the same name add to it.
"""

from __future__ import annotations

import random
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from rtp_ros.domains.tabletop.instructions.words import PUNCTUATION, content, split
from rtp_ros.support.paths import SHARE

FOLDER = SHARE / "assets" / "instructions" / "training"
MAX_WORDS = 80
REQUESTS = (
    "tasks", "exceptions", "framing", "homes", "preferences", "orders",
    "talk", "talk_choices", "talk_turns",
)  # fmt: skip
"""The files that hold ways to ask, and not names or refusals."""

_CHOICE = re.compile(r"\(([^()]*)\)")
_SLOT = re.compile(r"\{([\w/]+)\}")
_LINE = re.compile(r"(?:(\d+)\* )?(.*?)(?: => (.*))?")


class Example(NamedTuple):
    words: list[str]
    reading: list[str]


class _Entry(NamedTuple):
    weight: int
    text: str
    reading: str


def examples(seed: int) -> Iterator[Example]:
    """An endless stream of instructions with their readings."""
    rng = random.Random(seed)
    while True:
        text, reading = _expand("text", rng, {})
        words = split(text)
        parts = re.split(r"([;>@|+-])", reading)
        # Odd parts are the marks, which `split` would take for punctuation.
        pieces = ([part] if i % 2 else content(split(part)) for i, part in enumerate(parts))
        target = [word for piece in pieces for word in piece]
        words = _roughen(words, set(target), rng)
        if 0 < len(words) <= MAX_WORDS:
            yield Example(words, target)


@cache
def vocabulary(*files: str) -> Counter[str]:
    """Every word of some files of the grammar, or of all, with a rough count of its uses."""
    counts: Counter[str] = Counter()
    for name, entries in _grammar(*files).items():
        for entry in entries if name != "syllable" else ():
            for word in split(_SLOT.sub(" ", entry.text)):
                counts[word] += entry.weight
    return counts


@cache
def _grammar(*files: str) -> dict[str, list[_Entry]]:
    lists: dict[str, list[_Entry]] = {}
    for path in [FOLDER / f"{name}.txt" for name in files] or sorted(FOLDER.glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("["):
                heading, _, usual = line.partition(" => ")
                entries = lists.setdefault(heading.strip("[]"), [])
            elif line and not line.startswith("#") and (match := _LINE.fullmatch(line)):
                weight, text, reading = match.groups()
                reading = reading or usual
                entries += (_Entry(int(weight or 1), one, reading) for one in _alternatives(text))
    return lists


def _alternatives(text: str) -> list[str]:
    parts, depth = [""], 0
    for letter in text:
        depth += (letter == "(") - (letter == ")")
        if letter == "|" and depth == 0:
            parts.append("")
        else:
            parts[-1] += letter
    return parts


def _expand(name: str, rng: random.Random, shared: dict[str, tuple[str, str]]) -> tuple[str, str]:
    if name[0].isupper():
        if name not in shared:
            shared[name] = _expand(name.lower(), rng, shared)
        return shared[name]
    entries = _grammar()[name.rstrip("234567")]
    _, text, reading = rng.choices(entries, [entry.weight for entry in entries])[0]
    while "(" in text:
        text = _CHOICE.sub(lambda match: rng.choice(match[1].split("|")), text)
    slots = {slot: _expand(slot, rng, shared) for slot in dict.fromkeys(_SLOT.findall(text))}

    def read(match: re.Match[str]) -> str:
        used = [slot for slot in match[1].split("/") if slot in slots or slot in shared]
        if not used:
            raise ValueError(f"[{name}]: the reading has {match[0]}, but {text!r} does not")
        return (shared | slots)[used[0]][1]

    return _SLOT.sub(lambda match: slots[match[1]][0], text), _SLOT.sub(read, reading or text)


def _roughen(words: list[str], copied: set[str], rng: random.Random) -> list[str]:
    """Hurried typing: no punctuation, no articles, or a slip that spelling repair would miss."""
    if rng.random() < (0.15 if len(words) < 20 else 0.03):
        words = [word for word in words if word not in PUNCTUATION]
    if rng.random() < 0.06 and "the" not in copied:
        words = [word for word in words if word != "the"]
    free = [i for i, word in enumerate(words) if len(word) > 2 and word not in {*copied, "not"}]
    if free and rng.random() < 0.04:
        index = rng.choice(free)
        word = words[index]
        at = rng.randrange(1, len(word))
        dropped, swapped = word[:at], word[: at - 1] + word[at] + word[at - 1]
        words = words.copy()
        words[index] = rng.choice((dropped, swapped)) + word[at + 1 :]
    return words
