"""A baseline that fits nothing: it asks the nearest stored cases, on the same meaning vectors."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch

from rtp_ros.domains.tabletop.learning.trials import Trial, trials_of
from rtp_ros.domains.tabletop.models.learned import ASPECTS, Learned, allowed_ways
from rtp_ros.domains.tabletop.models.option_features import cosines, of_thing
from rtp_ros.domains.tabletop.state.actions import Pick, Place
from rtp_ros.domains.tabletop.state.feature_extractor import FeatureExtractor
from rtp_ros.domains.tabletop.state.features import Option
from rtp_ros.learning.store import Store
from rtp_ros.llm import meaning
from rtp_ros.llm.settings import Model

_GRIP_TEMPERATURE, _PLACE_TEMPERATURE, _FEARED_SHARE, _FAMILIAR = 0.05, 0.1, 0.29, 0.3
"""Neighbours vote by a softmax of their cosines. On a grip there is one more vote, for success, at
the cosine `_FAMILIAR`. These were tuned on the same names as the heads."""
_AVOIDED = -12.0


class Retrieval(Learned):
    """A nearest-neighbour stand-in for the heads, on the same features of names and traits."""

    def __init__(self, store: Store, settings: Model) -> None:
        super().__init__(meaning.shared(settings))
        self._store = store

    def shifts(self, options: Sequence[Option]) -> torch.Tensor:
        """Avoids a grip if enough of the neighbours' votes say that it failed."""
        shifts, trials = (
            torch.zeros(len(options), len(ASPECTS)),
            trials_of(self._store.experiences()),
        )
        for row, option in enumerate(options):
            if isinstance(pick := option.action, Pick):
                cases = [
                    t
                    for t in trials
                    if isinstance(t.option.action, Pick) and pick.grip in t.suspected_grips
                ]
                if any(failed := [bool(case.cause) for case in cases]):
                    votes = np.exp(
                        np.r_[self._likeness(option, cases), _FAMILIAR] / _GRIP_TEMPERATURE
                    )
                    shifts[row, 0] = _AVOIDED * (votes[:-1] @ failed > _FEARED_SHARE * votes.sum())
        return shifts

    def preferences(self, extractor: FeatureExtractor, options: Sequence[Option]) -> torch.Tensor:
        """Prefers the place whose shown things have the most votes."""
        shown = [t for t in trials_of(self._store.experiences()) if t.is_wanted]
        places = np.array([getattr(trial.option.action, "place", "") for trial in shown])
        found = torch.zeros(len(options))
        for row, option in enumerate(options):
            if (
                shown
                and isinstance(option.action, Place)
                and allowed_ways(extractor, option.action)
            ):
                votes = np.exp(self._likeness(option, shown) / _PLACE_TEMPERATURE)
                best = max(places, key=lambda place: votes @ (places == place))
                found[row] = _AVOIDED * (option.action.place != best)
        return found

    def _likeness(self, option: Option, cases: Sequence[Trial]) -> np.ndarray:
        assert self.meaning
        items = [option.item, *(case.option.item for case in cases)]
        vectors = self.meaning.of([item.name for item in items])
        own, *others = (of_thing("", *pair) for pair in zip(items, vectors, strict=True))
        return cosines([own], others)[0]
