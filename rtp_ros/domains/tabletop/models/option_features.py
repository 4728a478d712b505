"""The learned heads' input features: how an action is done, and its object's kind and size."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence

import numpy as np

from rtp_ros.domains.tabletop.models import prompts
from rtp_ros.domains.tabletop.state.actions import subject_of
from rtp_ros.domains.tabletop.state.features import Option
from rtp_ros.domains.tabletop.state.scene import SceneObject, Size
from rtp_ros.learning.head import Array, Features, flag, gram, naming

# How much of a verdict is attributed to each feature. A name's meaning has the weight 1.
_SAME_PROMPT, _WORDS = 0.6, 0.35
_TRAITS_OF_NAMED, _TRAITS_OF_UNNAMED = (0.1, 0.1, 0.55), (0.8, 0.45, 0.7)
"""Colour, shape and size. Where a name or a picture says what a thing is, these seldom matter."""
_LOOKS_OF_NAMED, _LOOKS_OF_UNNAMED = 0.4, 0.8
_ALONE = 5.0
"""The weight of a prompt that is the only feature. It is large, so that one step is enough."""
_BUMPS = np.arange(np.log(0.004), np.log(1.0), 0.25)
_BUMP_WIDTH_OF_NAMED, _BUMP_WIDTH_OF_UNNAMED = 0.7, 0.2
"""In natural logarithms of a side's length."""


def of_the_option(option: Option) -> Features:
    """Returns a feature that only options with the very same action prompt share."""
    return {f"only {prompts.action_prompt(option)}": flag(_ALONE)}


def of_its_kind(option: Option, meaning: Array | None) -> Features:
    """Returns the features that an option shares with the same action on similar objects."""
    features = of_thing(way_of(option), option.item, meaning)
    if option.item.appearance and not option.item.has_own_name:
        return features  # its prompt would also match any object of that colour, shape and size
    return {prompts.action_prompt(option): flag(_SAME_PROMPT)} | features


def way_of(option: Option) -> str:
    """Returns its action with the object left out, as in `pick _ firmly`."""
    return str(option.action).replace(f" {subject_of(option.action)}", " _", 1)


def of_the_usual_size(ways: Iterable[str], items: Sequence[SceneObject]) -> list[Features]:
    """Returns for each way of acting the features of an unnamed object of the mean size."""
    mean = np.mean([_size_bumps(item.size, _BUMP_WIDTH_OF_NAMED) for item in items], axis=0)
    return [{f"{way} / size": mean} for way in ways]


def of_thing(way: str, item: SceneObject, meaning: Array | None) -> dict[str, Array]:
    """Returns an object's features, under one way of acting."""
    named, known = item.has_own_name, item.is_recognisable
    colour, shape, size = _TRAITS_OF_NAMED if known else _TRAITS_OF_UNNAMED
    width = _BUMP_WIDTH_OF_NAMED if known else _BUMP_WIDTH_OF_UNNAMED
    features = naming(way, item.name, meaning, _WORDS) if named else {}
    if item.appearance:
        looks = _LOOKS_OF_NAMED if named else _LOOKS_OF_UNNAMED
        features[f"{way} / looks"] = looks * _products(item.appearance)
    return features | {
        f"{way} / colour {item.colour}": flag(colour),
        f"{way} / shape {item.shape}": flag(shape),
        f"{way} / size": size * _size_bumps(item.size, width),
    }


def cosines(some: Sequence[Features], others: Sequence[Features]) -> Array:
    """Returns how alike things are, by their features, as [some, others]."""
    products = gram([*some, *others])
    lengths = np.sqrt(products.diagonal())
    return np.asarray((products / np.outer(lengths, lengths))[: len(some), len(some) :], np.float32)


@functools.lru_cache(maxsize=1024)
def _products(appearance: tuple[float, ...]) -> Array:
    """Returns the pairwise products of an appearance vector's components.

    The dot product of two results is the square of the appearances' cosine. Squaring suppresses the
    similarity that all pictures from one source share.
    """
    rows, columns = np.triu_indices(len(appearance))
    products = np.outer(appearance, appearance)[rows, columns]
    return np.asarray(products * np.where(rows == columns, 1, np.sqrt(2)), np.float32)


@functools.lru_cache(maxsize=2048)
def _size_bumps(size: Size, width: float) -> Array:
    """A unit vector of radial basis functions on each side, and on their geometric mean."""
    sides = np.log(np.maximum([size.width, size.length, size.z], 0.004))
    bumps = np.exp(-(((np.r_[sides, sides.mean()][:, None] - _BUMPS) / width) ** 2) / 2).ravel()
    return np.asarray(bumps / np.linalg.norm(bumps), np.float32)
