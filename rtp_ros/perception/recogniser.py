"""Learned perception: depth says where things are, SAM 2 outlines each, and SigLIP 2 names it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rtp_ros.llm.settings import Model
from rtp_ros.perception import parts
from rtp_ros.perception.embedder import Embedder, Vectors, close_up
from rtp_ros.perception.outlines import find_outlines
from rtp_ros.perception.relief import Mask, Relief, around, box_of, grown
from rtp_ros.perception.segmenter import Segmenter
from rtp_ros.perception.vocabulary import Naming, Vocabulary, built_in_names

_FEWEST_POINTS, _LONGEST_M, _MOSTLY_CUT_OFF = 20, 0.65, 1.3
_SURE, _CLEAR_FIT = 0.7, -1.0
_SURE_OF_THE_WHOLE, _BETTER_FIT, _WORSE_FIT, _MERE_PART = 0.7, 0.3, 1.5, 3.0
_NO_THING = -3.0
"""Below these log-odds a picture is like nothing that has a name."""
_SCRAP_M2, _CROWDED = 0.0006, 0.25

Remembered = Callable[[Mask], Vectors | None]
"""Returns the vector of the thing with this outline, if it has been seen before."""


@dataclass(frozen=True, eq=False)
class Thing:
    mask: Mask
    vector: Vectors
    """What it looks like."""
    naming: Naming


class Recogniser:
    def __init__(self, settings: Model, names: Sequence[str] = ()) -> None:
        """Downloads the models if need be. `names` are the user's, beside the built-in ones."""
        self._segmenter, self._embedder = Segmenter(settings), Embedder(settings)
        self.vocabulary = Vocabulary(self._embedder.of_names, names)

    def find(
        self, relief: Relief, wanted: Mask, others: Mask, remembered: Remembered = lambda _: None
    ) -> list[Thing]:
        """Returns the things that some `wanted` pixels show, beside the known `others`."""
        pieces = find_outlines(relief, wanted, others, self._segmenter)
        pieces = parts.with_parts_joined(relief, pieces)
        pieces = parts.supported(relief, pieces, others)
        pieces = [own for own in pieces if _could_be_a_thing(relief, own)]
        everything = np.any([*pieces, others], axis=0)

        def seen(mask: Mask) -> Thing:
            if (vector := remembered(mask)) is None:
                vector = self._vector(relief.frame.rgb, mask, everything)
            return Thing(mask, vector, self.vocabulary.name(vector))

        things = []
        for group in parts.assemblies(relief, pieces):
            things += _whole_or_pile([pieces[at] for at in group], seen)
        return [thing for thing in things if not self._is_background(relief, thing)]

    def _vector(self, rgb: NDArray[np.uint8], mask: Mask, everything: Mask) -> Vectors:
        """Where the thing alone leaves two names in doubt, it is seen on its table as well."""
        vector = self._embedder.of_pictures([close_up(rgb, mask)])[0]
        if (naming := self.vocabulary.name(vector)).fit > _NO_THING and naming.share < _SURE:
            vector = vector + self._embedder.of_pictures([close_up(rgb, mask, everything)])[0]
        return np.asarray(vector / np.linalg.norm(vector))

    def _is_background(self, relief: Relief, thing: Thing) -> bool:
        """Whether it is a wall or the like; or fits no name well, and is cut by the image's edge;
        or fits none at all, and is a scrap or does not stand free."""
        name, fit, _ = thing.naming
        window, area = around(box_of(thing.mask), 12), np.count_nonzero(thing.mask)
        ring = grown(thing.mask[window], 10) & ~grown(thing.mask[window], 5)
        is_free = (relief.standing[window] & relief.known[window])[ring].mean() < _CROWDED
        if name in built_in_names().surroundings and name not in self.vocabulary.asked:
            return True
        if _cut_off(thing.mask):
            return not (name and fit > _CLEAR_FIT)
        is_small = area * relief.pixel_m(thing.mask) ** 2 < _SCRAP_M2
        return bool(not name and fit < _NO_THING and (is_small or not is_free))


def _whole_or_pile(pieces: list[Mask], seen: Callable[[Mask], Thing]) -> list[Thing]:
    """Pieces that touch are one thing if together they surely have a name, and none has another.
    The whole must fit it best, unless some piece is plainly a mere part."""
    if len(pieces) == 1:
        return [seen(pieces[0])]
    whole = seen(np.any(pieces, axis=0))
    name, fit, share = whole.naming
    things = [seen(own) for own in pieces]
    fits = [thing.naming.fit for thing in things]
    rivals = {x.naming.name for x in things if x.naming.fit > fit - _MERE_PART} - {"", name}
    margin = -_WORSE_FIT if min(fits) < fit - _MERE_PART else _BETTER_FIT
    is_whole = name and share > _SURE_OF_THE_WHOLE and not rivals and fit > max(fits) + margin
    return [whole] if is_whole else things


def _could_be_a_thing(relief: Relief, mask: Mask) -> bool:
    if len(points := relief.core(mask)) < _FEWEST_POINTS:
        return False
    extents = np.ptp(np.percentile(points, (2, 98), axis=0), axis=0)
    return bool(np.linalg.norm(extents) < _LONGEST_M and _cut_off(mask) < _MOSTLY_CUT_OFF)


def _cut_off(mask: Mask) -> float:
    """Returns the length of a mask along the image's edge, over the side of an equal square."""
    edges = mask[1], mask[-2], mask[:, 1], mask[:, -2]
    return float(sum(map(np.count_nonzero, edges)) / np.sqrt(np.count_nonzero(mask)))
