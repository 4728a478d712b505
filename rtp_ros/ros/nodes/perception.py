"""The only node that measures images. It publishes each view as a scene, boxes and rviz markers."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from sensor_msgs.msg import Image
from std_msgs.msg import Header
from vision_msgs.msg import Detection3DArray
from visualization_msgs.msg import MarkerArray

from rtp_ros import msg
from rtp_ros.domains.tabletop.state.records import Expectation
from rtp_ros.domains.tabletop.state.scene import View
from rtp_ros.perception.assembly import tracker_for
from rtp_ros.perception.boxes import BoxAdopter
from rtp_ros.perception.frame import Frame
from rtp_ros.perception.outside import adopt
from rtp_ros.perception.picture import annotated, jpeg
from rtp_ros.perception.wrist import Perceiving, WristPerception
from rtp_ros.ros.convert import from_message, to_message
from rtp_ros.ros.detections import detections_message
from rtp_ros.ros.images import image_message
from rtp_ros.ros.markers import view_markers
from rtp_ros.ros.nodes.base import StackNode
from rtp_ros.ros.sensors import Camera, PublishedDetections, PublishedScenes, sensors_for
from rtp_ros.ros.wiring import latched
from rtp_ros.srv import Perceive
from rtp_ros.support.errors import UsageError

_BOXES = "detections_3d"


class PerceptionNode(StackNode):
    """The node that turns a camera's images, or an owner's detections, into views."""

    _measure: Perceiving

    def load(self) -> None:
        """Builds the perception for `perception.source`, and subscribes to its topics."""
        config, source = self.config, self.config.perception.source
        if source == "camera":
            self._measure = tracker_for(config).perceive
        elif source == "detections":
            own = [self.resolve_topic_name(name) for name in (_BOXES, "detections")]
            if (topic := self.resolve_topic_name(config.perception.topic)) in own:
                raise UsageError(f"perception.topic: this node publishes {topic}; choose another")
            self._adopter, self._measure = BoxAdopter(config.perception), self._adopt_boxes
        if source != "topic" and config.workcell.camera_link:
            self._measure = WristPerception(self._measure)
        self._sensors = sensors_for(self.wiring, config)
        self._boxes = self.wiring.publisher(Detection3DArray, _BOXES, latched())
        if source != "topic":
            self._detections = self.wiring.publisher(Image, "detections", latched())
            self._scenes = self.wiring.publisher(msg.Scene, "scene", latched())

    def waiting_for(self) -> list[str]:
        """Returns the topics and transforms that have not appeared yet."""
        return [name for sensor in self._sensors for name in sensor.missing()]

    def offer(self) -> None:
        """Serves `perception/perceive`, and publishes markers."""
        self._markers = self.wiring.publisher(MarkerArray, "markers", latched())
        self.serve(Perceive, "perception/perceive", self._perceive)

    def _perceive(self, request: Perceive.Request) -> Perceive.Response:
        expectation, sensor = from_message(request.expectation, Expectation), self._sensors[0]
        if isinstance(sensor, Camera):
            view, stamp = self._look(sensor, expectation)
        else:
            assert isinstance(sensor, PublishedScenes)
            objects, stamp = sensor.capture()
            cell = self.config.workcell_at(expectation.room, expectation.base_pose)
            view = adopt(objects, expectation, cell)

        message = to_message(view)
        header = message.scene.header = Header(stamp=stamp, frame_id=self.config.arm.base_frame)
        if isinstance(sensor, Camera):
            self._scenes.publish(message.scene)
        self._boxes.publish(detections_message(view.scene, header))
        self._markers.publish(view_markers(view, self.config.safety.keep_out, header))
        return Perceive.Response(view=message)

    def _look(self, camera: Camera, expectation: Expectation) -> tuple[View, Any]:
        """Returns what the camera shows, with the stamp of its image."""
        if isinstance(detector := self._sensors[-1], PublishedDetections):
            self._detected, _ = detector.capture()
        frame, stamp = camera.capture()
        view = self._measure(frame, expectation)
        picture = annotated(frame, view.scene)
        self._detections.publish(image_message(picture, camera.feeds[0].latest.header))
        return replace(view, picture=jpeg(picture)), stamp

    def _adopt_boxes(self, frame: Frame, expectation: Expectation) -> View:
        cell = self.config.workcell_at(expectation.room, expectation.base_pose)
        return self._adopter.perceive(self._detected, frame, expectation, cell)
