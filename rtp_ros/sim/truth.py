"""Where things really are. This scores runs; nothing that decides may call it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.goals import unmet
from rtp_ros.domains.tabletop.state.scene import (
    CYLINDER,
    ELSEWHERE,
    HAND,
    Compartment,
    Pose,
    Scene,
    SceneObject,
    Size,
)
from rtp_ros.sim.containers import FLOOR_M
from rtp_ros.sim.model import body_name
from rtp_ros.sim.simulation import Simulation

SETTLING_S = 2.0
"""How long a run is given before it is scored. Tall things rock for about that long."""

_RESTING_M = 0.002
_AT_REST_M_S = 0.02
_HELD_N = 0.5
_UPRIGHT_RAD = 0.1


def true_scene(simulation: Simulation) -> Scene:
    start, base = simulation.world.scene, simulation.base
    spaces = (_true_container(simulation, s) if s.outer else s for s in start.compartments)
    places = replace(start, compartments=tuple(spaces))
    return replace(
        places,
        objects=tuple(_true_object(simulation, item, places) for item in start.objects),
        here=simulation.world.table_at(*base.true_pose()[:2])[0] if base else "",
        searched=tuple(start.unsearched),
        placed=tuple(simulation.released),
    )


def _true_container(simulation: Simulation, space: Compartment) -> Compartment:
    """One that has tipped over holds nothing."""
    body = simulation.data.body(body_name(space))
    x, y, z = map(float, body.xpos)
    pose = Pose(x, y, z + FLOOR_M, math.atan2(body.xmat[3], body.xmat[0]))
    outer = space.outer if is_upright(simulation, space) else Size(0.0, 0.0, 0.0)
    return replace(space, pose=pose, outer=outer)


def _true_object(simulation: Simulation, item: SceneObject, places: Scene) -> SceneObject:
    name = body_name(item)
    centre, rotation = simulation.data.geom(f"{name}/0").xpos, simulation.data.body(name).xmat
    half, (tilt_x, tilt_y, upright) = simulation.model.geom(f"{name}/0").size, rotation[6:]
    if item.shape == CYLINDER:
        below_centre = half[0] * math.hypot(tilt_x, tilt_y) + half[1] * abs(upright)
    else:
        below_centre = half[0] * abs(tilt_x) + half[1] * abs(tilt_y) + half[2] * abs(upright)
    x, y, z = map(float, (centre[0], centre[1], centre[2] - below_centre))
    pose = Pose(x, y, z, math.atan2(rotation[3], rotation[0]))

    space = places.support(pose)
    room, table, table_z = simulation.world.table_at(x, y)
    floor, place = (space.pose.z, space.name) if space else (table_z, table)
    speed = math.hypot(*simulation.data.joint(name).qvel[:3])
    is_down = abs(z - floor) <= _RESTING_M
    if space and space.outer:  # it may lean on the slope, or lie on something else in there
        is_down = -_RESTING_M <= z - floor < space.size.z - _RESTING_M
        if z - table_z <= _RESTING_M:  # it stands under the rim
            place, is_down = table, True
    if simulation.squeeze_n(item) > _HELD_N:
        place = HAND
    elif not is_down or speed > _AT_REST_M_S:
        place = ELSEWHERE
    return replace(item, pose=pose, place=place, room=room, broken=item.name in simulation.broken)


def unmet_placings(goal: Sequence[Condition], truth: Scene) -> list[Condition]:
    """Returns the conditions that truly fail. States are taken to hold: none is simulated."""
    states = tuple(str(condition) for condition in goal if condition.state)
    return unmet(goal, replace(truth, states=states))


def is_upright(simulation: Simulation, item: SceneObject | Compartment) -> bool:
    return bool(simulation.data.body(body_name(item)).xmat[8] > math.cos(_UPRIGHT_RAD))


def final_places(scene: Scene) -> dict[str, str]:
    """A broken object is inside nothing."""
    return {o.name: ELSEWHERE if o.broken and o.stowed else o.place for o in scene.objects}
