"""`rtp bench text-speed`: what a decision costs in the text domain, as ratios of CPU times.

Games of TextWorld Commonsense are replayed along their own solutions, so that every way of deciding
meets the same situations in the same order.
"""

from __future__ import annotations

import contextlib
import itertools
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from rtp_ros.bench.options import SuiteOptions
from rtp_ros.bench.text import METHODS
from rtp_ros.config.schema import Config
from rtp_ros.domains.text.gym import GymEpisode
from rtp_ros.domains.text.records import WORKED, TextSituation
from rtp_ros.domains.text.twc import FOLDS, Twc, check_installed, fold_of
from rtp_ros.domains.text.working_memory import situation_after
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.episode import imagine
from rtp_ros.loop.records import Attempt, Candidate
from rtp_ros.report.results import Json
from rtp_ros.support.errors import UsageError

if TYPE_CHECKING:
    from rtp_ros.domains.text.backends import TextBackend

_GAMES, _CANDIDATES = 5, 4
_PLAIN_EVERY = 5
"""The plain way is slow, so it gets a sample of the decisions. It keeps nothing between them."""


class _Decision(NamedTuple):
    cpu_s: float
    candidates: list[Candidate]


def text_speed(config: Config, options: SuiteOptions) -> Json:
    """The seeds choose the games, by default five of the dev fold. `--steps` ends it early."""
    options.allow("level", "steps", methods=0)
    if options.steps is not None and options.steps < 1:
        raise UsageError(f"--steps must be 1 or more, not {options.steps}")
    if config.model.backend != "local" or config.uses_chat:
        raise UsageError("the text-speed suite times the local model; give it no other back end")
    seeds = options.seeds or FOLDS["dev"][:_GAMES]
    for seed in seeds:
        fold_of(seed)
    check_installed()
    with contextlib.closing(Twc(options.level or "default")) as game:
        replays = (situation for seed in seeds for situation in _replay(game, seed))
        situations = list(itertools.islice(replays, options.steps))
    return measure(config, situations)


def measure(config: Config, situations: Sequence[TextSituation]) -> Json:
    """Decides on each situation in every way, on one thread of the CPU."""
    from rtp_ros.bench.text_plain import PlainGenerate
    from rtp_ros.domains.text.backends import TextBackend

    config = config.changed(
        model={"threads": 1, "device": "cpu"}, planning={"candidates": _CANDIDATES}
    )
    backend = TextBackend(config)
    _ours(backend, "all", situations[:1])  # the first passes of a process are slower
    ours = {way: _ours(backend, way, situations) for way in ("greedy", "none", "chosen", "all")}
    seconds = {way: statistics.fmean(d.cpu_s for d in own) for way, own in ours.items()}
    ratios = {
        f"critiques_{way}_over_greedy": seconds[way] / seconds["greedy"]
        for way in ("none", "chosen", "all")
    }

    plain = PlainGenerate(config.model, backend.starting, config.planning.temperature)
    plain.decide(situations[0], [situations[0].actions[0]], every_critique=False)
    rows, gaps, alike = range(0, len(situations), _PLAIN_EVERY), [0.0], []
    for way in ("chosen", "all"):
        print(f"plain generate, critiques {way}: {len(rows)} decisions", file=sys.stderr)
        times = []
        for row in rows:
            situation, expected = situations[row], ours[way][row].candidates
            actions = [candidate.action for candidate in expected]
            cpu_s, found = _timed(plain.decide, situation, actions, way == "all")
            times.append(cpu_s)
            for own, other in zip(expected, found, strict=True):
                if situation.discount(own.action) == 1:  # the baseline discounts nothing
                    gaps.append(abs((own.score or 0) - (other.score or 0)))
                    alike += [own.reason == other.reason] if own.reason and other.reason else []
        seconds[f"plain_{way}"] = statistics.fmean(times)
        ratios[f"plain_over_ours_critiques_{way}"] = sum(times) / sum(
            ours[way][row].cpu_s for row in rows
        )
    summary = {
        "decisions": len(situations),
        **ratios,
        **{f"cpu_s_{way}": value for way, value in seconds.items()},
        "largest_score_gap_to_plain": max(gaps),
        "critiques_same_as_plain": statistics.fmean(alike) if alike else None,
    }
    return {"ratios": ratios, "summary": summary}


def _ours(backend: TextBackend, way: str, situations: Sequence[TextSituation]) -> list[_Decision]:
    """`greedy` is the `vanilla` method's decision. Any other way is a value of `text.critiques`."""
    from rtp_ros.domains.text.reflector import TextReflector

    print(f"{way}: {len(situations)} decisions", file=sys.stderr)
    config = backend.config.changed(**METHODS["vanilla" if way == "greedy" else "full"])
    model, policy = backend.local, backend.policy(config.planning)
    reflector = (
        None
        if way == "greedy"
        else TextReflector(model, backend.action_head, way, backend.transcript)
    )
    model.forget_prompts()
    model.encode.cache_clear()
    count = config.planning.candidates
    return [
        _timed(imagine, policy, reflector, situation, count, seed)
        for seed, situation in enumerate(situations)
    ]


def _timed(decide: Callable[..., list[Candidate]], *arguments: object) -> _Decision:
    started = time.process_time()
    candidates = decide(*arguments)
    return _Decision(time.process_time() - started, candidates)


def _replay(game: Twc, seed: int) -> Iterator[TextSituation]:
    solution, cancel = game.gold_path(seed), Cancel()
    episode = GymEpisode(game, seed)
    trace: list[Attempt] = []
    for action in solution:
        if (seen := episode.observe(cancel)).ended:
            return
        yield (situation := situation_after(episode.task, seen, trace, WORKED if trace else None))
        report = episode.execute(action, seen, cancel)
        trace.append(Attempt(len(trace), situation, action, report, episode.observe(cancel)))
