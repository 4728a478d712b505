"""One seeded home with three hidden rules, and a stream of tasks in it.

Things of one kind slip at once unless they are gripped firmly. Things of another crack unless they
are gripped gently, which shows only when they are put down. One container is always covered.
"""

from __future__ import annotations

import itertools
import random
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rtp_ros.domains.tabletop.state.scene import BOX
from rtp_ros.sim.generator import around, graded_objects
from rtp_ros.sim.household import HouseholdTask, draw_home, fewest_steps
from rtp_ros.sim.layout import LayoutError
from rtp_ros.sim.wordings import Names, wordings_for
from rtp_ros.sim.world import build_world
from rtp_ros.sim.world_file import ObjectEntry, WorldFile

TASKS = 12
RULES = tuple(itertools.product(("cookable", "heavy"), ("breakable", "deformable")))
"""The property of what slips, and that of what cracks. Seeds take these pairs in turn."""

_ROOMS, _SIZES, _MOST_CONTAINERS_A_ROOM, _CONTAINER_DEPTH_M = 3, 3, 2, 0.05
_OF_EACH_SIZE = {"slippery": 3, "brittle": 3, "": 6}
"""How many things the home has with each hidden property, and with none. With so many, about half
of those in the second half's tasks have been met before."""


@dataclass(frozen=True)
class RepeatedHome:
    """A deployment. Each task is to put away a small, a middling and a large thing."""

    slips: str
    cracks: str
    covered: str
    tasks: tuple[HouseholdTask, ...]


def repeated_home(properties: Mapping[str, Collection[str]], seed: int) -> RepeatedHome:
    """Draws a deployment. `properties` has the names to draw from, each with its properties."""
    rng, names = random.Random(f"repeated home {seed}"), wordings_for(seed)
    slips, cracks = RULES[seed % len(RULES)]
    by_size = _draw_things(_names_by_rule(properties, slips, cracks, names), rng)
    while True:
        home = draw_home(names, _ROOMS, rng, surprises=False)
        covered = _add_containers(home, by_size, names, rng)
        try:
            tasks = tuple(_draw_task(home, by_size, rng, seed) for _ in range(TASKS))
        except LayoutError:
            continue
        return RepeatedHome(slips, cracks, covered, tasks)


def _names_by_rule(
    properties: Mapping[str, Collection[str]], slips: str, cracks: str, names: Names
) -> dict[str, list[str]]:
    """Sorts the names by their hidden property. No grip could hold a thing that had both."""
    hidden = {(True, False): "slippery", (False, True): "brittle", (False, False): ""}
    by_rule: dict[str, list[str]] = {rule: [] for rule in _OF_EACH_SIZE}
    for name, own in sorted(properties.items()):
        rule = hidden.get((slips in own, cracks in own))
        if rule is not None and name not in (*names.rooms, *names.containers) and _is_valid(name):
            by_rule[rule].append(name)
    return by_rule


def _is_valid(name: str) -> bool:
    """Returns whether a world's file would take it as an object's name."""
    try:
        ObjectEntry(name=name, colour="red", shape=BOX, size=(0.04, 0.04, 0.08))
    except ValueError:
        return False
    return True


def _draw_things(
    by_rule: Mapping[str, Sequence[str]], rng: random.Random
) -> list[list[dict[str, Any]]]:
    """Returns the home's things of each size. Their looks say nothing of any rule."""
    by_size: list[list[dict[str, Any]]] = [[] for _ in range(_SIZES)]
    for rule, count in _OF_EACH_SIZE.items():
        names = rng.sample(by_rule[rule], count * _SIZES)
        for _ in range(count):
            looks = sorted(graded_objects(rng, _SIZES), key=lambda entry: entry.size)
            for things, look in zip(by_size, looks, strict=True):
                own = {"name": names.pop(), "hidden": {rule: True} if rule else {}}
                things.append(look.model_dump() | own)
    return by_size


def _add_containers(
    home: dict[str, Any],
    by_size: Sequence[Sequence[dict[str, Any]]],
    names: Names,
    rng: random.Random,
) -> str:
    """Adds one for each size, and a covered twin of one of them. Returns the twin's name."""
    sizes = [
        (
            *(around(max(t["size"][axis] for t in things), rng) for axis in (0, 1)),
            _CONTAINER_DEPTH_M,
        )
        for things in by_size
    ]
    containers = [{"size": size, "hidden": {"covered": False}} for size in sizes]
    containers.append({"size": rng.choice(sizes), "hidden": {"covered": True}})
    called = rng.sample(names.containers, len(containers))
    rooms = rng.sample(home["rooms"] * _MOST_CONTAINERS_A_ROOM, len(containers))
    # They are listed by name, so that the order of a room's list does not give the covered one
    # away.
    for at in sorted(range(len(containers)), key=called.__getitem__):
        rooms[at]["containers"].append({"name": called[at], **containers[at]})
    return called[-1]


def _draw_task(
    home: dict[str, Any], by_size: Sequence[Sequence[dict[str, Any]]], rng: random.Random, seed: int
) -> HouseholdTask:
    """Draws a task in the home. A thing that broke in an earlier one is whole again."""
    objects = [
        rng.choice(things) | {"room": rng.choice(home["rooms"])["name"]} for things in by_size
    ]
    rng.shuffle(objects)
    file = WorldFile.model_validate({"format": 1, "home": home, "objects": objects})
    world = build_world(file, seed)
    return HouseholdTask(world, [], fewest_steps(world))
