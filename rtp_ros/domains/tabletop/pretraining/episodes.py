"""Pretraining data: what works comes from physics, and what helps from the teacher."""

from __future__ import annotations

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace

from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.models.policy import all_options
from rtp_ros.domains.tabletop.pretraining.scenes import (
    pretraining_home,
    pretraining_world,
    random_goal,
)
from rtp_ros.domains.tabletop.pretraining.teacher import alignments, is_possible
from rtp_ros.domains.tabletop.skills.registry import verb_of
from rtp_ros.domains.tabletop.state.actions import Go, Pick
from rtp_ros.domains.tabletop.state.features import Option
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.domains.tabletop.state.scene import ELSEWHERE, is_table
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.sim.cell import SimulatedCell
from rtp_ros.sim.symbolic import SymbolicSimulator
from rtp_ros.sim.truth import true_scene
from rtp_ros.sim.world import World
from rtp_ros.support.errors import TaskError

_TRIALS_AN_EPISODE = 24
_HOMES = 0.4
_FEASIBILITY_AFTER_FAILURES = (None, 0.2, 0.0)
"""A move that failed once deserves another try only when there is nothing better."""


@dataclass(frozen=True)
class Labelled:
    """An option with a target from 0 to 1 for each aspect, or None where there is no evidence."""

    option: Option
    feasibility: float | None = None
    safety: float | None = None
    alignment: float | None = None


def physical_trials(world: World, rng: random.Random, config: Config) -> list[Labelled]:
    """Tries moves at random, bad ones too, through the real camera, executor and physics."""
    trials = []
    with SimulatedCell(world, config) as cell:
        for _ in range(_TRIALS_AN_EPISODE):
            try:
                scene = cell.observe(Cancel())
                if not (options := _options(Situation(scene, world.goal))):
                    break
                option = rng.choice(options)
                report = cell.execute(option.action, scene, Cancel())
            except TaskError:
                break
            truth = true_scene(cell.simulation)
            item = truth.find(option.item.name)
            if item is None and not isinstance(option.action, Go):
                continue
            tried, lost = report.outcome != Outcome.REFUSED, item and item.place == ELSEWHERE
            harm = report.cause in (Cause.CONTACT, Cause.DROPPED) or lost
            worked = tried and verb_of(option.action).has_come_true(option.action, truth)
            trials.append(Labelled(option, float(worked), float(not harm) if tried else None))
    return trials


def imagined_decisions(rng: random.Random) -> Iterator[list[Labelled]]:
    """Plays an episode without physics, with a careless teacher, and yields each decision.

    A decision is a list of all its options, labelled.
    """
    world = pretraining_home(rng) if rng.random() < _HOMES else pretraining_world(rng)
    goal = world.goal if world.home else random_goal(rng, world.scene)
    robot, carelessness = SymbolicSimulator(world), rng.choice((0.0, 0.2, 0.5))
    if world.home and rng.random() < 0.15:  # as if an earlier goal had shown the robot these rooms
        for room in (*rng.sample(world.scene.unsearched, 3), world.scene.here):
            robot.execute(Go(room, ""), world.scene, Cancel())
    situation, broken = Situation(world.scene, goal), set[str]()
    for step in range((7 if world.home else 4) * len(world.scene.objects)):
        seen = robot.observe(Cancel())
        seen = replace(
            seen, objects=tuple(replace(o, broken=o.name in broken) for o in seen.objects)
        )
        situation = replace(situation, scene=seen.continuing(situation.scene if step else seen))
        options = _options(situation)
        labels = alignments(situation, options)
        yield [
            Labelled(option, _FEASIBILITY_AFTER_FAILURES[option.features.failures], None, label)
            for option, label in zip(options, labels, strict=True)
        ]
        possible = [option for option in options if is_possible(option)]
        if not possible or (not any(labels) and step > 3 and rng.random() < 0.7):
            return
        careless = rng.random() < carelessness or not any(labels)
        option = rng.choice(possible) if careless else rng.choices(options, labels)[0]
        action, mishap = option.action, rng.random()
        if mishap < (0.04 if world.home else 0.08) and not is_table(getattr(action, "place", "")):
            back = [Go(action.origin, action.room)] if isinstance(action, Go) else []
            failures = (*situation.failures, *[action, *back] * rng.randint(1, 2))
            situation = replace(situation, failures=failures)
        elif mishap > 0.99 and isinstance(action, Pick):
            broken.add(action.subject)
        else:
            robot.execute(action, seen, Cancel())


def _options(situation: Situation) -> list[Option]:
    """Returns the options that the teacher can label: those of verbs with a head in the prior."""
    return [option for option in all_options(situation) if option.is_pretrained]
