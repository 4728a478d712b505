"""Repairs slips of the keyboard, and leaves real words alone: a "jug" is not a "mug"."""

from __future__ import annotations

from collections.abc import Callable

from rtp_ros.domains.tabletop.instructions import lexicon
from rtp_ros.domains.tabletop.instructions.generator import REQUESTS, vocabulary
from rtp_ros.domains.tabletop.instructions.words import split
from rtp_ros.domains.tabletop.state.scene import CUPBOARD, TABLE, Scene

_SHORTHAND = {
    "u": "you", "ur": "your", "pls": "please", "plz": "please", "thx": "thanks", "ty": "thanks",
    "n": "and", "im": "i'm", "lets": "let's", "cyl": "cylinder", "cyls": "cylinders", "th": "the",
    "blk": "black", "blu": "blue", "grn": "green", "rd": "red", "bx": "box", "gimme": "give me",
    "em": "them", "outta": "out of", "wanna": "want to", "gotta": "have to", "boxs": "boxes",
}  # fmt: skip
_KEY_WORDS = frozenset(
    (*lexicon.COLOUR_WORDS, CUPBOARD, TABLE, "compartment", "everything", "except", "away")
) | {"box", "boxes", "cylinder", "cylinders"}
_COMMON = 8
"""A word of the grammar that counts this much is one that people type all the time."""


def repair(words: list[str], scene: Scene, is_word: Callable[[str], bool]) -> list[str]:
    """`is_word` is a dictionary of English, which may hold some fragments such as "larg"."""
    if scene.rooms:
        return _repair_at_home(words, scene, is_word)
    names = [thing.name for thing in scene.objects] + [space.name for space in scene.compartments]
    key = _KEY_WORDS | {word for name in names for word in split(name)}
    known = key | lexicon.KNOWN | set(vocabulary())
    repaired = []
    for word in words:
        if word in _SHORTHAND and word not in key:
            repaired += _SHORTHAND[word].split()
        elif word in known or lexicon.stems(word) & key or len(word) < 3 or not word.isalnum():
            repaired.append(word)
        else:
            real = any(is_word(stem) or stem in known for stem in _uninflected(word))
            repaired += _correct(word, real, key, known)
    return repaired


def _repair_at_home(words: list[str], scene: Scene, is_word: Callable[[str], bool]) -> list[str]:
    """Any strange word may name an unseen object, so only the plainest slips are mended."""
    places = {w for name in (*scene.places, *(r.name for r in scene.rooms)) for w in split(name)}
    seen = {word for item in scene.objects for word in split(item.name)}
    known = places | seen | lexicon.KNOWN | set(vocabulary())
    # Only once the search is over is a near miss of a name no other object's.
    nouns = places | _KEY_WORDS | (set() if scene.unsearched else seen)
    common = nouns | {word for word, count in vocabulary(*REQUESTS).items() if count >= _COMMON}
    repaired = []
    for before, word in zip(["", *words], words, strict=False):
        if word in _SHORTHAND and word not in places | seen:
            repaired += _SHORTHAND[word].split()
        elif not word.isalpha() or any(s in known or is_word(s) for s in _uninflected(word)):
            repaired.append(word)
        else:
            pool = nouns if before in ("the", "some", "any", "no", "my") else common
            near = [other for other in pool if _is_slip_for(word, other, True)]
            near += (
                o for o in nouns if len(o) > 5 and o[0] == word[0] and _distance(word, o, 1) == 1
            )
            repaired.append(min(near, default=word))
    return repaired


def _correct(word: str, real: bool, key: frozenset[str], known: frozenset[str]) -> list[str]:
    counts = vocabulary()
    common = key | {other for other in known if counts[other] >= _COMMON}
    if real:
        near = [other for other in common if _is_slip_for(word, other, other in key)]
    else:
        near = [other for other in known if _distance(word, other, 1) == 1]
        near = [other for other in near if len(word) > 4 or other in common or other[0] == word[0]]
        if not word.isalpha():  # "box2" is not a slip for "box", nor "b12" for "b1"
            near = []
    if not real and not common.intersection(near):
        for cut in range(1, len(word)):
            halves = [word[:cut], word[cut:]]
            if halves[0] in common and cut > 1 and (halves[1] in common or halves[1].isdecimal()):
                return halves
    if not real and not near and len(word) >= 6:
        pool = known if len(word) >= 8 else key
        near = [other for other in pool if other[0] == word[0] and _distance(word, other, 2) == 2]

    def rank(other: str) -> tuple[bool, bool, bool, int, str]:
        return (
            sorted(other) == sorted(word),
            other in key,
            other[0] == word[0],
            counts[other],
            other,
        )

    return [max(near, key=rank, default=word)]


def _is_slip_for(word: str, other: str, is_key: bool) -> bool:
    """Two letters swapped, or one dropped from a key word: the slips that fragments come from."""
    if word[0] != other[0] or _distance(word, other, 1) != 1:
        return False
    return sorted(word) == sorted(other) or (is_key and 4 <= len(word) < len(other))


def _uninflected(word: str) -> set[str]:
    bare = {word.removesuffix(ending) for ending in ("ing", "ed", "ly") if word.endswith(ending)}
    return lexicon.stems(word) | {stem + e for stem in bare if len(stem) > 3 for e in ("", "e")}


def _distance(a: str, b: str, limit: int) -> int:
    """Edits from one word to another, a swap of neighbours being one; over `limit` if more."""
    if abs(len(a) - len(b)) > limit:
        return limit + 1
    while a and b and a[0] == b[0]:
        a, b = a[1:], b[1:]
    if not a or not b or limit == 0:
        return max(len(a), len(b))
    rests = [(a[1:], b), (a, b[1:]), (a[1:], b[1:])]
    if a[:2] == b[1::-1]:
        rests.append((a[2:], b[2:]))
    return 1 + min(_distance(x, y, limit - 1) for x, y in rests)
