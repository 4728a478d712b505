"""The schema of a world file. docs/worlds.md describes it."""

from __future__ import annotations

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from rtp_ros.core.settings import Section
from rtp_ros.files import Format
from rtp_ros.workcell import Colour, Extents, Name, Triple

_LOWER_CASE = BeforeValidator(lambda text: text.lower() if isinstance(text, str) else text)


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


class HiddenInCamera(Section):
    size_scale: float = Field(1.0, ge=0.5, le=1.5)


class ObjectEntry(Section):
    name: Name | None = None
    colour: Colour
    shape: Annotated[Literal["box", "cylinder"], _LOWER_CASE]
    size: Extents
    mass: float = Field(0.1, ge=0.005, le=3)
    at: Triple | None = None
    inside: Name | None = None
    hidden: HiddenInObject = HiddenInObject()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.shape == "cylinder" and self.size[0] != self.size[1]:
            raise ValueError("size: a cylinder's two sides are its diameter, and must be equal")
        if self.size[2] > 0.2:
            raise ValueError("size: objects may be at most 0.2 m tall")
        if self.at and self.inside:
            raise ValueError("give 'at' or 'inside', not both")
        return self


class CompartmentEntry(Section):
    name: Name
    size: Extents
    hidden: HiddenInCompartment = HiddenInCompartment()


class CupboardEntry(Section):
    opening: Annotated[Literal["top", "front"], _LOWER_CASE] = "top"
    at: Triple | None = None
    compartments: tuple[CompartmentEntry, ...] = Field(min_length=1, max_length=40)

    @field_validator("opening")
    @classmethod
    def _only_top(cls, opening: str) -> str:
        if opening != "top":
            raise ValueError("the arm can only serve cupboards that open at the top")
        return opening


class CameraEntry(Section):
    hidden: HiddenInCamera = HiddenInCamera()


class WorldFile(Section):
    format: Format
    instruction: str = Field("Put everything away.", min_length=1, max_length=1000)
    goal: tuple[str, ...] | None = None
    camera: CameraEntry = CameraEntry()
    cupboard: CupboardEntry
    objects: tuple[ObjectEntry, ...] = Field(min_length=1, max_length=100)
