"""Learned perception: depth says where things are, SAM 2 outlines each, and SigLIP 2 names it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rtp_ros.llm.settings import Model
from rtp_ros.perception import parts
from rtp_ros.perception.embedder import Embedder, Vectors, close_up
from rtp_ros.perception.outlines import find_outlines
from rtp_ros.perception.relief import Mask, Relief, box_of
from rtp_ros.perception.segmenter import Segmenter
from rtp_ros.perception.vocabulary import Naming, Vocabulary

_FEWEST_POINTS = 20
_SURE_OF_THE_WHOLE, _BETTER_FIT, _WORSE_FIT = 0.85, 0.3, 1.0
_NO_THING = -2.5
"""Below these log-odds a picture is like nothing that has a name."""
_FRAGMENT_M2 = 0.0012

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
        pieces = parts.with_small_parts_joined(relief, pieces)
        pieces = parts.supported(relief, pieces, others)
        pieces = [own for own in pieces if len(relief.core(own)) > _FEWEST_POINTS]
        everything = np.any([*pieces, others], axis=0)

        def seen(mask: Mask) -> Thing:
            if (vector := remembered(mask)) is None:
                picture = close_up(relief.frame.rgb, mask, everything)
                vector = self._embedder.of_pictures([picture])[0]
            return Thing(mask, vector, self.vocabulary.name(vector))

        things = []
        for group in parts.assemblies(relief, pieces):
            things += _whole_or_pile([pieces[at] for at in group], seen)
        return [thing for thing in things if not _is_fragment(relief, thing)]


def _whole_or_pile(pieces: list[Mask], seen: Callable[[Mask], Thing]) -> list[Thing]:
    """Pieces that touch are one thing if together they surely have a name, and none has
    another. The whole must fit it best, unless some piece is plainly a mere part."""
    things = [seen(own) for own in pieces]
    names = {thing.naming.name for thing in things if thing.naming.fit > _NO_THING} - {""}
    if len(pieces) == 1 or len(names) > 1:
        return things
    whole = seen(np.any(pieces, axis=0))
    name, fit, share = whole.naming
    fits = [thing.naming.fit for thing in things]
    margin = -_WORSE_FIT if min(fits) < _NO_THING else _BETTER_FIT
    is_whole = share > _SURE_OF_THE_WHOLE and names <= {name} and fit > max(fits) + margin
    return [whole] if is_whole else things


def _is_fragment(relief: Relief, thing: Thing) -> bool:
    """Whether it has no name, and is cut by the image's edge or is a small scrap."""
    if thing.naming.name:
        return False
    (left, top, right, bottom), (height, width) = box_of(thing.mask), thing.mask.shape
    is_cut = min(left, top, width - 1 - right, height - 1 - bottom) < 2
    is_small = np.count_nonzero(thing.mask) * relief.pixel_m(thing.mask) ** 2 < _FRAGMENT_M2
    return bool(is_cut or (is_small and thing.naming.fit < _NO_THING))
