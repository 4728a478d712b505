"""Builds a world's MuJoCo model. Hidden properties change contacts, and nothing that is drawn."""

from __future__ import annotations

import cv2
import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from rtp_ros.config.arm import Arm
from rtp_ros.config.drawers import drawer_parts
from rtp_ros.config.workcell import MeasuredDrawer
from rtp_ros.domains.tabletop.state.scene import FRONT, Pose, Size
from rtp_ros.robot.description import add_solid, load_spec
from rtp_ros.robot.fingers import Fingers
from rtp_ros.sim import wrist_camera
from rtp_ros.sim.controllers import SERVO_LAG_S, TIMESTEP_S
from rtp_ros.sim.free_bodies import FRICTION, STIFF, UNSEEN, add_body, add_grips, body_name
from rtp_ros.sim.home_model import add_rooms, mounted, unprefixed
from rtp_ros.sim.pieces import add_piece
from rtp_ros.sim.world import World

__all__ = [
    "CAMERA",
    "GRIPPER",
    "WRIST",
    "body_name",
    "build_model",
    "build_spec",
    "empty_room",
    "slide_name",
]

CAMERA = "camera"
GRIPPER, WRIST = "gripper", "wrist"
_DRAWER_KG, _RUNNERS_N, _RUNNERS_N_S_M = 0.5, 2.0, 10.0
_STUCK_N = 200.0
_STIFFNESS = (1000, 4500)
"""Of a joint's servo. It goes with the URDF's effort limit, which may be missing or 0."""
_WOOD, _PALE_WOOD, _STEEL = (0.55, 0.38, 0.22, 1), (0.8, 0.68, 0.5, 1), (0.3, 0.31, 0.33, 1)


def build_model(world: World, arm: Arm, linkage: Fingers) -> mujoco.MjModel:
    """Compiles the model of a world with the arm, its servos, the camera and the objects."""
    with unprefixed():
        return build_spec(world, arm, linkage).compile()


def build_spec(world: World, arm: Arm, linkage: Fingers) -> mujoco.MjSpec:
    """Returns the model before it is compiled."""
    spec = load_spec(arm, visuals=True)
    fingers = _equip_arm(spec, arm, linkage)
    spec, stand = mounted(spec) if world.home else (spec, spec.worldbody)
    spec.option.timestep = TIMESTEP_S
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.impratio = 10
    _add_furniture(spec, world)
    _add_camera(spec, stand, world)
    for body in sorted(world.bodies.values(), key=lambda body: body.entry.is_container):
        add_body(spec, body, world.file.camera.hidden.size_scale, fingers)
    for drawer in world.workcell.drawers:
        friction_n = _STUCK_N if world.is_stuck(drawer.name) else _RUNNERS_N
        _add_drawer(spec, drawer, world.workcell.table_z, fingers, friction_n)
    return spec


def empty_room(world: World) -> mujoco.MjSpec:
    """Returns a world's furniture, fixed camera and light, with no arm and no objects."""
    spec = mujoco.MjSpec()
    _add_furniture(spec, world)
    _add_camera(spec, spec.worldbody, world)
    return spec


def slide_name(drawer: MeasuredDrawer) -> str:
    """Returns the name of a drawer's moving body, and of its joint, which counts metres out."""
    return f"drawer/{drawer.name}"


def _equip_arm(spec: mujoco.MjSpec, arm: Arm, linkage: Fingers) -> list[str]:
    """Adds what a URDF lacks, and returns the names of the fingers' contact geoms."""
    for body in spec.bodies[1:]:
        body.gravcomp = 1
    for geom in spec.geoms:
        geom.rgba = (0.92, 0.92, 0.92, 1)
        geom.group = UNSEEN if geom.contype else 0
    for name in arm.joints:
        joint = spec.joint(name)
        joint.armature = 0.1
        stiffness = np.clip(125 * (joint.actfrcrange[1] or np.inf), *_STIFFNESS)
        servo = spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        servo.set_to_position(kp=stiffness, kv=stiffness * SERVO_LAG_S)
    # One servo pulls a tendon across all the linkage's joints, so that its force need not pass
    # through the mimic constraints.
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
    site = spec.body(arm.wrench_frame or arm.tool_frame).add_site(name=WRIST, group=UNSEEN)
    site.quat = np.roll(Rotation.from_rotvec(arm.wrench_rotation).as_quat(), 1)
    kinds = {"type": mujoco.mjtSensor.mjSENS_FORCE, "objtype": mujoco.mjtObj.mjOBJ_SITE}
    spec.add_sensor(name=WRIST, objname=site.name, **kinds)
    for mimic in spec.equalities:
        mimic.solref, mimic.solimp = STIFF["solref"], STIFF["solimp"]
    return fingers


def _add_furniture(spec: mujoco.MjSpec, world: World) -> None:
    room, cells = spec.worldbody, [(Pose(), world.workcell)]
    if (home := world.home) and world.file.home:
        add_rooms(spec, home, world.file.home)
        cells = [
            (home.base_pose(r.dock_pose), home.workcell(world.workcell, r.name)) for r in home.rooms
        ]
    elif not (world.surroundings and world.surroundings.table):
        top = Pose(0.35, 0, world.workcell.table_z - 0.05)
        add_solid(room, top, Size(1.4, 1.6, 0.05), rgba=(0.62, 0.66, 0.7, 1))
    for at, piece in enumerate(world.surroundings.fixtures if world.surroundings else ()):
        contact = dict.fromkeys(("contype", "conaffinity"), int(piece.solid))
        add_piece(spec, room, piece, f"scene/{at}", group=0 if piece.drawn else UNSEEN, **contact)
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
                add_solid(room, door, space.size._replace(x=thickness), group=UNSEEN)
            else:
                lid = pose._replace(z=pose.z + space.size.z - thickness)
                add_solid(room, lid, space.size._replace(z=thickness), group=UNSEEN)


def _add_drawer(
    spec: mujoco.MjSpec,
    drawer: MeasuredDrawer,
    table_z: float,
    fingers: list[str],
    friction_n: float,
) -> None:
    parts, name, yaw = drawer_parts(drawer, table_z), slide_name(drawer), drawer.at[2]
    for box in parts.cabinet:
        add_solid(spec.worldbody, box.pose, box.size, rgba=_WOOD)
    body = spec.worldbody.add_body(name=name)
    body.add_joint(
        name=name,
        type=mujoco.mjtJoint.mjJNT_SLIDE,
        axis=(-np.cos(yaw), -np.sin(yaw), 0),
        range=(0, drawer.travel),
        limited=True,
        frictionloss=friction_n,
        solref_friction=STIFF["solref"],
        damping=_RUNNERS_N_S_M,
        solref_limit=STIFF["solref"],
    )
    looks = {"mass": _DRAWER_KG / len(parts.moving), "friction": FRICTION, **STIFF}
    for at, box in enumerate(parts.moving):
        rgba = _STEEL if box.name == parts.bar.name else _PALE_WOOD
        add_solid(body, box.pose, box.size, name=f"{name}/{at}", rgba=rgba, **looks)
    add_grips(spec, fingers, [f"{name}/{parts.moving.index(parts.bar)}"])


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
