"""Run a benchmark in simulation, without ROS. An interrupted run resumes."""

import argparse
import functools
import os
import re
from importlib import metadata
from pathlib import Path

from rtp_ros import __version__
from rtp_ros.bench.methods import METHODS
from rtp_ros.bench.resumable import run_seeds
from rtp_ros.cli import options
from rtp_ros.config import Config
from rtp_ros.core.errors import UsageError
from rtp_ros.install.model import ensure_model
from rtp_ros.install.system import ensure_rendering
from rtp_ros.paths import SHARE
from rtp_ros.results import Json
from rtp_ros.sim.world import load_world

_DEFAULT_SEEDS = {
    "cupboard": range(30),
    "worlds": range(1),
    "perception": range(30),
    "motion": range(30),
    "instructions": range(0),
}
_WORDINGS = SHARE / "assets" / "instructions" / "report.yaml"
_MOST_WORKERS = 8
"""By default. Each holds a copy of the model."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("suite", choices=_DEFAULT_SEEDS)
    parser.add_argument(
        "files",
        type=Path,
        nargs="*",
        metavar="FILE",
        help="worlds, in order; or a file of wordings",
    )
    parser.add_argument("--method", choices=METHODS, default="full")
    parser.add_argument("--seeds", type=_seeds, metavar="A-B", help="both included")
    workers = min(len(os.sched_getaffinity(0)), _MOST_WORKERS)
    parser.add_argument("--workers", type=int, default=workers, metavar="N")
    options.add_json(parser)
    options.add_config(parser)


def run(arguments: argparse.Namespace) -> int:
    config, suite, files = options.config_from(arguments), arguments.suite, arguments.files
    if suite == "worlds" and not files:
        raise UsageError("name at least one world file")
    if suite != "worlds" and len(files) > (suite == "instructions"):
        raise UsageError(f"the {suite} suite has no use for {files[-1]}")
    if suite == "instructions":
        results = _read(config, files[0] if files else _WORDINGS)
    else:
        results = _simulate(config, arguments)

    for key, value in results["summary"].items():
        print(f"{key.replace('_', ' '):<34}{_rounded(value)}")
    versions = {name: metadata.version(name) for name in ("torch", "transformers", "mujoco")}
    settings = {"versions": {"rtp_ros": __version__, **versions}, "config": config.model_dump()}
    options.write_json(arguments.json, {"suite": suite, **results, **settings})
    return 0


def _simulate(config: Config, arguments: argparse.Namespace) -> Json:
    suite, files = arguments.suite, arguments.files
    seeds = arguments.seeds or _DEFAULT_SEEDS[suite]
    for file in files:
        for seed in seeds:
            load_world(file, seed)
    ensure_rendering()
    if suite in ("perception", "motion"):
        from rtp_ros.bench import motion, perception

        part = perception if suite == "perception" else motion
        scenes = run_seeds(functools.partial(part.measure, config), seeds, arguments.workers, [])
        return {"summary": part.summarise(scenes), "scenes": scenes}

    ensure_model(config.model.name)
    from rtp_ros.bench import episodes

    suite_job = functools.partial(episodes.worlds, files) if files else episodes.cupboard
    job = functools.partial(suite_job, config, arguments.method)
    inputs = [*files, *([Path(config.model.adapters)] if config.model.adapters else [])]
    played = [one for seed in run_seeds(job, seeds, arguments.workers, inputs) for one in seed]
    return {"summary": episodes.summarise(played), "episodes": played}


def _read(config: Config, wordings: Path) -> Json:
    ensure_model(config.model.name)
    from rtp_ros.bench import episodes, instructions

    return instructions.run(episodes.load_model(config.model)[1], wordings)


def _rounded(value: object) -> str:
    if isinstance(value, list):
        return " to ".join(map(_rounded, value))
    return f"{value:.3f}" if isinstance(value, float) else str(value)


def _seeds(text: str) -> range:
    match = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", text)
    if not match or not (seeds := range(int(match[1]), int(match[2] or match[1]) + 1)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a seed, or a rising range such as 0-29")
    return seeds
