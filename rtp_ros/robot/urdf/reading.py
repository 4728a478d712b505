"""Reads a URDF or xacro file, and mounts a gripper that is described in another."""

from __future__ import annotations

import contextlib
import functools
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from unittest import mock
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from rtp_ros.robot.urdf.packages import PACKAGE, Packages
from rtp_ros.robot.urdf.tree import Tree
from rtp_ros.support.errors import UsageError

MOUNTED = "gripper/"
"""Goes before the name of a mounted gripper's link or joint, if the arm has one of that name."""


def read_description(
    address: str, arguments: Mapping[str, str], folders: Sequence[str] = ()
) -> Element:
    """Returns the `<robot>`, expanded, with an absolute path for each mesh that can be found."""
    path = Packages(folders).resolve(address).absolute()
    try:
        content = path.read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error
    return ElementTree.fromstring(_urdf(path, content, tuple(arguments.items()), tuple(folders)))


def mount(robot: Element, gripper: Element, link: str, offset: Sequence[float]) -> None:
    """Fixes the root of a gripper's description to one of the robot's links."""
    for kind, users in (("link", ("parent", "child")), ("joint", ("mimic",))):
        taken = {own.get("name") for own in robot.findall(kind)} | {"world"}
        names = [(own, "name") for own in gripper.findall(kind)]
        names += [(own, kind) for user in users for own in gripper.findall(f"joint/{user}")]
        for element, key in names:
            if element.get(key) in taken:
                element.set(key, MOUNTED + element.attrib[key])
    joint = SubElement(robot, "joint", name=f"{MOUNTED}mount", type="fixed")
    SubElement(joint, "parent", link=link)
    SubElement(joint, "child", link=Tree(gripper).root)
    SubElement(joint, "origin", xyz=" ".join(map(str, offset)))
    materials = {own.get("name") for own in robot.findall("material")}
    robot.extend(own for own in gripper.findall("material") if own.get("name") not in materials)
    robot.extend([*gripper.findall("link"), *gripper.findall("joint")])


@functools.lru_cache(maxsize=16)
def _urdf(
    path: Path, content: bytes, arguments: tuple[tuple[str, str], ...], folders: tuple[str, ...]
) -> bytes:
    packages = Packages(folders, path)
    is_xacro = path.suffix == ".xacro" or b"<xacro:" in content
    try:
        robot = ElementTree.fromstring(
            _expanded(path, dict(arguments), packages) if is_xacro else content.lstrip()
        )
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise UsageError(f"cannot read {path}: it is not XML: {error}") from error
    if robot.tag != "robot":
        raise UsageError(f"{path} is no URDF: it starts with <{robot.tag}>, not <robot>")
    if robot.find("link") is None:
        hint = "; if it only defines macros, name the file that calls them" if is_xacro else ""
        raise UsageError(f"{path} has no links{hint}")
    for mesh in robot.iter("mesh"):
        with contextlib.suppress(UsageError):  # raised again if that mesh is needed
            mesh.set("filename", str(packages.resolve(mesh.get("filename", ""))))
    return bytes(ElementTree.tostring(robot))


def _expanded(path: Path, arguments: dict[str, str], packages: Packages) -> str:
    """Returns a xacro file expanded to a URDF.

    xacro asks an installed ROS for packages, and has no hook for another way. Here `$(find ...)`
    gives an address, which is resolved only if a file is read from it, so a package that is named
    only to a driver or to Gazebo need not be there.
    """
    import xacro
    from xacro import substitution_args

    beside_the_file = xacro.abs_filename_spec

    def locate(name: str) -> str:
        return str(packages.resolve(name) if name.startswith(PACKAGE) else beside_the_file(name))

    with (
        mock.patch.object(substitution_args, "_eval_find", lambda name: PACKAGE + name),
        mock.patch.object(xacro, "abs_filename_spec", locate),
        mock.patch.object(xacro, "verbosity", 0),
    ):
        try:
            # xacro reads the robot's name before the defaults of the arguments in it.
            top = ElementTree.parse(path).getroot()
            declared = {own.get("name"): own.get("default") for own in top.findall("{*}arg")}
            in_name = re.findall(r"\$\(arg (\w+)\)", top.get("name", ""))
            defaults = {name: declared[name] for name in in_name if declared.get(name)}
            return str(xacro.process_file(str(path), mappings=defaults | arguments).toxml())
        except UsageError:
            raise
        except Exception as error:  # its expressions are Python, and may raise anything
            cause = " ".join(str(error).split())
            given = ", ".join(f"{name}:={value}" for name, value in arguments.items()) or "none"
            raise UsageError(f"xacro cannot expand {path}: {cause} (arguments: {given})") from error
