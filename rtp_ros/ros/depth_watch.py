"""The camera's depth images, as the executor glances at them while the arm moves."""

from __future__ import annotations

import time
from typing import Any

from sensor_msgs.msg import CameraInfo, Image

from rtp_ros.config.schema import Config
from rtp_ros.perception.capture import messages
from rtp_ros.perception.frame import Mount
from rtp_ros.perception.glance import sparse_points
from rtp_ros.robot.lookout import Glance
from rtp_ros.ros.feed import Feed
from rtp_ros.ros.frames import Frames
from rtp_ros.ros.images import unit_of
from rtp_ros.ros.wiring import Wiring

_BETWEEN_S = 0.1
_OLDEST_S = 1.0


class DepthWatch:
    """Gives the executor the newest depth image as points in the base frame.

    It never waits, since the loop that calls it also feels for contact.
    """

    def __init__(self, wiring: Wiring, config: Config) -> None:
        self._config, self._frames, cell = config, Frames(wiring), config.workcell
        self._depth = Feed(wiring, Image, config.camera.depth)
        self._info = Feed(wiring, CameraInfo, config.camera.info)
        self._calibrated: Mount | None = None
        if cell.camera_position and cell.camera_orientation:
            self._calibrated = Mount(cell.camera_position, cell.camera_orientation)
        self._waiting: Any = None
        self._last: Any = None
        self._due_s = 0.0
        wiring.timer(1.0, self._follow_tf)

    def glance(self) -> Glance | None:
        """Returns the newest image once TF has its pose, at most ten times a second."""
        if time.monotonic() < self._due_s or self._info.latest is None:
            return None
        # TF may come later than the image, and a newer image would only wait again.
        if self._waiting is None or self._age_s(self._waiting) > _OLDEST_S:
            self._waiting = None if self._depth.latest is self._last else self._depth.latest
        if (image := self._waiting) is None or self._age_s(image) > _OLDEST_S:
            return None
        base, stamp = self._config.arm.base_frame, self._depth.stamp(image.header)
        if (mount := self._frames.pose(self._posed_by(), base, stamp)) is None:
            return None
        # A stuck driver's image shows the arm where it was long ago, so it is dropped. The next
        # look reports the fault.
        is_stuck = self._last is not None and image.data == self._last.data
        self._waiting, self._last, self._due_s = None, image, time.monotonic() + _BETWEEN_S
        if is_stuck:
            return None
        values, topic = messages.decode_depth(image), self._config.camera.colour
        depth_m = messages.in_metres(values, unit_of(image, self._config.camera.depth_unit_m))
        lens = messages.decode_intrinsics(self._info.latest, depth_m.shape, topic)
        mount = mount.carrying(self._calibrated) if self._calibrated else mount
        return Glance(sparse_points(depth_m, lens, mount), time.monotonic() - self._age_s(image))

    def _age_s(self, image: Image) -> float:
        """Returns an image's least possible age, since a constant delay looks like clock error."""
        stamp = self._depth.stamp(image.header)
        return time.time() - stamp.seconds - stamp.lag_s if stamp else 0.0

    def _posed_by(self) -> str:
        """The colour camera's frame, with which depth is aligned, or the link that carries it."""
        if self._calibrated:
            return self._config.workcell.camera_link or self._config.arm.base_frame
        return str(self._info.latest.header.frame_id)

    def _follow_tf(self) -> None:
        base = self._config.arm.base_frame
        if self._info.latest is not None and self._frames.pose(self._posed_by(), base) is None:
            self._frames.follow_moving_frames()
