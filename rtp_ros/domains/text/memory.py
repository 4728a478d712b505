"""Critiques from earlier episodes, retrieved into the prompt. `text.memory` switches this on."""

from __future__ import annotations

import functools
import math
import re
from collections import Counter
from collections.abc import Sequence

from rtp_ros.domains.text import prompts
from rtp_ros.domains.text.records import Observation, Opinion
from rtp_ros.loop.records import Experience, Lesson

_MOST_RETRIEVED = 3
_CLEAR = 30
"""A score within this many points of 50 says too little to be worth remembering."""


def lessons_from(memory: Sequence[Experience]) -> tuple[Lesson[str], ...]:
    """Returns the newest clear critique of each action on each observation."""
    newest = {(e.action, e.situation.observation): e.verdict for e in memory}
    return tuple(
        Lesson(prompts.note(action, Opinion(verdict.score, verdict.critique)), observation)
        for (action, observation), verdict in newest.items()
        if abs(verdict.score - 50) >= _CLEAR
    )


def retrieved(lessons: Sequence[Lesson[str]], seen: Observation) -> list[str]:
    """Returns the critiques that share the rarest words with the observation and its actions."""
    now = words_of(" ".join([seen.text, *(seen.actions or ())]))
    keys = [(words_of(x.claim.partition(": ")[0]), words_of(x.evidence)) for x in lessons]
    counts = Counter(word for action, observation in keys for word in action | observation)
    rarity = {word: math.log((len(keys) + 1) / count) ** 2 for word, count in counts.items()}

    def likeness(words: frozenset[str]) -> float:
        total = math.fsum(rarity[word] for word in words)
        return math.fsum(rarity[word] for word in words & now) / (total or 1)

    scores = [2 * likeness(action) + likeness(observation) for action, observation in keys]
    best = sorted(range(len(keys)), key=lambda row: (-scores[row], -row))
    notes = {keys[row][0]: lessons[row].claim for row in reversed(best)}
    return [notes[key] for key in dict.fromkeys(keys[row][0] for row in best)][:_MOST_RETRIEVED]


@functools.lru_cache(maxsize=4096)
def words_of(text: str) -> frozenset[str]:
    """Returns the text's distinct words, in lower case."""
    return frozenset(re.findall(r"\w+", text.lower()))
