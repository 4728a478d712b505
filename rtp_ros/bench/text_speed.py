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
_SOLUTIONS = 200
"""The game's solver explores at random and takes no seed, so the shortest of many is replayed."""
_PLAIN_EVERY = 5
"""The plain way is slow, so it gets a sample of the decisions. It keeps nothing between them."""


class _Decision(NamedTuple):
    cpu_s: float
    candidates: list[Candidate]


def text_speed(config: Config, options: SuiteOptions) -> Json:
    """Replays games of TextWorld Commonsense, and times each way of making their decisions.

    The seeds choose the games, by default five of the dev fold. `--steps` ends the run early.
    """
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
    """Decides on each situation in every way, on one thread of the CPU.

    The ways take turns, so that a change in the machine's load falls on all of them alike.
    """
    from rtp_ros.bench.text_plain import PlainGenerate
    from rtp_ros.domains.text.backends import TextBackend

    config = config.changed(
        model={"threads": 1, "device": "cpu"}, planning={"candidates": _CANDIDATES}
    )
    backend = TextBackend(config)
    baseline = PlainGenerate(config.model, backend.starting, config.planning.temperature)
    # The first passes of a process are slower. These two leave nothing in the caches used below.
    _decider(backend, "all")(situations[0], 0)
    baseline.decide(situations[0], [situations[0].actions[0]], every_critique=False)

    deciders = {way: _decider(backend, way) for way in ("greedy", "none", "chosen", "all")}
    ours: dict[str, list[_Decision]] = {way: [] for way in deciders}
    plain: dict[str, dict[int, _Decision]] = {"chosen": {}, "all": {}}
    for row, situation in enumerate(situations):
        print(f"decision {row + 1} of {len(situations)}", file=sys.stderr)
        for way, decide in deciders.items():
            ours[way].append(decide(situation, row))
            if way in plain and row % _PLAIN_EVERY == 0:
                actions = [candidate.action for candidate in ours[way][row].candidates]
                plain[way][row] = _timed(baseline.decide, situation, actions, way == "all")
    return _figures(situations, ours, plain)


def _figures(
    situations: Sequence[TextSituation],
    ours: dict[str, list[_Decision]],
    plain: dict[str, dict[int, _Decision]],
) -> Json:
    seconds = {way: statistics.fmean(d.cpu_s for d in own) for way, own in ours.items()}
    ratios = {
        f"critiques_{way}_over_greedy": seconds[way] / seconds["greedy"]
        for way in ("none", "chosen", "all")
    }
    for way, sample in plain.items():
        seconds[f"plain_{way}"] = statistics.fmean(d.cpu_s for d in sample.values())
        ours_s = statistics.fmean(ours[way][row].cpu_s for row in sample)
        ratios[f"plain_over_ours_critiques_{way}"] = seconds[f"plain_{way}"] / ours_s
    pairs = [
        (own, other)
        for way, sample in plain.items()
        for row, decision in sample.items()
        for own, other in zip(ours[way][row].candidates, decision.candidates, strict=True)
        if situations[row].discount(own.action) == 1  # the baseline discounts nothing
    ]
    gaps = [abs((own.score or 0) - (other.score or 0)) for own, other in pairs]
    alike = [own.reason == other.reason for own, other in pairs if own.reason and other.reason]
    summary = {
        "decisions": len(situations),
        **ratios,
        **{f"cpu_s_{way}": value for way, value in seconds.items()},
        "largest_score_gap_to_plain": max(gaps, default=0.0),
        "critiques_same_as_plain": statistics.fmean(alike) if alike else None,
    }
    return {"ratios": ratios, "summary": summary}


def _decider(backend: TextBackend, way: str) -> Callable[[TextSituation, int], _Decision]:
    """Returns a function that times a decision with a given seed. It has caches of its own.

    `greedy` is the `vanilla` method's decision. Any other way is a value of `text.critiques`.
    """
    from rtp_ros.domains.text.policy import TextPolicy
    from rtp_ros.domains.text.reflector import TextReflector

    planning = backend.config.changed(**METHODS["vanilla" if way == "greedy" else "full"]).planning
    model, head, log = backend.local.with_empty_caches(), backend.action_head, backend.transcript
    policy = TextPolicy(model, head, planning, log)
    reflector = None if way == "greedy" else TextReflector(model, head, way, log)
    return lambda situation, seed: _timed(
        imagine, policy, reflector, situation, planning.candidates, seed
    )


def _timed(decide: Callable[..., list[Candidate]], *arguments: object) -> _Decision:
    started = time.process_time()
    candidates = decide(*arguments)
    return _Decision(time.process_time() - started, candidates)


def _replay(game: Twc, seed: int) -> Iterator[TextSituation]:
    solutions = (game.gold_path(seed) for _ in range(_SOLUTIONS))
    solution, cancel = min(solutions, key=lambda path: (len(path), path)), Cancel()
    episode = GymEpisode(game, seed)
    trace: list[Attempt] = []
    for action in solution:
        if (seen := episode.observe(cancel)).ended:
            return
        yield (situation := situation_after(episode.task, seen, trace, WORKED if trace else None))
        report = episode.execute(action, seen, cancel)
        trace.append(Attempt(len(trace), situation, action, report, episode.observe(cancel)))
