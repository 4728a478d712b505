"""The only node that measures images. Publishes `scene` and `markers` each time it is asked."""

from __future__ import annotations

import functools
from typing import Any

from rclpy.qos import QoSProfile
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from rtp_ros import msg
from rtp_ros.core.errors import ErrorCode, TaskError
from rtp_ros.core.scene import SceneObject
from rtp_ros.nodes.base import StackNode, latched
from rtp_ros.nodes.calls import wait_until
from rtp_ros.nodes.convert import from_optional, stamp_s, to_message
from rtp_ros.nodes.images import frame_from
from rtp_ros.nodes.markers import scene_markers
from rtp_ros.perception.tracker import Tracker
from rtp_ros.srv import Perceive

_FRAME_TIMEOUT_S = 8.0


class PerceptionNode(StackNode):
    def load(self) -> None:
        self._tracker = Tracker(self.config.workcell)
        camera = self.config.camera
        self._unheard = {camera.colour: Image, camera.depth: Image, camera.info: CameraInfo}
        self._latest: dict[str, Any] = dict.fromkeys(self._unheard)

    def waiting_for(self) -> list[str]:
        for topic in list(self._unheard):
            # Best effort loses most large images on a busy machine, but is all that some offer.
            if publishers := self.get_publishers_info_by_topic(self.resolve_topic_name(topic)):
                qos = QoSProfile(depth=1, reliability=publishers[0].qos_profile.reliability)
                keep = functools.partial(self._keep, topic)
                self.subscribe(self._unheard.pop(topic), topic, keep, qos)
        return [topic for topic, message in self._latest.items() if message is None]

    def offer(self) -> None:
        self._scenes = self.publisher(msg.Scene, "scene", latched())
        self._markers = self.publisher(MarkerArray, "markers", latched())
        self.serve(Perceive, "perception/perceive", self._perceive)

    def _keep(self, topic: str, message: Any) -> None:
        self._latest[topic] = message

    def _perceive(self, request: Perceive.Request) -> Perceive.Response:
        camera, asked_s = self.config.camera, 1e-9 * self.get_clock().now().nanoseconds

        def stale() -> list[str]:
            images = {topic: self._latest[topic] for topic in (camera.colour, camera.depth)}
            return self.waiting_for() or [
                t for t, i in images.items() if stamp_s(i.header) < asked_s
            ]

        if not wait_until(lambda: not stale(), _FRAME_TIMEOUT_S):
            why = f"nothing new came on {', '.join(stale())} for {_FRAME_TIMEOUT_S:.0f} s"
            raise TaskError(ErrorCode.PERCEPTION_FAULT, why)
        colour, depth, info = self._latest.values()
        held = from_optional(request.held, SceneObject)
        scene = self._tracker.perceive(frame_from(colour, depth, info), held)

        message = to_message(scene)
        message.header = Header(stamp=depth.header.stamp, frame_id=self.config.arm.base_frame)
        self._scenes.publish(message)
        self._markers.publish(scene_markers(scene, message.header))
        return Perceive.Response(scene=message)
