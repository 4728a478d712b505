"""Finds the opening of a bowl, a basket, a tray or a plate in the points of one outlined thing.

The rim is the outermost part as seen from above, and it is level. A circle or a rectangle is
fitted to as much of it as is seen. The thing is a container if it is lower inside that rim.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from rtp_ros.domains.tabletop.state.scene import (
    FLOOR_RISE_M,
    TOP,
    UNNAMED_CONTAINER,
    Compartment,
    Pose,
    Size,
)
from rtp_ros.perception.frame import Points

Array = NDArray[np.float64]

NARROWEST_M = 0.09
"""Anything narrower, such as a cup, is an object."""
_CELL_M, _FEWEST_CELLS = 0.004, 40
_SECTORS, _OF_WALL = 48, 0.85
_RIM_M = 0.008
_SHALLOWEST_M, _PLATE_HEIGHT_M = 0.018, 0.04
_SHALLOWEST_BOWL, _DEEPEST_PLATE = 0.1, 0.2
"""Depths, as shares of the width."""
_FLARING = 0.8
"""A bowl's floor is less than this share of its width, and a pot's is more."""
_USUAL_FLOOR_M = 0.006
"""How far above the table a floor is taken to be, if it cannot be seen."""
_LEAST_RIM_SEEN, _LEAST_NAMED_RIM_SEEN = 0.65, 0.4
_MUG_WIDTH_M, _MUG_HEIGHT_SHARE = 0.11, 0.6
"""Up to this width, what is tall for its width is a large mug."""


@dataclass(frozen=True)
class Opening:
    """The inside of a container, in the arm's base frame."""

    pose: Pose
    """The centre of its inner floor."""
    clear: Size
    """The sides of the floor on which things can stand, and the depth from the rim to that."""
    rim: Size
    """The outer sides of the rim, and its height above what it stands on."""
    is_round: bool

    @property
    def foot_z(self) -> float:
        """The height of what it stands on."""
        return self.pose.z + self.clear.z - self.rim.z

    def compartment(self, name: str) -> Compartment:
        """Returns it as a place. Its `encloses` says whether a thing at some pose is in it.

        From above, a bowl and a plate look alike, so the measured depth overrules those names.
        A model may also be torn between them, and give none.
        """
        depth_share = self.clear.z / self.rim.width
        flares = self.is_round and self.clear.width < _FLARING * self.rim.width
        is_either = name == UNNAMED_CONTAINER and flares
        if (is_either or name in ("plate", "saucer")) and depth_share > _DEEPEST_PLATE:
            name = "bowl"
        elif (is_either or name == "bowl") and depth_share < _SHALLOWEST_BOWL:
            name = "plate"
        return Compartment(
            name, self.clear, self.pose, TOP, several=True, outer=self.rim, is_round=self.is_round
        )

    def inset(self, points: Points) -> Array:
        """Returns how far inside the rim each point is, as seen from above."""
        return _Rim(self.pose, (self.rim.x, self.rim.y), self.is_round).inset(points.astype(float))

    def holds(self, points: Points, noise_m: float) -> NDArray[np.bool_]:
        """Returns which points are of things in it: those well above its floor and its wall."""
        inset, wall_m = self.inset(points), (self.rim.width - self.clear.width) / 2
        # A wall is taken to be straight, and a curved one lies below that.
        foot = min(FLOOR_RISE_M, self.clear.z)
        surface = np.interp(inset, (_RIM_M, max(wall_m, _RIM_M) + _RIM_M), (self.clear.z, foot))
        rise = points[:, 2] - self.pose.z - surface
        return np.asarray((inset > _RIM_M) & (rise > 0.003 + 3 * noise_m))

    def is_wall(self, points: Points, noise_m: float) -> NDArray[np.bool_]:
        """Returns which points are of the container itself: its rim, its wall or its floor."""
        margin = 0.004 + 2 * noise_m
        is_low = points[:, 2] < self.pose.z + self.clear.z + margin
        return (self.inset(points) > -margin) & is_low & ~self.holds(points, noise_m)

    def is_side(self, points: Points, noise_m: float) -> bool:
        """Returns whether a piece is a side of the container, which flares up to its rim."""
        is_outer = self.inset(points) < (self.rim.width - self.clear.width) / 2 + _RIM_M
        reaches = np.percentile(points[:, 2], 98) > self.pose.z + self.clear.z - _RIM_M
        return bool(reaches and np.mean(is_outer & self.is_wall(points, noise_m)) > _OF_WALL)


class _Rim(NamedTuple):
    pose: Pose
    sides: tuple[float, float]
    is_round: bool

    def inset(self, points: Array) -> Array:
        """Returns how far inside the rim each point is."""
        x, y = np.abs(self.pose.to_local(points[:, 0], points[:, 1]))  # type: ignore[arg-type]
        if self.is_round:
            return np.asarray(self.sides[0] / 2 - np.hypot(x, y))
        return np.asarray(np.minimum(self.sides[0] / 2 - x, self.sides[1] / 2 - y))


def find_opening(
    points: Points, table_z: float, noise_m: float, named_container: bool = False
) -> Opening | None:
    """Returns the opening of the thing with these points, or None if it is no open container.

    The points may include what is in it. With `named_container`, which says that a model took it
    for one, less of the rim need be seen and it may be as shallow as a plate.
    """
    surface, band = _top_surface(points), 0.004 + 2 * noise_m
    if len(surface) < _FEWEST_CELLS or (rim := _fit_rim(surface, band)) is None:
        return None
    width, height = min(rim.sides), rim.pose.z - table_z
    is_mug = max(rim.sides) < _MUG_WIDTH_M and height > _MUG_HEIGHT_SHARE * width
    if width < NARROWEST_M or is_mug or height <= 0:
        return None
    inset, below = rim.inset(surface), rim.pose.z - surface[:, 2]
    sectors = _sectors(surface, rim.pose[:2])
    on_rim = (np.abs(inset) < _RIM_M + band) & (np.abs(below) < band)
    least_seen = _LEAST_NAMED_RIM_SEEN if named_container else _LEAST_RIM_SEEN
    if len(set(sectors[on_rim])) < least_seen * _SECTORS:
        return None

    inside = inset > _RIM_M + band
    if named_container and height < _PLATE_HEIGHT_M:
        is_open = not inside.any() or float(np.percentile(below[inside], 75)) > -band / 2
    else:
        is_open = height > _SHALLOWEST_M and _is_hollow(rim, inset[inside], below[inside], band)
    if not is_open:
        return None

    floor_z = _floor_z(surface[inside, 2], inset[inside] / (width / 2), table_z, height)
    margin = _wall_width(inset, surface[:, 2] - floor_z, sectors, width, rim.pose.z - floor_z)
    side_x, side_y = (side - 2 * margin for side in rim.sides)
    clear = Size(side_x, side_y, max(rim.pose.z - floor_z, 0.002))
    whole = Size(*rim.sides, floor_z + clear.z - table_z)
    return Opening(rim.pose._replace(z=floor_z), clear, whole, rim.is_round)


def holder_of(foot: Pose, spaces: Iterable[Compartment], area: float = 0.0) -> Compartment | None:
    """Returns the space that a thing stands in, if any.

    That is the highest under it or, of nested containers whose floors are about level, the
    innermost. For a container, `area` is that of its rim.
    """
    around = [own for own in spaces if own.encloses(foot) and (own.outer or own.size).area > area]
    highest_z = max((own.pose.z for own in around), default=0.0)
    level = (own for own in around if own.pose.z > highest_z - FLOOR_RISE_M)
    return min(level, key=lambda own: (own.outer or own.size).area, default=None)


def _top_surface(points: Points) -> Array:
    """Returns the highest point of each cell of a grid, without stray specks."""
    rising = points[np.isfinite(points).all(axis=1)].astype(float)
    if not len(rising):
        return rising
    rising = rising[np.abs(rising[:, :2] - np.median(rising[:, :2], axis=0)).max(axis=1) < 0.6]
    rising = rising[np.argsort(rising[:, 2])]
    cells = tuple(((rising[:, :2] - rising[:, :2].min(axis=0)) / _CELL_M).astype(np.intp).T)
    top = np.full([axis.max() + 1 for axis in cells], -1)
    top[cells] = np.arange(len(rising))
    pieces, _ = ndimage.label(top >= 0, np.ones((3, 3)))
    areas = np.bincount(pieces[top >= 0])
    return rising[top[(top >= 0) & (areas[pieces] >= min(8, areas.max()))]]


def _fit_rim(surface: Array, band: float) -> _Rim | None:
    """Fits the outermost points that are at the height which most of the outline has."""
    centre = cv2.minEnclosingCircle(surface[:, :2].astype(np.float32))[0]
    sectors, radii = _sectors(surface, centre), np.hypot(*(surface[:, :2] - centre).T)
    outermost = np.zeros(_SECTORS)
    np.maximum.at(outermost, sectors, radii)
    tops = np.full(_SECTORS, -np.inf)
    edge = radii > outermost[sectors] - _RIM_M - band
    np.maximum.at(tops, sectors[edge], surface[edge, 2])
    tops = tops[np.isfinite(tops)]
    agreeing = np.abs(tops - tops[:, None]) < band
    rim_z = float(np.median(tops[agreeing[agreeing.sum(axis=1).argmax()]]))

    level = np.flatnonzero(np.abs(surface[:, 2] - rim_z) < band)
    last = {sectors[at]: at for at in level[np.argsort(radii[level])]}
    outline = surface[list(last.values()), :2]
    if len(outline) < _SECTORS // 4:
        return None
    fits = _circle(outline, rim_z, band), _rectangle(surface[level, :2], rim_z)
    agreement = [np.mean(np.abs(fit.inset(outline)) < band) for fit in fits]
    is_circle = agreement[0] >= agreement[1] and fits[0].sides[0] < 1.5 * max(fits[1].sides)
    return fits[0] if is_circle else fits[1]


def _circle(outline: Array, z: float, band: float) -> _Rim:
    """Tries circles through three points, and refines the one that the most points lie on."""
    terms, squares = np.c_[2 * outline, np.ones(len(outline))], (outline**2).sum(axis=1)

    def through(chosen: NDArray[np.intp]) -> tuple[float, float, float]:
        x, y, rest = np.linalg.lstsq(terms[chosen], squares[chosen], rcond=None)[0].tolist()
        return x, y, math.sqrt(max(rest + x * x + y * y, 0.0))

    def near(x: float, y: float, radius: float) -> NDArray[np.intp]:
        return np.flatnonzero(np.abs(np.hypot(*(outline - (x, y)).T) - radius) < band * 0.6)

    triples = np.random.default_rng(0).integers(len(outline), size=(60, 3))
    x, y, radius = through(max((near(*through(triple)) for triple in triples), key=len))
    return _Rim(Pose(x, y, z), (2 * radius, 2 * radius), True)


def _rectangle(level: Array, z: float) -> _Rim:
    (x, y), (side_x, side_y), degrees = cv2.minAreaRect((1000 * level).astype(np.float32))
    pose = Pose(x / 1000, y / 1000, z, math.radians(degrees))
    return _Rim(pose, (side_x / 1000, side_y / 1000), False)


def _sectors(points: Array, centre: Sequence[float]) -> NDArray[np.intp]:
    x, y = (points[:, :2] - np.asarray(centre)).T
    return np.asarray(np.floor(np.arctan2(y, x) * _SECTORS / math.tau).astype(np.intp) % _SECTORS)


def _is_hollow(rim: _Rim, inset: Array, below: Array, band: float) -> bool:
    """Whether little is level with the rim, as a lid would be, and enough is lower or unseen.

    A thin floor may have been taken for the table, and a deep one may be hidden by the near wall.
    """
    margin = 2 * (_RIM_M + band)
    area = math.prod(side - margin for side in rim.sides) * (math.pi / 4 if rim.is_round else 1)
    cells = area / _CELL_M**2
    level, higher = (np.abs(below) < band).sum(), (below <= -band).sum()
    deep = (below > max(_SHALLOWEST_M, 2 * band)).sum()
    is_bare = len(inset) < 0.1 * cells
    return bool(is_bare or (deep > 0.05 * cells and deep > level and deep > 0.3 * higher))


def _floor_z(heights: Array, centrality: Array, table_z: float, height: float) -> float:
    """Estimates the floor's height from the lowest part of the middle, unless that is hidden."""
    middle = heights[centrality > 0.55]
    if len(middle) >= 10:
        lowest = float(np.percentile(middle, 15))
        lower_elsewhere = np.percentile(heights, 5) < lowest - _RIM_M
        if not lower_elsewhere and lowest - table_z < max(0.25 * height, min(height, 0.015)):
            return max(lowest, table_z)
    return table_z + min(_USUAL_FLOOR_M, height)


def _wall_width(
    inset: Array, rise: Array, sectors: NDArray[np.intp], width: float, depth: float
) -> float:
    """Returns how far in from the rim the wall has come down to the floor."""
    if depth < 1.5 * FLOOR_RISE_M:
        return 0.12 * width
    reached = np.full(_SECTORS, np.inf)
    low = (rise < FLOOR_RISE_M) & (inset > _CELL_M)
    np.minimum.at(reached, sectors[low], inset[low])
    if np.isfinite(reached).sum() >= _SECTORS // 8:
        found = np.percentile(reached[np.isfinite(reached)], 40)
    else:  # the floor is not seen, so the wall is followed as far as it is
        found = np.percentile(inset[rise < depth], 95) if (rise < depth).any() else _RIM_M
    return float(np.clip(found, _RIM_M, 0.3 * width))
