"""An RGB-D frame, and the points that it shows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from rtp_ros.workcell import Workcell


class Intrinsics(NamedTuple):
    fx: float
    fy: float
    cx: float
    cy: float


@dataclass(frozen=True)
class Frame:
    rgb: NDArray[np.uint8]
    depth_m: NDArray[np.float32]
    """Aligned with the colour image. Zero or NaN where there is no reading."""
    intrinsics: Intrinsics


def points_in_base(frame: Frame, workcell: Workcell) -> NDArray[np.float32]:
    """A point for each pixel, NaN where depth is missing. A median smooths noise, not edges."""
    depth = cv2.medianBlur(np.nan_to_num(frame.depth_m, posinf=0, neginf=0), 3)
    depth[depth <= 0] = np.nan
    fx, fy, cx, cy = frame.intrinsics
    rows, columns = (np.arange(count, dtype=np.float32) for count in depth.shape)
    optical = cv2.merge([depth * ((columns - cx) / fx), depth * ((rows[:, None] - cy) / fy), depth])
    rotation = Rotation.from_quat(workcell.camera_orientation).as_matrix()
    return np.asarray(cv2.transform(optical, np.c_[rotation, workcell.camera_position]), np.float32)
