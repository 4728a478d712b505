"""Chooses what an update trains on: the news, a replay, and imagined variations of both."""

from __future__ import annotations

import itertools
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from rtp_ros.domains.tabletop.learning.examples import Example, TrainingTargets
from rtp_ros.domains.tabletop.learning.trials import extractor_of
from rtp_ros.domains.tabletop.models import prompts
from rtp_ros.domains.tabletop.models.policy import all_options
from rtp_ros.domains.tabletop.skills.registry import option_for
from rtp_ros.domains.tabletop.state.actions import subject_of
from rtp_ros.domains.tabletop.state.features import Option
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.domains.tabletop.state.scene import BOX, COLOURS, CYLINDER, HAND, SceneObject, Size
from rtp_ros.loop.outcomes import Cause
from rtp_ros.loop.records import Experience

_FAILURES, _SUCCESSES, _CORRECTIONS = 12, 24, 8
_MOST_VARIED, _VARIATIONS, _WAYS, _OF_THE_OTHER_SKILL, _STRANGERS = 4, 14, 3, 4, 16
_REPAINTED, _REBUILT = 0.45, 0.7
"""The chance that a variation draws its colour, and each other trait, afresh."""
_BUILDS = list(itertools.product((BOX, CYLINDER), (0.035, 0.055), (0.07, 0.09)))
"""A shape, a width and a height for each way in which an action prompt can describe them."""

Trait = TypeVar("Trait")


@dataclass(frozen=True)
class Batch:
    judged: list[Example]
    imagined: list[Example]
    decisions: list[list[Option]]
    """Choices among the imagined options, for the policy."""

    @property
    def examples(self) -> list[Example]:
        return [*self.judged, *self.imagined]


def draw_batch(
    news: Sequence[Experience],
    memory: Sequence[Experience],
    grounds: Sequence[Experience],
    imagined_before: Sequence[Option],
    training_targets: TrainingTargets,
    rng: random.Random,
) -> Batch:
    """Returns the examples for one update.

    `grounds` are the failures that the lessons rest on. `imagined_before` are options that earlier
    updates imagined: what they were taught then must be kept, or untaught.
    """

    def some(items: list[Experience], count: int) -> list[Experience]:
        """Half are the newest, and half are from any time."""
        older, newest = items[: -(count // 2)], items[-(count // 2) :]
        return [*rng.sample(older, min(len(older), count // 2)), *newest]

    chosen = {*some([e for e in memory if e.verdict.went_wrong], _FAILURES), *grounds}
    chosen |= {*some([e for e in memory if not e.verdict.went_wrong], _SUCCESSES)}
    corrections = some([e for e in memory if e.verdict.cause == Cause.CORRECTED], _CORRECTIONS)
    # Where two steps read alike, the later one's verdict stands.
    ordered = [*(e for e in memory if e in chosen), *corrections, *news]
    judged = {
        prompts.action_prompt(x.option): x for e in ordered for x in training_targets.judged(e)
    }

    older = [experience for experience in grounds if experience not in news]
    latest = list(news[-(_MOST_VARIED // 2) :])
    varied = latest + rng.sample(older, min(len(older), _MOST_VARIED - len(latest)))
    decisions = [_variations(e, _VARIATIONS // len(varied), rng) for e in varied]
    options = [*imagined_before, *(option for decision in decisions for option in decision)]
    options += [*_other_skill(latest[-1], rng), *_strangers(latest[-1], _STRANGERS, rng)]
    imagined = {
        prompts.action_prompt(option): training_targets.untried(option) for option in options
    }
    untried = [
        example for action_prompt, example in imagined.items() if action_prompt not in judged
    ]
    return Batch(list(judged.values()), untried, decisions)


def ways_of_handling(experience: Experience, place: str | None = None) -> list[Option]:
    """Returns the options for the step's object that look possible, from where it was or from
    `place`. For a step that handled no object, such as a trip, it returns those of its verb."""
    scene, action = experience.situation.scene, experience.action
    if not (subject := subject_of(action)):
        options = all_options(Situation(scene, experience.situation.goal))
        return [option for option in options if option.action.verb == action.verb]
    is_pretrained = option_for(extractor_of(experience), action).is_pretrained
    scene = scene.moved(subject, place) if place else scene
    return [
        option
        for option in all_options(Situation(scene, experience.situation.goal))
        if subject_of(option.action) == subject
        and option.is_pretrained == is_pretrained
        and option.features.looks_possible()
    ]


def _variations(experience: Experience, count: int, rng: random.Random) -> list[Option]:
    """The step's own choice, and the same for near misses, which show what trait matters."""
    ways = ways_of_handling(experience)
    taken = [way for way in ways if way.action == experience.action]
    others = [way for way in ways if way not in taken]
    options = list(ways)
    for _ in range(count - 1 if ways else 0):
        item = _varied(ways[0].item, rng)
        chosen = [*taken, *rng.sample(others, min(len(others), _WAYS - len(taken)))]
        options += [replace(way, item=item) for way in chosen]
    return options


def _other_skill(experience: Experience, rng: random.Random) -> list[Option]:
    """A slip is no reason to doubt placing a thing, nor a lid to doubt picking it."""
    scene = experience.situation.scene
    table = next(table for table in scene.tables if scene.room_of(table) == scene.here)
    ways = ways_of_handling(experience, table if scene.held else HAND)
    return rng.sample(ways, min(len(ways), _OF_THE_OTHER_SKILL))


def _strangers(experience: Experience, count: int, rng: random.Random) -> list[Option]:
    """The step's action on things of every size and shape, which a doubt must not reach unasked."""
    option = option_for(extractor_of(experience), experience.action)
    builds = itertools.cycle(rng.sample(_BUILDS, len(_BUILDS)))
    looks = zip(rng.sample(COLOURS * 2, count), builds, strict=False)
    return [replace(option, item=_made(option.item, colour, *build)) for colour, build in looks]


def _varied(item: SceneObject, rng: random.Random) -> SceneObject:
    def either(new: Trait, old: Trait) -> Trait:
        return new if rng.random() < _REBUILT else old

    shape, width, height = rng.choice(_BUILDS)
    colour = rng.choice(COLOURS) if rng.random() < _REPAINTED else item.colour
    varied = _made(
        item,
        colour,
        either(shape, item.shape),
        either(width, item.size.width),
        either(height, item.size.z),
    )
    keeps_name = item.has_own_name and rng.random() < 0.5
    return replace(varied, name=item.name) if keeps_name else varied


def _made(item: SceneObject, colour: str, shape: str, width: float, height: float) -> SceneObject:
    size = Size(width, width, height)
    return replace(item, name=f"{colour} {shape}", colour=colour, shape=shape, size=size)
