"""Joins the pieces of one thing, by how they and their union are named."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rtp_ros.perception.learned import parts
from rtp_ros.perception.learned.embedder import Vectors
from rtp_ros.perception.learned.vocabulary import Naming
from rtp_ros.perception.relief import Mask, Relief

_SURE, _CERTAIN = 0.7, 0.97
"""Shares of the probability that the union's name has."""
_BETTER_FIT, _WORSE_FIT, _MERE_PART = 0.3, (1.5, 2.5), 3.0
"""Differences in log-odds."""
_SMALL_PART, _TWINS = 0.16, 0.6
"""Ratios of two pieces' areas."""


@dataclass(frozen=True, eq=False)
class Thing:
    """One outlined thing in an image, with its embedding and its name."""

    mask: Mask
    vector: Vectors
    """What it looks like."""
    naming: Naming


Seen = Callable[[Mask], Thing]
"""Embeds and names what a mask shows, which is the costly step."""


def joined(relief: Relief, things: list[Thing], seen: Seen) -> list[Thing]:
    """Joins two things at a time, the largest first, until no two are one."""

    @functools.cache
    def whole_of(larger: Thing, smaller: Thing) -> Thing | None:
        return _whole_of(relief, larger, smaller, seen)

    while True:
        things = sorted(things, key=lambda thing: -np.count_nonzero(thing.mask))
        pair = next((two for two in itertools.combinations(things, 2) if whole_of(*two)), None)
        if pair is None or (whole := whole_of(*pair)) is None:
            return things
        things = [whole, *(thing for thing in things if thing not in pair)]


def _whole_of(relief: Relief, larger: Thing, smaller: Thing, seen: Seen) -> Thing | None:
    if not parts.are_side_by_side(relief, smaller.mask, larger.mask):
        return None
    ratio = float(np.count_nonzero(smaller.mask) / np.count_nonzero(larger.mask))
    one, other = larger.naming, smaller.naming
    # A handle is often named `mug`, like its mug. Two bowls share a name too, but are of like size
    # and not ragged.
    is_namesake = one.likeliest == other.likeliest
    is_namesake &= ratio < _TWINS or parts.is_ragged(smaller.mask)
    is_afloat = any(parts.is_afloat(relief, thing.mask) for thing in (larger, smaller))
    if not (is_namesake or is_afloat or ratio < _SMALL_PART):
        return None
    whole = seen(larger.mask | smaller.mask)
    name, fit, share, likeliest, _ = whole.naming
    gain = fit - max(one.fit, other.fit)
    if is_namesake and name == one.likeliest and gain > -_WORSE_FIT[0]:
        return whole
    if is_afloat and share > _CERTAIN and likeliest in (one.name, other.name) and gain > 0:
        return whole
    # Unless one piece is plainly a part, the union must fit its name better than either piece does.
    # Otherwise two stacked blocks would become one.
    rivals = {own.name for own in (one, other) if own.fit > fit - _MERE_PART} - {"", name}
    has_part = min(one.fit, other.fit) < fit - _MERE_PART or ratio < _SMALL_PART
    has_part |= any(parts.is_limb(relief, thing.mask) for thing in (larger, smaller))
    least_gain = -_WORSE_FIT[share > _CERTAIN] if has_part else _BETTER_FIT
    return whole if share > _SURE and not rivals and gain > least_gain else None
