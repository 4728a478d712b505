"""What perception listens to: a camera, or an owner's own scenes. Both give only what is new."""

from __future__ import annotations

import math
import time
from collections import deque
from dataclasses import replace
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, Image

from rtp_ros import msg
from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.state.scene import Pose, SceneObject, Size
from rtp_ros.perception.frame import Frame, Mount
from rtp_ros.ros.calls import wait_until
from rtp_ros.ros.convert import stamp_s
from rtp_ros.ros.frames import Frames
from rtp_ros.ros.images import frame_from
from rtp_ros.ros.wiring import Wiring
from rtp_ros.support.errors import ErrorCode, TaskError

_PATIENCE_S = 6.0
_LONGEST_LAG_S, _USUAL_LAG_S = 2.0, 0.3


class Feed:
    """The newest message on a topic, taken with whatever reliability its publisher offers."""

    def __init__(self, wiring: Wiring, kind: Any, topic: str) -> None:
        self.topic = topic
        self.latest: Any = None
        self._wiring, self._kind, self._reliability = wiring, kind, None
        self._lags: deque[float] = deque(maxlen=30)
        self._heard_s = 0.0
        self._subscription = Wiring(wiring.node)
        wiring.callback(self._subscription.close)
        wiring.timer(0.5, self._match_publishers)

    @property
    def may_lose_images(self) -> bool:
        return self._kind is Image and self._reliability == ReliabilityPolicy.BEST_EFFORT

    def is_after(self, asked_s: float) -> bool:
        """Its stamps are trusted only as far as its clock agrees with ours."""
        message, lag = self.latest, min(self._lags, default=0.0)
        if message is None or not (stamp := stamp_s(message.header)):
            return message is not None and self._heard_s > asked_s + _USUAL_LAG_S
        return stamp >= asked_s - (0.0 if 0 <= lag < _LONGEST_LAG_S else lag - _USUAL_LAG_S)

    def _match_publishers(self) -> None:
        """Best effort can lose most large images, but is all that some offer."""
        offered = {p.qos_profile.reliability for p in self._wiring.publishers_of(self.topic)}
        best_effort = ReliabilityPolicy.BEST_EFFORT
        wanted = best_effort if best_effort in offered else ReliabilityPolicy.RELIABLE
        if offered and wanted != self._reliability:
            self._reliability = wanted
            self._subscription.close()
            qos = QoSProfile(depth=1, reliability=wanted)
            self._subscription.subscribe(self._kind, self.topic, self._keep, qos)

    def _keep(self, message: Any) -> None:
        if self.latest and stamp_s(message.header) < stamp_s(self.latest.header):
            self._lags.clear()  # its clock was set back
        self._heard_s = time.time()
        self._lags.append(self._heard_s - stamp_s(message.header))
        self.latest = message


class Sensor:
    def __init__(self, wiring: Wiring, config: Config, topics: dict[str, Any]) -> None:
        self.feeds = [Feed(wiring, kind, topic) for topic, kind in topics.items()]
        self._config, self._frames = config, Frames(wiring)

    def missing(self) -> list[str]:
        if silent := [feed.topic for feed in self.feeds if feed.latest is None]:
            return silent
        frame = self.feeds[0].latest.header.frame_id
        if self._mount(frame) is None:
            self._frames.follow_moving_frames()
            return [f"a transform from {self._config.arm.base_frame} to {frame!r}"]
        return []

    def _mount(self, frame: str) -> Mount | None:
        """Returns None if TF has no such pose, or only one whose publisher has fallen silent."""
        oldest = self._frames.oldest_link(frame, base := self._config.arm.base_frame)
        return None if oldest and oldest[1] > _PATIENCE_S else self._frames.pose(frame, base)

    def _fresh(self, feeds: list[Feed]) -> tuple[list[Any], Mount]:
        """Each is newer than this call. The arm is at rest, so their stamps need not agree."""
        asked_s = time.time()

        def stale() -> list[str]:
            return [feed.topic for feed in feeds if not feed.is_after(asked_s)]

        if not wait_until(lambda: not stale(), _PATIENCE_S):
            raise _fault(f"nothing new came on {', '.join(stale())} for {_PATIENCE_S:.0f} s")
        messages: list[Any] = [feed.latest for feed in self.feeds]
        if (mount := self._mount(messages[0].header.frame_id)) is None:
            raise _fault(f"TF does not say where {messages[0].header.frame_id!r} is now")
        return messages, mount


class Camera(Sensor):
    def __init__(self, wiring: Wiring, config: Config) -> None:
        names = config.camera
        topics = {names.colour: Image, names.depth: Image, names.info: CameraInfo}
        super().__init__(wiring, config, topics)
        self._last_depth: Any = None

    def capture(self) -> tuple[Frame, Any]:
        """With the depth image's stamp."""
        (colour, depth, info), mount = self._fresh(self.feeds[:2])
        # No sensor is free of noise, but a stuck driver may give one frame ever newer stamps.
        if depth.data == self._last_depth:
            raise _fault(f"{self.feeds[1].topic} repeats one image: the camera is frozen")
        self._last_depth = depth.data
        return frame_from(colour, depth, info, mount), depth.header.stamp

    def _mount(self, frame: str) -> Mount | None:
        cell = self._config.workcell
        if cell.camera_position and cell.camera_orientation:
            return Mount(cell.camera_position, cell.camera_orientation)
        return super()._mount(frame)


class PublishedScenes(Sensor):
    def __init__(self, wiring: Wiring, config: Config) -> None:
        super().__init__(wiring, config, {"scene": msg.Scene})

    def capture(self) -> tuple[list[SceneObject], Any]:
        """In the base frame, with the scene's stamp."""
        (scene,), mount = self._fresh(self.feeds)
        return [_in_base(item, mount) for item in scene.objects], scene.header.stamp

    def _mount(self, frame: str) -> Mount | None:
        return super()._mount(frame or self._config.arm.base_frame)


def _in_base(item: msg.SceneObject, mount: Mount) -> SceneObject:
    at, turn, size = item.pose.position, item.pose.orientation, item.size
    quaternion = [turn.x, turn.y, turn.z, turn.w]
    own = Rotation.from_quat(quaternion if 0 < math.hypot(*quaternion) < math.inf else [0, 0, 0, 1])
    axes = mount.rotation() @ own.as_matrix()
    x, y, z = (mount.rotation() @ (at.x, at.y, at.z) + mount.position).tolist()
    if axes[2, 2] < 0.9:
        raise _fault(f"the published pose of {item.name!r} does not have its z axis up")
    seen = SceneObject(item.name, item.colour, item.shape, Size(size.x, size.y, size.z))
    pose = Pose(x, y, z, math.atan2(axes[1, 0], axes[0, 0]))
    return replace(seen, pose=pose, place=item.place, broken=item.broken, id=item.id)


def _fault(message: str) -> TaskError:
    return TaskError(ErrorCode.PERCEPTION_FAULT, message)
