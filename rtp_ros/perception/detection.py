"""Finds things by depth: whatever is neither the table, nor the cupboard, nor the arm."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rtp_ros.config.workcell import Workcell
from rtp_ros.domains.tabletop.state.scene import (
    CYLINDER,
    FRONT,
    TABLE,
    Compartment,
    Pose,
    SceneObject,
    Size,
    Solid,
    footprint_gap,
)
from rtp_ros.perception.colours import name_colour
from rtp_ros.perception.containers import Opening, holder_of
from rtp_ros.perception.drawers import Drawers
from rtp_ros.perception.frame import Frame, Points
from rtp_ros.perception.grouping import Mask, group
from rtp_ros.perception.measuring import Outline, measure
from rtp_ros.perception.relief import Box, Relief
from rtp_ros.perception.stacks import storeys
from rtp_ros.perception.table import find_table, over_table

_LOWEST_M, _HIGHEST_M, _LONGEST_M = 0.004, 0.30, 0.35
_SPECK_SIGMAS, _OBJECT_SIGMAS = 4.5, 9
_THINNEST_M, _HANDLE_M, _HANDLE_REACH_M = 0.008, 0.02, 0.035
_CELL_M = 0.0025
_OVERHANG_M = 0.05
_ARM_MARGIN_M = 0.025
_RANGE_M = 1.5
"""From the base. Nothing further away can be hit."""
_VOXEL_M, _VOXEL_POINTS, _MOST_BOXES = 0.025, 6, 300


@dataclass(frozen=True)
class Detection:
    """One thing found in one frame, before it is matched with a known object."""

    outline: Outline
    colour: str
    place: str
    floor_z: float
    pixels: Box
    lowest_z: float
    """Of the points that were seen."""
    points: Points = field(compare=False, repr=False)
    name: str = ""
    appearance: tuple[float, ...] = ()
    """These two are from learned perception. It leaves the name empty if it is unsure."""

    @property
    def pose(self) -> Pose:
        """The centre of its underside and its yaw, in the arm's base frame."""
        return self.outline.top._replace(z=self.floor_z)

    @property
    def size(self) -> Size:
        """Its extents, with the height measured from what it stands on."""
        return self.outline.size(self.floor_z)


class FoundContainer(NamedTuple):
    """A bowl, a basket, a tray or a plate."""

    space: Compartment
    colour: str
    appearance: tuple[float, ...] = ()


class Found(NamedTuple):
    """All that one look shows."""

    detections: Sequence[Detection]
    containers: Sequence[FoundContainer] = ()
    asked: Sequence[str] = ()
    """The names that the owner has listed, or that the instruction uses."""
    guesses: Sequence[str] = ()
    """The names that were given only because the instruction says that such a thing is there."""


class Cloud:
    """The points of one frame that are neither the table, the furniture nor the arm."""

    def __init__(
        self,
        frame: Frame,
        cell: Workcell,
        arm_boxes: Sequence[float],
        drawers: Sequence[Compartment] = (),
    ) -> None:
        """Finds and levels the table, and keeps the points that stand above it.

        `drawers` are as they were last known.
        """
        points = frame.points()
        self.frame, self.cell, self.table = frame, cell, find_table(points, frame, cell)
        self.arm_boxes = arm_boxes
        self.table.check()
        self.table.level(points)
        self.drawers = Drawers(frame, self.table, cell, drawers)
        self.spaces = (*cell.spaces(), *self.drawers.shown())
        self._image_points = points
        self._lowest_m = max(_LOWEST_M, _SPECK_SIGMAS * self.table.noise_m)
        self._blur_m = cell.tolerance + max(0.0, 3 * self.table.noise_m - 0.002)
        pixels = np.flatnonzero(points[..., 2] > cell.table_z + self._lowest_m)
        raised = points.reshape(-1, 3)[pixels]
        loose = np.hypot(raised[:, 0], raised[:, 1]) < _RANGE_M
        for space in cell.spaces():
            loose &= ~self._is_furniture(raised, space)
        loose &= ~self.drawers.is_furniture(raised, max(self._blur_m, self._lowest_m))
        pixels, raised = pixels[loose], raised[loose]
        loose = ~_in_boxes(raised, np.reshape(arm_boxes, (-1, 15)))
        loose &= raised[:, 2] > cell.table_z + _SPECK_SIGMAS * self.table.noise_at(raised)
        self._pixels, self._points = pixels[loose], raised[loose]

    def detections(self, hollows: Sequence[tuple[Opening, Compartment]] = ()) -> list[Detection]:
        """Returns the things that depth shows. The walls of the `hollows` are no part of any."""
        points, cell, found = self._points, self.cell, []
        below = over_table(points, cell) & (points[:, 2] < cell.table_z + _HIGHEST_M)
        for opening, _ in hollows:
            below &= ~opening.is_wall(points, self.table.noise_m)
        for space in self.spaces:
            x, y, z = _local(points, space.pose)
            inside = (np.abs(y) < space.size.y / 2) & (x < space.size.x / 2) & (z > 0)
            if space.opening == FRONT:
                inside &= (x > -space.size.x / 2 - _OVERHANG_M) & (z < space.size.z)
                found += self._detect(inside, space.pose.z, [space])
                below &= ~inside
            else:
                below |= inside & (x > -space.size.x / 2) & (z < _HIGHEST_M)
        trays = [space for space in self.spaces if space.opening != FRONT]
        trays += sorted((space for _, space in hollows), key=lambda space: -space.pose.z)
        found += self._detect(below, cell.table_z, trays)
        return [seen for seen in found if not any(_is_handle(seen, of) for of in found)]

    def relief(self) -> Relief:
        """Returns the frame pixel by pixel, for learned perception."""
        points, cell = self._image_points, self.cell
        searched = over_table(self._points, cell)
        for space in self.spaces:
            x, y, _ = _local(self._points, space.pose)
            searched |= (np.abs(x) < space.size.x / 2 + _OVERHANG_M) & (
                np.abs(y) < space.size.y / 2
            )
        standing = np.zeros(points.shape[:2], bool)
        standing.flat[self._pixels[searched]] = True
        table = over_table(points, cell) & (np.abs(points[..., 2] - cell.table_z) <= self._lowest_m)
        for space in cell.spaces():  # a tray's floor would pass for a flat thing, so it is left out
            x, y, _ = _local(points[table], space.pose)
            beyond = np.maximum(np.abs(x) - space.size.x / 2, np.abs(y) - space.size.y / 2)
            table[table] = beyond > cell.wall + self._blur_m
        table[table] = ~self.drawers.is_furniture(points[table], self._blur_m)
        measures = cell.table_z, self.table.noise_m, self.spaces
        return Relief(self.frame, points, standing, table, *measures)

    def detection_of(
        self,
        outline: Outline,
        points: Points,
        rgb: NDArray[np.uint8],
        box: Box,
        containers: Sequence[Compartment],
        base_z: float,
    ) -> Detection | None:
        """Returns one outlined thing with its place, or None if it could not be handled.

        It may stand on another thing, whose top is at `base_z`.
        """
        lowest = np.percentile(points[:, 2], 2)
        foot = outline.top._replace(z=float(lowest))
        # A container that stands on it does not hold it.
        space = holder_of(
            foot, (x for x in (*containers, *self.spaces) if x.pose.z < outline.top.z)
        )
        place, floor = (space.name, space.pose.z) if space else (TABLE, self.cell.table_z)
        if not any(self._could_be_handled(outline, z) for z in (floor, base_z)):
            return None
        colour = name_colour(rgb, self.table.gain(foot.x, foot.y))
        return Detection(outline, colour, place, max(floor, base_z), box, foot.z, points)

    def leftovers(self, objects: Iterable[SceneObject]) -> tuple[Points, NDArray[np.uint8]]:
        """Returns every point that is no part of an object, and its colour."""
        points, pixels, margin = self._points, self._pixels, 0.003 + 2 * self.table.noise_m
        for item in objects:
            x, y, z = _local(points, item.pose)
            beyond = np.maximum(np.abs(x) - item.size.x / 2, np.abs(y) - item.size.y / 2)
            beyond = np.hypot(x, y) - item.size.length / 2 if item.shape == CYLINDER else beyond
            left = (beyond > margin) | (z > item.size.z + margin) | (z < -margin)
            points, pixels = points[left], pixels[left]
        return points, self.frame.rgb.reshape(-1, 3)[pixels]

    def clutter(self, objects: Iterable[SceneObject]) -> tuple[Solid, ...]:
        """Boxes around every point that is no part of an object."""
        points, side = self.leftovers(objects)[0], _VOXEL_M
        while len(boxes := _boxes_around(points, side)) > _MOST_BOXES:
            side *= 1.5
        return tuple(boxes)

    def _detect(self, chosen: Mask, floor_z: float, spaces: list[Compartment]) -> list[Detection]:
        points, pixels, found = self._points[chosen], self._pixels[chosen], []
        rgb = self.frame.rgb.reshape(-1, 3)[pixels]
        for members in group(points, rgb, self._cell_m(points)):
            # The remains of a tray's rim would look like the top of a lower thing in a stack, so
            # stacks are split only above the rim.
            x, y = points[members, :2].mean(axis=0).tolist()
            rims = (s.pose.z + s.size.z for s in spaces if s.opening != FRONT and s.contains(x, y))
            for storey in storeys(points[members], rgb[members], max(rims, default=floor_z)):
                own = members[storey.members]
                outline = measure(points[own], self.table.noise_m, storey.floor_z or floor_z)
                top = outline.top
                space = next((space for space in spaces if space.contains(top.x, top.y)), None)
                floor = storey.floor_z or (space.pose.z if space else floor_z)
                in_mid_air = space is None and floor_z != self.cell.table_z
                if not in_mid_air and self._could_be_handled(outline, floor):
                    rows, columns = np.divmod(pixels[own], self.frame.depth_m.shape[1])
                    box = int(columns.min()), int(rows.min()), int(columns.max()), int(rows.max())
                    colour = name_colour(rgb[own], self.table.gain(top.x, top.y))
                    place, lowest = space.name if space else TABLE, float(points[own, 2].min())
                    found.append(Detection(outline, colour, place, floor, box, lowest, points[own]))
        return found

    def above(self, seen: Detection, lower: SceneObject) -> Detection:
        """Returns the part of a detection that stands on a known thing."""
        points = seen.points[seen.points[:, 2] > lower.top + self._lowest_m]
        outline = measure(points, self.table.noise_m, lower.top)
        return replace(seen, outline=outline, floor_z=lower.top, points=points)

    def _could_be_handled(self, outline: Outline, floor_z: float) -> bool:
        size, noise_m = (
            outline.size(floor_z),
            self.table.noise_at(np.array([outline.top[:3]], np.float32))[0],
        )
        standing = max(self._lowest_m, _OBJECT_SIGMAS * noise_m) < size.z < _HIGHEST_M - 0.015
        standing &= not self.drawers.spoils(outline.top, size)
        return standing and size.width > _THINNEST_M and size.length < _LONGEST_M

    def _cell_m(self, points: Points) -> float:
        """A little more than the spacing of pixels on a level surface there."""
        if not len(points):
            return _CELL_M
        sight = np.median(points[::16], axis=0) - self.frame.mount.position
        spacing = sight @ sight / max(abs(sight[2]), 1e-3) / self.frame.intrinsics.fx
        return float(np.clip(1.05 * spacing, _CELL_M, 2 * _CELL_M))

    def _is_furniture(self, points: Points, space: Compartment) -> Mask:
        (x, y, z), (half_x, half_y, height) = _local(points, space.pose), space.size
        half_x, half_y, blur = half_x / 2, half_y / 2, self._blur_m
        outer = self.cell.wall + blur
        near = (np.abs(x) < half_x + outer) & (np.abs(y) < half_y + outer) & (z > -outer)
        inside = (x < half_x - blur) & (np.abs(y) < half_y - blur) & (z > max(blur, self._lowest_m))
        if space.opening == FRONT:
            return near & (z < height + outer) & ~(inside & (z < height - blur))
        return near & (z < height + max(blur, self._lowest_m)) & ~(inside & (x > blur - half_x))


def _is_handle(seen: Detection, of: Detection) -> bool:
    """Returns whether a detection is the far end of another's handle, which is seen apart."""
    slender = seen.size.length < min(_HANDLE_M, seen.size.z / 3, of.size.width / 2)
    near = footprint_gap(seen.pose, seen.size, of.pose, of.size) < _HANDLE_REACH_M
    return slender and near and seen.place == of.place and seen.size.z < of.size.z


def _local(points: Points, pose: Pose) -> tuple[Points, Points, Points]:
    cos, sin, x, y = (
        math.cos(pose.yaw),
        math.sin(pose.yaw),
        points[:, 0] - pose.x,
        points[:, 1] - pose.y,
    )
    return cos * x + sin * y, cos * y - sin * x, points[:, 2] - pose.z


def _in_boxes(points: Points, boxes: NDArray[np.float64]) -> Mask:
    inside, columns = np.zeros(len(points), bool), np.ascontiguousarray(points.T)
    for box in boxes.astype(np.float32):
        axes = box[3:12].reshape(3, 3).T
        local = axes @ columns - (axes @ box[:3])[:, None]
        inside |= (np.abs(local) < box[12:, None] + _ARM_MARGIN_M).all(axis=0)
    return inside


def _boxes_around(points: Points, side_m: float) -> list[Solid]:
    """A tight box for each voxel that holds more than a speck. Voxels are twice as tall as wide."""
    voxels = np.floor(points / (side_m, side_m, 2 * side_m)).astype(np.int64) + 1000
    keys = voxels @ (2000**2, 2000, 1)
    order = np.argsort(keys)
    _, starts, counts = np.unique(keys[order], return_index=True, return_counts=True)
    if not len(starts):
        return []
    dense = counts >= _VOXEL_POINTS
    lows = np.minimum.reduceat(points[order], starts)[dense].astype(float) - 0.001
    highs = np.maximum.reduceat(points[order], starts)[dense].astype(float) + 0.001
    return [
        Solid(
            Pose(*((low + high) / 2).tolist())._replace(z=float(low[2])),
            Size(*(high - low).tolist()),
        )
        for low, high in zip(lows, highs, strict=True)
    ]
