"""Turns the stored steps into training targets, and fits the heads to them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch

from rtp_ros.domains.tabletop.learning.trials import Trial, extractor_of
from rtp_ros.domains.tabletop.models import option_features, prompts
from rtp_ros.domains.tabletop.models.learned import (
    ASPECTS,
    PREFERENCE,
    ROLES,
    Learned,
    ways_of_doing,
)
from rtp_ros.domains.tabletop.models.prior import Prior
from rtp_ros.domains.tabletop.skills.registry import option_for
from rtp_ros.domains.tabletop.state.actions import Action
from rtp_ros.domains.tabletop.state.features import Option
from rtp_ros.domains.tabletop.state.hypotheses import Hypothesis
from rtp_ros.learning.head import Case, Head, fit
from rtp_ros.loop.outcomes import Cause

FEASIBILITY, SAFETY, ALIGNMENT = ASPECTS

_RIDGE = 0.5
_FEARED = -5.5
"""The target log-odds for a failure of a kind of thing. The lower they are, the further the caution
spreads to things that are less like the one that failed."""
_DOUBTFUL, _BETTER = 0.1, 0.25
"""Target probabilities for a step that hindsight blamed, and for the action that it suggests
instead. The second beats a mistake, but not a plainly good move."""
_WANTED, _ANCHOR_WEIGHT = 12.0, 100.0
_UNREMARKED_WEIGHT = 0.3
"""The weight of a step that no operator corrected, which says less than a correction does."""


class Target(NamedTuple):
    """The output that one head should give for one option."""

    role: str
    option: Option
    log_odds: float | None
    """The target. None stands for the log-odds before any head."""
    side: int
    general: bool = True
    """Whether it is to reach things of the same kind, or only the very same action prompt."""
    weight: float = 1.0


class Fit(NamedTuple):
    """Heads, and what they were fitted to."""

    heads: dict[str, Head]
    cases: dict[str, list[Case]]
    starting: dict[str, list[float]]
    """Each case's log-odds before the heads."""


def targets_of(trials: Sequence[Trial], hypotheses: Sequence[Hypothesis] | None) -> list[Target]:
    """Returns the targets. With None, no lessons are kept, and every verdict counts as it is.

    A failure that a lesson on measured traits explains is only remembered, since that lesson
    generalises it. One that no lesson explains is a fluke, or out of date, and is left out.
    """
    targets: list[Target] = []
    for at, trial in enumerate(trials):
        if not trial.cause:
            targets += (Target(role, trial.option, None, 1) for role in (FEASIBILITY, SAFETY))
            targets.append(Target(ALIGNMENT, trial.option, None, 1, True, _UNREMARKED_WEIGHT))
        elif (general := _reach(trial, trials[at + 1 :], hypotheses)) is not None:
            targets += _against(trial, general)
    # On each action prompt the latest opinion stands, and an operator's over hindsight's.
    ranked = sorted(trials, key=lambda t: t.experience.verdict.cause == Cause.CORRECTED)
    for trial in {prompts.action_prompt(t.option): t for t in ranked}.values():
        targets += _opinions(trial)
    for trial in {(t.name, t.option.action.verb): t for t in trials if t.is_wanted}.values():
        targets.append(Target(PREFERENCE, trial.option, _WANTED, 0))
        targets += (Target(PREFERENCE, other, None, 0) for other in _passed_over(trial))
    return targets


@torch.no_grad()
def fitted(targets: Sequence[Target], prior: Prior, learned: Learned) -> Fit:
    """Returns the heads that meet the targets best, on top of the prior and the starting heads."""
    asked = {target.role for target in targets if target.log_odds is not None}
    targets = [target for target in targets if target.role in asked]
    options = list({id(target.option): target.option for target in targets}.values())
    rows = {id(option): row for row, option in enumerate(options)}
    before = learned.read(options, [learned.starting])
    before[:, : len(ASPECTS)] += prior([option.features for option in options])
    shared, log_odds = learned.features(options), before.tolist()
    result = Fit({}, {role: [] for role in ROLES}, {role: [] for role in ROLES})
    for role, option, aim, side, general, weight in targets:
        start = log_odds[rows[id(option)]][ROLES.index(role)]
        shift = 0.0 if aim is None or side * (aim - start) < 0 else aim - start
        features = shared[rows[id(option)]] if general else option_features.of_the_option(option)
        result.cases[role].append(Case(features, shift, side, weight))
        result.starting[role].append(start)
    for role, cases in result.cases.items():
        result.heads[role] = fit([*cases, *_anchors(targets, role)], _RIDGE)
    return result


def _anchors(targets: Sequence[Target], role: str) -> list[Case]:
    """Returns cases that keep the heads from blaming failures on a thing's having the usual size.

    Where the known things are all of about one size, caution would otherwise spread to them all.
    """
    named = [x for x in targets if x.role == role != PREFERENCE and x.option.item.is_recognisable]
    if not (ways := {option_features.way_of(x.option) for x in named if x.general and x.side < 0}):
        return []
    usual = option_features.of_the_usual_size(sorted(ways), [x.option.item for x in named])
    return [Case(features, 0.0, 0, _ANCHOR_WEIGHT) for features in usual]


def _reach(
    failure: Trial, later: Sequence[Trial], hypotheses: Sequence[Hypothesis] | None
) -> bool | None:
    """Whether a failure is to be generalised, or None if it is not to be learned at all."""
    prompt = prompts.action_prompt(failure.option)
    same = (t for t in later if t.option.action == failure.option.action and not t.cause)
    same = (t for t in same if t.may_share_object_with(failure))
    has_worked_since = any(prompts.action_prompt(t.option) == prompt for t in same)
    if hypotheses is None:
        return None if has_worked_since else True
    if supported := [hypothesis for hypothesis in hypotheses if failure.supports(hypothesis)]:
        return all(hypothesis.things.is_by_meaning for hypothesis in supported)
    # No lesson can describe a plug-in's verb, and there is no room for a lesson on every named
    # thing, so such failures are learned without one.
    if has_worked_since or (failure.option.is_pretrained and not failure.tells_of_a_kind):
        return None
    return failure.option.item.is_recognisable


def _against(failure: Trial, general: bool) -> Iterator[Target]:
    verdict = failure.experience.verdict
    if failure.cause == Cause.CORRECTED:
        aim = _logit(verdict.score / 100)
        yield Target(ALIGNMENT, failure.option, aim - 2 * general, -1, general)
        return
    aim = _FEARED if general else _logit(_DOUBTFUL)
    for option in (failure.option, *(_option(failure, x) for x in verdict.implicated)):
        for role in (FEASIBILITY, SAFETY) if failure.cause.is_harmful else (FEASIBILITY,):
            yield Target(role, option, aim, -1, general)


def _opinions(trial: Trial) -> Iterator[Target]:
    """Yields the alignment targets from an operator's praise and from hindsight's blame.

    Hindsight's praise goes to every step of a success, so only its blame tells them apart.
    """
    verdict = trial.experience.verdict
    if verdict.cause == Cause.CORRECTED:
        if verdict.score >= 50:
            yield Target(ALIGNMENT, trial.option, _logit(verdict.score / 100), 1, general=False)
    elif verdict.alignment is not None and verdict.alignment < 0.5:
        yield Target(ALIGNMENT, trial.option, _logit(_DOUBTFUL), -1, general=False)
        for action in verdict.instead:
            yield Target(ALIGNMENT, _option(trial, action), _logit(_BETTER), 1, general=False)


def _passed_over(wanted: Trial) -> list[Option]:
    action, scene = wanted.option.action, wanted.experience.situation.scene
    return [_option(wanted, way) for way in ways_of_doing(action, scene.places) if way != action]


def _option(trial: Trial, action: Action) -> Option:
    return option_for(extractor_of(trial.experience), action)


def _logit(chance: float) -> float:
    chance = min(max(chance, 0.02), 0.95)
    return math.log(chance / (1 - chance))
