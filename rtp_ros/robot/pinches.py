"""Finds and ranks antipodal grasps on a height map.

The map is cut at several heights of the fingertips. From points on each cut's outline, a line
runs inwards along the normal to where it comes out again. The two ends are a pinch if their faces
oppose each other, the fingers have room beside them, and the palm clears what is above.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from rtp_ros.robot.drivers import Array
from rtp_ros.robot.fingers import HandShape
from rtp_ros.robot.height_map import CELL_M, HeightMap, Places

LEAST_GAP_M = 0.003
LOWEST_TOOL_M = 0.013
_DEPTHS_M = (0.006, 0.016, 0.025, 0.033, *np.arange(0.042, 0.3, 0.01).tolist())
"""Of the tool, below the object's top."""
_MARGIN_M, _ROOMY_M = 0.002, 0.012
_LEAST_OVERLAP_M, _FACE_M = 0.003, 0.012
_PAD_HEIGHT_M = 0.02
_MOST_SKEW, _MOST_TAPER = 0.45, 1.0
"""In radians, and as a slope that both faces share. With more, the object is squeezed out."""
_LEVER_M = 0.04
"""Holding a thing this far from its centre of mass is as bad as the worst skew."""
_RIM_M = 0.012
_WALL_DEEPER_M = 0.005
"""A thin wall that meets only the tips of the pads turns out of them."""
_NORMAL_CELLS = 2.0
_STARTS, _MOST_ALIKE, _MOST = 96, 8, 32


class Pinch(NamedTuple):
    """Two opposed faces, in the object's own frame."""

    middle: complex
    across: complex
    """The unit direction in which the fingers travel."""
    tool_z: float
    width_m: float
    room_m: float
    """The widest gap that the fingers can keep from the faces."""
    flaw: float
    """0 for parallel, upright faces at the centre of mass, and 1 for each thing that is far off."""
    misfit: float
    """How far the fingers are from their best depth, in heights of a pad."""
    lean_rad: float
    """Of a thin wall, from the vertical."""

    @property
    def cost(self) -> float:
        """The lower, the better."""
        return self.flaw + self.misfit + max(0.0, 1 - self.room_m / _ROOMY_M) / 2


@functools.lru_cache(maxsize=32)
def find_pinches(shape: HeightMap, hand: HandShape) -> tuple[Pinch, ...]:
    """Returns pinches that differ from each other, the best first."""
    levels = dict.fromkeys(max(shape.top - depth, LOWEST_TOOL_M) for depth in _DEPTHS_M)
    found = [pinch for z in levels for pinch in _Cut(shape, hand, z).search()]
    kept: list[Pinch] = []
    for pinch in sorted(found, key=lambda pinch: pinch.cost):
        # A rim has pinches all the way round, which must not crowd out a handle.
        alike = [other for other in kept if abs(other.width_m - pinch.width_m) < 0.005]
        apart_m = max(0.012, abs(pinch.middle - shape.centre) / 2)
        if len(alike) < _MOST_ALIKE and not any(_is_near(pinch, o, apart_m) for o in kept):
            kept.append(pinch)
        if len(kept) == _MOST:
            break
    return tuple(kept)


def pinch_at(
    shape: HeightMap, hand: HandShape, across: complex, tool_z: float, width_m: float
) -> Pinch | None:
    """Returns what fingers find that close on the object's middle, if that would hold it."""
    lines = np.zeros(1, complex), np.array([across]), np.array([width_m])
    return next(_Cut(shape, hand, tool_z).measure(*lines), None)


def _is_near(one: Pinch, other: Pinch, apart_m: float) -> bool:
    parallel = abs((one.across / other.across).imag) < 0.55
    level = abs(one.tool_z - other.tool_z) < 0.015 and abs(one.width_m - other.width_m) < 0.015
    return parallel and level and abs(one.middle - other.middle) < apart_m


class _Cut:
    """What rises above the fingertips, with the tool at one height."""

    def __init__(self, shape: HeightMap, hand: HandShape, tool_z: float) -> None:
        self._shape, self._hand, self._tool_z = shape, hand, tool_z
        self._tip_z = tool_z - hand.tip_m
        self._clear_z = max(self._tip_z - _MARGIN_M, 0.0)
        self._solid = shape.heights > self._clear_z
        x, y = np.gradient(ndimage.gaussian_filter(self._solid.astype(float), _NORMAL_CELLS))
        self._inwards = x + 1j * y

    def search(self) -> Iterator[Pinch]:
        hand, outline = self._hand, self._solid & ~ndimage.binary_erosion(self._solid)
        cells = np.flatnonzero(outline)
        # Evenly spaced cells of a raster would all lie on a few lines.
        cells = np.random.default_rng(0).permutation(cells)[:_STARTS]
        # The normal of a thin wall is only clear from just outside it.
        starts, inwards = self._shape.places.ravel()[cells], self._inwards.ravel()[cells]
        starts = starts - CELL_M * np.exp(1j * np.angle(inwards))
        inwards = np.exp(1j * np.angle(self._inwards[self._shape.cells(starts)]))
        finger = math.ceil((hand.finger_m + LEAST_GAP_M) / CELL_M)
        steps: Array = CELL_M * np.arange(math.ceil(hand.widest_m / CELL_M) + finger + 1.0)
        solid = self._profiles(starts, inwards, steps) > self._clear_z
        filled = solid.cumsum(axis=1)
        exits = solid[:, :-finger] & (filled[:, finger:] == filled[:, :-finger])
        lines, ends = np.nonzero(exits)
        spans: Array = steps[ends]
        return self.measure(starts[lines] + inwards[lines] * spans / 2, inwards[lines], spans)

    def measure(self, middles: Places, across: Places, spans: Array) -> Iterator[Pinch]:
        """Closes the fingers along each line, from just outside its span."""
        hand = self._hand
        reach = math.ceil((hand.widest_m / 2 + hand.finger_m + _ROOMY_M) / CELL_M)
        steps = CELL_M * (np.arange(-reach, reach) + 0.5)
        profiles = self._profiles(middles, across, steps)
        between = np.abs(steps) <= spans[:, None] / 2 + 2 * CELL_M
        overlaps = (profiles * between).max(axis=1) - self._tip_z
        held = overlaps >= _LEAST_OVERLAP_M
        middles, across, profiles, between, overlaps = (
            own[held] for own in (middles, across, profiles, between, overlaps)
        )

        def faces(height: Array | float) -> tuple[Array, Array]:
            above = between & (profiles > np.reshape(height, (-1, 1)))
            first, last = above.argmax(axis=1), above[:, ::-1].argmax(axis=1)
            return steps[first] - CELL_M / 2, steps[::-1][last] + CELL_M / 2

        low, high = faces(self._clear_z)
        widths, centres = high - low, middles + across * (low + high) / 2
        outside = np.maximum(low[:, None] - steps, steps - high[:, None])
        others = np.where((profiles > self._clear_z) & (outside > 0), outside, np.inf)
        rooms = np.minimum(others.min(axis=1) - hand.finger_m, (hand.widest_m - widths) / 2)
        rises = np.minimum(overlaps - _MARGIN_M, _FACE_M)
        narrowed = widths + np.subtract(*faces(self._tip_z + rises))
        tapers = (narrowed - CELL_M).clip(0) / (np.maximum(rises, _FACE_M / 2) + _MARGIN_M)
        crests = -np.subtract(*faces(self._tip_z + overlaps - _LEAST_OVERLAP_M))
        is_wall = (crests < _RIM_M) & (np.abs(centres - self._shape.centre) > widths)
        leans = is_wall * np.arctan2(widths - crests, overlaps - _LEAST_OVERLAP_M + _MARGIN_M)
        skews = np.maximum(
            self._skews(middles + across * (low - CELL_M), across),
            self._skews(middles + across * (high + CELL_M), -across),
        )
        levers = np.abs(centres - self._shape.centre)
        flaws = skews / _MOST_SKEW + tapers / _MOST_TAPER + levers / _LEVER_M
        # The underside is not seen. A bar that is as thick as it is wide must still meet the pads.
        best = np.maximum(_PAD_HEIGHT_M, (widths + _PAD_HEIGHT_M) / 2)
        best = best + is_wall * _WALL_DEEPER_M
        misfits = np.abs(overlaps - best) / _PAD_HEIGHT_M
        good = (rooms >= LEAST_GAP_M) & (skews < _MOST_SKEW) & (tapers < _MOST_TAPER)
        good[good] = self._palm_clears(centres[good], across[good])
        rooms, heights = np.minimum(rooms, _ROOMY_M), np.full(len(rooms), self._tool_z)
        columns = centres, across, heights, widths, rooms, flaws, misfits, leans
        return map(Pinch._make, zip(*(own[good].tolist() for own in columns), strict=True))

    def _profiles(self, origins: Places, across: Places, steps: Array) -> Array:
        """The greatest height over a pad's breadth, at each step along each line."""
        aside = np.linspace(-0.5, 0.5, 7) * self._hand.pad_m
        places = origins[:, None, None] + across[:, None, None] * (steps + 1j * aside[:, None])
        return np.asarray(self._shape.at(places).max(axis=1))

    def _skews(self, contacts: Places, pushes: Places) -> Array:
        """How far each face is from square to its finger. A corner counts, a gentle curve less."""
        aside = 1j * self._hand.pad_m * np.array([-0.3, 0.0, 0.3])
        normals = self._inwards[self._shape.cells(contacts[:, None] + pushes[:, None] * aside)]
        angles = np.angle(normals / pushes[:, None])
        mean = np.angle(normals.sum(axis=1) / pushes)
        return np.asarray(np.abs(mean) + (np.abs(angles).mean(axis=1) - 0.25).clip(0))

    def _palm_clears(self, centres: Places, across: Places) -> Array:
        (breadth, length), limit = self._hand.palm, self._tool_z + self._hand.palm_m - _MARGIN_M
        if self._shape.top <= limit:
            return np.ones(len(centres), bool)
        tall = ndimage.maximum_filter(self._shape.heights > limit, size=7)
        along, aside = (np.linspace(-s / 2, s / 2, 2 + int(s / 0.01)) for s in (length, breadth))
        palm = (along + 1j * aside[:, None]).ravel()
        under = tall[self._shape.cells(centres[:, None] + across[:, None] * palm)]
        return np.asarray(~under.any(axis=1))
