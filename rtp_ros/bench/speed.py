"""How fast a decision and an update are, as ratios of times that are taken side by side.

Episodes are played once, with physics. Their situations are then decided again in every way.
"""

from __future__ import annotations

import contextlib
import functools
import random
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch

from rtp_ros.bench import standstill
from rtp_ros.bench.episodes import agents, load_model
from rtp_ros.bench.methods import METHODS
from rtp_ros.bench.plain import Batched, plain_model
from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.assembly import Assembly
from rtp_ros.domains.tabletop.backends.local import backend_for
from rtp_ros.domains.tabletop.models import prompts
from rtp_ros.domains.tabletop.models.policy import ModelPolicy, all_options
from rtp_ros.domains.tabletop.models.reflector import ModelReflector
from rtp_ros.domains.tabletop.skills.registry import variants_of
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.domains.tabletop.state.scene import (
    BOX,
    COLOURS,
    CUPBOARD,
    CYLINDER,
    Pose,
    SceneObject,
    Size,
)
from rtp_ros.llm.lines import BASE, Scorer
from rtp_ros.loop.episode import Episode, imagine
from rtp_ros.loop.records import Candidate, Experience, Knowledge, Task
from rtp_ros.report.results import Json
from rtp_ros.sim.cell import SimulatedCell
from rtp_ros.sim.generator import cupboard_world
from rtp_ros.sim.world import DEFAULT_WORLD, World, load_world

Value = TypeVar("Value")

_CANDIDATES = 4
_OBJECTS = (6, 15, 30, 60)


class _Recorder:
    """A `Learner` that only keeps the steps."""

    def __init__(self) -> None:
        self.steps: dict[int, Experience] = {}

    def begin_episode(self) -> None:
        """It has no adapters."""

    def adopt(self) -> Knowledge:
        """Returns that nothing is known."""
        return Knowledge()

    def learn(self, experiences: Sequence[Experience]) -> None:
        """Keeps the latest verdict on each step."""
        self.steps |= {experience.verdict.step: experience for experience in experiences}


def run(config: Config, seeds: Sequence[int]) -> Json:
    """Returns the ratios, and the times that they are made of."""
    _say("the nodes")
    local = config.changed(model={"backend": "local"})
    nodes = standstill.measure(local)
    _say("the episodes")
    worlds = [load_world(DEFAULT_WORLD), *map(cupboard_world, seeds)]
    episodes = [_play(local, world) for world in worlds]
    _say("the decisions")
    decisions = [row for steps in episodes for row in _decide_again(config, steps)]
    growth = {count: _crowded(local, count) for count in _OBJECTS}
    _say("an update")
    update_s = _update_s(local, episodes[0])

    def ratio(above: str, below: str, rows: Sequence[Json] = decisions) -> float:
        both = [row for row in rows if above in row and below in row]
        return float(sum(row[above] for row in both) / sum(row[below] for row in both))

    later = [row for row in decisions if row["kind"] != "first"]
    ratios = {
        "plain_over_tuned": ratio("plain_s", "tuned_s"),
        "reflective_over_vanilla": ratio("tuned_s", "vanilla_s"),
        "decision_over_prefill": ratio("tuned_s", "prefill_s", later),
        "idle_over_motion": nodes["idle_s"] / nodes["motion_s"],
        "update_over_decision": update_s / float(np.mean([row["tuned_s"] for row in decisions])),
        "sixty_objects_over_six": growth[60] / growth[6],
    }
    timed = {
        key.removesuffix("_s"): [row[key] for row in decisions if key in row]
        for key in ("tuned_s", "vanilla_s", "plain_s", "served_s")
    }
    timed["added_by_reflection"] = [row["tuned_s"] - row["vanilla_s"] for row in decisions]
    for kind in ("first", "after a failure"):
        timed[kind] = [row["tuned_s"] for row in decisions if row["kind"] == kind]
    timed["through_the_nodes"] = nodes["decide_s"]
    summary = ratios | {
        f"{name} s, median to p95": np.percentile(seconds, (50, 95)).tolist()
        for name, seconds in timed.items()
        if seconds
    }
    summary["widest_score_gap"] = max(row.get("score_gap", 0.0) for row in decisions)
    summary["peak_memory_gb"] = nodes["peak_memory_gb"]
    details = {"decisions": decisions, "growth_s": growth, "update_s": update_s, "nodes": nodes}
    return {"ratios": ratios, "summary": summary, **details}


def _play(config: Config, world: World) -> list[Experience]:
    recorder, method = _Recorder(), METHODS["in-action"]
    with (
        tempfile.TemporaryDirectory() as folder,
        agents(config, method, Path(folder)) as agent_for,
        SimulatedCell(world, config) as cell,
    ):
        agent = replace(agent_for(cell), learner=recorder)
        Episode(agent, config.planning).run(Task(conditions=tuple(map(str, world.goal))))
    return list(recorder.steps.values())


def _decide_again(config: Config, steps: list[Experience]) -> list[Json]:
    """Caches start empty. As in the nodes, the policy and the reflector share one."""
    pretrained = load_model(config.model)
    fresh = pretrained.scorer.with_own_cache
    ways = {"tuned": _way(config, fresh()), "vanilla": _way(config, fresh(), reflects=False)}
    ways["plain"] = _way(config, Batched(plain_model(config.model)))
    rows = []
    with contextlib.closing(backend_for(config, pretrained)) as served:
        if config.model.backend != "local":
            parts = served.policy(config.planning), served.reflector()
            ways["served"] = lambda situation, seed: imagine(
                *parts, situation, _CANDIDATES, seed, variants_of
            )
        for at, step in enumerate(steps):
            failed = at > 0 and steps[at - 1].verdict.feasibility == 0
            row: Json = {"kind": "after a failure" if failed else "later" if at else "first"}
            found = {}
            for name, decide in ways.items():
                found[name], row[f"{name}_s"] = _timed(decide, step.situation, at)
            row["score_gap"] = score_gap(found["tuned"], found["plain"])
            rows.append(row | {"prefill_s": _prefill_s(config, step.situation)})
    return rows


def score_gap(one: Sequence[Candidate], other: Sequence[Candidate]) -> float:
    """An action that only one of them has counts with its whole score."""
    scores = [{c.action: c.score or 0.0 for c in candidates} for candidates in (one, other)]
    return max(abs(scores[0].get(a, 0) - scores[1].get(a, 0)) for a in scores[0] | scores[1])


def _way(
    config: Config, scorer: Scorer, reflects: bool = True
) -> Callable[[Situation, int], list[Candidate]]:
    policy, prior = ModelPolicy(scorer, config.planning), load_model(config.model).prior
    reflector, count = (ModelReflector(prior, scorer), _CANDIDATES) if reflects else (None, 1)
    return lambda situation, seed: imagine(policy, reflector, situation, count, seed, variants_of)


@torch.no_grad()
def _prefill_s(config: Config, situation: Situation) -> float:
    model = plain_model(config.model)
    lines = dict.fromkeys(
        line for option in all_options(situation) for line in prompts.lines(option)
    )
    ids = torch.tensor([model.encode("\n".join(lines))], device=model.device)
    model.use(BASE)
    return _timed(lambda: model.network(input_ids=ids, logits_to_keep=1).logits.cpu())[1]


def _crowded(config: Config, count: int) -> float:
    """A first decision, which is the dearest, among objects of many looks. The best of two."""
    rng, objects = random.Random(count), []
    for number in range(count):
        colour, shape, side = (
            rng.choice(COLOURS),
            rng.choice((BOX, CYLINDER)),
            rng.uniform(0.03, 0.06),
        )
        size, pose = Size(side, side, rng.uniform(0.06, 0.1)), Pose(0.1 * number)
        objects.append(SceneObject(f"{colour} {shape} {number}", colour, shape, size, pose))
    scene = replace(cupboard_world(0).scene, objects=tuple(objects))
    situation = Situation(scene, tuple(Condition(item.name, CUPBOARD) for item in objects))
    fresh = load_model(config.model).scorer.with_own_cache
    return min(_timed(_way(config, fresh()), situation, 0)[1] for _ in range(2))


def _update_s(config: Config, steps: list[Experience]) -> float:
    """The update that the first failure calls for, with its lessons and its stored version."""
    memory = steps[: next(at for at, step in enumerate(steps) if step.verdict.went_wrong) + 1]
    with contextlib.closing(Assembly(config, pretrained=load_model(config.model))) as parts:
        return _timed(parts.learner.learn, memory)[1]


def _timed(work: Callable[..., Value], *arguments: Any) -> tuple[Value, float]:
    started = time.perf_counter()
    return work(*arguments), time.perf_counter() - started


_say = functools.partial(print, "Timing", file=sys.stderr, flush=True)
