"""Measures the ring of the table in which an arm can work with its hand pointing down."""

from __future__ import annotations

import math

import numpy as np

from rtp_ros.config.workcell import Workcell
from rtp_ros.robot.kinematics import ToolPose
from rtp_ros.robot.paths import OutOfReach
from rtp_ros.robot.planning import MotionPlanner

USUAL_REACH = Workcell().reach
_STEP_M, _SHORTEST_M = 0.01, 0.15
_GRASP_M, _LIFT_M, _HEADROOM_M = (0.045, 0.09), 0.1, 0.04
"""The tool's heights at a short and a tall thing of the usual size, and how far one is lifted."""
_YAWS = (0.0, math.pi / 2)


def usable_reach(planner: MotionPlanner) -> tuple[float, float] | None:
    """Returns the nearest and furthest distance at which the arm can work, or None.

    There the hand can take and lift a thing that is turned either way. The distances are within the
    usual ones, and things are smaller for a shorter arm.
    """
    planner.checker.set_scene(None, None)
    distances = np.arange(USUAL_REACH[1], _SHORTEST_M, -_STEP_M).round(2).tolist()
    far = next((own for own in distances if _works_at(planner, own, own)), None)
    if far is None:
        return None
    near, nearest = far, round(USUAL_REACH[0] * far / USUAL_REACH[1], 2)
    for step_m in (8 * _STEP_M, _STEP_M):
        while near > nearest:
            if not _works_at(planner, nearer := max(round(near - step_m, 2), nearest), far):
                break
            near = nearer
    return (near, far) if near < far else None


def size_scale(far_m: float) -> float:
    """Returns how large things are, beside the usual ones, for an arm that reaches so far."""
    return min(1.0, 1.25 * far_m / USUAL_REACH[1])


def _works_at(planner: MotionPlanner, distance_m: float, far_m: float) -> bool:
    scale, table_z = size_scale(far_m), planner.workcell.table_z
    top = table_z + scale * (_GRASP_M[1] + _LIFT_M) + _HEADROOM_M
    try:
        for height, yaw in zip(_GRASP_M, _YAWS, strict=True):
            target = ToolPose(distance_m, 0.0, table_z + scale * height, yaw)
            target, there = planner.paths.reach(target)
            line = planner.paths.line(there, target._replace(z=top))
            if any(planner.checker.collisions(own, 0.0) for own in line[::4]):
                return False
    except OutOfReach:
        return False
    return True
