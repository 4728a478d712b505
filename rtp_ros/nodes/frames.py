"""Finds a sensor's or a base's pose in what is published on `/tf_static` and `/tf`."""

from __future__ import annotations

import time

import numpy as np
from geometry_msgs.msg import Transform, TransformStamped, Vector3
from numpy.typing import NDArray
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from scipy.spatial.transform import Rotation
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from rtp_ros.core.scene import Pose
from rtp_ros.nodes.convert import pose_message
from rtp_ros.nodes.wiring import Wiring, latched
from rtp_ros.perception.frame import Mount


def frame_name(node: Node, name: str) -> str:
    """TF has no namespaces, so a leading `~` stands for the node's."""
    return (node.get_namespace() + name[1:] if name.startswith("~") else name).lstrip("/")


def transform_message(node: Node, parent: str, child: str, pose: Pose) -> TFMessage:
    shift = Vector3(x=float(pose.x), y=float(pose.y), z=float(pose.z))
    transform = Transform(translation=shift, rotation=pose_message(pose).orientation)
    header = Header(stamp=node.get_clock().now().to_msg(), frame_id=parent)
    stamped = TransformStamped(header=header, child_frame_id=child, transform=transform)
    return TFMessage(transforms=[stamped])


class Frames:
    def __init__(self, wiring: Wiring) -> None:
        self._wiring, self._follows_moving = wiring, False
        self._parents: dict[str, tuple[str, object]] = {}
        self._heard_s: dict[str, float] = {}
        wiring.subscribe(TFMessage, "/tf_static", self._hear, latched(100))

    def follow_moving_frames(self) -> None:
        """`/tf` is costly to hear, so this is for when the fixed frames have proved too few."""
        if not self._follows_moving:
            self._follows_moving = True
            self._wiring.subscribe(TFMessage, "/tf", self._hear, qos_profile_sensor_data)

    def pose(self, frame: str, within: str) -> Mount | None:
        (root, there), (same_root, here) = self._from_root(frame), self._from_root(within)
        if root != same_root:
            return None
        between = np.linalg.inv(here) @ there
        turn = Rotation.from_matrix(between[:3, :3]).as_quat()
        return Mount(tuple(between[:3, 3].tolist()), tuple(turn.tolist()))

    def heard_s(self, frame: str) -> float:
        """The steady time of the latest news of any link between a frame and its root."""
        times, parents = [0.0], dict(self._parents)
        while frame in parents:
            times.append(self._heard_s[frame])
            frame, _ = parents.pop(frame)
        return max(times)

    def _from_root(self, frame: str) -> tuple[str, NDArray[np.float64]]:
        frame, whole, parents = frame.lstrip("/"), np.eye(4), dict(self._parents)
        while frame in parents:
            frame, transform = parents.pop(frame)
            step, shift, turn = np.eye(4), transform.translation, transform.rotation  # type: ignore[attr-defined]
            step[:3, :3] = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).as_matrix()
            step[:3, 3] = shift.x, shift.y, shift.z
            whole = step @ whole
        return frame, whole

    def _hear(self, message: TFMessage) -> None:
        children = (one.child_frame_id.lstrip("/") for one in message.transforms)
        self._heard_s |= dict.fromkeys(children, time.monotonic())
        self._parents = self._parents | {
            one.child_frame_id.lstrip("/"): (one.header.frame_id.lstrip("/"), one.transform)
            for one in message.transforms
        }
