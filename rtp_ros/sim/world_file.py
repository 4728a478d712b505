"""The schema of a world file. docs/worlds.md describes it."""

from __future__ import annotations

from typing import Annotated, Literal, Self

from pydantic import AliasChoices, Field, field_validator, model_validator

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
from rtp_ros.sim.shapes import SHAPES, SPHERE
from rtp_ros.support.files import Format
from rtp_ros.support.schema import Section

MOST_OBJECTS = 100
FileName = Annotated[str, Field(min_length=1, max_length=1000, pattern=r"^[^\x00]*$")]


class HiddenInObject(Section):
    """An object's properties that the robot is not told: it slips, or it breaks."""

    slippery: bool = False
    fragile: bool = False
    brittle: bool = False

    @property
    def breaks(self) -> bool:
        """Whether too hard a grip breaks it, at once or when it is let go."""
        return self.fragile or self.brittle

    @model_validator(mode="after")
    def _not_both(self) -> Self:
        if self.slippery and self.breaks:
            other = "fragile" if self.fragile else "brittle"
            raise ValueError(f"no grip could hold an object that is both slippery and {other}")
        return self


class HiddenInCompartment(Section):
    """Whether a compartment has a cover that the robot is not told of."""

    covered: bool = False


class HiddenInDrawer(Section):
    """Whether a drawer is stuck, which the robot is not told."""

    stuck: bool = False


class HiddenInDoor(Section):
    """Whether a chair blocks a door, which the robot is not told."""

    blocked: bool = False


class HiddenInCamera(Section):
    """The camera's errors, which the robot is not told: in scale, in position and in depth."""

    size_scale: float = Field(1.0, ge=0.5, le=1.5)
    offset: Triple = (0.0, 0.0, 0.0)
    """From where it was calibrated to where it really is."""
    depth_noise: float = Field(0.001, ge=0, le=0.02)
    """The standard deviation at 1 m. It grows with the square of the range."""


class ObjectEntry(Section):
    """One entry of `objects`.

    A shape, a model, or more about one of the scene's free bodies. For the last two, the colour,
    shape and size are filled in when their files are read.
    """

    name: Name | None = None
    colour: Colour = ""
    shape: Annotated[str, LOWER_CASE] = ""
    size: Extents = (0.0, 0.0, 0.0)
    mass: float = Field(0.1, ge=0.005, le=3)
    at: Triple | None = None
    inside: Name | None = Field(None, validation_alias=AliasChoices("inside", "in"))
    room: Name | None = None
    hidden: HiddenInObject = HiddenInObject()
    on: Name | None = None
    model: FileName | None = None
    scale: float = Field(1.0, gt=0, le=1e6)
    up: Annotated[Literal["x", "y", "z"], LOWER_CASE] | None = None

    @field_validator("shape")
    @classmethod
    def _known(cls, shape: str) -> str:
        if shape not in (known := (*SHAPES, *OUTLINES)):
            raise ValueError(f"{shape!r:.40} is not one of {', '.join(known)}")
        return shape

    @property
    def outline(self) -> str:
        """The shape that perception takes it for: `box` or `cylinder`."""
        return OUTLINES.get(self.shape) or SHAPES[self.shape][0]

    @property
    def is_container(self) -> bool:
        """Whether it is a bowl, a plate or a basket."""
        return self.shape in OUTLINES

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(starts := [key for key in ("at", "inside", "on") if getattr(self, key)]) > 1:
            raise ValueError(f"give {starts[0]!r} or {starts[1]!r}, not both")
        if self.model and (self.shape or any(self.size)):
            raise ValueError("a model has its own shape and size; `scale` changes the size")
        if self.model and not self.name:
            raise ValueError("a model needs a name")
        if not self.model and (self.scale != 1 or self.up):
            raise ValueError("`scale` and `up` go only with a `model`")
        if self.shape and any(self.size):
            self._check_size()
        return self

    def _check_size(self) -> None:
        if self.shape == SPHERE and len(set(self.size)) > 1:
            raise ValueError("size: a sphere's three sides are its diameter, and must be equal")
        if self.outline == CYLINDER and self.size[0] != self.size[1]:
            raise ValueError(
                f"size: a {self.shape}'s two sides are its diameter, and must be equal"
            )
        least = (0.035, 0.1 if self.shape == "bottle" else 0.03)
        if self.is_container:
            least = (0.1, 0.01 if self.shape == "plate" else 0.03)
        if self.shape not in (self.outline, SPHERE) and (
            min(self.size[:2]) < least[0] or self.size[2] < least[1]
        ):
            raise ValueError(
                f"size: a {self.shape} is at least {least[0]} m wide and {least[1]} tall"
            )
        if self.size[2] > 0.2:
            raise ValueError("size: objects may be at most 0.2 m tall")


class FurnitureEntry(Section):
    """One entry of `furniture`: a drawer, by its inner size."""

    name: PlaceName
    kind: Annotated[Literal["drawer"], LOWER_CASE]
    size: Extents
    at: Placement | None = None
    hidden: HiddenInDrawer = HiddenInDrawer()

    @model_validator(mode="after")
    def _has_a_usable_size(self) -> Self:
        if min(self.size[:2]) < 0.08 or not 0.03 <= self.size[2] <= 0.2:
            raise ValueError("size: a drawer is at least 0.08 m each way, and 0.03 to 0.2 m deep")
        return self


class CompartmentEntry(Section):
    """One compartment of a cupboard, or one container of a room, by its inner size."""

    name: PlaceName
    size: Extents
    hidden: HiddenInCompartment = HiddenInCompartment()


class CupboardEntry(Section):
    """The `cupboard` section: trays that open at the top, or shelves that open at the front."""

    opening: Opening = "top"
    at: Placement | None = None
    compartments: tuple[CompartmentEntry, ...] = Field(min_length=1, max_length=40)


class HomeRoomEntry(Section):
    """One room of a home: its floor in the map, its table or counter, and its containers."""

    name: RoomName
    x: Span
    y: Span
    surface: Surface = "table"
    containers: tuple[CompartmentEntry, ...] = Field((), max_length=20)


class DoorEntry(Section):
    """A door between two rooms, in the middle of the wall that they share."""

    between: tuple[RoomName, RoomName]
    hidden: HiddenInDoor = HiddenInDoor()


class HomeEntry(Section):
    """The `home` section: the rooms, the doors, and the room in which the robot starts."""

    start: RoomName | None = None
    rooms: tuple[HomeRoomEntry, ...] = Field(min_length=1, max_length=12)
    doors: tuple[DoorEntry, ...] = Field((), max_length=30)


class CameraEntry(Section):
    """The `camera` section: where it is mounted, its distortion and its hidden errors."""

    mount: Annotated[Literal["fixed", "wrist"], LOWER_CASE] = "fixed"
    distortion: float = Field(0.0, ge=0, le=0.3)
    """The lens's first radial coefficient."""
    hidden: HiddenInCamera = HiddenInCamera()


class RoomEntry(Section):
    """The `room` section: a patterned table and uneven light, which make perception harder."""

    textured_table: bool = False
    uneven_light: bool = False


class WorldFile(Section):
    """A whole world file, validated but not yet laid out."""

    format: Format
    instruction: str = Field("Put everything away.", min_length=1, max_length=1000)
    goal: tuple[str, ...] | None = None
    camera: CameraEntry = CameraEntry()
    room: RoomEntry = RoomEntry()
    cupboard: CupboardEntry | None = None
    home: HomeEntry | None = None
    objects: tuple[ObjectEntry, ...] = Field((), max_length=MOST_OBJECTS)
    furniture: tuple[FurnitureEntry, ...] = Field((), max_length=4)
    scene: FileName | None = None
    reach: Span | None = None
    """Distances from the base at which things are laid out. The table and the camera follow."""

    @model_validator(mode="after")
    def _objects_are_whole(self) -> Self:
        if not (self.objects or self.scene or self.furniture):
            raise ValueError("objects: this is required, with at least one")
        for at, entry in enumerate(self.objects):
            given = {"colour": entry.colour, "shape": entry.shape, "size": any(entry.size)}
            if self.scene and not (entry.model or entry.shape or given["size"]):
                if entry.at or entry.inside or entry.on:
                    raise ValueError(f"objects[{at}]: the scene says where its own bodies start")
            elif not entry.model and (missing := [key for key in given if not given[key]]):
                raise ValueError(f"objects[{at}].{missing[0]}: this is required")
        return self

    @model_validator(mode="after")
    def _one_setting(self) -> Self:
        if self.home and (self.furniture or self.scene):
            raise ValueError("home: a home takes neither `furniture` nor a `scene`")
        if self.scene and self.room.textured_table:
            raise ValueError("room.textured_table: a scene brings its own table")
        if self.reach and (self.home or self.has_shelves or self.camera.mount == "wrist"):
            raise ValueError("reach: it is for one table with trays, under a fixed camera")
        if self.reach and not (self.reach[0] >= 0 and 0.15 <= self.reach[1] <= 0.9):
            raise ValueError("reach: expected two distances, the further from 0.15 to 0.9 m")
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
    def has_shelves(self) -> bool:
        """Whether its cupboard opens at the front."""
        return self.cupboard is not None and self.cupboard.opening == FRONT

    @property
    def compartments(self) -> list[CompartmentEntry]:
        """The cupboard's compartments, and the containers of every room."""
        rooms = self.home.rooms if self.home else ()
        own = self.cupboard.compartments if self.cupboard else ()
        return [*own, *(entry for room in rooms for entry in room.containers)]
