"""Turns a camera's messages into a frame, and frames and pictures into messages."""

from __future__ import annotations

import array
from typing import Any

import numpy as np
import PIL.Image
from numpy.typing import NDArray
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from rtp_ros.perception.capture import messages
from rtp_ros.perception.capture.alignment import HOW_TO_ALIGN
from rtp_ros.perception.frame import Frame, Mount
from rtp_ros.support.errors import ErrorCode, TaskError


def unit_of(depth: Image, configured_m: float) -> float:
    """Returns the config's unit of depth if it has one, and otherwise that of the encoding."""
    return configured_m or (1.0 if depth.encoding == "32FC1" else 0.001)


def frame_from(
    colour: Image,
    depth: Image,
    info: CameraInfo,
    mount: Mount,
    colour_topic: str = "",
    unit_m: float = 0.0,
) -> Frame:
    """Decodes the camera's three messages. The topic tells whether the image is rectified."""
    rgb, values = messages.decode_colour(colour), messages.decode_depth(depth)
    if rgb.shape[:2] != values.shape:
        why = "the depth image is not aligned with the colour image: their sizes differ"
        raise TaskError(ErrorCode.PERCEPTION_FAULT, f"{why}. {HOW_TO_ALIGN}")
    depth_m = messages.in_metres(values, unit_of(depth, unit_m))
    return Frame(rgb, depth_m, messages.decode_intrinsics(info, rgb.shape, colour_topic), mount)


def messages_from(
    frame: Frame, header: Header, untidy: bool = False
) -> tuple[Image, Image, CameraInfo]:
    """Converts a frame to a colour image, a depth image and a camera info.

    `untidy` is as some drivers give them: `bgr8`, `32FC1` with NaN holes, and padded rows.
    """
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
    """Converts an RGB picture to an `rgb8` image message."""
    width, height = picture.size
    message = Image(header=header, height=height, width=width, encoding="rgb8", step=3 * width)
    message.data = array.array("B", picture.tobytes())
    return message
