"""Tells the things in a stack apart. Seen from above, a stack is one tall thing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from rtp_ros.domains.tabletop.state.relations import Body, rests_on
from rtp_ros.domains.tabletop.state.scene import HAND, Pose, SceneObject
from rtp_ros.perception.colours import families
from rtp_ros.perception.frame import Points
from rtp_ros.perception.grouping import FEWEST_POINTS, Mask, Members

_LOWEST_M, _NARROWEST_M = 0.018, 0.022
"""A part that is lower or narrower than this is a lid or a cap."""
_BAND_M, _ABOVE_M = 0.002, 0.008
_PURE, _LEDGE = 0.9, 0.15
"""The shares of an upper thing that must be of one colour, and of a lower that must be its top."""


class Storey(NamedTuple):
    """One thing of a stack."""

    members: Members
    floor_z: float | None
    """The top of the thing under it, if there is one."""


def storeys(points: Points, rgb: NDArray[np.uint8], floor_z: float) -> Iterator[Storey]:
    """Splits a thing, from the top down, where one plain colour stands on a ledge of another."""
    hues, left = families(rgb), np.arange(len(points))
    while split := _split(points[left], hues[left], floor_z):
        upper, lower, seam = split
        yield Storey(left[upper], seam)
        left = left[lower]
    yield Storey(left, None)


def _split(
    points: Points, hues: NDArray[np.intp], floor_z: float
) -> tuple[Mask, Mask, float] | None:
    """Returns the top thing, what is under it, and the height between them."""
    heights = points[:, 2]
    top = float(np.percentile(heights, 98))
    is_other = hues != np.bincount(hues[heights > top - _BAND_M]).argmax()
    if np.count_nonzero(is_other) < FEWEST_POINTS:
        return None
    seam = float(np.percentile(heights[is_other], 90))
    upper = heights > seam + _BAND_M
    lower = ~upper & is_other
    # A label on a bottle has no ledge, and a thing that is merely beside it does not surround it.
    ledge = points[lower & (heights > seam - 2 * _BAND_M), :2]
    if (
        min(top - seam, seam - floor_z) < _LOWEST_M
        or min(int(upper.sum()), len(ledge)) < FEWEST_POINTS
        or len(ledge) < _LEDGE * np.count_nonzero(lower)
        or np.mean(is_other[upper]) > 1 - _PURE
        or min(cv2.minAreaRect(points[upper, :2])[1]) < _NARROWEST_M
    ):
        return None
    own = cv2.convexHull(points[upper, :2])
    beyond = [-cv2.pointPolygonTest(own, point, True) for point in ledge[::2].tolist()]
    is_around = cv2.pointPolygonTest(cv2.convexHull(ledge), own.mean((0, 1)).tolist(), False) >= 0
    return (upper, lower, seam) if is_around and np.percentile(beyond, 75) > _BAND_M else None


def covered(expected: Sequence[SceneObject], tops: Sequence[Pose]) -> list[SceneObject]:
    """Returns the things that were expected to carry another, and over which something still rises.

    `tops` are the centres of the tops of what is seen.
    """

    def is_covered(lower: SceneObject) -> bool:
        body = Body.of(lower)
        return any(
            z > lower.top + _ABOVE_M and body.distance(x, y) < _ABOVE_M for x, y, z, _ in tops
        )

    standing = [item for item in expected if item.place != HAND]
    return [x for x in standing if any(rests_on(other, x) for other in standing) and is_covered(x)]
