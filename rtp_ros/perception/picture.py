"""The camera's image with what was found drawn on it: for rviz, reports and vision models."""

from __future__ import annotations

import io
import itertools

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from rtp_ros.core.scene import HAND, Pose, Scene
from rtp_ros.perception.frame import Frame

LONGEST_SIDE = 512
_OBJECT, _PLACE, _SHADOW = "#7dffa0", "#ffffff", "#000000"


def annotated(frame: Frame, scene: Scene) -> Image.Image:
    image = Image.fromarray(frame.rgb)
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.BILINEAR)
    draw, scale = ImageDraw.Draw(image), image.width / frame.rgb.shape[1]
    style = {"font": ImageFont.load_default(11), "stroke_width": 1, "stroke_fill": _SHADOW}

    def pixels(pose: Pose, offsets: list[tuple[float, float, float]]) -> np.ndarray:
        points = [(*pose.to_base(x, y), pose.z + z) for x, y, z in offsets]
        return scale * frame.pixels(np.array(points))

    for space in scene.compartments:
        x, y = pixels(space.pose, [(0.0, 0.0, space.size.z)])[0]
        draw.text((x, y), space.name, _PLACE, anchor="mm", **style)  # type: ignore[arg-type]
    for item in scene.objects:
        if item.place != HAND:
            x, y, z = item.size
            corners = pixels(
                item.pose, list(itertools.product((-x / 2, x / 2), (-y / 2, y / 2), (0.0, z)))
            )
            (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0)
            draw.rectangle((left, top, right, bottom), outline=_OBJECT)
            draw.text(((left + right) / 2, top), item.name, _OBJECT, anchor="md", **style)  # type: ignore[arg-type]
    return image


def jpeg(image: Image.Image) -> bytes:
    image.save(file := io.BytesIO(), "JPEG", quality=80)
    return file.getvalue()
