"""Gives each drawer of a world its measurements, and a place on the table."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from rtp_ros.config.drawers import BOARD_M, drawer_bounds, drawer_parts
from rtp_ros.config.workcell import Handle, MeasuredDrawer, Workcell
from rtp_ros.domains.tabletop.state.scene import Pose, Solid, footprint_gap
from rtp_ros.sim.layout import LayoutError, off_table, on_table
from rtp_ros.sim.world_file import FurnitureEntry

_FLOOR_M, _HEADROOM_M, _BAR_M = 0.01, 0.03, 0.016
_STANDOFF_M = 0.06
"""Room between the bar and the front for one finger of an open hand."""
_BERTH_M, _EDGE_M = 0.04, 0.03


def lay_out_drawers(
    entries: Sequence[FurnitureEntry],
    cell: Workcell,
    obstacles: Sequence[Solid],
    objects: Sequence[Solid],
) -> tuple[MeasuredDrawer, ...]:
    """Stands each drawer where it can be pulled right out, with its handle always in reach.

    Only a drawer whose place is given may have one of the `objects` in its way.
    """
    taken, drawers = [*obstacles, *cell.walls()], {}
    for at, entry in sorted(enumerate(entries), key=lambda own: own[1].at is None):
        if entry.at:
            drawer = _measured(entry, entry.at)
            if why := _objection(drawer, cell, taken, 0.0):
                raise LayoutError(f"furniture[{at}].at: {why}")
        else:
            choices = (_measured(entry, spot) for spot in _spots(entry, cell))
            free = [
                own for own in choices if not _objection(own, cell, [*taken, *objects], _BERTH_M)
            ]
            if not free:
                raise LayoutError(
                    f"furniture[{at}]: the table has no room within reach to pull it out; "
                    "make it smaller, or give it `at`"
                )
            drawer = free[0]
        drawers[at] = drawer
        taken.append(drawer_bounds(drawer, cell.table_z, drawer.travel))
    return tuple(drawers[at] for at in sorted(drawers))


def _measured(entry: FurnitureEntry, at: tuple[float, float, float]) -> MeasuredDrawer:
    length, width, depth = entry.size
    # The bar is level with the cabinet's top, so that a hand that holds it clears the cabinet.
    height = round(_FLOOR_M + depth + _HEADROOM_M + BOARD_M - _BAR_M / 2, 6)
    handle = Handle(height=height, standoff=_STANDOFF_M, length=min(width, 0.12), thickness=_BAR_M)
    return MeasuredDrawer(
        name=entry.name,
        size=entry.size,
        at=at,
        floor=_FLOOR_M,
        travel=length,
        handle=handle,
        headroom=_HEADROOM_M,
    )


def _spots(entry: FurnitureEntry, cell: Workcell) -> Iterator[tuple[float, float, float]]:
    """Yields poses at either end of the table that open to the middle, towards the camera."""
    behind = entry.size[0] / 2 + 3 * BOARD_M + _EDGE_M
    for inwards in (0.0, 0.05, 0.1, 0.15):
        for x in (0.5, 0.45, 0.55, 0.4, 0.6, 0.65):
            yield x, round(cell.table_y[0] + behind + inwards, 6), -math.pi / 2
            yield x, round(cell.table_y[1] - behind - inwards, 6), math.pi / 2


def _objection(drawer: MeasuredDrawer, cell: Workcell, taken: Sequence[Solid], gap: float) -> str:
    swept = drawer_bounds(drawer, cell.table_z, drawer.travel)
    if not on_table(swept.pose, swept.size, cell):
        return f"pulled out, the drawer would be {off_table(cell)}"
    for other in taken:
        is_level = other.pose.z < swept.pose.z + swept.size.z
        if is_level and footprint_gap(swept.pose, swept.size, other.pose, other.size) < gap:
            return f"the drawer, shut or pulled out, would meet {other.name}"
    shut, pulled = (drawer_parts(drawer, cell.table_z, out) for out in (0.0, drawer.travel))
    spots: tuple[Pose, ...] = shut.bar.pose, pulled.bar.pose, pulled.inside.pose
    if not all(cell.reach[0] <= math.hypot(*spot[:2]) <= cell.reach[1] for spot in spots):
        near, far = cell.reach
        return (
            f"its handle, and its middle when open, must be {near} to {far} m from the arm's base"
        )
    return ""
