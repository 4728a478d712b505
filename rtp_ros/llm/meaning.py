"""The meaning encoder: a unit vector for each name, such that things of one kind lie close."""

from __future__ import annotations

import functools
import hashlib
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from rtp_ros.llm.settings import Model
from rtp_ros.support.paths import SHARE

if TYPE_CHECKING:
    from rtp_ros.llm.name_states import NameStates

Vectors = NDArray[np.float32]

PROJECTION_FILE = SHARE / "assets" / "meaning" / "projection.safetensors"
KIND = "kind/"
"""In that file, this begins the name of each kind's prototype."""
WORDS_ONLY = "words only"
_MOST_REMEMBERED = 20_000


class Meaning:
    """Embeds names. It loads its models on first use, so a cell without names needs none."""

    def __init__(self, settings: Model) -> None:
        self._settings = settings
        self._known: OrderedDict[str, Vectors] = OrderedDict()

    def of(self, names: Sequence[str]) -> Vectors:
        """Returns [names, width]. The new names cost one pass together, so ask for many at once."""
        known = self._known
        if new := [name for name in dict.fromkeys(names) if name not in known]:
            states = np.hstack([x.numpy() for x in self._states.of([x.lower() for x in new])])
            known.update(zip(new, projected(states, _projection()), strict=True))
        vectors = np.array([known[name] for name in names], np.float32)
        for name in names:
            known.move_to_end(name)
        while len(known) > _MOST_REMEMBERED:
            known.popitem(last=False)
        return vectors

    @functools.cached_property
    def prototypes(self) -> dict[str, Vectors]:
        """The typical vector of each kind that a lesson may name."""
        stored = _projection().items()
        return {key.removeprefix(KIND): x for key, x in stored if key.startswith(KIND)}

    @functools.cached_property
    def _states(self) -> NameStates:
        from rtp_ros.llm.name_states import NameStates  # torch is slow to import

        return NameStates(self._settings)


def shared(settings: Model, wanted: bool = True) -> Meaning | None:
    """Returns this process's encoder, if it is enabled. It does not depend on the base model."""
    return _shared(settings.device, settings.threads) if wanted else None


@functools.cache
def origin(wanted: bool) -> str:
    """Returns the projection's id, since weights fitted on its vectors are valid only for it."""
    digest = hashlib.sha256(PROJECTION_FILE.read_bytes()).hexdigest()[:8]
    return f"meaning {digest}" if wanted else WORDS_ONLY


def projected(states: Vectors, projection: Mapping[str, Vectors]) -> Vectors:
    """Returns the unit vectors for the names that have these states."""
    vectors = (states - projection["mean"]) @ projection["matrix"]
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.float32)


@functools.cache
def _shared(device: str, threads: int) -> Meaning:
    return Meaning(Model(device=device, threads=threads))


@functools.cache
def _projection() -> dict[str, Vectors]:
    stored = safetensors.numpy.load_file(PROJECTION_FILE)
    return {key: values.astype(np.float32) for key, values in stored.items()}
