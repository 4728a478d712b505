"""A mobile base, reached as any is under Nav2: `NavigateToPose`, and its pose on TF."""

from __future__ import annotations

import math

from geometry_msgs.msg import PoseStamped
from std_msgs.msg import Header

from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.state.scene import Pose
from rtp_ros.robot.drivers import Status
from rtp_ros.robot.supervisor import fault
from rtp_ros.ros.calls import SentGoal, SharedAction, wait_until
from rtp_ros.ros.convert import pose_message
from rtp_ros.ros.frames import Frames, frame_name
from rtp_ros.ros.wiring import Wiring

_FAULTS = {
    101: "its controller is not configured",
    102: "its controller lacks a transform",
    201: "its planner is not configured",
    202: "its planner lacks a transform",
    9000: "it met an unknown error",
    9001: "it cannot load its behaviour tree",
    9002: "it lacks a transform",
    9003: "one of its servers timed out",
}
"""Nav2's error codes that say nothing of the way, which therefore must not count as blocked."""


class Drive:
    """A goal that was sent to Nav2. Reading its status raises if Nav2 itself has failed."""

    def __init__(self, goal: SentGoal) -> None:
        self._goal = goal

    @property
    def status(self) -> Status:
        """The goal's state. It raises a `HARDWARE_FAULT` if Nav2 itself has failed."""
        status = self._goal.status
        code = getattr(self._goal.result, "error_code", 0)
        if status == Status.ABORTED and code in _FAULTS:
            raise fault(f"navigation failed with error {code}: {_FAULTS[code]}")
        return status

    def cancel(self) -> None:
        """Asks Nav2 to stop."""
        self._goal.cancel()


class RosNavigation:
    """Implements `Navigation` with Nav2's `NavigateToPose` action and TF."""

    def __init__(self, wiring: Wiring, config: Config) -> None:
        assert config.home
        home, self._stale_s = config.home, config.safety.stale_s
        from nav2_msgs.action import NavigateToPose  # built only for a robot that drives

        self._goal = NavigateToPose.Goal
        self._action = SharedAction(wiring, NavigateToPose, home.navigate_action)
        self._map, self._base = (
            frame_name(wiring.node, f) for f in (home.map_frame, home.base_frame)
        )
        self._frames = Frames(wiring)
        self._frames.follow_moving_frames()

    def missing(self) -> list[str]:
        """Returns the action and the transform, if they have not appeared yet."""
        present = {
            self._action.name: self._action.is_served(),
            f"a transform from {self._map} to {self._base}": self._frames.pose(
                self._base, self._map
            ),
        }
        return [name for name, there in present.items() if not there]

    def pose(self) -> Pose:
        """Returns the base's pose in the map, or raises a `HARDWARE_FAULT` if TF is stale."""

        def stale() -> str:
            oldest = self._frames.oldest_link(self._base, self._map)
            link, age_s = oldest or (f"{self._map} to {self._base}", math.inf)
            return link if age_s > self._stale_s else ""

        # If this process was the one held up, newer transforms are still queued.
        wait_until(lambda: not stale(), 0.1)
        link, there = stale(), self._frames.pose(self._base, self._map)
        if link or not there:
            self._action.forget_others()
            if stuck := self._frames.stuck_link(self._base, self._map):
                raise fault(stuck)
            what = f"the transform from {link}" if link else self._base
            raise fault(f"nothing new has been heard of {what} for {self._stale_s:g} s")
        axes, (x, y, _) = there.rotation(), there.position
        return Pose(x, y, 0.0, math.atan2(axes[1, 0], axes[0, 0]))

    def has_other_client(self) -> bool:
        """Returns whether Nav2 has an unfinished goal that is not ours."""
        return self._action.has_other_client()

    def navigate(self, goal: Pose) -> Drive:
        """Sends a goal in the map frame, or raises a `HARDWARE_FAULT` if Nav2 is absent."""
        if missing := self.missing():
            raise fault(f"nothing serves {missing[0]}")
        pose = PoseStamped(header=Header(frame_id=self._map), pose=pose_message(goal))
        return Drive(self._action.send(self._goal(pose=pose)))
