"""Rewrites a description for MuJoCo: only the arm and the fingers move, and every link is sound.

Descriptions are made for rviz and MoveIt, which accept much that a physics engine does not.
"""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from scipy.spatial.transform import Rotation

from rtp_ros.config.arm import Arm
from rtp_ros.robot.drivers import Array
from rtp_ros.robot.urdf import meshes
from rtp_ros.robot.urdf.packages import PACKAGE, Packages
from rtp_ros.robot.urdf.tree import Joint, Law, Tree, numbers, origin_of
from rtp_ros.support.errors import UsageError
from rtp_ros.support.paths import SHARE

_QUARTERS = {"z": (0, 0), "-z": (2, 0), "x": (0, 1), "-x": (0, -1), "y": (-1, 0), "-y": (1, 0)}
TOOL_AXES = {
    axis: Rotation.from_rotvec([x * np.pi / 2, y * np.pi / 2, 0])
    for axis, (x, y) in _QUARTERS.items()
}
"""The turn that lays z along each axis."""

_COMPILER = {
    "strippath": "false", "fusestatic": "false", "discardvisual": "false",
    "balanceinertia": "true", "boundmass": "1e-6", "boundinertia": "1e-12",
}  # fmt: skip
_SIZES = {
    "box": {"size": "0 0 0"},
    "sphere": {"radius": "0"},
    "cylinder": {"radius": "0", "length": "0"},
    "capsule": {"radius": "0", "length": "0"},
}
_GYRATION_M = 0.03
"""Of a link whose own inertia is impossible."""
_MOST_DAMPING = 0.01
"""A URDF's joint friction and damping are tuned for Gazebo. A drive overcomes the real ones before
its torque is sensed, so here they would only read as contact."""


def repaired(robot: Element, arm: Arm, laws: Mapping[str, Law], visuals: bool) -> str:
    """Returns the URDF's text. `laws` are those of the gripper's joints."""
    tree, result = Tree(robot), Element("robot", name=robot.get("name") or "robot")
    poses = tree.poses(
        {name: law.factor * arm.gripper.closed + law.offset for name, law in laws.items()}
    )
    outwards = poses[arm.tool_frame][:3, :3] @ tool_rotation(arm).apply([0, 0, 1])
    for name, link in tree.links.items():
        along = outwards @ poses[name][:3, :3] if name in arm.gripper.fingers else None
        is_moved = any(joint.name in arm.joints for joint in tree.chain(name))
        try:
            result.append(_link(link, along, is_moved, visuals))
        except UsageError as error:
            raise UsageError(f"the link {name}: {error}") from error
    for element in robot.findall("joint"):
        joint = tree.joints[element.get("name", "")]
        if joint.name in arm.joints or joint.name in laws:
            result.append(_moving(element, joint, laws.get(joint.name), arm))
        else:
            result.append(_fixed(element, joint, tree, arm.held_joints))
    SubElement(SubElement(result, "mujoco"), "compiler", _COMPILER)
    return ElementTree.tostring(result, encoding="unicode")


def tool_rotation(arm: Arm) -> Rotation:
    """Returns the tool's orientation in `tool_frame`."""
    return TOOL_AXES[arm.tool_axis] * Rotation.from_rotvec([0, 0, arm.tool_yaw])


def shapes(link: Element, tag: str) -> list[tuple[Element, Element]]:
    """Returns a link's visuals or collisions that have a size, each with its mesh or primitive."""
    found = ((part, shape) for part in link.findall(tag) for shape in part.findall("geometry/*"))
    return [
        (part, shape)
        for part, shape in found
        if shape.tag == "mesh"
        or (
            shape.tag in _SIZES
            and all(numbers(shape, *size).min() > 0 for size in _SIZES[shape.tag].items())
        )
    ]


def mesh_file(mesh: Element) -> tuple[Path, Array]:
    """Returns a `<mesh>`'s path and scale. Raises if its package was not found."""
    address = mesh.get("filename", "")
    path = Packages().resolve(address) if PACKAGE in address else Path(address)
    is_uniform = len(mesh.get("scale", "").split()) == 1
    return path, numbers(mesh, "scale", "1" if is_uniform else "1 1 1") * np.ones(3)


def _link(link: Element, along: Array | None, is_moved: bool, visuals: bool) -> Element:
    result = Element("link", name=link.get("name", ""))
    solids = _converted(link, "collision", "collision", along)
    if is_moved and not solids:
        solids = _if_readable(link, "collision", along)
    drawn = _if_readable(link, "visual", None) if visuals else []
    if visuals and not drawn:
        drawn = [_part("visual", solid, solid.findall("geometry/*")[0]) for solid in solids]
    result.extend([*map(_inertial, link.findall("inertial")[:1]), *drawn, *solids])
    return result


def _if_readable(link: Element, tag: str, along: Array | None) -> list[Element]:
    """Converts a link's visuals, which an arm can do without."""
    try:
        return _converted(link, "visual", tag, along)
    except UsageError:
        return []


def _converted(link: Element, source: str, tag: str, along: Array | None) -> list[Element]:
    parts = []
    for part, shape in shapes(link, source):
        if shape.tag != "mesh":
            parts.append(_part(tag, part, shape))
            continue
        path, scale = mesh_file(shape)
        if path.is_relative_to(SHARE / "assets"):  # ours are small and convex already
            parts.append(_part(tag, part, shape))
            continue
        if tag == "visual":
            files = [meshes.drawn_surface(path, scale)]
        else:
            own = None if along is None else along @ origin_of(part)[:3, :3]
            files = meshes.convex_solids(path, scale, own)
        parts += [_part(tag, part, Element("mesh", filename=str(file))) for file in files]
    return parts


def _part(tag: str, posed: Element, shape: Element) -> Element:
    part = Element(tag)
    part.extend(posed.findall("origin")[:1])
    SubElement(part, "geometry").append(shape)
    return part


def _inertial(given: Element) -> Element:
    mass = max(numbers(given.find("mass"), "value", "0").item(), 0.0)
    keys = ("ixx", "ixy", "ixz", "iyy", "iyz", "izz")
    values = np.array([numbers(given.find("inertia"), key, "0").item() for key in keys])
    if np.linalg.eigvalsh(values[[[0, 1, 2], [1, 3, 4], [2, 4, 5]]]).min() < 1e-13:
        values = max(mass, 1e-6) * _GYRATION_M**2 * np.array([1, 0, 0, 1, 0, 1])
    result = Element("inertial")
    result.extend(given.findall("origin")[:1])
    SubElement(result, "mass", value=str(mass))
    SubElement(result, "inertia", dict(zip(keys, map(str, values), strict=True)))
    return result


def _bare(element: Element, kind: str, *tags: str) -> Element:
    result = Element("joint", name=element.get("name", ""), type=kind)
    result.extend(own for own in element if own.tag in ("parent", "child", *tags))
    return result


def _moving(element: Element, joint: Joint, law: Law | None, arm: Arm) -> Element:
    result, span = _bare(element, joint.kind, "origin"), joint.span
    SubElement(result, "axis", xyz=_text(joint.axis))
    limit = SubElement(result, "limit")
    if law is None:
        damping = numbers(element.find("dynamics"), "damping", "0").item()
        SubElement(result, "dynamics", damping=str(min(damping, _MOST_DAMPING)))
        # A finger's effort is left out, since the profile has the gripper's forces.
        if (effort := numbers(element.find("limit"), "effort", "0").item()) > 0:
            limit.set("effort", str(effort))
    elif law.leader != joint.name:
        factor, offset = str(law.factor), str(law.offset)
        SubElement(result, "mimic", joint=law.leader, multiplier=factor, offset=offset)
        ends = law.factor * np.array([arm.gripper.closed, arm.gripper.open]) + law.offset
        if span and not span[0] - 1e-9 <= ends.min() <= ends.max() <= span[1] + 1e-9:
            span = None  # ROS ignores a follower's limits, so they are often wrong
    if span:
        limit.attrib |= {"lower": str(span[0]), "upper": str(span[1])}
    return result


def _fixed(element: Element, joint: Joint, tree: Tree, held: Mapping[str, float]) -> Element:
    if not joint.moves:
        return _bare(element, "fixed", "origin")
    law, result = tree.law(joint.name), _bare(element, "fixed")
    position = law.factor * held.get(law.leader, tree.joints[law.leader].rest) + law.offset
    pose = joint.transform(held.get(joint.name, position))
    with warnings.catch_warnings(action="ignore"):  # in gimbal lock, any of the answers will do
        rpy = Rotation.from_matrix(pose[:3, :3]).as_euler("xyz")
    SubElement(result, "origin", xyz=_text(pose[:3, 3]), rpy=_text(rpy))
    return result


def _text(values: Array) -> str:
    return " ".join(map(str, values.tolist()))
