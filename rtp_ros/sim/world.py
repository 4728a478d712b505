"""A world: a file's contents with everything named and laid out. This is ground truth."""

from __future__ import annotations

import math
import random
from dataclasses import dataclass, replace
from pathlib import Path

from rtp_ros.config import Config
from rtp_ros.core.actions import Action, Grip, Pick
from rtp_ros.core.conditions import Condition
from rtp_ros.core.errors import TaskError, UsageError
from rtp_ros.core.goals import check_goal
from rtp_ros.core.scene import CUPBOARD, FRONT, Scene, SceneObject, Size
from rtp_ros.files import read_yaml, validate
from rtp_ros.paths import SHARE
from rtp_ros.sim.layout import LayoutError, lay_out_cell, lay_out_objects
from rtp_ros.sim.world_file import HiddenInObject, WorldFile
from rtp_ros.workcell import Label, Workcell

DEFAULT_WORLD = SHARE / "sim_worlds" / "demo.yaml"

_SCRAPING_M = 0.002
_ASIDE_RAD = 1.55


@dataclass(frozen=True)
class World:
    file: WorldFile
    seed: int
    workcell: Workcell
    """The only part that nodes other than the bridge may see."""
    scene: Scene
    """Its objects are in the order of the file's."""
    goal: tuple[Condition, ...]

    def measured(self, config: Config) -> Config:
        """The config that an owner would write for this cell."""
        look_pose = config.arm.look_pose
        if self.file.cupboard.opening == FRONT:  # the camera looks over the arm's shoulder
            look_pose = (look_pose[0] + _ASIDE_RAD, *look_pose[1:])
        return config.changed(workcell=self.workcell.model_dump(), arm={"look_pose": look_pose})

    def hidden(self, name: str) -> HiddenInObject:
        names = [item.name for item in self.scene.objects]
        return self.file.objects[names.index(name)].hidden

    def dooms(self, action: Action) -> bool:
        """Whether a hidden property keeps this action from working."""
        if (item := self.scene.find(action.subject)) is None:
            return False
        if isinstance(action, Pick):
            hidden = self.hidden(item.name)
            if hidden.slippery:
                return action.grip != Grip.FIRM
            return (hidden.fragile or hidden.brittle) and action.grip != Grip.GENTLE
        if (space := self.scene.compartment(action.place)) is None:
            return False
        entry = self.file.cupboard.compartments[self.scene.compartments.index(space)]
        seems_to_fit = space.clearance(self.apparent(item).size) >= _SCRAPING_M
        return entry.hidden.covered or (seems_to_fit and space.clearance(item.size) < _SCRAPING_M)

    def apparent(self, item: SceneObject) -> SceneObject:
        scale = self.file.camera.hidden.size_scale
        return replace(item, size=Size(*(scale * side for side in item.size)))


def load_world(path: Path, seed: int = 0) -> World:
    try:
        return build_world(validate(WorldFile, read_yaml(path), path), seed)
    except LayoutError as error:
        raise UsageError(f"{path}: {error}") from error


def build_world(file: WorldFile, seed: int) -> World:
    _check_unique("cupboard.compartments", [entry.name for entry in file.cupboard.compartments])
    _check_unique("objects", [entry.name for entry in file.objects])
    looks = [f"{entry.colour} {entry.shape}" for entry in file.objects]
    names = _names(file, looks)
    labels = tuple(
        Label(name=name, colour=entry.colour, shape=entry.outline, size=entry.size)
        for name, look, entry in zip(names, looks, file.objects, strict=True)
        if entry.name or looks.count(look) > 1 or entry.shape != entry.outline
    )
    cell = lay_out_cell(file.cupboard)
    tolerance = min(cell.tolerance + math.hypot(*file.camera.hidden.offset), 0.012)
    workcell = cell.model_copy(update={"labels": labels, "tolerance": tolerance})
    spots = lay_out_objects(file.objects, workcell, random.Random(seed))
    objects = tuple(
        SceneObject(name, entry.colour, entry.outline, Size(*entry.size), pose, place)
        for name, entry, (pose, place) in zip(names, file.objects, spots, strict=True)
    )
    scene = Scene(objects, workcell.spaces())
    return World(file, seed, workcell, scene, _goal(file, scene))


def _check_unique(key: str, names: list[str] | list[str | None]) -> None:
    for at, name in enumerate(names):
        if name and name in names[:at]:
            raise LayoutError(f"{key}[{at}].name: {name!r} is used twice")


def _names(file: WorldFile, looks: list[str]) -> list[str]:
    taken = {entry.name for entry in file.objects}
    names = []
    for entry, look in zip(file.objects, looks, strict=True):
        numbered = (f"{look} {number}" for number in range(2, len(looks) + 2))
        names.append(entry.name or next(n for n in (look, *numbered) if n not in taken))
        taken.add(names[-1])
    return names


def _goal(file: WorldFile, scene: Scene) -> tuple[Condition, ...]:
    if file.goal is None:
        return tuple(Condition(item.name, CUPBOARD) for item in scene.objects)
    try:
        goal = tuple(Condition.parse(text) for text in file.goal)
        check_goal(goal, scene)
    except TaskError as error:
        raise LayoutError(f"goal: {error}") from error
    return goal
