"""Where an object could stand in a compartment that takes several."""

from __future__ import annotations

import functools
import itertools
import math

from rtp_ros.domains.tabletop.state.scene import (
    FRONT,
    Compartment,
    Pose,
    Scene,
    SceneObject,
    Size,
    footprint_gap,
)

_GRID_M = 0.02
_NEIGHBOUR_GAP_M = 0.025
"""For a finger, and for what a camera gets wrong."""
_WALL_GAP_M = 0.03
_DRAWER_GAP_M, _DRAWER_HAND_M = 0.015, 0.045
"""From a drawer's walls to an object, and to its middle, where the hand comes down."""
_LIP_M = 0.012
_CONTAINER_GAPS_M = (0.008, 0.012)
"""To the wall and to a neighbour, in a found container. The planner sees to the fingers."""
_MOST_COVERED = 0.55
"""The share of a found container's area, halfway up, that footprints may add up to."""


def has_room(scene: Scene, place: str, item: SceneObject) -> bool:
    """Returns whether other objects leave it room there. Its own fit is not checked."""
    space = scene.compartment(place)
    if space is None or not (others := neighbours(scene, place, item)):
        return True
    if space.outer and space.several:  # things may lean on its slope and on each other
        covered = item.size.area + sum(size.area for _, size in others)
        area = (space.size.area + space.outer.area) / 2 * (math.pi / 4 if space.is_round else 1)
        if covered <= _MOST_COVERED * area:
            return True
    return space.several and bool(free_spots(space, item.size, others))


def neighbours(scene: Scene, place: str, item: SceneObject) -> tuple[tuple[Pose, Size], ...]:
    """Returns the pose and size of each other object in a place."""
    others = (o for o in scene.objects if o.place == place and o.name != item.name)
    return tuple((o.pose, o.size) for o in others)


@functools.lru_cache(maxsize=256)
def free_spots(
    space: Compartment, size: Size, others: tuple[tuple[Pose, Size], ...]
) -> tuple[Pose, ...]:
    """Returns the free poses for an object that goes in narrow side first, along the space's x.

    Those farthest from the opening and from the middle come first, since they leave the most room.
    """
    front, footprint = space.opening == FRONT, Size(size.length, size.width, size.z)
    wall_gap, gap = _CONTAINER_GAPS_M if space.outer else (_WALL_GAP_M, _NEIGHBOUR_GAP_M)
    if space.slide:
        wall_gap = max(_DRAWER_GAP_M, _DRAWER_HAND_M - size.width / 2)
    back = (space.size.x - footprint.x) / 2 - wall_gap
    lip = back + (wall_gap - _LIP_M) * front
    side = (space.size.y - footprint.y) / 2 - wall_gap

    def is_free(x: float, y: float) -> bool:
        way_in = x + space.size.x / 2 if front else 0.0
        swept = Pose(*space.pose.to_base(x - way_in / 2, y), 0.0, space.pose.yaw)
        lane = footprint._replace(x=footprint.x + way_in)
        return all(footprint_gap(swept, lane, *other) >= gap for other in others)

    grid = list(itertools.product(_steps(-lip, back), _steps(-side, side)))
    if space.is_round:
        grid = _rings(space.size.x / 2 - math.hypot(size.x, size.y) / 2 - wall_gap / 2)
    ranked = sorted(grid, key=lambda at: (-at[0], -abs(at[1]), at[1]))
    return tuple(
        Pose(*space.pose.to_base(x, y), space.pose.z, space.pose.yaw)
        for x, y in ranked
        if is_free(x, y)
    )


def _rings(radius: float) -> list[tuple[float, float]]:
    """The centre, and points on circles around it up to this radius."""
    radii = _steps(0.0, radius)[1:] if radius > _GRID_M / 4 else []
    turns = [math.tau * at / 12 for at in range(12)]
    around = ((r * math.cos(turn), r * math.sin(turn)) for r in radii for turn in turns)
    return [(0.0, 0.0), *((round(x, 6), round(y, 6)) for x, y in around)]


def _steps(low: float, high: float) -> list[float]:
    count = math.ceil((high - low) / _GRID_M)
    if count <= 0:
        return [(low + high) / 2]
    return [round(low + (high - low) * at / count, 6) for at in range(count + 1)]
