"""Takes a noun phrase apart: "red and blue boxes" is two descriptions, both plural."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from rtp_ros.domains.tabletop.instructions import lexicon
from rtp_ros.domains.tabletop.instructions.parse import Phrase

_USE = re.compile(r"(?:(?:used )?to|for|(?:that )?(?:you|i)(?: can)?) (?!can |see\b|find\b)(.+)")
_GENERAL = lexicon.GENERIC_NOUNS | lexicon.MASS_NOUNS | {"everything", "anything", "whatever"}
_DEFINITE = lexicon.words("the my our your those these both all")


@dataclass
class Description:
    """Each word of the phrase sets one of these, or is part of the name."""

    words: Phrase
    name: list[str] = field(default_factory=list)
    colour: str = ""
    shape: str = ""
    size: str = ""
    position: str = ""
    unseen: list[str] = field(default_factory=list)
    """Traits that the camera cannot check."""
    index: int | None = None
    """Which of several twins."""
    count: int | None = None
    has_head: bool = False
    """Whether there is a noun, if only "thing"."""
    is_generic: bool = False
    """Whether that noun is one like "thing"."""
    every: bool = False
    any: bool = False
    """Whether the robot may choose among those that fit."""
    other: bool = False

    def __str__(self) -> str:
        return " ".join(self.words)

    @property
    def is_vague(self) -> bool:
        """Whether it would fit any object at all."""
        return not (self.name or self.colour or self.shape or self.size or self.position)

    @property
    def is_pronoun(self) -> bool:
        """Whether it points back, as "it" and "one of them" do."""
        is_said = not lexicon.PRONOUNS.isdisjoint(self.words)
        return is_said and self.is_vague and not (self.every and self.count is None)


def positions_of(names: Collection[Phrase], words: Phrase) -> set[int]:
    """Returns the positions of the words that spell any of the names, or its plural."""
    return {
        at + offset
        for name in names
        for at in range(len(words) - len(name) + 1)
        if is_name(words[at : at + len(name)], name)
        for offset in range(len(name))
    }


def is_name(words: Collection[str], name: Collection[str]) -> bool:
    """Returns whether the words are the name, in the singular or the plural."""
    if len(words) != len(name):  # "arm chair" and "armchair"
        return bool(name) and "".join(name) in lexicon.stems("".join(words))
    pairs = zip(words, name, strict=True)
    return bool(name) and all(lexicon.stems(a) & lexicon.stems(b) for a, b in pairs)


def describe(words: Phrase, names: Collection[Phrase]) -> list[Description]:
    """Returns a description for each thing in the phrase. The scene's `names` stay whole."""
    named = positions_of(names, words)
    cuts = [at for at, word in enumerate(words) if word in lexicon.CONJUNCTIONS and at not in named]
    spans = zip((0, *(cut + 1 for cut in cuts)), (*cuts, len(words)), strict=True)
    parts = [_description(words[a:b], {at - a for at in named}) for a, b in spans if a < b]
    for part in parts[:-1]:
        if part.name == ["orange"] and parts[-1].colour and ("orange",) not in names:
            part.name, part.colour, part.has_head = [], "orange", False  # "orange and red boxes"
        compound = [*part.name, *parts[-1].name[-1:]]  # "the salt and pepper shakers"
        if part.name and any(is_name(compound, name) for name in names):
            part.name = compound
        elif not part.has_head:  # a bare adjective takes the noun after it
            part.name = [word for word in parts[-1].name if word not in lexicon.COLOUR_WORDS]
            part.every, part.count = parts[-1].every, None
    for part in parts[1:]:  # and the quantifier of "anything red or blue"
        part.every |= parts[0].every and not part.has_head
    return parts or [Description(words, list(words))]


def _description(words: Phrase, named: Collection[int]) -> Description:
    part = Description(words)
    for at, word in enumerate(words):
        before, after = words[at - 1] if at else "", " ".join(words[at + 1 :])
        is_noun = word == "orange" and not after and before in ("", *lexicon.ARTICLES)
        if (
            (at in named and not (word == "orange" and after))
            or is_noun
            or not _is_known(part, word, before, after)
        ):
            part.name.append(word)
        elif lexicon.stems(word) & _GENERAL and (use := _USE.fullmatch(after)):
            part.name, part.is_generic = ["something", "to", *use[1].split()], False
            break
    part.has_head |= bool(part.name)
    return part


def _is_known(part: Description, word: str, before: str, after: str) -> bool:
    """Sets what one word says, if it is no part of the name."""
    number, is_early = lexicon.number(word), not (part.name or part.has_head)
    is_predicate = before in ("is", "are") or not part.name
    if word == "of" and part.name:
        return False
    if "of" in part.name:  # in "the top drawer of the red desk", the rest is all about the desk
        return word in lexicon.ARTICLES
    if word in lexicon.COLOUR_WORDS:
        part.colour = lexicon.COLOUR_WORDS[word]
    elif number and (part.name or before == "number") and word != "pair":
        part.index = number
    elif number and is_early and (word != "one" or not before or after.startswith("of")):
        said = part.words[: part.words.index(word)]
        part.count, part.any = number, _DEFINITE.isdisjoint(said)
    elif word in lexicon.ORDINALS:
        part.index = lexicon.ORDINALS[word]
    elif word in lexicon.SHAPE_ADJECTIVES:
        part.shape = lexicon.SHAPE_ADJECTIVES[word]
    elif word in lexicon.SIZE_WORDS and is_predicate:
        part.size = word
    elif word in lexicon.OTHERS or (word == "left" and before == "is"):
        part.other, part.any = True, part.any or word == "another"
        part.every |= word not in ("other", "another", "remaining")
    elif word in lexicon.POSITION_WORDS and is_predicate and not after.startswith("of"):
        part.position = lexicon.POSITION_WORDS[word]
    elif word in lexicon.UNSEEN_TRAITS and (after or before == "is"):
        part.unseen.append(word)
    elif word in lexicon.QUANTIFIERS:
        part.every, part.count = True, 2 if word == "both" else part.count
    elif lexicon.stems(word) & _GENERAL and not (word.startswith("piece") and after):
        part.has_head = part.is_generic = True
        part.every |= word not in lexicon.GENERIC_NOUNS
        part.any |= word == "something"
    elif word in lexicon.INDEFINITES or word == "whichever":
        part.any = True
        part.count = 1 if after.startswith("of") and word != "some" else part.count
    elif word in ("can", "hand", "side", "last", "most"):
        return before in ("you", "every", "hand", *lexicon.POSITION_WORDS)
    else:
        return word in lexicon.ARTICLES | lexicon.PRONOUNS | lexicon.FILLERS
    return True
