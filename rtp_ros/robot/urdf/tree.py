"""A URDF's joints as numbers, and where they put its links."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np
from scipy.spatial.transform import Rotation

from rtp_ros.robot.drivers import Array
from rtp_ros.support.errors import UsageError


class Law(NamedTuple):
    """A joint's position, as a factor of its leader's plus an offset."""

    leader: str
    factor: float = 1.0
    offset: float = 0.0


class Joint(NamedTuple):
    """A URDF's joint. `span` or `velocity` is None where it gives no limit, or zeros."""

    name: str
    kind: str
    parent: str
    child: str
    origin: Array
    axis: Array
    span: tuple[float, float] | None
    velocity: float | None
    mimic: Law | None

    @property
    def moves(self) -> bool:
        """Whether it has one position that can change."""
        return self.kind in ("revolute", "continuous", "prismatic")

    @property
    def rest(self) -> float:
        """The position nearest to zero."""
        return float(np.clip(0.0, *self.span)) if self.span else 0.0

    def transform(self, position: float) -> Array:
        """Returns the child's pose in the parent's frame."""
        motion = np.eye(4)
        if self.kind == "prismatic":
            motion[:3, 3] = position * self.axis
        elif self.moves:
            motion[:3, :3] = Rotation.from_rotvec(position * self.axis).as_matrix()
        return self.origin @ motion


class Tree:
    """The links and joints of a `<robot>`, which must form one tree."""

    def __init__(self, robot: Element) -> None:
        self.links = {link.get("name", ""): link for link in robot.findall("link")}
        self.joints = {joint.name: joint for joint in map(_joint, robot.findall("joint"))}
        self._above = {joint.child: joint for joint in self.joints.values()}
        for joint in self.joints.values():
            if missing := {joint.parent, joint.child} - set(self.links):
                raise UsageError(f"the joint {joint.name} names {min(missing)!r}, which is no link")
            if self._above[joint.child] is not joint:
                raise UsageError(f"the link {joint.child} has two parents, which no URDF may have")
        roots = [link for link in self.links if link not in self._above]
        if len(roots) != 1:
            raise UsageError(f"the links must have one root, and have {', '.join(roots) or 'none'}")
        self.root = roots[0]
        self._in_order = self.below(self.root)
        if len(self._in_order) < len(self.joints):
            raise UsageError("some of the joints form a loop, which no URDF may have")

    def chain(self, link: str) -> list[Joint]:
        """Returns the joints from the root to a link."""
        joint = self._above.get(link)
        return [*self.chain(joint.parent), joint] if joint else []

    def below(self, link: str) -> list[Joint]:
        """Returns the joints that a link carries, each before those that it carries."""
        own = (joint for joint in self.joints.values() if joint.parent == link)
        return [joint for first in own for joint in (first, *self.below(first.child))]

    def moved_by(self, link: str) -> list[Joint]:
        """Returns the joints of a link's chain that are not fixed."""
        return [joint for joint in self.chain(link) if joint.moves]

    def law(self, name: str) -> Law:
        """Returns how a joint follows the one at the head of its `<mimic>` tags, or itself."""
        law = Law(name)
        for _ in self.joints:
            step = self.joints[law.leader].mimic
            if step is None or step.leader not in self.joints:
                return law
            law = Law(step.leader, law.factor * step.factor, law.factor * step.offset + law.offset)
        raise UsageError(f"the <mimic> tags of {name} lead round in a circle")

    def poses(self, positions: Mapping[str, float]) -> dict[str, Array]:
        """Returns each link's pose in the root's frame. Joints that are not named are at rest."""
        poses = {self.root: np.eye(4)}
        for joint in self._in_order:
            position = positions.get(joint.name, joint.rest)
            poses[joint.child] = poses[joint.parent] @ joint.transform(position)
        return poses


def numbers(element: Element | None, key: str, default: str) -> Array:
    """Returns an attribute's numbers, which must be as many as the default has."""
    text = default if element is None else element.get(key, "").strip() or default
    try:
        values = np.array(text.split(), float)
    except ValueError:
        values = np.empty(0)
    if len(values) != len(default.split()) or np.isnan(values).any():
        raise UsageError(f'{key}="{text:.60}" should be numbers, as in {key}="{default}"')
    return values


def origin_of(element: Element) -> Array:
    """Returns the pose in an element's `<origin>`, as a matrix."""
    origin, pose = element.find("origin"), np.eye(4)
    pose[:3, :3] = Rotation.from_euler("xyz", numbers(origin, "rpy", "0 0 0")).as_matrix()
    pose[:3, 3] = numbers(origin, "xyz", "0 0 0")
    return pose


def _joint(element: Element) -> Joint:
    name, kind, limit = element.get("name", ""), element.get("type", ""), element.find("limit")
    parent, child = (
        "" if (own := element.find(tag)) is None else own.get("link", "")
        for tag in ("parent", "child")
    )
    try:
        origin, axis = origin_of(element), numbers(element.find("axis"), "xyz", "1 0 0")
        low, high, speed = (numbers(limit, k, "0").item() for k in ("lower", "upper", "velocity"))
        law = None
        if (mimic := element.find("mimic")) is not None:
            factor, offset = numbers(mimic, "multiplier", "1"), numbers(mimic, "offset", "0")
            law = Law(mimic.get("joint", ""), factor.item(), offset.item())
    except UsageError as error:
        raise UsageError(f"the joint {name}: {error}") from error
    span = (low, high) if low < high and kind != "continuous" else None
    axis = axis / (np.linalg.norm(axis) or 1.0)
    velocity = speed if 0 < speed < math.inf else None
    return Joint(name, kind, parent, child, origin, axis, span, velocity, law)
