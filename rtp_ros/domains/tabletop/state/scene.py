"""What the robot believes is around it. Metres and radians, in the arm's base frame or, for a whole
home, in the map's."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple, TypeVar

from rtp_ros.domains.tabletop.state.conversation import Conversation
from rtp_ros.loop.records import LOCAL

TABLE = "table"
HAND = "hand"
ELSEWHERE = "elsewhere"
CUPBOARD = "cupboard"
RESERVED_PLACES = (TABLE, HAND, ELSEWHERE, CUPBOARD)
COUNTER = "counter"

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
UNNAMED = "object"
"""What learned perception calls a thing whose name it is unsure of, after its colour."""
TOP = "top"
FRONT = "front"
CONTAINERS = ("bowl", "plate", "basket", "tray")
UNNAMED_CONTAINER = "container"
OPEN, CLOSED, AJAR = "open", "closed", "ajar"

FEASIBLE_CLEARANCE_M = 0.008
FLOOR_RISE_M = 0.01
"""How far the floor of a found container may rise, from its middle to the edge of its size."""
_BOWL_DEPTH = 0.25
"""A round container is a bowl if it is deeper than this share of its width."""
_LIFT_M = 0.03
"""What an object needs above it to be carried into a front opening."""


def is_table(place: str) -> bool:
    """Returns whether a place is `table` or a room's table, such as `kitchen counter`."""
    return place == TABLE or place.endswith((f" {TABLE}", f" {COUNTER}"))


def is_compartment(place: str) -> bool:
    """Returns whether a place is a compartment, rather than a table or a reserved name."""
    return place not in RESERVED_PLACES and not is_table(place)


def unnumbered(name: str) -> str:
    """Returns a name without the number that tells twins apart."""
    stem, _, last = name.rpartition(" ")
    return stem if stem and last.isdecimal() else name


def is_called(place: str, words: str) -> bool:
    """Whether the words are a container's name, or its kind: `bowl` fits `salad bowl 2`."""
    return any(f" {name}".endswith(f" {words}") for name in (place, unnumbered(place)))


def with_noun(place: str) -> str:
    """Returns `long compartment` for `long`, and `white bowl` as it is."""
    kinds = ("bowl", "basket", "plate", UNNAMED_CONTAINER)
    return place if any(is_called(place, kind) for kind in kinds) else f"{place} compartment"


def thing_of(state: str) -> str:
    """Returns what a state is about: all of it but the last word, or its only word."""
    return state.rpartition(" ")[0] or state


class Pose(NamedTuple):
    """The centre of an upright thing's underside, and its turn about the vertical."""

    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    yaw: float = 0.0

    def to_local(self, x: float, y: float) -> tuple[float, float]:
        """Converts a point from the frame that this pose is given in to the pose's own."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return cos * (x - self.x) + sin * (y - self.y), cos * (y - self.y) - sin * (x - self.x)

    def to_base(self, x: float, y: float) -> tuple[float, float]:
        """Converts a point from this pose's own frame to the frame that it is given in."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return self.x + cos * x - sin * y, self.y + sin * x + cos * y

    def carrying(self, local: Pose) -> Pose:
        """Composes poses: converts one from this pose's own frame to its parent frame."""
        return Pose(*self.to_base(local.x, local.y), self.z + local.z, self.yaw + local.yaw)

    def seeing(self, other: Pose) -> Pose:
        """Converts a pose from the parent frame to this pose's own. It inverts `carrying`."""
        return Pose(*self.to_local(other.x, other.y), other.z - self.z, other.yaw - self.yaw)


class Size(NamedTuple):
    """Extents along a thing's own axes."""

    x: float
    y: float
    z: float

    @property
    def width(self) -> float:
        """The shorter horizontal side."""
        return min(self.x, self.y)

    @property
    def length(self) -> float:
        """The longer horizontal side."""
        return max(self.x, self.y)

    @property
    def area(self) -> float:
        """The area of the footprint."""
        return self.x * self.y


@dataclass(frozen=True)
class Solid:
    """An upright box: furniture, a keep-out zone, or something that is merely in the way."""

    pose: Pose
    size: Size
    name: str = ""


@dataclass(frozen=True)
class SceneObject:
    """One object as perception reports it: its name, looks, upright box and place."""

    name: str
    colour: str
    shape: str
    size: Size
    pose: Pose = Pose()
    place: str = TABLE
    """A compartment's or a table's name, `hand` or `elsewhere`."""
    broken: bool = False
    id: int = 0
    room: str = ""
    appearance: tuple[float, ...] = field(default=(), compare=False, repr=False, metadata=LOCAL)
    """What it looks like, as an image embedding. Empty if no model has seen it."""

    @property
    def stowed(self) -> bool:
        """Whether it is in a compartment."""
        return is_compartment(self.place)

    @property
    def look(self) -> str:
        """Its colour and shape, such as `red box`."""
        return f"{self.colour} {self.shape}".strip()

    @property
    def has_own_name(self) -> bool:
        """Whether it has a name such as `mug`, rather than one made from its looks."""
        by_looks = self.look and self.name.startswith(self.look)
        return not (by_looks or unnumbered(self.name) == f"{self.colour} {UNNAMED}")

    @property
    def is_recognisable(self) -> bool:
        """Whether more is known of what it is than its colour, shape and size."""
        return self.has_own_name or bool(self.appearance)

    @property
    def top(self) -> float:
        """The height of its top, in the frame of its pose."""
        return self.pose.z + self.size.z


class Slide(NamedTuple):
    """How a drawer moves. It comes out along its own -x."""

    out_m: float
    travel_m: float
    clear_m: float
    """From its floor to the cabinet above it."""
    handle_m: float
    """How far its front and its handle reach beyond its inside."""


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
    room: str = ""
    outer: Size | None = field(default=None, metadata=LOCAL)
    """Of a container that perception found: the sides of its rim, and its whole height."""
    is_round: bool = field(default=False, metadata=LOCAL)
    """Whether that rim is a circle."""
    slide: Slide | None = field(default=None, metadata=LOCAL)
    """Of a drawer. Its pose is where it is now."""

    def clearance(self, size: Size) -> float:
        """The gap on the tightest side of an object that is centred, long side to long side."""
        gap = min(self.size.width - size.width, self.size.length - size.length) / 2
        if self.outer and self.is_round and self.size.z > _BOWL_DEPTH * self.outer.width:
            # What is too long for a bowl's floor rests on its slope, if it passes the rim.
            gap = max(gap, (self.outer.width - math.hypot(size.x, size.y)) / 2)
        return min(gap, self.size.z - size.z - _LIFT_M) if self.opening == FRONT else gap

    def contains(self, x: float, y: float) -> bool:
        """Whether a point is over its floor or, in a found container, within its rim."""
        (local_x, local_y), size = self.pose.to_local(x, y), self.outer or self.size
        if self.is_round:
            return math.hypot(local_x, local_y) <= size.length / 2
        return abs(local_x) <= size.x / 2 and abs(local_y) <= size.y / 2

    def encloses(self, pose: Pose) -> bool:
        """Whether something that stands there is on this floor, or above it and under no other."""
        height = pose.z - self.pose.z
        under_roof = self.opening == TOP or height < self.size.z - _LIFT_M
        return self.contains(pose.x, pose.y) and height > -_LIFT_M and under_roof


_Posed = TypeVar("_Posed", SceneObject, Compartment)


@dataclass(frozen=True)
class Room:
    """A room of a home, as a scene lists it."""

    name: str
    table: str
    """The place that its table or counter is."""
    doors: tuple[str, ...]
    """The rooms next door."""


@dataclass(frozen=True)
class Offer:
    """An action of a declared skill, and the condition that it brings about."""

    words: str
    makes: str


class DoubtKind(StrEnum):
    """Why a part of the table is in doubt."""

    UNRECOGNISED = "unrecognised"
    NO_DEPTH = "no depth"
    NOISE = "noise"
    HIDDEN = "hidden"
    OUT_OF_VIEW = "out of view"
    GUESS = "guess"


@dataclass(frozen=True)
class Doubt:
    """A thing that a look could not make out, or a part of the table where it could miss one."""

    kind: DoubtKind
    pose: Pose
    size: Size
    """With noise, its height is that of the tallest thing that could be missed."""
    place: str = TABLE
    detail: str = ""
    """The colour of an unrecognised thing, what a hidden part lies behind, or a guessed name."""


@dataclass(frozen=True)
class Scene:
    """The objects, compartments and rooms that the robot knows of, with this goal's history.

    In a home, objects in other rooms are as they were last seen.
    """

    objects: tuple[SceneObject, ...]
    compartments: tuple[Compartment, ...]
    rooms: tuple[Room, ...] = ()
    here: str = ""
    """The robot's room."""
    searched: tuple[str, ...] = ()
    """Rooms that were looked at during this goal."""
    placed: tuple[str, ...] = ()
    """Objects that were set down during this goal, the latest last."""
    states: tuple[str, ...] = field(default=(), metadata=LOCAL)
    """Such as `drawer closed`, or a declared skill's `door open`: a thing, and then one word."""
    offers: tuple[Offer, ...] = field(default=(), metadata=LOCAL)
    """What the config's declared skills can do."""
    doubts: tuple[Doubt, ...] = field(default=(), compare=False, repr=False, metadata=LOCAL)
    """What the objects and the compartments leave unexplained."""
    origins: tuple[Solid, ...] = field(default=(), metadata=LOCAL)
    """Where the objects stood that this goal moves relative to their own first spot."""
    unstacked: tuple[str, ...] = field(default=(), metadata=LOCAL)
    """Objects that were lifted off another during this goal."""
    conversation: Conversation = field(default=Conversation(), repr=False, metadata=LOCAL)
    """What was said before. It is set only in the scene that is given to the reader."""

    @property
    def unsearched(self) -> list[str]:
        """The names of the rooms that have not been looked at during this goal."""
        return [room.name for room in self.rooms if room.name not in self.searched]

    @property
    def tables(self) -> list[str]:
        """The names of the rooms' tables or, outside a home, just `table`."""
        return [room.table for room in self.rooms] or [TABLE]

    @property
    def places(self) -> list[str]:
        """The names of all tables and compartments."""
        return [*self.tables, *(space.name for space in self.compartments)]

    @property
    def containers(self) -> list[Compartment]:
        """The compartments that perception found."""
        return [space for space in self.compartments if space.outer]

    @property
    def drawers(self) -> list[Compartment]:
        """The compartments that slide."""
        return [space for space in self.compartments if space.slide]

    @property
    def outside_cupboard(self) -> list[str]:
        """The found containers, unless there is nowhere else to put a thing away."""
        found = [space.name for space in self.containers]
        return found if len(found) < len(self.compartments) else []

    def room(self, name: str) -> Room | None:
        """Returns the room of this name, if there is one."""
        return next((room for room in self.rooms if room.name == name), None)

    def room_of(self, place: str) -> str:
        """Returns the name of a place's room. Any unknown place is in the robot's."""
        if space := self.compartment(place):
            return space.room
        return next((room.name for room in self.rooms if room.table == place), self.here)

    @property
    def held(self) -> SceneObject | None:
        """The object in the hand, if any."""
        return self.occupant(HAND)

    def find(self, name: str) -> SceneObject | None:
        """Returns the object of exactly this name, if there is one."""
        return next((item for item in self.objects if item.name == name), None)

    def compartment(self, name: str) -> Compartment | None:
        """Returns the compartment of exactly this name, if there is one."""
        return next((space for space in self.compartments if space.name == name), None)

    def occupant(self, place: str) -> SceneObject | None:
        """Returns the first object in a place, if there is any."""
        return next((item for item in self.objects if item.place == place), None)

    def support(self, pose: Pose) -> Compartment | None:
        """Returns the compartment in which a thing at this pose would be, if any."""
        return next((space for space in self.compartments if space.encloses(pose)), None)

    def moved(self, name: str, place: str) -> Scene:
        """Returns this scene with one object in another place. Poses are left as they were."""
        there = {"place": place, "room": self.room_of(place)}
        objects = (replace(o, **there) if o.name == name else o for o in self.objects)  # type: ignore[arg-type]
        return replace(self, objects=tuple(objects))

    def posed(self, name: str, place: str, pose: Pose) -> Scene:
        """Returns this scene with one object at a pose. A container takes along what it holds."""
        if (item := self.find(name)) is None:
            return self
        start = item.pose
        names, room = {name, *(other.name for other in self.load_of(name))}, self.room_of(place)

        def along(thing: _Posed) -> _Posed:
            if thing.name not in names:
                return thing
            return replace(thing, pose=pose.carrying(start.seeing(thing.pose)), room=room)

        objects, spaces = tuple(map(along, self.objects)), tuple(map(along, self.compartments))
        return replace(self, objects=objects, compartments=spaces).moved(name, place)

    def load_of(self, name: str) -> list[SceneObject]:
        """Returns what is in a container, and what is in that."""
        load, names = list[SceneObject](), {name}
        while more := [o for o in self.objects if o.place in names and o.name not in names]:
            load, names = load + more, names | {item.name for item in more}
        return load

    def place_on(self, name: str) -> str:
        """Returns the place of a thing that is set on a named object, in a place, or on `table`."""
        if name == TABLE and (room := self.room(self.here)):
            return room.table
        base = None if self.compartment(name) else self.find(name)
        return base.place if base else name

    def is_container(self, name: str) -> bool:
        """Returns whether a named thing is a found container, which is also listed as an object."""
        return any(space.name == name for space in self.containers)

    def is_shut(self, place: str) -> bool:
        """Returns whether a state, such as `drawer closed`, keeps the hand out of a compartment."""
        return any(f"{place} {state}" in self.states for state in (CLOSED, AJAR))

    def entered(self, room: str) -> Scene:
        """Returns this scene with the robot, and what it holds, in another room."""
        there = replace(self, here=room)
        return there.moved(held.name, HAND) if (held := self.held) else there

    def with_state(self, state: str) -> Scene:
        """Returns this scene with a state, in place of any other of the same thing."""
        others = (old for old in self.states if thing_of(old) != thing_of(state))
        return replace(self, states=tuple(sorted((*others, state))))

    def continuing(self, earlier: Scene) -> Scene:
        """Returns this scene with the history of `earlier`, and what has happened since."""
        searched, placed = earlier.searched, earlier.placed
        if (held := earlier.held) and (now := self.find(held.name)) and now.place != HAND:
            placed = (*(name for name in placed if name != held.name), held.name)
        if any(self.find(item.name) is None for item in earlier.objects):
            searched = ()  # a missing thing may be in any room, so all are to be searched again
        searched += (self.here,) if self.here and self.here not in searched else ()
        return replace(self, searched=searched, placed=placed)


@dataclass(frozen=True)
class View:
    """One look: the scene, and boxes around whatever else is there."""

    scene: Scene
    clutter: tuple[Solid, ...] = ()
    picture: bytes = field(default=b"", compare=False, repr=False)
    """The image with what was found drawn on it, as a JPEG."""
    surfaces: dict[str, bytes] = field(default_factory=dict, compare=False, repr=False)
    """By name, the points that were seen of an object, as float32 rows of x, y and z. An object
    that is hidden, or that came from an owner's own perception, has none."""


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
