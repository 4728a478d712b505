"""The poses in which an object would be on another thing, or beside it, and clear of the rest."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator

from rtp_ros.domains.tabletop.state.drawers import swept
from rtp_ros.domains.tabletop.state.relations import (
    NEXT_TO,
    ON,
    SIDES,
    Body,
    body_of,
    is_beside,
    is_flat,
    rests_on,
)
from rtp_ros.domains.tabletop.state.scene import (
    FRONT,
    HAND,
    Pose,
    Scene,
    SceneObject,
    is_table,
)

_GAPS_M = (0.035, 0.052, 0.02)
"""To the reference, the best first. The fingers need room, and `next to` ends at 70 mm."""
_FAR_GAPS_M, _SWERVES = (0.09, 0.14), (0.0, 0.3, -0.3)
_NEIGHBOUR_GAP_M = 0.015
_GRID_M, _MOST_STEPS, _MOST_RESTS = 0.025, 6, 24


def rests_for(item: SceneObject, relation: str, reference: str, scene: Scene) -> list[Pose]:
    """Returns free poses in which the object would have this relation, the best first."""
    if relation == ON:
        rests = _on(item, reference, scene)
    else:
        rests = _beside(item, relation, reference, scene)
    return list(itertools.islice(rests, _MOST_RESTS))


def occupants(reference: SceneObject, scene: Scene) -> list[SceneObject]:
    """Returns what stands directly on an object or, if that is a container, in it."""
    return [o for o in scene.objects if o.place == reference.name or rests_on(o, reference)]


def obstacles(item: SceneObject, scene: Scene) -> list[Body]:
    """Returns the bodies of all else in the robot's room, but for what goes with the object."""
    own = {item.name, *(other.name for other in scene.load_of(item.name))}
    things = [o for o in scene.objects if o.place != HAND and o.room == scene.here]
    spaces = [s for s in scene.compartments if s.room == scene.here and not scene.find(s.name)]
    spaces = [swept(space) if space.slide else space for space in spaces]
    return [*(Body.of(o) for o in things if o.name not in own), *map(Body.of, spaces)]


def _on(item: SceneObject, reference: str, scene: Scene) -> Iterator[Pose]:
    """Yields free poses on the reference, the middle first. Off the middle, none may overhang."""
    base, space = scene.find(reference), scene.compartment(reference)
    if (top := body_of(scene, reference)) is None or not (base or (space and space.outer)):
        return
    z = top.pose.z + top.size.z
    if space and (is_flat(space) or space.clearance(item.size) > 0):
        z, top = space.pose.z, top._replace(size=space.size, pose=space.pose)
    on_it = occupants(base, scene) if base else [o for o in scene.objects if o.place == reference]
    others = [Body.of(other) for other in on_it if other.name != item.name]
    crosswise = (item.size.x > item.size.y) != (top.size.x > top.size.y)
    yaws = [top.pose.yaw + (crosswise + turn) * math.pi / 2 for turn in (0, 1)]
    steps = min(_MOST_STEPS, int(top.size.length / 2 / _GRID_M))
    step_m = max(_GRID_M, top.size.length / 2 / (_MOST_STEPS + 1))
    grid = itertools.product(range(-steps, steps + 1), repeat=2)
    for x, y in sorted(grid, key=lambda at: math.hypot(*at)):
        centre = top.pose.to_base(x * step_m, y * step_m)
        if (x or y) and top.distance(*centre) > -item.size.length / 2:
            continue
        for yaw in yaws:
            body = Body.of(item)._replace(pose=Pose(*centre, z, yaw))
            if all(body.gap(other) >= _NEIGHBOUR_GAP_M for other in others):
                yield body.pose


def _beside(item: SceneObject, relation: str, reference: str, scene: Scene) -> Iterator[Pose]:
    """Yields free poses on the table. For `next to`, the side towards its middle comes first."""
    there, other = body_of(scene, reference, item.name), scene.find(reference)
    room = other.room if other else scene.room_of(reference)
    scene = scene.entered(room) if scene.rooms else scene
    if there is None or (z := _table_height(scene)) is None:
        return
    if relation == NEXT_TO:
        inward = -math.copysign(math.pi / 2, there.pose.y)
        turns = (0, 4, 2, -2, 1, -1, 3, -3)
        ways = [(gap, inward + turn * math.pi / 4) for gap in _GAPS_M for turn in turns]
    else:
        gaps = (*_GAPS_M, *_FAR_GAPS_M)
        ways = [(gap, SIDES[relation] + swerve) for swerve in _SWERVES for gap in gaps]
    others = obstacles(item, scene)
    for (gap, heading), turn in itertools.product(ways, (0.0, math.pi / 2)):
        body = Body.of(item)._replace(pose=Pose(yaw=heading + turn))
        away = there.reach(heading) + gap + body.reach(heading)
        centre = there.pose._replace(yaw=heading).to_base(away, 0.0)
        body = body._replace(pose=Pose(*centre, z, heading + turn))
        if is_beside(body, relation, there) and all(
            body.gap(one) >= _NEIGHBOUR_GAP_M for one in others
        ):
            yield body.pose


def _table_height(scene: Scene) -> float | None:
    """Estimates the table's height from what stands on it, or else from the lowest tray's floor."""
    standing = [o.pose.z for o in scene.objects if is_table(o.place) and o.room == scene.here]
    trays = [s.pose.z for s in scene.compartments if s.room == scene.here and s.opening != FRONT]
    return min(standing or trays, default=None)
