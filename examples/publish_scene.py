"""An owner's own perception: finds things by hue, under a camera that looks straight down.

    ./rtp exec python examples/publish_scene.py --ros-args -r __ns:=/rtp
        -r colour:=TOPIC -r depth:=TOPIC -r info:=TOPIC

Set `perception: {source: topic}` in the cell's config. Only name, pose and size are needed; the
pose may be in any frame that TF knows, so long as its z axis points up.
"""

import contextlib
import math

import cv2
import numpy as np
import rclpy
from rclpy.node import Node
from rtp_ros.msg import Scene, SceneObject
from sensor_msgs.msg import CameraInfo, Image

from rtp_ros.nodes.images import frame_from
from rtp_ros.perception.frame import Frame, Mount

HUES = {"SKU #4711 (Tomato in Brine)": 0, "Bleu d'Auvergne": 115}
"""Labels of any kind, and their hues on OpenCV's scale of 180."""


class HueFinder(Node):
    def __init__(self) -> None:
        super().__init__("hue_finder")
        self._colour = self._info = None
        self._scenes = self.create_publisher(Scene, "scene", 1)
        self.create_subscription(Image, "colour", lambda m: setattr(self, "_colour", m), 1)
        self.create_subscription(CameraInfo, "info", lambda m: setattr(self, "_info", m), 1)
        self.create_subscription(Image, "depth", self._on_depth, 1)

    def _on_depth(self, depth: Image) -> None:
        if self._colour and self._info:
            frame = frame_from(self._colour, depth, self._info, Mount((0, 0, 0), (0, 0, 0, 1)))
            # The stamp must be that of the older image, so that a stale scene is known for one.
            older = min(
                self._colour, depth, key=lambda i: (i.header.stamp.sec, i.header.stamp.nanosec)
            )
            found = [find(frame, label, hue) for label, hue in HUES.items()]
            self._scenes.publish(Scene(header=older.header, objects=[o for o in found if o]))


def find(frame: Frame, label: str, hue: int) -> SceneObject | None:
    points, hsv = frame.points(), cv2.cvtColor(frame.rgb, cv2.COLOR_RGB2HSV).astype(int)
    alike = (np.abs((hsv[..., 0] - hue + 90) % 180 - 90) < 10) & (hsv[..., 1] > 150)
    own = points[alike & np.isfinite(points[..., 2])]
    if len(own) < 50:
        return None
    table, top = float(np.nanmedian(points[::4, ::4, 2])), float(np.percentile(own[:, 2], 20))
    (x, y), sides, degrees = cv2.minAreaRect(own[own[:, 2] < top + 0.004, :2].copy())
    if table - top > 0.2:  # it is in the hand, and the executor knows that
        return None
    item = SceneObject(name=label)
    item.size.x, item.size.y, item.size.z = *sides, table - top
    item.pose.position.x, item.pose.position.y, item.pose.position.z = x, y, table
    # Half a turn about a level axis, since the optical frame's z points down.
    turn, half = item.pose.orientation, math.radians(degrees) / 2
    turn.x, turn.y, turn.w = math.cos(half), math.sin(half), 0.0
    return item


if __name__ == "__main__":
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, rclpy.executors.ExternalShutdownException):
        rclpy.spin(HueFinder())
