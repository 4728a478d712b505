"""Finds what a container stands on, if that is not the table: a cabinet, a stove or a packet.

Its own foot is hidden under its rim, and a segmenter often outlines it with what carries it.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from rtp_ros.perception.containers import Opening, find_opening
from rtp_ros.perception.frame import Points
from rtp_ros.perception.relief import Mask, Relief, around, box_of, grown

_RIM_BAND_M, _AROUND_M, _LOWEST_M = 0.03, 0.015, 0.01
_LEVEL_PIXELS, _LEVEL_COSINE = 2, 0.96
_LEAST_M2, _STEP_M = 2.5e-4, 0.002
_SECTORS, _FEWEST, _OF_SURFACE = 12, 20, 0.05


class Footing(NamedTuple):
    """A level surface under a container."""

    z: float
    own: Mask
    """The pixels of the container that are above it."""
    surface: Mask
    """Its own pixels, under and around the rim."""


def footing_of(relief: Relief, mask: Mask) -> Footing | None:
    """Returns what carries the outlined thing, if that is a container which stands on a thing."""
    window = around(box_of(mask), round(2 * _AROUND_M / relief.pixel_m(mask)))
    patch, own = relief.within(window), (mask & relief.standing & relief.known)[window]
    if (opening := _upper_opening(patch, own)) is None:
        return None
    heights, band = patch.points[..., 2], _STEP_M + 2 * relief.noise_m
    inset = opening.inset(patch.points.reshape(-1, 3)).reshape(own.shape)
    middle = heights[own & (inset > opening.rim.width / 4)]
    floor_z = np.percentile(middle, 15) if len(middle) else opening.pose.z
    level = _level(patch) & patch.standing & (inset > -_AROUND_M) & (inset < opening.rim.width / 4)
    level &= (heights > relief.table_z + _LOWEST_M) & (heights < floor_z - _STEP_M)
    least = max(_FEWEST, round(_LEAST_M2 / patch.pixel_m(own) ** 2))
    if len(rising := np.sort(heights[level])) < least:
        return None
    z = float(rising[-least // 2])
    level &= np.abs(heights - z) < band
    x, y = (patch.points[level, :2] - opening.pose[:2]).T
    sectors = np.unique(np.arctan2(y, x) * _SECTORS // (2 * np.pi))
    # A neighbour may be as high as a footing, but it is neither under the rim nor all around it.
    if np.count_nonzero(level & (inset > 0)) < least and len(sectors) <= _SECTORS / 2:
        return None
    is_above = (heights > z + band + _STEP_M) | (inset > opening.rim.width / 4)
    above, surface = mask.copy(), np.zeros_like(mask)
    above[window] &= ~patch.known | is_above & (inset > -_AROUND_M / 2)
    surface[window] = level
    return Footing(z, above, surface)


def apart_from_footings(
    relief: Relief, pieces: list[Mask], others: Mask
) -> tuple[list[Mask], list[Mask], list[Mask]]:
    """Returns the containers that stand on a thing, those things, and the other pieces.

    What shows the surface under a container is one thing, also if it had no outline or several.
    """
    footings = [footing_of(relief, own) for own in pieces]
    raised = [footing for footing in footings if footing]
    rest = [own for own, footing in zip(pieces, footings, strict=True) if not footing]
    bases: list[Mask] = []
    for z, _, surface in raised:
        claimed = np.any([others, *rest, *bases, *(grown(x.own, 2) for x in raised)], axis=0)
        below = relief.points[..., 2] < z + _LOWEST_M / 2 + 2 * relief.noise_m
        unclaimed = relief.standing & below & ~claimed
        blobs = ndimage.label(grown(grown(unclaimed, -1), 1))[0]
        unoutlined = np.isin(blobs, blobs[surface & (blobs > 0)])
        parts = [x for x in (*rest, *bases, unoutlined) if x[surface].mean() > _OF_SURFACE]
        rest, bases = ([x for x in own if not any(x is p for p in parts)] for own in (rest, bases))
        bases += [np.any(parts, axis=0)] if parts and others[surface].mean() < _OF_SURFACE else []
    return [footing.own for footing in raised], bases, rest


def with_covered_part(points: Points, openings: Sequence[Opening], noise_m: float) -> Points:
    """Returns a thing's points, with one under the middle of each container that stands on it."""
    for opening in openings:
        if carries(points, opening, noise_m):
            under = np.full((_FEWEST, 3), (*opening.pose[:2], opening.foot_z), points.dtype)
            points = np.vstack([points, under])
    return points


def carries(points: Points, opening: Opening, noise_m: float) -> bool:
    """Returns whether some of a thing's points are under a container, and level with its foot."""
    level = points[np.abs(points[:, 2] - opening.foot_z) < _LOWEST_M / 2 + 2 * noise_m]
    return bool(np.count_nonzero(opening.inset(level) > 0) > _FEWEST)


def _upper_opening(patch: Relief, own: Mask) -> Opening | None:
    """Finds the opening from the top of a thing alone, since its base may be wider than its rim."""
    if not own.any():
        return None
    points = patch.points[own]
    lowest = float(np.percentile(points[:, 2], 98)) - _RIM_BAND_M
    if lowest < patch.table_z:
        return None
    return find_opening(points[points[:, 2] > lowest], lowest, patch.noise_m)


def _level(patch: Relief) -> Mask:
    down, across = (
        np.roll(patch.points, _LEVEL_PIXELS, axis) - np.roll(patch.points, -_LEVEL_PIXELS, axis)
        for axis in (0, 1)
    )
    normals = np.cross(down, across)
    return np.asarray(np.abs(normals[..., 2]) > _LEVEL_COSINE * np.linalg.norm(normals, axis=2))
