"""Decodes `sensor_msgs` images and camera infos, whether rclpy or a bag reader made them.

This does without cv_bridge, which NumPy 2 breaks.
"""

from __future__ import annotations

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from rtp_ros.perception.capture import compressed
from rtp_ros.perception.frame import Intrinsics
from rtp_ros.support.errors import ErrorCode, TaskError

_COLOUR = {
    "rgb8": (3, None),
    "bgr8": (3, cv2.COLOR_BGR2RGB),
    "rgba8": (4, cv2.COLOR_RGBA2RGB),
    "bgra8": (4, cv2.COLOR_BGRA2RGB),
    "mono8": (1, cv2.COLOR_GRAY2RGB),
    "yuv422": (2, cv2.COLOR_YUV2RGB_UYVY),
    "uyvy": (2, cv2.COLOR_YUV2RGB_UYVY),
    "yuv422_yuy2": (2, cv2.COLOR_YUV2RGB_YUY2),
    "yuyv": (2, cv2.COLOR_YUV2RGB_YUY2),
}
"""For each encoding: the bytes in a pixel, and the conversion to RGB."""
_DEPTH = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4"}
_PINHOLE_COUNTS = (4, 5, 8, 12, 14)
"""OpenCV tells the model by the count, and Orbbec's driver calls eight numbers `plumb_bob`."""
_COEFFICIENTS = {
    "plumb_bob": _PINHOLE_COUNTS,
    "rational_polynomial": _PINHOLE_COUNTS,
    "equidistant": (4,),
}


def decode_colour(image: Any) -> NDArray[np.uint8]:
    """Returns the RGB pixels of an `Image` or a `CompressedImage`."""
    if hasattr(image, "format"):
        return compressed.decode_colour(image.format, bytes(image.data))
    channels, conversion = _layout(image, _COLOUR)
    if channels == 2 and image.width % 2:
        raise _fault(f"a {image.encoding} image cannot be {image.width} pixels wide")
    pixels = _pixels(image, "u1", channels)
    return pixels if conversion is None else np.asarray(cv2.cvtColor(pixels, conversion), np.uint8)


def decode_depth(image: Any) -> NDArray[Any]:
    """Returns the values of an `Image` or a `CompressedImage`, in the unit that they came in."""
    if hasattr(image, "format"):
        return compressed.decode_depth(image.format, bytes(image.data))
    return _pixels(image, _layout(image, _DEPTH), 1)[..., 0]


def default_unit_m(depth: NDArray[Any]) -> float:
    """Takes whole numbers for millimetres and others for metres, as REP 118 does."""
    return 1.0 if depth.dtype.kind == "f" else 0.001


def in_metres(depth: NDArray[Any], unit_m: float) -> NDArray[np.float32]:
    """Scales depth, and sets it to zero where there is no reading."""
    with np.errstate(over="ignore"):
        metres = (depth.astype(np.float64) * unit_m).astype(np.float32)
    is_read = np.isfinite(metres) & (metres > 0)
    if depth.dtype.kind != "f":
        is_read &= depth != np.iinfo(np.uint16).max  # some sensors' mark for "too far"
    return np.where(is_read, metres, np.float32(0))


def decode_intrinsics(info: Any, shape: tuple[int, ...], image_topic: str = "") -> Intrinsics:
    """Returns the lens of an image with that many rows and columns.

    A rectified image shares the `CameraInfo` of the raw one, but is described by its projection
    matrix. Only the topic's name tells which of the two an image is.
    """
    fx, fy, cx, cy = (float(info.k[at]) for at in (0, 4, 2, 5))
    if not (fx > 0 and fy > 0 and np.isfinite([*info.k, *info.d]).all()):
        raise _fault("the camera's info has no focal length: the camera is not calibrated")
    if (info.height, info.width) != shape[:2]:
        sizes = f"{info.width}x{info.height}, and the images are {shape[1]}x{shape[0]}"
        raise _fault(f"the camera's info is for {sizes}")
    if "image_rect" in image_topic and info.p[0] > 0 and info.p[5] > 0:
        return Intrinsics(float(info.p[0]), float(info.p[5]), float(info.p[2]), float(info.p[6]))
    model, fisheye = info.distortion_model, info.distortion_model == "equidistant"
    if not (any(info.d) or fisheye):
        return Intrinsics(fx, fy, cx, cy)
    if len(info.d) not in _COEFFICIENTS.get(model, ()):
        known = ", ".join(_COEFFICIENTS)
        raise _fault(f"the lens model {model!r} with {len(info.d)} numbers is not one of {known}")
    return Intrinsics(fx, fy, cx, cy, tuple(map(float, info.d)), fisheye)


def frame_id(message: Any) -> str:
    """Returns the frame in a message's header, without the leading slash of ROS 1."""
    return str(message.header.frame_id).lstrip("/")


def differing_frames(colour: Any, depth: Any) -> str:
    """Says so if two images name different optical frames, as unaligned ones do."""
    own, other = frame_id(depth), frame_id(colour)
    differ = own and other and own != other
    return f"it is in the frame {own!r}, and the colour image in {other!r}" if differ else ""


def _layout(image: Any, layouts: dict[str, Any]) -> Any:
    if image.encoding not in layouts:
        raise _fault(f"an image is encoded as {image.encoding!r}, not {' or '.join(layouts)}")
    return layouts[image.encoding]


def _pixels(image: Any, code: str, channels: int) -> NDArray[Any]:
    kind = np.dtype((">" if image.is_bigendian else "<") + code)
    row_bytes, length = image.width * channels * kind.itemsize, len(image.data)
    if not 0 < row_bytes <= image.step or not 0 < length == image.height * image.step:
        raise _fault(f"a {image.width}x{image.height} image has {length} bytes")
    rows = np.frombuffer(image.data, np.uint8).reshape(image.height, image.step)[:, :row_bytes]
    return rows.copy().view(kind).reshape(image.height, image.width, channels)


def _fault(message: str) -> TaskError:
    return TaskError(ErrorCode.PERCEPTION_FAULT, message)
