"""People's sentences from ALFRED (Shridhar et al.), as examples for the parser and the matcher.

A record says what task was shown, and not what each word does. So the plainest placings are
labelled by a pattern, and words that go only with impossible tasks are labelled unknown.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import pydantic

from rtp_ros.domains.tabletop.instructions import lexicon
from rtp_ros.domains.tabletop.instructions.parse import Role
from rtp_ros.domains.tabletop.instructions.words import split
from rtp_ros.domains.tabletop.pretraining.reader.grammar import Reading, Word
from rtp_ros.domains.tabletop.pretraining.reader.labels import ANY, UNDERSTOOD, Example, example_of
from rtp_ros.support.errors import UsageError

PLAIN, TWO, CARRIED = (
    "pick_and_place_simple", "pick_two_obj_and_place", "pick_and_place_with_movable_recep",
)  # fmt: skip

_VERB = (
    "(?:re)?(?:put|plac|mov|tak|carr|bring|transfer|set|drop|stor|locat|throw|toss|get|grab|pick"
    "|collect|gather|retriev|lay|shift|deposit|return|hang|leav)(?:e|y|t?ing|ying|ping)?"
)
_LANDMARK = (
    "next to|beside|by|near|behind|in front of|(?:to|on) the (?:left|right)(?: side)? of"
    "|(?:left|right) of|under|underneath|below|above|closest to|nearest(?: to)?"
    "|(?:in )?between|across from|close to"
)
_INTO = "(?:on|onto|to) (?:the )?top of|in to|on to|inside of|into|onto|inside|in|on|to"
# "Back" ends a phrase in "put it back", but not in "the back of the toilet".
_OTHERS = "from|off|out|and|with|that|it|them|at|for|down|back(?! of)|up|away|then"
_STOP = rf"(?:{_LANDMARK}|{_INTO}|{_OTHERS})"
_PHRASE = rf"(?:(?!{_STOP} )\w+ )+?"
_PLACING = re.compile(
    rf"(?:to )?{_VERB} (?:up )?(?P<thing>{_PHRASE})"
    r"(?:(?:from|off of|off|out of|(?:on|in)(?=.* (?:to|into|onto|it|them) )) "
    rf"(?P<source>{_PHRASE}))?"
    rf"(?:(?:, )?(?:, |and |and then |then ){_VERB} (?:it |them )?)?(?:down |back |away |over )?"
    rf"(?:{_INTO}) (?P<place>{_PHRASE})"
    rf"(?:(?:, )?(?:{_LANDMARK}|in|on) (?P<landmark>{_PHRASE}))?"
)
_CUE_ODDS, _CUE_COUNT = 12, 8
_HARMLESS = lexicon.words(
    "refrigerator oven freezer maker cabbage lamp light head loaf spout return replace carrying "
    "sweet vegetable"
)
"""Words that happen to go with those tasks, and ask for nothing."""


class Record(pydantic.BaseModel):
    """A crowd worker's sentence, with the task that it was written for."""

    sentence: str
    type: str
    object: str
    place: str
    sliced: bool
    objects: tuple[str, ...]

    @property
    def is_placing(self) -> bool:
        """Whether the task is only to put one or two objects somewhere."""
        return self.type in (PLAIN, TWO) and not self.sliced

    @property
    def is_impossible(self) -> bool:
        """Whether the task needs heating, cooling, cleaning, slicing or a lamp."""
        return self.sliced or self.type not in (PLAIN, TWO, CARRIED)


def read_records(path: Path) -> list[Record]:
    """Reads a file with one JSON record to a line."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
        return [Record.model_validate_json(line) for line in lines if line.strip()]
    except (OSError, ValueError) as error:
        cause = " ".join(str(error).split())[:200]
        raise UsageError(f"{path}: cannot read ALFRED's sentences: {cause}") from error


def name_of(label: str) -> str:
    """Returns `alarm clock` for `AlarmClock`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label).lower()


def examples(records: Sequence[Record]) -> tuple[list[Example], list[Example]]:
    """Returns the examples of placings, and those of what cannot be done."""
    cues, placings, refusals = cue_words(records), [], []
    for record in records:
        words = tuple(split(record.sentence))
        if record.is_impossible and cues & set(words):
            roles = [{Role.UNKNOWN} if word in cues else ANY for word in words]
            refusals.append(Example(words, roles))
        elif record.is_placing and words and not cues & set(words):
            placings.append(_labelled(words) or Example(words, [UNDERSTOOD] * len(words)))
    return placings, refusals


def phrases(records: Sequence[Record]) -> Iterator[tuple[tuple[str, ...], str]]:
    """Yields what was said of each object and place, with its label's name."""
    for record in (one for one in records if one.is_placing):
        if match := _PLACING.fullmatch(" ".join(split(record.sentence)) + " "):
            yield tuple(match["thing"].split()), name_of(record.object)
            yield tuple(match["place"].split()), name_of(record.place)


def cue_words(records: Sequence[Record]) -> set[str]:
    """Returns words such as "chilled": far commoner in impossible tasks, and no thing's name."""
    counts = {True: Counter[str](), False: Counter[str]()}
    for record in records:
        counts[record.is_impossible].update(set(split(record.sentence)))
    labels = {label for record in records for label in (*record.objects, record.place)}
    nouns = {word for label in labels for word in name_of(label).split()} | lexicon.KNOWN
    nouns |= _HARMLESS
    share = sum(r.is_impossible for r in records) / max(
        sum(not r.is_impossible for r in records), 1
    )
    return {
        word
        for word, count in counts[True].items()
        if count >= max(_CUE_COUNT, _CUE_ODDS * share * counts[False][word])
        and not lexicon.stems(word) & (nouns | lexicon.SEQUENCERS)
    }


def _labelled(said: Sequence[str]) -> Example | None:
    text = " ".join(said) + " "
    if not (match := _PLACING.fullmatch(text)):
        return None
    words = [Word(word, "") for word in said]
    thing, source, place, landmark = (
        words[text.count(" ", 0, match.start(key)) : text.count(" ", 0, match.end(key))]
        if match[key]
        else []
        for key in ("thing", "source", "place", "landmark")
    )
    reading: Reading = [*thing, "@", *source, ">", *place, "[", *place, "AT", *landmark, "]"]
    named = {*thing, *source, *place, *landmark}
    pattern = " ".join("_" if word in named else word.text for word in words)
    example = example_of(words, reading)
    return example and example._replace(lines=[re.sub(r"_( _)+", "_", pattern)])
