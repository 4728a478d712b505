"""Our suites' entry points. Each imports its heavy parts only once its options are checked."""

from __future__ import annotations

import functools
import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rtp_ros.bench.by_method import by_method
from rtp_ros.bench.methods import COMPARED, METHODS, MINOR, MINOR_RULES
from rtp_ros.bench.options import SuiteOptions
from rtp_ros.bench.resumable import run_jobs
from rtp_ros.config.schema import Config
from rtp_ros.install.interfaces import enter_ros
from rtp_ros.install.model import ensure_models
from rtp_ros.install.system import ensure_rendering
from rtp_ros.report.results import Json
from rtp_ros.sim.generator import TUNING_SEEDS
from rtp_ros.sim.surprises import REPORTED, TUNED_ON, rule_of
from rtp_ros.sim.world import load_world
from rtp_ros.support.errors import UsageError
from rtp_ros.support.files import write_whole
from rtp_ros.support.paths import cache_folder, timestamp

_REFLECTIONS = ("full", "vanilla", "in-action", "on-action", "no-hindsight", "memory")
_HOMES = 12


def cupboard(config: Config, options: SuiteOptions) -> Json:
    """Plays a generated cupboard for each seed."""
    options.allow("ray")
    _ensure_all(config)
    from rtp_ros.bench import episodes

    played = _play(episodes.cupboard, config, options, range(30), options.method)
    return by_method([played], episodes.summarise)


def worlds(config: Config, options: SuiteOptions) -> Json:
    """Plays the named world files in order, as one deployment for each seed."""
    options.allow("ray", files=math.inf)
    if not options.files:
        raise UsageError("name at least one world file")
    for file in options.files:
        for seed in options.seeds or range(1):
            load_world(file, seed)
    _ensure_all(config)
    from rtp_ros.bench import episodes

    job = functools.partial(episodes.worlds, options.files)
    played = _play(job, config, options, range(1), options.method)
    return by_method([played], episodes.summarise)


def shelf(config: Config, options: SuiteOptions) -> Json:
    """Plays twenty everyday things into a shelf, for each seed."""
    options.allow("ray")
    _ensure_all(config)
    from rtp_ros.bench import shelf

    played = _play(shelf.play, config, options, range(3), options.method)
    return by_method([played], shelf.summarise)


def surprises(config: Config, options: SuiteOptions) -> Json:
    """Plays deployments with hidden rules, and writes their tables and a plot."""
    options.allow("ray", "tuning", methods=math.inf)
    _ensure_all(config)
    from rtp_ros.bench import figures, report, surprises

    def methods(seed: int) -> list[str]:
        if options.methods or options.tuning:
            return list(options.methods or ("full", "in-action", "memory"))
        return [*COMPARED, *(MINOR if rule_of(seed) in MINOR_RULES else ())]

    seeds = options.seeds or (TUNED_ON if options.tuning else REPORTED)
    jobs = {
        s: functools.partial(surprises.play_all, config, methods(s), s, options.films(s, seeds))
        for s in seeds
    }
    summary = figures.summarise(played := _run(jobs, config, options))
    stem = str(options.json or cache_folder() / "bench" / f"surprises-{timestamp()}")
    tables, plot = (Path(stem.removesuffix(".json") + suffix) for suffix in (".md", ".png"))
    write_whole(tables, (text := report.tables(summary)).encode())
    report.plot(played, plot)
    print(f"The tables are in {tables}, and the plot is {plot}", file=sys.stderr)
    run = {name: vars(METHODS[name]) for seed in seeds for name in methods(seed)}
    return {"summary": summary, "table": text, "methods": run, "episodes": played}


def household(config: Config, options: SuiteOptions) -> Json:
    """Plays tasks in generated homes or, with `--repeated`, many tasks in one home."""
    if options.repeated:
        return _repeated_household(config, options)
    options.allow("ray", "long", methods=math.inf)
    _ensure_all(config)
    from rtp_ros.bench import household

    methods = options.methods or ("full",)
    played = _play(household.play, config, options, range(15), methods, options.long)
    summary = household.summarise(played)
    return {"summary": summary, "table": household.table(summary), "episodes": played}


def hindsight(config: Config, options: SuiteOptions) -> Json:
    """Measures whether hindsight blames a distant cause, and whether that is then avoided."""
    options.allow("ray", methods=0)
    ensure_models(config)
    from rtp_ros.bench import hindsight

    summary = hindsight.summarise(cases := _play(hindsight.play, config, options, range(15)))
    return {"summary": summary, "table": hindsight.table(summary), "cases": cases}


def endurance(config: Config, options: SuiteOptions) -> Json:
    """Plays one deployment of thousands of steps, without physics."""
    options.allow("ray", "steps")
    if (steps := 5000 if options.steps is None else options.steps) < 100:
        raise UsageError(f"--steps must be at least 100, not {steps}")
    ensure_models(config)
    from rtp_ros.bench import endurance

    seed = (options.seeds or [0])[0]
    job = functools.partial(endurance.run, config, options.method, steps, seed)
    return dict(run_jobs({f"seed {seed}": job}, options)[0])


def perception(config: Config, options: SuiteOptions) -> Json:
    """Measures perception's errors on generated scenes."""
    from rtp_ros.bench import perception

    return _part(perception, config, options)


def motion(config: Config, options: SuiteOptions) -> Json:
    """Measures how often feasible pick-and-place moves work, with no model."""
    from rtp_ros.bench import motion

    return _part(motion, motion.with_reach(config), options)


def picks(config: Config, options: SuiteOptions) -> Json:
    """Measures how often other people's object models are picked up and set down."""
    from rtp_ros.bench import picks

    return _part(picks, config, options)


def instructions(config: Config, options: SuiteOptions) -> Json:
    """Scores the reader on a file of labelled wordings, or on the shipped ones."""
    options.allow("tuning", files=1, methods=0)
    from rtp_ros.bench import instructions
    from rtp_ros.domains.tabletop.backends.local import backend_for

    reader = backend_for(config).reader()
    if options.files:
        return instructions.run(reader, instructions.cases_in(options.files[0]))
    return instructions.run(reader, instructions.own_cases(options.tuning))


def speed(config: Config, options: SuiteOptions) -> Json:
    """Times decisions and updates, in this process and through the nodes."""
    options.allow(methods=0)
    _ensure_all(config)
    enter_ros()
    from rtp_ros.bench import speed

    return speed.run(config, options.seeds or range(2))


def _repeated_household(config: Config, options: SuiteOptions) -> Json:
    """Runs the tier in which each seed is one home. It needs no rendering."""
    if options.long:
        raise UsageError("--long and --repeated are two tiers of the household suite: give one")
    options.allow("ray", "repeated", "tuning", methods=math.inf)
    ensure_models(config.changed(domain="text"))  # that domain always fetches the meaning encoder
    from rtp_ros.bench import repeated_figures, repeated_home
    from rtp_ros.learning import behavior

    behavior.things()  # fetches the data once, before the workers start
    fold, seeds = ("tune", TUNING_SEEDS[:4]) if options.tuning else ("report", range(_HOMES))
    methods = options.methods or _REFLECTIONS
    played = _play(repeated_home.play, config, options, seeds, methods, fold)
    summary = repeated_figures.summarise(played)
    return {"summary": summary, "table": repeated_figures.table(summary), "episodes": played}


def _part(part: Any, config: Config, options: SuiteOptions) -> Json:
    options.allow("ray", methods=0)
    ensure_rendering()
    seeds = options.seeds or range(30)
    jobs = {f"seed {seed}": functools.partial(part.measure, config, seed) for seed in seeds}
    scenes = run_jobs(jobs, options)
    return {"summary": part.summarise(scenes), "scenes": scenes}


def _ensure_all(config: Config) -> None:
    ensure_rendering()
    ensure_models(config)


def _play(
    play: Callable[..., list[Json]], config: Config, options: SuiteOptions, usual: range, *more: Any
) -> list[Json]:
    seeds, jobs = options.seeds or usual, {}
    for seed in seeds:
        film = [True] if options.films(seed, seeds) else []
        jobs[seed] = functools.partial(play, config, *more, seed, *film)
    return _run(jobs, config, options)


def _run(
    jobs: dict[int, functools.partial[Any]], config: Config, options: SuiteOptions
) -> list[Json]:
    inputs = [
        *options.files,
        *map(Path, filter(None, (config.model.adapters, config.model.reader))),
    ]
    named = {f"seed {seed}": job for seed, job in jobs.items()}
    return [episode for seed in run_jobs(named, options, inputs) for episode in seed]
