"""The internal reflector: the prior's log-odds, corrected by the language model's adapter."""

from __future__ import annotations

from collections.abc import Sequence

import torch

from rtp_ros.domains.tabletop.models import prompts
from rtp_ros.domains.tabletop.models.prior import Prior
from rtp_ros.domains.tabletop.state.actions import Action
from rtp_ros.domains.tabletop.state.feature_extractor import FeatureExtractor
from rtp_ros.domains.tabletop.state.features import (
    MOST,
    Fit,
    GoalStatus,
    Option,
    PickFeatures,
    TripFeatures,
    UseFeatures,
)
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.llm.lines import Scorer
from rtp_ros.loop.records import Candidate

REFLECTOR = "reflector"
RETESTING = "retesting whether"

_DOUBTS = ("expected to fail", "expected to do harm", "expected to set the goal back")
_WORTH_MENTIONING = 0.25


class ModelReflector:
    def __init__(self, prior: Prior, scorer: Scorer | None) -> None:
        """Without a scorer, the language model has no part in the score."""
        self._prior, self._scorer = prior, scorer

    def parts(self, options: Sequence[Option]) -> tuple[torch.Tensor, torch.Tensor]:
        """The prior's log-odds and the model's correction, each as [options, aspects]."""
        with torch.no_grad():
            prior = self._prior([option.features for option in options])
        if self._scorer is None or not options:
            return prior, torch.zeros_like(prior)
        return prior, self._scorer.shifts(
            REFLECTOR, [prompts.action_prompt(option) for option in options]
        )

    @torch.no_grad()
    def expect(self, options: Sequence[Option]) -> torch.Tensor:
        """Feasibility, safety and alignment, each from 0 to 1."""
        return torch.sigmoid(torch.add(*self.parts(options)))

    @torch.no_grad()
    def score(self, situation: Situation, actions: Sequence[Action]) -> list[Candidate]:
        extractor = FeatureExtractor(situation)
        options = [extractor.option(action) for action in actions]
        lessons = [extractor.lessons_on(option.item, option.action) for option in options]
        prior, correction = self.parts(options)
        set_aside = [situation.last_resort or any(x.retest for x in own) for own in lessons]
        expected = torch.sigmoid(prior + correction * ~torch.tensor(set_aside).bool()[:, None])
        learned_doubt = torch.sigmoid(prior) - expected
        candidates = []
        for option, own, aspects, doubt in zip(
            options, lessons, expected, learned_doubt, strict=True
        ):
            reason = _reason(option)
            if own and option.action not in situation.failures:
                reason = f"{RETESTING if own[0].retest else 'lesson:'} {own[0].claim}"
            elif doubt.max() > _WORTH_MENTIONING:
                reason = f"from experience, {_DOUBTS[int(doubt.argmax())]}; {reason}"
            feasibility, safety, alignment = aspects.tolist()
            score = 100 * feasibility * safety * alignment
            candidates.append(
                Candidate(option.action, score, feasibility, safety, alignment, reason)
            )
        return candidates


def _reason(option: Option) -> str:
    """The fact that a person would point to first. It explains a score, and never sets one."""
    features = option.features
    remarks: list[tuple[object, str]]
    if isinstance(features, UseFeatures):
        remarks = [(True, f"its skill rates it at {features.promise:.0%}")]
    elif isinstance(features, TripFeatures):
        remarks = [
            (features.early, "it is not this one's turn yet"),
            (features.to_snuggest < MOST, "towards the smallest place that it fits"),
            (features.work_here, "there is something to do here"),
            (
                features.to_work < MOST,
                "towards its place" if features.holding else "towards a thing",
            ),
            (features.to_search < MOST, "towards a room that has not been searched"),
            (True, "nothing that is needed is nearer that way"),
        ]
    elif isinstance(features, PickFeatures):
        remarks = [
            (features.broken, "it is broken"),
            (features.grasp == Fit.NONE, "too wide for the hand"),
            (features.blocks, "it is where another object needs to go"),
            (features.early, "it is not its turn yet"),
            (features.staying != GoalStatus.AGAINST, "the goal does not ask to move it"),
            (not features.free_places, "it has no free place to go"),
            (features.free_places == 1, "it has one place left to go"),
            (True, "it has several places to go"),
        ]
    else:
        remarks = [
            (features.occupied, "the compartment is taken"),
            (features.fit == Fit.NONE, "it does not fit"),
            (features.going == GoalStatus.AGAINST, "the goal wants it elsewhere"),
            (features.early, "it is not its turn yet"),
            (
                features.searching and features.smaller_places,
                "something not yet found may need this",
            ),
            (features.rivals and not features.rival_places, "another object fits nowhere else"),
            (features.fit == Fit.TIGHT, "a very tight fit"),
            (features.rivals, "it fits, but so do others"),
            (True, "it fits, and nothing else needs the place"),
        ]
    if features.failures:
        return "this, or one like it, has failed here"
    return next(remark for applies, remark in remarks if applies)
