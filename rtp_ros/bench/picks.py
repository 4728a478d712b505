"""How often other people's object models are picked up, with physics and no language model."""

from __future__ import annotations

import math
import random
import tempfile
from pathlib import Path
from typing import Any

import yaml

from rtp_ros.bench import meshes
from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.state.actions import Grip, Pick, Place
from rtp_ros.domains.tabletop.state.scene import TABLE
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.outcomes import Outcome
from rtp_ros.sim.cell import SimulatedCell
from rtp_ros.sim.model import body_name
from rtp_ros.sim.world import World, load_world
from rtp_ros.support.errors import TaskError

_TRIES, _LIFTED_M, _MASS_KG = 3, 0.15, 0.2


def measure(config: Config, seed: int, tuning: bool = False) -> dict[str, Any]:
    """Lays each model alone on the table, upright or on a side by the seed, and picks it up."""
    rng, trials = random.Random(seed), []
    for source in meshes.TUNED_ON if tuning else meshes.REPORTED:
        with SimulatedCell(_world(source, seed, rng), config) as cell:
            trials.append({"model": source.name, **_trial(cell)})
    return {"seed": seed, "trials": trials}


def summarise(scenes: list[dict[str, Any]]) -> dict[str, Any]:
    """Counts the models that were lifted, at once and in the end, and then set down."""
    trials = [trial for scene in scenes for trial in scene["trials"]]
    return {
        "trials": len(trials),
        "lifted_at_once": sum(trial["lifted"] and trial["tries"] == 1 for trial in trials),
        "lifted": sum(trial["lifted"] for trial in trials),
        "set_down": sum(trial["set_down"] for trial in trials),
    }


def _world(source: meshes.Source, seed: int, rng: random.Random) -> World:
    at = [rng.uniform(0.4, 0.6), rng.uniform(-0.3, 0.3), rng.uniform(-math.pi, math.pi)]
    thing = {"name": "thing", "model": "model.xml", "mass": _MASS_KG, "up": "zxy"[seed % 3]}
    world = {"format": 1, "goal": ["thing on table"], "objects": [thing | {"at": at}]}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "model.xml").write_text(meshes.load(source).spec.to_xml(), "utf-8")
        Path(folder, "world.yaml").write_text(yaml.safe_dump(world), "utf-8")
        return load_world(Path(folder, "world.yaml"), seed)


def _trial(cell: SimulatedCell) -> dict[str, Any]:
    """Tries to lift the one object and set it down. Its true height is used only for the score."""
    cancel, problems, lifted, set_down, tries = Cancel(), [], False, False, 0
    body = cell.simulation.data.body(body_name(cell.simulation.world.scene.objects[0]))
    try:
        cell.simulation.sleep(0.5)
        while (tries := tries + 1) <= _TRIES:
            if not (scene := cell.observe(cancel)).objects:
                problems.append("it is not seen as an object")
                break
            name = max(scene.objects, key=lambda item: item.size.area).name
            report = cell.execute(Pick(name, Grip.NORMAL), scene, cancel)
            if report.outcome == Outcome.SUCCEEDED:
                lifted = bool(body.xpos[2] > _LIFTED_M)
                report = cell.execute(Place(name, TABLE), cell.observe(cancel), cancel)
                set_down = lifted and report.outcome == Outcome.SUCCEEDED
                problems += [report.detail] * (not set_down)
                break
            problems.append(report.detail)
            if report.outcome == Outcome.REFUSED:
                break
    except TaskError as error:
        problems.append(str(error))
    return {
        "lifted": lifted,
        "tries": min(tries, _TRIES),
        "set_down": set_down,
        "problems": problems,
    }
