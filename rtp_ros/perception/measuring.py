"""Fits an upright box or cylinder to an object's points."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from rtp_ros.domains.tabletop.state.scene import BOX, CYLINDER, Pose, Size
from rtp_ros.perception.frame import Points

_TOP_BAND_M = 0.004
_FLAT_SHARE = 0.55
_SLOPE_MM, _OBLONG_SHARE = 8, 0.92
_ROUND = 0.21
_LARGE_MM2 = 1200
_SECTORS, _ROUND_SECTORS = 24, 9


@dataclass(frozen=True)
class Outline:
    """How tall the object is depends on what it stands on."""

    shape: str
    top: Pose
    sides: tuple[float, float]

    def size(self, underside_z: float) -> Size:
        return Size(*self.sides, self.top.z - underside_z)


def measure(points: Points, noise_m: float) -> Outline:
    """A flat top or a rim gives the outline, without any handle. Otherwise all the points do."""
    heights, band = points[:, 2], _TOP_BAND_M + noise_m
    highest = np.sort(heights)[-min(len(heights), max(6, len(heights) // 50))]
    top_z = float(np.median(heights[heights > highest - band]))
    whole = np.ascontiguousarray(points[:, :2] * 1000)
    face = np.ascontiguousarray(whole[np.abs(heights - top_z) < band])
    if _area(face) >= _FLAT_SHARE * _area(whole):
        if _is_disc(face):
            return _disc(face, top_z)
        return _oblong(whole if _slopes_away(face, whole, noise_m) else face, top_z)
    return _turned(whole, cv2.minEnclosingCircle(face)[0], top_z) or _oblong(whole, top_z)


def _slopes_away(face: Points, whole: Points, noise_m: float) -> bool:
    """Whether the body goes on below its highest part at full width, as a handle does not."""
    own, sides = (np.sort(cv2.minAreaRect(points)[1]) for points in (face, whole))
    longer = (sides - own).max() > _SLOPE_MM + 4000 * noise_m
    return bool(longer and _area(whole) > _OBLONG_SHARE * sides.prod())


def _disc(face: Points, top_z: float) -> Outline:
    (x, y), radius = cv2.minEnclosingCircle(face)
    return Outline(CYLINDER, Pose(x / 1000, y / 1000, top_z), (radius / 500, radius / 500))


def _oblong(face: Points, top_z: float) -> Outline:
    (x, y), (side_x, side_y), degrees = cv2.minAreaRect(face)
    pose = Pose(x / 1000, y / 1000, top_z, math.radians(degrees))
    return Outline(BOX, pose, (max(side_x, 1) / 1000, max(side_y, 1) / 1000))


def _turned(whole: Points, axis: Sequence[float], top_z: float) -> Outline | None:
    """A bottle is as far from its cap's centre all the way round, or as far round as is seen."""
    offsets = (whole - axis) @ np.array([1, 1j])
    sectors = (np.angle(offsets) * _SECTORS / math.tau // 1).astype(int) % _SECTORS
    radii = np.zeros(_SECTORS)
    np.maximum.at(radii, sectors, np.abs(offsets))
    full = radii > 0.86 * radii.max()
    if "1" * _ROUND_SECTORS not in "".join("01"[int(is_full)] for is_full in full) * 2:
        return None
    diameter = float(np.median(radii[full])) / 500
    return Outline(CYLINDER, Pose(axis[0] / 1000, axis[1] / 1000, top_z), (diameter, diameter))


def _is_disc(face: Points) -> bool:
    """A disc has no second angular harmonic, as oblongs do, and no fourth, as squares do (0.43).

    These use every point, so they hold for faces a dozen pixels across, where an outline does not.
    A large face may be a mere rim, so there the outline is used.
    """
    if (area := _area(face)) > _LARGE_MM2:
        return bool(area > 0.79 * math.pi * cv2.minEnclosingCircle(face)[1] ** 2)
    offsets = (face - face.mean(axis=0)) @ np.array([1, 1j])
    return all(abs((offsets**n).sum()) < _ROUND * (abs(offsets) ** n).sum() for n in (2, 4))


def _area(face: Points) -> float:
    return float(cv2.contourArea(cv2.convexHull(face)))
