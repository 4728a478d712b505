"""Where things really are. This scores runs; nothing that decides may call it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rtp_ros.config.drawers import drawer_parts
from rtp_ros.config.workcell import MeasuredDrawer
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.drawers import state_of
from rtp_ros.domains.tabletop.state.goals import unmet
from rtp_ros.domains.tabletop.state.relations import is_flat
from rtp_ros.domains.tabletop.state.scene import (
    BOX,
    ELSEWHERE,
    HAND,
    Compartment,
    Pose,
    Scene,
    SceneObject,
    Size,
    is_table,
    thing_of,
)
from rtp_ros.sim.bodies import Body
from rtp_ros.sim.free_bodies import origin_height
from rtp_ros.sim.model import slide_name
from rtp_ros.sim.resting import upright_box
from rtp_ros.sim.simulation import Simulation

SETTLING_S = 2.0
"""How long a run is given before it is scored. Tall things rock for about that long."""

_RESTING_M = 0.002
_AT_REST_M_S = 0.02
_HELD_N = 0.5
_UPRIGHT_RAD = 0.1


def true_scene(simulation: Simulation) -> Scene:
    """Returns the scene as it is. A bowl, a plate or a basket is always among its compartments,
    and is among its objects too if the world lists it there or the hand has taken it."""
    world, base = simulation.world, simulation.base
    spaces = {space.name: space for space in world.scene.compartments}
    for drawer in world.workcell.drawers:
        out = extension_m(simulation, drawer)
        spaces[drawer.name] = drawer_parts(drawer, world.workcell.table_z, out).inside
    for name, body in world.bodies.items():
        if body.holds_things:
            spaces[name] = _true_container(simulation, body)
    items = [
        body.item
        for name, body in world.bodies.items()
        if world.scene.find(name) or name in simulation.released or _is_held(simulation, body.item)
    ]
    objects = [_true_object(simulation, item, list(spaces.values())) for item in items]
    return replace(
        world.scene,
        objects=tuple(_with_stacks(simulation, objects)),
        compartments=tuple(spaces.values()),
        here=world.table_at(*base.true_pose()[:2])[0] if base else "",
        searched=tuple(world.scene.unsearched),
        placed=tuple(simulation.released),
        states=tuple(sorted(state_of(space) for space in spaces.values() if space.slide)),
    )


def extension_m(simulation: Simulation, drawer: MeasuredDrawer) -> float:
    """Returns how far a drawer is pulled out."""
    return float(simulation.data.joint(slide_name(drawer)).qpos[0])


def _true_container(simulation: Simulation, body: Body) -> Compartment:
    """Returns a container where it now is. One that has tipped over or broken holds nothing."""
    own = simulation.data.body(simulation.body_of(body.item))
    x, y, z = (own.xpos - origin_height(body) * own.xmat[2::3]).tolist()
    space = body.inside(Pose(x, y, z, math.atan2(own.xmat[3], own.xmat[0])))
    holds = is_upright(simulation, space) and space.name not in simulation.broken
    return space if holds else replace(space, outer=Size(0.0, 0.0, 0.0))


def _true_object(
    simulation: Simulation, item: SceneObject, spaces: Sequence[Compartment]
) -> SceneObject:
    body, points = simulation.data.body(simulation.body_of(item)), simulation.points_of(item)
    (x, y), z = body.xpos[:2].tolist(), float(points[:, 2].min())
    pose = Pose(x, y, z, math.atan2(body.xmat[3], body.xmat[0]))
    if not is_upright(simulation, item):
        pose, size = upright_box(points)
        item = replace(item, size=size, shape=BOX)

    room, table, table_z = simulation.world.table_at(*pose[:2])
    around = (own for own in spaces if own.name != item.name and own.encloses(pose))
    holding = [own for own in around if _holds(own, z, table_z)]
    place = table if abs(z - table_z) <= _RESTING_M else ELSEWHERE
    if holding:
        place = max(holding, key=lambda space: space.pose.z).name
    if _is_held(simulation, item):
        place = HAND
    elif _is_moving(simulation, item):
        place = ELSEWHERE
    return replace(item, pose=pose, place=place, room=room, broken=item.name in simulation.broken)


def _holds(space: Compartment, z: float, table_z: float) -> bool:
    """Whether a thing that is over a compartment's floor, with its underside at `z`, is in it."""
    height = z - space.pose.z
    if not (space.outer or space.slide):
        return abs(height) <= _RESTING_M
    # It may lean on the slope or lie on something else in there, but not stand under the rim.
    return -_RESTING_M <= height < space.size.z - _RESTING_M and z - table_z > _RESTING_M


def _with_stacks(simulation: Simulation, objects: Sequence[SceneObject]) -> list[SceneObject]:
    """Returns the objects with a place for each that rests on another.

    What rests on a thing on a table is at that table. What lies across a plate is on it.
    """
    world, model, contacts = simulation.world, simulation.model, simulation.data.contact
    names = {model.body(simulation.body_of(own.item)).id: n for n, own in world.bodies.items()}
    pairs, rises = model.geom_bodyid[contacts.geom], contacts.frame[:, 2]
    # A contact's normal points from its first geom to its second.
    bearing = np.r_[pairs[rises > 0.7], pairs[rises < -0.7, ::-1]].tolist()
    under = {names[above]: names[below] for below, above in bearing if {above, below} <= {*names}}
    found = {item.name: item for item in objects}
    for item in sorted(objects, key=lambda item: item.pose.z):
        if item.place == ELSEWHERE and item.name in under and not _is_moving(simulation, item):
            below = world.bodies[under[item.name]]
            if below.holds_things:
                space = _true_container(simulation, below)
                if is_flat(space) and space.contains(*item.pose[:2]):
                    found[item.name] = replace(item, place=space.name)
            else:  # the top of a model may be uneven
                base = found[below.item.name]
                place = base.place if is_table(base.place) else ELSEWHERE
                found[item.name] = replace(item, pose=item.pose._replace(z=base.top), place=place)
    return list(found.values())


def _is_held(simulation: Simulation, item: SceneObject) -> bool:
    return simulation.squeeze_n(item) > _HELD_N


def _is_moving(simulation: Simulation, item: SceneObject) -> bool:
    return math.hypot(*simulation.data.joint(simulation.body_of(item)).qvel[:3]) > _AT_REST_M_S


def unmet_placings(goal: Sequence[Condition], truth: Scene) -> list[Condition]:
    """Returns the conditions that truly fail. A state that is not simulated is taken to hold."""
    simulated = set(map(thing_of, truth.states))
    assumed = (str(own) for own in goal if own.state and own.subject not in simulated)
    return unmet(goal, replace(truth, states=(*truth.states, *assumed)))


def is_upright(simulation: Simulation, item: SceneObject | Compartment) -> bool:
    """Returns whether a thing leans by less than about 6 degrees."""
    return bool(simulation.data.body(simulation.body_of(item)).xmat[8] > math.cos(_UPRIGHT_RAD))


def final_places(scene: Scene) -> dict[str, str]:
    """Returns each object's place by name. A broken one does not count as put away."""
    return {o.name: ELSEWHERE if o.broken and o.stowed else o.place for o in scene.objects}
