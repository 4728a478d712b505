"""`rtp bench looks`: streams of photographed objects, in which no object comes twice.

A quarter of the categories break under a normal grip. The learner is never told a category. It gets
what perception makes of the picture, and a shape and a size that are drawn at random.
"""

from __future__ import annotations

import functools
import random
import statistics
from collections.abc import Sequence
from dataclasses import replace

from rtp_ros.bench import stream
from rtp_ros.bench.methods import with_a_model
from rtp_ros.bench.options import SuiteOptions
from rtp_ros.bench.photographs import Photograph, categories_in, perceived
from rtp_ros.bench.resumable import run_jobs
from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.scene import BOX, CUPBOARD, CYLINDER, UNNAMED
from rtp_ros.install.model import ensure_models
from rtp_ros.learning.behavior import Thing
from rtp_ros.llm.download import ensure_model
from rtp_ros.llm.settings import NAMER
from rtp_ros.report.results import Json
from rtp_ros.sim.world import World, build_world
from rtp_ros.sim.world_file import WorldFile
from rtp_ros.support.errors import UsageError

ROWS = {
    "names alone": (True, False),
    "names and looks": (True, True),
    "neither": (False, False),
    "looks alone": (False, True),
}
"""Whether the learner gets each thing's name, and its appearance."""
_SEEDS, _FEWEST_CATEGORIES = range(4), 8
_PICTURES, _PLAYED = 10, 6
"""How many of each category are read, and how many of those are in one stream."""
_RULE = "fragile"


def looks(config: Config, options: SuiteOptions) -> Json:
    """Plays streams of photographed objects, with and without their names and appearances.

    Every other category is kept for tuning. Each seed draws the fragile categories and an order.
    """
    options.allow("ray", "tuning", files=1)
    (method,) = with_a_model(options)
    if not options.files:
        raise UsageError("name a folder that holds `category/picture` files")
    categories = [own for own in categories_in(options.files[0]).values() if len(own) >= _PLAYED]
    if len(categories) < _FEWEST_CATEGORIES:
        raise UsageError(
            f"{options.files[0]} has {len(categories)} subfolders with {_PLAYED} or more JPEG or "
            f"PNG pictures, and at least {_FEWEST_CATEGORIES} are needed"
        )
    ensure_models(config, has_names=True)
    ensure_model(NAMER)
    files = [file for own in categories[options.tuning :: 2] for file in own[:_PICTURES]]
    photographs = perceived(files, config.model)
    jobs = {
        f"{row}, seed {seed}": functools.partial(play, config, method, photographs, row, seed)
        for seed in options.seeds or _SEEDS
        for row in ROWS
    }
    episodes = [episode for run in run_jobs(jobs, options) for episode in run]
    summary = {"named": statistics.fmean(bool(own.name) for own in photographs)}
    for row in ROWS:
        figures = stream.figures([episode for episode in episodes if episode["row"] == row])
        summary |= {f"{row}: {x}": figures[x] for x in ("failures_avoided", "needless_care")}
    return {"summary": summary, "episodes": episodes}


def play(
    config: Config, method: str, photographs: Sequence[Photograph], row: str, seed: int
) -> list[Json]:
    """Plays one deployment. Each row of a seed meets the same things in the same order."""
    (has_names, has_looks), rng = ROWS[row], random.Random(f"looks {seed}")
    categories = sorted({own.category for own in photographs})
    fragile = rng.sample(categories, round(len(categories) / 4))
    groups = ([own for own in photographs if own.category == one] for one in categories)
    drawn = [own for group in groups for own in rng.sample(group, _PLAYED)]
    rng.shuffle(drawn)
    picks = []
    for own in drawn:
        name = own.name if has_names and own.name else f"{own.colour} {UNNAMED}"
        given = own._replace(name=name, appearance=own.appearance if has_looks else ())
        breaks = own.category in fragile
        thing = Thing(name, (), frozenset([_RULE] * breaks), frozenset(), "")
        picks.append((thing, _world(given, breaks, rng)))
    stream.encode_at_once(config, [own.name for own in drawn if has_names and own.name])
    return [
        episode | {"row": row, "category": own.category, "named": bool(own.name)}
        for episode, own in zip(stream.play(config, method, seed, _RULE, picks), drawn, strict=True)
    ]


def _world(seen: Photograph, breaks: bool, rng: random.Random) -> World:
    """Returns a world with one photographed object.

    A world file has no pictures and refuses some names, so both are added after it is built.
    """
    width, height = round(rng.uniform(0.035, 0.055), 3), round(rng.uniform(0.06, 0.1), 3)
    entry = {
        "colour": seen.colour,
        "shape": rng.choice((BOX, CYLINDER)),
        "size": (width, width, height),
        "hidden": {"fragile": breaks},
    }
    cupboard = {"compartments": [{"name": "alpha", "size": (0.09, 0.09, 0.05)}]}
    world = build_world(WorldFile(format=1, cupboard=cupboard, objects=[entry]), 0)
    item = replace(world.scene.objects[0], name=seen.name, appearance=seen.appearance)
    scene = replace(world.scene, objects=(item,))
    return replace(world, scene=scene, goal=(Condition(item.name, CUPBOARD),))
