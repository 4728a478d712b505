"""Varied worlds to pretrain in: easy, crowded and impossible ones, with no hidden property."""

from __future__ import annotations

import random

from rtp_ros.core.conditions import Condition
from rtp_ros.core.scene import BOX, COLOURS, CUPBOARD, CYLINDER, TABLE, Scene
from rtp_ros.sim.generator import COMPARTMENT_NAMES, PRETRAINING_SEEDS, fitted_world, graded_objects
from rtp_ros.sim.layout import LayoutError
from rtp_ros.sim.world import World, build_world
from rtp_ros.sim.world_file import CompartmentEntry, CupboardEntry, ObjectEntry, WorldFile

_NAMES = (
    *COMPARTMENT_NAMES, "small", "large", "long", "wide", "narrow", "square", "tiny", "big",
    "left", "right", "middle", "top", "bottom", "corner", "front", "back", "deep", "a", "b",
    "bin 1",
)  # fmt: skip
_THINGS = ("mug", "tea tin", "jar", "carton", "bottle", "sponge", "battery", "soap")


def pretraining_world(rng: random.Random) -> World:
    while True:
        if rng.random() < 0.35:
            file = fitted_world(rng, graded_objects(rng, rng.randint(3, 8)))
        else:
            file = _assorted_world(rng)
        try:
            return build_world(file, rng.choice(PRETRAINING_SEEDS))
        except LayoutError:
            continue


def random_goal(rng: random.Random, scene: Scene) -> tuple[Condition, ...]:
    if rng.random() < 0.55:
        return tuple(Condition(item.name, CUPBOARD) for item in scene.objects)
    goal, unclaimed = [], list(scene.compartments)
    for item in scene.objects:
        fitting = [space for space in unclaimed if space.clearance(item.size) > 0.002]
        wish = rng.choice(("anywhere", "anywhere", "there", "there", "not there", "table", "none"))
        if wish in ("anywhere", "not there"):
            goal.append(Condition(item.name, CUPBOARD))
        if wish == "table":
            goal.append(Condition(item.name, TABLE))
        if wish.endswith("there") and fitting:
            space = rng.choice(fitting)
            unclaimed.remove(space)
            goal.append(Condition(item.name, space.name, negated=wish == "not there"))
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
