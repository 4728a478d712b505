"""Varied worlds to pretrain in: easy, crowded and impossible ones, with no hidden property."""

from __future__ import annotations

import random
from dataclasses import replace

from rtp_ros.domains.tabletop.state.conditions import NOTHING, ROBOT, SEARCHED, Condition
from rtp_ros.domains.tabletop.state.scene import BOX, COLOURS, CUPBOARD, CYLINDER, TABLE, Scene
from rtp_ros.sim.generator import COMPARTMENT_NAMES, PRETRAINING_SEEDS, fitted_world, graded_objects
from rtp_ros.sim.household import FAMILIES, FITTING, draw_task
from rtp_ros.sim.layout import LayoutError
from rtp_ros.sim.wordings import Names
from rtp_ros.sim.world import World, build_world
from rtp_ros.sim.world_file import CompartmentEntry, CupboardEntry, ObjectEntry, WorldFile

_NAMES = (
    *COMPARTMENT_NAMES, "small", "large", "long", "wide", "narrow", "square", "tiny", "big",
    "left", "right", "middle", "top", "bottom", "corner", "front", "back", "deep", "a", "b",
    "bin 1",
)  # fmt: skip
_THINGS = ("mug", "tea tin", "jar", "carton", "bottle", "sponge", "battery", "soap")
_IN_A_HOME = Names(
    kinds=(
        *_THINGS, "milk", "salt", "flour", "glue", "candle", "torch", "shampoo", "honey", "pasta",
        "olive oil", "baked beans", "chalk", "wallet", "medicine", "nutmeg", "shoe polish", "lard",
    ),
    rooms=(
        "kitchen", "hall", "study", "living room", "garage", "attic", "bedroom", "cellar", "porch",
        "workshop", "guest room", "den", "lobby", "studio",
    ),
    containers=(
        "basket", "crate", "bin", "tray", "tub", "bowl", "bucket", "chest", "dish", "rack", "case",
        "drawer", "toy chest", "sack",
    ),
)  # fmt: skip


def pretraining_world(rng: random.Random) -> World:
    """Draws a table-top world: either objects that are graded to fit, or an assortment."""
    while True:
        if rng.random() < 0.35:
            file = fitted_world(rng, graded_objects(rng, rng.randint(3, 8)))
        else:
            file = _assorted_world(rng)
        try:
            return build_world(file, rng.choice(PRETRAINING_SEEDS))
        except LayoutError:
            continue


def pretraining_home(rng: random.Random) -> World:
    """Draws a home with the goal of a task family, and at times an extra condition."""
    family, long = rng.choice((FITTING, *FAMILIES)), rng.random() < 0.25
    seed = rng.choice(PRETRAINING_SEEDS)
    world = draw_task(family, _IN_A_HOME, rng, seed, long, surprises=False).world
    scene, (first, *_) = world.scene, world.goal
    extras = (
        [SEARCHED],
        [Condition(ROBOT, rng.choice(scene.rooms).name)],
        [Condition(scene.objects[-1].name, rng.choice(scene.tables))],
        [Condition("stamps", rng.choice(scene.tables), fallbacks=(NOTHING,))],
        [Condition(scene.objects[-1].name, rng.choice(scene.tables), after=(first.subject,))],
    )
    return replace(world, goal=(*world.goal, *(rng.choice(extras) if rng.random() < 0.4 else ())))


def random_goal(rng: random.Random, scene: Scene) -> tuple[Condition, ...]:
    """Draws a goal: either everything in the cupboard, or a mix of conditions on the objects."""
    if rng.random() < 0.55:
        return tuple(Condition(item.name, CUPBOARD) for item in scene.objects)
    goal, unclaimed = [], list(scene.compartments)
    for item in scene.objects:
        fitting = [space for space in unclaimed if space.clearance(item.size) > 0.002]
        kind = rng.choice(("anywhere", "anywhere", "there", "there", "not there", "table", "none"))
        if kind in ("anywhere", "not there"):
            goal.append(Condition(item.name, CUPBOARD))
        if kind == "table":
            goal.append(Condition(item.name, TABLE))
        if kind.endswith("there") and fitting:
            space = rng.choice(fitting)
            unclaimed.remove(space)
            goal.append(Condition(item.name, space.name, negated=kind == "not there"))
    return tuple(goal)


def _assorted_world(rng: random.Random) -> WorldFile:
    objects = [_any_object(rng, name) for name in rng.sample(_THINGS, rng.randint(2, 7))]
    compartments = []
    for index, name in enumerate(rng.sample(_NAMES, rng.randint(3, 8))):
        sides = [rng.uniform(0.045, 0.11), rng.uniform(0.05, 0.16)]
        if index < len(objects) and rng.random() < 0.7:
            sides = [side + rng.uniform(0.002, 0.035) for side in objects[index].size[:2]]
        compartments.append(CompartmentEntry(name=name, size=(*sides, rng.uniform(0.03, 0.06))))
    return WorldFile(format=1, cupboard=CupboardEntry(compartments=compartments), objects=objects)


def _any_object(rng: random.Random, name: str) -> ObjectEntry:
    shape, width = rng.choice((BOX, CYLINDER)), rng.triangular(0.02, 0.09, 0.04)
    length = width if shape == CYLINDER else rng.uniform(width, 0.12)
    return ObjectEntry(
        name=name if rng.random() < 0.1 else None,
        colour=rng.choice(COLOURS),
        shape=shape,
        size=(width, length, rng.uniform(0.04, 0.12)),
        mass=min(0.03 + rng.expovariate(1 / 0.25), 2.0),
    )
