"""A recorded pair of images, and the mistakes that would make measuring from it meaningless."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rtp_ros.perception.capture.alignment import HOW_TO_ALIGN, Verdict, measure_alignment
from rtp_ros.perception.frame import Intrinsics
from rtp_ros.support.errors import UsageError

_FEWEST_PIXELS, _FEWEST_READINGS = 32, 0.05
_NEAREST_M, _FARTHEST_M = 0.15, 2.5
_TABLE_M = 0.9
"""A usual range, by which the true unit is guessed."""
UNITS_M = {
    "metres": 1.0,
    "centimetres": 0.01,
    "millimetres": 0.001,
    "quarters of a millimetre": 0.00025,
    "tenths of a millimetre": 0.0001,
}
_OFF_CENTRE, _MOST_ASPECT, _VIEW_DEG = 0.1, 1.25, (12, 140)


@dataclass(frozen=True)
class Capture:
    """One moment of an RGB-D camera whose pose is not known."""

    rgb: NDArray[np.uint8]
    depth_m: NDArray[np.float32]
    """Zero where there is no reading."""
    intrinsics: Intrinsics
    unit_m: float
    """What one unit of the recorded depth was taken for."""
    origin: str = ""
    """What was chosen from a bag, as a sentence."""
    unaligned: str = ""
    """What the messages' headers say against depth being aligned."""


def check_usable(capture: Capture) -> None:
    """Refuses images from which nothing could be measured."""
    colour, depth = capture.rgb.shape[:2], capture.depth_m.shape
    if colour != depth:
        sizes = f"the colour image is {_size(colour)}, and the depth image {_size(depth)}"
        if colour == depth[::-1]:
            raise UsageError(f"their sizes differ: {sizes}. One of them is turned on its side.")
        raise UsageError(f"their sizes differ: {sizes}, so depth is not aligned. {HOW_TO_ALIGN}")
    if min(depth) < _FEWEST_PIXELS:
        raise UsageError(f"the images are {_size(depth)}, which is too small to show a table")
    if (share := float((capture.depth_m > 0).mean())) < _FEWEST_READINGS:
        remedy = "Is the table within the camera's range? Depth must be positive."
        raise UsageError(f"only {share:.0%} of the depth image has readings. {remedy}")


def doubts(capture: Capture) -> Iterator[str]:
    """Yields what is very likely a mistake, though an unusual camera might explain it."""
    yield from _unit_doubts(capture)
    yield from _lens_doubts(capture.intrinsics, capture.depth_m.shape)
    why = capture.unaligned
    if not why:
        alignment = measure_alignment(capture.rgb, capture.depth_m)
        why = alignment.describe() if alignment.verdict == Verdict.UNALIGNED else ""
    if why:
        yield f"depth is not aligned with colour: {why}. {HOW_TO_ALIGN}"


def _unit_doubts(capture: Capture) -> Iterator[str]:
    near_m, median_m = np.percentile(capture.depth_m[capture.depth_m > 0], [10, 50]).tolist()
    if near_m < _FARTHEST_M and median_m > _NEAREST_M:
        return
    median = median_m / capture.unit_m
    taken = next((n for n, m in UNITS_M.items() if m == capture.unit_m), f"{capture.unit_m:g} m")
    others = [name for name in UNITS_M if name != taken]
    guess = min(others, key=lambda name: abs(math.log(median * UNITS_M[name] / _TABLE_M)))
    yield (
        f"depth seems to be in the wrong unit: read as {taken}, the scene is {median_m:.3g} m "
        f"away, and a table should be at {_NEAREST_M:g} to {_FARTHEST_M:g} m. If it is in {guess}, "
        f"add --depth-unit {UNITS_M[guess]:g}. Depth that was stretched for viewing has no unit."
    )


def _lens_doubts(lens: Intrinsics, shape: tuple[int, ...]) -> Iterator[str]:
    (height, width), start = shape, f"the intrinsics do not fit a {_size(shape)} image"
    view_deg = math.degrees(2 * math.atan(max(shape) / 2 / lens.fx))
    if not 1 / _MOST_ASPECT < lens.fx / lens.fy < _MOST_ASPECT:
        yield f"{start}: FX is {lens.fx:g} and FY is {lens.fy:g}. The order is FX,FY,CX,CY."
    elif not _VIEW_DEG[0] < view_deg < _VIEW_DEG[1]:
        yield f"{start}: FX {lens.fx:g} means a view of {view_deg:.0f} degrees. Give it in pixels."
    elif max(abs(lens.cx / width - 0.5), abs(lens.cy / height - 0.5)) > _OFF_CENTRE:
        yield (
            f"{start}: CX,CY is {lens.cx:g},{lens.cy:g}, the centre of an image of about "
            f"{2 * lens.cx:.0f}x{2 * lens.cy:.0f}. Give those of the colour image at this size."
        )


def _size(shape: tuple[int, ...]) -> str:
    return f"{shape[1]}x{shape[0]}"
