"""Image messages to arrays and back, without cv_bridge, which NumPy 2 breaks."""

from __future__ import annotations

import array
from typing import Any

import numpy as np
import PIL.Image
from numpy.typing import NDArray
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from rtp_ros.perception.frame import Frame, Intrinsics, Mount
from rtp_ros.support.errors import ErrorCode, TaskError

_COLOUR = {"rgb8": ("u1", 3), "bgr8": ("u1", 3), "rgba8": ("u1", 4), "bgra8": ("u1", 4)}
_DEPTH = {"16UC1": ("u2", 1), "mono16": ("u2", 1), "32FC1": ("f4", 1)}
_COEFFICIENTS = {"plumb_bob": (4, 5), "rational_polynomial": (8, 12, 14), "equidistant": (4,)}


def frame_from(colour: Image, depth: Image, info: CameraInfo, mount: Mount) -> Frame:
    rgb, depth_m = _pixels(colour, _COLOUR), _pixels(depth, _DEPTH)[..., 0].astype(np.float32)
    if rgb.shape[:2] != depth_m.shape:
        raise _fault("the depth image is not aligned with the colour image: their sizes differ")
    rgb = rgb[..., 2::-1] if colour.encoding.startswith("bgr") else rgb[..., :3]
    if depth.encoding != "32FC1":
        depth_m /= 1000
    return Frame(np.ascontiguousarray(rgb), depth_m, _intrinsics(info, colour), mount)


def messages_from(
    frame: Frame, header: Header, untidy: bool = False
) -> tuple[Image, Image, CameraInfo]:
    """`untidy` is as some drivers give them: `bgr8`, `32FC1` with NaN holes, and padded rows."""
    (height, width), (fx, fy, cx, cy, distortion, _) = frame.depth_m.shape, frame.intrinsics
    common = {"header": header, "height": height, "width": width}

    def image(pixels: NDArray[Any], encoding: str) -> Image:
        rows = np.ascontiguousarray(pixels).reshape(height, -1).view(np.uint8)
        rows = np.pad(rows, ((0, 0), (0, 12))) if untidy else rows
        message = Image(encoding=encoding, step=rows.shape[1], **common)
        message.data = array.array("B", rows.tobytes())  # any other type is checked byte by byte
        return message

    info = CameraInfo(
        distortion_model="plumb_bob",
        d=list(distortion or [0.0] * 5),
        k=[fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0],
        r=np.eye(3).ravel(),
        p=[fx, 0.0, cx, 0.0, 0.0, fy, cy, 0.0, 0.0, 0.0, 1.0, 0.0],
        **common,
    )
    if untidy:
        metres = np.where(frame.depth_m > 0, frame.depth_m, np.nan).astype("<f4")
        return image(frame.rgb[..., ::-1], "bgr8"), image(metres, "32FC1"), info
    millimetres = np.round(1000 * frame.depth_m).astype("<u2")
    return image(frame.rgb, "rgb8"), image(millimetres, "16UC1"), info


def image_message(picture: PIL.Image.Image, header: Header) -> Image:
    width, height = picture.size
    message = Image(header=header, height=height, width=width, encoding="rgb8", step=3 * width)
    message.data = array.array("B", picture.tobytes())
    return message


def _intrinsics(info: CameraInfo, image: Image) -> Intrinsics:
    fx, fy, cx, cy = (float(info.k[at]) for at in (0, 4, 2, 5))
    if not (fx > 0 and fy > 0 and np.isfinite([*info.k, *info.d]).all()):
        raise _fault("the camera's info has no focal length: the camera is not calibrated")
    if (info.width, info.height) != (image.width, image.height):
        sizes = f"{info.width}x{info.height}, and the images are {image.width}x{image.height}"
        raise _fault(f"the camera's info is for {sizes}")
    model, fisheye = info.distortion_model, info.distortion_model == "equidistant"
    if not (any(info.d) or fisheye):
        return Intrinsics(fx, fy, cx, cy)
    if len(info.d) not in _COEFFICIENTS.get(model, ()):
        known = ", ".join(_COEFFICIENTS)
        raise _fault(f"the lens model {model!r} with {len(info.d)} numbers is not one of {known}")
    return Intrinsics(fx, fy, cx, cy, tuple(info.d), fisheye)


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
