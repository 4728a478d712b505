"""An owner's own perception: finds things by hue, under a camera that looks straight down.

    ./rtp exec python examples/publish_scene.py --ros-args -r __ns:=/rtp
        -r colour:=TOPIC -r depth:=TOPIC -r info:=TOPIC

It takes rectified `rgb8` and `16UC1` images. Set `perception: {source: topic}` in the cell's
config. Only name, pose and size are needed; the pose may be in any frame that TF knows, so long as
its z axis points up.
"""

import contextlib
import math

import cv2
import numpy as np
import rclpy
from rclpy.node import Node
from rtp_ros.msg import Scene, SceneObject
from sensor_msgs.msg import CameraInfo, Image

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
            points, hsv = points_of(depth, self._info), hsv_of(self._colour)
            # The stamp must be that of the older image, so that a stale scene is known for one.
            older = min(
                self._colour, depth, key=lambda i: (i.header.stamp.sec, i.header.stamp.nanosec)
            )
            found = [find(points, hsv, label, hue) for label, hue in HUES.items()]
            self._scenes.publish(Scene(header=older.header, objects=[o for o in found if o]))


def hsv_of(colour: Image) -> np.ndarray:
    rgb = np.frombuffer(colour.data, np.uint8).reshape(colour.height, colour.width, 3)
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV).astype(int)


def points_of(depth: Image, info: CameraInfo) -> np.ndarray:
    """In the camera's frame, and NaN where there is no reading."""
    millimetres = np.frombuffer(depth.data, np.uint16).reshape(depth.height, depth.width)
    z = cv2.medianBlur(millimetres, 3).astype(np.float32) / 1000
    z[z == 0] = np.nan
    (rows, columns), (fx, fy, cx, cy) = np.indices(z.shape), info.k[[0, 4, 2, 5]]
    return np.dstack([z * (columns - cx) / fx, z * (rows - cy) / fy, z]).astype(np.float32)


def find(points: np.ndarray, hsv: np.ndarray, label: str, hue: int) -> SceneObject | None:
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
