"""How well perception measures other people's object models, in rendered images with noise."""

from __future__ import annotations

import functools
import random
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from rtp_ros.bench.options import SuiteOptions
from rtp_ros.bench.resumable import run_jobs
from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.state.records import Expectation
from rtp_ros.domains.tabletop.state.scene import SceneObject, Size, footprint_gap
from rtp_ros.install.model import ensure_models
from rtp_ros.install.system import ensure_rendering
from rtp_ros.report.results import Json
from rtp_ros.sim.generator import TUNING_SEEDS

if TYPE_CHECKING:
    from rtp_ros.bench.mesh_scenes import Placed

_SEEDS = range(10, 20)
_AIM_M, _NEAR_M = 0.005, 0.01
_PATHS = {"learned": True, "geometric": False}


def sizes(config: Config, options: SuiteOptions) -> Json:
    """Measures the errors in size of learned and of geometric perception, over several scenes."""
    options.allow("ray", "tuning", methods=0)
    ensure_rendering()
    ensure_models(config.changed(perception={"learned": True}), ["perception"])
    from rtp_ros.bench import meshes

    meshes.folders()  # fetches them once, before the workers start
    seeds = options.seeds or (TUNING_SEEDS[: len(_SEEDS)] if options.tuning else _SEEDS)
    jobs = {f"seed {s}": functools.partial(measure, config, options.tuning, s) for s in seeds}
    objects = [own for scene in run_jobs(jobs, options) for own in scene]
    summary = summarise(objects)
    return {"summary": summary, "table": table(summary), "objects": objects}


def scene_of(tuning: bool, seed: int) -> list[Placed]:
    """Lays out half of the models. Seeds 2n and 2n + 1 together show every model once."""
    from rtp_ros.bench import mesh_scenes, meshes

    sources = meshes.TUNED_ON if tuning else meshes.REPORTED
    dealt = random.Random(f"deal {seed // 2}").sample(sources, len(sources))[seed % 2 :: 2]
    return mesh_scenes.lay_out([meshes.load(own) for own in dealt], random.Random(f"sizes {seed}"))


def measure(config: Config, tuning: bool, seed: int) -> list[Json]:
    """Shows one scene from each camera to a new tracker of each kind."""
    from rtp_ros.bench.mesh_scenes import CAMERAS, bare_world, render
    from rtp_ros.perception.assembly import tracker_for

    placed, results = scene_of(tuning, seed), []
    for camera in CAMERAS:
        frame = render(world := bare_world(camera, seed), placed)
        for path, learned in _PATHS.items():
            tracker = tracker_for(world.measured(config).changed(perception={"learned": learned}))
            seen = tracker.perceive(frame, Expectation()).scene.objects
            common = {"seed": seed, "camera": camera, "perception": path}
            results += [common | own for own in compare(placed, seen)]
    return results


def compare(placed: Sequence[Placed], seen: Sequence[SceneObject]) -> list[Json]:
    """Assigns each detection to the nearest true box, and returns a result for each object.

    Only an object with exactly one detection has an error: the largest of those in its width,
    length and height.
    """
    given: list[list[SceneObject]] = [[] for _ in placed]
    for item in seen:
        gaps = [footprint_gap(item.pose, Size(0, 0, 0), own.pose, own.size) for own in placed]
        if min(gaps) < _NEAR_M:
            given[int(np.argmin(gaps))].append(item)
    results = []
    for own, items in zip(placed, given, strict=True):
        true, *measured = ([s.width, s.length, s.z] for s in (own.size, *(i.size for i in items)))
        error = float(np.abs(np.subtract(measured[0], true)).max()) if len(items) == 1 else None
        results.append(
            {"model": own.model.name, "upright": own.is_upright, "true_m": true}
            | {"measured_m": measured, "error_m": error}
        )
    return results


def summarise(objects: Sequence[Json]) -> Json:
    """Returns the figures for each kind of perception and each camera.

    An object that is missed or split counts as outside 5 mm, and is left out of the percentiles.
    """
    rows: dict[str, list[Json]] = {}
    for own in objects:
        rows.setdefault(f"{own['perception']}, {own['camera']}", []).append(own)
    summary = {}
    for name, row in rows.items():
        errors = [own["error_m"] for own in row if own["error_m"] is not None]
        median, p95 = (1000 * np.percentile(errors, (50, 95))).tolist() if errors else (None, None)
        summary[name] = {
            "objects": len(row),
            "missed": sum(not own["measured_m"] for own in row),
            "split": sum(len(own["measured_m"]) > 1 for own in row),
            "within_5_mm": sum(error <= _AIM_M for error in errors),
            "median_mm": median,
            "p95_mm": p95,
        }
    return summary


def table(summary: Json) -> str:
    """Returns the summary as a Markdown table."""
    lines = ["| | Objects | Missed | Split | Within 5 mm | Median, mm | 95th percentile, mm |"]
    lines.append("|---" * 7 + "|")
    for name, row in summary.items():
        cells = ("" if value is None else f"{round(value, 1):g}" for value in row.values())
        lines.append(f"| {name} | {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"
