"""The fixed things that an owner would measure: table, cupboard and camera.

Everything is in the arm's base frame, whose z points up.
"""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from rtp_ros.config.drawers import drawer_parts
from rtp_ros.domains.tabletop.state.conditions import NOTHING
from rtp_ros.domains.tabletop.state.scene import (
    COLOURS,
    FRONT,
    RESERVED_PLACES,
    Compartment,
    Pose,
    Size,
    Solid,
    footprint_gap,
    is_table,
)
from rtp_ros.support.schema import Section
from rtp_ros.support.text import is_one_line, plain_words

_KEYWORDS = {"in", "on", "not", "compartment", "else", "after"}
_ARMS_REACH_M = 5.0
"""Further than any arm reaches, and less than any distance in a cell in centimetres."""
_MEASURING_ERROR_M = 0.01


def reads_as_one_name(text: str) -> bool:
    """Returns False for what is a list or a clause rather than the name of an object or place."""
    return not re.search(r"[,;!?]", text) and not {"in", "on", "not"} & set(text.split())


def _check_name(text: str) -> str:
    name = plain_words(text)
    # Any character beyond ASCII is allowed: other scripts need their vowel signs and punctuation,
    # and our grammars give those no meaning.
    if not (re.fullmatch(r"\w([\w '.-]|[^\0-\x7f]){0,39}", name) and is_one_line(name)):
        raise ValueError(f"{text!r:.50} must be 1 to 40 letters, digits, spaces and hyphens")
    if name in (*RESERVED_PLACES, NOTHING) or _KEYWORDS & set(name.split()):
        raise ValueError(f"{name!r} would be misread in actions and conditions; choose another")
    return name


def _check_place_name(name: str) -> str:
    if is_table(name):
        raise ValueError(f"{name!r} would be taken for a room's table; choose another")
    return name


def _check_colour(text: str) -> str:
    colour = text.strip().lower().replace("gray", "grey")
    if colour not in COLOURS:
        raise ValueError(f"{text!r} is not one of {', '.join(COLOURS)}")
    return colour


def _check_length(metres: float) -> float:
    if metres >= 1.5:
        raise ValueError(f"{metres:g} looks like millimetres or centimetres; sizes are in metres")
    if metres < 0.01:
        raise ValueError(f"{metres:g} is less than the smallest size, 0.01 m")
    return metres


def _three(values: object) -> object:
    if not isinstance(values, list | tuple) or len(values) != 3:
        raise ValueError(f"expected a list of three numbers, not {values!r:.60}")
    return values


def _check_offset(metres: float) -> float:
    if abs(metres) > _ARMS_REACH_M:
        raise ValueError(f"{metres:g} looks like millimetres or centimetres; give it in metres")
    return metres


def _check_angle(radians: float) -> float:
    if abs(radians) > math.tau + 0.02:  # a whole turn may be rounded up
        right = f"{math.radians(radians):.4g}"
        raise ValueError(f"{radians:g} looks like degrees; give it in radians, as {right}")
    return radians


def _check_span(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] >= span[1]:
        raise ValueError(f"expected the lower end first, not {list(span)}")
    if max(map(abs, span)) > 20:
        raise ValueError(f"{list(span)} is too large for metres or radians")
    return span


Name = Annotated[str, AfterValidator(_check_name)]
PlaceName = Annotated[Name, AfterValidator(_check_place_name)]
Colour = Annotated[str, AfterValidator(_check_colour)]
Length = Annotated[float, AfterValidator(_check_length)]
Extents = Annotated[tuple[Length, Length, Length], BeforeValidator(_three)]
Triple = Annotated[tuple[float, float, float], BeforeValidator(_three)]
Offset = Annotated[float, AfterValidator(_check_offset)]
Angle = Annotated[float, AfterValidator(_check_angle)]
Position = Annotated[tuple[Offset, Offset, Offset], BeforeValidator(_three)]
"""x, y and z, on or near the arm."""
Placement = Annotated[tuple[Offset, Offset, Angle], BeforeValidator(_three)]
"""x, y and yaw, near the arm."""
MapPlacement = Annotated[tuple[float, float, Angle], BeforeValidator(_three)]
Span = Annotated[tuple[float, float], AfterValidator(_check_span)]
LOWER_CASE = BeforeValidator(lambda text: text.lower() if isinstance(text, str) else text)
Opening = Annotated[Literal["top", "front"], LOWER_CASE]


class Region(Section):
    """An axis-aligned box in the arm's base frame, as a span in metres on each axis."""

    x: Span
    y: Span
    z: Span

    def solid(self, name: str) -> Solid:
        """Returns the box as a `Solid` of this name."""
        centre = Pose(sum(self.x) / 2, sum(self.y) / 2, self.z[0])
        return Solid(centre, Size(*(high - low for low, high in (self.x, self.y, self.z))), name)


class KeepOut(Region):
    """A named region that the arm must stay out of."""

    name: str = Field(min_length=1, max_length=60)

    @model_validator(mode="after")
    def _is_near_the_arm(self) -> Self:
        for low, high in (self.x, self.y, self.z):
            _check_offset(min(max(low, 0.0), high))  # a wall may run far, but must start near
        return self


class MeasuredCompartment(Section):
    """A fixed compartment as the owner measured it, in metres and radians."""

    name: PlaceName
    size: Extents
    """The two sides of its opening, then its depth. Open at the front: width, height, depth."""
    at: Placement
    """x, y and yaw of its centre. Open at the front, the yaw is that of the way in."""
    opening: Opening = "top"
    floor: float | None = Field(None, ge=0, le=2)
    """The height of its floor above the table. By default it stands on the table."""
    several: bool | None = None
    """Whether it takes more than one object. By default, only if it is open at the front."""


class Handle(Section):
    """A level bar across a drawer's front."""

    height: Length
    """Of its middle, above the table."""
    standoff: Length
    """From the outside of the front to its middle."""
    length: Length
    thickness: float = Field(gt=0, le=0.05)


class MeasuredDrawer(Section):
    """A drawer in a cabinet as the owner measured it, in metres and radians."""

    name: PlaceName
    size: Extents
    """Clear inside: along its travel, across it, and from its floor to the top of its sides."""
    at: Placement
    """x and y of the centre of that when it is shut, and the yaw of the way that it shuts."""
    floor: float = Field(ge=0.005, le=2)
    """The height of its floor above the table."""
    travel: Length
    """How far it pulls out."""
    handle: Handle
    headroom: float = Field(0.002, gt=0, le=1)
    """From the top of its sides to the cabinet above them."""


class Label(Section):
    """The owner's name for a thing that looks like this."""

    name: Name
    colour: Colour
    shape: str
    size: Extents


def check_apart(spaces: Sequence[Compartment]) -> None:
    """Refuses two compartments in one place. A tray may stand on a shelf, though."""
    for one, other in itertools.combinations(spaces, 2):
        top = min(space.pose.z + space.size.z for space in (one, other))
        shared_height = top - max(one.pose.z, other.pose.z)
        shared_width = -footprint_gap(one.pose, one.size, other.pose, other.size)
        if one.opening == other.opening and min(shared_height, shared_width) > _MEASURING_ERROR_M:
            raise ValueError(
                f"compartments: {one.name!r} and {other.name!r} overlap by "
                f"{1000 * shared_width:.0f} mm; check their `at`, `size` and `floor`"
            )


class Workcell(Section):
    """The `workcell` section: the table, its furniture, the camera's pose and the labels."""

    table_x: Span = (0.20, 0.80)
    table_y: Span = (-0.52, 0.52)
    """The part of the table on which objects are looked for."""
    table_z: float = Field(0.0, ge=-2, le=2)
    reach: Span = (0.33, 0.72)
    """Distances from the base at which objects may be set down."""
    wall: float = Field(0.005, gt=0, le=0.05)
    """Thickness of each compartment's walls and floor."""
    tolerance: float = Field(0.008, ge=0, le=0.03)
    """How far from its measured place the camera may see the furniture."""
    compartments: tuple[MeasuredCompartment, ...] = Field((), max_length=100)
    camera_position: Position | None = None
    camera_orientation: tuple[float, float, float, float] | None = None
    """Of the optical frame, as x, y, z, w. Without these two, the pose comes from TF."""
    labels: tuple[Label, ...] = ()
    camera_link: str = ""
    """The link of the arm that carries the camera, if one does. The pose above is in its frame."""
    drawers: tuple[MeasuredDrawer, ...] = Field((), max_length=20)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.camera_position is None) != (self.camera_orientation is None):
            raise ValueError("give both camera_position and camera_orientation, or neither for TF")
        if self.camera_orientation and abs(math.hypot(*self.camera_orientation) - 1) > 0.01:
            raise ValueError("camera_orientation is no unit quaternion; write it as x, y, z, w")
        for key in ("compartments", "drawers", "labels"):
            names = [entry.name for entry in getattr(self, key)]
            names += [entry.name for entry in self.compartments if key == "drawers"]
            if twice := [name for name in names if names.count(name) > 1]:
                raise ValueError(f"{key}: the name {twice[0]!r} is used twice")
        check_apart(self.spaces())
        return self

    def spaces(self) -> tuple[Compartment, ...]:
        """Returns each compartment's inner space, without the drawers, in the arm's base frame."""

        def space(entry: MeasuredCompartment) -> Compartment:
            (x, y, yaw), (first, second, depth) = entry.at, entry.size
            pose = Pose(
                x, y, self.table_z + (self.wall if entry.floor is None else entry.floor), yaw
            )
            front = entry.opening == FRONT
            size = Size(depth, first, second) if front else Size(first, second, depth)
            several = front if entry.several is None else entry.several
            return Compartment(entry.name, size, pose, entry.opening, several)

        return tuple(map(space, self.compartments))

    def furniture(self) -> list[Solid]:
        """Returns every fixed box to avoid: floors, walls, roofs and the drawers' cabinets."""
        return [*self.floors(), *self.walls(), *self.roofs(), *self.cabinets()]

    def drawer(self, name: str) -> MeasuredDrawer:
        """Returns the drawer of this name."""
        return next(drawer for drawer in self.drawers if drawer.name == name)

    def cabinets(self) -> list[Solid]:
        """Returns the parts of the drawers that do not move."""
        return [box for own in self.drawers for box in drawer_parts(own, self.table_z).cabinet]

    def floors(self) -> list[Solid]:
        """Returns the board under each compartment."""
        return [self._board(space, -self.wall, "floor") for space in self.spaces()]

    def roofs(self) -> list[Solid]:
        """Returns the board over each compartment that is open at the front."""
        return [self._board(s, s.size.z, "roof") for s in self.spaces() if s.opening == FRONT]

    def walls(self) -> list[Solid]:
        """Returns four walls for each compartment, or three if it is open at the front."""
        solids = []
        for space in self.spaces():
            (x, y, z), wall, front = space.size, self.wall, space.opening == FRONT
            height = z + wall * (1 + front)
            for side in (-1, 1):
                ends = [((side * (x + wall) / 2, 0.0), Size(wall, y + 2 * wall, height))]
                flank = (0.0, side * (y + wall) / 2), Size(x + 2 * wall * (not front), wall, height)
                for centre, size in [flank] if front and side < 0 else [*ends, flank]:
                    pose = Pose(*space.pose.to_base(*centre), space.pose.z - wall, space.pose.yaw)
                    solids.append(Solid(pose, size, f"a wall of {space.name}"))
        return solids

    def _board(self, space: Compartment, above_floor: float, what: str) -> Solid:
        pose = space.pose._replace(z=space.pose.z + above_floor)
        return Solid(pose, space.size._replace(z=self.wall), f"the {what} of {space.name}")
