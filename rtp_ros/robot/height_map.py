"""An object's shape, as the height of its top over each cell of its floor.

The hand comes from above, so what is under an overhang counts as solid. The heights are those of
the points that were seen, or else of the fitted box, cylinder or container.
"""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from rtp_ros.domains.tabletop.state.scene import (
    CYLINDER,
    Compartment,
    Pose,
    SceneObject,
    Size,
    Solid,
    View,
)
from rtp_ros.robot.drivers import Array

Places = NDArray[np.complex128]
"""Positions or directions in the object's own frame, as x + iy."""

CELL_M = 0.002
_BORDER_M, _FURTHEST_M = 0.02, 0.35
_HOLE_CELLS = 5
"""Gaps this narrow lie between the points of a surface, and would take no finger anyway."""
_FEWEST_POINTS = 20
_SEEN_OF_RING, _MOST_MIRRORED = 0.25, 0.35
_WALL_M = 0.004
_BLOCK_CELLS, _TERRACE_M = 5, 0.01


@dataclass(frozen=True, eq=False)
class HeightMap:
    """A grid that is centred on the object and turned with it. Empty cells are 0."""

    heights: Array

    @functools.cached_property
    def places(self) -> Places:
        """The middle of each cell."""
        return _grid(self.heights.shape)

    @functools.cached_property
    def top(self) -> float:
        """The greatest height."""
        return float(self.heights.max())

    @functools.cached_property
    def centre(self) -> complex:
        """The centre of mass, were the object evenly dense."""
        return complex((self.places * self.heights).sum() / self.heights.sum())

    def cells(self, places: Places) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Returns indices into the grid. Places beyond it get its border, which is empty."""
        return _cells(places, self.heights.shape)

    def at(self, places: Places) -> Array:
        """Returns the heights at some places."""
        return self.heights[self.cells(places)]

    def blocks(self, pose: Pose) -> list[Solid]:
        """Returns a few upright boxes that cover the object where it has this pose."""
        spare = [(0, -side % _BLOCK_CELLS) for side in self.heights.shape]
        padded, side = np.pad(self.heights, spare), _BLOCK_CELLS * CELL_M
        coarse = padded.reshape(len(padded) // _BLOCK_CELLS, _BLOCK_CELLS, -1, _BLOCK_CELLS)
        corner, found = self.places[0, 0] - CELL_M * (0.5 + 0.5j), []
        for column, strip in enumerate(coarse.max(axis=(1, 3)).T):
            steps = np.flatnonzero(np.diff(np.ceil(strip / _TERRACE_M))) + 1
            for start, end in zip([0, *steps], [*steps, len(strip)], strict=True):
                if height := float(strip[start:end].max()):
                    at = corner + side * complex((start + end) / 2, column + 0.5)
                    size = Size(float(side * (end - start)), side, height)
                    found.append(Solid(pose.carrying(Pose(float(at.real), float(at.imag))), size))
        return found


def seen_points(item: SceneObject, view: View) -> Array:
    """Returns the points that were seen of an object, in the base frame."""
    return _unpacked(view.surfaces.get(item.name, b""))


def height_map(item: SceneObject, view: View) -> HeightMap:
    """Returns an object's shape, with the side that the camera could not see filled in."""
    space = next((s for s in view.scene.containers if s.name == item.name), None)
    return _height_map(item, space, view.surfaces.get(item.name, b""))


@functools.lru_cache(maxsize=32)
def _height_map(item: SceneObject, space: Compartment | None, surface: bytes) -> HeightMap:
    points = _unpacked(surface) - item.pose[:3]
    places = (points[:, 0] + 1j * points[:, 1]) * np.exp(-1j * item.pose.yaw)
    kept = (np.abs(places) < _FURTHEST_M) & (points[:, 2] > CELL_M)
    places, rises = places[kept], points[kept, 2]
    halves = (
        max(side / 2, np.abs(along).max(initial=0))
        for side, along in zip(item.size, (places.real, places.imag), strict=False)
    )
    shape = tuple(2 * math.ceil((half + _BORDER_M) / CELL_M) for half in halves)
    if len(places) < _FEWEST_POINTS:
        return HeightMap(_fitted(item, space, _grid(shape)))
    heights = np.zeros(shape)
    np.maximum.at(heights, _cells(places, shape), rises)
    heights = ndimage.grey_closing(heights, size=_HOLE_CELLS)
    return HeightMap(
        _revolved(heights, item) if item.shape == CYLINDER else _mirrored(heights, item)
    )


def _fitted(item: SceneObject, space: Compartment | None, places: Places) -> Array:
    def beyond(size: Size, own: Places) -> Array:
        if space.is_round if space else item.shape == CYLINDER:
            return np.abs(own) - size.length / 2
        return np.maximum(np.abs(own.real) - size.x / 2, np.abs(own.imag) - size.y / 2)

    if space is None or space.outer is None:
        return np.where(beyond(item.size, places) <= 0, item.size.z, 0.0)
    own = places * np.exp(1j * (item.pose.yaw - space.pose.yaw))
    from_floor, to_rim = beyond(space.size, own).clip(0), -beyond(space.outer, own)
    climbed = from_floor / (from_floor + (to_rim - _WALL_M).clip(0) + 1e-9)
    climbed[to_rim <= _WALL_M] = 1
    return np.where(to_rim >= 0, space.outer.z - (1 - climbed) * space.size.z, 0.0)


def _revolved(heights: Array, item: SceneObject) -> Array:
    """Fills in the unseen cells of a round thing from others as far from its axis."""
    rings = (np.abs(_grid(heights.shape)) / CELL_M).astype(int)
    for ring in range(round(item.size.length / 2 / CELL_M)):
        own = heights[cells := rings == ring]
        if (seen := own > 0).mean() > _SEEN_OF_RING:
            heights[cells] = np.where(seen, own, np.median(own[seen]))
    return heights


def _mirrored(heights: Array, item: SceneObject) -> Array:
    """Fills in the unseen cells by mirroring the thing about its long axis.

    One that would gain much by that, such as a hook, is not symmetric, and is left as it was seen.
    """
    image = np.flip(heights, axis=int(item.size.x >= item.size.y))
    gained = np.count_nonzero((image > 0) & (heights == 0)) / np.count_nonzero(heights)
    return np.where(heights > 0, heights, image) if gained < _MOST_MIRRORED else heights


def _unpacked(surface: bytes) -> Array:
    return np.frombuffer(surface, np.float32).reshape(-1, 3).astype(float)


def _grid(shape: tuple[int, ...]) -> Places:
    x, y = (CELL_M * (np.arange(side) - (side - 1) / 2) for side in shape)
    return np.asarray(x[:, None] + 1j * y)


def _cells(places: Places, shape: tuple[int, ...]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    rows, columns = (
        (along / CELL_M + side / 2).astype(np.intp).clip(0, side - 1)
        for along, side in zip((places.real, places.imag), shape, strict=True)
    )
    return rows, columns
