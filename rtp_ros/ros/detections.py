"""Converts to and from `vision_msgs`, whose boxes are posed by their centres."""

from __future__ import annotations

from std_msgs.msg import Header
from vision_msgs.msg import BoundingBox3D, Detection3D, Detection3DArray, ObjectHypothesisWithPose

from rtp_ros.domains.tabletop.state.scene import Scene, SceneObject, Size
from rtp_ros.perception.boxes import DetectedBox
from rtp_ros.perception.frame import Mount
from rtp_ros.ros.convert import pose_message, size_message
from rtp_ros.ros.tf_link import mount_from


def box_from(detection: Detection3D, frame_in_base: Mount) -> DetectedBox:
    """Converts a detection to a box in the base frame, with its likeliest class if it has any."""
    centre, size = detection.bbox.center, detection.bbox.size
    pose = frame_in_base.carrying(mount_from(centre.position, centre.orientation))
    hypotheses = (result.hypothesis for result in detection.results)
    best = max(hypotheses, key=lambda hypothesis: hypothesis.score, default=None)
    label, score = (best.class_id, best.score) if best else ("", 1.0)
    return DetectedBox(pose, Size(size.x, size.y, size.z), label, score, detection.id)


def detections_message(scene: Scene, header: Header) -> Detection3DArray:
    """Converts a scene's objects to detections, each with its name as class and a score of 1."""
    detections = [_detection(item, header) for item in scene.objects]
    return Detection3DArray(header=header, detections=detections)


def _detection(item: SceneObject, header: Header) -> Detection3D:
    centre = pose_message(item.pose._replace(z=item.pose.z + item.size.z / 2))
    result = ObjectHypothesisWithPose()
    result.hypothesis.class_id, result.hypothesis.score, result.pose.pose = item.name, 1.0, centre
    box = BoundingBox3D(center=centre, size=size_message(item.size))
    return Detection3D(header=header, results=[result], bbox=box, id=str(item.id or item.name))
