"""Builds a world's MuJoCo model. Hidden properties change contacts, and nothing that is drawn."""

from __future__ import annotations

import math

import cv2
import mujoco
import numpy as np

from rtp_ros.config.arm import Arm
from rtp_ros.domains.tabletop.state.scene import FRONT, PAINT, Compartment, Pose, SceneObject, Size
from rtp_ros.robot.description import add_solid, load_spec, yaw_quaternion
from rtp_ros.robot.fingers import Fingers
from rtp_ros.sim import wrist_camera
from rtp_ros.sim.containers import FLOOR_M, boards, smooth_mesh
from rtp_ros.sim.controllers import SERVO_LAG_S, TIMESTEP_S
from rtp_ros.sim.home_model import add_rooms, mounted, unprefixed
from rtp_ros.sim.shapes import SHAPES, Part
from rtp_ros.sim.world import World
from rtp_ros.sim.world_file import ObjectEntry

CAMERA = "camera"
GRIPPER, WRIST = "gripper", "wrist"
SLIPPERY_HOLD_N = 37.0
"""The grip force that just bears a slippery object's weight: between normal and firm."""

_UNSEEN = 3  # a geom group that is not drawn
_STIFF = {"solref": [2 * TIMESTEP_S, 1], "solimp": [0.98, 0.999, 0.001, 0.5, 2]}


def build_model(world: World, arm: Arm, linkage: Fingers) -> mujoco.MjModel:
    spec = load_spec(arm, visuals=True)
    fingers = _equip_arm(spec, arm, linkage)
    spec, stand = mounted(spec) if world.home else (spec, spec.worldbody)
    spec.option.timestep = TIMESTEP_S
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.impratio = 10
    _add_furniture(spec, world)
    _add_camera(spec, stand, world)
    for item, entry in zip(world.scene.objects, world.file.things, strict=True):
        _add_object(spec, item, entry, world.apparent(item).size, fingers)
    for space, entry in zip(world.scene.containers, world.file.containers, strict=True):
        _add_container(spec, space, entry)
    with unprefixed():
        return spec.compile()


def empty_room(world: World) -> mujoco.MjSpec:
    """Returns a world's furniture, fixed camera and light, with no arm and no objects."""
    spec = mujoco.MjSpec()
    _add_furniture(spec, world)
    _add_camera(spec, spec.worldbody, world)
    return spec


def body_name(item: SceneObject | Compartment) -> str:
    return f"object/{item.name}"


def _equip_arm(spec: mujoco.MjSpec, arm: Arm, linkage: Fingers) -> list[str]:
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
    # One servo pulls on all the linkage at once, so that its force need not pass the mimics.
    travels = linkage.all_positions(linkage.widest_m) - linkage.all_positions(0.0)
    metres = linkage.widest_m / 2 / np.abs(travels).max()
    cable = spec.add_tendon(name=GRIPPER)
    for name, travel in zip(linkage.joints, travels, strict=True):
        joint, share = spec.joint(name), 2 * metres**2 / len(travels)
        joint.armature, joint.damping[0] = 0.3 * share, 80 * share
        cable.wrap_joint(name, linkage.widest_m / travel / len(travels))
    servo = spec.add_actuator(name=GRIPPER, target=GRIPPER, trntype=mujoco.mjtTrn.mjTRN_TENDON)
    servo.set_to_position(kp=10_000)
    servo.forcelimited, servo.forcerange = True, (-20, 20)
    fingers = []
    for name in arm.gripper.fingers:
        for number, geom in enumerate(spec.body(name).geoms):
            geom.rgba = (0.25, 0.25, 0.27, 1)
            if geom.contype:
                geom.name = f"{name}/{number}"
                fingers.append(geom.name)
    site = spec.body(arm.wrench_frame or arm.tool_frame).add_site(name=WRIST, group=_UNSEEN)
    kinds = {"type": mujoco.mjtSensor.mjSENS_FORCE, "objtype": mujoco.mjtObj.mjOBJ_SITE}
    spec.add_sensor(name=WRIST, objname=site.name, **kinds)
    for mimic in spec.equalities:
        mimic.solref, mimic.solimp = _STIFF["solref"], _STIFF["solimp"]
    return fingers


def _add_furniture(spec: mujoco.MjSpec, world: World) -> None:
    room, cells = spec.worldbody, [(Pose(), world.workcell)]
    if (home := world.home) and world.file.home:
        add_rooms(spec, home, world.file.home)
        cells = [
            (home.base_pose(r.dock_pose), home.workcell(world.workcell, r.name)) for r in home.rooms
        ]
    else:
        top = Pose(0.35, 0, world.workcell.table_z - 0.05)
        add_solid(room, top, Size(1.4, 1.6, 0.05), rgba=(0.62, 0.66, 0.7, 1))
    if world.file.room.textured_table:
        _add_cloth(spec, world)
    for base_pose, cell in cells:
        for solids, shade in ((cell.floors(), 0.85), (cell.walls() + cell.roofs(), 1.0)):
            rgba = (*(shade * np.array([0.8, 0.68, 0.5])), 1)
            for solid in solids:
                add_solid(room, base_pose.carrying(solid.pose), solid.size, rgba=rgba)
    for space, entry in zip(world.scene.compartments, world.file.compartments, strict=False):
        if entry.hidden.covered:
            thickness, pose = 0.008, space.pose
            if space.opening == FRONT:
                door = Pose(*pose.to_base((thickness - space.size.x) / 2, 0), pose.z, pose.yaw)
                add_solid(room, door, space.size._replace(x=thickness), group=_UNSEEN)
            else:
                lid = pose._replace(z=pose.z + space.size.z - thickness)
                add_solid(room, lid, space.size._replace(z=thickness), group=_UNSEEN)


def _add_cloth(spec: mujoco.MjSpec, world: World) -> None:
    """Checks of every colour, about as large as the objects."""
    checks = np.random.default_rng(world.seed).integers(50, 230, (32, 32, 3), np.uint8)
    cloth = spec.add_texture(name="cloth", type=mujoco.mjtTexture.mjTEXTURE_2D, nchannel=3)
    cloth.width = cloth.height = 256
    cloth.data = cv2.resize(checks, (256, 256), interpolation=cv2.INTER_NEAREST).tobytes()
    spec.add_material(name="cloth").textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = "cloth"
    spec.worldbody.add_geom(
        type=mujoco.mjtGeom.mjGEOM_PLANE,
        size=(0.7, 0.8, 0.1),
        pos=(0.35, 0, world.workcell.table_z + 0.0002),
        material="cloth",
        contype=0,
        conaffinity=0,
    )


def _add_camera(spec: mujoco.MjSpec, stand: mujoco.MjsBody, world: World) -> None:
    link = world.workcell.camera_link
    position, (x, y, z, w) = wrist_camera.calibration(world.workcell)
    fovy = 64.0 if world.file.has_shelves else 42.0
    # MuJoCo's cameras look along -z with y up: an optical frame, turned half a turn about x.
    (spec.body(link) if link else stand).add_camera(
        name=CAMERA,
        pos=np.add(position, world.file.camera.hidden.offset),
        quat=(-x, w, z, -y),
        fovy=wrist_camera.FOVY_DEG if link else fovy,
    )
    spec.worldbody.add_light(
        type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
        dir=(0.6, 0.25, -1) if world.file.has_shelves else (-0.25, 0.35, -1),
        diffuse=(0.55,) * 3,
        specular=(0,) * 3,
        castshadow=False,
    )
    headlight = spec.visual.headlight
    headlight.ambient, headlight.diffuse, headlight.specular = (0.4,) * 3, (0.1,) * 3, (0,) * 3
    spec.visual.quality.offsamples = 0
    nearest_m = 0.02 if link else 0.1
    spec.stat.extent, spec.visual.map.znear, spec.visual.map.zfar = 1.0, nearest_m, 10.0


def _add_container(spec: mujoco.MjSpec, space: Compartment, entry: ObjectEntry) -> None:
    """It stands free on the table, so a clumsy move can push it."""
    x, y, z, yaw = space.pose
    name = body_name(space)
    body = spec.worldbody.add_body(name=name, pos=(x, y, z - FLOOR_M), quat=yaw_quaternion(yaw))
    body.add_freejoint(name=name)
    rgba = (*PAINT[entry.colour], 1)
    looks: dict[str, object] = {"rgba": rgba, "friction": (0.6, 0.005, 0.0001), **_STIFF}
    if space.is_round:
        vertices, faces = smooth_mesh(entry.shape, Size(*entry.size))
        mesh = spec.add_mesh(name=name, uservert=vertices.ravel(), userface=faces.ravel())
        mesh.smoothnormal, looks["group"] = True, _UNSEEN
        drawn = {"type": mujoco.mjtGeom.mjGEOM_MESH, "meshname": name, "rgba": rgba}
        body.add_geom(mass=0, contype=0, conaffinity=0, **drawn)
    for at, (shape, middle, size, lean) in enumerate(boards(entry.shape, Size(*entry.size))):
        underside = middle._replace(z=middle.z - size.z / 2)
        geom = add_solid(body, underside, size, shape, mass=0 if at else entry.mass, **looks)
        turned = np.zeros(4)
        mujoco.mju_mulQuat(turned, geom.quat, (math.cos(lean / 2), 0, math.sin(lean / 2), 0))
        geom.quat = turned


def _add_object(
    spec: mujoco.MjSpec, item: SceneObject, entry: ObjectEntry, apparent: Size, fingers: list[str]
) -> None:
    name, size = body_name(item), item.size
    centre = (item.pose.x, item.pose.y, item.pose.z + size.z / 2)
    body = spec.worldbody.add_body(name=name, pos=centre, quat=yaw_quaternion(item.pose.yaw))
    body.add_freejoint(name=name)
    weight = entry.mass * abs(spec.option.gravity[2])
    sliding = weight / (2 * SLIPPERY_HOLD_N) if entry.hidden.slippery else 1.0
    grip = {"condim": 4, "friction": (sliding, sliding, 0.005, 0.0001, 0.0001), **_STIFF}
    solid = {"friction": (0.6, 0.005, 0.0001), "priority": 1, "group": _UNSEEN, **_STIFF}
    parts = SHAPES[entry.shape][1]

    def add(part: Part, **attributes: object) -> mujoco.MjsGeom:
        pose = part.pose._replace(z=part.pose.z - size.z / 2)
        return add_solid(body, pose, part.size, part.shape, **attributes)

    for at, part in enumerate(part for part in parts(size) if part.solid):
        geom = add(part, name=f"{name}/{at}", mass=0 if at else entry.mass, **solid)
        for finger in fingers:
            spec.add_pair(geomname1=finger, geomname2=geom.name, **grip)
    for at, part in enumerate(part for part in parts(apparent) if part.drawn):
        rgba = (*(part.paint or PAINT[item.colour]), 1)
        add(part, name=f"{name}/drawn{at}", mass=0, contype=0, conaffinity=0, rgba=rgba)
