"""Picks out "the biggest" or "the two tallest", where the measurements leave no doubt."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from rtp_ros.domains.tabletop.instructions.lexicon import SIZE_WORDS
from rtp_ros.domains.tabletop.state.scene import Compartment, SceneObject, Size

MARGIN_M = 0.003
"""Sizes closer than perception's error count as equal."""

Sized = TypeVar("Sized", SceneObject, Compartment)


def _bulk(size: Size) -> float:
    return float((size.area * size.z) ** (1 / 3))


_MEASURES_M: dict[str, Callable[[Size], float]] = {
    "large": _bulk,
    "small": lambda size: -_bulk(size),
    "tall": lambda size: size.z,
    "short": lambda size: -size.z,
    "deep": lambda size: size.z,
    "shallow": lambda size: -size.z,
    "long": lambda size: size.length,
    "wide": lambda size: size.width,
    "narrow": lambda size: -size.width,
}


def most(word: str, among: Sequence[Sized], count: int = 1) -> list[Sized]:
    """The `count` that best fit a word of size, and any others that are too close to call."""
    measure = _MEASURES_M[SIZE_WORDS[word]]
    values = sorted((measure(item.size) for item in among), reverse=True)[:count]
    return [item for item in among if measure(item.size) > values[-1] - MARGIN_M]
