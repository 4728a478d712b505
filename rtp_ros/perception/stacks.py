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
_BAND_M, _PURE, _FLUSH, _LEDGE = 0.002, 0.9, 0.7, 0.4
_ABOVE_M = 0.008


class Storey(NamedTuple):
    """One thing of a stack."""

    members: Members
    points: Points
    """Those members, and the part of its top that the next thing hides."""
    floor_z: float | None
    """The top of the thing under it, if there is one."""


def storeys(points: Points, rgb: NDArray[np.uint8], floor_z: float) -> Iterator[Storey]:
    """Splits a thing, from the top down, where one plain colour stands on another."""
    hues, left, hidden = families(rgb), np.arange(len(points)), points[:0]
    while split := _split(points[left], hues[left], floor_z):
        upper, lower, seam, is_flush = left[split[0]], left[split[1]], *split[2:]
        yield Storey(upper, np.r_[points[upper], hidden], seam)
        left, hidden = lower, points[upper if is_flush else []]
        hidden[:, 2] = seam
    yield Storey(left, np.r_[points[left], hidden], None)


def _split(
    points: Points, hues: NDArray[np.intp], floor_z: float
) -> tuple[Mask, Mask, float, bool] | None:
    """Returns the top thing, what is under it, the height between, and whether they are flush."""
    heights = points[:, 2]
    top = np.percentile(heights, 98)
    is_other = hues != np.bincount(hues[heights > top - _BAND_M]).argmax()
    if np.count_nonzero(is_other) < FEWEST_POINTS:
        return None
    seam = float(np.percentile(heights[is_other], 90))
    upper = heights > seam + _BAND_M
    lower = ~upper & is_other
    if min(top - seam, seam - floor_z) < _LOWEST_M or np.count_nonzero(upper) < FEWEST_POINTS:
        return None
    is_plain = np.mean(is_other[upper]) < 1 - _PURE
    if not is_plain or np.min(cv2.minAreaRect(points[upper, :2])[1]) < _NARROWEST_M:
        return None
    if np.sort(np.ptp(points[lower] @ _axes(points[lower]), axis=0))[1] < _LOWEST_M / 2:
        return None  # a line of stray points, as along the wall of a tray
    own, whole = (cv2.contourArea(cv2.convexHull(x[:, :2].copy())) for x in (points[upper], points))
    if own > _FLUSH * whole:
        return upper, lower, seam, True
    # A bottle's shoulder slopes, and a thing that is merely beside it does not surround it.
    ledge = points[lower & (heights > seam - 2 * _BAND_M), :2]
    centre = points[upper, :2].mean(axis=0).tolist()
    is_level = len(ledge) > max(FEWEST_POINTS, _LEDGE * float(np.count_nonzero(lower)))
    is_on = is_level and cv2.pointPolygonTest(cv2.convexHull(ledge), centre, False) >= 0
    return (upper, lower, seam, False) if is_on else None


def _axes(points: Points) -> NDArray[np.float64]:
    return np.linalg.eigh(np.cov(points.T))[1]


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
