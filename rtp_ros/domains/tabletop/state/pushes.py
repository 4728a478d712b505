"""Routes along which an object can be pushed to the side of another, in straight legs.

A box is pushed square to its faces, since the fingertips would turn it otherwise.
"""

from __future__ import annotations

import functools
import math
from typing import NamedTuple

from rtp_ros.domains.tabletop.state.relations import NEXT_TO, SIDES, Body, body_of, is_beside
from rtp_ros.domains.tabletop.state.rests import obstacles
from rtp_ros.domains.tabletop.state.scene import Scene, SceneObject, Size

_STEP_M, _DETOUR_M, _MOST_LEGS = 0.02, 0.1, 4
_END_GAPS_M = (0.028, 0.052)
"""To the reference. A push is too rough to aim at the edge of what the relation allows."""
_CLEARANCE_M, _FINGERS_M = 0.015, 0.05
_MOVES = ((1, 0), (0, 1), (-1, 0), (0, -1))


class Leg(NamedTuple):
    """One straight push."""

    heading: float
    length_m: float


Route = tuple[Leg, ...]


def routes(item: SceneObject, relation: str, reference: str, scene: Scene) -> tuple[Route, ...]:
    """Returns free routes with the fewest legs, one for each first heading, shortest first."""
    body, there = body_of(scene, item.name), body_of(scene, reference, item.name)
    if body is None or there is None:
        return ()
    others = tuple(other for other in obstacles(item, scene) if body.is_level_with(other))
    return _search(body, relation, there, others)


def length_of(route: Route) -> float:
    """Returns how far the object travels."""
    return sum(leg.length_m for leg in route)


@functools.lru_cache(maxsize=64)
def _search(body: Body, relation: str, there: Body, others: tuple[Body, ...]) -> tuple[Route, ...]:
    """Finds routes breadth first, a leg at a time, on a lattice in the object's own frame."""
    frame = body.pose._replace(yaw=_aim(body, relation, there)) if body.is_round else body.pose
    margin = body.size.length / 2 + there.size.length / 2 + _DETOUR_M
    ends = [(min(0, end) - margin, max(0, end) + margin) for end in frame.to_local(*there.pose[:2])]
    # The object may pass a thing as closely as it already stands to it.
    least_gaps = [min(_CLEARANCE_M, body.gap(other) - 1e-6) for other in others]

    def at(cell: tuple[int, int]) -> Body:
        x, y = frame.to_base(cell[0] * _STEP_M, cell[1] * _STEP_M)
        return body._replace(pose=body.pose._replace(x=x, y=y))

    @functools.cache
    def is_free(cell: tuple[int, int]) -> bool:
        if not all(low <= n * _STEP_M <= high for n, (low, high) in zip(cell, ends, strict=True)):
            return False
        moved = at(cell)
        return all(moved.gap(other) >= gap for other, gap in zip(others, least_gaps, strict=True))

    reached: dict[tuple[int, int], Route] = {(0, 0): ()}
    frontier, found = dict(reached), list[Route]()
    for _ in range(_MOST_LEGS):
        starts, frontier = frontier, {}
        for (x, y), route in sorted(starts.items(), key=lambda pair: length_of(pair[1])):
            for quarter, (dx, dy) in enumerate(_MOVES):
                heading, steps = frame.yaw + quarter * math.pi / 2, 1
                if (x + dx, y + dy) in starts or not _has_room_behind(at((x, y)), heading, others):
                    continue
                while is_free(cell := (x + steps * dx, y + steps * dy)):
                    if cell not in reached:
                        reached[cell] = frontier[cell] = (*route, Leg(heading, steps * _STEP_M))
                    steps += 1
        arrived = (way for cell, way in frontier.items() if _has_arrived(at(cell), relation, there))
        if found := sorted(arrived, key=length_of):
            break
    by_heading = {route[0].heading: route for route in reversed(found)}
    return tuple(sorted(by_heading.values(), key=length_of))


def _aim(body: Body, relation: str, there: Body) -> float:
    """Returns the heading that would take a round thing straight to its spot."""
    x, y = there.pose[:2]
    if relation != NEXT_TO:
        heading = SIDES[relation]
        away = there.reach(heading) + sum(_END_GAPS_M) / 2 + body.size.length / 2
        x, y = there.pose._replace(yaw=heading).to_base(away, 0.0)
    return math.atan2(y - body.pose.y, x - body.pose.x)


def _has_room_behind(body: Body, heading: float, others: tuple[Body, ...]) -> bool:
    behind = body.pose._replace(yaw=heading).to_base(-body.reach(heading) - _FINGERS_M / 2, 0.0)
    fingers = Body(body.pose._replace(x=behind[0], y=behind[1]), Size(*[_FINGERS_M] * 3), True)
    return all(fingers.gap(other) > 0 for other in others)


def _has_arrived(body: Body, relation: str, there: Body) -> bool:
    if not (_END_GAPS_M[0] <= body.gap(there) <= _END_GAPS_M[1]):
        return False
    if relation == NEXT_TO:
        return is_beside(body, relation, there)
    heading = SIDES[relation]
    across = there.pose._replace(yaw=heading).to_local(*body.pose[:2])[1]
    is_abreast = abs(across) <= max(there.reach(heading + math.pi / 2), _STEP_M)
    return is_abreast and is_beside(body, relation, there)
