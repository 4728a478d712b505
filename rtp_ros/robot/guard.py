"""A guarded line: feeling for contact, and sending the line in pieces that each end at rest.

A controller finishes its goal even if the executor has died, and then nothing feels for contact.
So it is never given more than a moment of the line. Each piece preempts the one before it has
begun to brake, and joint_trajectory_controller goes on from the position and velocity that it has.
"""

from __future__ import annotations

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from rtp_ros.robot.drivers import ArmState, Array, Trajectory
from rtp_ros.robot.kinematics import Kinematics

_LEAST_PIECE_RAD = 0.02
"""Any shorter, and an arm that settles short of its goals might not move at all."""
_RENEW_AFTER = 1 / 3
_LEAST_BRAKING_S = 0.04
_GRID_S, _SEARCHED_RAD = 0.002, 0.3
_TARE_S, _FEWEST_READINGS = 0.1, 3
_STEADY_S = 0.035
"""Readings further apart than this show that the machine or the link is being held up."""


class Pieces:
    """Follows the arm's progress along a trajectory, and cuts the next piece from there."""

    def __init__(
        self, start: Array, trajectory: Trajectory, entry_s: float, piece_s: float, brakes: Array
    ) -> None:
        """Prepares to cut a trajectory into pieces of about `piece_s` seconds.

        The line begins at `entry_s`. With a `piece_s` of 0, the first piece is the whole.
        """
        self._whole, self.entry_s, self._brakes = trajectory, entry_s, brakes
        self._piece_s, self._end_s = piece_s or np.inf, float(trajectory.times[-1])
        self._curve = CubicHermiteSpline(
            np.r_[0.0, trajectory.times],
            np.vstack([start, trajectory.positions]),
            np.vstack([0 * start, trajectory.velocities]),
        )
        self._times = np.r_[np.arange(0, self._end_s, _GRID_S), self._end_s]
        self._points = self._curve(self._times)
        steps = np.abs(np.diff(self._points, axis=0)).max(axis=1)
        self._along = np.r_[0.0, np.cumsum(steps)]
        self._at = 0
        self._until_s = self._renew_s = self._behind_s = 0.0

    @property
    def reached_s(self) -> float:
        """How far the arm has come, in the trajectory's time."""
        return float(self._times[self._at])

    @property
    def is_last(self) -> bool:
        """Whether the piece that was cut last ends where the trajectory does."""
        return self._until_s == np.inf

    @property
    def has_run_out(self) -> bool:
        """Whether the arm has begun to brake, because the next piece was not sent in time."""
        return self.reached_s > self._until_s

    def first(self, now_s: float) -> Trajectory:
        """Returns all that comes before the line, and the line's first moment."""
        whole, until_s = self._whole, self._horizon(self.entry_s)
        if self.entry_s:
            until_s -= _RENEW_AFTER * (until_s - self.entry_s) if until_s < np.inf else 0.0
        if until_s >= self._end_s:
            self._until_s = self._renew_s = np.inf
            return whole
        ending, kept = self._cut(0.0, until_s, now_s), whole.times < self.entry_s
        self._renew_s = self.entry_s or self._renew_s
        return Trajectory(
            np.r_[whole.times[kept], ending.times],
            np.vstack([whole.positions[kept], ending.positions]),
            np.vstack([whole.velocities[kept], ending.velocities]),
        )

    def locate(self, positions: Array) -> None:
        """Takes in where the arm is. A clock would not do, since a speed slider stretches time."""
        while True:
            stop = int(np.searchsorted(self._along, self._along[self._at] + _SEARCHED_RAD)) + 1
            gaps = np.square(self._points[self._at : stop] - positions).sum(axis=1)
            if not (ahead := int(np.argmin(gaps))):
                return
            self._at += ahead

    def renewal(self, read_s: float, now_s: float) -> Trajectory | None:
        """Returns the next piece if it is due. The arm's position was read at `read_s`."""
        # Near rest, a small error in position is a large one in time, so the estimate is capped by
        # the time that has really passed.
        at_s = min(self.reached_s + now_s - read_s, now_s - self._behind_s)
        if at_s < self._renew_s or self.reached_s < self.entry_s:
            return None
        return self._cut(min(at_s, self._end_s - _LEAST_BRAKING_S), self._horizon(at_s), now_s)

    def rest(self) -> Array:
        """Returns waypoints from where the arm has come to the end."""
        marks = np.arange(self._along[self._at], self._along[-1], _LEAST_PIECE_RAD / 2)
        marks = np.linspace(self._along[self._at], self._along[-1], len(marks) + 1)
        return np.asarray(self._curve(np.interp(marks, self._along, self._times)))

    def _horizon(self, at_s: float) -> float:
        far_enough = np.interp(at_s, self._times, self._along) + _LEAST_PIECE_RAD
        return max(at_s + self._piece_s, float(np.interp(far_enough, self._along, self._times)))

    def _cut(self, at_s: float, until_s: float, now_s: float) -> Trajectory:
        """Returns the piece from `at_s` to `until_s`, with a braking end.

        One waypoint is enough, and the later it is, the less a late arrival jolts the arm.
        """
        self._behind_s, until_s = now_s - at_s, min(until_s, self._end_s)
        position, velocity = self._curve(until_s), self._curve(until_s, 1)
        braking_s = max(float((np.abs(velocity) / self._brakes).max()), _LEAST_BRAKING_S)
        if until_s + braking_s >= self._end_s:
            self._until_s = self._renew_s = np.inf
            end = self._points[-1:]
            return Trajectory(np.array([self._end_s - at_s]), end, 0 * end)
        self._until_s, self._renew_s = until_s, at_s + _RENEW_AFTER * (until_s - at_s)
        return Trajectory(
            np.array([until_s, until_s + braking_s]) - at_s,
            np.array([position, self._curve(until_s + braking_s / 2)]),
            np.array([velocity, 0 * velocity]),
        )


class Feeler:
    """Detects contact from the force along a line, less its value where the line begins."""

    def __init__(self, kinematics: Kinematics, direction: Array, contact_n: float) -> None:
        self._kinematics, self._direction, self._contact_n = kinematics, direction, contact_n
        self._readings: list[float] = []
        self._tare: float | None = None
        self._read_s: float | None = None
        self.was_held_up = False
        """A piece may then have come late and jolted the arm, which feels like contact."""

    @property
    def is_tared(self) -> bool:
        """Whether there were enough readings before the line to tell contact by."""
        return self._tare is not None

    def tare(self, state: ArmState) -> None:
        """Takes the tare from an arm at rest."""
        self._tare, self._read_s = self._force(state), None

    def must_stop(self, state: ArmState, now_s: float, to_line_s: float) -> bool:
        """Takes in a reading, and returns whether it shows contact or cannot be judged."""
        if now_s - (self._read_s or state.time_s) > _STEADY_S:
            self.was_held_up = True
            self._readings.clear()  # they are stale, and a wrong tare would feel like contact
        self._read_s = state.time_s
        if to_line_s > 0:
            self._readings += [self._force(state)] if to_line_s < _TARE_S else []
            return False
        if self._tare is None and len(self._readings) >= _FEWEST_READINGS:
            self._tare = float(np.median(self._readings))
        return self._tare is None or self.presses(state)

    def presses(self, state: ArmState, share: float = 1.0) -> bool:
        """Whether something pushes back with this share of the contact force."""
        self._read_s = state.time_s
        # Sensors disagree on the sign.
        return abs(self._force(state) - (self._tare or 0.0)) > share * self._contact_n

    def _force(self, state: ArmState) -> float:
        return float(self._kinematics.force(state) @ self._direction)
