"""Seeded shelf worlds: twenty everyday things, in poor light, seen by a noisy, ill-set camera."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence

from rtp_ros.domains.tabletop.state.scene import COLOURS
from rtp_ros.sim.world import World, build_world
from rtp_ros.sim.world_file import WorldFile

THINGS = (
    ("mug", (0.060, 0.060, 0.065), 0.15), ("mug", (0.064, 0.064, 0.085), 0.22),
    ("mug", (0.066, 0.066, 0.095), 0.26), ("mug", (0.068, 0.068, 0.075), 0.24),
    ("mug", (0.062, 0.062, 0.105), 0.25),
    ("bottle", (0.045, 0.045, 0.125), 0.12), ("bottle", (0.052, 0.052, 0.150), 0.22),
    ("bottle", (0.058, 0.058, 0.165), 0.30), ("bottle", (0.062, 0.062, 0.180), 0.36),
    ("bottle", (0.066, 0.066, 0.195), 0.45),
    ("tin", (0.053, 0.053, 0.075), 0.16), ("tin", (0.053, 0.053, 0.135), 0.27),
    ("tin", (0.058, 0.058, 0.090), 0.22), ("tin", (0.066, 0.066, 0.100), 0.32),
    ("tin", (0.066, 0.066, 0.115), 0.35),
    ("carton", (0.038, 0.048, 0.125), 0.21), ("carton", (0.040, 0.063, 0.095), 0.22),
    ("carton", (0.050, 0.055, 0.140), 0.34), ("carton", (0.058, 0.072, 0.135), 0.45),
    ("carton", (0.060, 0.090, 0.170), 0.50),
)  # fmt: skip
"""Shape, size and mass. All are narrow enough for a hand that opens 80 mm."""
TOO_WIDE, OUT_OF_REACH = "wide tin", "far tin"
_A_SCENE = 5


def shelf_worlds(seed: int) -> list[World]:
    """Returns four scenes, over which the twenty things are dealt.

    Each also has three things on the shelf already, one that is too wide, and one out of reach.
    """
    rng = random.Random(f"shelf {seed}")
    dealt = rng.sample(THINGS, len(THINGS))
    return [
        build_world(_scene(rng, dealt[at : at + _A_SCENE]), rng.randrange(2**31))
        for at in range(0, len(dealt), _A_SCENE)
    ]


def _scene(rng: random.Random, things: Sequence[tuple[str, tuple[float, ...], float]]) -> WorldFile:
    def entry(thing: tuple[str, tuple[float, ...], float], **more: object) -> dict[str, object]:
        shape, size, mass = thing
        return {"colour": rng.choice(COLOURS), "shape": shape, "size": size, "mass": mass, **more}

    shelved = zip(
        rng.sample(THINGS, 3), ("left", "right", rng.choice(("left", "right"))), strict=True
    )
    side = rng.choice((-1, 1))
    objects = [
        *map(entry, things),
        *(entry(thing, inside=place) for thing, place in shelved),
        entry(("tin", (0.1, 0.1, 0.11), 0.8), name=TOO_WIDE),
        entry(("tin", (0.06, 0.06, 0.1), 0.3), name=OUT_OF_REACH, at=(0.79, 0.7 * side, 0)),
    ]
    error = [rng.gauss(0, 1) for _ in range(3)]
    hidden = {"offset": [0.005 * part / math.hypot(*error) for part in error], "depth_noise": 0.002}
    compartments = [{"name": name, "size": (0.45, 0.34, 0.24)} for name in ("right", "left")]
    return WorldFile.model_validate(
        {
            "format": 1,
            "camera": {"hidden": hidden},
            "room": {"textured_table": True, "uneven_light": True},
            "cupboard": {"opening": "front", "compartments": compartments},
            "objects": objects,
        }
    )
