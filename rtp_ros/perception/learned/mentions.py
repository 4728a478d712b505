"""Picks out of an instruction the phrases that may name things, for perception to look for."""

from __future__ import annotations

import itertools
import re
from collections.abc import Collection, Iterator, Sequence

from rtp_ros.domains.tabletop.instructions import lexicon, words

_MOST, _LONGEST = 120, 4
_FURNITURE = lexicon.words("cabinet cupboard drawer rack shelf")
_BETWEEN = lexicon.words(
    "put place move take pick bring get fetch grab set leave keep stow store tidy clear clean drop "
    "give hand find pack unpack return remove sort lift need want like please could would will "
    "should must do have go be i me we us in into inside on onto to from out off up down back at "
    "with without for by near next beside behind under over between then first after before but "
    "not no never except if unless when so as now gently firmly carefully layer level edge corner"
).union(
    words.PUNCTUATION,
    lexicon.PRONOUNS,
    lexicon.CONJUNCTIONS,
    lexicon.KNOWN - {*lexicon.SHAPE_NOUNS, *lexicon.COLOUR_WORDS, *_FURNITURE, "tray", "bin"},
)
_COLOURS = set(lexicon.COLOUR_WORDS) - {"orange"}
_MODIFIERS = {*lexicon.SIZE_WORDS, *lexicon.POSITION_WORDS}
_DEFINITE = lexicon.words("the this that my our your")
_HEDGES = lexicon.words("if unless otherwise else or except but not no never don't without")


def mentioned(instruction: str, known: Collection[str], is_furnished: bool = False) -> list[str]:
    """Returns each run of content words, in the singular if `known` has that.

    A wrong guess is harmless, since a phrase becomes a name only where it fits a picture. In a
    workcell that `is_furnished`, a word such as `drawer` means what the owner has measured.
    """
    found = (phrase for phrase, _ in _phrases(words.split(instruction), is_furnished))
    return list(dict.fromkeys(_singular(phrase, known) for phrase in found))[:_MOST]


def asserted(instruction: str, is_furnished: bool = False) -> list[str]:
    """Returns the phrases by which an instruction says that one such thing is there: `the milk`.

    An instruction with a condition, a choice or an exception asserts nothing.
    """
    said = words.split(instruction)
    found = _phrases(said, is_furnished) if _HEDGES.isdisjoint(said) else ()
    definite = (phrase for phrase, before in found if before in _DEFINITE)
    return [phrase for phrase in dict.fromkeys(definite) if not is_plural(phrase)][:_MOST]


def said_to_carry(instruction: str, phrases: Sequence[str]) -> list[str]:
    """Returns the asserted phrases on which the instruction says that a thing already is.

    The last phrase is left out, since that says where the thing is to go.
    """
    said = " ".join(words.split(instruction))
    return [p for p in phrases[:-1] if re.search(rf"\bon (top of )?\w+ {re.escape(p)}", said)]


def is_plural(phrase: str) -> bool:
    """Returns whether a phrase ends as most plurals do."""
    return phrase.endswith("s") and not phrase.endswith("ss")


def _phrases(said: list[str], is_furnished: bool) -> Iterator[tuple[str, str]]:
    """Yields each phrase without a leading colour, and the word before it and its modifiers."""
    between, before = _BETWEEN | _FURNITURE if is_furnished else _BETWEEN, ""
    for is_between, group in itertools.groupby(said, lambda w: w in between or w.isdecimal()):
        if is_between:
            before = next((word for word in [*group][::-1] if word not in _MODIFIERS), "")
            continue
        run = list(itertools.dropwhile(_COLOURS.__contains__, list(group)[-_LONGEST:]))
        if run and run not in (["box"], ["cylinder"]):
            yield " ".join(run), before


def _singular(phrase: str, known: Collection[str]) -> str:
    *first, last = phrase.split()
    forms = (" ".join([*first, stem]) for stem in sorted(lexicon.stems(last)))
    return next((form for form in forms if form in known), phrase)
