"""One URDF serves physics and planning. This reads it into MuJoCo."""

from __future__ import annotations

import itertools
import os
from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from rtp_ros.config.arm import Arm
from rtp_ros.domains.tabletop.state.scene import CYLINDER, Pose, Size
from rtp_ros.robot.drivers import Array
from rtp_ros.support.errors import UsageError
from rtp_ros.support.paths import SHARE

TOOL = "rtp_tool"
"""A body between the open pads, with z out of the hand and y along the fingers' travel."""


def load_spec(arm: Arm, visuals: bool) -> mujoco.MjSpec:
    """The arm in its base frame, with the contacts that its own joints always make switched off."""
    robot = _read_urdf(arm)
    for link in robot.findall("link") if not visuals else ():
        for visual in link.findall("visual"):
            link.remove(visual)
    for mesh in robot.iter("mesh"):
        mesh.set("filename", str(_resolve(mesh.attrib["filename"], urdf_path(arm).parent)))
    options = {"strippath": "false", "fusestatic": "false", "discardvisual": "false"}
    options |= {"balanceinertia": "true", "boundmass": "1e-6", "boundinertia": "1e-12"}
    ElementTree.SubElement(ElementTree.SubElement(robot, "mujoco"), "compiler", options)
    try:
        spec = mujoco.MjSpec.from_string(ElementTree.tostring(robot, encoding="unicode"))
        spec.body(arm.tool_frame).add_body(
            name=TOOL, pos=arm.tool_offset, quat=yaw_quaternion(arm.tool_yaw)
        )
        model = spec.compile()
    except ValueError as error:
        cause = " ".join(str(error).split())
        hint = "collision meshes must be STL or OBJ files"
        raise UsageError(f"arm.urdf: cannot use {arm.urdf}: {cause} ({hint})") from error
    _move_to_origin(spec, model, arm.base_frame)
    first_link = model.body(model.joint(arm.joints[0]).bodyid[0]).name
    fixed = [model.body(at).name for at in range(1, model.nbody) if model.body_weldid[at] == 0]
    pairs = itertools.combinations(hand_bodies(model), 2)
    for one, other in (*itertools.product(fixed, [first_link]), *pairs):
        spec.add_exclude(bodyname1=one, bodyname2=other)
    return spec


def hand_bodies(model: mujoco.MjModel) -> list[str]:
    """The last link of the arm, and all that it carries."""
    inside = {int(model.body(TOOL).weldid[0])}
    for at in range(model.nbody):
        inside |= {at} if model.body_parentid[at] in inside else set()
    return [model.body(at).name for at in sorted(inside)]


def velocity_limits(arm: Arm) -> Array:
    return np.array([_limit(arm, joint, "velocity") for joint in _arm_joints(arm)])


def position_limits(arm: Arm) -> Array:
    """The lower and the upper: the URDF's, or the profile's where those are narrower."""
    limits = []
    for name, joint, look in zip(arm.joints, _arm_joints(arm), arm.look_pose, strict=True):
        low, high = arm.joint_limits.get(name, (-2 * np.pi, 2 * np.pi))
        if joint.get("type") != "continuous":
            low, high = (
                max(low, _limit(arm, joint, "lower")),
                min(high, _limit(arm, joint, "upper")),
            )
        if not low < look < high:
            raise UsageError(f"arm.look_pose: {name} at {look} is outside {low} to {high}")
        limits.append((low, high))
    return np.array(limits).T


def linkage(arm: Arm) -> dict[str, tuple[float, float]]:
    """The gripper's joints, each with the factor and offset by which it follows the driven one."""
    joints = {arm.gripper.joint: (1.0, 0.0)}
    for joint in _read_urdf(arm).findall("joint"):
        if (mimic := joint.find("mimic")) is not None and mimic.get("joint") == arm.gripper.joint:
            law = float(mimic.get("multiplier", 1)), float(mimic.get("offset", 0))
            joints[joint.attrib["name"]] = law
    return joints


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
    return np.array([np.cos(yaw / 2), 0, 0, np.sin(yaw / 2)])


def portable_urdf(arm: Arm) -> str:
    """With meshes that rviz finds even where this package is not installed."""
    robot = _read_urdf(arm)
    for mesh in robot.iter("mesh"):
        file = _resolve(mesh.attrib["filename"], urdf_path(arm).parent)
        mesh.set("filename", f"file://{file.resolve()}")
    return ElementTree.tostring(robot, encoding="unicode")


def urdf_path(arm: Arm) -> Path:
    if arm.urdf_topic:
        raise UsageError(f"arm.urdf: only a robot can publish {arm.urdf_topic}; name a file here")
    return _resolve(arm.urdf, Path())


def _move_to_origin(spec: mujoco.MjSpec, model: mujoco.MjModel, frame: str) -> None:
    """A cell's URDF may stand the arm anywhere in its world."""
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    base = data.body(frame)
    back = Rotation.from_quat(np.roll(base.xquat, -1)).inv()
    for part in (*spec.worldbody.bodies, *spec.worldbody.geoms):
        part.pos = back.apply(part.pos - base.xpos)
        part.quat = np.roll((back * Rotation.from_quat(np.roll(part.quat, -1))).as_quat(), 1)


def _arm_joints(arm: Arm) -> list[ElementTree.Element]:
    joints = {joint.get("name"): joint for joint in _read_urdf(arm).findall("joint")}
    return [joints[name] for name in arm.joints]


def _limit(arm: Arm, joint: ElementTree.Element, key: str) -> float:
    if (limit := joint.find("limit")) is None or key not in limit.attrib:
        raise UsageError(f"arm.urdf: {arm.urdf} gives {joint.get('name')} no {key} limit")
    return float(limit.attrib[key])


def _resolve(address: str, beside: Path) -> Path:
    if not address.startswith("package://"):
        return beside / address.removeprefix("file://")
    package, _, rest = address.removeprefix("package://").partition("/")
    prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
    shares = [SHARE] if package == "rtp_ros" else [Path(p, "share", package) for p in prefixes]
    if share := next(filter(Path.is_dir, shares), None):
        return share / rest
    raise UsageError(f"arm.urdf: {address} needs the package {package}; source its workspace")


def _read_urdf(arm: Arm) -> ElementTree.Element:
    path = urdf_path(arm)
    try:
        robot = ElementTree.parse(path).getroot()
    except (OSError, ElementTree.ParseError) as error:
        raise UsageError(f"arm.urdf: cannot read {path}: {error}") from error
    links = arm.base_frame, arm.tool_frame, arm.wrench_frame or arm.tool_frame
    for kind, wanted in (
        ("joint", (*arm.joints, arm.gripper.joint)),
        ("link", (*links, *arm.gripper.fingers)),
    ):
        known = [element.get("name", "") for element in robot.findall(kind)]
        if missing := [name for name in wanted if name not in known]:
            there = ", ".join(known) or "none (run xacro on it first?)"
            raise UsageError(f"arm: {path} has no {kind} {missing[0]!r}; it has {there}")
    return robot
