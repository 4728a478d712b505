"""Simulated controllers: they turn goals into setpoints, a tick at a time."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from rtp_ros.robot.drivers import Array, Status, Trajectory

TIMESTEP_S = 0.002
SERVO_LAG_S = 0.05
"""Damping over stiffness. Leading the setpoint by this much feeds the velocity forward."""
_BRAKING_RAD_S2 = 10.0
_OPENING_SPEED_M_S = 0.2
_AT_REST_M_S = 0.004
_ARRIVED_M = 0.002


class _Setpoint(np.ndarray):
    """Joint positions, with the velocities that a goal which preempts this one starts with."""

    velocities: Array

    def __reduce__(self) -> Any:
        """Pickles it as a plain array, for a simulator that cannot import this class."""
        return np.asarray(self).__reduce__()


class TrajectoryFollower:
    """Follows one trajectory. A cancel brakes along the path, so that nothing held is flung.

    Like joint_trajectory_controller, it takes over from a moving setpoint without stopping.
    """

    def __init__(
        self, trajectory: Trajectory, start: Array, slider: float, brakes: float = _BRAKING_RAD_S2
    ) -> None:
        self.status = Status.RUNNING
        self.setpoint, self._slider, self._brakes = start, slider, brakes
        self._ending = Status.SUCCEEDED
        self._end_s = float(trajectory.times[-1])
        self._curve = CubicHermiteSpline(
            np.r_[0.0, trajectory.times],
            np.vstack([start, trajectory.positions]),
            np.vstack([getattr(start, "velocities", 0 * start), trajectory.velocities]),
        )
        self._time_s, self._rate, self._braking = 0.0, 1.0, 0.0

    def cancel(self, ending: Status = Status.CANCELLED) -> None:
        """Begins to brake along the path. At rest, the status becomes `ending`."""
        self._ending = ending
        speed = float(np.abs(self._curve(self._time_s, 1)).max())
        self._braking = self._braking or self._brakes / max(speed, 1e-3)

    def ahead(self, seconds: float) -> Array:
        """Returns the positions that the trajectory has so many seconds from now."""
        return np.asarray(self._curve(min(self._time_s + seconds, self._end_s)))

    def controls(self, steps: int, slider: float) -> Array:
        """Advances by some physics steps, and returns the servos' targets for each.

        Time is stretched by the speed `slider`.
        """
        self._slider += float(np.clip(slider - self._slider, -0.02, 0.02))
        rates = np.maximum(self._rate - self._braking * TIMESTEP_S * np.arange(1, steps + 1), 0)
        times = np.minimum(self._time_s + TIMESTEP_S * self._slider * np.cumsum(rates), self._end_s)
        positions = self._curve(times)
        velocities, setpoint = rates[:, None] * self._curve(times, 1), positions[-1].view(_Setpoint)
        setpoint.velocities = velocities[-1]
        self._time_s, self._rate, self.setpoint = times[-1], rates[-1], setpoint
        if self._rate == 0 or self._time_s == self._end_s:
            self.status = self._ending
        return np.asarray(positions + SERVO_LAG_S * self._slider * velocities)


class FingerMove:
    """Ramps the opening's setpoint, and ends when the fingers have arrived or stalled.

    As a stock controller does, it aborts on a stall, and goes on squeezing. With a grasp window it
    is a Franka Hand: it closes until it meets something, and lets go unless the width is right.
    """

    def __init__(self, start_m: float, goal_m: float, window_m: float = 0.0) -> None:
        self.status = Status.RUNNING
        self._grasping = window_m > 0 and goal_m < start_m - 1e-4
        self.setpoint_m, self._end_m = start_m, 0.0 if self._grasping else goal_m
        self._goal_m, self._window_m = goal_m, window_m if self._grasping else _ARRIVED_M

    def cancel(self) -> None:
        """Stops the setpoint where it is."""
        if self.status == Status.RUNNING:
            self._end_m, self.status = self.setpoint_m, Status.CANCELLED

    def advance(self, seconds: float, opening_m: float, speed: float) -> None:
        """Moves the setpoint on, and ends the move once the fingers are at rest."""
        remaining = self._end_m - self.setpoint_m
        reach = _OPENING_SPEED_M_S * seconds
        if abs(remaining) > reach:
            self.setpoint_m += np.sign(remaining) * reach
        elif remaining:
            self.setpoint_m = self._end_m
        elif abs(speed) < _AT_REST_M_S and self.status == Status.RUNNING:
            arrived = abs(opening_m - self._goal_m) <= self._window_m
            self.status = Status.SUCCEEDED if arrived else Status.ABORTED
            if self._grasping and not arrived:
                self.setpoint_m = self._end_m = opening_m
