"""Measures whether hindsight blames a cause 20 or more steps before its effect, and so avoids it.

The first episode of a case is played by the pretraining teacher, which walks into the trap, while
the monitor and the learner look on. The next is the model's own. There is no physics in either.
"""

from __future__ import annotations

import random
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rtp_ros.bench.episodes import agents, load_model, wilson_interval
from rtp_ros.bench.methods import METHODS
from rtp_ros.bench.report import markdown
from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.agent import Agent
from rtp_ros.domains.tabletop.models import prompts
from rtp_ros.domains.tabletop.models.policy import all_options
from rtp_ros.domains.tabletop.monitor import PlainMonitor
from rtp_ros.domains.tabletop.pretraining.teacher import alignments
from rtp_ros.domains.tabletop.skills.registry import option_for
from rtp_ros.domains.tabletop.state.actions import Action
from rtp_ros.domains.tabletop.state.feature_extractor import FeatureExtractor
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.loop.episode import Episode
from rtp_ros.loop.outcomes import Cause
from rtp_ros.loop.records import Attempt, Task, Verdict
from rtp_ros.loop.settings import Planning
from rtp_ros.report.results import Json
from rtp_ros.sim.symbolic import SymbolicSimulator
from rtp_ros.sim.traps import KINDS, Trap, draw_trap

FEWEST_BETWEEN = 20
_LATEST_CAUSE = 12
"""Each case draws a step below this, before which its cause may not come."""
_REPLAYED_EVERY = 3
"""One seed in this many is replayed, since that needs the model and is far slower than blaming."""
_COLUMNS = {
    "Hindsight": "hindsight",
    "Blame the first": "first",
    "Blame the last": "last",
    "Avoided next time": "avoided",
    "Avoided without hindsight": "avoided_without",
}


@dataclass(frozen=True)
class Case:
    """An episode that walks into a trap, with the indices of the cause and of its effect."""

    trap: Trap
    trace: list[Attempt]
    cause: int
    effect: int


class _Teacher:
    """The pretraining teacher as a policy. It ignores the goal's order until it has erred."""

    def __init__(self, trap: Trap) -> None:
        self._trap, self._has_erred = trap, False

    def propose(self, situation: Situation, count: int, seed: int) -> list[Action]:
        if not self._has_erred:
            situation = replace(situation, goal=tuple(replace(c, after=()) for c in situation.goal))
        options = all_options(situation)
        labels = alignments(situation, options)
        action = options[labels.index(max(labels))].action
        self._has_erred |= action == self._trap.mistake
        return [action]


class _Recorder(PlainMonitor):
    def __init__(self) -> None:
        self.attempts: dict[int, Attempt] = {}

    def judge(self, attempt: Attempt) -> Verdict:
        self.attempts[attempt.index] = attempt
        return super().judge(attempt)


def draw_case(kind: Cause, seed: int) -> Case:
    """Draws traps until one's effect comes at least `FEWEST_BETWEEN` steps after its cause.

    Cause and effect are known from how the trap was built, not from the monitor's judgement.
    """
    rng = random.Random(f"hindsight {kind} {seed}")

    def taught(trap: Trap) -> tuple[bool, list[Attempt]]:
        agent = Agent(SymbolicSimulator(trap.world), None, _Teacher(trap), PlainMonitor())
        return _play(trap, agent, Planning(hindsight_every=0))

    earliest = rng.randrange(_LATEST_CAUSE)
    while True:
        trap = draw_trap(kind, seed, rng).with_late_in("")
        _, search = taught(trap)
        cause = _mistake_in(search, trap)
        if cause is None or cause < earliest or len(search) <= cause + FEWEST_BETWEEN:
            continue
        trap = trap.with_late_in(search[-1].after.searched[-1])
        success, trace = taught(trap)
        if success and (effect := _discovery_in(trace, trap)) >= cause + FEWEST_BETWEEN:
            return Case(trap, trace, cause, effect)


def blamed(case: Case) -> dict[str, bool]:
    """Returns whether each way of blaming singles out the cause. A tie is a miss.

    The two baselines, `first` and `last`, are told whether the cause was a placing or a trip.
    """
    scores = [verdict.score for verdict in PlainMonitor().review(case.trace)]
    alike = [
        a.index for a in case.trace[: case.effect] if type(a.action) is type(case.trap.mistake)
    ]
    return {
        "hindsight": [at for at, s in enumerate(scores) if s == min(scores)] == [case.cause],
        "first": alike[0] == case.cause,
        "last": alike[-1] == case.cause,
    }


def play(config: Config, seed: int) -> list[Json]:
    """Returns the results of one case of each kind, which for some seeds include a replay."""
    results = []
    for kind in KINDS:
        case = draw_case(kind, seed)
        action_prompt = prompts.action_prompt(
            option_for(FeatureExtractor(case.trace[case.cause].situation), case.trap.mistake)
        )
        results.append(
            {
                "kind": kind,
                "seed": seed,
                "mistake": str(case.trap.mistake),
                "steps": len(case.trace),
            }
            | {"cause": case.cause, "effect": case.effect, **blamed(case)}
            | {"prompt_tokens": len(load_model(config.model).model.encode(action_prompt))}
        )
        if seed % _REPLAYED_EVERY == 0:
            results[-1]["avoided"] = is_avoided(case.trap, config, "full", seed)
            results[-1]["avoided_without"] = is_avoided(case.trap, config, "no-hindsight", seed)
    return results


def summarise(cases: Sequence[Json]) -> Json:
    """Returns the counts of correct blame and of avoided mistakes, by kind of cause and overall."""

    def figures(own: Sequence[Json]) -> Json:
        counts = {key: sum(case.get(key, 0) for case in own) for key in _COLUMNS.values()}
        gaps = [case["effect"] - case["cause"] for case in own]
        return counts | {
            "cases": len(own),
            "replayed": sum("avoided" in case for case in own),
            "hindsight_95_interval": wilson_interval(counts["hindsight"], len(own)),
            "steps_between": [min(gaps), max(gaps)],
            "most_prompt_tokens": max(case["prompt_tokens"] for case in own),
        }

    by_kind = {
        str(kind): figures([case for case in cases if case["kind"] == kind]) for kind in KINDS
    }
    return {**by_kind, "all": figures(cases)}


def table(summary: Json) -> str:
    """Returns the summary as a Markdown table, with a row for each kind of cause."""

    def count(own: Json, key: str) -> str:
        return f"{own[key]} of {own['replayed']}" if key.startswith("avoided") else str(own[key])

    rows = [
        [kind, str(own["cases"]), "{} to {}".format(*own["steps_between"])]
        + [count(own, key) for key in _COLUMNS.values()]
        for kind, own in summary.items()
    ]
    return markdown(["Cause", "Cases", "Steps to its effect", *_COLUMNS], rows)


def is_avoided(trap: Trap, config: Config, method_name: str, seed: int) -> bool:
    """Returns whether, having watched the mistake, the method avoids it and meets the goal."""
    method = METHODS[method_name]
    config = method.applied_to(config, seed)
    with tempfile.TemporaryDirectory() as folder, agents(config, method, Path(folder)) as agent_for:
        onlooker = replace(
            agent_for(SymbolicSimulator(trap.world)), policy=_Teacher(trap), reflector=None
        )
        _play(trap, onlooker, config.planning)
        success, trace = _play(trap, agent_for(SymbolicSimulator(trap.world)), config.planning)
    return success and _mistake_in(trace, trap) is None


def _play(trap: Trap, agent: Agent, settings: Planning) -> tuple[bool, list[Attempt]]:
    recorder, task = _Recorder(), Task(conditions=tuple(map(str, trap.world.goal)))
    result = Episode(replace(agent, monitor=recorder), settings).run(task)
    return result.success, list(recorder.attempts.values())


def _mistake_in(trace: Sequence[Attempt], trap: Trap) -> int | None:
    early = trace[: _discovery_in(trace, trap)]
    return next((attempt.index for attempt in early if attempt.action == trap.mistake), None)


def _discovery_in(trace: Sequence[Attempt], trap: Trap) -> int:
    return next((attempt.index for attempt in trace if attempt.after.find(trap.late)), len(trace))
