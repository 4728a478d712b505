"""Where a simulated wrist camera sits on the hand, and the pose from which the arm looks."""

from __future__ import annotations

import numpy as np

from rtp_ros.config.arm import Arm
from rtp_ros.config.workcell import Workcell
from rtp_ros.perception.frame import Mount
from rtp_ros.robot.kinematics import Kinematics, ToolPose
from rtp_ros.support.errors import UsageError

IN_HAND = Mount((0.07, 0.0, -0.14), (0.0, 0.0, 0.5**0.5, 0.5**0.5))
"""In the tool's frame. It looks past the fingertips, which are at the bottom of the image."""
PIXELS, FOVY_DEG, NEAREST_M = (848, 480), 58.0, 0.07
"""Those of a RealSense D405."""

_AHEAD_M, _HEIGHTS_M = 0.42, (0.6, 0.55, 0.5)


def calibration(cell: Workcell) -> Mount:
    """Returns a simulated camera's pose as it was calibrated: on the arm's base, or in the hand."""
    if cell.camera_position and cell.camera_orientation:
        return Mount(cell.camera_position, cell.camera_orientation)
    return IN_HAND


def look_pose(arm: Arm) -> tuple[float, ...]:
    """Returns joint positions that hold the camera high above the middle of the table."""
    kinematics = Kinematics(arm)
    for height in _HEIGHTS_M:
        target = ToolPose(_AHEAD_M, 0.0, height, 0.0)
        _, start = kinematics.facing(target, np.array(arm.look_pose))
        if (solved := kinematics.solve(target, start)) is not None:
            return tuple(solved.round(4).tolist())
    where = f"{_AHEAD_M} m ahead and {_HEIGHTS_M[-1]} m up"
    raise UsageError(f"camera.mount: this arm cannot point its hand down from {where}, to look")
