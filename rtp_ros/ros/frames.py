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

from rtp_ros.domains.tabletop.state.scene import Pose
from rtp_ros.perception.frame import Mount
from rtp_ros.ros.convert import pose_message, stamp_s
from rtp_ros.ros.wiring import Wiring, latched

_MOST_POSTDATED_S = 2.0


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
        self._moving: dict[str, tuple[float, float]] = {}
        """For each link on `/tf`: its stamp, and the steady time up to which it is known."""
        wiring.subscribe(TFMessage, "/tf_static", self._hear_fixed, latched(100))

    def follow_moving_frames(self) -> None:
        """`/tf` is costly to hear, so this is for when the fixed frames have proved too few."""
        if not self._follows_moving:
            self._follows_moving = True
            self._wiring.subscribe(TFMessage, "/tf", self._hear_moving, qos_profile_sensor_data)

    def pose(self, frame: str, within: str) -> Mount | None:
        (root, there), (same_root, here) = self._from_root(frame), self._from_root(within)
        if root != same_root:
            return None
        between = np.linalg.inv(here) @ there
        turn = Rotation.from_matrix(between[:3, :3]).as_quat()
        return Mount(tuple(between[:3, 3].tolist()), tuple(turn.tolist()))

    def oldest_link(self, frame: str, within: str) -> tuple[str, float] | None:
        """Returns the moving link between two frames that is longest unheard, and its age.

        A pose is as old as that link, however lively the others are. Fixed links do not age.
        """
        moving = self._moving
        links = (self._links_above(frame) ^ self._links_above(within)) & set(moving)
        if not links:
            return None
        link = min(sorted(links), key=lambda name: moving[name][1])
        return f"{self._parents[link][0]} to {link}", time.monotonic() - moving[link][1]

    def _from_root(self, frame: str) -> tuple[str, NDArray[np.float64]]:
        frame, whole, parents = frame.lstrip("/"), np.eye(4), dict(self._parents)
        while frame in parents:
            frame, transform = parents.pop(frame)
            step, shift, turn = np.eye(4), transform.translation, transform.rotation  # type: ignore[attr-defined]
            step[:3, :3] = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).as_matrix()
            step[:3, 3] = shift.x, shift.y, shift.z
            whole = step @ whole
        return frame, whole

    def _links_above(self, frame: str) -> set[str]:
        """Returns the links from a frame to its root, each named by its child."""
        frame, links, parents = frame.lstrip("/"), set(), self._parents
        while frame in parents and frame not in links:
            links.add(frame)
            frame = parents[frame][0]
        return links

    def _hear_fixed(self, message: TFMessage) -> None:
        fixed = {one.child_frame_id.lstrip("/") for one in message.transforms}
        self._moving = {link: known for link, known in self._moving.items() if link not in fixed}
        self._keep(message)

    def _hear_moving(self, message: TFMessage) -> None:
        moving = dict(self._moving)
        for one in message.transforms:
            link, stamp = one.child_frame_id.lstrip("/"), stamp_s(one.header)
            if stamp and link in moving and moving[link][0] == stamp:
                continue  # an old transform, sent again
            # AMCL dates its transform ahead, to say that it holds until the next scan.
            ahead_s = stamp - time.time()
            valid_s = ahead_s if 0 < ahead_s < _MOST_POSTDATED_S else 0.0
            moving[link] = stamp, time.monotonic() + valid_s
        self._moving = moving
        self._keep(message)

    def _keep(self, message: TFMessage) -> None:
        self._parents = self._parents | {
            one.child_frame_id.lstrip("/"): (one.header.frame_id.lstrip("/"), one.transform)
            for one in message.transforms
        }
