"""Sends motions to the drivers and watches them: for a cancel, for contact, and for faults."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence

import numpy as np

from rtp_ros.config import Arm
from rtp_ros.core.errors import ErrorCode, TaskError
from rtp_ros.core.protocols import Cancel, Clock
from rtp_ros.robot.description import velocity_limits
from rtp_ros.robot.drivers import Array, Drivers, Motion, Status, Trajectory
from rtp_ros.robot.kinematics import Kinematics
from rtp_ros.robot.timing import time_path

_POLL_S = 0.01
_ARRIVED_RAD = 0.01
_AT_REST_RAD_S = 0.03
_GRACE_S = 3.0
_SLOWEST_SHARE = 0.25
"""A controller may run this much slower than planned, as under a teach pendant's speed slider."""
# A descent speeds up slowly, or the arm's own inertia would read as contact.
_DESCENT_M_S, _DESCENT_M_S2 = 0.12, 0.2
_RISE_M_S, _RISE_M_S2 = 0.4, 1.5


class Supervisor:
    def __init__(self, arm: Arm, drivers: Drivers, clock: Clock, kinematics: Kinematics) -> None:
        self._arm, self._drivers, self._clock, self._kinematics = arm, drivers, clock, kinematics
        self._limits = arm.speed * velocity_limits(arm), arm.speed * np.array(arm.max_acceleration)

    def transit(self, corners: Sequence[Array], cancel: Cancel) -> None:
        for start, end in itertools.pairwise(corners):
            if not is_at(start, end):
                self._run(time_path(np.array([start, end]), *self._limits), cancel)

    def rise(self, line: Array, cancel: Cancel) -> None:
        if not is_at(line[0], line[-1]):
            self._run(self._time_line(line, _RISE_M_S, _RISE_M_S2), cancel)

    def descend(self, line: Array, cancel: Cancel) -> float | None:
        """Goes down until something pushes back. Returns how far short that was, or None."""
        self.settle()
        tare = self._kinematics.upward_force(self._drivers.state())
        if not np.isfinite(tare):
            raise _fault("the joint states carry no efforts, so a descent cannot be guarded")

        def touching() -> bool:
            return self._kinematics.upward_force(self._drivers.state()) - tare > self._arm.contact_n

        if self._run(self._time_line(line, _DESCENT_M_S, _DESCENT_M_S2), cancel, touching):
            return None
        return self._height(self._drivers.state().positions) - self._height(line[-1])

    def grip(self, opening_m: float, force_n: float) -> None:
        """Never cancelled half-way, so that it is always known whether the hand holds something."""
        motion = self._drivers.grip(opening_m, force_n)
        self._wait(lambda: motion.status != Status.RUNNING, 2 * _GRACE_S, "the gripper to finish")
        # Stock controllers abort when the fingers stall on an object; the opening tells the truth.
        if motion.status not in (Status.SUCCEEDED, Status.ABORTED):
            raise _fault(f"the gripper's controller {motion.status.name.lower()} the goal")
        self._clock.sleep(0.05)

    def _run(
        self, trajectory: Trajectory, cancel: Cancel, touching: Callable[[], bool] = lambda: False
    ) -> bool:
        """True if the arm arrived, and False if contact stopped it."""
        cancel.check()
        motion = self._drivers.follow(trajectory)
        touched = False

        def finished() -> bool:
            nonlocal touched
            cancel.check()
            self._drivers.state()
            touched = touching()
            return touched or motion.status != Status.RUNNING

        try:
            deadline_s = trajectory.times[-1] / _SLOWEST_SHARE + _GRACE_S
            self._wait(finished, deadline_s, "the arm's controller to finish")
        except BaseException:
            motion.cancel()
            raise
        if touched:
            self._halt(motion)
            return False
        if motion.status != Status.SUCCEEDED:
            raise _fault(f"the arm's controller {motion.status.name.lower()} the trajectory")
        goal = trajectory.positions[-1]
        self._wait(
            lambda: is_at(self._drivers.state().positions, goal), _GRACE_S, "the arm to arrive"
        )
        return True

    def settle(self) -> None:
        """Waits for the arm to stand still."""

        def at_rest() -> bool:
            return not (np.abs(self._drivers.state().velocities) > _AT_REST_RAD_S).any()

        self._wait(at_rest, _GRACE_S, "the arm to stand still")

    def _halt(self, motion: Motion) -> None:
        motion.cancel()
        self._wait(lambda: motion.status != Status.RUNNING, _GRACE_S, "the arm to stop")
        self.settle()

    def _wait(self, done: Callable[[], bool], seconds: float, what: str) -> None:
        deadline = self._clock.now() + seconds
        while not done():
            if self._clock.now() > deadline:
                raise _fault(f"waited {seconds:.0f} s in vain for {what}")
            self._clock.sleep(_POLL_S)

    def _time_line(self, line: Array, speed: float, acceleration: float) -> Trajectory:
        length = max(abs(self._height(line[0]) - self._height(line[-1])), 1e-3)
        return time_path(line, *self._limits, speed / length, acceleration / length)

    def _height(self, positions: Array) -> float:
        return self._kinematics.tool_pose(positions).z


def is_at(positions: Array, goal: Array) -> bool:
    return bool(np.abs(positions - goal).max() < _ARRIVED_RAD)


def _fault(message: str) -> TaskError:
    return TaskError(ErrorCode.HARDWARE_FAULT, message)
