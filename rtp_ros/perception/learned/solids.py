"""What the depth within one outline says of its body."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial import KDTree

from rtp_ros.perception.frame import Points
from rtp_ros.perception.measuring import Outline
from rtp_ros.perception.relief import Mask, Relief, around, box_of, grown

_VOXEL_M, _RESTING_M, _THINNEST_M = 0.008, 0.01, 0.004
_GRAZING, _SLOPE_PIXELS = 1.5, 3
"""The tangent of the steepest slope that is believed, over so many pixels to either side."""
_LEVEL = 0.15
_EDGE_M, _SIDE_M, _LEAST_PIECE = 0.012, 0.009, 0.1
_HALF_CHORD_M, _CREASE_M, _MOST_CREASED = 0.012, 0.004, 0.005


def cohesion(points: Points) -> float:
    """Returns the share of the points that are in their largest connected piece."""
    return float(np.bincount(_pieces(points)).max() / len(points)) if len(points) else 1.0


def without_smear(relief: Relief, mask: Mask) -> Mask:
    """Returns the pixels of a mask without those whose depth is not their thing's.

    A real camera drapes depth from an edge to what lies behind, over several pixels. What is on
    that slope, or beyond it, would make the thing centimetres too long.
    """
    window = around(box_of(mask), _SLOPE_PIXELS)
    own, pixel_m = mask[window], relief.pixel_m(mask)
    depth = np.where(relief.known[window], relief.frame.depth_m[window], np.nan)
    kept, least = own.copy(), _SLOPE_PIXELS * _GRAZING * pixel_m
    height = relief.points[window][..., 2]
    for axis in (0, 1):  # at a sharp edge, the neighbour on one side is still on the same surface
        before, after = (_shifted(depth, axis, n * _SLOPE_PIXELS) - depth for n in (1, -1))
        is_steep = (before * after < 0) & (np.minimum(np.abs(before), np.abs(after)) > least)
        # A low camera sees a level top as steeply, but a smear falls along the line of sight.
        fall = _shifted(height, axis, _SLOPE_PIXELS) - _shifted(height, axis, -_SLOPE_PIXELS)
        kept &= ~is_steep | (np.abs(fall) < _LEVEL * np.abs(before - after))
    if np.count_nonzero(kept) < 0.2 * np.count_nonzero(own):
        return mask
    pieces = _pieces(relief.points[window][kept])
    inner = grown(grown(own, 2), -2 - round(_EDGE_M / 2 / pixel_m))[kept]
    sizes, inner_sizes = np.bincount(pieces), np.bincount(pieces, inner)
    is_body = (sizes > _LEAST_PIECE * sizes.max()) | (inner_sizes > 0.2 * sizes) & (sizes > 30)
    kept[kept] = is_body[pieces]
    # The side of a round thing is as steep, but does not lead far from the rest of it.
    points, trimmed = relief.points[window], own & ~kept
    body = KDTree(points[kept], balanced_tree=False, compact_nodes=False)
    kept[trimmed] = np.isfinite(body.query(points[trimmed], distance_upper_bound=_SIDE_M)[0])
    whole = np.zeros_like(mask)
    whole[window] = kept
    return whole


def is_convex(relief: Relief, mask: Mask, pixel_m: float) -> bool:
    """Whether its surface has no crease or step, as it would where two things meet."""
    window, reach = around(box_of(mask), 0), max(3, round(_HALF_CHORD_M / pixel_m))
    inner = grown(mask[window], -4) & relief.known[window]
    depth = np.where(inner, cv2.blur(np.nan_to_num(relief.frame.depth_m[window]), (3, 3)), np.nan)
    chords = ((_shifted(depth, axis, reach) + _shifted(depth, axis, -reach)) / 2 for axis in (0, 1))
    behind = np.fmax(*(depth - middle for middle in chords))
    measured = np.count_nonzero(np.isfinite(behind))
    creased = np.count_nonzero(behind > _CREASE_M + relief.noise_m)
    return bool(creased < _MOST_CREASED * measured)


def carried_at(upper: Outline, lowest_z: float, others: Sequence[Outline]) -> float:
    """Returns the top of the thing on which one lies, or minus infinity if there is none."""

    def carries(lower: Outline) -> bool:
        x, y = np.abs(lower.top.to_local(upper.top.x, upper.top.y))
        is_below = lower.top.z < min(lowest_z + _RESTING_M, upper.top.z - _THINNEST_M)
        return bool(is_below and x < lower.sides[0] / 2 and y < lower.sides[1] / 2)

    return max((lower.top.z for lower in others if carries(lower)), default=-np.inf)


def _pieces(points: Points) -> NDArray[np.int32]:
    """Returns for each point the number of its connected piece."""
    voxels = tuple(((points - points.min(axis=0)) / _VOXEL_M).astype(np.intp).T)
    grid = np.zeros([axis.max() + 1 for axis in voxels], bool)
    grid[voxels] = True
    return np.asarray(ndimage.label(grid, np.ones((3, 3, 3)))[0][voxels])


def _shifted(image: Points, axis: int, by: int) -> Points:
    return np.asarray(ndimage.shift(image, np.eye(2)[axis] * by, order=0, cval=np.nan))
