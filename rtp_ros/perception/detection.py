"""Finds objects by depth: whatever stands above the table and is no part of the cupboard."""

from __future__ import annotations

import colorsys
import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from rtp_ros.core.scene import BOX, CYLINDER, Pose, Size
from rtp_ros.perception.frame import Frame, points_in_base
from rtp_ros.workcell import Workcell

Points = NDArray[np.float32]

_LOWEST_M, _HIGHEST_M = 0.004, 0.28
_WALL_MARGIN_M = 0.002
_CELL_M = 0.0025
_TOP_BAND_M = 0.004
_FEWEST_POINTS = 25
_ROUND = 0.21
_HUES_DEG = (
    (15, "red"), (42, "orange"), (75, "yellow"), (160, "green"), (200, "cyan"),
    (255, "blue"), (300, "purple"), (345, "pink"), (361, "red"),
)  # fmt: skip


@dataclass(frozen=True)
class Detection:
    """An object's top face. How tall the object is depends on what it stands on."""

    colour: str
    shape: str
    top: Pose
    sides: tuple[float, float]

    def size(self, underside_z: float) -> Size:
        return Size(*self.sides, self.top.z - underside_z)


def detect(frame: Frame, workcell: Workcell) -> list[Detection]:
    points = points_in_base(frame, workcell)
    x, y, z = points[..., 0], points[..., 1], points[..., 2]
    (near, far), (right, left) = workcell.table_x, workcell.table_y
    raised = (z > _LOWEST_M) & (z < _HIGHEST_M) & (x > near) & (x < far) & (y > right) & (y < left)
    points, colours = points[raised], frame.rgb[raised]
    loose = ~_in_cupboard(points, workcell)
    points, colours = points[loose], colours[loose]

    detections = []
    for members in _clusters(points):
        heights = points[members, 2]
        near_top = heights > np.percentile(heights, 90) - _TOP_BAND_M
        top_z = float(np.median(heights[near_top]))
        face = members[np.abs(heights - top_z) < _TOP_BAND_M]
        if len(face) >= _FEWEST_POINTS:
            colour = name_colour(np.median(colours[face], axis=0))
            detections.append(_measure(points[face, :2], top_z, colour))
    return detections


def name_colour(rgb: NDArray[np.floating]) -> str:
    hue, saturation, value = colorsys.rgb_to_hsv(*(rgb / 255))
    if value < 0.2:
        return "black"
    if saturation < 0.2:
        return "white" if value > 0.72 else "grey"
    name = next(name for bound, name in _HUES_DEG if hue * 360 < bound)
    if name == "orange" and value < 0.65:
        return "brown"
    return "pink" if name == "red" and saturation < 0.55 else name


def _in_cupboard(points: Points, workcell: Workcell) -> NDArray[np.bool_]:
    inside = np.zeros(len(points), bool)
    for space in workcell.spaces():
        x, y = np.abs(space.pose.to_local(points[:, 0], points[:, 1]))  # type: ignore[arg-type]
        outwards = np.maximum(x - space.size.x / 2, y - space.size.y / 2)
        height = np.where(outwards > -_WALL_MARGIN_M, space.size.z, 0) + space.pose.z
        inside |= (outwards < workcell.wall + _WALL_MARGIN_M) & (points[:, 2] < height + _LOWEST_M)
    return inside


def _clusters(points: Points) -> list[NDArray[np.intp]]:
    """Groups points that touch when seen from straight above, where no object hides another."""
    if not len(points):
        return []
    cells = ((points[:, :2] - points[:, :2].min(axis=0)) / _CELL_M).astype(np.intp)
    occupied = np.zeros(cells.max(axis=0) + 1, np.uint8)
    occupied[cells[:, 0], cells[:, 1]] = 1
    labels = cv2.connectedComponents(occupied)[1][cells[:, 0], cells[:, 1]]
    large = np.flatnonzero(np.bincount(labels) >= _FEWEST_POINTS)
    return [np.flatnonzero(labels == label) for label in large]


def _measure(face: Points, top_z: float, colour: str) -> Detection:
    millimetres = np.ascontiguousarray(face * 1000)
    if _is_disc(millimetres):
        (x, y), radius = cv2.minEnclosingCircle(millimetres)
        diameter = 2 * radius / 1000
        return Detection(colour, CYLINDER, Pose(x / 1000, y / 1000, top_z), (diameter, diameter))
    (x, y), (side_x, side_y), degrees = cv2.minAreaRect(millimetres)
    sides = side_x / 1000, side_y / 1000
    return Detection(colour, BOX, Pose(x / 1000, y / 1000, top_z, math.radians(degrees)), sides)


def _is_disc(face: Points) -> bool:
    """A disc has no second angular harmonic, as oblongs do, and no fourth, as squares do (0.43).

    These use every point, so they hold for faces a dozen pixels across, where an outline does not.
    """
    offsets = (face - face.mean(axis=0)) @ np.array([1, 1j])
    return all(abs((offsets**n).sum()) < _ROUND * (abs(offsets) ** n).sum() for n in (2, 4))
