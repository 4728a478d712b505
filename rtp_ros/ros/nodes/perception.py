"""The one node that measures images. Each look goes to `scene`, `markers` and `detections`."""

from __future__ import annotations

from dataclasses import replace

from sensor_msgs.msg import Image
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from rtp_ros import msg
from rtp_ros.domains.tabletop.state.records import Expectation
from rtp_ros.perception.outside import adopt
from rtp_ros.perception.picture import annotated, jpeg
from rtp_ros.perception.tracker import Namer, Tracker
from rtp_ros.ros.convert import from_message, to_message
from rtp_ros.ros.images import image_message
from rtp_ros.ros.markers import view_markers
from rtp_ros.ros.nodes.base import StackNode
from rtp_ros.ros.sensors import Camera, PublishedScenes
from rtp_ros.ros.wiring import latched
from rtp_ros.srv import Perceive


class PerceptionNode(StackNode):
    _sensor: Camera | PublishedScenes

    def load(self) -> None:
        config, namer = self.config, None
        if config.perception.source == "topic":
            self._sensor = PublishedScenes(self.wiring, config)
            return
        if config.perception.detector:
            namer = self._detector()
        self._sensor, self._tracker = (
            Camera(self.wiring, config),
            Tracker(config.workcell, namer, config.home),
        )
        self._detections = self.wiring.publisher(Image, "detections", latched())
        self._scenes = self.wiring.publisher(msg.Scene, "scene", latched())

    def waiting_for(self) -> list[str]:
        return self._sensor.missing()

    def offer(self) -> None:
        self._markers = self.wiring.publisher(MarkerArray, "markers", latched())
        self.serve(Perceive, "perception/perceive", self._perceive)

    def _detector(self) -> Namer:
        from rtp_ros.perception.detector import Detector

        return Detector(self.config.perception, self.config.model)

    def _perceive(self, request: Perceive.Request) -> Perceive.Response:
        expectation = from_message(request.expectation, Expectation)
        if isinstance(self._sensor, Camera):
            frame, stamp = self._sensor.capture()
            view = self._tracker.perceive(frame, expectation)
            picture = annotated(frame, view.scene)
            view = replace(view, picture=jpeg(picture))
            self._detections.publish(image_message(picture, self._sensor.feeds[0].latest.header))
        else:
            objects, stamp = self._sensor.capture()
            cell = self.config.workcell_at(expectation.room, expectation.base_pose)
            view = adopt(objects, expectation, cell)

        message = to_message(view)
        header = message.scene.header = Header(stamp=stamp, frame_id=self.config.arm.base_frame)
        if isinstance(self._sensor, Camera):
            self._scenes.publish(message.scene)
        self._markers.publish(view_markers(view, self.config.safety.keep_out, header))
        return Perceive.Response(view=message)
