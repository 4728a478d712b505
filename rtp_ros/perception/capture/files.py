"""Reads a colour and a depth image from two files."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from rtp_ros.perception.capture.alignment import measure_alignment
from rtp_ros.perception.capture.checks import Capture
from rtp_ros.perception.capture.messages import default_unit_m, in_metres
from rtp_ros.perception.frame import Intrinsics
from rtp_ros.support.errors import UsageError

_NPY = b"\x93NUMPY"
_DEPTH_FORMS = "Save the camera's own values, as a 16-bit PNG in millimetres or a .npy in metres."


def read_files(
    colour_file: Path, depth_file: Path, intrinsics: Intrinsics, unit_m: float | None = None
) -> Capture:
    """Reads the pair. Without a unit, whole numbers are millimetres and others are metres."""
    colour, depth = _stored_pixels(colour_file), _stored_pixels(depth_file)
    if _is_depth(colour):
        if not _is_depth(depth):
            why = f"{colour_file} holds depth, and {depth_file} colours"
            raise UsageError(f"the arguments are swapped: {why}. Give the colour image first.")
        raise UsageError(f"{colour_file} holds depth, but the first file must be the colour image")
    if not _is_depth(depth):
        if _is_grey(depth):
            raise UsageError(f"{depth_file} has 8 bits a pixel, too few for depth. {_DEPTH_FORMS}")
        raise UsageError(f"{depth_file} holds colours, as colourised depth does. {_DEPTH_FORMS}")
    unit_m = unit_m or default_unit_m(depth)
    depth_m = in_metres(depth[..., 0], unit_m)
    return Capture(_turned_like(depth_m, _colour_views(colour_file)), depth_m, intrinsics, unit_m)


def _stored_pixels(file: Path) -> NDArray[Any]:
    """Returns rows, columns and channels, with all their bits and whatever EXIF says."""
    try:
        if _is_array(file):
            pixels = np.load(file, allow_pickle=False).squeeze()
        else:
            pixels = cv2.imdecode(np.fromfile(file, np.uint8), cv2.IMREAD_UNCHANGED)
    except OSError as error:
        raise UsageError(f"{file}: {error.strerror or error}") from error
    except (ValueError, EOFError, cv2.error):
        pixels = None
    if pixels is None:
        raise UsageError(f"{file} is damaged, or is no PNG, JPEG, TIFF or .npy file of numbers")
    is_image = pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] in (3, 4))
    if not is_image or not pixels.size or pixels.dtype.kind not in "iuf":
        raise UsageError(f"{file} holds {pixels.dtype} of the shape {pixels.shape}, not one image")
    return np.atleast_3d(pixels)


def _is_array(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(len(_NPY)) == _NPY


def _is_grey(pixels: NDArray[Any]) -> bool:
    channels = np.moveaxis(pixels[..., :3], 2, 0)
    return all(np.array_equal(channels[0], other, equal_nan=True) for other in channels[1:])


def _is_depth(pixels: NDArray[Any]) -> bool:
    return pixels.itemsize > 1 and _is_grey(pixels)


def _colour_views(file: Path) -> list[NDArray[np.uint8]]:
    """Returns the image as a viewer shows it, and also as it is stored if EXIF turns it."""
    try:
        if _is_array(file):
            if (pixels := np.load(file).squeeze()).dtype != np.uint8:
                raise UsageError(f"{file} holds {pixels.dtype}; a colour array must be uint8 RGB")
            return [np.array(Image.fromarray(pixels).convert("RGB"))]
        with Image.open(file) as image:
            shown, stored = (
                np.array(i.convert("RGB")) for i in (ImageOps.exif_transpose(image), image)
            )
    except (OSError, Image.DecompressionBombError) as error:
        raise UsageError(f"{file} cannot be read as a colour image: {error}") from error
    return [shown] if np.array_equal(shown, stored) else [shown, stored]


def _turned_like(depth_m: NDArray[np.float32], views: list[NDArray[np.uint8]]) -> NDArray[np.uint8]:
    """Chooses the view that fits the depth image, which may have been saved either way up."""
    fitting = [rgb for rgb in views if rgb.shape[:2] == depth_m.shape] or views[:1]
    if len(fitting) == 1:
        return fitting[0]
    return max(fitting, key=lambda rgb: measure_alignment(rgb, depth_m).match_as_given)
