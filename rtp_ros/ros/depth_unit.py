"""Tells whether a camera's depth is in another unit than it is taken for."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from rtp_ros.config.workcell import Workcell
from rtp_ros.perception.capture.checks import UNITS_M
from rtp_ros.perception.frame import Frame, rays
from rtp_ros.perception.table import over_table

_STRIDE, _FEWEST_PIXELS = 8, 50
_NEAREST_M, _USUAL_M, _FARTHEST_M = 0.02, 0.9, 4.0
"""No camera reads what is nearer, and perception uses nothing that is further."""
_SAME_RANGE = 0.08
_HARDLY_ANY, _MUCH = 0.1, 0.4


def true_unit(frame: Frame, unit_m: float, cell: Workcell) -> str:
    """Returns the name of depth's unit, if that is evidently not `unit_m`.

    That is the unit which puts the table where the camera's pose says that it is. If none does,
    only a scene at a range that no camera works at is taken as evidence.
    """
    depth_m = frame.depth_m[::_STRIDE, ::_STRIDE]
    if (is_read := depth_m > 0).sum() < _FEWEST_PIXELS:
        return ""
    factors = {name: own / unit_m for name, own in UNITS_M.items() if own != unit_m}
    table_m = _table_depth(frame, cell)
    if len(ratios := (depth_m / table_m)[is_read & np.isfinite(table_m)]) >= _FEWEST_PIXELS:

        def share_on_table(factor: float) -> float:
            return float(np.mean(np.abs(factor * ratios - 1) < _SAME_RANGE))

        if share_on_table(1) > _HARDLY_ANY:
            return ""
        if fitting := [name for name, factor in factors.items() if share_on_table(factor) > _MUCH]:
            return fitting[0]
    near_m, median_m = np.percentile(depth_m[is_read], [10, 50]).tolist()
    if near_m < _FARTHEST_M and median_m > _NEAREST_M:
        return ""
    likeliest = min(factors, key=lambda name: abs(math.log(median_m * factors[name] / _USUAL_M)))
    return likeliest if _NEAREST_M < median_m * factors[likeliest] < _FARTHEST_M else ""


def _table_depth(frame: Frame, cell: Workcell) -> NDArray[np.float64]:
    """Returns the depth that the bare table would have, and NaN for pixels that miss it."""
    x, y = rays(frame.intrinsics, frame.depth_m.shape)[:, ::_STRIDE, ::_STRIDE]
    directions = np.dstack([x, y, np.ones_like(x)]) @ frame.mount.rotation().T
    with np.errstate(divide="ignore", invalid="ignore"):
        depth_m = (cell.table_z - frame.mount.position[2]) / directions[..., 2]
        hits = over_table(frame.mount.position + depth_m[..., None] * directions, cell)
    return np.where(hits & (depth_m > _NEAREST_M) & (depth_m < _FARTHEST_M), depth_m, np.nan)
