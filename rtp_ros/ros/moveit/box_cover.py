"""Covers a surface of any shape with upright boxes, which is what the motion planner avoids."""

from __future__ import annotations

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from rtp_ros.domains.tabletop.state.scene import Pose, Size, Solid

Array = NDArray[np.float64]

_MOST_BOXES = 80
_FINEST_M, _MOST_CELLS, _COARSER = 0.01, 100, 1.3
_THINNEST_M = 0.002


def bounding_box(points: Array) -> Solid:
    """Returns the upright box with the least footprint around some points."""
    yaw = _yaw_of(points)
    local = points @ _turn(yaw)
    return _solid(local.min(axis=0), local.max(axis=0), yaw)


def cover(triangles: Array) -> list[Solid]:
    """Returns boxes that hold all of these triangles, given as [triangles, corners, axes].

    The cells of a grid that the surface passes through are merged, and each box is shrunk to the
    surface in it. So a shelf stays open, and level or upright faces stay where they are. The grid
    is made coarser until few enough boxes are left.
    """
    if not len(triangles):
        return []
    yaw = _yaw_of(triangles.reshape(-1, 3))
    local = triangles @ _turn(yaw)
    pitch_m = max(_FINEST_M, float(np.ptp(local.reshape(-1, 3), axis=0).max()) / _MOST_CELLS)
    points = _sampled(local, pitch_m / 2)
    while (labels := _box_of_each(points, pitch_m)) is None:
        pitch_m *= _COARSER
    groups = (points[labels == label] for label in np.unique(labels))
    return [_solid(own.min(axis=0), own.max(axis=0), yaw) for own in groups]


def _sampled(triangles: Array, spacing_m: float) -> Array:
    """Returns points on the triangles, with their corners, at most so far apart."""
    opposite = np.linalg.norm(np.roll(triangles, 1, 1) - np.roll(triangles, 2, 1), axis=2)
    # Rows run from the tip to the shortest side, so that a sliver takes few points.
    order = np.argsort(opposite, axis=1)
    tip, left, right = np.take_along_axis(triangles, order[..., None], axis=1).transpose(1, 0, 2)
    counts = 2 + (np.sort(opposite, axis=1)[:, [2, 0]] / spacing_m).astype(int)
    points = []
    for rows, columns in np.unique(counts, axis=0):
        own = (counts == (rows, columns)).all(axis=1)
        base = np.linspace(left[own], right[own], columns)
        points.append(np.linspace(np.broadcast_to(tip[own], base.shape), base, rows).reshape(-1, 3))
    return np.concatenate(points)


def _box_of_each(points: Array, pitch_m: float) -> NDArray[np.int64] | None:
    """Merges occupied cells greedily. Returns the box of each point, or None if too many."""
    cells = tuple(((points - points.min(axis=0)) / pitch_m).astype(int).T)
    shape = [int(axis.max()) + 2 for axis in cells]  # with an empty rim, at which growth stops
    occupied, labels = np.zeros(shape, bool), np.zeros(shape, np.int64)
    occupied[cells] = True
    left = occupied.copy()
    for label in range(_MOST_BOXES):
        box: list[Any] = [slice(at, at + 1) for at in np.unravel_index(left.argmax(), shape)]
        for axis in range(3):
            while occupied[(*box[:axis], box[axis].stop, *box[axis + 1 :])].all():
                box[axis] = slice(box[axis].start, box[axis].stop + 1)
        labels[tuple(box)][left[tuple(box)]] = label
        left[tuple(box)] = False
        if not left.any():
            return labels[cells]
    return None


def _yaw_of(points: Array) -> float:
    return math.radians(cv2.minAreaRect(points[:, :2].astype(np.float32))[2])


def _turn(yaw: float) -> Array:
    cos, sin = math.cos(yaw), math.sin(yaw)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def _solid(low: Array, high: Array, yaw: float) -> Solid:
    size = Size(*np.maximum(high - low, _THINNEST_M).tolist())
    x, y, z = (_turn(yaw) @ (low + high) / 2).tolist()
    return Solid(Pose(x, y, z - size.z / 2, yaw), size)
