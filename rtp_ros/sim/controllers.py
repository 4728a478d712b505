"""Simulated controllers: they turn goals into setpoints, a tick at a time."""

from __future__ import annotations

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from rtp_ros.robot.drivers import Array, Status, Trajectory
from rtp_ros.sim.model import SERVO_LAG_S, TIMESTEP_S

_BRAKING_RAD_S2 = 10.0
_FINGER_SPEED_M_S = 0.1
_FINGER_AT_REST_M_S = 0.002


class TrajectoryFollower:
    """Follows one trajectory. A cancel brakes along the path, so that nothing held is flung."""

    def __init__(self, trajectory: Trajectory, start: Array) -> None:
        self.status = Status.RUNNING
        self.setpoint = start
        self._end_s = float(trajectory.times[-1])
        self._curve = CubicHermiteSpline(
            np.r_[0.0, trajectory.times],
            np.vstack([start, trajectory.positions]),
            np.vstack([np.zeros_like(start), trajectory.velocities]),
        )
        self._time_s, self._rate, self._braking = 0.0, 1.0, 0.0

    def cancel(self) -> None:
        speed = float(np.abs(self._curve(self._time_s, 1)).max())
        self._braking = self._braking or _BRAKING_RAD_S2 / max(speed, 1e-3)

    def controls(self, steps: int) -> Array:
        """The servos' targets for the next physics steps."""
        rates = np.maximum(self._rate - self._braking * TIMESTEP_S * np.arange(1, steps + 1), 0)
        times = np.minimum(self._time_s + TIMESTEP_S * np.cumsum(rates), self._end_s)
        positions = self._curve(times)
        self._time_s, self._rate, self.setpoint = times[-1], rates[-1], positions[-1]
        if self._rate == 0 or self._time_s == self._end_s:
            self.status = Status.CANCELLED if self._braking else Status.SUCCEEDED
        return np.asarray(positions + SERVO_LAG_S * rates[:, None] * self._curve(times, 1))


class FingerMove:
    """Ramps the fingers' setpoint, and ends when they have arrived or stalled."""

    def __init__(self, start_m: float, goal_m: float) -> None:
        self.status = Status.RUNNING
        self.setpoint_m, self._goal_m = start_m, goal_m

    def cancel(self) -> None:
        if self.status == Status.RUNNING:
            self._goal_m, self.status = self.setpoint_m, Status.CANCELLED

    def advance(self, seconds: float, finger_speed: float) -> None:
        remaining = self._goal_m - self.setpoint_m
        reach = _FINGER_SPEED_M_S * seconds
        if abs(remaining) > reach:
            self.setpoint_m += np.sign(remaining) * reach
        elif remaining:
            self.setpoint_m = self._goal_m
        elif abs(finger_speed) < _FINGER_AT_REST_M_S and self.status == Status.RUNNING:
            self.status = Status.SUCCEEDED
