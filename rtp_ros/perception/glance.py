"""A depth image as a few thousand trusted points: cheap enough to take while the arm moves."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from rtp_ros.perception.frame import Intrinsics, Mount, Points, rays

_SIGHTS_A_RADIAN = 150
"""At 1.2 m, points are then 8 mm apart."""
_FLAT_M = 0.025
"""Neighbours that differ by more are at an edge, over which sensors drape points in mid-air."""


def sparse_points(depth_m: NDArray[np.float32], lens: Intrinsics, mount: Mount) -> Points:
    """Returns points in the base frame, each the mean of four neighbouring samples that agree."""
    step = max(1, round(lens.fx / _SIGHTS_A_RADIAN))
    depth, sights = depth_m[::step, ::step], rays(lens, depth_m.shape)[:, ::step, ::step]
    block = np.array([depth[:-1, :-1], depth[1:, :-1], depth[:-1, 1:], depth[1:, 1:]])
    nearest = block.min(axis=0)
    trusted = (nearest > 0) & (block.max(axis=0) - nearest < _FLAT_M)
    x, y = (sights[:, :-1, :-1] + sights[:, 1:, 1:]) / 2
    z = block.mean(axis=0)[trusted]
    optical = np.array([x[trusted] * z, y[trusted] * z, z]).T
    return np.asarray(optical @ mount.rotation().T + mount.position, np.float32)
