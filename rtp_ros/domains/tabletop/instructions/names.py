"""Tells which objects a phrase names, where some may be absent or not seen yet.

While a room is unsearched only a whole name is trusted: "tea tin" is not the "coffee tin", nor
"orange juice" a juice that is orange.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rtp_ros.domains.tabletop.instructions import lexicon
from rtp_ros.domains.tabletop.instructions.descriptions import (
    Description,
    describe,
    given_name,
    name_parts,
)
from rtp_ros.domains.tabletop.instructions.selectors import Phrase, Selector
from rtp_ros.domains.tabletop.instructions.things import matching
from rtp_ros.domains.tabletop.state.scene import Scene

_INDEFINITE = lexicon.words("a an some any")
_LEADING = lexicon.DETERMINERS | _INDEFINITE | {"either"}
_GENERAL = (lexicon.QUANTIFIERS | lexicon.OTHERS) - {"any", "whole", "left"}
_PLAIN = lexicon.KNOWN | lexicon.DETERMINERS | lexicon.PRONOUNS | lexicon.CONJUNCTIONS


def identify(phrase: Phrase, scene: Scene) -> list[Description]:
    """A description for each thing in a list. What fits no object is `sought` by its name."""
    chunks = list(_chunks(phrase, scene)) or [phrase]
    if _is_plain(phrase) and not any(_whole_name(chunk, scene) for chunk in chunks):
        parts = describe(phrase, scene)  # as a whole, since "red and blue boxes" share a noun
        if all(part.plural for part in parts) and _is_general(chunks[-1], scene):
            return parts
    return [part for chunk in chunks for part in _identify(chunk, scene)]


def with_fallbacks(choices: Sequence[Selector], scene: Scene) -> list[Description]:
    """In `mug and tea | juice and jam`, the juice stands in for the tea alone."""
    parts = identify(choices[0].things, scene)
    for choice in choices[1:]:
        fallback, *others = identify(choice.things, scene)
        parts[-1].fallbacks.append(fallback)
        parts += others
    return parts


def _chunks(phrase: Phrase, scene: Scene) -> Iterator[Phrase]:
    """Cuts at each "and", but not within a name such as "salt and pepper"."""
    cuts = [at for at, word in enumerate(phrase) if word in lexicon.CONJUNCTIONS] + [len(phrase)]
    start = int(phrase[0] == "both" and len(cuts) > 1)
    while ends := [cut for cut in cuts if cut >= start]:
        end = max((e for e in ends if _whole_name(phrase[start:e], scene)), default=ends[0])
        if end > start:
            yield phrase[start:end]
        start = end + 1


def _identify(chunk: Phrase, scene: Scene) -> list[Description]:
    if named := _whole_name(chunk, scene):
        return [named]
    words = _bare(chunk)
    if _is_general(chunk, scene):
        return describe(chunk, scene)
    loose = None if scene.unsearched else _part_of_a_name(words, scene)
    return [loose or Description(list(words), has_head=True, sought=True)]


def _bare(chunk: Phrase) -> Phrase:
    while len(chunk) > 1 and (chunk[0] in _LEADING or chunk[0] == "of"):
        chunk = chunk[1:]
    return chunk


def _is_plain(words: Phrase) -> bool:
    """Whether it speaks only of looks and numbers."""
    return all(lexicon.stems(word) & _PLAIN for word in words)


def _is_general(chunk: Phrase, scene: Scene) -> bool:
    """Whether it is no one object's name: "it", "every tin", "red things", "the biggest box"."""
    words = _bare(chunk)
    if _GENERAL & set(words) or (lexicon.number(words[0]) and len(words) > 1):
        return True
    if any(word in lexicon.SIZE_WORDS and word.endswith("est") for word in words):
        return True
    return _is_plain(words) and any(
        (part.plural or part.vague) and not part.unknown for part in describe(words, scene)
    )


def _whole_name(chunk: Phrase, scene: Scene) -> Description | None:
    said, index = list(_bare(chunk)), None
    if len(said) > 1 and said[-1].isdecimal():
        index = int(said.pop())
    wordings = [said]
    if len(said) > 2 and said[1] == "of" and said[0] in lexicon.PACKAGING:
        wordings += [[*said[2:], said[0]], said[2:]]
    names = [name for name, number in map(name_parts, scene.objects) if index in (None, number)]
    for words in wordings:
        for name in sorted(names, key=lambda name: name != words):
            if name and name[:-1] == words[:-1] and words and _same_noun(name[-1], words[-1]):
                plural = len(words[-1]) > len(name[-1])
                if index is None and not plural and chunk[0] in _INDEFINITE:
                    index = min(n for other, n in map(name_parts, scene.objects) if other == name)
                return Description(
                    list(chunk), name, has_head=True, index=index, plural=plural, whole=True
                )
    return None


def _same_noun(one: str, other: str) -> bool:
    return one in lexicon.stems(other) or other in lexicon.stems(one)


def _part_of_a_name(words: Phrase, scene: Scene) -> Description | None:
    """The "soup" is the "tomato soup" and the "tea" is the "tea tin", but the "tomato" is not."""
    part, *others = describe(words, scene)
    if others or words == ("orange",):
        return None
    kinds = [noun for noun in part.nouns if noun not in lexicon.SHAPE_NOUNS]

    def fits(name: list[str]) -> bool:
        unsaid = [word for word in name if word not in (*part.nouns, part.colour)]
        if not kinds or set(unsaid) <= lexicon.PACKAGING:
            return True
        return name[-1] in part.nouns and not part.colour

    found = matching(part, scene.objects)
    fitting = [item for item in found if fits(given_name(item))]
    if len(fitting) == 1 < len(found):
        name, index = name_parts(fitting[0])
        return Description(list(words), name, has_head=True, index=index, whole=True)
    return part if fitting else None
