"""Learned perception: depth says where things are, SAM 2 outlines each, and SigLIP 2 names it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rtp_ros.llm.settings import Model
from rtp_ros.perception import parts
from rtp_ros.perception.embedder import Embedder, Vectors, close_up
from rtp_ros.perception.outlines import find_outlines
from rtp_ros.perception.relief import Mask, Relief, box_of
from rtp_ros.perception.segmenter import Segmenter
from rtp_ros.perception.vocabulary import Naming, Vocabulary

_FEWEST_POINTS = 20
_SURE_OF_THE_WHOLE, _BETTER_FIT = 0.85, 0.3
_NO_THING = -2.5
"""Below these log-odds a picture is like nothing that has a name."""
_FRAGMENT_M2 = 0.0012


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

    def find(self, relief: Relief, wanted: Mask) -> list[Thing]:
        """Returns the things that some `wanted` pixels show."""
        pieces = find_outlines(relief, wanted, self._segmenter)
        pieces = parts.supported(relief, parts.with_small_parts_joined(relief, pieces))
        pieces = [own for own in pieces if len(relief.core(own)) > _FEWEST_POINTS]
        everything = np.any([*pieces, np.zeros_like(wanted)], axis=0)
        things = []
        for group in parts.assemblies(relief, pieces):
            things += self._whole_or_pile(relief, [pieces[at] for at in group], everything)
        return [thing for thing in things if not _is_fragment(relief, thing)]

    def renamed(self, thing: Thing) -> Thing:
        """Returns it with the name that the present vocabulary gives it."""
        return replace(thing, naming=self.vocabulary.name(thing.vector))

    def _whole_or_pile(self, relief: Relief, pieces: list[Mask], everything: Mask) -> list[Thing]:
        """Pieces that touch are one thing if together they fit a name better than any does."""
        things = [self._seen(relief, own, everything) for own in pieces]
        if len(pieces) > 1:
            whole = self._seen(relief, np.any(pieces, axis=0), everything)
            best = max(thing.naming.fit for thing in things)
            if whole.naming.share > _SURE_OF_THE_WHOLE and whole.naming.fit > best + _BETTER_FIT:
                return [whole]
        return things

    def _seen(self, relief: Relief, mask: Mask, everything: Mask) -> Thing:
        vector = self._embedder.of_pictures([close_up(relief.frame.rgb, mask, everything)])[0]
        return Thing(mask, vector, self.vocabulary.name(vector))


def _is_fragment(relief: Relief, thing: Thing) -> bool:
    """Whether it has no name, and is cut by the image's edge or is a small scrap."""
    if thing.naming.name:
        return False
    (left, top, right, bottom), (height, width) = box_of(thing.mask), thing.mask.shape
    is_cut = min(left, top, width - 1 - right, height - 1 - bottom) < 2
    is_small = np.count_nonzero(thing.mask) * relief.pixel_m(thing.mask) ** 2 < _FRAGMENT_M2
    return bool(is_cut or (is_small and thing.naming.fit < _NO_THING))
