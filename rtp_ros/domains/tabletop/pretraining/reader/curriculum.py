"""Makes the parser's batches. Later ones favour the lines of the grammar that it gets wrong."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterable, Iterator, Sequence

from rtp_ros.domains.tabletop.pretraining.reader import alfred
from rtp_ros.domains.tabletop.pretraining.reader.grammar import Grammar, Word
from rtp_ros.domains.tabletop.pretraining.reader.labels import Example, example_of
from rtp_ros.domains.tabletop.pretraining.reader.names import Names, plural

MOST_IN_A_BATCH = 32
_WORDS_A_BATCH, _MOST_WORDS, _SORTED_TOGETHER, _DRAWN_FOR_ONE = 400, 90, 1000, 5
_PLACINGS, _REFUSALS, _TYPOS = 0.08, 0.05, 0.05
"""The shares of people's placings, of their impossible tasks, and of sentences with a typo."""
_UNTRIED_LOSS, _WORST_LOSS, _LEAST_WEIGHT, _REMEMBERED = 4.0, 8.0, 0.4, 6
_SYLLABLES = "ba ko ri zu mel tan dor fi gra lup nek sho vin pra qui tes wom yal cru ben ox"


class Curriculum:
    """The grammar's sentences and people's, with the recent loss on each line of the grammar."""

    def __init__(
        self, names: Names, rare_words: Sequence[str], records: Sequence[alfred.Record], seed: int
    ) -> None:
        ways, syllables = [way for own in names.kinds.values() for way in own], _SYLLABLES.split()
        lists = {
            "thing": names.meant_by,
            "things": map(plural, names.meant_by),
            "furniture": [n for n, own in names.meant_by.items() if {"surface", "furniture"} & own],
            "kind": [form for w in ways if "something" not in w for form in (w, plural(w))],
            "something_for": [way for way in ways if way.startswith("something")],
            "use": [way.split(" ", 2)[2] for way in ways if way.startswith("something to ")],
            "made_up": [a + b for a in syllables for b in syllables],
            "rare": rare_words,
        }
        self._grammar, self._people, self._seed = Grammar(lists), alfred.examples(records), seed
        self.losses: dict[str, tuple[float, int]] = {}
        """By line: its mean loss, and how many sentences that rests on."""

    def examples(self, seed: int | str) -> Iterator[Example]:
        """Yields examples without end, by the grammar's own weights."""
        rng, shares = random.Random(seed), (_PLACINGS, _REFUSALS, 1 - _PLACINGS - _REFUSALS)
        while True:
            if people := rng.choices((*self._people, []), shares)[0]:
                example = rng.choice(people)
                yield example._replace(lines=example.lines or ["people"])
                continue
            words, reading, lines = self._grammar.write(rng)
            if words and rng.random() < _TYPOS:
                _mistype(rng.choice(words), rng)
            if 0 < len(words) <= _MOST_WORDS and (labelled := example_of(words, reading)):
                yield labelled._replace(lines=lines)

    def plain_batches(self) -> Iterator[list[Example]]:
        """Yields batches without end, by the grammar's own weights."""
        stream, rng = self.examples(self._seed), random.Random(0)
        while True:
            yield from _batched(itertools.islice(stream, _SORTED_TOGETHER), rng)

    def hard_batches(self, round_: int) -> Iterator[list[Example]]:
        """Yields batches without end, favouring sentences that are hard and short."""
        stream, rng = self.examples(f"{self._seed} {round_}"), random.Random(round_)
        while True:
            pool = itertools.islice(stream, _DRAWN_FOR_ONE * _SORTED_TOGETHER // 2)
            ranked = sorted(pool, key=lambda one: rng.expovariate(self._weight(one)))
            yield from _batched(ranked[: _SORTED_TOGETHER // 2], rng)

    def note(self, example: Example, loss: float) -> None:
        """Records the loss on one sentence."""
        for line in example.lines:
            mean, count = self.losses.get(line, (_UNTRIED_LOSS, 1))
            count = min(count + 1, _REMEMBERED)
            self.losses[line] = mean + (min(loss, _WORST_LOSS) - mean) / count, count

    def _weight(self, example: Example) -> float:
        # Some lines of the grammar are in every sentence, so the worst line is the best guide.
        means = [self.losses.get(line, (_UNTRIED_LOSS, 1))[0] for line in example.lines]
        return (max(means, default=0) ** 2 + _LEAST_WEIGHT) / (len(example.words) + 8)


def _mistype(word: Word, rng: random.Random) -> None:
    if len(text := word.text) > 3:
        at = rng.randrange(1, len(text))
        dropped, swapped = text[:at], text[: at - 1] + text[at] + text[at - 1]
        word.text = rng.choice((dropped, swapped)) + text[at + 1 :]


def _batched(examples: Iterable[Example], rng: random.Random) -> list[list[Example]]:
    """Returns batches whose sentences are alike in length, so that little of each is padding."""
    batches: list[list[Example]] = [[]]
    for one in sorted(examples, key=lambda example: -len(example.words)):
        if len(batches[-1]) >= min(_WORDS_A_BATCH / len(one.words), MOST_IN_A_BATCH):
            batches.append([])
        batches[-1].append(one)
    return rng.sample(batches, len(batches))
