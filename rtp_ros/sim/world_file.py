"""The schema of a world file. docs/worlds.md describes it."""

from __future__ import annotations

from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from rtp_ros.config.home import RoomName, Surface
from rtp_ros.config.workcell import (
    LOWER_CASE,
    Colour,
    Extents,
    Name,
    Opening,
    Placement,
    PlaceName,
    Span,
    Triple,
)
from rtp_ros.domains.tabletop.state.scene import CYLINDER, FRONT
from rtp_ros.sim.containers import OUTLINES
from rtp_ros.sim.shapes import SHAPES
from rtp_ros.support.files import Format
from rtp_ros.support.schema import Section


class HiddenInObject(Section):
    slippery: bool = False
    fragile: bool = False
    brittle: bool = False

    @model_validator(mode="after")
    def _not_both(self) -> Self:
        if self.slippery and (self.fragile or self.brittle):
            other = "fragile" if self.fragile else "brittle"
            raise ValueError(f"no grip could hold an object that is both slippery and {other}")
        return self


class HiddenInCompartment(Section):
    covered: bool = False


class HiddenInDoor(Section):
    blocked: bool = False


class HiddenInCamera(Section):
    size_scale: float = Field(1.0, ge=0.5, le=1.5)
    offset: Triple = (0.0, 0.0, 0.0)
    """From where it was calibrated to where it really is."""
    depth_noise: float = Field(0.001, ge=0, le=0.02)
    """The standard deviation at 1 m. It grows with the square of the range."""


class ObjectEntry(Section):
    name: Name | None = None
    colour: Colour
    shape: Annotated[str, LOWER_CASE]
    size: Extents
    mass: float = Field(0.1, ge=0.005, le=3)
    at: Triple | None = None
    inside: Name | None = None
    room: Name | None = None
    hidden: HiddenInObject = HiddenInObject()

    @field_validator("shape")
    @classmethod
    def _known(cls, shape: str) -> str:
        if shape not in (known := (*SHAPES, *OUTLINES)):
            raise ValueError(f"{shape!r:.40} is not one of {', '.join(known)}")
        return shape

    @property
    def outline(self) -> str:
        return OUTLINES.get(self.shape) or SHAPES[self.shape][0]

    @property
    def is_container(self) -> bool:
        """Whether it is a place for objects, and no object itself."""
        return self.shape in OUTLINES

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.outline == CYLINDER and self.size[0] != self.size[1]:
            raise ValueError(
                f"size: a {self.shape}'s two sides are its diameter, and must be equal"
            )
        if self.shape != self.outline and (self.hidden.fragile or self.hidden.brittle):
            raise ValueError("hidden: only boxes and cylinders can break")
        least = (0.035, 0.1 if self.shape == "bottle" else 0.03)
        if self.is_container:
            least = (0.1, 0.01 if self.shape == "plate" else 0.03)
            if self.inside or self.hidden.slippery:
                raise ValueError(f"a {self.shape} stands on the table, and is never picked up")
        if self.shape != self.outline and (
            min(self.size[:2]) < least[0] or self.size[2] < least[1]
        ):
            raise ValueError(
                f"size: a {self.shape} is at least {least[0]} m wide and {least[1]} tall"
            )
        if self.size[2] > 0.2:
            raise ValueError("size: objects may be at most 0.2 m tall")
        if self.at and self.inside:
            raise ValueError("give 'at' or 'inside', not both")
        return self


class CompartmentEntry(Section):
    name: PlaceName
    size: Extents
    hidden: HiddenInCompartment = HiddenInCompartment()


class CupboardEntry(Section):
    opening: Opening = "top"
    at: Placement | None = None
    compartments: tuple[CompartmentEntry, ...] = Field(min_length=1, max_length=40)


class HomeRoomEntry(Section):
    name: RoomName
    x: Span
    y: Span
    surface: Surface = "table"
    containers: tuple[CompartmentEntry, ...] = Field((), max_length=20)


class DoorEntry(Section):
    between: tuple[RoomName, RoomName]
    hidden: HiddenInDoor = HiddenInDoor()


class HomeEntry(Section):
    start: RoomName | None = None
    rooms: tuple[HomeRoomEntry, ...] = Field(min_length=1, max_length=12)
    doors: tuple[DoorEntry, ...] = Field((), max_length=30)


class CameraEntry(Section):
    mount: Annotated[Literal["fixed", "wrist"], LOWER_CASE] = "fixed"
    distortion: float = Field(0.0, ge=0, le=0.3)
    """The lens's first radial coefficient."""
    hidden: HiddenInCamera = HiddenInCamera()


class RoomEntry(Section):
    textured_table: bool = False
    uneven_light: bool = False


class WorldFile(Section):
    format: Format
    instruction: str = Field("Put everything away.", min_length=1, max_length=1000)
    goal: tuple[str, ...] | None = None
    camera: CameraEntry = CameraEntry()
    room: RoomEntry = RoomEntry()
    cupboard: CupboardEntry | None = None
    home: HomeEntry | None = None
    objects: tuple[ObjectEntry, ...] = Field(min_length=1, max_length=100)

    @model_validator(mode="after")
    def _one_setting(self) -> Self:
        if not self.things:
            raise ValueError("objects: there is nothing to move but bowls, plates and baskets")
        if self.cupboard and self.home:
            raise ValueError("home: give a cupboard or a home, not both")
        if self.home and self.room.textured_table:
            raise ValueError("room.textured_table: a home's tables have no cloth")
        if self.camera.mount == "wrist" and (self.home or self.has_shelves):
            raise ValueError("camera.mount: a wrist camera looks down, at one table with trays")
        for at, entry in enumerate(self.objects):
            if entry.room and not self.home:
                raise ValueError(f"objects[{at}].room: only a home has rooms")
        return self

    @property
    def things(self) -> list[ObjectEntry]:
        """The objects that are no containers."""
        return [entry for entry in self.objects if not entry.is_container]

    @property
    def containers(self) -> list[ObjectEntry]:
        """The bowls, plates and baskets."""
        return [entry for entry in self.objects if entry.is_container]

    @property
    def has_shelves(self) -> bool:
        return self.cupboard is not None and self.cupboard.opening == FRONT

    @property
    def compartments(self) -> list[CompartmentEntry]:
        rooms = self.home.rooms if self.home else ()
        own = self.cupboard.compartments if self.cupboard else ()
        return [*own, *(entry for room in rooms for entry in room.containers)]
