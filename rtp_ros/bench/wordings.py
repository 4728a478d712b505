"""The file of labelled wordings for `rtp bench instructions`. docs/instructions.md shows one."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from rtp_ros.config.workcell import LOWER_CASE, Colour, Extents, Name, PlaceName
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.goals import Goal, check_goal
from rtp_ros.domains.tabletop.state.scene import TABLE, Compartment, Pose, Scene, SceneObject, Size
from rtp_ros.support.errors import TaskError
from rtp_ros.support.files import Format, read_yaml, validate
from rtp_ros.support.schema import Section


class Thing(Section):
    """An object in a labelled scene. Without a name, it is called by its colour and shape."""

    name: Name | None = None
    colour: Colour
    shape: Annotated[Literal["box", "cylinder"], LOWER_CASE]
    size: Extents
    place: Annotated[str, LOWER_CASE] = TABLE


class Wording(Section):
    """An instruction, with the goals that are correct readings of it."""

    kind: str
    say: str
    goal: tuple[str, ...] | None
    """None stands for `refuse`. With no conditions, nothing is to be moved."""
    also: tuple[tuple[str, ...], ...] = ()
    """Other goals that are as right."""
    after: tuple[str, ...] = ()
    """Earlier instructions, which it follows up or answers."""

    @field_validator("goal", mode="before")
    @classmethod
    def _refusal(cls, goal: object) -> object:
        if isinstance(goal, str) and goal.lower() != "refuse":
            raise ValueError(f"expected 'refuse' or a list of conditions, not {goal!r:.60}")
        return None if isinstance(goal, str) else goal

    @property
    def expected(self) -> list[Goal]:
        """Each goal that is right. There is none if it is to be refused."""
        goals = () if self.goal is None else (self.goal, *self.also)
        return [list(map(Condition.parse, goal)) for goal in goals]


class LabelledScene(Section):
    """A scene, and the labelled instructions that are read in it."""

    compartments: dict[PlaceName, Extents]
    several: bool = False
    states: tuple[str, ...] = ()
    at: dict[str, tuple[float, float]] = Field(default_factory=dict)
    objects: tuple[Thing, ...]
    wordings: tuple[Wording, ...] = Field(min_length=1)

    @property
    def scene(self) -> Scene:
        """The scene that the entry describes, as the reader takes it."""

        def pose(name: str) -> Pose:
            return Pose(*self.at.get(name, ()))

        names = [own.name or f"{own.colour} {own.shape}" for own in self.objects]
        objects = (
            SceneObject(name, own.colour, own.shape, Size(*own.size), pose(name), own.place)
            for name, own in zip(names, self.objects, strict=True)
        )
        spaces = (
            Compartment(name, Size(*size), pose(name), several=self.several)
            for name, size in self.compartments.items()
        )
        return Scene(tuple(objects), tuple(spaces), states=self.states)

    @model_validator(mode="after")
    def _names_are_in_the_scene(self) -> Self:
        """Refuses a label that names something absent, since it would count against the reader."""
        scene = self.scene
        for number, thing in enumerate(self.objects):
            if thing.place not in scene.places:
                raise ValueError(f"objects[{number}].place: there is no {thing.place!r}")
        for number, wording in enumerate(self.wordings):
            try:
                for goal in wording.expected:
                    check_goal(goal, scene)
            except TaskError as error:
                raise ValueError(f"wordings[{number}].goal: {error}") from error
        return self


class WordingsFile(Section):
    """A whole file of labelled wordings."""

    format: Format
    scenes: tuple[LabelledScene, ...] = Field(min_length=1)


def load_wordings(path: Path) -> tuple[LabelledScene, ...]:
    """Reads a file of labelled wordings, or raises a `UsageError`."""
    return validate(WordingsFile, read_yaml(path), path).scenes
