"""Picks out of an instruction the phrases that may name things, for perception to look for."""

from __future__ import annotations

import itertools
from collections.abc import Collection

from rtp_ros.domains.tabletop.instructions import lexicon, words

_MOST, _LONGEST = 120, 4
_BETWEEN = lexicon.words(
    "put place move take pick bring get fetch grab set leave keep stow store tidy clear clean drop "
    "give hand find pack unpack return remove sort lift need want like please could would will "
    "should must do have go be i me we us in into inside on onto to from out off up down back at "
    "with without for by near next beside behind under over between then first after before but "
    "not no never except if unless when so as now gently firmly carefully"
).union(
    words.PUNCTUATION,
    lexicon.DETERMINERS,
    lexicon.PRONOUNS,
    lexicon.CONJUNCTIONS,
    lexicon.KNOWN - set(lexicon.SHAPE_NOUNS) - {"orange", "tray", "bin"},
)


def mentioned(instruction: str, known: Collection[str]) -> list[str]:
    """Returns each run of content words, in the singular if `known` has that.

    A wrong guess is harmless, since a phrase becomes a name only where it fits a picture.
    """
    found = []
    said = words.split(instruction)
    for is_between, group in itertools.groupby(said, lambda w: w in _BETWEEN or w.isdecimal()):
        if not is_between:
            *first, last = list(group)[-_LONGEST:]
            forms = (" ".join([*first, stem]) for stem in sorted(lexicon.stems(last)))
            found.append(next((form for form in forms if form in known), " ".join([*first, last])))
    plain = (name for name in found if name.split()[-1] not in ("box", "cylinder") or " " in name)
    return list(dict.fromkeys(plain))[:_MOST]
