"""Holds a reading against the words that it came from. A check can only veto."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from rtp_ros.domains.tabletop.instructions import lexicon
from rtp_ros.domains.tabletop.instructions.contradictions import contradictions
from rtp_ros.domains.tabletop.instructions.descriptions import given_name
from rtp_ros.domains.tabletop.instructions.generator import REQUESTS, vocabulary
from rtp_ros.domains.tabletop.instructions.selectors import HERE, NOTED, STAY
from rtp_ros.domains.tabletop.instructions.words import content, split
from rtp_ros.domains.tabletop.state.scene import CUPBOARD, Scene
from rtp_ros.support.errors import ErrorCode, TaskError

CONFIDENCE = 0.5
CONFIDENCE_WITH_STRANGE_WORDS, CONFIDENCE_WITH_SMALL_TALK = 0.9, 0.75
TALKATIVE = 20
"""Among fewer words, a strange one may well be the verb; among more, it is mostly an aside."""

_NEGATIONS = lexicon.words("not never except excluding neither nor without avoid avoiding none")
_HARMLESS_NEGATIONS = re.compile(
    r"\b(?:not (?:forget|mind|you|rush|hurry|care|matter|too much|hard|take long|have time|need"
    r"|drop|break|want to trip|reach|stand|be bothered|do it myself|be using|find|get up"
    r"|leave the stove|feeling|a problem|sure|know|remember|checked|fussy|picky|important|least"
    r"|too (?:small|tight)|leave(?= [^.]* lying\b))|why not"
    r"|never mind|without (?:breaking|dropping|delay))\b"
)
_ORDER_WORDS = lexicon.words(
    "until before after order sequence swap swapping shuffle shuffling reorder reordering ahead"
)
_EVERYDAY_NAMES = lexicon.words("a i back right left long first last one top front end little")
"""Names of compartments that sentences also use in passing: "put it back right now"."""
_BEFORE_A_NAME = lexicon.BAY_NOUNS | {"the", "in", "into", "to", "from", "of", "or"}
_BEFORE_A_NOUN = {*lexicon.COLOUR_WORDS, *lexicon.SIZE_WORDS, "the", "a", "every", "each", "my"}


def check_reading(
    words: Sequence[str], reading: Sequence[str], confidence: float, scene: Scene
) -> None:
    """Raises NOT_UNDERSTOOD if the reading is unsure, or is at odds with words that matter."""
    for doubtful in chain(
        _omissions(list(words), list(reading), scene),
        _omissions_at_home(list(words), list(reading), scene),
        contradictions(words, reading),
    ):
        raise TaskError(
            ErrorCode.NOT_UNDERSTOOD,
            f"it is unclear what is meant by {doubtful!r} here; say it more plainly",
        )
    strange = strange_words(words, reading)
    wary = CONFIDENCE_WITH_SMALL_TALK if len(words) > TALKATIVE else CONFIDENCE_WITH_STRANGE_WORDS
    if confidence < (wary if strange else CONFIDENCE):
        about = f" (unfamiliar: {', '.join(strange)})" if strange else ""
        raise TaskError(
            ErrorCode.NOT_UNDERSTOOD, f"the meaning is uncertain{about}; say it more plainly"
        )


def strange_words(words: Sequence[str], reading: Sequence[str]) -> list[str]:
    """Words that the reading passes over, although no task in the training text has them."""
    familiar = vocabulary(*REQUESTS)
    return [
        word
        for word in content(list(words))
        if word not in reading and word not in familiar and word not in lexicon.KNOWN
    ]


def _omissions(words: list[str], reading: list[str], scene: Scene) -> Iterator[str]:
    written = f" {' '.join(reading)} "
    # A home's names are everyday words, and have a check of their own.
    objects, spaces = ((), ()) if scene.rooms else (scene.objects, scene.compartments)
    nouns = {word for item in objects for word in given_name(item)[-1:]}
    names = [content(split(space.name)) for space in spaces]
    padded = ["", *words, ""]
    for at, word in enumerate(words):
        before, after = padded[at], padded[at + 2]
        if word in lexicon.COLOUR_WORDS:
            is_pair = after in lexicon.SHAPE_NOUNS and after != "can"
            mention = f"{word} {after}" if is_pair else word
        elif lexicon.stems(word) & {*lexicon.SHAPE_NOUNS, *nouns}:
            if (word == "can" or after in ("them", "it")) and before not in _BEFORE_A_NOUN:
                continue
            mention = f"{word} {after}" if after.isdecimal() and "+" not in reading else word
        elif name := next((name for name in names if words[at : at + len(name)] == name), None):
            if len(name) == 1 and not _names_a_place(before, word, after):
                continue
            mention = " ".join(name)
        else:
            continue
        if f" {mention} " not in written:
            yield mention

    # "If not" belongs to a choice, and "not until" to an order.
    is_explained = "|" in reading or ("+" in reading and _ORDER_WORDS & set(words))
    if not is_explained and not {"-", STAY, NOTED} & set(reading):
        yield from sorted(_NEGATIONS & set(_HARMLESS_NEGATIONS.sub("", " ".join(words)).split()))
    said = f" {' '.join(words)} "
    if " > table " in written and CUPBOARD not in reading:
        yield from (w for w in ("in the cupboard", "into the cupboard") if f" {w} " in said)
    if not (lexicon.QUANTIFIERS | lexicon.OTHERS) & set(reading):
        sums_up_a_list = "+" in reading or (scene.rooms and "and" in reading)
        wholes = ("the rest", "the others", *(() if sums_up_a_list else ("everything",)))
        yield from (w for w in wholes if f" {w} " in said)


def _omissions_at_home(words: list[str], reading: list[str], scene: Scene) -> Iterator[str]:
    """Rooms, containers and listed things. A reason may name them too: "I'm out of tea"."""
    if not scene.rooms:
        return
    said, written = f"{' '.join(words)} .", f" {' '.join(reading)} "
    has_place = not any(f"> {vague} " in written for vague in (HERE, "table"))
    towards = r"\b(?:to|into|onto|from) (?:the |my |our )?" if has_place else r"\b"
    mentions = {room.name: towards for room in scene.rooms}
    mentions |= {space.name: r"\bthe " for space in scene.compartments}
    mentions |= {" ".join(given_name(item)): r"(?:,|\band|\bthen) the " for item in scene.objects}
    for name, before in mentions.items():
        name = " ".join(split(name))
        if name and f" {name} " not in written and re.search(f"{before}{re.escape(name)} ", said):
            yield name
    listed = re.findall(r"(?:,|\band|\bthen) the (\w+(?: \w+)?) (?=,|\.|and |to |then )", said)
    yield from (name for name in listed if strange_words(name.split(), reading))


def _names_a_place(before: str, word: str, after: str) -> bool:
    if word == "a":
        return before in lexicon.BAY_NOUNS or before == "the" or after in ("", ",", ".", "?", "and")
    if word in _EVERYDAY_NAMES:
        return before in _BEFORE_A_NAME or after in lexicon.BAYS or after == "one"
    return True
