"""Says how well a detection fits a known object, and pairs them."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from rtp_ros.domains.tabletop.state.scene import (
    HAND,
    SceneObject,
)
from rtp_ros.perception.detection import Detection

SAME_M = 0.006
_SAME_SPOT_M = 0.015
STRANGER = 1.0
"""A mismatch beyond which a detection is a new object."""
_ALIKE = {True: 0.35, False: 0.65}
"""The least likeness of two views of one thing, if its colour word is the same and if not."""


def unlikeness(seen: Detection, item: SceneObject) -> float:
    """Returns how unlike a known object a detection looks. Above `STRANGER`, it is another.

    Appearance decides, or without it colour. Shape and size only choose among the like, since both
    change when an object falls over or breaks.
    """
    unlike = 0.0
    if seen.appearance and item.appearance:
        likeness = float(np.dot(seen.appearance, item.appearance))
        if likeness < _ALIKE[seen.colour == item.colour]:
            return 2 * STRANGER
        unlike = 0.3 * (1 - likeness)
    elif seen.colour != item.colour:
        return 2 * STRANGER
    size = seen.size
    sides = differ((size.width, size.length), (item.size.width, item.size.length))
    unlike += 0.1 * (seen.outline.shape != item.shape)
    return min(unlike + min(5 * sides + abs(size.z - item.size.z), 0.4), 0.55)


def mismatch(seen: Detection, item: SceneObject) -> float:
    """Returns the cost of pairing a detection with a known object, by looks and by distance.

    What stands where it was expected, and is as tall, may look another colour in that light.
    """
    apart = math.dist(seen.pose[:3], item.pose[:3])
    has_looks = seen.appearance and item.appearance
    is_another = has_looks and np.dot(seen.appearance, item.appearance) < _ALIKE[True]
    if apart < _SAME_SPOT_M and abs(seen.size.z - item.size.z) < SAME_M and not is_another:
        return min(unlikeness(seen, item), 0.35) + 4 * apart
    return unlikeness(seen, item) + 4 * (0.05 if item.place == HAND else min(apart, 0.1))


def assign(costs: list[list[float]]) -> dict[int, int]:
    """Pairs rows with columns at the least cost, and leaves strangers out."""
    if not costs or not costs[0]:
        return {}
    pairs = zip(*linear_sum_assignment(np.array(costs)), strict=True)
    return {int(row): int(column) for row, column in pairs if costs[row][column] < STRANGER}


def differ(one: Sequence[float], other: Sequence[float]) -> float:
    """Returns the largest difference between two lists of lengths."""
    return max(abs(a - b) for a, b in zip(one, other, strict=True))
