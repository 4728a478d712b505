"""An RGB-D frame, and the points that it shows."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

Points = NDArray[np.float32]

_FARTHEST_M, _SMOOTHED_M = 4.0, 0.005
_GRAZING = 3.2
"""The tangent of the steepest slope that is believed. Sensors drape steeper ones over edges."""


class Intrinsics(NamedTuple):
    """A camera's focal lengths and principal point, in pixels, and its distortion."""

    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()
    """In OpenCV's order, as CameraInfo has them."""
    fisheye: bool = False

    def matrix(self) -> NDArray[np.float64]:
        """Returns the 3 x 3 camera matrix."""
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]], float)


class Mount(NamedTuple):
    """One frame's pose in another: mostly the optical frame's, in the arm's base frame."""

    position: tuple[float, ...]
    orientation: tuple[float, ...]
    """x, y, z, w."""

    def rotation(self) -> NDArray[np.float64]:
        """Returns the 3 x 3 matrix that turns vectors from the inner frame to the outer."""
        return np.asarray(Rotation.from_quat(self.orientation).as_matrix())

    def carrying(self, inner: Mount) -> Mount:
        """Returns the pose of what has the pose `inner` in this frame."""
        turn = Rotation.from_quat(self.orientation)
        position = turn.apply(inner.position) + self.position
        orientation = (turn * Rotation.from_quat(inner.orientation)).as_quat()
        return Mount(tuple(position.tolist()), tuple(orientation.tolist()))

    def inverse(self) -> Mount:
        """Returns the outer frame's pose in the inner one."""
        back = Rotation.from_quat(self.orientation).inv()
        return Mount(tuple((-back.apply(self.position)).tolist()), tuple(back.as_quat().tolist()))

    def is_near(self, other: Mount, metres: float, radians: float) -> bool:
        """Returns whether the two poses are within this distance and this angle."""
        between = self.inverse().carrying(other)
        turn = Rotation.from_quat(between.orientation).magnitude()
        return bool(np.linalg.norm(between.position) <= metres and turn <= radians)


SAME_PLACE = Mount((0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 1.0))


@dataclass(frozen=True)
class Frame:
    """A colour image and its depth, with the camera's intrinsics and its pose in the base frame."""

    rgb: NDArray[np.uint8]
    depth_m: NDArray[np.float32]
    """Aligned with the colour image. Zero or NaN where there is no reading."""
    intrinsics: Intrinsics
    mount: Mount

    def points(self) -> Points:
        """Returns each pixel's point in the base frame, with NaN where depth is missing.

        Noise is smoothed, and edges are not.
        """
        depth = cv2.medianBlur(np.nan_to_num(self.depth_m, posinf=0, neginf=0), 3)
        slope = _GRAZING / self.intrinsics.fx
        missing = (depth <= 0) | _draped(depth, slope) | _draped(depth.T, slope).T
        depth = cv2.bilateralFilter(np.minimum(depth, _FARTHEST_M), 5, _SMOOTHED_M, 2)
        depth[missing | (depth > 0.99 * _FARTHEST_M)] = np.nan
        x, y = rays(self.intrinsics, depth.shape)
        to_base = np.c_[self.mount.rotation(), self.mount.position]
        return np.asarray(cv2.transform(cv2.merge([depth * x, depth * y, depth]), to_base))

    def points_at(self, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> Points:
        """Returns the points that these pixels show, without any smoothing."""
        x, y = rays(self.intrinsics, self.depth_m.shape)[:, rows, columns]
        optical = np.c_[x, y, np.ones_like(x)] * self.depth_m[rows, columns, None]
        return np.asarray(optical @ self.mount.rotation().T + self.mount.position, np.float32)

    def pixels(self, points: NDArray[np.float64]) -> NDArray[np.int_]:
        """Returns the column and the row at which each point in the base frame is seen."""
        optical, lens = self._optical(points), self.intrinsics
        project = cv2.fisheye.projectPoints if lens.fisheye else cv2.projectPoints
        distortion = np.array(lens.distortion or (0.0,) * 4)
        pixels = project(optical[:, None], np.zeros(3), np.zeros(3), lens.matrix(), distortion)[0]
        return np.asarray(np.round(np.clip(np.nan_to_num(pixels[:, 0]), -1, 1e5)).astype(int))

    def nearer_than(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """Returns how far in front of each point the camera sees something, in metres.

        It is infinite outside the image, and NaN where there is no reading.
        """
        optical = self._optical(points)
        columns, rows = self.pixels(points).T
        height, width = self.depth_m.shape
        inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        inside &= optical[:, 2] > 0
        seen = self.depth_m[rows * inside, columns * inside]
        return np.where(inside, np.where(seen > 0, optical[:, 2] - seen, np.nan), np.inf)

    def _optical(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray((points - self.mount.position) @ self.mount.rotation())


@functools.lru_cache(maxsize=2)
def rays(lens: Intrinsics, shape: tuple[int, int]) -> Points:
    """Returns the optical x and y of each pixel's ray at a depth of one, as [2, rows, columns]."""
    rows, columns = np.indices(shape, np.float32)
    if not any(lens.distortion) and not lens.fisheye:
        return np.array([(columns - lens.cx) / lens.fx, (rows - lens.cy) / lens.fy], np.float32)
    undistort = cv2.fisheye.undistortPoints if lens.fisheye else cv2.undistortPoints
    pixels = np.dstack([columns, rows]).reshape(-1, 1, 2)
    ideal = undistort(pixels, lens.matrix(), np.array(lens.distortion))
    return np.ascontiguousarray(ideal.reshape(*shape, 2).transpose(2, 0, 1), np.float32)


def _draped(depth: NDArray[Any], slope: float) -> NDArray[np.bool_]:
    step, least = np.diff(depth, axis=0), slope * depth[1:-1]
    rising = (step[:-1] > least) & (step[1:] > least)
    falling = (step[:-1] < -least) & (step[1:] < -least)
    return np.pad(rising | falling, ((1, 1), (0, 0)))
