"""One URDF serves physics and planning. This reads it into MuJoCo."""

from __future__ import annotations

import functools
import itertools
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from rtp_ros.config.arm import Arm
from rtp_ros.domains.tabletop.state.scene import CYLINDER, Pose, Size
from rtp_ros.robot.drivers import Array
from rtp_ros.robot.urdf.linkage import finger_laws
from rtp_ros.robot.urdf.reading import mount, read_description
from rtp_ros.robot.urdf.repair import repaired, tool_rotation
from rtp_ros.robot.urdf.tree import Joint, Law, Tree
from rtp_ros.support.errors import UsageError

TOOL = "rtp_tool"
"""A body between the open pads, with z out of the hand and y along the fingers' travel."""
ARM_MARGIN_M = 0.002
"""How near a moving link may come to anything."""
UNKNOWN_VELOCITY = {"revolute": 1.0, "continuous": 1.0, "prismatic": 0.1}
"""The limit of a joint for which neither the URDF nor the profile has one."""

_SEAM_RAD = 0.3
_POSES_TRIED, _ALWAYS = 50, 0.9


def load_spec(arm: Arm, visuals: bool) -> mujoco.MjSpec:
    """Loads the arm in its base frame, without the contacts that its own links always make."""
    robot, laws = _read_urdf(arm), linkage(arm)
    try:
        solids = repaired(robot, arm, laws, visuals=False)
        spec = mujoco.MjSpec.from_string(repaired(robot, arm, laws, True) if visuals else solids)
        solid = {geom.meshname for geom in spec.geoms if geom.contype}
        for mesh in spec.meshes:
            if mesh.name not in solid:  # what is only drawn may enclose no volume
                mesh.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
        turn = np.roll(tool_rotation(arm).as_quat(), 1)
        spec.body(arm.tool_frame).add_body(name=TOOL, pos=arm.tool_offset, quat=turn)
        model = spec.compile()
    except (UsageError, ValueError) as error:
        cause = " ".join(str(error).split())
        raise UsageError(f"arm.urdf: cannot use {arm.urdf}: {cause}") from error
    _move_to_origin(spec, model, arm.base_frame)
    first_link = model.body(model.joint(arm.joints[0]).bodyid[0]).name
    fixed = [model.body(at).name for at in range(1, model.nbody) if model.body_weldid[at] == 0]
    pairs = [
        *itertools.product(fixed, [first_link]),
        *itertools.combinations(hand_bodies(model), 2),
    ]
    pairs += [p for p in _always_touching(solids, arm.joints) if {p, p[::-1]}.isdisjoint(pairs)]
    for one, other in pairs:
        spec.add_exclude(bodyname1=one, bodyname2=other)
    return spec


def hand_bodies(model: mujoco.MjModel) -> list[str]:
    """The last link of the arm, and all that it carries."""
    inside = {int(model.body(TOOL).weldid[0])}
    for at in range(model.nbody):
        inside |= {at} if model.body_parentid[at] in inside else set()
    return [model.body(at).name for at in sorted(inside)]


def velocity_limits(arm: Arm) -> Array:
    """Returns each joint's velocity limit: the lower of the URDF's and the profile's."""
    limits = []
    for joint in arm_joints(arm):
        given = filter(None, (joint.velocity, arm.max_velocity.get(joint.name)))
        limits.append(min(given, default=UNKNOWN_VELOCITY[joint.kind]))
    return np.array(limits)


def position_limits(arm: Arm) -> Array:
    """Returns the lower and upper limits: the URDF's, or the profile's where those are narrower.

    A continuous joint gets one turn: if it can, the one in which its driver's angles do not wrap.
    """
    limits = []
    for joint, look in zip(arm_joints(arm), arm.look_pose, strict=True):
        middle, own = look * (abs(look) > np.pi - _SEAM_RAD), arm.joint_limits.get(joint.name)
        if joint.span:
            low, high = own or (-2 * np.pi, 2 * np.pi)
            low, high = max(low, joint.span[0]), min(high, joint.span[1])
        elif own or joint.kind == "continuous":
            low, high = own or (middle - np.pi, middle + np.pi)
        else:
            why = f"{arm.urdf} gives {joint.name} no lower and upper limit, or zeros"
            raise UsageError(f"arm.urdf: {why}; give them in arm.joint_limits")
        if not low < look < high:
            raise UsageError(f"arm.look_pose: {joint.name} at {look} is outside {low} to {high}")
        limits.append((low, high))
    return np.array(limits).T


def linkage(arm: Arm) -> dict[str, Law]:
    """The gripper's joints, each with the factor and offset by which it follows the driven one."""
    gripper, tree = arm.gripper, Tree(_read_urdf(arm))
    try:
        return finger_laws(tree, gripper.joint, arm.tool_frame, gripper.fingers)
    except UsageError as error:
        raise UsageError(f"arm.gripper: {error}") from error


def arm_joints(arm: Arm) -> list[Joint]:
    """Returns the profile's joints, as the URDF has them."""
    tree = Tree(_read_urdf(arm))
    return [tree.joints[name] for name in arm.joints]


def add_solid(
    body: mujoco.MjsBody, pose: Pose, size: Size, shape: str = "", **attributes: object
) -> mujoco.MjsGeom:
    """Adds an upright cylinder or box, posed by its underside as scenes are."""
    round_ = shape == CYLINDER
    return body.add_geom(
        type=mujoco.mjtGeom.mjGEOM_CYLINDER if round_ else mujoco.mjtGeom.mjGEOM_BOX,
        size=[size.length / 2, size.z / 2, 0] if round_ else np.array(size) / 2,
        pos=[pose.x, pose.y, pose.z + size.z / 2],
        quat=yaw_quaternion(pose.yaw),
        **attributes,
    )


def yaw_quaternion(yaw: float) -> Array:
    """Returns a turn about z as MuJoCo's quaternion: w, x, y, z."""
    return np.array([np.cos(yaw / 2), 0, 0, np.sin(yaw / 2)])


def portable_urdf(arm: Arm) -> str:
    """Returns the URDF with absolute mesh paths, so that rviz needs none of their packages."""
    robot = _read_urdf(arm)
    for mesh in robot.iter("mesh"):
        if (file := Path(mesh.get("filename", ""))).is_absolute():
            mesh.set("filename", f"file://{file.resolve()}")
    return ElementTree.tostring(robot, encoding="unicode")


def _move_to_origin(spec: mujoco.MjSpec, model: mujoco.MjModel, frame: str) -> None:
    """Moves the base frame to the origin, since a cell's URDF may stand the arm anywhere."""
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    base = data.body(frame)
    back = Rotation.from_quat(np.roll(base.xquat, -1)).inv()
    for part in (*spec.worldbody.bodies, *spec.worldbody.geoms):
        part.pos = back.apply(part.pos - base.xpos)
        part.quat = np.roll((back * Rotation.from_quat(np.roll(part.quat, -1))).as_quat(), 1)


@functools.lru_cache(maxsize=16)
def _always_touching(urdf: str, joints: tuple[str, ...]) -> list[tuple[str, str]]:
    """Returns the links whose solids overlap however the arm stands. That is no collision: it
    comes of coarse solids, or of the convex hull of a fork."""
    spec = mujoco.MjSpec.from_string(urdf)
    for geom in spec.geoms:
        geom.margin = ARM_MARGIN_M
    model, rng = spec.compile(), np.random.default_rng(0)
    data, counts = mujoco.MjData(model), Counter[tuple[int, ...]]()
    for _ in range(_POSES_TRIED):
        for joint in map(model.joint, joints):
            span = joint.range if joint.limited[0] else (-np.pi, np.pi)
            data.qpos[joint.qposadr] = rng.uniform(*np.clip(span, -2 * np.pi, 2 * np.pi))
        mujoco.mj_kinematics(model, data)
        mujoco.mj_collision(model, data)
        near = data.contact.geom[data.contact.dist < ARM_MARGIN_M]
        counts.update({tuple(sorted(pair)) for pair in model.geom_bodyid[near].tolist()})
    always = sorted(pair for pair, count in counts.items() if count >= _ALWAYS * _POSES_TRIED)
    return [(model.body(one).name, model.body(other).name) for one, other in always]


def _read_urdf(arm: Arm) -> ElementTree.Element:
    if arm.urdf_topic:
        raise UsageError(f"arm.urdf: only a robot can publish {arm.urdf_topic}; name a file here")
    key, gripper = "arm.urdf", arm.gripper
    try:
        robot = read_description(arm.urdf, arm.xacro_args, arm.package_path)
        tree = Tree(robot)
        if gripper.urdf and gripper.joint not in tree.joints:
            key = "arm.gripper"
            own = read_description(gripper.urdf, gripper.xacro_args, arm.package_path)
            _check_names(arm, "link", [gripper.mount], tree)
            mount(robot, own, gripper.mount, gripper.mount_offset)
            tree = Tree(robot)
        key, links = "arm", (arm.base_frame, arm.tool_frame, arm.wrench_frame or arm.tool_frame)
        _check_names(arm, "joint", [*arm.joints, gripper.joint, *arm.held_joints], tree)
        _check_names(arm, "link", [*links, *gripper.fingers], tree)
        _check_chain(arm, tree)
    except UsageError as error:
        raise UsageError(f"{key}: {error}") from error
    return robot


def _check_names(arm: Arm, kind: str, wanted: list[str], tree: Tree) -> None:
    known = list(tree.links if kind == "link" else tree.joints)
    if missing := [name for name in wanted if name not in known]:
        there = ", ".join(known) or "none"
        raise UsageError(f"{arm.urdf} has no {kind} {missing[0]!r}; it has {there}")


def _check_chain(arm: Arm, tree: Tree) -> None:
    chain = [joint.name for joint in tree.moved_by(arm.tool_frame)]
    if strays := [name for name in arm.joints if name not in chain]:
        raise UsageError(f"{strays[0]} does not move {arm.tool_frame}; {', '.join(chain)} do")
    if not tree.joints[arm.gripper.joint].moves:
        raise UsageError(f"{arm.gripper.joint} is a fixed joint, so it cannot move the fingers")
    for name in chain:
        if (leader := tree.law(name).leader) != name and leader in arm.joints:
            raise UsageError(f"{name} mimics {leader}; an arm with coupled joints cannot be used")
