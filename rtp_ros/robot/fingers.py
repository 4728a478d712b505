"""The gripper's geometry: how its driven joint, in metres or radians, sets the opening."""

from __future__ import annotations

import mujoco
import numpy as np

from rtp_ros.config.arm import Arm, Gripper
from rtp_ros.robot.description import TOOL, linkage, load_spec
from rtp_ros.robot.drivers import Array
from rtp_ros.support.errors import UsageError


def _check_travel(model: mujoco.MjModel, gripper: Gripper) -> None:
    """Refuses positions well beyond the URDF's limits, as those in another unit are."""
    joint = model.joint(gripper.joint)
    low, high = joint.range
    slack = 0.25 * (high - low)
    for key, position in (("open", gripper.open), ("closed", gripper.closed)):
        if joint.limited[0] and not low - slack <= position <= high + slack:
            raise UsageError(
                f"arm.gripper.{key}: {position:g} is outside {gripper.joint}'s limits, {low:g} to "
                f"{high:g}; give that one joint's position, in metres or radians"
            )


class Fingers:
    def __init__(self, arm: Arm) -> None:
        model, gripper = load_spec(arm, visuals=False).compile(), arm.gripper
        data, laws = mujoco.MjData(model), linkage(arm)
        _check_travel(model, gripper)
        self.joints = list(laws)
        self._factors, self._offsets = np.array(list(laws.values())).T
        self._positions = np.linspace(gripper.closed, gripper.open, 17)
        pads = []
        for position in self._positions:
            for name, value in zip(laws, self._factors * position + self._offsets, strict=True):
                data.joint(name).qpos = value
            mujoco.mj_kinematics(model, data)
            tool = data.body(TOOL)
            in_base = np.array([data.body(name).xpos for name in gripper.fingers])
            pads.append((in_base - tool.xpos) @ tool.xmat.reshape(3, 3))
        left, right = np.array(pads).transpose(1, 0, 2)
        # The links' origins may lie on either side of the pads, so only changes are used.
        self._openings = np.abs((left - right)[:, 1] - (left - right)[0, 1])
        self._protrusions = left[:, 2] - left[-1, 2]
        self.widest_m = round(float(self._openings[-1]), 6)
        sideways = np.ptp((left - right)[:, 0])
        if self.widest_m < max(0.01, 10 * sideways) or (np.diff(self._openings) <= 0).any():
            raise UsageError(
                f"arm.gripper: {gripper.joint} does not part the fingers along the tool's y axis; "
                "check fingers, open, closed and arm.tool_yaw"
            )

    def position(self, opening_m: float) -> float:
        return float(np.interp(opening_m, self._openings, self._positions))

    def opening(self, position: float) -> float:
        rising = slice(None, None, 1 if self._positions[0] < self._positions[-1] else -1)
        return float(np.interp(position, self._positions[rising], self._openings[rising]))

    def all_positions(self, opening_m: float) -> Array:
        """Of each of `joints`."""
        return np.asarray(self._factors * self.position(opening_m) + self._offsets)

    def protrusion(self, opening_m: float) -> float:
        """Fingers on a linkage reach further as they close."""
        return float(np.interp(opening_m, self._openings, self._protrusions))
