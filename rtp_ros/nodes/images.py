"""Image messages to arrays and back, without cv_bridge, which NumPy 2 breaks."""

from __future__ import annotations

import array
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from rtp_ros.core.errors import ErrorCode, TaskError
from rtp_ros.perception.frame import Frame, Intrinsics

_COLOUR = {"rgb8": ("u1", 3), "bgr8": ("u1", 3)}
_DEPTH = {"16UC1": ("u2", 1), "32FC1": ("f4", 1)}


def frame_from(colour: Image, depth: Image, info: CameraInfo) -> Frame:
    rgb, depth_m = _pixels(colour, _COLOUR), _pixels(depth, _DEPTH)[..., 0].astype(np.float32)
    if rgb.shape[:2] != depth_m.shape:
        raise _fault("the depth image is not aligned with the colour image: their sizes differ")
    if colour.encoding == "bgr8":
        rgb = rgb[..., ::-1]
    if depth.encoding == "16UC1":
        depth_m /= 1000
    intrinsics = Intrinsics(*(float(info.k[at]) for at in (0, 4, 2, 5)))
    return Frame(np.ascontiguousarray(rgb), depth_m, intrinsics)


def messages_from(frame: Frame, header: Header) -> tuple[Image, Image, CameraInfo]:
    (height, width), (fx, fy, cx, cy) = frame.depth_m.shape, frame.intrinsics
    common = {"header": header, "height": height, "width": width}

    def image(pixels: NDArray[Any], encoding: str) -> Image:
        message = Image(encoding=encoding, step=pixels.nbytes // height, **common)
        message.data = array.array("B", pixels.tobytes())  # any other type is checked byte by byte
        return message

    info = CameraInfo(
        distortion_model="plumb_bob",
        d=[0.0] * 5,
        k=[fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0],
        r=np.eye(3).ravel(),
        p=[fx, 0.0, cx, 0.0, 0.0, fy, cy, 0.0, 0.0, 0.0, 1.0, 0.0],
        **common,
    )
    millimetres = np.round(1000 * frame.depth_m).astype("<u2")
    return image(frame.rgb, "rgb8"), image(millimetres, "16UC1"), info


def _pixels(image: Image, layouts: dict[str, tuple[str, int]]) -> NDArray[Any]:
    if image.encoding not in layouts:
        raise _fault(f"an image is encoded as {image.encoding!r}, not {' or '.join(layouts)}")
    code, channels = layouts[image.encoding]
    kind = np.dtype((">" if image.is_bigendian else "<") + code)
    row_bytes = image.width * channels * kind.itemsize
    if image.step < row_bytes or len(image.data) != image.height * image.step or not image.data:
        raise _fault(f"a {image.width}x{image.height} image has {len(image.data)} bytes")
    rows = np.frombuffer(image.data, np.uint8).reshape(image.height, image.step)[:, :row_bytes]
    return np.ascontiguousarray(rows).view(kind).reshape(image.height, image.width, channels)


def _fault(message: str) -> TaskError:
    return TaskError(ErrorCode.PERCEPTION_FAULT, message)
