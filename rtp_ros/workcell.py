"""The fixed things that an owner would measure: table, cupboard and camera.

Everything is in the arm's base frame, and the table top is the plane z = 0.
"""

from __future__ import annotations

import re
import unicodedata
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, BeforeValidator, Field

from rtp_ros.core.scene import COLOURS, RESERVED_PLACES, Compartment, Pose, Size
from rtp_ros.core.settings import Section


def _check_name(text: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", text).lower().split())
    if not re.fullmatch(r"\w[\w '.-]{0,39}", name):
        raise ValueError(f"{text!r:.50} must be 1 to 40 letters, digits, spaces and hyphens")
    if name in RESERVED_PLACES or {"in", "on", "not", "compartment"} & set(name.split()):
        raise ValueError(f"{name!r} would be misread in actions and conditions; choose another")
    return name


def _check_colour(text: str) -> str:
    colour = text.strip().lower().replace("gray", "grey")
    if colour not in COLOURS:
        raise ValueError(f"{text!r} is not one of {', '.join(COLOURS)}")
    return colour


def _check_length(metres: float) -> float:
    if metres >= 1:
        raise ValueError(f"{metres:g} looks like millimetres or centimetres; sizes are in metres")
    if metres < 0.01:
        raise ValueError(f"{metres:g} is less than the smallest size, 0.01 m")
    return metres


def _three(values: object) -> object:
    if not isinstance(values, list | tuple) or len(values) != 3:
        raise ValueError(f"expected a list of three numbers, not {values!r:.60}")
    return values


Name = Annotated[str, AfterValidator(_check_name)]
Colour = Annotated[str, AfterValidator(_check_colour)]
Length = Annotated[float, AfterValidator(_check_length)]
Extents = Annotated[tuple[Length, Length, Length], BeforeValidator(_three)]
Triple = Annotated[tuple[float, float, float], BeforeValidator(_three)]


class Slab(NamedTuple):
    """An upright box that is part of the furniture."""

    name: str
    pose: Pose
    size: Size


class MeasuredCompartment(Section):
    name: Name
    size: Extents
    at: Triple
    """x, y and yaw of its centre."""


class Label(Section):
    """The owner's name for a thing that looks like this."""

    name: Name
    colour: Colour
    shape: str
    size: Extents


class Workcell(Section):
    table_x: tuple[float, float] = (0.20, 0.80)
    table_y: tuple[float, float] = (-0.52, 0.52)
    """The part of the table on which objects are looked for."""
    reach: tuple[float, float] = (0.33, 0.72)
    """Distances from the base at which objects may be set down."""
    wall: float = Field(0.005, gt=0, le=0.05)
    """Thickness of each compartment's walls and floor."""
    compartments: tuple[MeasuredCompartment, ...] = ()
    camera_position: Triple = (0.5, 0.0, 1.2)
    camera_orientation: tuple[float, float, float, float] = (0.5**0.5, 0.5**0.5, 0.0, 0.0)
    """Of the optical frame, as x, y, z, w."""
    labels: tuple[Label, ...] = ()

    def spaces(self) -> tuple[Compartment, ...]:
        return tuple(
            Compartment(c.name, Size(*c.size), Pose(c.at[0], c.at[1], self.wall, c.at[2]))
            for c in self.compartments
        )

    def floors(self) -> list[Slab]:
        return [
            Slab(f"the floor of {s.name}", s.pose._replace(z=0.0), s.size._replace(z=self.wall))
            for s in self.spaces()
        ]

    def walls(self) -> list[Slab]:
        slabs = []
        for space in self.spaces():
            (x, y, depth), wall = space.size, self.wall
            for side in (-1, 1):
                for centre, size in (
                    ((side * (x + wall) / 2, 0), Size(wall, y + 2 * wall, depth + wall)),
                    ((0, side * (y + wall) / 2), Size(x + 2 * wall, wall, depth + wall)),
                ):
                    pose = Pose(*space.pose.to_base(*centre), 0.0, space.pose.yaw)
                    slabs.append(Slab(f"a wall of {space.name}", pose, size))
        return slabs
