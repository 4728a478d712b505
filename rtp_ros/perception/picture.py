"""The camera's image with what was found drawn on it: for rviz, reports and vision models."""

from __future__ import annotations

import io
import itertools
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from rtp_ros.domains.tabletop.state.scene import HAND, Pose, Scene
from rtp_ros.perception.frame import Frame

LONGEST_SIDE = 512
_OBJECT, _PLACE, _UNKNOWN, _INK = "#9dffb8", "#ffffff", "#ff5050", "#000000"
_LINE = 13

Box = tuple[float, float, float, float]


def annotated(frame: Frame, scene: Scene) -> Image.Image:
    """Returns a small copy of the image, with the objects boxed and the empty places named."""
    image = Image.fromarray(frame.rgb)
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.BILINEAR)
    draw, scale = ImageDraw.Draw(image), image.width / frame.rgb.shape[1]
    label = _Labels(draw, _LINE).add

    def pixels(pose: Pose, offsets: list[tuple[float, float, float]]) -> np.ndarray:
        points = [(*pose.to_base(x, y), pose.z + z) for x, y, z in offsets]
        return scale * frame.pixels(np.array(points))

    for item in scene.objects:
        if item.place != HAND:
            x, y, z = item.size
            offsets = itertools.product((-x / 2, x / 2), (-y / 2, y / 2), (0.0, z))
            corners = pixels(item.pose, list(offsets))
            (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0)
            draw.rectangle((left, top, right, bottom), outline=_OBJECT)
            label(item.name, (left + right) / 2, top, _OBJECT)
    for space in scene.compartments:
        if not scene.occupant(space.name):
            x, y = pixels(space.pose, [(0.0, 0.0, space.size.z)])[0]
            label(space.name, x, y + _LINE / 2, _PLACE)
    return image


def boxed(
    rgb: NDArray[np.uint8], named: Mapping[str, Box], unidentified: Sequence[Box]
) -> Image.Image:
    """Returns the whole image, with a labelled box around each thing."""
    image = Image.fromarray(rgb)
    draw, line = ImageDraw.Draw(image), max(_LINE, image.width // 60)
    labels = _Labels(draw, line)
    for box in unidentified:
        draw.rectangle(box, outline=_UNKNOWN, width=line // 8)
    for name, box in named.items():
        draw.rectangle(box, outline=_OBJECT, width=line // 8)
        labels.add(name, (box[0] + box[2]) / 2, max(box[1], line), _OBJECT)
    return image


class _Labels:
    def __init__(self, draw: ImageDraw.ImageDraw, line: int) -> None:
        self._draw, self._line, self._taken = draw, line, list[Box]()
        self._font = ImageFont.load_default(line - 2)

    def add(self, text: str, x: float, y: float, paper: str) -> None:
        """Draws a label at this position or, if that is taken, on the nearest free line."""
        half, taken = self._font.getlength(text) / 2 + 2, self._taken
        lines = (y + self._line * shift for shift in (0, -1, 1, -2, 2))
        boxes = [(x - half, line - self._line + 1, x + half, line) for line in lines]
        taken.append(next((b for b in boxes if not any(_meet(b, t) for t in taken)), boxes[0]))
        self._draw.rectangle(taken[-1], paper)
        self._draw.text((taken[-1][0] + 2, taken[-1][1] - 1), text, _INK, self._font)


def _meet(one: Box, other: Box) -> bool:
    return all(one[axis] < other[axis + 2] and other[axis] < one[axis + 2] for axis in (0, 1))


def jpeg(image: Image.Image) -> bytes:
    """Returns the image as the bytes of a JPEG file."""
    image.save(file := io.BytesIO(), "JPEG", quality=80)
    return file.getvalue()
