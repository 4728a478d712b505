"""Learned perception: depth says where things are, SAM 2 outlines each, and SigLIP 2 names it."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rtp_ros.llm.settings import Model
from rtp_ros.perception.containers import Opening
from rtp_ros.perception.learned import parts
from rtp_ros.perception.learned.contents import contents_of, things_in, with_walls_joined
from rtp_ros.perception.learned.embedder import Embedder, Vectors, close_up
from rtp_ros.perception.learned.footing import apart_from_footings
from rtp_ros.perception.learned.outlines import find_outlines
from rtp_ros.perception.learned.segmenter import Segmenter
from rtp_ros.perception.learned.vocabulary import Vocabulary, built_in_names
from rtp_ros.perception.learned.wholes import Seen, Thing, joined
from rtp_ros.perception.relief import Mask, Relief, around, box_of, grown

_FEWEST_POINTS, _LOWEST_M, _LONGEST_M, _MOSTLY_CUT_OFF = 20, 0.008, 0.65, 1.3
_MEASURED, _MEASURED_AROUND, _ALONE = 0.5, 0.7, 0.75
CLEAR_FIT, _NO_FIT = -1.0, -3.0
"""The log-odds above which a picture is clearly of a named thing, and below which it is of none."""
_LIKELY = 0.35
_SCRAP_M2, _CROWDED_SCRAP_M2, _CROWDED = 0.0006, 0.003, 0.25
_BESIDE_M = 0.08

Remembered = Callable[[Mask], Vectors | None]
"""Returns the vector of the thing with this outline, if it has been seen before."""


class Recogniser:
    """Outlines and names the things in a relief, with SAM 2 and SigLIP 2."""

    def __init__(self, settings: Model, names: Sequence[str] = ()) -> None:
        """Downloads the models if need be. `names` are the user's, beside the built-in ones."""
        self._segmenter, self._embedder = _loaded(Segmenter, settings), _loaded(Embedder, settings)
        self.vocabulary = Vocabulary(self._embedder.of_names, names)

    def find(
        self,
        relief: Relief,
        wanted: Mask,
        others: Mask,
        remembered: Remembered = lambda _: None,
        openings: Sequence[Opening] = (),
    ) -> list[Thing]:
        """Returns the things that some `wanted` pixels show, beside the known `others`. `openings`
        are those of the containers among them."""
        pieces = find_outlines(relief, wanted, others, self._segmenter)
        pieces = parts.with_parts_joined(relief, pieces)
        pieces = with_walls_joined(relief, pieces)
        pieces = parts.supported(relief, pieces, others)
        raised, bases, pieces = apart_from_footings(relief, pieces, others)
        pieces = [own for own in pieces if _could_be_a_thing(relief, own)]
        everything = np.any([*raised, *bases, *pieces, others], axis=0)

        def seen(mask: Mask) -> Thing:
            if (vector := remembered(mask)) is None:
                picture = close_up(relief.frame.rgb, mask, everything)
                vector = self._embedder.of_pictures([picture])[0]
            return Thing(mask, vector, self.vocabulary.name(vector))

        things = joined(relief, list(map(seen, pieces)), seen)
        walls = set(built_in_names().surroundings) - set(self.vocabulary.asked)
        things = [x for x in things if x.naming.name not in walls and not _is_fragment(relief, x)]
        things += map(seen, [*raised, *bases])
        masks = parts.with_leftovers(relief, [thing.mask for thing in things], others)
        things = [replace(thing, mask=mask) for thing, mask in zip(things, masks, strict=True)]
        things = _with_contents(relief, things, others, seen)
        for opening in openings if wanted.any() else ():
            claimed = np.any([~grown(wanted, 6), *(thing.mask for thing in things)], axis=0)
            things += map(seen, things_in(relief, opening, claimed))
        return things


@functools.lru_cache(maxsize=2)
def _loaded(kind: Callable[[Model], Any], settings: Model) -> Any:
    """Loads a model once. The models keep no state, so one robot after another can use them."""
    return kind(settings)


def _with_contents(relief: Relief, things: list[Thing], others: Mask, seen: Seen) -> list[Thing]:
    """Adds what is in each container and has no outline of its own."""
    found: list[Thing] = []
    for thing in things:
        claimed = np.any([others, *(x.mask for x in (*things, *found) if x is not thing)], axis=0)
        if masks := contents_of(relief, thing.mask, claimed, thing.naming.is_container):
            found += map(seen, [thing.mask & ~grown(np.any(masks, axis=0), 1), *masks])
        else:
            found.append(thing)
    return found


def _is_fragment(relief: Relief, thing: Thing) -> bool:
    """Whether it fits no name clearly and is cut by the image's edge, or fits none and is a scrap.
    Such things are reported as not made out."""
    if _cut_off(thing.mask):
        return thing.naming.share < _LIKELY or thing.naming.fit < CLEAR_FIT
    window = around(box_of(thing.mask), 12)
    ring = _ring(thing.mask[window])
    # A thing well in front of it or behind it cannot be what it is a scrap of.
    apart = np.abs(
        relief.frame.depth_m[window] - np.median(relief.frame.depth_m[thing.mask & relief.known])
    )
    beside = relief.standing[window] & relief.known[window] & (apart < _BESIDE_M)
    is_crowded = beside[ring].mean() > _CROWDED and not parts.is_upstanding(relief, thing.mask)
    area_m2 = np.count_nonzero(thing.mask) * relief.pixel_m(thing.mask) ** 2
    is_scrap = area_m2 < (_CROWDED_SCRAP_M2 if is_crowded else _SCRAP_M2)
    return bool(is_scrap and thing.naming.fit < (CLEAR_FIT if is_crowded else _NO_FIT))


def _could_be_a_thing(relief: Relief, mask: Mask) -> bool:
    if len(points := relief.core(mask)) < _FEWEST_POINTS:
        return False
    window = around(box_of(mask), 12)
    known, own = relief.known[window], mask[window]
    if known[own].mean() < _MEASURED and known[_ring(own)].mean() < _MEASURED_AROUND:
        return False  # a dark background has no depth either, but does not lie on the table
    low, high = np.percentile(points, (5, 95), axis=0)
    # A coloured patch with a ripple in depth counts as a thing only if bare table surrounds it.
    is_alone = relief.table[window][_ring(own)].mean() > _ALONE and not _cut_off(mask)
    is_sized = (
        high[2] - relief.table_z > _LOWEST_M / (1 + is_alone)
        and np.linalg.norm(high - low) < _LONGEST_M
    )
    return bool(is_sized and _cut_off(mask) < _MOSTLY_CUT_OFF)


def _ring(mask: Mask) -> Mask:
    return grown(mask, 10) & ~grown(mask, 5)


def _cut_off(mask: Mask) -> float:
    """Returns the length of a mask along the image's edge, over the side of an equal square."""
    edges = mask[1], mask[-2], mask[:, 1], mask[:, -2]
    return float(sum(map(np.count_nonzero, edges)) / np.sqrt(np.count_nonzero(mask)))
