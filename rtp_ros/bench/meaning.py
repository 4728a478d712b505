"""`rtp bench meaning`: streams of BEHAVIOR-1K's objects, in which no name comes twice.

One published property decides which things break under a normal grip. A gentle grip always works,
and so teaches nothing. Each thing has its listed size, and a colour and a shape at random.
"""

from __future__ import annotations

import functools
import random
from collections.abc import Sequence
from dataclasses import replace

from rtp_ros.bench import stream
from rtp_ros.bench.by_method import by_method
from rtp_ros.bench.methods import METHODS, with_a_model
from rtp_ros.bench.options import SuiteOptions
from rtp_ros.bench.resumable import run_jobs
from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.state.scene import BOX, COLOURS, CYLINDER, Size
from rtp_ros.install.model import ensure_models
from rtp_ros.install.system import ensure_rendering
from rtp_ros.learning import behavior
from rtp_ros.report.results import Json
from rtp_ros.sim.world import World, build_world
from rtp_ros.sim.world_file import ObjectEntry, WorldFile

_NAMES, _SEEDS, _PHYSICS_SEEDS = 150, range(12), range(6, 12)
_SCENES, _A_SCENE = 8, 4
"""With physics. Half of each scene's things have the property, or too few would fail to tell."""


def meaning(config: Config, options: SuiteOptions) -> Json:
    """Plays a deployment for each method and seed.

    A seed sets the property and the names' order.
    """
    options.allow("ray", "tuning", "physics", methods=len(METHODS))
    methods = with_a_model(options)
    ensure_models(config, has_names=True)
    behavior.things()
    if options.physics:
        ensure_rendering()
    fold = "tune" if options.tuning else "report"
    seeds = options.seeds or (_PHYSICS_SEEDS if options.physics else _SEEDS)
    jobs = {
        f"{method}, seed {seed}": (
            functools.partial(_with_physics, config, method, fold, seed, options.films(seed, seeds))
            if options.physics
            else functools.partial(_stream, config, method, fold, seed)
        )
        for seed in seeds
        for method in methods
    }
    return by_method(run_jobs(jobs, options), stream.figures)


def _stream(config: Config, method: str, fold: str, seed: int) -> list[Json]:
    rule, things = _drawn(fold, seed)
    picks = [
        (thing, _at_its_own_size(_world([thing], rule, seed), Size(*thing.size_m)))
        for thing in things[:_NAMES]
    ]
    stream.encode_at_once(config, [thing.name for thing, _ in picks])
    return stream.play(config, method, seed, rule, picks)


def _with_physics(
    config: Config, method: str, fold: str, seed: int, film: bool = False
) -> list[Json]:
    """The things are drawn as boxes and cylinders that fit the hand, and are known by labels."""
    from rtp_ros.bench.episodes import run_deployment

    rule, things = _drawn(fold, seed)
    halves = [[t for t in things if (rule in t.properties) == has] for has in (True, False)]
    starts = range(0, _SCENES * _A_SCENE // 2, _A_SCENE // 2)
    scenes = [[t for half in halves for t in half[at : at + _A_SCENE // 2]] for at in starts]
    stream.encode_at_once(config, [thing.name for scene in scenes for thing in scene])
    worlds = [_world(scene, rule, seed * 1000 + at) for at, scene in enumerate(scenes)]
    # A scene with a broken thing cannot be finished, so it gets no spare steps to wander in.
    episodes = run_deployment(config, method, seed, worlds, 2 * _A_SCENE, film)
    return [
        episode | stream.marks(episode["steps"], scene, rule, number >= _SCENES / 2)
        for number, (episode, scene) in enumerate(zip(episodes, scenes, strict=True))
    ]


def _drawn(fold: str, seed: int) -> tuple[str, list[behavior.Thing]]:
    """Returns the seed's property, and the fold's things that a world file can name, shuffled."""
    things = [
        thing for thing in behavior.things() if thing.fold == fold and _is_allowed(thing.name)
    ]
    random.Random(f"meaning {seed}").shuffle(things)
    return behavior.REPORTED_PROPERTIES[seed % len(behavior.REPORTED_PROPERTIES)], things


@functools.cache
def _is_allowed(name: str) -> bool:
    try:
        return bool(ObjectEntry(name=name, colour="red", shape=BOX, size=(0.04, 0.04, 0.08)))
    except ValueError:
        return False


def _world(things: Sequence[behavior.Thing], rule: str, seed: int) -> World:
    """Builds a world of these things, whose looks follow from their names, not their properties."""
    objects, colours = [], list(COLOURS)
    for thing in sorted(things, key=lambda thing: random.Random(thing.name).random()):
        rng = random.Random(f"looks of {thing.name}")
        colours.remove(colour := rng.choice(colours))  # labelled things differ by colour
        width, height = round(rng.uniform(0.035, 0.055), 3), round(rng.uniform(0.06, 0.1), 3)
        look = {
            "colour": colour,
            "shape": rng.choice((BOX, CYLINDER)),
            "size": (width, width, height),
        }
        objects.append(
            {"name": thing.name, **look, "hidden": {"fragile": rule in thing.properties}}
        )
    trays = [{"name": f"tray {at + 1}", "size": (0.09, 0.09, 0.05)} for at in range(len(things))]
    return build_world(WorldFile(format=1, cupboard={"compartments": trays}, objects=objects), seed)


def _at_its_own_size(world: World, size: Size) -> World:
    """Resizes the world's one object, since a world file takes only what a small arm can handle."""
    (item,), (tray,) = world.scene.objects, world.scene.compartments
    resized = {
        "objects": (replace(item, size=size),),
        "compartments": (replace(tray, size=Size(1, 1, 1)),),
    }
    return replace(world, scene=replace(world.scene, **resized))  # type: ignore[arg-type]
