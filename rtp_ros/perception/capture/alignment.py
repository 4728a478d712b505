"""Tells from a colour and a depth image alone whether they are aligned.

Where depth jumps, colour mostly has an edge of the same direction. A depth image from another lens
is roughly a scaled and shifted copy of the aligned one, so its jumps meet colour edges much better
once that is undone. Directions are coded as doubled angles, so that random texture scores zero.
"""

from __future__ import annotations

import enum
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.float32]

HOW_TO_ALIGN = (
    "Use the depth that the driver aligns to colour: RealSense's `align_depth.enable:=true`, "
    "Orbbec's `depth_registration:=true`, or depth_image_proc's `register`."
)

_WIDTH = 320
"""Images are compared at this size, to which the constants in pixels refer."""
_SCALES = 1.025 ** np.arange(-24, 25)
_MOST_SHIFT, _SLACK, _BLUR = 32, 3.0, 1.3
_JUMP_SHARE, _NOISE_SIGMAS = 0.015, 8.0
"""A jump is at least this share of the range, and this many times the usual step."""
_FEWEST_JUMPS, _LEAST_IN_VIEW = 24, 0.35
_HALF_CONTRAST = 25.0
_SQUARE = np.ones((3, 3), np.uint8)
_LEAST_MATCH, _CLEARLY_BETTER = 0.2, 2.0


class Verdict(enum.Enum):
    """Whether depth is aligned with colour, as far as the two images can tell."""

    ALIGNED = enum.auto()
    UNALIGNED = enum.auto()
    UNKNOWN = enum.auto()


@dataclass(frozen=True)
class Alignment:
    """The scale about the image's centre, and the shift, that best lay depth on colour."""

    scale: float = 1.0
    shift_px: tuple[float, float] = (0.0, 0.0)
    match: float = 0.0
    """How well the edges then meet, from 0 to 1."""
    match_as_given: float = 0.0
    is_far: bool = False
    """Whether that moves the edges by more than a sensor blurs them."""

    @property
    def verdict(self) -> Verdict:
        """The verdict, which is `UNKNOWN` unless the edges match well in one place."""
        if self.match < _LEAST_MATCH:
            return Verdict.UNKNOWN
        if not self.is_far:
            return Verdict.ALIGNED
        clear = self.match > _CLEARLY_BETTER * self.match_as_given
        return Verdict.UNALIGNED if clear else Verdict.UNKNOWN

    def describe(self) -> str:
        """Says what is wrong with images that are unaligned."""
        x, y = self.shift_px
        scaled = f"scaled by {self.scale:.2f} and " if abs(self.scale - 1) > 0.03 else ""
        return f"its edges meet the colour's only when {scaled}moved by {x:.0f}, {y:.0f} pixels"


def measure_alignment(rgb: NDArray[np.uint8], depth_m: Pixels) -> Alignment:
    """Searches scales and shifts for the best match of two images of one size."""
    height, width = depth_m.shape
    shrink = min(1.0, _WIDTH / max(width, height))
    size = max(1, round(width * shrink)), max(1, round(height * shrink))
    spots, directions = _depth_jumps(
        cv2.resize(depth_m, size, interpolation=cv2.INTER_NEAREST_EXACT)
    )
    if len(spots) < _FEWEST_JUMPS:
        return Alignment()
    edges = _colour_edges(cv2.resize(rgb, size, interpolation=cv2.INTER_AREA))
    edges = np.pad(edges, ((_MOST_SHIFT,) * 2, (_MOST_SHIFT,) * 2, (0, 0)))
    offsets, centre = spots - (np.array(size) - 1) / 2, (np.array(size) - 1) / 2

    def best_among(scales: NDArray[np.floating[Any]]) -> Alignment:
        matches = np.array(
            [_matches(edges, centre + s * offsets, directions, size) for s in scales]
        )
        at, row, column = np.unravel_index(matches.argmax(), matches.shape)
        scale, shift = float(scales[at]), np.array([column, row]) - _MOST_SHIFT
        moved = np.linalg.norm((scale - 1) * offsets + shift, axis=1)
        near = slice(_MOST_SHIFT - 1, _MOST_SHIFT + 2)
        return Alignment(
            scale,
            (float(shift[0] / shrink), float(shift[1] / shrink)),
            float(matches.max()),
            float(matches[len(scales) // 2, near, near].max()),
            bool(np.median(moved) > _SLACK),
        )

    # Most images match as they are, which spares nine tenths of the time.
    unscaled = best_among(np.ones(1))
    return unscaled if unscaled.verdict == Verdict.ALIGNED else best_among(_SCALES)


def _matches(
    edges: Pixels, spots: NDArray[np.float64], directions: Pixels, size: tuple[int, int]
) -> Pixels:
    """Returns the mean agreement of the jumps with the edges, for every shift."""
    pixels = np.round(spots).astype(int)
    in_view = ((pixels >= 0) & (pixels < size)).all(axis=1)
    jumps = np.zeros((size[1], size[0], 2), np.float32)
    np.add.at(jumps, (pixels[in_view, 1], pixels[in_view, 0]), directions[in_view])
    count = max(int(in_view.sum()), _LEAST_IN_VIEW * len(spots), _FEWEST_JUMPS)
    return np.asarray(cv2.matchTemplate(edges, jumps, cv2.TM_CCORR) / count, np.float32)


def _colour_edges(rgb: NDArray[Any]) -> Pixels:
    """Returns each pixel's edge direction. Its length saturates, so faint edges count too."""
    smooth = cv2.GaussianBlur(rgb.astype(np.float32), (0, 0), 0.7)
    dx, dy = (cv2.Sobel(smooth, cv2.CV_32F, *order, scale=0.25) for order in ((1, 0), (0, 1)))
    doubled = np.dstack([(dx * dx - dy * dy).sum(axis=2), (2 * dx * dy).sum(axis=2)])
    energy = (dx * dx + dy * dy).sum(axis=2, keepdims=True)
    return np.asarray(cv2.GaussianBlur(doubled / (energy + _HALF_CONTRAST**2), (0, 0), _BLUR))


def _depth_jumps(depth_m: NDArray[Any]) -> tuple[NDArray[np.int_], Pixels]:
    """Returns the column and row of each pixel at which depth jumps, and the jump's direction."""
    valid = np.isfinite(depth_m) & (depth_m > 0)
    log_depth: NDArray[Any] = np.log(np.where(valid, depth_m, 1e-3)).astype(np.float32)
    for _ in range(4):  # fill the depth shadow beside a thing from what lies behind it
        log_depth = np.where(valid, log_depth, cv2.dilate(log_depth, _SQUARE))
        valid = cv2.dilate(valid.astype(np.uint8), _SQUARE) > 0
    log_depth = cv2.medianBlur(log_depth, 3)
    dx, dy = (cv2.Sobel(log_depth, cv2.CV_32F, *order, scale=0.25) for order in ((1, 0), (0, 1)))
    valid = cv2.erode(valid.astype(np.uint8), _SQUARE, iterations=2, borderValue=0) > 0
    if not valid.any():
        return np.empty((0, 2), int), np.empty((0, 2), np.float32)
    least = max(_JUMP_SHARE, _NOISE_SIGMAS / 2 * float(np.median(np.hypot(dx, dy)[valid])))
    across, down = (np.clip(100 * d / least, -3e4, 3e4).astype(np.int16) for d in (dx, dy))
    rows, columns = np.nonzero((cv2.Canny(across, down, 100, 100, L2gradient=True) > 0) & valid)
    angles = 2 * np.arctan2(dy[rows, columns], dx[rows, columns])
    return np.c_[columns, rows], np.c_[np.cos(angles), np.sin(angles)]
