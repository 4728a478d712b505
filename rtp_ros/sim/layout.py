"""Finds a place for whatever a world file gives none."""

from __future__ import annotations

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import replace

from rtp_ros.config.drawers import drawer_bounds
from rtp_ros.config.workcell import MeasuredCompartment, Span, Workcell
from rtp_ros.domains.tabletop.state.scene import (
    FRONT,
    TABLE,
    Compartment,
    Pose,
    SceneObject,
    Size,
    Solid,
    footprint_gap,
)
from rtp_ros.domains.tabletop.state.spots import free_spots
from rtp_ros.sim.world_file import CompartmentEntry, CupboardEntry, ObjectEntry

_COMFORTABLE_CUPBOARD_M = (0.36, 0.46)
_OBJECT_GAPS_M = (0.08, 0.06, 0.045, 0.03, 0.02)
_TRIES = 400
_SHELF_FACE_M, _SHELF_HEIGHT_M, _SHELF_WIDTH_M, _SHELF_TOP_M = 0.62, 0.25, 1.0, 1.0

_OVERHEAD = Workcell(
    tolerance=0.002,
    camera_position=(0.5, 0.0, 1.2),
    camera_orientation=(0.5**0.5, 0.5**0.5, 0.0, 0.0),
)
_BEFORE_A_SHELF = Workcell(
    table_x=(0.2, 0.95),
    table_y=(-0.74, 0.74),
    reach=(0.48, 0.72),
    wall=0.008,
    tolerance=0.003,
    # Above the arm's shoulder, looking 52 degrees down.
    camera_position=(0.1, 0.0, 1.0),
    camera_orientation=(-0.6686, 0.6686, -0.2302, 0.2302),
)

Spot = tuple[Pose, str]
"""A pose, and the name of the place that it is in."""


class LayoutError(ValueError):
    """A world that is well formed, but cannot be built. The message starts with the key."""


def lay_out_cell(cupboard: CupboardEntry | None, reach: Span | None = None) -> Workcell:
    """Returns the workcell for a cupboard: its camera, work area and laid-out compartments."""
    overhead = _within(reach) if reach else _OVERHEAD
    if cupboard is None:
        return overhead
    front = cupboard.opening == FRONT
    cell = _BEFORE_A_SHELF if front else overhead
    compartments = (_lay_out_shelves if front else lay_out_trays)(cupboard, cell)
    return cell.model_copy(update={"compartments": compartments})


def _within(reach: Span) -> Workcell:
    """Returns the usual work area and camera, scaled about the base to another reach."""
    scale, usual = reach[1] / _OVERHEAD.reach[1], _OVERHEAD.model_dump()
    keys = ("table_x", "table_y", "camera_position")
    scaled = {key: tuple(round(scale * value, 3) for value in usual[key]) for key in keys}
    return _OVERHEAD.model_copy(update=scaled | {"reach": reach})


def check_cupboard(cell: Workcell, obstacles: Sequence[Solid]) -> None:
    """Refuses a cupboard that does not fit into a user's scene."""
    for space in cell.spaces():
        if space.opening != FRONT and not on_table(space.pose, space.size, cell):
            raise LayoutError(f"cupboard.at: {space.name!r} would stand {off_table(cell)}")
        for box in obstacles:
            is_level = -box.size.z < box.pose.z - space.pose.z < space.size.z
            if is_level and footprint_gap(space.pose, space.size, box.pose, box.size) < 0:
                raise LayoutError(f"cupboard.at: {space.name!r} would overlap {box.name}")


def _lay_out_shelves(cupboard: CupboardEntry, cell: Workcell) -> tuple[MeasuredCompartment, ...]:
    """Hangs the compartments in rows, from right to left and from the bottom up."""
    rows: list[list[CompartmentEntry]] = [[]]
    for entry in cupboard.compartments:
        if rows[-1] and sum(e.size[0] + 2 * cell.wall for e in (*rows[-1], entry)) > _SHELF_WIDTH_M:
            rows.append([])
        rows[-1].append(entry)
    deepest = max(entry.size[2] for entry in cupboard.compartments)
    x, y, yaw = cupboard.at or (_SHELF_FACE_M + deepest / 2, 0.0, 0.0)
    floor, laid_out = _SHELF_HEIGHT_M, []
    for row in rows:
        edge = -sum(entry.size[0] + 2 * cell.wall for entry in row) / 2
        for entry in row:
            width, _, depth = entry.size
            at = Pose(x, y, 0, yaw).to_base((depth - deepest) / 2, edge + cell.wall + width / 2)
            if not on_table(Pose(*at, 0, yaw), Size(depth, width, 0), cell):
                key = "cupboard.at" if cupboard.at else "cupboard.compartments"
                raise LayoutError(f"{key}: {entry.name!r} would hang {off_table(cell)}")
            laid_out.append(
                MeasuredCompartment(
                    name=entry.name, size=entry.size, at=(*at, yaw), opening="front", floor=floor
                )
            )
            edge += width + 2 * cell.wall
        floor += max(entry.size[1] for entry in row) + 2 * cell.wall
        if floor > _SHELF_TOP_M:
            raise LayoutError(
                f"cupboard.compartments: they would stack higher than {_SHELF_TOP_M} m"
            )
    return tuple(laid_out)


def lay_out_trays(
    cupboard: CupboardEntry, cell: Workcell, key: str = "cupboard.compartments"
) -> tuple[MeasuredCompartment, ...]:
    """Packs the compartments in rows, in the way that keeps them easiest to reach."""
    sizes = [Size(*entry.size) for entry in cupboard.compartments]
    packings = [
        _pack(sizes, rows, long_along_x, 2 * cell.wall)
        for rows in range(1, 7)
        for long_along_x in (True, False)
    ]
    comfortable_x, comfortable_y = _COMFORTABLE_CUPBOARD_M
    extent, poses = min(packings, key=lambda p: max(p[0].x / comfortable_x, p[0].y / comfortable_y))
    scale = cell.reach[1] / _OVERHEAD.reach[1]
    by_default = (
        max(0.46 * scale, 0.28 * scale + extent.x / 2),
        min(extent.y / 2 + 0.02, cell.table_y[1] - 0.03 - extent.y / 2),
        0.0,
    )
    x, y, yaw = cupboard.at or by_default
    centre = Pose(x, y, 0.0, yaw)
    laid_out = []
    for entry, size, pose in zip(cupboard.compartments, sizes, poses, strict=True):
        at = Pose(*centre.to_base(pose.x - extent.x / 2, pose.y - extent.y / 2), 0, pose.yaw + yaw)
        if not on_table(at, size, cell):
            key = "cupboard.at" if cupboard.at else key
            raise LayoutError(f"{key}: {entry.name!r} would stand {off_table(cell)}")
        placement = at.x, at.y, math.fmod(at.yaw, math.tau)
        laid_out.append(MeasuredCompartment(name=entry.name, size=size, at=placement))
    return tuple(laid_out)


def _pack(
    sizes: list[Size], row_count: int, long_along_x: bool, walls: float
) -> tuple[Size, list[Pose]]:
    along = [(s.length, s.width) if long_along_x else (s.width, s.length) for s in sizes]
    order = sorted(range(len(sizes)), key=lambda index: -along[index][0])
    per_row = math.ceil(len(sizes) / row_count)
    poses, near_edge, widest = [Pose()] * len(sizes), 0.0, 0.0
    for first in range(0, len(order), per_row):
        row, filled = order[first : first + per_row], 0.0
        depth = along[row[0]][0] + walls
        for index in row:
            x, y = along[index]
            turn = 0.0 if sizes[index].x == x else math.pi / 2
            poses[index] = Pose(near_edge + depth / 2, filled + (y + walls) / 2, 0.0, turn)
            filled += y + walls
        near_edge, widest = near_edge + depth, max(widest, filled)
    return Size(near_edge, widest, 0.0), poses


def lay_out_objects(
    entries: Mapping[int, ObjectEntry],
    cell: Workcell,
    rng: random.Random,
    obstacles: Sequence[Solid] = (),
) -> dict[int, Spot]:
    """Scatters objects within reach, as far apart as the table allows. Keys count in the file."""
    shut = [drawer_bounds(drawer, cell.table_z) for drawer in cell.drawers]
    swept = [drawer_bounds(drawer, cell.table_z, drawer.travel) for drawer in cell.drawers]
    sizes = {index: _with_handle(entry) for index, entry in entries.items()}
    shared = {TABLE, *(space.name for space in cell.spaces() if space.several)}
    given: dict[int, Spot] = {}
    for index, entry in entries.items():
        if entry.at or entry.inside:
            key = f"objects[{index}].{'at' if entry.at else 'inside'}"
            there = tuple((p, sizes[n]) for n, (p, place) in given.items() if place == entry.inside)
            pose, place = _given_spot(entry, cell, key, there, rng)
            for box in (*obstacles, *shut):
                is_level = box.pose.z < pose.z + sizes[index].z
                if is_level and footprint_gap(pose, sizes[index], box.pose, box.size) < 0:
                    raise LayoutError(f"{key}: the object would overlap {box.name}")
            for other, (other_pose, other_place) in given.items():
                overlap = footprint_gap(pose, sizes[index], other_pose, sizes[other]) < -1e-9
                if place == other_place and (overlap or place not in shared):
                    raise LayoutError(f"{key}: objects[{other}] is already there")
            given[index] = pose, place

    loose = sorted(set(entries) - set(given), key=lambda index: -sizes[index].area)
    for gap in _OBJECT_GAPS_M * 2:
        spots = dict(given)
        for index in loose:
            things = [(space.pose, space.size) for space in cell.spaces()]
            things += [(box.pose, box.size) for box in (*obstacles, *swept)]
            things += [(pose, sizes[other]) for other, (pose, _) in spots.items()]
            if (free := _free_pose(sizes[index], things, gap, cell, rng)) is None:
                break
            spots[index] = free, TABLE
        else:
            return spots
    others = "furniture" if obstacles or swept else "cupboard"
    raise LayoutError(f"objects: the table has no room for all {len(entries)} beside the {others}")


def spot_in(
    space: Compartment,
    entry: ObjectEntry,
    others: Sequence[SceneObject],
    key: str,
    most_height_m: float = math.inf,
) -> Pose:
    """Finds where an object starts in a container or a drawer."""
    there = tuple((item.pose, item.size) for item in others if item.place == space.name)
    size = _with_handle(entry)
    spots = free_spots(space, size, there)
    floor = replace(space, outer=None)  # an object cannot start on a bowl's slope
    if not spots or floor.clearance(size) < 0 or size.z > most_height_m:
        raise LayoutError(f"{key}: {space.name} has no room for it")
    return spots[0]._replace(yaw=spots[0].yaw + (size.x < size.y) * math.pi / 2)


def _with_handle(entry: ObjectEntry) -> Size:
    x, y, z = entry.size
    return Size(x + 0.056 * (entry.shape == "mug"), y, z)


def _given_spot(
    entry: ObjectEntry,
    cell: Workcell,
    key: str,
    others: tuple[tuple[Pose, Size], ...],
    rng: random.Random,
) -> Spot:
    size, spaces = Size(*entry.size), cell.spaces()
    space: Compartment | None
    if entry.at:
        pose = Pose(entry.at[0], entry.at[1], cell.table_z, entry.at[2])
        space = next((space for space in spaces if space.encloses(pose)), None)
    else:
        space = next((space for space in spaces if space.name == entry.inside), None)
        if space is None:
            known = ", ".join((*(s.name for s in spaces), "or a container's or a drawer's name"))
            raise LayoutError(f"{key}: expected one of {known}")
        crosswise = (size.x > size.y) != (space.size.x > space.size.y)
        pose = space.pose._replace(yaw=space.pose.yaw + crosswise * math.pi / 2)
        if space.several:
            spots = free_spots(space, _with_handle(entry), others)
            if not spots or space.clearance(size) < 0:
                raise LayoutError(f"{key}: {space.name} has no room for it")
            spot = rng.choice(spots[: 1 + len(spots) // 2])
            pose = spot._replace(yaw=spot.yaw + (_with_handle(entry).x < size.y) * math.pi / 2)
    if not on_table(pose, size, cell):
        raise LayoutError(f"{key}: the object would stand {off_table(cell)}")
    for wall in cell.walls():
        level = (
            wall.pose.z
            < (space.pose.z if space else cell.table_z + size.z)
            < wall.pose.z + wall.size.z
        )
        if (level or wall.pose.z <= cell.table_z + 1e-9) and footprint_gap(
            pose, size, wall.pose, wall.size
        ) < 0:
            raise LayoutError(f"{key}: the object would overlap {wall.name}")
    return (pose._replace(z=space.pose.z), space.name) if space else (pose, TABLE)


def _free_pose(
    size: Size, things: list[tuple[Pose, Size]], gap: float, cell: Workcell, rng: random.Random
) -> Pose | None:
    for _ in range(_TRIES):
        x, y = rng.uniform(*cell.table_x), rng.uniform(*cell.table_y)
        pose = Pose(x, y, cell.table_z, rng.uniform(-math.pi / 2, math.pi / 2))
        if (
            cell.reach[0] <= math.hypot(x, y) <= cell.reach[1]
            and on_table(pose, size, cell, margin=0.03)
            and all(footprint_gap(pose, size, *thing) >= gap for thing in things)
        ):
            return pose
    return None


def on_table(pose: Pose, size: Size, cell: Workcell, margin: float = 0.0) -> bool:
    """Returns whether a footprint lies within the work area."""
    corners = (pose.to_base(a * size.x / 2, b * size.y / 2) for a in (-1, 1) for b in (-1, 1))
    return all(
        low + margin <= value <= high - margin
        for corner in corners
        for value, (low, high) in zip(corner, (cell.table_x, cell.table_y), strict=True)
    )


def off_table(cell: Workcell) -> str:
    """Returns the words for being outside the work area."""
    (near, far), (right, left) = cell.table_x, cell.table_y
    return (
        f"outside the work area, which is x from {near} to {far} m and y from {right} to {left} m"
    )
