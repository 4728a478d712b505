"""One URDF serves physics and planning. This reads it into MuJoCo."""

from __future__ import annotations

from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np

from rtp_ros.config import Arm
from rtp_ros.core.errors import UsageError
from rtp_ros.core.scene import CYLINDER, Pose, Size
from rtp_ros.paths import SHARE
from rtp_ros.robot.drivers import Array

_OWN_PACKAGE = "package://rtp_ros"


def load_spec(arm: Arm, visuals: bool) -> mujoco.MjSpec:
    """The arm alone, with the contacts that its own joints always make switched off."""
    robot = _read_urdf(arm)
    options = {
        "strippath": "false",
        "fusestatic": "false",
        "discardvisual": str(not visuals).lower(),
    }
    ElementTree.SubElement(ElementTree.SubElement(robot, "mujoco"), "compiler", options)
    spec = mujoco.MjSpec.from_string(ElementTree.tostring(robot, encoding="unicode"))
    first_link = spec.joint(arm.joints[0]).parent.name
    left, right = (spec.joint(name).parent.name for name in arm.gripper.joints)
    spec.add_exclude(bodyname1=arm.base_frame, bodyname2=first_link)
    spec.add_exclude(bodyname1=left, bodyname2=right)
    return spec


def velocity_limits(arm: Arm) -> Array:
    limits = {j.get("name"): j.find("limit") for j in _read_urdf(arm).findall("joint")}
    return np.array([float(limits[name].attrib["velocity"]) for name in arm.joints])  # type: ignore[union-attr]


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


def _read_urdf(arm: Arm) -> ElementTree.Element:
    path = Path(arm.urdf.replace(_OWN_PACKAGE, str(SHARE)))
    try:
        robot = ElementTree.parse(path).getroot()
    except (OSError, ElementTree.ParseError) as error:
        raise UsageError(f"arm.urdf: cannot read {path}: {error}") from error
    for mesh in robot.iter("mesh"):
        mesh.set(
            "filename", str(path.parent / mesh.attrib["filename"].replace(_OWN_PACKAGE, str(SHARE)))
        )
    for kind, wanted in (
        ("joint", (*arm.joints, *arm.gripper.joints)),
        ("link", (arm.base_frame, arm.tool_frame)),
    ):
        known = [element.attrib["name"] for element in robot.findall(kind)]
        if missing := [name for name in wanted if name not in known]:
            raise UsageError(f"arm: {path} has no {kind} {missing[0]!r}; it has {', '.join(known)}")
    return robot
