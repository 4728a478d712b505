"""Finds the table in one image, for a camera whose pose is not known."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial.transform import Rotation

from rtp_ros.perception.frame import Frame, Intrinsics, Mount, Points
from rtp_ros.perception.relief import Mask, Relief, grown
from rtp_ros.support.errors import UsageError

_SAMPLED_COLUMNS, _TRIALS, _MOST_PLANES = 128, 150, 6
_BAND_M_AT_1_M = 0.008
_LEAST_SHARE, _RIVAL_SHARE, _RAISED_SHARE = 0.015, 0.2, 0.06
_PARALLEL, _BELOW_A_TABLE_M, _NARROWEST_M = 0.97, 0.35, 0.18
_UPRIGHT, _WALL_M, _WALL_HEIGHT_M, _OFF_THE_WALL_M = 0.3, 0.55, 0.25, 0.012
_LOWEST_M, _SIGMAS, _HIGHEST_M = 0.004, 3.5, 0.6
_EDGE_M, _OVERHANG_M = 0.01, 0.2
_RIPPLE_SHARE = 0.06
"""Of the image's width. A depth camera bends a flat table in waves that are longer than this."""


class _Plane(NamedTuple):
    normal: NDArray[np.float64]
    """In the optical frame, towards the camera."""
    distance_m: float
    support: Mask
    length_m: float


def relief_of(
    rgb: NDArray[np.uint8], depth_m: NDArray[np.float32], lens: Intrinsics
) -> tuple[Relief, Points]:
    """Returns the image in a frame whose origin is on the table, under the camera, and the
    table's corners. The table is taken to be convex, since things hide parts of it."""
    frame = Frame(rgb, depth_m, lens, Mount((0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 1.0)))
    stride = max(1, depth_m.shape[1] // _SAMPLED_COLUMNS)
    optical = frame.points()
    plane = _table_among(planes := _planes(optical[::stride, ::stride]))
    turn = Rotation.align_vectors([[0, 0, 1], [0, -1, 0]], [plane.normal, [1, 0, 0]], [np.inf, 1])[
        0
    ]
    frame = replace(frame, mount=Mount((0.0, 0.0, plane.distance_m), tuple(turn.as_quat())))
    to_table = np.c_[turn.as_matrix(), frame.mount.position]
    points = np.asarray(cv2.transform(optical, to_table), np.float32)
    ripples, noise_m = _ripples(points[::stride, ::stride, 2], plane.support)
    points[..., 2] -= np.asarray(cv2.resize(ripples, depth_m.shape[::-1]))
    typical_m = np.median(optical[::stride, ::stride, 2][plane.support])
    noise = noise_m * np.maximum(optical[..., 2] / typical_m, 1) ** 2
    height = points[..., 2]
    least = np.maximum(_LOWEST_M, _SIGMAS * noise)
    corners = points[::stride, ::stride, :2][plane.support]
    corners = np.asarray(cv2.approxPolyDP(cv2.convexHull(corners), _EDGE_M, True), np.float32)[:, 0]
    over = (inset(points, corners) > -_OVERHANG_M) & (height < _HIGHEST_M)
    standing, table = over & (height > least), over & (np.abs(height) <= least)
    for wall in planes:
        top_m = np.percentile(height[::stride, ::stride][wall.support], 90)
        is_large = wall.length_m > _WALL_M and top_m > _WALL_HEIGHT_M
        if is_large and abs(wall.normal @ plane.normal) < _UPRIGHT:
            before = optical[standing] @ wall.normal + wall.distance_m
            standing[standing] = before > _OFF_THE_WALL_M * optical[standing][:, 2].clip(min=1)
    return Relief(frame, points, standing, table, 0.0, noise_m), corners


def _planes(sample: Points) -> list[_Plane]:
    """Returns the largest connected planes, found by RANSAC. The image's centre counts most."""
    rng, left, found = np.random.default_rng(0), np.isfinite(sample[..., 2]), list[_Plane]()
    band = _BAND_M_AT_1_M * np.maximum(sample[..., 2], 0.6)
    while len(found) < _MOST_PLANES and left.mean() > _LEAST_SHARE:
        points, bands = sample[left], band[left]
        first, second, third = points[rng.integers(len(points), size=(3, _TRIALS))]
        normals = np.cross(second - first, third - first)
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-12)
        near = np.abs(points @ normals.T - (normals * first).sum(axis=1)) < bands[:, None]
        near[:, ~normals.any(axis=1)] = False
        on = np.zeros_like(left)
        on[left] = near[:, near.sum(axis=0).argmax()]
        if on.mean() < _LEAST_SHARE:
            break
        for _ in range(3):
            centre = sample[on].mean(axis=0)
            normal = np.linalg.eigh(np.cov(sample[on].T))[1][:, 0]
            on = left & (np.abs((sample - centre) @ normal) < band)
        left &= ~on
        normal = -normal if normal @ centre > 0 else normal
        if (support := _connected(on)).mean() > _LEAST_SHARE:
            _, width_m, length_m = np.sqrt(
                12 * np.abs(np.linalg.eigvalsh(np.cov(sample[support].T)))
            )
            if width_m > _NARROWEST_M:  # and so more than the top of a box
                found.append(_Plane(normal, float(-normal @ centre), support, float(length_m)))
    return found


def _connected(on: Mask) -> Mask:
    """Returns the large pieces, since things that stand on a table can part its image."""
    labels, _ = ndimage.label(grown(grown(on, -1), 1))
    sizes = np.bincount(labels.ravel())
    sizes[0] = 0
    return np.asarray((sizes > 0.1 * sizes.max())[labels])


def _table_among(planes: list[_Plane]) -> _Plane:
    """A floor lies well below a table, and a wall's normal points less up the image than its."""
    if not planes:
        raise UsageError("no table is seen: the depth image has no flat surface 18 cm wide")
    rows, columns = (np.hanning(side) for side in planes[0].support.shape)
    weights = [rows @ plane.support @ columns for plane in planes]
    rivals = [x for x, w in zip(planes, weights, strict=True) if w >= _RIVAL_SHARE * max(weights)]
    up = min(rivals, key=lambda plane: plane.normal[1]).normal
    level = [(w, x) for x, w in zip(planes, weights, strict=True) if x.normal @ up > _PARALLEL]
    weight, widest = max(level, key=lambda own: own[0])
    above = [
        (w, plane)
        for w, plane in level
        if w > _RAISED_SHARE * weight and plane.distance_m < widest.distance_m - _BELOW_A_TABLE_M
    ]
    return max(above, key=lambda own: own[0])[1] if above else widest


def _ripples(heights: Points, support: Mask) -> tuple[Points, float]:
    """Returns the table's apparent height at each sample, and the noise about that."""
    on, sigma = support, _RIPPLE_SHARE * heights.shape[1]
    for _ in range(3):
        total, weight = (
            cv2.GaussianBlur(own.astype(np.float32), (0, 0), sigma)
            for own in (np.where(on, heights, 0), on)
        )
        ripples = total / (weight + 0.02)
        noise_m = 1.48 * float(np.median(np.abs(heights - ripples)[support]))
        on = support & (np.abs(heights - ripples) < 2.5 * noise_m + 1e-4)
    return ripples.astype(np.float32), noise_m


def inset(points: Points, corners: Points) -> Points:
    """Returns how far inside a convex table's edge each point is, seen from above."""
    least, centre = np.full(points.shape[:-1], np.inf, np.float32), corners.mean(axis=0)
    x, y = (np.ascontiguousarray(points[..., axis]) for axis in (0, 1))
    for start, end in zip(corners, np.roll(corners, 1, axis=0), strict=True):
        inward = np.array([start[1] - end[1], end[0] - start[0]]) / np.linalg.norm(end - start)
        inward *= np.sign(inward @ (centre - start))
        least = np.minimum(least, x * inward[0] + y * inward[1] - inward @ start)
    return least
