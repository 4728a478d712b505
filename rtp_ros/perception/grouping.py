"""Groups points into objects, seen from straight above, where no object hides another."""

from __future__ import annotations

import itertools

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from rtp_ros.perception.colours import families
from rtp_ros.perception.frame import Points

Members = NDArray[np.intp]
Mask = NDArray[np.bool_]

FEWEST_POINTS = 25
_BRIDGED_M = 0.012
"""A gap that does not part an object, since a thin rim is seen only in pieces."""
_COARSE_M, _FEWEST_IN_A_CELL = 0.01, 4
_SMALLEST_RADIUS_M = 0.008
_NECK_SHARE = 0.72
_STEP_M = 0.005
_PLATEAU_SHARE = 0.7
_KINK_M, _STEEPEST, _LEVEL = 0.0015, 1.2, 0.07
"""A smooth surface bends by less than this from cell to cell. The other two are slopes."""


def group(points: Points, rgb: NDArray[np.uint8], cell_m: float) -> list[Members]:
    """Returns the indices of each object's points.

    Things that touch are parted at a neck in their outline, or where one flat top of one colour
    ends and another begins.
    """
    if not len(points):
        return []
    pad = round(_BRIDGED_M / cell_m) | 1
    cells = tuple(((points[:, :2] - points[:, :2].min(axis=0)) / cell_m).astype(np.intp).T + pad)
    top = np.full([axis.max() + 1 + pad for axis in cells], -1)
    rising = np.argsort(points[:, 2])
    top[cells[0][rising], cells[1][rising]] = rising
    heights, hues = points[top, 2], families(rgb)[top]
    blobs, _ = ndimage.label(_closed(top >= 0, pad), np.ones((3, 3)))
    labels, count = np.zeros_like(blobs), 0
    for number, box in enumerate(ndimage.find_objects(blobs), 1):
        box = tuple(slice(side.start - 2, side.stop + 2) for side in box)
        blob = blobs[box] == number
        seen = blob & (top[box] >= 0)
        for lobe in _lobes(blob, seen, cell_m):
            for part in _plateaus(lobe, lobe & seen, heights[box], hues[box], cell_m):
                count += 1
                labels[box][part] = count
    of_points = labels[cells]
    large = np.flatnonzero(np.bincount(of_points) >= FEWEST_POINTS)
    return [np.flatnonzero(of_points == label) for label in large if label]


def clusters(points: Points) -> list[Members]:
    """Groups points as seen from above. Lone specks are dropped, so that noise joins nothing."""
    if not len(points):
        return []
    cells = tuple(((points[:, :2] - points[:, :2].min(axis=0)) / _COARSE_M).astype(np.intp).T)
    counts = np.zeros([axis.max() + 1 for axis in cells], int)
    np.add.at(counts, cells, 1)
    labels, count = ndimage.label(counts >= _FEWEST_IN_A_CELL, np.ones((3, 3)))
    of_points = labels[cells]
    return [np.flatnonzero(of_points == label) for label in range(1, count + 1)]


def _lobes(blob: Mask, seen: Mask, cell_m: float) -> list[Mask]:
    hollows = ndimage.binary_dilation(ndimage.binary_fill_holes(blob) & ~blob, iterations=2)
    solid = ndimage.binary_fill_holes(_closed(seen, 2) | hollows)
    depth = ndimage.distance_transform_edt(solid) * cell_m
    for level in np.arange(0, _NECK_SHARE * depth.max(), cell_m / 2):
        labels, count = ndimage.label(depth > level)
        least = max(_SMALLEST_RADIUS_M, level / _NECK_SHARE)
        cores = [labels == n for n in range(1, count + 1) if depth[labels == n].max() >= least]
        if len(cores) > 1:
            parts = _shared_out(blob, cores)
            return [lobe for part in parts for lobe in _lobes(part, seen & part, cell_m)]
    return [blob]


def _plateaus(
    lobe: Mask, seen: Mask, heights: Points, hues: NDArray[np.intp], cell_m: float
) -> list[Mask]:
    """Splits a blob where one flat top of one colour ends and another begins.

    Print, slopes and caps make many small patches, or one within another, and part nothing.
    """
    patches: list[Mask] = []
    left = seen.copy()
    while left.sum() >= FEWEST_POINTS and len(patches) < 6:
        levels = np.round(heights[left] / (_STEP_M / 2)).astype(int)
        level = (np.bincount(levels - levels.min()).argmax() + levels.min()) * _STEP_M / 2
        flat = left & (np.abs(heights - level) < _STEP_M)
        flat &= hues == np.bincount(hues[flat]).argmax()
        left &= ~flat
        if ndimage.distance_transform_edt(_closed(flat, 2)).max() * cell_m >= _SMALLEST_RADIUS_M:
            patches.append(ndimage.binary_opening(_closed(flat, 2), np.ones((3, 3))))
    if len(patches) > 1:
        patches = _joined_along_slopes(patches, seen, heights, hues, cell_m)
    covered = sum((patch & seen).sum() for patch in patches)
    if len(patches) < 2 or covered < _PLATEAU_SHARE * seen.sum():
        return [lobe]
    if any(_surrounds(one, other) for one, other in itertools.permutations(patches, 2)):
        return [lobe]
    return _shared_out(lobe, patches)


def _joined_along_slopes(
    patches: list[Mask], seen: Mask, heights: Points, hues: NDArray[np.intp], cell_m: float
) -> list[Mask]:
    """Joins the patches of one smooth surface, unless they differ in colour and one is level.

    Without this, a gentle slope would be cut into bands of height.
    """
    nearest = ndimage.distance_transform_edt(~seen, return_distances=False, return_indices=True)
    surface = ndimage.median_filter(heights[tuple(nearest)], 3)
    smooth = np.abs(surface - ndimage.uniform_filter(surface, 3)) < _KINK_M
    smooth &= np.hypot(*np.gradient(surface, cell_m)) < _STEEPEST
    sheets, _ = ndimage.label(ndimage.binary_opening(smooth & _closed(seen, 3), np.ones((2, 2))))
    groups: list[tuple[set[tuple[int, int]], Mask]] = []
    for patch in patches:
        on = patch & seen & (sheets > 0)
        keys: set[tuple[int, int]] = set()
        if on.any():
            cells = np.c_[np.argwhere(on) * cell_m, np.ones(on.sum())]
            slope = np.hypot(*np.linalg.lstsq(cells, surface[on], rcond=None)[0][:2])
            sheet, hue = (int(np.bincount(values[on]).argmax()) for values in (sheets, hues))
            keys = {(sheet, hue), (sheet, -1)} if slope > _LEVEL else {(sheet, hue)}
        same = [group for group in groups if group[0] & keys]
        groups = [group for group in groups if not group[0] & keys]
        whole = np.logical_or.reduce([patch, *(mask for _, mask in same)])
        groups.append((keys.union(*(others for others, _ in same)), whole))
    return [mask for _, mask in groups]


def _surrounds(outer: Mask, inner: Mask) -> bool:
    hull = cv2.convexHull(np.argwhere(outer).astype(np.float32))
    return bool(cv2.pointPolygonTest(hull, tuple(np.argwhere(inner).mean(axis=0)), False) >= 0)


def _shared_out(whole: Mask, cores: list[Mask]) -> list[Mask]:
    nearest = np.argmin([ndimage.distance_transform_edt(~core) for core in cores], axis=0)
    return [whole & (nearest == at) for at in range(len(cores))]


def _closed(mask: Mask, cells: int) -> Mask:
    return np.asarray(ndimage.binary_closing(mask, np.ones((cells, cells))) | mask)
