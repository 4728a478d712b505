"""The table as the camera sees it: a check on the camera's pose, its noise, and the light."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rtp_ros.config.workcell import Workcell
from rtp_ros.perception.frame import Frame, Points
from rtp_ros.support.errors import ErrorCode, TaskError

_STRIDE = 5
_FEWEST_POINTS = 200
_SEARCHED_M = 0.15
_BANDS_M = (0.012, 0.01, 0.008, 0.005, 0.005)
MOST_OFFSET_M, MOST_TILT_DEG = 0.025, 2.5


@dataclass(frozen=True)
class Table:
    """The table as fitted to one frame: its plane, the depth's noise, and the lighting."""

    plane: NDArray[np.float64]
    """Its height above where it should be, as factors of 1, x and y."""
    offset_m: float
    noise_m: float
    camera: Points
    range_m: float
    """From the camera to where that noise is typical."""
    light: NDArray[np.float64]
    """The logarithm of its brightness, against the median, as factors of `_quadratic`."""

    @property
    def tilt_deg(self) -> float:
        """The angle between the fitted plane and the level, in degrees."""
        return math.degrees(math.atan(math.hypot(*self.plane[1:])))

    def check(self) -> None:
        """Raises a `PERCEPTION_FAULT` if the table seems too high, too low or too tilted."""
        if abs(self.offset_m) > MOST_OFFSET_M or self.tilt_deg > MOST_TILT_DEG:
            raise _fault(f"the camera sees the table {self.describe()}")

    def describe(self) -> str:
        """Returns its errors in height and tilt, in words."""
        way = "high" if self.offset_m > 0 else "low"
        return (
            f"{1000 * abs(self.offset_m):.0f} mm too {way}, and {self.tilt_deg:.1f} degrees aslant"
        )

    def level(self, points: Points) -> None:
        """Takes out the part of the calibration's error that the table shows."""
        height, x, y = self.plane.astype(np.float32)
        points[..., 2] -= height + x * points[..., 0] + y * points[..., 1]

    def noise_at(self, points: Points) -> Points:
        """Returns the depth noise at each point, in metres. It grows as the range squared."""
        growth = ((points - self.camera) ** 2).sum(axis=1) / self.range_m**2
        return np.asarray(self.noise_m * np.maximum(growth, 1), np.float32)

    def gain(self, x: float, y: float) -> float:
        """Returns the factor on brightness that makes up for uneven light at this place."""
        brightness = (_quadratic(np.array([x]), np.array([y])) @ self.light)[0]
        return float(np.exp(-np.clip(brightness, -0.5, 0.5)))


def find_table(points: Points, frame: Frame, cell: Workcell) -> Table:
    """Fits the table near its configured height, or raises a `PERCEPTION_FAULT`."""
    sample, colours = points[::_STRIDE, ::_STRIDE], frame.rgb[::_STRIDE, ::_STRIDE]
    keep = over_table(sample, cell) & (np.abs(sample[..., 2] - cell.table_z) < _SEARCHED_M)
    for space in cell.spaces():
        x, y = np.abs(space.pose.to_local(sample[..., 0], sample[..., 1]))  # type: ignore[arg-type]
        keep &= (x > space.size.x / 2 + 0.02) | (y > space.size.y / 2 + 0.02)
    x, y, z = (sample[keep].astype(float) - (0, 0, cell.table_z)).T
    basis = _quadratic(x, y)
    counts, heights = np.histogram(z, 30, (-_SEARCHED_M, _SEARCHED_M))
    plane = np.array([heights[counts.argmax()] + _SEARCHED_M / 30, 0.0, 0.0])
    for band in _BANDS_M:
        on = np.abs(z - basis[:, :3] @ plane) < band
        if on.sum() < _FEWEST_POINTS:
            raise _fault("the camera does not see the table where it should be")
        plane = np.linalg.lstsq(basis[on, :3], z[on], rcond=None)[0]
    misfit = np.abs(z - basis[:, :3] @ plane)
    brightness = np.log(colours[keep][on].max(axis=1) + 8.0)
    light = np.linalg.lstsq(basis[on], brightness - np.median(brightness), rcond=None)[0]
    offset = float(np.mean(basis[on, :3] @ plane))
    noise = 1.48 * float(np.median(misfit[misfit < _BANDS_M[0]]))
    camera = np.array(frame.mount.position, np.float32)
    distance = float(np.median(np.linalg.norm(sample[keep][on] - camera, axis=1)))
    return Table(plane, offset, noise, camera, distance, light)


def over_table(points: Points, cell: Workcell) -> NDArray[np.bool_]:
    """Returns which points are within the workcell's `table_x` and `table_y`."""
    (near, far), (right, left), x, y = cell.table_x, cell.table_y, points[..., 0], points[..., 1]
    return (x > near) & (x < far) & (y > right) & (y < left)


def _quadratic(x: NDArray[np.float64], y: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.column_stack([np.ones_like(x), x, y, x * x, x * y, y * y])


def _fault(message: str) -> TaskError:
    return TaskError(ErrorCode.PERCEPTION_FAULT, f"{message}; has it been knocked? Run rtp doctor")
