"""Finds the holes that clear things leave in the table's depth.

A depth camera sees the table through most of a clear thing, and gives no reading at its edges and
curves. It also drops patches of a bare table, but there the colour image shows nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import cv2
import numpy as np
from scipy import ndimage

from rtp_ros.perception.frame import Frame, Points, rays
from rtp_ros.perception.relief import Box, Mask, Relief, around, box_of, grown

EDGE_M = 0.012
"""How far an outline may be off. Depth sensors also give no reading this near to an edge."""
_BASELINE_M = 0.075
"""Between a depth camera's two lenses, or its lens and its projector."""
_SPECK_M, _GAP_M, _LARGE_M = 0.002, 0.008, 0.015
"""Half the side of a hole that is noise, of a gap within one thing's holes, and of a large hole."""
_LEAST_M2 = 2e-4
_RAISED_M, _RAISED_SIGMAS = 0.007, 5.5
_SURROUNDED = 0.5
_LEAST_CONTRAST, _TABLE_PERCENTILE, _OUTLINED = 20, 98, 0.1


class Hole(NamedTuple):
    """A patch without depth: its box in pixels, and the points of the table that it covers."""

    box: Box
    points: Points


def has_gaps(frame: Frame) -> bool:
    """Returns whether more than single pixels lack depth. If not, there is no hole to find."""
    return bool(grown(~(frame.depth_m > 0), -1).any())


def find_holes(
    relief: Relief, is_bare: Callable[[Points], Mask], claimed: Mask | None = None
) -> Iterator[Hole]:
    """Yields each hole that the table surrounds, and that is large or shows edges in colour.

    `is_bare` says at which points of the table's plane the camera should see the table. `claimed`
    has the pixels of the things that were found, which may lack depth themselves.
    """
    frame, pixel_m = relief.frame, relief.pixel_m(relief.table)
    speck, gap, large, edge = (
        max(1, round(metres / pixel_m)) for metres in (_SPECK_M, _GAP_M, _LARGE_M, EDGE_M)
    )
    # A few stray readings are no solid thing: glass gives them too.
    least_m = max(_RAISED_M, _RAISED_SIGMAS * relief.noise_m)
    solid = _opened(relief.points[..., 2] > relief.table_z + least_m, edge)
    solid = solid if claimed is None else solid | claimed
    explained = grown(solid | _shadows(relief, solid), edge)
    missing = _opened(~(frame.depth_m > 0) & ~explained, speck)
    if not missing.any() or not (bare := relief.table & ~explained).any():
        return
    missing[missing] = is_bare(_on_the_plane(relief, missing))

    grey = cv2.cvtColor(frame.rgb, cv2.COLOR_RGB2GRAY)
    contrast = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((2 * speck + 1,) * 2, np.uint8))
    # The table's own grain or pattern is no sign of a thing.
    edges = contrast > max(_LEAST_CONTRAST, float(np.percentile(contrast[bare], _TABLE_PERCENTILE)))

    labels, _ = ndimage.label(grown(missing, gap))
    for label, (rows, columns) in enumerate(ndimage.find_objects(labels), 1):
        window = around((columns.start, rows.start, columns.stop, rows.stop), gap)
        near = labels[window] == label
        own, ring = near & missing[window], grown(near, gap) & ~near & ~explained[window]
        if (
            own.sum() * pixel_m**2 >= _LEAST_M2
            and bare[window][ring].sum() > _SURROUNDED * ring.sum()
            and (edges[window][own].mean() > _OUTLINED or _opened(own, large).any())
        ):
            hole = missing & (labels == label)
            yield Hole(box_of(hole), _on_the_plane(relief, hole))


def _shadows(relief: Relief, solid: Mask) -> Mask:
    """Returns the pixels of the table that a solid thing hides from the camera's other lens.

    A shadow is as long as the thing's disparity exceeds the table's. The lens may be on either
    side.
    """
    frame, columns = relief.frame, np.arange(solid.shape[1], dtype=np.float32)
    share = (relief.points[..., 2] - relief.table_z) / (frame.mount.position[2] - relief.table_z)
    lengths = np.full(solid.shape, -np.inf, np.float32)
    casts = solid & relief.known & (frame.depth_m > 0)
    lengths[casts] = frame.intrinsics.fx * _BASELINE_M * share[casts] / frame.depth_m[casts]
    right = np.maximum.accumulate(columns + lengths, axis=1)
    left = np.minimum.accumulate((columns - lengths)[:, ::-1], axis=1)[:, ::-1]
    return np.asarray((columns <= right) | (columns >= left))


def _on_the_plane(relief: Relief, pixels: Mask) -> Points:
    """Returns where these pixels' sight lines meet the table's plane, or NaN if they never do."""
    frame = relief.frame
    x, y = rays(frame.intrinsics, pixels.shape)[:, pixels]
    sight = np.c_[x, y, np.ones_like(x)] @ frame.mount.rotation().T
    drop = np.where(sight[:, 2:] < 0, sight[:, 2:], np.nan)
    along = (relief.table_z - frame.mount.position[2]) / drop
    return np.asarray(frame.mount.position + along * sight, np.float32)


def _opened(mask: Mask, radius: int) -> Mask:
    return grown(grown(mask, -radius), radius)
