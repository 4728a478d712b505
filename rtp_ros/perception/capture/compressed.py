"""Decodes what image_transport's `compressed` and `compressedDepth` plug-ins publish."""

from __future__ import annotations

import struct
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from rtp_ros.support.errors import ErrorCode, TaskError

_DEPTH_HEADER = struct.Struct("<iff")
"""A format number, and the two terms by which metres became 16-bit inverse depth."""
_RVL_HEADER = struct.Struct("<II")
_MOST_PIXELS = 50_000_000
_PNG = b"\x89PNG"


def decode_colour(format: str, data: bytes) -> NDArray[np.uint8]:
    """Returns RGB pixels. `format` is such as "rgb8; jpeg compressed bgr8", or just "jpeg"."""
    pixels = _decoded(format, data)
    if pixels.dtype != np.uint8:
        raise _fault(f"an image compressed as {format!r} is no 8-bit colour image")
    if pixels.ndim == 2:
        return np.dstack([pixels] * 3)
    is_rgb = "compressed rgb" in format
    return np.ascontiguousarray(pixels[..., :3] if is_rgb else pixels[..., 2::-1])


def decode_depth(format: str, data: bytes) -> NDArray[Any]:
    """Returns millimetres or metres. `format` is such as "32FC1; compressedDepth png"."""
    if "compressedDepth" not in format or data.startswith(_PNG):
        return _checked(format, _decoded(format, data))
    body = data[_DEPTH_HEADER.size :]
    values = _checked(format, _from_rvl(body) if "rvl" in format else _decoded(format, body))
    if not format.startswith("32FC1"):
        return values
    _, scale, offset = _DEPTH_HEADER.unpack_from(data)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(values > 0, scale / (values.astype(np.float32) - offset), np.nan)


def _decoded(format: str, data: bytes) -> NDArray[Any]:
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED) if data else None
    if pixels is None:
        raise _fault(f"an image compressed as {format!r} is no JPEG, PNG or TIFF that can be read")
    return pixels


def _checked(format: str, values: NDArray[Any]) -> NDArray[Any]:
    if values.ndim != 2 or values.dtype == np.uint8:
        why = "has 8 bits or colours, and so no depth; record the raw or the compressedDepth topic"
        raise _fault(f"an image compressed as {format!r} {why}")
    return values


def _from_rvl(data: bytes) -> NDArray[np.uint16]:
    """Undoes RVL (Wilson, 2017): runs of zeros alternate with runs of differences."""
    damaged = _fault("an RVL depth image is damaged")
    if len(data) <= _RVL_HEADER.size or len(data) % 4:
        raise damaged
    width, height = _RVL_HEADER.unpack_from(data)
    if not 0 < width * height <= _MOST_PIXELS:
        raise damaged
    numbers = _rvl_numbers(data[_RVL_HEADER.size :])
    is_read, is_difference = np.zeros(width * height, bool), np.zeros(len(numbers), bool)
    pixel = at = 0
    while pixel < len(is_read):
        if at + 2 > len(numbers):
            raise damaged
        zeros, readings = int(numbers[at]), int(numbers[at + 1])
        is_read[pixel + zeros : pixel + zeros + readings] = True
        is_difference[at + 2 : at + 2 + readings] = True
        pixel, at = pixel + zeros + readings, at + 2 + readings
    if pixel > len(is_read) or at > len(numbers):
        raise damaged
    zigzag, depth = numbers[is_difference], np.zeros(len(is_read), np.uint16)
    depth[is_read] = np.cumsum((zigzag >> 1) ^ -(zigzag & 1))
    return depth.reshape(height, width)


def _rvl_numbers(data: bytes) -> NDArray[np.int64]:
    """Decodes RVL's numbers. Each nibble has three bits, lowest first, and a flag for more."""
    words = np.frombuffer(data, "<u4").astype(np.int64)
    nibbles = ((words[:, None] >> np.arange(28, -4, -4)) & 15).ravel()
    is_first = np.r_[True, nibbles[:-1] < 8]
    starts = np.flatnonzero(is_first)
    place = np.minimum(np.arange(len(nibbles)) - starts[np.cumsum(is_first) - 1], 10)
    return np.add.reduceat((nibbles & 7) << (3 * place), starts)


def _fault(message: str) -> TaskError:
    return TaskError(ErrorCode.PERCEPTION_FAULT, message)
