"""`rtp bench gym MODULE:ID`: deployments in any Gymnasium environment of strings."""

from __future__ import annotations

import contextlib
import functools
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gymnasium

from rtp_ros.bench import text
from rtp_ros.bench.by_method import by_method
from rtp_ros.bench.options import SuiteOptions
from rtp_ros.bench.resumable import run_jobs
from rtp_ros.config.schema import Config
from rtp_ros.report.results import Json
from rtp_ros.support.errors import UsageError

_EPISODES, _MOST_EPISODES, _EARLY = 30, 100_000, 20


def gym(config: Config, options: SuiteOptions) -> Json:
    """Plays a deployment for each method and seed in the named Gymnasium environment.

    Only a deployment's first reset is seeded, as Gymnasium intends.
    """
    options.allow("ray", "episodes", "show_prompts", files=1, methods=len(text.METHODS))
    if not options.files:
        raise UsageError("name the environment: rtp bench gym MODULE:ID")
    name = str(options.files[0])
    count = _EPISODES if options.episodes is None else options.episodes
    if not 1 <= count <= _MOST_EPISODES:
        raise UsageError(f"--episodes must be from 1 to {_MOST_EPISODES}, not {count}")
    with contextlib.closing(_make(name)) as env:
        source = getattr(sys.modules.get(type(env.unwrapped).__module__), "__file__", None)
    jobs = {
        f"{method}, seed {seed}": functools.partial(
            _deployment, name, config, method, seed, count, options.show_prompts
        )
        for method in text.check_methods(options.methods)
        for seed in options.seeds or range(1)
    }
    inputs = [Path(source)] if source else []
    return by_method(run_jobs(jobs, options, inputs), _summary)


def _deployment(
    name: str, config: Config, method: str, seed: int, count: int, show_prompts: bool
) -> list[Json]:
    with contextlib.closing(_make(name)) as env:
        resets = [seed, *[None] * (count - 1)]
        return text.deployment(env, config, method, seed, resets, show_prompts)


def _make(name: str) -> Any:
    """Makes the environment.

    Its module may be in the working folder, and need declare no spaces.
    """
    sys.path += {str(Path.cwd())} - set(sys.path)
    try:
        return gymnasium.make(name, disable_env_checker=True)
    except (gymnasium.error.Error, ImportError, SyntaxError, TypeError, ValueError) as error:
        raise UsageError(f"cannot make the environment {name!r}: {error}") from error


def _summary(episodes: Sequence[Json]) -> Json:
    def with_a_failure(some: list[Json]) -> float | None:
        return text.mean(not (e["success"] and all(s["ok"] for s in e["steps"])) for e in some)

    early, late = ([e for e in episodes if (e["number"] >= _EARLY) == x] for x in (False, True))
    return text.summarise(episodes) | {
        f"first_tries_failed_in_the_first_{_EARLY}": with_a_failure(early),
        f"first_tries_failed_after_{_EARLY}": with_a_failure(late),
    }
