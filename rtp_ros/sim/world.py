"""A world: a file's contents with everything named and laid out. This is ground truth."""

from __future__ import annotations

import functools
import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from rtp_ros.config.drawers import drawer_parts
from rtp_ros.config.home import Home
from rtp_ros.config.schema import Config
from rtp_ros.config.workcell import Label, Workcell
from rtp_ros.domains.tabletop.skills.open_close import SlideDrawer
from rtp_ros.domains.tabletop.state.actions import Action, Go, Grip, Pick, Place
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.scene import (
    CLOSED,
    ELSEWHERE,
    TABLE,
    Pose,
    Scene,
    SceneObject,
    Size,
    Solid,
    is_table,
    unnumbered,
)
from rtp_ros.robot.memory import compartments_in_map
from rtp_ros.sim.bodies import Body, bodies_of, place_of, stacked
from rtp_ros.sim.floor import ON_A_BOOM, furnish, lay_out_home
from rtp_ros.sim.furniture import lay_out_drawers
from rtp_ros.sim.imports import Imports, blaming, read_imports
from rtp_ros.sim.layout import LayoutError, check_cupboard, lay_out_cell, lay_out_objects
from rtp_ros.sim.world_file import HiddenInObject, WorldFile
from rtp_ros.sim.world_goal import goal_of
from rtp_ros.support.errors import UsageError
from rtp_ros.support.files import read_yaml, validate
from rtp_ros.support.paths import SHARE

if TYPE_CHECKING:
    from rtp_ros.sim.user_scene import UserScene

DEFAULT_WORLD = SHARE / "sim_worlds" / "demo.yaml"

_SCRAPING_M = 0.002
_ASIDE_RAD = 1.55


@dataclass(frozen=True)
class World:
    """A world file, laid out with a seed: the workcell, the true scene and the goal."""

    file: WorldFile
    seed: int
    workcell: Workcell
    """The only part that nodes other than the bridge may see."""
    scene: Scene
    """Its objects are in the order of the file's. Its containers are too, after the measured
    compartments and the drawers, and the robot is told nothing of them. A bowl, a plate or a basket
    is among the objects as well if the goal is to move it, or it has a hidden property."""
    goal: tuple[Condition, ...]
    home: Home | None = None
    """The floor plan, which they may see too."""
    listed: tuple[Body, ...] = field(default=(), compare=False, repr=False)
    """The bodies of the scene's objects, in their order."""
    unlisted: tuple[Body, ...] = field(default=(), compare=False, repr=False)
    """The containers that are not among those."""
    surroundings: UserScene | None = field(default=None, compare=False, repr=False)

    @functools.cached_property
    def bodies(self) -> Mapping[str, Body]:
        """Every object and container, by name. Benchmarks may have changed the scene's objects."""
        pairs = zip(self.listed, self.scene.objects, strict=True)
        bodies = (*(replace(body, item=item) for body, item in pairs), *self.unlisted)
        return {body.item.name: body for body in bodies}

    def measured(self, config: Config) -> Config:
        """Returns the config that an owner would write for this cell."""
        look_pose = config.arm.look_pose
        # A shelf's camera looks over the arm's shoulder, unless the arm stands aside already.
        if self.file.has_shelves and abs(look_pose[0]) < _ASIDE_RAD - 0.5:
            look_pose = (look_pose[0] + _ASIDE_RAD, *look_pose[1:])
        if self.workcell.camera_link:
            from rtp_ros.sim import wrist_camera  # imported here to keep `rtp stop` quick

            look_pose = wrist_camera.look_pose(config.arm)
        cell, home = self.workcell.model_dump(), self.home and self.home.model_dump()
        config = config.changed(workcell=cell, home=home, arm={"look_pose": look_pose})
        return self._with_names(config) if config.perception.learned else config

    def _with_names(self, config: Config) -> Config:
        """Gives learned perception the models' names, and leaves the containers for it to name."""
        labels = [own for own in self.workcell.labels if not self.bodies[own.name].holds_things]
        config = config.changed(workcell={"labels": labels})
        names = [unnumbered(name) for name, body in self.bodies.items() if body.model]
        listed = tuple(dict.fromkeys((*config.perception.own_names, *names)))
        return config.changed(perception={"names": listed}) if names else config

    def table_at(self, x: float, y: float) -> tuple[str, str, float]:
        """Returns the room at a point, the name of its table, and that table's height."""
        if self.home and (room := self.home.room_at(Pose(x, y))):
            return room.name, room.table, self.home.mount[2] + room.table_z
        return "", ELSEWHERE if self.home else TABLE, self.workcell.table_z

    def hidden(self, name: str) -> HiddenInObject:
        """Returns an object's hidden properties."""
        return self.bodies[name].entry.hidden

    def is_stuck(self, drawer: str) -> bool:
        """Returns whether a hidden property keeps a drawer from sliding."""
        return any(own.name == drawer and own.hidden.stuck for own in self.file.furniture)

    def dooms(self, action: Action) -> bool:
        """Whether a hidden property keeps this action from working."""
        if isinstance(action, Go):
            doors = self.file.home.doors if self.file.home else ()
            return any(
                d.hidden.blocked and {*d.between} == {action.room, action.origin} for d in doors
            )
        if isinstance(action, SlideDrawer):
            return self.is_stuck(action.drawer)
        if not isinstance(action, Pick | Place) or not (item := self.scene.find(action.subject)):
            return False
        if isinstance(action, Pick):
            hidden = self.hidden(item.name)
            if hidden.slippery:
                return action.grip != Grip.FIRM
            return hidden.breaks and action.grip != Grip.GENTLE
        entry = next((own for own in self.file.compartments if own.name == action.place), None)
        if entry is None or (space := self.scene.compartment(action.place)) is None:
            return False
        seems_to_fit = space.clearance(self.apparent(item).size) >= _SCRAPING_M
        return entry.hidden.covered or (seems_to_fit and space.clearance(item.size) < _SCRAPING_M)

    def apparent(self, item: SceneObject) -> SceneObject:
        """Returns an object at the size at which the camera sees it."""
        scale = self.file.camera.hidden.size_scale
        return replace(item, size=Size(*(scale * side for side in item.size)))


def load_world(path: Path, seed: int = 0, prepare: bool = True) -> World:
    """Reads a world file. With `prepare`, its concave meshes are split now, which may take a while
    the first time, and not when a simulation starts."""
    try:
        world = build_world(validate(WorldFile, read_yaml(path), path), seed, path.parent)
        for name, body in world.bodies.items() if prepare else ():
            with blaming("objects", body.entry.model or name):
                _ = body.model and body.model.solids
    except LayoutError as error:
        raise UsageError(f"{path}: {error}") from error
    return world


def build_world(file: WorldFile, seed: int, folder: Path = Path()) -> World:
    """Names and lays out all that is in a file, whose paths are relative to `folder`."""
    if file.cupboard:
        _check_unique("cupboard.compartments", [entry.name for entry in file.compartments])
    _check_unique("objects", [entry.name for entry in file.objects])
    cell = ON_A_BOOM if file.home else lay_out_cell(file.cupboard, file.reach)
    imports = read_imports(file, folder, cell)
    file, bodies = imports.file, bodies_of(imports)
    obstacles = [
        Solid(pose, bodies[at].item.size, f"the {bodies[at].item.name}")
        for at, pose in imports.poses.items()
    ]
    obstacles += imports.scene.obstacles if imports.scene else ()
    cell = _furnished(imports, cell, bodies, obstacles)
    home, rng = lay_out_home(file.home) if file.home else None, random.Random(seed)

    holders = {*(own.item.name for own in bodies), *(own.name for own in cell.drawers)}
    holders -= {entry.name for entry in file.compartments}
    loose = {
        at: entry
        for at, entry in enumerate(file.objects)
        if not (entry.on or entry.inside in holders or at in imports.poses)
    }
    if home and file.home:
        items = furnish(home, cell, loose, [own.item for own in bodies], rng)
        bodies = [replace(body, item=item) for body, item in zip(bodies, items, strict=True)]
        start = file.home.start or home.rooms[0].name
        scene = Scene((), compartments_in_map(home, cell), home.outline(), start)
    else:
        for at, spot in lay_out_objects(loose, cell, rng, obstacles).items():
            bodies[at] = bodies[at].put(*spot)
        drawers = (drawer_parts(drawer, cell.table_z).inside for drawer in cell.drawers)
        states = tuple(sorted(f"{drawer.name} {CLOSED}" for drawer in cell.drawers))
        scene = Scene((), (*cell.spaces(), *drawers), states=states)
    for at, pose in imports.poses.items():
        bodies[at] = bodies[at].put(pose, place_of(bodies[at], bodies, TABLE))
    _check_containers(bodies, scene)
    bodies = stacked(bodies, cell)

    spaces = (*scene.compartments, *(own.inside() for own in bodies if own.holds_things))
    scene = replace(scene, objects=tuple(own.item for own in bodies), compartments=spaces)
    goal = goal_of(file, scene)
    subjects = {name for condition in goal for name in condition.choices}
    listed = [own for own in bodies if not own.is_only_a_place or own.item.name in subjects]
    scene = replace(scene, objects=tuple(own.item for own in listed))
    cell = cell.model_copy(update={"labels": _labels(listed if home else bodies, bool(home))})
    unlisted = tuple(own for own in bodies if not scene.find(own.item.name))
    return World(file, seed, cell, scene, goal, home, tuple(listed), unlisted, imports.scene)


def _furnished(
    imports: Imports, cell: Workcell, bodies: Sequence[Body], obstacles: Sequence[Solid]
) -> Workcell:
    """Returns the workcell with the world's camera, its scene's table and its drawers."""
    file, tolerance = imports.file, cell.tolerance + math.hypot(*imports.file.camera.hidden.offset)
    cell = cell.model_copy(update={"tolerance": min(tolerance, 0.012)})
    if file.camera.mount == "wrist":
        from rtp_ros.robot.description import TOOL

        from_tf = {"camera_link": TOOL, "camera_position": None, "camera_orientation": None}
        cell = cell.model_copy(update=from_tf)
    if imports.scene:
        with blaming("scene", file.scene):
            cell = imports.scene.cropped(cell)
        check_cupboard(cell, obstacles)
    names = [*(own.item.name for own in bodies), *(own.name for own in file.compartments)]
    for at, entry in enumerate(file.furniture):
        if entry.name in names:
            raise LayoutError(f"furniture[{at}].name: {entry.name!r} is used twice")
        names.append(entry.name)
    given = [
        Solid(Pose(*spot[:2], cell.table_z, spot[2]), own.item.size, f"the {own.item.name}")
        for own in bodies
        if (spot := own.entry.at)
    ]
    return cell.model_copy(
        update={"drawers": lay_out_drawers(file.furniture, cell, obstacles, given)}
    )


def _labels(bodies: Sequence[Body], in_a_home: bool) -> tuple[Label, ...]:
    """Returns the look of each object that perception would not name so by itself."""
    looks = [f"{own.entry.colour} {own.entry.shape}" for own in bodies]
    labels = []
    for body, look in zip(bodies, looks, strict=True):
        item, entry, shape = body.item, body.entry, body.item.shape
        if body.holds_things and not in_a_home:
            shape = entry.shape if entry.is_container else "bowl"
        if entry.name or looks.count(look) > 1 or entry.shape != entry.outline or in_a_home:
            size = tuple(max(side, 0.01) for side in item.size)
            labels.append(Label(name=item.name, colour=item.colour, shape=shape, size=size))
    return tuple(labels)


def _check_containers(bodies: Sequence[Body], scene: Scene) -> None:
    for at, body in enumerate(bodies):
        if body.entry.is_container and scene.compartment(body.item.place):
            raise LayoutError(f"objects[{at}]: a {body.entry.shape} cannot start in the cupboard")
        if body.holds_things and (body.item.name in scene.places or is_table(body.item.name)):
            raise LayoutError(f"objects[{at}].name: {body.item.name!r} names another place")


def _check_unique(key: str, names: list[str] | list[str | None]) -> None:
    for at, name in enumerate(names):
        if name and name in names[:at]:
            raise LayoutError(f"{key}[{at}].name: {name!r} is used twice")
