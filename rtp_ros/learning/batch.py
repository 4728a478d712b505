"""Turns judged steps into what an update trains on, and what it must leave alone."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch

from rtp_ros.core.facts import Option, Survey
from rtp_ros.core.records import Experience
from rtp_ros.core.scene import HAND, TABLE
from rtp_ros.learning.losses import targets_of
from rtp_ros.models import prompts
from rtp_ros.models.policy import all_options

_FAILURES, _SUCCESSES, _UNTRIED, _DECISIONS = 5, 10, 14, 2
_OF_THE_OTHER_SKILL = 4


@dataclass(frozen=True)
class Evidence:
    options: list[Option]
    targets: torch.Tensor
    """As [options, aspects], with NaN where a step showed nothing."""

    @classmethod
    def of(cls, experiences: Sequence[Experience]) -> Evidence:
        """Options are described without the working memory, which a later episode will lack."""
        options, verdicts = [], []
        for experience in experiences:
            survey = Survey(replace(experience.situation, failures=()))
            for action in (experience.action, *experience.verdict.implicated):
                options.append(survey.option(action))
                verdicts.append(experience.verdict)
        return cls(options, targets_of(verdicts).reshape(-1, 3))


@dataclass(frozen=True)
class Batch:
    evidence: Evidence
    """The news, and a replay of older failures and successes."""
    untried: list[Option]
    """The other ways of handling the same things, and a sample of the rest."""
    alternatives: int
    """How many of the untried come first for being other ways."""
    decisions: list[list[Option]]
    """Every option of a few decisions, for the policy."""


def draw_batch(
    news: Sequence[Experience], memory: Sequence[Experience], rng: random.Random
) -> Batch:
    def some(items: Sequence[Experience], count: int) -> list[Experience]:
        """Half are the newest, and half are from any time."""
        newest = list(items[-(count // 2) :])
        older = items[: len(items) - len(newest)]
        return [*rng.sample(older, min(len(older), count - len(newest))), *newest]

    older = [experience for experience in memory if experience not in news]
    failures = some([e for e in older if e.verdict.went_wrong], _FAILURES)
    successes = some([e for e in older if not e.verdict.went_wrong], _SUCCESSES)
    chosen = [*successes, *failures, *news]
    evidence = Evidence.of(chosen)

    tried = {prompts.deed(option) for option in evidence.options}
    alternatives: dict[str, Option] = {}
    others: dict[str, Option] = {}
    for experience in chosen:
        for option in _handlings(experience):
            same_thing = option.action.subject == experience.action.subject
            if prompts.deed(option) not in tried:
                group = alternatives if same_thing and experience.verdict.went_wrong else others
                group[prompts.deed(option)] = option
    rest = [option for deed, option in others.items() if deed not in alternatives]
    ways = list(alternatives.values())[-_UNTRIED:]
    untried = ways + rng.sample(rest, min(len(rest), _UNTRIED))

    replayed = rng.sample(chosen[:-1], min(len(chosen) - 1, _DECISIONS - 1))
    situations = [replace(e.situation, failures=()) for e in (chosen[-1], *replayed)]
    return Batch(evidence, untried, len(ways), [all_options(s) for s in situations])


def _handlings(experience: Experience) -> list[Option]:
    """The step's options, and some for the same thing's other skill: a slip is no reason to doubt
    placing it, nor a lid to doubt picking it."""
    situation, name = replace(experience.situation, failures=()), experience.action.subject
    turned = situation.scene.moved(name, TABLE if situation.scene.held else HAND)
    others = [o for o in all_options(replace(situation, scene=turned)) if o.item.name == name]
    return [*others[-_OF_THE_OTHER_SKILL:], *all_options(situation)]
