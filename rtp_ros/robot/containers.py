"""Containers that perception found, as obstacles.

A container's points are among a view's clutter, in boxes too coarse to reach into. Walls that are
built from its measured rim and floor take their place, and include the side that was not seen.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

from rtp_ros.domains.tabletop.state.scene import (
    FLOOR_RISE_M,
    Compartment,
    Pose,
    Size,
    Solid,
    View,
)

_STAVES, _TIERS = 16, 5
_RIM_ERROR_M = 0.004
_ABOVE_RIM_M, _ABOVE_FLOOR_M = 0.012, 0.024
"""Clutter that rises higher than these is something in the container, and no part of it."""
_FLOOR_ERROR_M = 0.002


def container_walls(space: Compartment) -> Iterator[Solid]:
    """Yields the floor, and walls that step outwards from it to the rim."""
    if (outer := space.outer) is None:
        return
    rim_z = space.pose.z + space.size.z
    table_z, name = rim_z - outer.z, f"the {space.name}"
    if (thickness := space.pose.z - _FLOOR_ERROR_M - table_z) > 0:
        share = math.sqrt(0.5) if space.is_round else 1.0
        floor = Size(share * space.size.x, share * space.size.y, thickness)
        yield Solid(space.pose._replace(z=table_z), floor, name)
    foot_z = space.pose.z + min(FLOOR_RISE_M, space.size.z / 2)
    for tier in range(_TIERS):
        top = foot_z + (rim_z - foot_z) * (tier + 1) / _TIERS
        for yaw, clear, whole, length in _faces(space, outer):
            inner = clear + (whole - clear) * tier / _TIERS
            wall = whole + _RIM_ERROR_M - inner
            centre = space.pose._replace(z=table_z, yaw=space.pose.yaw + yaw)
            pose = centre.carrying(Pose(inner + wall / 2))
            yield Solid(pose, Size(wall, length, top - table_z), name)


def container_hull(space: Compartment) -> Iterator[Solid]:
    """Yields tiers around its outside, the lowest first, each as wide as its own top."""
    outer = space.outer or space.size
    table_z = space.pose.z + space.size.z - outer.z
    for tier in range(_TIERS):
        share = (tier + 1) / _TIERS
        x, y = (space.size[at] + share * (outer[at] - space.size[at]) for at in range(2))
        pose = space.pose._replace(z=table_z + outer.z * tier / _TIERS)
        yield Solid(pose, Size(x, y, outer.z / _TIERS))


def loose_clutter(view: View) -> list[Solid]:
    """Returns the clutter that is no part of a found container."""
    found = view.scene.containers
    return [solid for solid in view.clutter if not any(_is_part(solid, s) for s in found)]


def _faces(space: Compartment, outer: Size) -> list[tuple[float, float, float, float]]:
    """For each flat side: its direction, its distance at the floor and at the rim, its length."""
    if space.is_round:
        length = outer.x * math.tan(math.pi / _STAVES)
        turns = (math.tau * at / _STAVES for at in range(_STAVES))
        return [(turn, space.size.x / 2, outer.x / 2, length) for turn in turns]
    return [
        (at * math.pi / 2, space.size[at % 2] / 2, outer[at % 2] / 2, outer[1 - at % 2])
        for at in range(4)
    ]


def _is_part(solid: Solid, space: Compartment) -> bool:
    def within(size: Size, margin_m: float) -> bool:
        x, y = map(abs, space.pose.to_local(solid.pose.x, solid.pose.y))
        if space.is_round:
            return math.hypot(x, y) < size.x / 2 + margin_m
        return x < size.x / 2 + margin_m and y < size.y / 2 + margin_m

    rise = solid.pose.z + solid.size.z - space.pose.z
    if within(space.size, -FLOOR_RISE_M) and rise > _ABOVE_FLOOR_M:
        return False
    return within(space.outer or space.size, _RIM_ERROR_M) and rise < space.size.z + _ABOVE_RIM_M
