"""Finds the inside of a model that can hold things, such as a bowl, a pan or a tray."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from rtp_ros.domains.tabletop.state.scene import TOP, Compartment, Pose, Size
from rtp_ros.sim.pieces import Array

_CELLS = 40
_SHALLOWEST_M, _NARROWEST_M = 0.004, 0.03
_FLOOR_SHARE = 0.2
"""Of the depth, how much the floor may rise before it counts as wall."""


def cells_of(points: Array, size: Size) -> tuple[NDArray[np.int_], ...]:
    """Returns the index of each point in a height map of a model's footprint."""
    return tuple(np.clip(((points[:, :2] / size[:2] + 0.5) * _CELLS).astype(int), 0, _CELLS - 1).T)


def top_view(points: Array, size: Size) -> tuple[Array, Array]:
    """Returns a height map of a model's footprint, and the height in it above each point."""
    cells, heights = cells_of(points, size), np.zeros((_CELLS, _CELLS))
    np.maximum.at(heights, cells, points[:, 2])
    return heights, heights[cells]


def hollow_of(heights: Array, size: Size) -> Compartment | None:
    """Returns the largest pool that rain would leave on it, posed from its underside's centre."""
    ground = np.pad(ndimage.median_filter(heights, 3).clip(heights), 1)
    water = np.where(ground > 0, ground.max(), 0.0)  # it drains at the edges and through holes
    while not np.array_equal(lower := ndimage.minimum_filter(water, 3).clip(ground), water):
        water = lower
    pools, count = ndimage.label((water - ground)[1:-1, 1:-1] > 0.001)
    if not count:
        return None
    pool = pools == 1 + np.bincount(pools.ravel())[1:].argmax()
    ground, rim_z = ground[1:-1, 1:-1], float(water[1:-1, 1:-1][pool].max())
    floor_z = float(ground[pool].min())
    (x, y), rim = _extent(pool, size)
    if rim_z - floor_z < _SHALLOWEST_M or min(rim) < _NARROWEST_M:
        return None
    _, floor = _extent(pool & (ground <= floor_z + _FLOOR_SHARE * (rim_z - floor_z)), size)
    filled = pool.sum() * size.area / _CELLS**2 / math.prod(rim)
    is_round = bool(filled < 0.88 and min(rim) > 0.9 * max(rim))
    clear, outer = Size(*floor, rim_z - floor_z), Size(*rim, rim_z)
    return Compartment("", clear, Pose(x, y, floor_z), TOP, True, outer=outer, is_round=is_round)


def _extent(cells: Array, size: Size) -> tuple[tuple[float, float], tuple[float, float]]:
    """Returns the centre and the sides of the rectangle around some cells."""
    at = np.argwhere(cells)
    low, high = ((edge / _CELLS - 0.5) * size[:2] for edge in (at.min(0), at.max(0) + 1))
    return tuple(((low + high) / 2).tolist()), tuple((high - low).tolist())
