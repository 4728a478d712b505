"""Run a benchmark in simulation, without ROS. An interrupted run resumes."""

import argparse
import functools
import os
import re
import sys
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import Any

from rtp_ros import __version__
from rtp_ros.bench.methods import COMPARED, METHODS, MINOR, MINOR_RULES
from rtp_ros.bench.resumable import run_jobs
from rtp_ros.cli import options
from rtp_ros.config import Config
from rtp_ros.core.errors import UsageError
from rtp_ros.files import write_whole
from rtp_ros.install.model import ensure_model
from rtp_ros.install.system import ensure_rendering
from rtp_ros.paths import SHARE, cache_folder, timestamp
from rtp_ros.results import Json
from rtp_ros.sim.surprises import REPORTED, TUNED_ON, rule_of
from rtp_ros.sim.world import load_world

_WORDINGS = SHARE / "assets" / "instructions" / "report.yaml"
_MOST_WORKERS = 8
"""By default. Each holds a copy of the model."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("suite", choices=_SUITES)
    parser.add_argument(
        "files",
        type=Path,
        nargs="*",
        metavar="FILE",
        help="worlds, in order; or a file of wordings",
    )
    parser.add_argument(
        "--method",
        choices=METHODS,
        action="append",
        help="default: full, or all for surprises. household and surprises take several",
    )
    parser.add_argument("--seeds", type=_seeds, metavar="A-B", help="both included")
    parser.add_argument(
        "--tuning", action="store_true", help="surprises: a short tier, on tuning seeds"
    )
    parser.add_argument("--long", action="store_true", help="household: tasks of 30 to 50 steps")
    parser.add_argument("--steps", type=int, default=5000, metavar="N", help="of endurance")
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
    for option, given, suites in (
        ("--tuning", arguments.tuning, ("surprises",)),
        ("--long", arguments.long, ("household",)),
        ("several methods", len(arguments.method or ()) > 1, ("household", "surprises")),
    ):
        if given and suite not in suites:
            raise UsageError(f"only the {' or the '.join(suites)} suite takes {option}")
    results = _SUITES[suite](config, arguments)

    versions = {name: metadata.version(name) for name in ("torch", "transformers", "mujoco")}
    settings = {"versions": {"rtp_ros": __version__, **versions}, "config": config.model_dump()}
    options.write_json(arguments.json, {"suite": suite, **results, **settings})
    if suite == "surprises":
        _report(results, arguments.json or cache_folder() / "bench" / f"surprises-{timestamp()}")
    elif "table" in results:
        print(results["table"], end="")
    else:
        for key, value in results["summary"].items():
            print(f"{key.replace('_', ' '):<34}{_rounded(value)}")
    return 0


def _episodes(config: Config, arguments: argparse.Namespace) -> Json:
    files, (method,) = arguments.files, arguments.method or ["full"]
    seeds = arguments.seeds or range(1 if files else 30)
    for file in files:
        for seed in seeds:
            load_world(file, seed)
    _ensure_all(config)
    from rtp_ros.bench import episodes

    job = functools.partial(episodes.worlds, files) if files else episodes.cupboard
    played = _play(
        {seed: functools.partial(job, config, method, seed) for seed in seeds}, config, arguments
    )
    return {"summary": episodes.summarise(played), "episodes": played}


def _surprises(config: Config, arguments: argparse.Namespace) -> Json:
    _ensure_all(config)
    from rtp_ros.bench import figures, surprises

    def methods(seed: int) -> list[str]:
        if arguments.method:
            return list(dict.fromkeys(arguments.method))
        if arguments.tuning:
            return ["full", "in-action", "memory"]
        return [*COMPARED, *(MINOR if rule_of(seed) in MINOR_RULES else ())]

    seeds = arguments.seeds or (TUNED_ON if arguments.tuning else REPORTED)
    jobs = {s: functools.partial(surprises.play_all, config, methods(s), s) for s in seeds}
    played = _play(jobs, config, arguments)
    methods_run = {name: vars(METHODS[name]) for seed in seeds for name in methods(seed)}
    return {"summary": figures.summarise(played), "methods": methods_run, "episodes": played}


def _household(config: Config, arguments: argparse.Namespace) -> Json:
    _ensure_all(config)
    from rtp_ros.bench import household

    methods, seeds = list(dict.fromkeys(arguments.method or ["full"])), arguments.seeds or range(15)
    jobs = {s: functools.partial(household.play, config, methods, arguments.long, s) for s in seeds}
    summary = household.summarise(played := _play(jobs, config, arguments))
    return {"summary": summary, "table": household.table(summary), "episodes": played}


def _hindsight(config: Config, arguments: argparse.Namespace) -> Json:
    ensure_model(config.model.name)
    from rtp_ros.bench import hindsight

    jobs = {s: functools.partial(hindsight.play, config, s) for s in arguments.seeds or range(15)}
    summary = hindsight.summarise(cases := _play(jobs, config, arguments))
    return {"summary": summary, "table": hindsight.table(summary), "cases": cases}


def _endurance(config: Config, arguments: argparse.Namespace) -> Json:
    if arguments.steps < 100:
        raise UsageError(f"--steps must be at least 100, not {arguments.steps}")
    ensure_model(config.model.name)
    from rtp_ros.bench import endurance

    (method,), seed = arguments.method or ["full"], (arguments.seeds or [0])[0]
    job = functools.partial(endurance.run, config, method, arguments.steps, seed)
    return dict(run_jobs({f"seed {seed}": job}, 1, [])[0])


def _part(config: Config, arguments: argparse.Namespace) -> Json:
    ensure_rendering()
    from rtp_ros.bench import motion, perception

    part = perception if arguments.suite == "perception" else motion
    seeds = arguments.seeds or range(30)
    jobs = {f"seed {seed}": functools.partial(part.measure, config, seed) for seed in seeds}
    scenes = run_jobs(jobs, arguments.workers, [])
    return {"summary": part.summarise(scenes), "scenes": scenes}


def _shelf(config: Config, arguments: argparse.Namespace) -> Json:
    _ensure_all(config)
    from rtp_ros.bench import shelf

    (method,), seeds = arguments.method or ["full"], arguments.seeds or range(3)
    jobs = {seed: functools.partial(shelf.play, config, method, seed) for seed in seeds}
    played = _play(jobs, config, arguments)
    return {"summary": shelf.summarise(played), "episodes": played}


def _instructions(config: Config, arguments: argparse.Namespace) -> Json:
    ensure_model(config.model.name)
    from rtp_ros.bench import episodes, instructions

    wordings = arguments.files[0] if arguments.files else _WORDINGS
    return instructions.run(episodes.load_model(config.model)[1], wordings)


_SUITES: dict[str, Callable[[Config, argparse.Namespace], Json]] = {
    "cupboard": _episodes,
    "worlds": _episodes,
    "shelf": _shelf,
    "surprises": _surprises,
    "household": _household,
    "hindsight": _hindsight,
    "endurance": _endurance,
    "perception": _part,
    "motion": _part,
    "instructions": _instructions,
}


def _ensure_all(config: Config) -> None:
    ensure_rendering()
    ensure_model(config.model.name)


def _play(
    jobs: dict[int, functools.partial[Any]], config: Config, arguments: argparse.Namespace
) -> list[Json]:
    inputs = [*arguments.files, *([Path(config.model.adapters)] if config.model.adapters else [])]
    named = {f"seed {seed}": job for seed, job in jobs.items()}
    return [episode for seed in run_jobs(named, arguments.workers, inputs) for episode in seed]


def _report(results: Json, beside: Path) -> None:
    from rtp_ros.bench import report

    stem = str(beside).removesuffix(".json")
    text, table, plot = report.tables(results["summary"]), Path(f"{stem}.md"), Path(f"{stem}.png")
    print(text, end="")
    write_whole(table, text.encode())
    report.plot(results["episodes"], plot)
    print(f"The tables are in {table}, and the plot is {plot}", file=sys.stderr)


def _rounded(value: object) -> str:
    if isinstance(value, list):
        return " to ".join(map(_rounded, value))
    return f"{value:.3f}" if isinstance(value, float) else str(value)


def _seeds(text: str) -> range:
    match = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", text)
    if not match or not (seeds := range(int(match[1]), int(match[2] or match[1]) + 1)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a seed, or a rising range such as 0-29")
    return seeds
