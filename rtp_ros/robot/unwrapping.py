"""Hides the whole turns by which a driver's angles for a continuous joint differ from a plan's."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from rtp_ros.config.arm import Arm
from rtp_ros.robot.description import arm_joints
from rtp_ros.robot.drivers import ArmState, Array, Drivers, Motion, Trajectory


def unwrapped(drivers: Drivers, arm: Arm) -> Drivers:
    """Returns drivers whose angles never jump, whether they wrap at pi or count every turn."""
    is_continuous = np.array([joint.kind == "continuous" for joint in arm_joints(arm)])
    if isinstance(drivers, _Unwrapped) or not is_continuous.any():
        return drivers
    return _Unwrapped(drivers, is_continuous * 1.0, np.array(arm.look_pose))


class _Unwrapped:
    """Takes each reading in the turn that is nearest to the one before."""

    def __init__(self, drivers: Drivers, is_continuous: Array, first: Array) -> None:
        self._drivers, self._is_continuous, self._last = drivers, is_continuous, first
        self._turns_rad = 0 * first

    def state(self) -> ArmState:
        state = self._drivers.state()
        turns = np.round((state.positions - self._last) / math.tau) * self._is_continuous
        self._turns_rad = math.tau * turns
        self._last = state.positions - self._turns_rad
        return replace(state, positions=self._last)

    def follow(self, trajectory: Trajectory) -> Motion:
        """Sends a trajectory, shifted by whole turns to match the controller's own reading."""
        self.state()
        positions = trajectory.positions + self._turns_rad
        return self._drivers.follow(replace(trajectory, positions=positions))

    def has_other_client(self) -> bool:
        return self._drivers.has_other_client()

    def grip(self, opening_m: float, force_n: float) -> Motion:
        return self._drivers.grip(opening_m, force_n)
