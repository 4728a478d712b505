"""Sends motions to the arm and watches them: for a cancel, for contact, and for faults.

Only measured positions are believed. A controller may be slow, or claim success early, so long as
the arm keeps to the path and gets on.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence

import numpy as np

from rtp_ros.config.arm import Arm
from rtp_ros.loop.cancel import Cancel, Clock
from rtp_ros.robot.collision import sampled
from rtp_ros.robot.description import position_limits, velocity_limits
from rtp_ros.robot.drivers import Array, Drivers, Motion, Status, Trajectory
from rtp_ros.robot.kinematics import Kinematics
from rtp_ros.robot.timing import time_path
from rtp_ros.support.errors import ErrorCode, TaskError

POLL_S = 0.01
_ARRIVED_RAD = 0.01
_ASTRAY_RAD = 0.1
_PROGRESS_RAD = 0.002
_AT_REST_RAD_S, _AT_REST_S = 0.03, 0.05
_PATIENCE_S = 5.0
"""Fast DDS sends a lost goal or result again only after 3 s."""
_HOLD_S = 0.25
_USUAL_SPEED = 0.8
# At the usual speed. A guarded move speeds up slowly, or the arm's inertia would read as contact.
_GUARDED_M_S, _GUARDED_M_S2 = 0.12, 0.2
_GUARDED_RAD_S2 = 0.5
_PUSHING_M_S = 0.03
"""Any faster, and meeting even a light thing would read as an obstacle."""
_FREE_M_S, _FREE_M_S2 = 0.4, 1.5


class Supervisor:
    def __init__(self, arm: Arm, drivers: Drivers, clock: Clock, kinematics: Kinematics) -> None:
        self._arm, self._drivers, self._clock, self._kinematics = arm, drivers, clock, kinematics
        self._limits = arm.speed * velocity_limits(arm), arm.speed * np.array(arm.max_acceleration)
        self._ranges = position_limits(arm)

    def transit(self, corners: Sequence[Array], cancel: Cancel) -> None:
        for start, end in itertools.pairwise(corners):
            if not is_at(start, end):
                self._run(start, time_path(np.array([start, end]), *self._limits), cancel)

    def slide(self, line: Array, cancel: Cancel) -> None:
        self._run(line[0], self._time_line(line, _FREE_M_S, _FREE_M_S2), cancel)

    def probe(self, line: Array, cancel: Cancel, pushing: bool = False) -> float | None:
        """Follows a line until something pushes back. Returns how far short that was, or None."""
        self.settle(cancel)
        end = self._point(line[-1])
        way = (end - self._point(line[0])) / np.linalg.norm(end - self._point(line[0]))
        tare = self._kinematics.force(self._drivers.state())
        if not np.isfinite(tare).all():
            raise fault("the joint states carry no efforts, so contact cannot be felt")

        def touching() -> bool:
            # Sensors disagree on the sign.
            push = (self._kinematics.force(self._drivers.state()) - tare) @ way
            return bool(abs(push) > self._arm.contact_n)

        speed = _PUSHING_M_S if pushing else _GUARDED_M_S
        trajectory = self._time_line(line, speed, _GUARDED_M_S2, _GUARDED_RAD_S2)
        if self._run(line[0], trajectory, cancel, touching):
            return None
        return float((end - self._point(self._drivers.state().positions)) @ way)

    def settle(self, cancel: Cancel) -> None:
        """Waits for the arm to stand still. Not every driver reports velocities."""
        earlier, deadline = self._drivers.state(), self._clock.now() + _PATIENCE_S
        while True:
            cancel.check()
            self._yield_to_others()
            self._clock.sleep(POLL_S)
            now = self._drivers.state()
            if (elapsed := now.time_s - earlier.time_s) >= _AT_REST_S:
                if np.abs(now.positions - earlier.positions).max() < _AT_REST_RAD_S * elapsed:
                    return
                earlier = now
            if self._clock.now() > deadline:
                raise TaskError(ErrorCode.YIELDED, "something else keeps moving the arm")

    def _run(
        self,
        start: Array,
        trajectory: Trajectory,
        cancel: Cancel,
        touching: Callable[[], bool] = lambda: False,
    ) -> bool:
        """True if the arm arrived, and False if contact stopped it."""
        self._admit(start, trajectory)
        cancel.check()
        motion = self._drivers.follow(trajectory)
        try:
            if self._watch(motion, np.vstack([start, trajectory.positions]), cancel, touching):
                return True
        except BaseException:
            self._halt(motion)
            raise
        self._halt(motion)
        deadline = self._clock.now() + _PATIENCE_S
        while motion.status == Status.RUNNING:
            if self._clock.now() > deadline:
                raise fault("the arm's controller does not answer a cancel")
            self._clock.sleep(POLL_S)
        self.settle(cancel)
        return False

    def _admit(self, start: Array, trajectory: Trajectory) -> None:
        """The last check on every trajectory, whatever made it."""
        self._yield_to_others()
        if np.abs(self._drivers.state().positions - start).max() > 2 * _ARRIVED_RAD:
            raise TaskError(ErrorCode.YIELDED, "something else has moved the arm")
        # An arm that was left outside its limits may come back in.
        low, high = np.minimum(self._ranges[0], start), np.maximum(self._ranges[1], start)
        within = (low - 1e-3 <= trajectory.positions) & (trajectory.positions <= high + 1e-3)
        within &= np.abs(trajectory.velocities) <= 1.05 * self._limits[0]
        if not within.all():
            joint = self._arm.joints[int(np.argmin(within.all(axis=0)))]
            why = f"a motion was withheld, because it would break the limits of {joint}"
            raise TaskError(ErrorCode.INTERNAL_ERROR, why)

    def _watch(
        self, motion: Motion, path: Array, cancel: Cancel, touching: Callable[[], bool]
    ) -> bool:
        corridor = np.array(list(sampled(list(path))))
        last_seen, last_moved_s = path[0], self._clock.now()
        while True:
            cancel.check()
            positions, status = self._drivers.state().positions, motion.status
            self._yield_to_others()
            if touching():
                return False
            if status == Status.REJECTED:
                raise fault("the arm's controller rejected the trajectory; is it active?")
            if status in (Status.ABORTED, Status.CANCELLED):
                self._clock.sleep(0.2)  # news of another client's goal may come second
                self._yield_to_others()
                if status == Status.CANCELLED:
                    raise TaskError(ErrorCode.YIELDED, "another client cancelled the arm's motion")
                raise fault("the arm's controller aborted the trajectory; has a reflex stopped it?")
            if status == Status.SUCCEEDED and is_at(positions, path[-1]):
                return True
            if np.abs(corridor - positions).max(axis=1).min() > _ASTRAY_RAD:
                raise fault("the arm has left its checked path")
            if np.abs(positions - last_seen).max() > _PROGRESS_RAD:
                last_seen, last_moved_s = positions, self._clock.now()
            elif self._clock.now() > last_moved_s + _PATIENCE_S:
                silent = status == Status.RUNNING
                what = "its controller does not answer" if silent else "it has not arrived"
                raise fault(f"the arm has stood for {_PATIENCE_S:.0f} s, and {what}")
            self._clock.sleep(POLL_S)

    def _halt(self, motion: Motion) -> None:
        """A goal that has claimed success cannot be cancelled; only a new one stops the arm."""
        motion.cancel()
        if motion.status == Status.SUCCEEDED and not self._drivers.has_other_client():
            here = self._drivers.state().positions
            self._drivers.follow(Trajectory(np.array([_HOLD_S]), here[None], 0 * here[None]))
            self._clock.sleep(_HOLD_S)

    def _yield_to_others(self) -> None:
        if self._drivers.has_other_client():
            raise TaskError(ErrorCode.YIELDED, "another client has the arm's controller")

    def _time_line(
        self, line: Array, speed: float, acceleration: float, joint_cap: float = np.inf
    ) -> Trajectory:
        length = max(float(np.linalg.norm(self._point(line[0]) - self._point(line[-1]))), 1e-3)
        share, (velocities, accelerations) = self._arm.speed / _USUAL_SPEED, self._limits
        rate, ramp = speed * share / length, acceleration * min(share, 1) / length
        return time_path(line, velocities, np.minimum(accelerations, joint_cap), rate, ramp)

    def _point(self, positions: Array) -> Array:
        return np.array(self._kinematics.tool_pose(positions)[:3])


def is_at(positions: Array, goal: Array) -> bool:
    return bool(np.abs(positions - goal).max() < _ARRIVED_RAD)


def fault(message: str) -> TaskError:
    return TaskError(ErrorCode.HARDWARE_FAULT, message)
