"""Homes in which one step does harm that shows much later, among many harmless steps like it."""

from __future__ import annotations

import random
from dataclasses import dataclass, replace
from typing import Any

from rtp_ros.domains.tabletop.state.actions import Action, Go, Place
from rtp_ros.domains.tabletop.state.scene import COLOURS
from rtp_ros.loop.outcomes import Cause
from rtp_ros.sim.household import draw_home
from rtp_ros.sim.layout import LayoutError
from rtp_ros.sim.wordings import wordings_for
from rtp_ros.sim.world import World, build_world
from rtp_ros.sim.world_file import WorldFile

KINDS = (Cause.BLOCKED_OTHER, Cause.UNDONE, Cause.WASTED)

_ROOMS, _STOWED, _FETCHED = 5, 10, 5
_CAN, _CAN_HOLDER = (0.045, 0.045, 0.08), (0.066, 0.066, 0.05)
_BAIT, _LONG_THING = (0.03, 0.07, 0.08), (0.03, 0.125, 0.07)
_LONG, _SQUARE = (0.05, 0.145, 0.05), (0.09, 0.09, 0.05)
"""The bait fits both, and the long one is the smaller. The long thing fits nothing else."""


@dataclass(frozen=True)
class Trap:
    """A world, and the action in it that will later prove to be a mistake."""

    world: World
    mistake: Action
    late: str
    """The thing whose finding shows it to have been a mistake."""

    def with_late_in(self, room: str) -> Trap:
        """Returns the trap with the `late` thing in a room. With no room, it is never found."""
        scene = self.world.scene
        table = next((one.table for one in scene.rooms if one.name == room), "")
        objects = tuple(
            replace(item, room=room, place=table) if item.name == self.late else item
            for item in scene.objects
        )
        return replace(self, world=replace(self.world, scene=replace(scene, objects=objects)))


def draw_trap(kind: Cause, seed: int, rng: random.Random) -> Trap:
    """Draws a home in which one step leads to this kind of blame."""
    while True:
        try:
            if trap := _draw(kind, seed, rng):
                return trap
        except LayoutError:
            continue


def _draw(kind: Cause, seed: int, rng: random.Random) -> Trap | None:
    names = wordings_for(seed)
    home = draw_home(names, _ROOMS, rng, surprises=False)
    rooms = {room["name"]: room for room in home["rooms"]}
    bait, late, *cans = rng.sample(names.kinds, 2 + _STOWED + _FETCHED)
    long, square, *holders = rng.sample(names.containers, 2 + _STOWED)
    first, second, *_ = used = rng.sample(list(rooms), _ROOMS)
    table = f"{second} {rooms[second]['surface']}"
    mistake: Action
    if kind == Cause.BLOCKED_OTHER:
        goal, mistake = [f"{bait} in cupboard", f"{late} in cupboard"], Place(bait, long)
        rooms[second]["containers"] += [
            {"name": long, "size": _LONG},
            {"name": square, "size": _SQUARE},
        ]
    elif kind == Cause.UNDONE:
        goal = [f"{late} on {table}", f"{bait} on {table} after {late}"]
        mistake = Place(bait, table)
    else:  # a dead end holds the second choice, and nothing else
        doors = [door["between"] for door in home["doors"] if first in door["between"]]
        if len(doors) > 1 or first == home["rooms"][0]["name"]:
            return None
        (origin,) = set(doors[0]) - {first}
        goal, mistake = [f"{late} else {bait} on {table}"], Go(first, origin)
        used.remove(first)

    for holder in holders:
        rooms[rng.choice(used)]["containers"].append({"name": holder, "size": _CAN_HOLDER})
    things = [(bait, _BAIT, first), (late, _LONG_THING, second)]
    things += ((can, _CAN, room) for can, room in zip(cans, used * len(cans), strict=False))
    objects: list[dict[str, Any]] = [
        {"name": name, "size": size, "room": room, "colour": rng.choice(COLOURS)}
        | {"shape": "cylinder" if size == _CAN else "box"}
        for name, size, room in things
    ]
    goal += (f"{can} in cupboard" for can in cans[:_STOWED])
    goal += (f"{can} on {table}" for can in cans[_STOWED:])
    file = WorldFile.model_validate({"format": 1, "home": home, "objects": objects, "goal": goal})
    return Trap(build_world(file, seed), mistake, late)
