"""What the robot believes is in front of it. Metres and radians, in the arm's base frame."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

TABLE = "table"
HAND = "hand"
ELSEWHERE = "elsewhere"
CUPBOARD = "cupboard"
RESERVED_PLACES = (TABLE, HAND, ELSEWHERE, CUPBOARD)

PAINT = {
    "red": (0.85, 0.1, 0.1), "orange": (0.95, 0.5, 0.08), "yellow": (0.93, 0.85, 0.1),
    "green": (0.12, 0.65, 0.2), "cyan": (0.1, 0.8, 0.85), "blue": (0.12, 0.25, 0.85),
    "purple": (0.52, 0.15, 0.75), "pink": (0.96, 0.5, 0.72), "brown": (0.45, 0.27, 0.12),
    "grey": (0.5, 0.5, 0.5), "black": (0.08, 0.08, 0.08), "white": (0.95, 0.95, 0.95),
}  # fmt: skip
"""Each colour word, and how it is drawn."""
COLOURS = tuple(PAINT)
BOX = "box"
CYLINDER = "cylinder"
TOP = "top"
FRONT = "front"

FEASIBLE_CLEARANCE_M = 0.008
_LIFT_M = 0.03
"""What an object needs above it to be carried into a front opening."""


class Pose(NamedTuple):
    """The centre of an upright thing's underside, and its turn about the vertical."""

    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    yaw: float = 0.0

    def to_local(self, x: float, y: float) -> tuple[float, float]:
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return cos * (x - self.x) + sin * (y - self.y), cos * (y - self.y) - sin * (x - self.x)

    def to_base(self, x: float, y: float) -> tuple[float, float]:
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return self.x + cos * x - sin * y, self.y + sin * x + cos * y


class Size(NamedTuple):
    """Extents along a thing's own axes."""

    x: float
    y: float
    z: float

    @property
    def width(self) -> float:
        return min(self.x, self.y)

    @property
    def length(self) -> float:
        return max(self.x, self.y)

    @property
    def area(self) -> float:
        return self.x * self.y


@dataclass(frozen=True)
class Solid:
    """An upright box: furniture, a keep-out zone, or something that is merely in the way."""

    pose: Pose
    size: Size
    name: str = ""


@dataclass(frozen=True)
class SceneObject:
    name: str
    colour: str
    shape: str
    size: Size
    pose: Pose = Pose()
    place: str = TABLE
    """A compartment's name, `table`, `hand` or `elsewhere`."""
    broken: bool = False
    id: int = 0

    @property
    def stowed(self) -> bool:
        return self.place not in RESERVED_PLACES

    @property
    def look(self) -> str:
        return f"{self.colour} {self.shape}".strip()

    @property
    def has_own_name(self) -> bool:
        return not (self.look and self.name.startswith(self.look))

    @property
    def top(self) -> float:
        return self.pose.z + self.size.z


@dataclass(frozen=True)
class Compartment:
    """A clear inner space, posed at the centre of its floor."""

    name: str
    size: Size
    pose: Pose = Pose()
    opening: str = TOP
    """Or `front`, which is the side that faces its own -x."""
    several: bool = False
    """Whether it takes more than one object."""

    def clearance(self, size: Size) -> float:
        """The gap on the tightest side of an object that is centred, long side to long side."""
        gap = min(self.size.width - size.width, self.size.length - size.length) / 2
        return min(gap, self.size.z - size.z - _LIFT_M) if self.opening == FRONT else gap

    def contains(self, x: float, y: float) -> bool:
        local_x, local_y = self.pose.to_local(x, y)
        return abs(local_x) <= self.size.x / 2 and abs(local_y) <= self.size.y / 2

    def encloses(self, pose: Pose) -> bool:
        """Whether something that stands there is on this floor, or above it and under no other."""
        height = pose.z - self.pose.z
        under_roof = self.opening == TOP or height < self.size.z - _LIFT_M
        return self.contains(pose.x, pose.y) and height > -_LIFT_M and under_roof


@dataclass(frozen=True)
class Scene:
    objects: tuple[SceneObject, ...]
    compartments: tuple[Compartment, ...]

    @property
    def held(self) -> SceneObject | None:
        return self.occupant(HAND)

    def find(self, name: str) -> SceneObject | None:
        return next((item for item in self.objects if item.name == name), None)

    def compartment(self, name: str) -> Compartment | None:
        return next((space for space in self.compartments if space.name == name), None)

    def occupant(self, place: str) -> SceneObject | None:
        return next((item for item in self.objects if item.place == place), None)

    def support(self, pose: Pose) -> Compartment | None:
        return next((space for space in self.compartments if space.encloses(pose)), None)

    def moved(self, name: str, place: str) -> Scene:
        """This scene with one object in another place. Poses are left as they were."""
        objects = (replace(o, place=place) if o.name == name else o for o in self.objects)
        return replace(self, objects=tuple(objects))


@dataclass(frozen=True)
class View:
    """One look: the scene, and boxes around whatever else is there."""

    scene: Scene
    clutter: tuple[Solid, ...] = ()


def footprint_gap(pose: Pose, size: Size, other_pose: Pose, other_size: Size) -> float:
    """The widest gap between two rectangles along any of their axes; negative if they overlap."""

    def along_own_axes(own: Pose, own_size: Size, other: Pose, extent: Size) -> float:
        x, y = own.to_local(other.x, other.y)
        cos, sin = abs(math.cos(other.yaw - own.yaw)), abs(math.sin(other.yaw - own.yaw))
        return max(
            abs(x) - (own_size.x + cos * extent.x + sin * extent.y) / 2,
            abs(y) - (own_size.y + sin * extent.x + cos * extent.y) / 2,
        )

    return max(
        along_own_axes(pose, size, other_pose, other_size),
        along_own_axes(other_pose, other_size, pose, size),
    )
