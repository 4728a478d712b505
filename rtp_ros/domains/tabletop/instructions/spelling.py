"""Repairs slips of the keyboard, and leaves real words alone: a "jug" is not a "mug"."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence

from rapidfuzz.distance import OSA

from rtp_ros.domains.tabletop.instructions import lexicon
from rtp_ros.domains.tabletop.instructions.parse import Phrase

_SHORTHAND = {
    "u": "you", "ur": "your", "pls": "please", "plz": "please", "thx": "thanks", "ty": "thanks",
    "n": "and", "im": "i'm", "lets": "let's", "cyl": "cylinder", "cyls": "cylinders", "th": "the",
    "blk": "black", "blu": "blue", "grn": "green", "rd": "red", "bx": "box", "gimme": "give me",
    "em": "them", "outta": "out of", "wanna": "want to", "gotta": "have to", "boxs": "boxes",
}  # fmt: skip
_KEYS = "qwertyuiop asdfghjkl zxcvbnm"
_COMMON = lexicon.words(
    "put place move take bring push open close stack stow store remove clear please into onto "
    "out the and then from next behind front gently firmly carefully except boxes cylinders"
).union(lexicon.KNOWN, lexicon.NEGATIONS, lexicon.CONDITIONALS, lexicon.SEQUENCERS)


def repair(
    words: Sequence[str], names: Collection[str], is_word: Callable[[str], bool], is_wary: bool
) -> Phrase:
    """Returns the words with slips for the scene's `names`, or for common words, mended.

    Where a strange word may name something unseen, `is_wary`, only the plainest slips are.
    """
    known = _COMMON.union(names)

    def mended(word: str) -> list[str]:
        if word in _SHORTHAND and word not in names:
            return _SHORTHAND[word].split()
        if lexicon.stems(word) & known or len(word) < 3 or not word.isalnum():
            return [word]
        is_real = any(map(is_word, lexicon.stems(word)))
        near = [own for own in known if word.isalpha() and _is_slip(word, own, is_real or is_wary)]
        cuts = ([word[:at], word[at:]] for at in range(2, len(word)) if not (is_real or is_wary))
        joined = (
            two for two in cuts if two[0] in known and (two[1] in known or two[1].isdecimal())
        )
        near.sort(
            key=lambda own: (
                OSA.distance(word, own),
                sorted(own) != sorted(word),
                own not in names,
                own,
            )
        )
        return near[:1] or next(joined, [word])

    return tuple(one for word in words for one in mended(word))


def _is_slip(word: str, other: str, is_wary: bool) -> bool:
    distance = OSA.distance(word, other, score_cutoff=2)
    if is_wary:
        is_swap = sorted(word) == sorted(other) and word[0] == other[0]
        return distance == 1 and (is_swap or (len(other) > 6 and word[0] == other[0]))
    if len(word) <= 4:  # with another letter, it is mostly another word, unless the keys touch
        changed = (a + b in _KEYS or b + a in _KEYS for a, b in zip(word, other, strict=False))
        is_mistyped = len(word) == len(other) and (sorted(word) == sorted(other) or any(changed))
        return distance == 1 and (is_mistyped or len(word) < len(other))
    return distance <= 1 + (len(word) > 7)
