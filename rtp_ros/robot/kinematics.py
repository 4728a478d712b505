"""Forward and inverse kinematics of the hand, and the force that it feels."""

from __future__ import annotations

import math
from typing import NamedTuple

import mink
import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from rtp_ros.config.arm import Arm
from rtp_ros.robot.description import TOOL, load_spec, position_limits
from rtp_ros.robot.drivers import ArmState, Array

_POSITION_TOLERANCE_M = 2e-4
_ANGLE_TOLERANCE_RAD = 2e-3
_MAX_ITERATIONS = 60
_MAX_STEP_RAD = 0.3
_STALLED_RAD = 1e-3
_LIMIT_MARGIN_RAD = 0.05
_WRIST_SPARE_RAD = 0.2
_LEANING_COST, _LEANING_STEP_RAD = 0.004, 0.1
"""Beside a position cost of 1, this leaves the tool a tenth of a millimetre off as it leans."""


class ToolPose(NamedTuple):
    """The point between the pads. The hand leans by `tilt` from straight down, to point towards
    `yaw`, and its fingers always travel level."""

    x: float
    y: float
    z: float
    yaw: float
    tilt: float = 0.0

    def shifted(self, ahead: float = 0.0, up: float = 0.0) -> ToolPose:
        """Returns the pose moved towards its yaw and upwards, in metres."""
        x, y = self.x + ahead * math.cos(self.yaw), self.y + ahead * math.sin(self.yaw)
        return self._replace(x=x, y=y, z=self.z + up)

    def sideways(self, distance: float) -> ToolPose:
        """Returns the pose moved along the tool's y axis."""
        x, y = self.x + distance * math.sin(self.yaw), self.y - distance * math.cos(self.yaw)
        return self._replace(x=x, y=y)

    def withdrawn(self, distance: float) -> ToolPose:
        """Returns the pose moved back along the way that the hand points."""
        return self.shifted(-distance * math.sin(self.tilt), distance * math.cos(self.tilt))

    def rotation(self) -> mink.SO3:
        """Returns the tool's orientation in the arm's base frame."""
        leaning = mink.SO3.from_z_radians(self.yaw) @ mink.SO3.from_y_radians(-self.tilt)
        return leaning @ mink.SO3.from_x_radians(math.pi)


class Kinematics:
    """Forward and inverse kinematics for the arm's joints, with poses in its base frame."""

    def __init__(self, arm: Arm) -> None:
        self._model = load_spec(arm, visuals=False).compile()
        self._sensor = arm.wrench_frame or arm.tool_frame
        self._sensor_axes = Rotation.from_rotvec(arm.wrench_rotation).as_matrix()
        joints = [self._model.joint(name) for name in arm.joints]
        self._columns = np.array([joint.dofadr[0] for joint in joints])
        self._ranges = position_limits(arm) + _LIMIT_MARGIN_RAD * np.array([[1], [-1]])
        self._model.jnt_limited[:] = 0
        for joint, span in zip(joints, self._ranges.T, strict=True):
            joint.range, joint.limited = span, 1
        self._configuration = mink.Configuration(self._model)
        self._reach = mink.FrameTask(
            TOOL, "body", position_cost=1.0, orientation_cost=0.5, lm_damping=0.5
        )
        self._lean = mink.FrameTask(TOOL, "body", position_cost=1.0, orientation_cost=_LEANING_COST)
        self._limits = [mink.ConfigurationLimit(self._model)]

    def tool_pose(self, positions: Array) -> ToolPose:
        """Returns the tool's pose at these joint positions."""
        self._set(positions)
        tool = self._configuration.data.body(TOOL)
        axes = tool.xmat.reshape(3, 3)
        yaw = math.atan2(axes[0, 1], -axes[1, 1])
        tilt = math.atan2(axes[0, 2] * math.cos(yaw) + axes[1, 2] * math.sin(yaw), -axes[2, 2])
        x, y, z = map(float, tool.xpos)
        return ToolPose(x, y, z, yaw, tilt)

    def pointing(self, positions: Array) -> Array:
        """Returns the direction in which the hand points."""
        self._set(positions)
        return np.array(self._configuration.data.body(TOOL).xmat[2::3])

    def solve(self, target: ToolPose, start: Array) -> Array | None:
        """Returns joint positions near `start` that put the tool at `target`, or None."""
        wanted = mink.SE3.from_rotation_and_translation(target.rotation(), np.array(target[:3]))
        self._reach.set_target(wanted)
        self._set(np.clip(start, *self._ranges))
        for _ in range(_MAX_ITERATIONS):
            error = self._reach.compute_error(self._configuration)
            offset, turn = np.linalg.norm(error[:3]), np.linalg.norm(error[3:])
            if offset < _POSITION_TOLERANCE_M and turn < _ANGLE_TOLERANCE_RAD:
                return np.array(self._configuration.q[self._columns])
            step = mink.solve_ik(
                self._configuration, [self._reach], 1.0, "daqp", damping=1e-4, limits=self._limits
            )
            largest = max(np.abs(step).max(), 1e-9)
            if largest < _STALLED_RAD and offset > 10 * _POSITION_TOLERANCE_M:
                break
            self._configuration.integrate_inplace(step, min(1.0, _MAX_STEP_RAD / largest))
        return None

    def solve_leaning(self, target: ToolPose, start: Array, most_rad: float) -> Array | None:
        """Returns joint positions that reach the target's point with the least turn from it.

        It returns None if that turn is more than `most_rad`.
        """
        wanted = mink.SE3.from_rotation_and_translation(target.rotation(), np.array(target[:3]))
        self._lean.set_target(wanted)
        self._set(np.clip(start, *self._ranges))
        for _ in range(_MAX_ITERATIONS):
            step = mink.solve_ik(
                self._configuration, [self._lean], 1.0, "daqp", damping=1e-6, limits=self._limits
            )
            largest = max(np.abs(step).max(), 1e-9)
            self._configuration.integrate_inplace(step, min(1.0, _LEANING_STEP_RAD / largest))
            if largest < _STALLED_RAD / 10:
                break
        error = self._lean.compute_error(self._configuration)
        offset, turn = np.linalg.norm(error[:3]), np.linalg.norm(error[3:])
        is_near = offset < 2 * _POSITION_TOLERANCE_M and turn < most_rad
        return np.array(self._configuration.q[self._columns]) if is_near else None

    def facing(self, target: ToolPose, positions: Array) -> tuple[ToolPose, Array]:
        """Turns the base to the target and the wrist to its yaw: a start that keeps IK upright.

        From any other, the elbow leans, and its swing on the way down reads as contact. Where the
        wrist would run out of travel, the target gets a half turn, which is the same grasp.
        """
        tool, turned = self.tool_pose(positions), positions.copy()
        # How much each joint turns the hand about the vertical: 1 or -1, on a usual arm.
        data, ends = self._configuration.data, self._model.dof_jntid[self._columns[[0, -1]]]
        (base, wrist), (x, y, _) = data.xaxis[ends, 2], data.xanchor[ends[0]]
        swing = math.remainder(
            math.atan2(target.y - y, target.x - x) - math.atan2(tool.y - y, tool.x - x), math.tau
        )
        turned[0] += swing * round(base)
        low, high = self._ranges[:, 0]
        other_way = turned[0] - math.copysign(math.tau, turned[0] - low)
        if not low < turned[0] < high and low < other_way < high:
            turned[0] = other_way
        if not target.tilt:
            turned[-1] += math.remainder(target.yaw - tool.yaw - swing, math.tau) * round(wrist)
            low, high = self._ranges[:, -1]
            if not low + _WRIST_SPARE_RAD < turned[-1] < high - _WRIST_SPARE_RAD:
                turned[-1] -= math.copysign(math.pi, turned[-1] - (low + high) / 2)
                target = target._replace(yaw=target.yaw + math.pi)
        return target, np.asarray(np.clip(turned, *self._ranges))

    def force(self, state: ArmState) -> Array:
        """Returns the force on the hand in the base frame, from the sensor or the efforts."""
        self._set(state.positions)
        data = self._configuration.data
        if state.force is not None:
            axes = data.body(self._sensor).xmat.reshape(3, 3) @ self._sensor_axes
            return np.asarray(axes @ state.force)
        if not np.isfinite(state.efforts).all():
            return np.full(3, np.nan)
        mujoco.mj_comVel(self._model, data)
        gravity, jacobian = np.zeros(self._model.nv), np.zeros((6, self._model.nv))
        mujoco.mj_rne(self._model, data, 0, gravity)
        mujoco.mj_jacBody(self._model, data, jacobian[:3], jacobian[3:], data.body(TOOL).id)
        external = gravity[self._columns] - state.efforts
        return np.linalg.lstsq(jacobian[:, self._columns].T, external, rcond=1e-3)[0][:3]

    def _set(self, positions: Array) -> None:
        everything = np.zeros(self._model.nq)
        everything[self._columns] = positions
        self._configuration.update(everything)
