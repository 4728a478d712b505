"""The suite's entry point: its options, its jobs and its figures."""

from __future__ import annotations

import functools
import math
import shutil
import statistics
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from rtp_ros.bench.by_method import by_method
from rtp_ros.bench.libero.install import PACKAGES, ensure_libero
from rtp_ros.bench.libero.misses import CAUSES
from rtp_ros.bench.methods import METHODS, with_a_model
from rtp_ros.bench.options import SuiteOptions
from rtp_ros.bench.resumable import run_folder
from rtp_ros.config.schema import Config, load_config
from rtp_ros.install.model import ensure_models
from rtp_ros.install.system import ensure_rendering
from rtp_ros.report.results import Json
from rtp_ros.support.errors import UsageError
from rtp_ros.support.workers import run_all

_ORIGINAL = ("libero_object", "libero_spatial", "libero_goal", "libero_10")
_PERTURBED = ("_swap", "_task", "_lan", "_object")
_TASKS = {name + end: 10 for name in _ORIGINAL for end in ("", *_PERTURBED)} | {"libero_90": 90}
_STATES, _TUNED_ON, _REPORTED = 50, range(5), range(5, 10)
_MOST_STEPS = 12
_LIBERO_BUDGET_S = 30.0
"""LIBERO's own evaluation stops after 600 control steps at 20 Hz."""


def libero(config: Config, options: SuiteOptions) -> Json:
    """Plays a LIBERO suite, with one deployment for each task and method.

    The seeds choose each task's initial states.
    """
    options.allow("tuning", "steps", "tasks", "install", files=1, methods=math.inf)
    suite, tasks, states = _chosen(options)
    methods, steps = with_a_model(options), _MOST_STEPS if options.steps is None else options.steps
    if steps < 1:
        raise UsageError(f"--steps must be at least 1, not {steps}")
    if unfit := [method for method in methods if METHODS[method].asks]:
        raise UsageError(f"the libero suite has no use for --method {unfit[0]}")
    if config.arm.urdf != load_config().arm.urdf or config.home:
        raise UsageError("LIBERO's robot is a Panda on a fixed base; leave out `arm` and `home`")
    python = ensure_libero(options.install)
    from rtp_ros.bench.libero.drivers import libero_panda
    from rtp_ros.bench.libero.play import deployment

    perception = {"learned": True, "guess": True}
    config = config.changed(arm=libero_panda(config.arm), perception=perception)
    ensure_rendering()
    ensure_models(config)
    adapters = [Path(folder) for folder in (config.model.adapters, config.model.reader) if folder]
    filmed = [state for state in states if options.films(state, states)]
    folder = run_folder((suite, tasks, states, config, methods, steps, filmed), adapters)
    jobs = [
        functools.partial(
            deployment,
            python,
            suite,
            task,
            states,
            config,
            method,
            steps,
            folder / f"{method}-{task}",
            filmed,
        )
        for method in methods
        for task in tasks
    ]
    runs = dict(run_all(jobs, options.workers))
    shutil.rmtree(folder, ignore_errors=True)
    results = by_method((runs[number] for number in sorted(runs)), summarise)
    return results | {"libero_suite": suite, "libero_packages": list(PACKAGES)}


def summarise(episodes: Sequence[Json]) -> Json:
    """Returns one method's figures. Every share of successes is a share of episodes."""
    from rtp_ros.bench.episodes import wilson_interval

    won = [episode for episode in episodes if episode["success"]]
    at_once = [episode for episode in won if not any(map(_went_wrong, episode["steps"]))]
    in_time = [e for e in episodes if (e["met_at_s"] or math.inf) <= _LIBERO_BUDGET_S]
    misses = Counter(episode["miss"] for episode in episodes)
    summary = {
        "episodes": len(episodes),
        "success": len(won) / len(episodes),
        "success_95_interval": wilson_interval(len(won), len(episodes)),
        "success_at_first_attempt": len(at_once) / len(episodes),
        "success_after_a_failed_step": (len(won) - len(at_once)) / len(episodes),
        "success_in_first_episodes": _share(e for e in episodes if not e["number"]),
        "success_in_later_episodes": _share(e for e in episodes if e["number"]),
        "met_within_600_control_steps": len(in_time) / len(episodes),
        "episodes_falsely_believed": sum(e["believed_success"] > e["success"] for e in episodes),
        "steps": sum(len(episode["steps"]) for episode in episodes),
    }
    for task in sorted({episode["task"] for episode in episodes}):
        summary[f"success_in_task_{task}"] = _share(e for e in episodes if e["task"] == task)
    return summary | {f"missed:_{c.replace(' ', '_')}": misses[c] for c in CAUSES if misses[c]}


def _went_wrong(step: Json) -> bool:
    """Returns whether a step failed. One whose outcome could not be seen does not count."""
    return not step["ok"] and (step["verdict"] or {}).get("outcome") != "unknown"


def _share(episodes: Iterable[Json]) -> float | None:
    successes = [episode["success"] for episode in episodes]
    return statistics.fmean(successes) if successes else None


def _chosen(options: SuiteOptions) -> tuple[str, Sequence[int], range]:
    suite = str(options.files[0]) if options.files else ""
    if suite not in _TASKS:
        problem = f"{suite!r} is not a LIBERO suite" if suite else "name a LIBERO suite"
        known = f"{', '.join(_ORIGINAL)}, one of those with {', '.join(_PERTURBED)}, or libero_90"
        raise UsageError(f"{problem}: {known}")
    tasks = options.tasks or range(_TASKS[suite])
    if max(tasks) >= _TASKS[suite]:
        raise UsageError(f"--tasks: {suite} has tasks 0-{_TASKS[suite] - 1}, and no {max(tasks)}")
    states = options.seeds or (_TUNED_ON if options.tuning else _REPORTED)
    if states[-1] >= _STATES:
        raise UsageError(f"--seeds: LIBERO has initial states 0-{_STATES - 1}, and no {states[-1]}")
    return suite, tasks, states
