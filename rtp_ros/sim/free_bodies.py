"""Adds a world's objects to its MuJoCo model: shapes, containers and the user's models."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np

from rtp_ros.domains.tabletop.state.scene import (
    CYLINDER,
    PAINT,
    Compartment,
    Pose,
    SceneObject,
    Size,
)
from rtp_ros.robot.description import add_solid, yaw_quaternion
from rtp_ros.sim.bodies import Body
from rtp_ros.sim.containers import boards, smooth_mesh
from rtp_ros.sim.controllers import TIMESTEP_S
from rtp_ros.sim.pieces import KINDS, add_piece
from rtp_ros.sim.shapes import SHAPES, SPHERE, Part

SLIPPERY_HOLD_N = 37.0
"""The grip force that just bears a slippery object's weight: between normal and firm."""
CRUSHED_SHARE = 0.25
UNSEEN = 3  # a geom group that is not drawn
STIFF: dict[str, Any] = {"solref": [2 * TIMESTEP_S, 1], "solimp": [0.98, 0.999, 0.001, 0.5, 2]}
FRICTION = (0.6, 0.005, 0.0001)

_SOLID = {"friction": FRICTION, "priority": 1, "group": UNSEEN, **STIFF}
_ROLLING = _SOLID | {"condim": 6, "friction": (0.6, 0.005, 0.001)}
"""Without rolling friction, what is round never comes to rest."""
_DRAWN: dict[str, Any] = {"mass": 0, "contype": 0, "conaffinity": 0}
_PARKED_M = 50.0
"""How high a heap waits until its object breaks. No camera sees so far."""


def body_name(item: SceneObject | Compartment) -> str:
    """Returns the name of an object's body, and of its free joint."""
    return f"object/{item.name}"


def heap_name(item: SceneObject) -> str:
    """Returns the name of the body that takes a broken object's place, if it has one."""
    return f"heap/{item.name}"


def origin_height(body: Body) -> float:
    """Returns how far above an object's underside the origin of its MuJoCo body is."""
    return 0.0 if body.entry.is_container else body.item.size.z / 2


def add_body(spec: mujoco.MjSpec, body: Body, apparent: float, fingers: Sequence[str]) -> None:
    """Adds an object, which is drawn at `apparent` times its size."""
    item, entry, name = body.item, body.entry, body_name(body.item)
    origin = (item.pose.x, item.pose.y, item.pose.z + origin_height(body))
    free = spec.worldbody.add_body(name=name, pos=origin, quat=yaw_quaternion(item.pose.yaw))
    free.add_freejoint(name=name)
    if body.model:
        solids = _add_model(spec, free, body, apparent)
    elif entry.is_container:
        solids = _add_container(spec, free, body)
    else:
        solids = _add_shape(free, body, apparent)
    weight = entry.mass * abs(spec.option.gravity[2])
    sliding = weight / (2 * SLIPPERY_HOLD_N) if entry.hidden.slippery else 1.0
    add_grips(spec, fingers, solids, sliding)
    if entry.hidden.breaks and (body.model or entry.shape != entry.outline):
        add_grips(spec, fingers, [_add_heap(spec, body)])


def add_grips(
    spec: mujoco.MjSpec, fingers: Sequence[str], geoms: Sequence[str], sliding: float = 1.0
) -> None:
    """Gives the contacts between the fingers and these geoms a friction of their own."""
    grip = {"condim": 4, "friction": (sliding, sliding, 0.005, 0.0001, 0.0001), **STIFF}
    for geom in geoms:
        for finger in fingers:
            spec.add_pair(geomname1=finger, geomname2=geom, **grip)


def _add_shape(free: mujoco.MjsBody, body: Body, apparent: float) -> list[str]:
    size, entry, parts = body.item.size, body.entry, SHAPES[body.entry.shape][1]

    def add(part: Part, **attributes: Any) -> str:
        pose = part.pose._replace(z=part.pose.z - size.z / 2)
        geom = add_solid(free, pose, part.size, part.shape, **attributes)
        if part.shape == SPHERE:
            geom.type = KINDS.mjGEOM_SPHERE
        return str(geom.name)

    contact = _ROLLING if entry.shape == SPHERE else _SOLID
    solids = [
        add(part, name=f"{free.name}/{at}", mass=0 if at else entry.mass, **contact)
        for at, part in enumerate(part for part in parts(size) if part.solid)
    ]
    seen = parts(Size(*(apparent * side for side in size)))
    for at, part in enumerate(part for part in seen if part.drawn):
        rgba = (*(part.paint or PAINT[entry.colour]), 1)
        add(part, name=f"{free.name}/drawn{at}", rgba=rgba, **_DRAWN)
    return solids


def _add_container(spec: mujoco.MjSpec, free: mujoco.MjsBody, body: Body) -> list[str]:
    entry, rgba, solids = body.entry, (*PAINT[body.entry.colour], 1), []
    looks: dict[str, Any] = {"rgba": rgba, "friction": FRICTION, **STIFF}
    if entry.outline == CYLINDER:
        vertices, faces = smooth_mesh(entry.shape, body.item.size)
        mesh = spec.add_mesh(name=free.name, uservert=vertices.ravel(), userface=faces.ravel())
        mesh.smoothnormal, looks["group"] = True, UNSEEN
        free.add_geom(type=KINDS.mjGEOM_MESH, meshname=free.name, rgba=rgba, **_DRAWN)
    for at, (shape, middle, size, lean) in enumerate(boards(entry.shape, body.item.size)):
        underside = middle._replace(z=middle.z - size.z / 2)
        geom = add_solid(free, underside, size, shape, mass=0 if at else entry.mass, **looks)
        turned = np.zeros(4)
        mujoco.mju_mulQuat(turned, geom.quat, (math.cos(lean / 2), 0, math.sin(lean / 2), 0))
        geom.quat, geom.name = turned, f"{free.name}/{at}"
        solids.append(geom.name)
    return solids


def _add_model(spec: mujoco.MjSpec, free: mujoco.MjsBody, body: Body, apparent: float) -> list[str]:
    model, down = body.model, np.array([0.0, 0.0, -origin_height(body)])
    assert model
    squares = np.square(model.size)
    free.explicitinertial, free.mass, free.ipos = True, body.entry.mass, model.centre + down
    free.inertia = body.entry.mass * (squares.sum() - squares) / 12
    for at, piece in enumerate(own for own in model.pieces if own.drawn):
        add_piece(
            spec, free, piece.scaled(apparent).moved(down), f"{free.name}/drawn{at}", **_DRAWN
        )
    return [
        add_piece(spec, free, piece.moved(down), f"{free.name}/{at}", **_ROLLING).name
        for at, piece in enumerate(model.solids)
    ]


def _add_heap(spec: mujoco.MjSpec, body: Body) -> str:
    """Adds a heap, out of sight, that replaces the object when it breaks.

    Only a box or a cylinder can be flattened as it is.
    """
    item, name = body.item, heap_name(body.item)
    heap = spec.worldbody.add_body(name=name, pos=(len(spec.bodies), 0, _PARKED_M), gravcomp=1)
    heap.add_freejoint(name=name)
    size = item.size._replace(z=CRUSHED_SHARE * item.size.z)
    looks = _SOLID | {"group": 0, "rgba": (*PAINT[item.colour], 1), "mass": body.entry.mass}
    return str(add_solid(heap, Pose(), size, item.shape, name=name, **looks).name)
