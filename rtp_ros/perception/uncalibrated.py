"""Finds the table in one image, for a camera whose pose is not known."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import linalg, ndimage
from scipy.spatial.transform import Rotation

from rtp_ros.perception.frame import Frame, Intrinsics, Mount, Points
from rtp_ros.perception.relief import Mask, Relief, grown
from rtp_ros.support.errors import UsageError

TALLEST_M = 0.45
"""What rises higher is furniture or an arm, and no thing on the table."""
_SAMPLED_COLUMNS, _TRIALS, _REFITS, _MOST_PLANES = 128, 100, 4, 8
_ALIKE, _NORMAL_REACH = 0.8, 3
"""The least cosine between a plane's normal and a point's, and the samples that spoil one."""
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
    sample = optical[::stride, ::stride]
    plane = _table_among(planes := _planes(sample), sample)
    turn = Rotation.align_vectors([[0, 0, 1], [0, -1, 0]], [plane.normal, [1, 0, 0]], [np.inf, 1])[
        0
    ]
    frame = replace(frame, mount=Mount((0.0, 0.0, plane.distance_m), tuple(turn.as_quat())))
    to_table = np.c_[turn.as_matrix(), frame.mount.position]
    points = np.asarray(cv2.transform(optical, to_table), np.float32)
    ripples, noise_m = _ripples(points[::stride, ::stride, 2], plane.support)
    points[..., 2] -= np.asarray(cv2.resize(ripples, depth_m.shape[::-1]))
    typical_m = np.median(sample[plane.support, 2])
    noise = noise_m * np.maximum(optical[..., 2] / typical_m, 1) ** 2
    height = points[..., 2]
    least = np.maximum(_LOWEST_M, _SIGMAS * noise)
    corners = _hull(points[::stride, ::stride, :2][plane.support])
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
    """Returns the largest connected planes, found by RANSAC.

    A point counts only if its own surface lies as the plane does. Otherwise a slice through a
    crowd of things would outvote the little that is seen of the table between them.
    """
    normals, rng, found = _normals(sample), np.random.default_rng(0), list[_Plane]()
    band, left = _BAND_M_AT_1_M * np.maximum(sample[..., 2], 0.6), np.isfinite(normals[..., 2])
    for _ in range(_MOST_PLANES):
        if left.mean() < _LEAST_SHARE:
            break
        points, own = sample[left], normals[left]
        tried = rng.integers(len(points), size=_TRIALS)
        near = np.abs(points @ own[tried].T - (own * points)[tried].sum(axis=1)) < band[left, None]
        near &= own @ own[tried].T > _ALIKE
        on = np.zeros_like(left)
        on[left] = near[:, near.sum(axis=0).argmax()]
        for _ in range(_REFITS):
            if on.mean() < _LEAST_SHARE / 2:
                return found  # even the best of the trials is too small
            centre = sample[on].mean(axis=0)
            normal = np.linalg.eigh(np.cov(sample[on].T))[1][:, 0]
            normal = -normal if normal @ centre > 0 else normal
            height = (sample - centre) @ normal
            on = left & (np.abs(height) < band) & (normals @ normal > _ALIKE)
        # A normal is not to be trusted near an edge, so the points there are taken back.
        on = (np.abs(height) < band) & grown(on, _NORMAL_REACH)
        left &= ~on
        if (support := _connected(on, height > band)).any():
            width_m, length_m = sorted(cv2.minAreaRect(_along(sample[support], normal))[1])
            if width_m > _NARROWEST_M:  # and so more than the top of a box
                found.append(_Plane(normal, float(-normal @ centre), support, length_m))
    return found


def _normals(sample: Points) -> Points:
    """Returns the direction in which the surface faces at each point, or NaN."""
    known = np.isfinite(sample[..., 2])
    total, count = (
        cv2.blur(own, (3, 3)) for own in (np.nan_to_num(sample), known.astype(np.float32))
    )
    smooth = total / np.where(count > 0.1, count, np.nan)[..., None]
    down, right = np.gradient(smooth, axis=(0, 1))
    normals = np.cross(down, right)
    length = np.linalg.norm(normals, axis=2)
    return np.asarray(normals / np.where(known & (length > 0), length, np.nan)[..., None])


def _connected(on: Mask, hidden: Mask) -> Mask:
    """Returns the large pieces of one surface, whose image may be parted by what stands on it.
    There are none if all are small, as are those of things that happen to be in line."""
    solid = grown(grown(grown(on, 1), -2), 1)  # specks without depth are closed first
    pieces, surfaces = (ndimage.label(own)[0] for own in (solid, solid | grown(hidden, 2)))
    solid &= surfaces == np.bincount(surfaces[solid], minlength=1).argmax()
    sizes = np.bincount(pieces[solid], minlength=pieces.max() + 1)
    is_kept = (sizes > 0.1 * sizes.max()) & (sizes.max() > _LEAST_SHARE * on.size)
    return np.asarray(on & is_kept[pieces])


def _weights(sample: Points, planes: list[_Plane]) -> list[float]:
    """Returns how much of the image each plane explains: itself, and what stands on it. A point
    stands on the nearest plane under it. The image's centre counts most."""
    heights = []
    for plane in planes:
        height = sample @ plane.normal + plane.distance_m
        flat = _along(sample, plane.normal)
        is_over = (inset(flat, _hull(flat[plane.support])) > 0) & (height > 0)
        heights.append(np.where(plane.support, 0, np.where(is_over, height, np.inf)))
    owners = np.where(np.min(heights, axis=0) < TALLEST_M, np.argmin(heights, axis=0), -1)
    rows, columns = (np.hanning(side) for side in owners.shape)
    return [float(rows @ (owners == at) @ columns) for at in range(len(planes))]


def _along(points: Points, normal: NDArray[np.float64]) -> Points:
    """Returns the points' two coordinates in a plane."""
    return np.asarray(points @ linalg.null_space(normal[None]), np.float32)


def _hull(flat: Points) -> Points:
    return np.asarray(cv2.approxPolyDP(cv2.convexHull(flat), _EDGE_M, True), np.float32)[:, 0]


def _table_among(planes: list[_Plane], sample: Points) -> _Plane:
    """Chooses the plane that is the table, or raises a `UsageError` if there is none.

    A floor lies well below a table, and a wall's normal points less far up the image.
    """
    if not planes:
        raise UsageError("no table is seen: the depth image has no flat surface 18 cm wide")
    weights = _weights(sample, planes)
    rivals = [x for x, w in zip(planes, weights, strict=True) if w >= _RIVAL_SHARE * max(weights)]
    up = min(rivals, key=lambda plane: plane.normal[1]).normal
    level = [(w, x) for x, w in zip(planes, weights, strict=True) if x.normal @ up > _PARALLEL]
    weight, widest = max(level, key=lambda own: own[0] * own[1].support.mean())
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
