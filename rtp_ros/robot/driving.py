"""Sends goals to a mobile base and watches them. Only the localised pose is believed."""

from __future__ import annotations

import math
from collections.abc import Callable

from rtp_ros.domains.tabletop.state.scene import Pose
from rtp_ros.loop.cancel import Cancel, Clock
from rtp_ros.robot.drivers import Motion, Navigation, Status
from rtp_ros.robot.supervisor import fault
from rtp_ros.support.errors import ErrorCode, TaskError

_POLL_S = 0.05
_PATIENCE_S = 90.0
"""How long the base may make no progress. Nav2's recoveries wait, spin and back up for about a
minute."""
_HALT_S, _STILL_S = 5.0, 0.2
_PROGRESS, _STILL = 0.1, 0.002
"""In metres or radians."""
_ARRIVED_M = 0.35
"""Nav2's stock goal checker allows 0.25 m. Its planner may end a path further than that from a
goal that is blocked, and the drive then succeeds."""


class Driver:
    """Drives a mobile base to goals, and stops it on a fault or a cancel."""

    def __init__(self, base: Navigation, clock: Clock, check_arm: Callable[[], None]) -> None:
        """Wraps a base.

        `check_arm` raises unless the arm is tucked in.
        """
        self._base, self._clock, self._check_arm = base, clock, check_arm

    def drive(self, goal: Pose, cancel: Cancel) -> bool:
        """Drives to a goal, and returns False if navigation gave up or stopped well short.

        The base is at rest afterwards.
        """
        cancel.check()
        self._check_arm()
        self._yield_to_others()
        motion = self._base.navigate(goal)
        try:
            self._watch(motion, cancel)
        except BaseException:
            motion.cancel()
            raise
        is_there = math.dist(self.settle(cancel)[:2], goal[:2]) <= _ARRIVED_M
        return motion.status == Status.SUCCEEDED and is_there

    def settle(self, cancel: Cancel) -> Pose:
        """Waits for the base to stand still and returns its pose, or raises `YIELDED`."""
        earlier, deadline = self._base.pose(), self._clock.now() + _HALT_S
        while self._clock.now() < deadline:
            cancel.check()
            self._yield_to_others()
            self._clock.sleep(_STILL_S)
            if apart(now := self._base.pose(), earlier) < _STILL:
                return now
            earlier = now
        raise TaskError(ErrorCode.YIELDED, "something else keeps moving the base")

    def _watch(self, motion: Motion, cancel: Cancel) -> None:
        last_seen, last_moved_s = self._base.pose(), self._clock.now()
        while motion.status == Status.RUNNING:
            cancel.check()
            self._check_arm()
            self._yield_to_others()
            if apart(now := self._base.pose(), last_seen) > _PROGRESS:
                last_seen, last_moved_s = now, self._clock.now()
            elif self._clock.now() > last_moved_s + _PATIENCE_S:
                raise fault(f"the base has stood for {_PATIENCE_S:.0f} s, and its goal goes on")
            self._clock.sleep(_POLL_S)
        if motion.status == Status.REJECTED:
            raise fault("navigation rejected the goal; is it active?")
        if motion.status == Status.CANCELLED:
            raise TaskError(ErrorCode.YIELDED, "another client cancelled the drive")

    def _yield_to_others(self) -> None:
        if self._base.has_other_client():
            raise TaskError(ErrorCode.YIELDED, "another client is driving the base")


def apart(one: Pose, other: Pose) -> float:
    """Returns the larger of two poses' distance in metres and their angle in radians."""
    return max(math.dist(one[:2], other[:2]), abs(math.remainder(one.yaw - other.yaw, math.tau)))
