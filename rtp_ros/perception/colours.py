"""Colour words for pixels."""

from __future__ import annotations

import cv2
import numpy as np
from numpy.typing import NDArray

_HUES_DEG = (
    (15, "red"), (42, "orange"), (75, "yellow"), (160, "green"), (200, "cyan"),
    (255, "blue"), (300, "purple"), (345, "pink"), (361, "red"),
)  # fmt: skip
_FAINT = 0.2
_COLOURED_SHARE = 0.25


def name_colour(rgb: NDArray[np.uint8], gain: float = 1.0) -> str:
    """Returns a colour word from the commonest hue and the brightness of its best-lit part.

    A lid or a cap of another colour does not count.
    """
    kinds, (_, saturation, value) = families(rgb), _hsv(rgb)
    coloured = kinds < len(_HUES_DEG)
    kind = np.bincount(kinds[coloured]).argmax() if coloured.mean() > _COLOURED_SHARE else None
    own = ~coloured if kind is None else kinds == kind
    brightness = gain * np.percentile(value[own], 85)
    if kind is None:
        return "black" if brightness < 0.25 else "white" if brightness > 0.72 else "grey"
    name = _HUES_DEG[kind][1]
    if name == "orange" and brightness < 0.65:
        return "brown"
    return "pink" if name == "red" and np.median(saturation[own]) < 0.55 else name


def families(rgb: NDArray[np.uint8]) -> NDArray[np.intp]:
    """Returns each pixel's hue bin, which shade does not change. Greys have a bin of their own."""
    hue, saturation, value = _hsv(rgb)
    kinds = np.searchsorted([bound for bound, _ in _HUES_DEG], hue, "right") % (len(_HUES_DEG) - 1)
    return np.where((saturation < _FAINT) | (value * saturation < 0.07), len(_HUES_DEG), kinds)


def _hsv(rgb: NDArray[np.uint8]) -> NDArray[np.float32]:
    return np.asarray(cv2.cvtColor(rgb[None].astype(np.float32) / 255, cv2.COLOR_RGB2HSV)[0].T)
