"""The bridge's stand-in for Nav2: it serves `NavigateToPose`, and publishes the base's pose."""

from __future__ import annotations

import math
from collections.abc import Awaitable, Callable
from typing import Any

from nav2_msgs.action import NavigateToPose
from tf2_msgs.msg import TFMessage

from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.state.scene import Pose
from rtp_ros.robot.drivers import Motion, Status
from rtp_ros.ros.convert import pose_from
from rtp_ros.ros.frames import frame_name, transform_message
from rtp_ros.ros.wiring import Wiring, latched
from rtp_ros.sim.base import SimulatedBase
from rtp_ros.sim.real_time import RealTime

_POSE_S = 0.04
_NO_VALID_PATH = 208
"""As Nav2's planner reports it."""


class BridgeBase:
    """Serves the simulated base as Nav2 would: its action, and its pose on TF."""

    def __init__(
        self,
        wiring: Wiring,
        config: Config,
        base: SimulatedBase,
        running: RealTime,
        outcome: Callable[[Any, Motion], Awaitable[Status]],
    ) -> None:
        assert config.home
        self._node, self._base, self._running, self._outcome = wiring.node, base, running, outcome
        self._map = frame_name(wiring.node, config.home.map_frame)
        self._frame = frame_name(wiring.node, config.home.base_frame)
        mount = transform_message(
            self._node, self._frame, config.arm.base_frame, Pose(*config.home.mount)
        )
        wiring.publisher(TFMessage, "/tf_static", latched()).publish(mount)
        self._poses = wiring.publisher(TFMessage, "/tf", 10)
        wiring.timer(_POSE_S, self._publish_pose)

    def can_navigate(self, goal: NavigateToPose.Goal) -> bool:
        """Returns whether a goal is in the map frame, and is finite."""
        in_the_map = goal.pose.header.frame_id.lstrip("/") == self._map
        return in_the_map and all(map(math.isfinite, pose_from(goal.pose.pose)))

    async def navigate(self, handle: Any) -> NavigateToPose.Result:
        """Drives to an accepted goal, and returns Nav2's error code if there is no way."""
        with self._running.lock:
            motion = self._base.navigate(pose_from(handle.request.pose.pose))
        if await self._outcome(handle, motion) == Status.ABORTED:
            return NavigateToPose.Result(error_code=_NO_VALID_PATH, error_msg="no way leads there")
        return NavigateToPose.Result()

    def _publish_pose(self) -> None:
        with self._running.lock:
            pose = self._base.pose()
        self._poses.publish(transform_message(self._node, self._map, self._frame, pose))
