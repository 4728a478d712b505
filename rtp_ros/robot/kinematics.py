"""Forward and inverse kinematics of a hand that points down, and the force that it feels."""

from __future__ import annotations

import math

import mink
import mujoco
import numpy as np

from rtp_ros.config import Arm
from rtp_ros.core.scene import Pose
from rtp_ros.robot.description import load_spec
from rtp_ros.robot.drivers import ArmState, Array

_POSITION_TOLERANCE_M = 2e-4
_ANGLE_TOLERANCE_RAD = 2e-3
_MAX_ITERATIONS = 60
_MAX_STEP_RAD = 0.3
_LIMIT_MARGIN_RAD = 0.05
_WRIST_SPARE_RAD = 0.2


class Kinematics:
    """A tool pose is the point between the pads, and the yaw of the hand's x axis."""

    def __init__(self, arm: Arm) -> None:
        self._model = load_spec(arm, visuals=False).compile()
        self._tool = arm.tool_frame
        joints = [self._model.joint(name) for name in arm.joints]
        self._columns = np.array([joint.dofadr[0] for joint in joints])
        for joint in joints:
            joint.range += (_LIMIT_MARGIN_RAD, -_LIMIT_MARGIN_RAD)
        self._ranges = np.array([joint.range for joint in joints]).T
        self.max_opening_m = float(sum(self._model.joint(n).range[1] for n in arm.gripper.joints))
        self._configuration = mink.Configuration(self._model)
        self._reach = mink.FrameTask(self._tool, "body", position_cost=1.0, orientation_cost=0.5)
        self._limits = [mink.ConfigurationLimit(self._model)]

    def tool_pose(self, positions: Array) -> Pose:
        self._set(positions)
        tool = self._configuration.data.body(self._tool)
        x, y, z = map(float, tool.xpos)
        return Pose(x, y, z, math.atan2(tool.xmat[3], tool.xmat[0]))

    def solve(self, target: Pose, start: Array) -> Array | None:
        """Joint positions near `start` that put the tool at `target`, if there are any."""
        down = mink.SO3.from_z_radians(target.yaw) @ mink.SO3.from_x_radians(math.pi)
        self._reach.set_target(mink.SE3.from_rotation_and_translation(down, np.array(target[:3])))
        self._set(start)
        for _ in range(_MAX_ITERATIONS):
            error = self._reach.compute_error(self._configuration)
            offset, turn = np.linalg.norm(error[:3]), np.linalg.norm(error[3:])
            if offset < _POSITION_TOLERANCE_M and turn < _ANGLE_TOLERANCE_RAD:
                return np.array(self._configuration.q[self._columns])
            step = mink.solve_ik(
                self._configuration, [self._reach], 1.0, "daqp", damping=1e-4, limits=self._limits
            )
            shrink = min(1.0, _MAX_STEP_RAD / max(np.abs(step).max(), 1e-9))
            self._configuration.integrate_inplace(step, shrink)
        return None

    def facing(self, target: Pose, positions: Array) -> tuple[Pose, Array]:
        """Turns the base to the target and the wrist to its yaw: a start that keeps IK upright.

        From any other, the elbow leans, and its swing on the way down reads as contact. Where the
        wrist would run out of travel, the target gets a half turn, which is the same grasp.
        """
        tool, turned = self.tool_pose(positions), positions.copy()
        swing = math.atan2(target.y, target.x) - math.atan2(tool.y, tool.x)
        turned[0] += swing
        turned[-1] -= math.remainder(target.yaw - tool.yaw, math.tau) - swing
        low, high = self._ranges[:, -1]
        if not low + _WRIST_SPARE_RAD < turned[-1] < high - _WRIST_SPARE_RAD:
            turned[-1] -= math.copysign(math.pi, turned[-1] - (low + high) / 2)
            target = target._replace(yaw=target.yaw + math.pi)
        return target, np.asarray(np.clip(turned, *self._ranges))

    def upward_force(self, state: ArmState) -> float:
        """The vertical force on the hand that would explain the joints' efforts, gravity aside."""
        self._set(state.positions)
        data = self._configuration.data
        mujoco.mj_comVel(self._model, data)
        gravity, jacobian = np.zeros(self._model.nv), np.zeros((6, self._model.nv))
        mujoco.mj_rne(self._model, data, 0, gravity)
        mujoco.mj_jacBody(self._model, data, jacobian[:3], jacobian[3:], data.body(self._tool).id)
        external = gravity[self._columns] - state.efforts
        return float(np.linalg.lstsq(jacobian[:, self._columns].T, external, rcond=1e-3)[0][2])

    def _set(self, positions: Array) -> None:
        everything = np.zeros(self._model.nq)
        everything[self._columns] = positions
        self._configuration.update(everything)
