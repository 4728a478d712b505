"""Seeded homes, each with a task of one of four families."""

from __future__ import annotations

import functools
import itertools
import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rtp_ros.domains.tabletop.state.actions import Go
from rtp_ros.domains.tabletop.state.goals import allows, settled
from rtp_ros.domains.tabletop.state.routes import Routes
from rtp_ros.domains.tabletop.state.scene import (
    COLOURS,
    COUNTER,
    CUPBOARD,
    FEASIBLE_CLEARANCE_M,
    TABLE,
    Scene,
)
from rtp_ros.sim.generator import around, graded_objects
from rtp_ros.sim.layout import LayoutError
from rtp_ros.sim.wordings import Names, Request, wordings_for
from rtp_ros.sim.world import World, build_world
from rtp_ros.sim.world_file import ObjectEntry, WorldFile

FAMILIES = FITTING, SELECTION, PREPARATION, HYBRID = "fitting", "selection", "preparation", "hybrid"
LONG_STEPS = range(30, 51)

_CELLS = list(itertools.product(range(3), range(2)))
_SIDES_M = (3.0, 3.8)
_MOVED, _MOVED_IF_LONG, _BYSTANDERS, _MOST_CONTAINERS_A_ROOM = 3, 7, 2, 3
_CHAIR, _SLIPPERY, _SPARE, _COVERED, _ABSENT = 0.6, 1 / 3, 0.6, 0.5, 0.5
"""The chance of each. A chair needs a way round, and only the spare container can have a lid."""


@dataclass(frozen=True)
class HouseholdTask:
    """A home with a goal, what was asked for, and the fewest steps that would do it."""

    world: World
    requests: list[Request]
    fewest_steps: int

    @property
    def step_budget(self) -> int:
        """1.5 times the fewest steps, and two for a look into each other room."""
        return math.ceil(1.5 * self.fewest_steps) + 2 * (len(self.world.scene.rooms) - 1)


def household_task(family: str, seed: int, long: bool = False) -> HouseholdTask:
    """Returns the seed's task of one family, with an instruction in everyday words."""
    wordings = wordings_for(seed)
    rng = random.Random(f"household {family} {seed} {long}")
    task = draw_task(family, wordings, rng, seed, long)
    file = task.world.file.model_copy(update={"instruction": wordings.say(task.requests, rng)})
    return HouseholdTask(build_world(file, seed), task.requests, task.fewest_steps)


def draw_task(
    family: str, names: Names, rng: random.Random, seed: int, long: bool, surprises: bool = True
) -> HouseholdTask:
    """Draws a home and a task of one family. Its world has a goal, but no instruction."""
    while True:
        home = draw_home(names, 5 if long else rng.randint(3, 5), rng, surprises)
        kinds = rng.sample(names.kinds, _MOVED_IF_LONG + _BYSTANDERS + 2)
        room = rng.choice(home["rooms"])
        bystanders, kinds = kinds[:_BYSTANDERS], kinds[_BYSTANDERS:]
        requests = _requests(family, kinds, f"{room['name']} {room['surface']}", rng, long)
        goal = [condition for request in requests for condition in request.conditions()]
        present = [name for condition in goal for name in _present(condition.choices, rng)]
        objects = _objects([*present, *bystanders], rng)
        if surprises and rng.random() < _SLIPPERY:
            rng.choice(objects[: len(present)])["hidden"] = {"slippery": True}
        _add_containers(
            home, objects[: len(goal)] if family == FITTING else [], names, rng, surprises
        )
        for entry in objects:  # nothing starts where it is wanted
            others = [r["name"] for r in home["rooms"] if r is not room or family == FITTING]
            entry["room"] = rng.choice(others)
        file = {"format": 1, "home": home, "objects": objects, "goal": list(map(str, goal))}
        try:
            world = build_world(WorldFile.model_validate(file), seed)
        except LayoutError:
            continue
        if (steps := fewest_steps(world)) in LONG_STEPS or not long:
            return HouseholdTask(world, requests, steps)


def fewest_steps(world: World) -> int:
    """Returns the fewest steps for a robot that knows where everything is, and what is hidden."""
    start = world.scene
    scene = Scene(start.objects, start.compartments, start.rooms, searched=tuple(start.unsearched))
    goal = {c.subject: c for c in settled(world.goal, scene)}
    trips = [Go(door, room.name) for room in scene.rooms for door in room.doors]
    routes = Routes(scene, list(filter(world.dooms, trips)))
    doors = {room.name: routes.distances([room.name]) for room in scene.rooms}
    covered = {entry.name for entry in world.file.compartments if entry.hidden.covered}
    items = [item for item in scene.objects if item.name in goal]
    places = {
        item.name: [
            place
            for place in scene.places
            if allows([goal[item.name]], item.name, place) and place not in covered
            if not (s := scene.compartment(place)) or s.clearance(item.size) >= FEASIBLE_CLEARANCE_M
        ]
        for item in items
    }

    @functools.cache
    def steps_left(room: str, left: frozenset[str], taken: frozenset[str]) -> float:
        costs = []
        for item in (o for o in items if o.name in left and left.isdisjoint(goal[o.name].after)):
            for place in set(places[item.name]) - taken:
                end, fills = scene.room_of(place), {place} - set(scene.tables)
                fetching = doors[room][item.room] + doors[item.room][end] + 2
                costs.append(fetching + steps_left(end, left - {item.name}, taken | fills))
        return min(costs, default=math.inf if left else 0)

    return int(steps_left(start.here, frozenset(goal), frozenset()))


def _requests(
    family: str, kinds: list[str], table: str, rng: random.Random, long: bool
) -> list[Request]:
    count = _MOVED_IF_LONG if long else _MOVED
    if family == FITTING:
        return [Request("stow", kinds[:count], CUPBOARD)]
    if family == PREPARATION:
        form = "in_order" if long else rng.choice(("in_order", "three_steps"))
        return [Request(form, kinds[:count], table)]
    forms = ("choose2", "choose3") if family == SELECTION else ("choice_then", "then_choice")
    form = rng.choice(forms)
    first = Request(form, kinds[: 2 if form == "choose2" else 3], table)
    more = kinds[3:][: count - len(first.conditions())]
    return [first, Request("bring", more, table)] if long else [first]


def _present(choices: Sequence[str], rng: random.Random) -> Sequence[str]:
    while len(choices) > 1 and rng.random() < _ABSENT:
        choices = choices[1:]
    return choices


def _objects(kinds: list[str], rng: random.Random) -> list[dict[str, Any]]:
    """Returns an entry for each kind, with a colour of its own for the labels to tell it by."""

    def shaped(entry: ObjectEntry) -> str:
        may_be_carton = entry.shape == "box" and min(entry.size) >= 0.04
        return "carton" if may_be_carton and rng.random() < 0.5 else entry.shape

    entries = zip(
        graded_objects(rng, len(kinds)), kinds, rng.sample(COLOURS, len(kinds)), strict=True
    )
    return [
        {"name": kind, "colour": colour, "shape": shaped(e), "size": e.size, "mass": e.mass}
        for e, kind, colour in entries
    ]


def _add_containers(
    home: dict[str, Any],
    stowed: list[dict[str, Any]],
    names: Names,
    rng: random.Random,
    surprises: bool,
) -> None:
    """Adds a container that fits each object, one too small for any, and perhaps a large spare."""
    sides = [[around(side, rng) for side in entry["size"][:2]] for entry in stowed]
    containers: list[dict[str, Any]] = [{"size": (*pair, 0.05)} for pair in (*sides, (0.03, 0.03))]
    if rng.random() < _SPARE:
        covered = surprises and rng.random() < _COVERED
        containers.append({"size": (0.09, 0.16, 0.05), "hidden": {"covered": covered}})
    rooms = rng.sample(home["rooms"] * _MOST_CONTAINERS_A_ROOM, len(containers))
    called = rng.sample(names.containers, len(containers))
    for room, container, name in zip(rooms, containers, called, strict=True):
        room["containers"].append({"name": name, **container})


def draw_home(names: Names, count: int, rng: random.Random, surprises: bool) -> dict[str, Any]:
    """Draws a home whose rooms are cells of a 3 x 2 grid, with a door in every shared wall."""
    while True:
        cells = rng.sample(_CELLS, count)
        pairs = [pair for pair in itertools.combinations(cells, 2) if math.dist(*pair) == 1]
        if _joins(pairs, cells):
            break
    xs, ys = (
        [0, *itertools.accumulate(round(rng.uniform(*_SIDES_M), 1) for _ in range(parts))]
        for parts in (3, 2)
    )
    called = dict(zip(cells, rng.sample(names.rooms, count), strict=True))
    on_a_ring = [pair for pair in pairs if _joins([p for p in pairs if p != pair], cells)]
    shut = rng.choice(on_a_ring) if on_a_ring and surprises and rng.random() < _CHAIR else None
    rooms = [
        {"name": name, "x": xs[i : i + 2], "y": ys[j : j + 2], "containers": []}
        | {"surface": rng.choice((TABLE, COUNTER))}
        for (i, j), name in called.items()
    ]
    doors = [
        {"between": [called[cell] for cell in pair], "hidden": {"blocked": pair == shut}}
        for pair in pairs
    ]
    return {"rooms": rooms, "doors": doors}


def _joins(pairs: Sequence[Sequence[object]], cells: Sequence[object]) -> bool:
    reached = {cells[0]}
    for _ in cells:
        reached |= {cell for pair in pairs if reached.intersection(pair) for cell in pair}
    return len(reached) == len(cells)
