"""The names that a thing can be given, and the choice among them."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import safetensors.numpy
import yaml
from scipy.special import softmax

from rtp_ros.llm.settings import NAMER
from rtp_ros.perception.learned.appearance import usual_picture
from rtp_ros.perception.learned.embedder import Vectors, caption
from rtp_ros.support.files import write_whole
from rtp_ros.support.paths import SHARE, cache_folder

FOLDER = SHARE / "assets" / "perception"

_SCALE, _BIAS = 112.7, -16.8
"""SigLIP 2's own, which turn a cosine into the log-odds that a text fits a picture."""
_LISTED, _MENTIONED = 4.0, 1.5
"""Are added to the log-odds of the user's own names, and of those in an instruction."""
_HUBNESS = 0.4
_LEAST_FIT, _LEAST_SHARE, _LEAST_NOUN_SHARE = -6.0, 0.5, 0.6


class Naming(NamedTuple):
    """The name chosen for a picture, and how sure that choice is."""

    name: str
    """A bare noun such as `bottle` if only that much is sure, and empty if nothing is."""
    fit: float
    """The log-odds that the best name fits."""
    share: float
    """That name's share of the probability, among all the names."""
    likeliest: str
    """That name itself."""
    is_container: bool
    """Whether its name is a container's, or such names together have most of the probability."""


class Vocabulary:
    """The built-in names, whose vectors are shipped, and the user's, whose vectors are cached."""

    def __init__(self, embed: Callable[[Sequence[str]], Vectors], own: Sequence[str] = ()) -> None:
        self._embed, self._own = embed, [" ".join(name.lower().split()) for name in own]
        shipped = safetensors.numpy.load_file(FOLDER / "names.safetensors")
        self._built_in = {name: vector.astype(np.float32) for name, vector in shipped.items()}
        self._usual_name = np.mean(list(self._built_in.values()), axis=0)
        self._is_container = np.array(list(map(names_a_container, self._built_in)))
        self.look_for(())

    def look_for(self, words: Sequence[str]) -> None:
        """Adds these to the names, in place of those that the last call added."""
        bonuses = dict.fromkeys(words, _MENTIONED) | dict.fromkeys(self._own, _LISTED)
        self.asked, self.names = list(bonuses), list(bonuses | dict.fromkeys(self._built_in))
        self._vectors = np.array([self._vector(name) for name in self.names])
        self._bonus = np.array([bonuses.get(name, 0.0) for name in self.names])
        self._nouns, self._noun_at = np.unique(list(map(_noun, self.names)), return_inverse=True)

    def fits(self, picture: Vectors, names: Sequence[str] = ()) -> Vectors:
        """Returns the log-odds that each of these names, or else of its own, fits a picture."""
        vectors = np.array(list(map(self._vector, names))) if names else self._vectors
        # Some names are near to every picture, and would be given too often.
        hubness = _HUBNESS * (vectors - self._usual_name) @ usual_picture()
        return np.asarray(_SCALE * (vectors @ picture - hubness) + _BIAS)

    def name(self, picture: Vectors) -> Naming:
        """Returns the best name for a picture's vector, or only its noun, or none if unsure."""
        fits = self.fits(picture)
        best = int((fits + self._bonus).argmax())
        shares = softmax(fits + self._bonus)
        noun_shares, name = np.bincount(self._noun_at, shares), ""
        if fits[best] > _LEAST_FIT and shares[best] > _LEAST_SHARE:
            name = self.names[best]
        elif fits[best] > _LEAST_FIT and noun_shares.max() > _LEAST_NOUN_SHARE:
            name = str(self._nouns[noun_shares.argmax()])
        # A name that was asked for says nothing of what kind of thing it is.
        kinds = softmax(self.fits(picture, list(self._built_in)))[self._is_container].sum()
        is_container = names_a_container(name) or (fits[best] > _LEAST_FIT and kinds > _LEAST_SHARE)
        return Naming(name, float(fits[best]), float(shares[best]), self.names[best], is_container)

    def _vector(self, name: str) -> Vectors:
        if name in self._built_in:
            return self._built_in[name]
        key = hashlib.sha256(f"{NAMER}\n{caption(name)}".encode()).hexdigest()[:32]
        if not (file := cache_folder() / "names" / key).is_file():
            write_whole(file, self._embed([name])[0].tobytes())
        return np.frombuffer(file.read_bytes(), np.float32)


class BuiltIn(NamedTuple):
    """The shipped names, by what they name."""

    containers: list[str]
    surroundings: list[str]
    """What may be outlined, but is no thing on the table."""
    things: list[str]


@functools.cache
def built_in_names() -> BuiltIn:
    """Reads the shipped `names.yaml`."""
    listed = yaml.safe_load((FOLDER / "names.yaml").read_text("utf-8"))
    groups = listed["containers"], listed["surroundings"], ", ".join(listed["things"].values())
    return BuiltIn(*(group.split(", ") for group in groups))


def names_a_container(name: str) -> bool:
    """Returns whether a name ends with that of a shipped kind of container."""
    return any(f" {name}".endswith(f" {own}") for own in built_in_names().containers)


def _noun(name: str) -> str:
    """Returns `bottle` for `mustard bottle`, and for `bottle of oil`."""
    return name.partition(" of ")[0].rpartition(" ")[2]
