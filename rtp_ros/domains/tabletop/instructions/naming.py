"""Finds the things that a description can mean, by their names and looks."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Protocol

from rtp_ros.domains.tabletop.instructions import lexicon
from rtp_ros.domains.tabletop.instructions.descriptions import Description, is_name
from rtp_ros.domains.tabletop.instructions.parse import Phrase
from rtp_ros.domains.tabletop.instructions.words import split
from rtp_ros.domains.tabletop.state.scene import SceneObject, unnumbered

FITS, MAY_FIT = 0.7, 0.25
"""The matcher's probabilities at which a thing is taken, and at which it is asked about."""
MARGIN = 0.1
"""Where one thing is meant, another that is less likely by this much is no rival."""
_BLOCKS = lexicon.words("block cube brick")


class Matcher(Protocol):
    """A model of what words mean."""

    def fits(self, phrase: str, names: Sequence[str]) -> list[float]:
        """Returns the probability that the phrase can mean each."""

    def likeness(self, text: str, others: Sequence[str]) -> list[float]:
        """Returns how alike a text is to each of the others, up to 1."""


@functools.lru_cache(10_000)
def name_words(name: str) -> Phrase:
    """Returns the words of a name, without the number that tells twins apart."""
    return tuple(split(unnumbered(name)))


def twin_number(item: SceneObject) -> int:
    """Returns 2 for `mug 2`, and 1 for `mug`."""
    return int(item.name.removeprefix(unnumbered(item.name)) or 1)


def exactly(part: Description, among: Sequence[SceneObject]) -> list[SceneObject]:
    """Returns the things whose whole name is said. "A tin of coffee" says `coffee tin`."""
    said = part.name
    wordings = [said, [part.colour, *said]]
    if len(said) > 2 and said[1] == "of" and lexicon.stems(said[0]) & lexicon.PORTIONS:
        wordings += [[*said[2:], said[0]], said[2:]]
    found = (o for o in among if any(is_name(words, name_words(o.name)) for words in wordings))
    return [item for item in found if looks_so(part, item)]


def literally(part: Description, among: Sequence[SceneObject]) -> list[SceneObject]:
    """Returns those that the words name. "The soup" is `tomato soup`, but "the tomato" is not."""
    among = [item for item in among if looks_so(part, item)]
    if not part.name:
        return among
    stems = lexicon.stems(part.name[-1]) if len(part.name) == 1 else frozenset()
    shape = next((lexicon.SHAPE_NOUNS[stem] for stem in stems & lexicon.SHAPE_NOUNS.keys()), None)
    found = [item for item in among if _is_part_of_name(part, name_words(item.name))]
    shaped = [item for item in among if item.shape == shape]
    is_block = bool(stems & _BLOCKS)
    alike = [o for o in shaped if not o.has_own_name or (is_block and _BLOCKS & {*o.name.split()})]
    # A mug is a cylinder to the camera, but no one calls it a can.
    by_looks = shaped if shape in stems and (part.colour or part.size) else []
    return found or alike or by_looks


def by_meaning(
    part: Description,
    among: Sequence[SceneObject],
    matcher: Matcher,
    least: float = FITS,
    margin: float = 1.0,
) -> list[SceneObject]:
    """Returns the things that the name can mean, the likeliest first."""
    named = [item for item in among if item.has_own_name and looks_so(part, item)]
    if not (named and part.name):
        return []
    is_fruit = part.colour == "orange" and "orange" in part.words[:-1]  # as in "orange juice"
    phrase = " ".join(["orange"] * is_fruit + part.name + ["thing"] * part.is_generic)
    chances = matcher.fits(phrase, [_without_colour(item) for item in named])
    ranked = sorted(zip(chances, named, strict=True), key=lambda pair: -pair[0])
    return [item for chance, item in ranked if chance >= max(least, ranked[0][0] - margin)]


def looks_so(part: Description, item: SceneObject) -> bool:
    """Returns whether nothing that is known of its colour, shape or number speaks against it."""
    words = name_words(item.name)
    is_coloured = part.colour in ("", item.colour, *words) or not item.colour
    is_shaped = part.shape in ("", item.shape) or not item.shape
    return is_coloured and is_shaped and part.index in (None, twin_number(item))


def is_plural(part: Description, found: Sequence[SceneObject]) -> bool:
    """Returns whether all that fit are meant. "The keys" may be one thing, and "the fruit" many."""
    if part.every or not part.name or part.name[0] == "something":
        return part.every
    noun = part.name[part.name.index("of") - 1 if "of" in part.name else -1]
    is_own = any(noun in name_words(item.name) for item in found)
    ends_so = noun.endswith("s") and not noun.endswith(("ss", "us", "'s"))
    return not is_own and (ends_so or (noun in lexicon.COLLECTIVES and not part.any))


def _is_part_of_name(part: Description, name: Phrase) -> bool:
    unsaid = [w for w in name if w != part.colour and not any(is_name([w], [s]) for s in part.name)]
    if not all(any(is_name([said], [word]) for word in name) for said in part.name):
        return False
    if part.colour == "orange" and set(unsaid) - lexicon.PACKAGING:
        return False
    return is_name(part.name[-1:], name[-1:]) or set(unsaid) <= lexicon.PACKAGING


def _without_colour(item: SceneObject) -> str:
    first, *rest = name_words(item.name) or (item.name,)
    return " ".join(rest if rest and first == item.colour != "orange" else (first, *rest))
