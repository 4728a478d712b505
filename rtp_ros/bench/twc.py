"""`rtp bench twc`: games of TextWorld Commonsense, played in order as one deployment."""

from __future__ import annotations

import contextlib
import functools
import statistics
from collections.abc import Sequence

from rtp_ros.bench import text
from rtp_ros.bench.by_method import by_method
from rtp_ros.bench.options import SuiteOptions
from rtp_ros.bench.resumable import run_jobs
from rtp_ros.config.schema import Config
from rtp_ros.domains.text.twc import FOLDS, Twc, check_installed, fold_of, placing
from rtp_ros.report.results import Json

_GAMES = {"easy": 100, "default": 50}


def twc(config: Config, options: SuiteOptions) -> Json:
    """Plays the games in order as one deployment for each method.

    The seeds choose the games, and with them the fold. By default they are of the test fold.
    """
    options.allow("ray", "level", "show_prompts", "tuning", methods=len(text.METHODS))
    level = options.level or "default"
    seeds = options.seeds or FOLDS["dev" if options.tuning else "test"][: _GAMES[level]]
    for seed in seeds:
        fold_of(seed)
    check_installed()
    jobs = {
        method: functools.partial(_deployment, level, config, method, seeds, options.show_prompts)
        for method in text.check_methods(options.methods)
    }
    return by_method(run_jobs(jobs, options), _summary)


def _deployment(
    level: str, config: Config, method: str, seeds: range, show_prompts: bool
) -> list[Json]:
    with contextlib.closing(Twc(level)) as game:
        episodes = text.deployment(game, config, method, config.planning.seed, seeds, show_prompts)
    return [episode | {"seed": seed} for episode, seed in zip(episodes, seeds, strict=True)]


def _summary(episodes: Sequence[Json]) -> Json:
    scores = [episode["score"] for episode in episodes]
    figures = {
        "score": statistics.fmean(scores),
        "score_standard_error": statistics.pstdev(scores) / len(scores) ** 0.5,
    }
    met: set[str] = set()
    tries: dict[str, list[list[bool]]] = {"new": [], "known": []}
    for episode in episodes:
        own = _placings(episode)
        for thing, oks in own.items():
            tries["known" if thing in met else "new"].append(oks)
        met |= set(own)
    for kind, things in tries.items():
        figures[f"{kind}_objects"] = len(things)
        figures[f"{kind}_objects_right_at_once"] = text.mean(oks[:1] == [True] for oks in things)
        figures[f"{kind}_objects_put_away"] = text.mean(map(any, things))
    return figures | text.summarise(episodes)


def _placings(episode: Json) -> dict[str, list[bool]]:
    """For each object that was picked up, whether each of its placings was right."""
    things: dict[str, list[bool]] = {}
    for step in episode["steps"]:
        if step["action"].startswith("take "):
            things.setdefault(step["action"].removeprefix("take "), [])
        elif placed := placing(step["action"]):
            things.setdefault(placed[0], []).append(step["ok"])
    return things
