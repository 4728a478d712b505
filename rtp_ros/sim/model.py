"""Builds a world's MuJoCo model. Hidden properties change contacts, and nothing that is drawn."""

from __future__ import annotations

import mujoco
import numpy as np

from rtp_ros.config import Arm
from rtp_ros.core.scene import PAINT, Pose, SceneObject, Size
from rtp_ros.robot.description import add_solid, load_spec, yaw_quaternion
from rtp_ros.sim.world import World
from rtp_ros.sim.world_file import ObjectEntry

TIMESTEP_S = 0.002
CAMERA = "overhead"
FIELD_OF_VIEW_DEG = 42.0
SERVO_LAG_S = 0.05
"""Damping over stiffness. Leading the setpoint by this much feeds the velocity forward."""
SLIPPERY_HOLD_N = 37.0
"""The grip force that just bears a slippery object's weight: between normal and firm."""

_UNSEEN = 3  # a geom group that is not drawn
_STIFF = {"solref": [2 * TIMESTEP_S, 1], "solimp": [0.98, 0.999, 0.001, 0.5, 2]}


def build_model(world: World, arm: Arm) -> mujoco.MjModel:
    spec = load_spec(arm, visuals=True)
    spec.option.timestep = TIMESTEP_S
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.impratio = 10
    fingers = _equip_arm(spec, arm)
    _add_furniture(spec, world)
    _add_camera(spec, world)
    for item, entry in zip(world.scene.objects, world.file.objects, strict=True):
        _add_object(spec, item, entry, world.apparent(item).size, fingers)
    return spec.compile()


def body_name(item: SceneObject) -> str:
    return f"object/{item.name}"


def _equip_arm(spec: mujoco.MjSpec, arm: Arm) -> list[str]:
    """Adds what a URDF lacks, and returns the names of the fingers' contact geoms."""
    for body in spec.bodies[1:]:
        body.gravcomp = 1
    for geom in spec.geoms:
        geom.rgba = (0.92, 0.92, 0.92, 1)
        geom.group = _UNSEEN if geom.contype else 0
    for name in arm.joints:
        joint = spec.joint(name)
        joint.armature = 0.1
        stiffness = min(4500, 125 * joint.actfrcrange[1])
        servo = spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        servo.set_to_position(kp=stiffness, kv=stiffness * SERVO_LAG_S)
    fingers = []
    for name in arm.gripper.joints:
        joint = spec.joint(name)
        joint.armature, joint.damping[0] = 0.3, 80
        servo = spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        servo.set_to_position(kp=20_000)
        servo.forcelimited, servo.forcerange = True, (-20, 20)
        for number, geom in enumerate(joint.parent.geoms):
            geom.rgba = (0.25, 0.25, 0.27, 1)
            if geom.contype:
                geom.name = f"{name}/{number}"
                fingers.append(geom.name)
    for mimic in spec.equalities:
        mimic.solref, mimic.solimp = _STIFF["solref"], _STIFF["solimp"]
    return fingers


def _add_furniture(spec: mujoco.MjSpec, world: World) -> None:
    cell, room = world.workcell, spec.worldbody
    add_solid(room, Pose(0.35, 0, -0.05), Size(1.4, 1.6, 0.05), rgba=(0.62, 0.66, 0.7, 1))
    for slabs, shade in ((cell.floors(), 0.85), (cell.walls(), 1.0)):
        for slab in slabs:
            add_solid(room, slab.pose, slab.size, rgba=(*(shade * np.array([0.8, 0.68, 0.5])), 1))
    for space, entry in zip(cell.spaces(), world.file.cupboard.compartments, strict=True):
        if entry.hidden.covered:
            thickness = 0.008
            lid = space.pose._replace(z=space.pose.z + space.size.z - thickness)
            add_solid(room, lid, space.size._replace(z=thickness), group=_UNSEEN)


def _add_camera(spec: mujoco.MjSpec, world: World) -> None:
    x, y, z, w = world.workcell.camera_orientation
    # MuJoCo's cameras look along -z with y up: an optical frame, turned half a turn about x.
    spec.worldbody.add_camera(
        name=CAMERA, pos=world.workcell.camera_position, quat=(-x, w, z, -y), fovy=FIELD_OF_VIEW_DEG
    )
    spec.worldbody.add_light(
        type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
        dir=(-0.25, 0.35, -1),
        diffuse=(0.55,) * 3,
        specular=(0,) * 3,
        castshadow=False,
    )
    headlight = spec.visual.headlight
    headlight.ambient, headlight.diffuse, headlight.specular = (0.4,) * 3, (0.1,) * 3, (0,) * 3
    spec.visual.quality.offsamples = 0
    spec.stat.extent, spec.visual.map.znear, spec.visual.map.zfar = 1.0, 0.1, 10.0


def _add_object(
    spec: mujoco.MjSpec, item: SceneObject, entry: ObjectEntry, apparent: Size, fingers: list[str]
) -> None:
    name, size = body_name(item), item.size
    centre = (item.pose.x, item.pose.y, item.pose.z + size.z / 2)
    body = spec.worldbody.add_body(name=name, pos=centre, quat=yaw_quaternion(item.pose.yaw))
    body.add_freejoint(name=name)
    underside = Pose(z=-size.z / 2)
    solid = {"mass": entry.mass, "friction": (0.6, 0.005, 0.0001), "priority": 1, **_STIFF}
    add_solid(body, underside, size, item.shape, name=name, group=_UNSEEN, **solid)
    drawn = {"mass": 0, "contype": 0, "conaffinity": 0, "rgba": (*PAINT[item.colour], 1)}
    add_solid(body, underside, apparent, item.shape, name=f"{name}/drawn", **drawn)

    weight = entry.mass * abs(spec.option.gravity[2])
    sliding = weight / (2 * SLIPPERY_HOLD_N) if entry.hidden.slippery else 1.0
    for finger in fingers:
        friction = (sliding, sliding, 0.005, 0.0001, 0.0001)
        spec.add_pair(geomname1=finger, geomname2=name, condim=4, friction=friction, **_STIFF)
