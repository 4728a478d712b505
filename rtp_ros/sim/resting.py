"""How a solid comes to rest on a table, and the upright box around it."""

from __future__ import annotations

import math
import random

import cv2
import numpy as np
from scipy.spatial import ConvexHull

from rtp_ros.domains.tabletop.state.scene import Pose, Size
from rtp_ros.sim.pieces import Array

_TILT, _NUDGES = 0.04, 200


def hull_centre(hull: ConvexHull) -> Array:
    """Returns the centre of mass of a convex hull of even density."""
    corners = hull.points[hull.simplices] - (inside := hull.points[hull.vertices].mean(axis=0))
    weights = abs(np.linalg.det(corners))
    return np.asarray(inside + np.average(corners.sum(1) / 4, axis=0, weights=weights))


def resting_direction(points: Array, down: Array, rng: random.Random) -> Array:
    """Returns which way is down, in a solid's own frame, once it has toppled from `down`.

    It falls on the face of its hull that is under its centre, and is nudged so that it does not
    balance.
    """
    hull = ConvexHull(points)
    centre, normals = hull_centre(hull), hull.equations[:, :3]
    heights = -(normals @ centre + hull.equations[:, 3])
    face = int(np.argmax(normals @ down / heights))
    for _ in range(_NUDGES):
        nudged = normals[face] + [rng.gauss(0, _TILT) for _ in range(3)]
        under = int(np.argmax(normals @ nudged / heights))
        face = under if heights[under] < heights[face] else face
    return np.asarray(normals[face])


def upright_box(points: Array) -> tuple[Pose, Size]:
    """Returns the upright box of least footprint around some points."""
    (x, y), (side_x, side_y), degrees = cv2.minAreaRect((1000 * points[:, :2]).astype(np.float32))
    pose = Pose(x / 1000, y / 1000, float(points[:, 2].min()), math.radians(degrees))
    return pose, Size(side_x / 1000, side_y / 1000, float(np.ptp(points[:, 2])))
