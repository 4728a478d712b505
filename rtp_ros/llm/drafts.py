"""Drafts the rest of a line, so that one forward pass can check several tokens.

This is speculative decoding, with drafts retrieved from the lines that the model has written and
those that it was trained on. The model checks every token, so a draft never changes the output.
"""

from __future__ import annotations

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from pydantic import PositiveInt, TypeAdapter

from rtp_ros.llm.prefix_tree import Tokens
from rtp_ros.support.files import write_whole

DRAFTS_FILE = "drafts.jsonl"
"""In an adapter's folder: the commonest lines that the adapter was taught, with their counts."""

_MOST_KEPT, _MOST_DRAFTS, _LONGEST_DRAFT = 200, 8, 48
_TAUGHT_WEIGHT = 30.0
"""All the taught lines together count as much as this many that the model wrote."""
_OTHER_CUE_WEIGHT = 0.05
_LEAST_CHANCE = 0.2
"""A less likely token is not drafted: checking it would cost more time than it saves on average."""


class Template(NamedTuple):
    """A line, with a gap where it repeats the end of the previous line."""

    cue: str
    """The first two words of the previous line."""
    start: str
    anchor: str = ""
    """The gap stands for what follows this word in the previous line. Empty if there is no gap."""
    end: str = ""

    @classmethod
    def of(cls, text: str) -> Template:
        """Returns the template of the text's last line."""
        previous, line = _last_lines(text)
        words = previous.split()
        for at in range(1, len(words)):
            if found := re.search(rf"(?<= ){re.escape(' '.join(words[at:]))}\b", line):
                return cls(
                    _cue(previous), line[: found.start()], words[at - 1], line[found.end() :]
                )
        return cls(_cue(previous), line)

    def filled(self, previous: str) -> str:
        """Returns the line after this previous one, or an empty string if that lacks the anchor."""
        if not self.anchor:
            return self.start
        _, found, copied = f" {previous}".partition(f" {self.anchor} ")
        return f"{self.start}{copied}{self.end}" if found else ""


class Drafts:
    """Counts the templates of earlier lines, and drafts from the commonest that fit."""

    def __init__(self, encode: Callable[[str], Tokens], taught: Mapping[Template, int]) -> None:
        self._encode, total = encode, sum(taught.values())
        self._weights = {line: _TAUGHT_WEIGHT * count / total for line, count in taught.items()}

    def remember(self, text: str) -> None:
        """Counts the text's last line, which the model has finished."""
        template = Template.of(text)
        self._weights[template] = self._weights.pop(template, 0.0) + 1
        if len(self._weights) > 2 * _MOST_KEPT:
            del self._weights[next(iter(self._weights))]  # the least recently used

    def after(self, text: str) -> list[Tokens]:
        """Returns the continuations that are worth checking, and every prefix of each."""
        rests = self._rests(*_last_lines(text))
        total = sum(rests.values())
        chances: dict[Tokens, float] = defaultdict(float, {(): 1.0})
        likeliest = sorted(rests, key=rests.__getitem__, reverse=True)[:_MOST_DRAFTS]
        for rest in likeliest:
            tokens = self._encode(rest)[:_LONGEST_DRAFT]
            for length in range(1, len(tokens) + 1):
                chances[tokens[:length]] += rests[rest] / total
        return [draft for draft, chance in chances.items() if chance >= _LEAST_CHANCE]

    def _rests(self, previous: str, begun: str) -> dict[str, float]:
        """Returns weighted ways to finish a line.

        If no template begins as the line does, they are found by its last two words.
        """
        cue, ending = _cue(previous), " ".join(begun.split(" ")[-2:])
        exact: dict[str, float] = defaultdict(float)
        loose: dict[str, float] = defaultdict(float)
        for template, count in self._weights.items():
            line = template.filled(previous)
            weight = count if template.cue == cue else _OTHER_CUE_WEIGHT * count
            if line and line.startswith(begun):
                exact[line.removeprefix(begun)] += weight
            elif ending and ending in line:
                loose[line.partition(ending)[2]] += weight
        return exact or loose


_ROW = TypeAdapter(tuple[PositiveInt, Template])


def save_taught(adapter: Path, texts: Iterable[str]) -> None:
    """Writes the commonest templates of the texts' last lines into an adapter's folder."""
    commonest = Counter(map(Template.of, texts)).most_common(_MOST_KEPT)
    rows = (_ROW.dump_json((count, template)) + b"\n" for template, count in commonest)
    write_whole(adapter / DRAFTS_FILE, b"".join(rows))


def load_taught(adapter: Path | None) -> dict[Template, int]:
    """Reads what `save_taught` wrote, rarest first. A missing file only slows the first lines."""
    if adapter is None or not (file := adapter / DRAFTS_FILE).exists():
        return {}
    try:
        rows = sorted(map(_ROW.validate_json, file.read_bytes().splitlines()))
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        logging.getLogger(__name__).warning("%s cannot be read, and is ignored: %s", file, cause)
        return {}
    return {template: count for count, template in rows}


def _last_lines(text: str) -> tuple[str, str]:
    earlier, _, line = text.rpartition("\n")
    return earlier.rpartition("\n")[2], line


def _cue(previous: str) -> str:
    return " ".join(previous.split()[:2])
