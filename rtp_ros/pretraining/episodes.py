"""Pretraining data: what works comes from physics, and what helps from the teacher."""

from __future__ import annotations

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace

from rtp_ros.config import Config
from rtp_ros.core.actions import Place
from rtp_ros.core.errors import TaskError
from rtp_ros.core.facts import Option
from rtp_ros.core.outcomes import Cause, Outcome
from rtp_ros.core.protocols import Cancel
from rtp_ros.core.records import Situation
from rtp_ros.core.scene import ELSEWHERE, HAND
from rtp_ros.models.policy import all_options
from rtp_ros.pretraining.scenes import pretraining_world, random_goal
from rtp_ros.pretraining.teacher import alignments, imagine, is_possible
from rtp_ros.sim.cell import SimulatedCell
from rtp_ros.sim.truth import true_scene

_TRIALS_AN_EPISODE = 24
_FEASIBILITY_AFTER_FAILURES = (None, 0.2, 0.0)
"""A move that failed once deserves another try only when there is nothing better."""


@dataclass(frozen=True)
class Labelled:
    option: Option
    feasibility: float | None = None
    safety: float | None = None
    alignment: float | None = None


def physical_trials(rng: random.Random, config: Config) -> list[Labelled]:
    """Tries moves at random, bad ones too, through the real camera, executor and physics."""
    world, trials = pretraining_world(rng), []
    with SimulatedCell(world, config) as cell:
        for _ in range(_TRIALS_AN_EPISODE):
            try:
                scene = cell.observe(Cancel())
                if not (options := all_options(Situation(scene, world.goal))):
                    break
                option = rng.choice(options)
                report = cell.execute(option.action, scene, Cancel())
            except TaskError:
                break
            truth = true_scene(cell.simulation).find(option.action.subject)
            if truth is None:
                continue
            wanted = option.action.place if isinstance(option.action, Place) else HAND
            tried = report.outcome != Outcome.REFUSED
            harm = report.cause in (Cause.CONTACT, Cause.DROPPED) or truth.place == ELSEWHERE
            worked = tried and truth.place == wanted
            trials.append(Labelled(option, float(worked), float(not harm) if tried else None))
    return trials


def imagined_decisions(rng: random.Random) -> Iterator[list[Labelled]]:
    """Every option of each decision in an episode that a careless teacher plays without physics."""
    scene = pretraining_world(rng).scene
    situation = Situation(scene, random_goal(rng, scene))
    carelessness = rng.choice((0.0, 0.2, 0.5))
    for step in range(4 * len(scene.objects)):
        options = all_options(situation)
        labels = alignments(situation, options)
        yield [
            Labelled(option, _FEASIBILITY_AFTER_FAILURES[option.facts.failures], None, label)
            for option, label in zip(options, labels, strict=True)
        ]
        possible = [option for option in options if is_possible(option)]
        if not possible or (not any(labels) and step > 3 and rng.random() < 0.7):
            return
        careless = rng.random() < carelessness or not any(labels)
        action = (rng.choice(possible) if careless else rng.choices(options, labels)[0]).action
        mishap = rng.random()
        if mishap < 0.08 and getattr(action, "place", "") != "table":
            situation = replace(
                situation, failures=(*situation.failures, *[action] * rng.randint(1, 2))
            )
        elif mishap < 0.09 and not situation.scene.held:
            objects = (
                replace(o, broken=o.broken or o.name == action.subject)
                for o in situation.scene.objects
            )
            situation = replace(situation, scene=replace(scene, objects=tuple(objects)))
        else:
            situation = replace(situation, scene=imagine(situation.scene, action))
