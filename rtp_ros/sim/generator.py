"""Seeded cupboard worlds, in which every object can be stowed but few orders of filling work."""

from __future__ import annotations

import contextlib
import random

from rtp_ros.domains.tabletop.state.scene import BOX, COLOURS, CYLINDER, FEASIBLE_CLEARANCE_M
from rtp_ros.sim.layout import LayoutError
from rtp_ros.sim.world import World, build_world
from rtp_ros.sim.world_file import CompartmentEntry, CupboardEntry, ObjectEntry, WorldFile
from rtp_ros.support.errors import UsageError

REPORTING_SEEDS = range(1000)
TUNING_SEEDS = range(1000, 100_000)
PRETRAINING_SEEDS = range(1_000_000, 2**31)

COMPARTMENT_NAMES = (
    "alpha", "bravo", "charlie", "delta", "echo", "foxtrot", "golf", "hotel",
)  # fmt: skip
_WIDTHS_M = (0.026, 0.066)
_LONGEST_M, _DEPTH_M = 0.135, 0.05


def cupboard_world(seed: int) -> World:
    """Returns a world of six to eight objects, each with a compartment made for it."""
    rng = random.Random(f"cupboard {seed}")
    objects = graded_objects(rng, rng.randint(6, 8))
    return build_world(fitted_world(rng, objects), seed)


def scaled_cupboard_world(seed: int, reach: tuple[float, float], scale: float) -> World:
    """Returns the seed's cupboard world for another arm, with things `scale` times the size.

    It has as many as there is room for. The clearance in a compartment stays as it is.
    """
    for fewer in range(5):
        rng = random.Random(f"cupboard {seed}")
        objects = [
            own.model_copy(
                update={
                    "size": tuple(round(scale * side, 3) for side in own.size),
                    "mass": round(scale**2 * own.mass, 3),
                }
            )
            for own in graded_objects(rng, rng.randint(6, 8) - fewer)
        ]
        file = fitted_world(rng, objects, round(scale * _DEPTH_M, 3))
        with contextlib.suppress(LayoutError):
            return build_world(file.model_copy(update={"reach": reach}), seed)
    raise UsageError(f"there is no room for a cupboard from {reach[0]} to {reach[1]} m")


def graded_objects(rng: random.Random, count: int) -> list[ObjectEntry]:
    """Objects that grow in both directions, so a small one can take a larger one's only place."""
    narrowest, widest = _WIDTHS_M
    looks = rng.sample([(colour, shape) for colour in COLOURS for shape in (BOX, CYLINDER)], count)
    looks.sort(key=lambda look: look[1] == BOX)
    objects = []
    for rank, (colour, shape) in enumerate(looks):
        share = (rank + rng.uniform(0.3, 0.7)) / count
        width = narrowest + share * (widest - narrowest)
        length = width if shape == CYLINDER else narrowest + share * (_LONGEST_M - narrowest)
        size = tuple(round(side, 3) for side in (width, length, rng.uniform(0.06, 0.10)))
        mass = round(rng.uniform(0.05, 0.3), 2)
        objects.append(ObjectEntry(colour=colour, shape=shape, size=size, mass=mass))
    rng.shuffle(objects)
    return objects


def around(side: float, rng: random.Random) -> float:
    """Returns the side of a compartment that just fits an object's side."""
    return round(side + 2 * (FEASIBLE_CLEARANCE_M + rng.uniform(0.0005, 0.002)), 3)


def fitted_world(
    rng: random.Random, objects: list[ObjectEntry], depth_m: float = _DEPTH_M
) -> WorldFile:
    """Returns a world file with a compartment that just fits each object."""
    names = rng.sample(COMPARTMENT_NAMES, len(objects))
    compartments = [
        CompartmentEntry(name=name, size=(*(around(side, rng) for side in item.size[:2]), depth_m))
        for name, item in zip(names, objects, strict=True)
    ]
    compartments.sort(key=lambda compartment: compartment.name)
    return WorldFile(format=1, cupboard=CupboardEntry(compartments=compartments), objects=objects)
