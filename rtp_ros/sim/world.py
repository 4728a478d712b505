"""A world: a file's contents with everything named and laid out. This is ground truth."""

from __future__ import annotations

import math
import random
from dataclasses import dataclass, replace
from pathlib import Path

from rtp_ros.config.home import Home
from rtp_ros.config.schema import Config
from rtp_ros.config.workcell import Label, Workcell
from rtp_ros.domains.tabletop.state.actions import Action, Go, Grip, Pick, Place
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.goals import check_goal
from rtp_ros.domains.tabletop.state.scene import (
    CUPBOARD,
    ELSEWHERE,
    TABLE,
    Pose,
    Scene,
    SceneObject,
    Size,
    is_table,
)
from rtp_ros.robot.memory import compartments_in_map
from rtp_ros.sim.containers import inside_of
from rtp_ros.sim.floor import ON_A_BOOM, furnish, lay_out_home
from rtp_ros.sim.layout import LayoutError, lay_out_cell, lay_out_objects, spot_in
from rtp_ros.sim.world_file import HiddenInObject, WorldFile
from rtp_ros.support.errors import TaskError, UsageError
from rtp_ros.support.files import read_yaml, validate
from rtp_ros.support.paths import SHARE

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
    """Its objects are in the order of the file's. Its containers are too, after the measured
    compartments, and the robot is told nothing of them."""
    goal: tuple[Condition, ...]
    home: Home | None = None
    """The floor plan, which they may see too."""

    def measured(self, config: Config) -> Config:
        """The config that an owner would write for this cell."""
        look_pose = config.arm.look_pose
        if self.file.has_shelves:  # the camera looks over the arm's shoulder
            look_pose = (look_pose[0] + _ASIDE_RAD, *look_pose[1:])
        if self.workcell.camera_link:
            from rtp_ros.sim import wrist_camera  # `rtp stop` has no time to import MuJoCo

            look_pose = wrist_camera.look_pose(config.arm)
        cell, home = self.workcell.model_dump(), self.home and self.home.model_dump()
        return config.changed(workcell=cell, home=home, arm={"look_pose": look_pose})

    def table_at(self, x: float, y: float) -> tuple[str, str, float]:
        """The room there, the name of its table, and the height of that."""
        if self.home and (room := self.home.room_at(Pose(x, y))):
            return room.name, room.table, self.home.mount[2] + room.table_z
        return "", ELSEWHERE if self.home else TABLE, self.workcell.table_z

    def hidden(self, name: str) -> HiddenInObject:
        names = [item.name for item in self.scene.objects]
        return self.file.things[names.index(name)].hidden

    def dooms(self, action: Action) -> bool:
        """Whether a hidden property keeps this action from working."""
        if isinstance(action, Go):
            doors = self.file.home.doors if self.file.home else ()
            return any(
                d.hidden.blocked and {*d.between} == {action.room, action.origin} for d in doors
            )
        if not isinstance(action, Pick | Place) or not (item := self.scene.find(action.subject)):
            return False
        if isinstance(action, Pick):
            hidden = self.hidden(item.name)
            if hidden.slippery:
                return action.grip != Grip.FIRM
            return (hidden.fragile or hidden.brittle) and action.grip != Grip.GENTLE
        if (space := self.scene.compartment(action.place)) is None or space.outer:
            return False
        entry = self.file.compartments[self.scene.compartments.index(space)]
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
    if file.cupboard:
        _check_unique("cupboard.compartments", [entry.name for entry in file.compartments])
    _check_unique("objects", [entry.name for entry in file.objects])
    looks = [f"{entry.colour} {entry.shape}" for entry in file.objects]
    names = _names(file, looks)
    labels = tuple(
        Label(name=name, colour=entry.colour, shape=entry.outline, size=entry.size)
        for name, look, entry in zip(names, looks, file.objects, strict=True)
        if not entry.is_container
        and (entry.name or looks.count(look) > 1 or entry.shape != entry.outline or file.home)
    )
    cell = ON_A_BOOM if file.home else lay_out_cell(file.cupboard)
    tolerance = min(cell.tolerance + math.hypot(*file.camera.hidden.offset), 0.012)
    workcell = cell.model_copy(update={"labels": labels, "tolerance": tolerance})
    if file.camera.mount == "wrist":
        from rtp_ros.robot.description import TOOL

        from_tf = {"camera_link": TOOL, "camera_position": None, "camera_orientation": None}
        workcell = workcell.model_copy(update=from_tf)
    items = [
        SceneObject(name, entry.colour, entry.outline, Size(*entry.size))
        for name, entry in zip(names, file.objects, strict=True)
    ]
    home, rng = lay_out_home(file.home) if file.home else None, random.Random(seed)
    containers = {name for name, e in zip(names, file.objects, strict=True) if e.is_container}
    outside = {at: e for at, e in enumerate(file.objects) if e.inside not in containers}
    if home and file.home:
        objects = furnish(home, workcell, outside, items, rng)
        spaces, start = compartments_in_map(home, workcell), file.home.start or home.rooms[0].name
        scene = Scene(tuple(objects), spaces, home.outline(), start)
    else:
        for at, (pose, place) in lay_out_objects(outside, workcell, rng).items():
            items[at] = replace(items[at], pose=pose, place=place)
        scene = Scene(tuple(items), workcell.spaces())
    scene = _with_containers(file, scene)
    return World(file, seed, workcell, scene, _goal(file, scene), home)


def _with_containers(file: WorldFile, scene: Scene) -> Scene:
    """Turns the containers among the objects into places, and puts their contents in them."""
    entries, spaces = list(enumerate(zip(file.objects, scene.objects, strict=True))), {}
    for at, (entry, item) in entries:
        if entry.is_container:
            if item.stowed:
                raise LayoutError(f"objects[{at}].at: a {entry.shape} must stand on the table")
            if item.name in scene.places or is_table(item.name):
                raise LayoutError(f"objects[{at}].name: {item.name!r} names another place")
            inside = inside_of(item.name, entry.shape, item.size, item.pose)
            spaces[item.name] = replace(inside, room=item.room)
    things: list[SceneObject] = []
    for at, (entry, item) in entries:
        if space := spaces.get(entry.inside or ""):
            if entry.room not in (None, space.room):
                raise LayoutError(f"objects[{at}].inside: the {space.name} is in the {space.room}")
            pose = spot_in(space, entry, things, f"objects[{at}].inside")
            things.append(replace(item, pose=pose, place=space.name, room=space.room))
        elif not entry.is_container:
            things.append(item)
    compartments = (*scene.compartments, *spaces.values())
    return replace(scene, objects=tuple(things), compartments=compartments)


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
        if not (scene.compartments or scene.rooms):
            raise LayoutError("goal: give one, or add a cupboard or a container to put things in")
        return tuple(Condition(item.name, CUPBOARD) for item in scene.objects)
    try:
        goal = tuple(_condition(text, scene) for text in file.goal)
        states = tuple(str(condition) for condition in goal if condition.state)
        check_goal(goal, replace(scene, searched=tuple(scene.unsearched), states=states))
    except TaskError as error:
        raise LayoutError(f"goal: {error}") from error
    return goal


def _condition(text: str, scene: Scene) -> Condition:
    """A world cannot know which states the config's skills make, so it takes any text for one
    unless that ends like a mistyped placing: with an object, a place or `in`."""
    try:
        return Condition.parse(text)
    except TaskError:
        words = " ".join(text.lower().split())
        names = (*(item.name for item in scene.objects), *scene.places, CUPBOARD)
        if " " not in words or f" {words}".endswith(tuple(f" {n}" for n in (*names, "in"))):
            raise
        return Condition.of_state(words)
