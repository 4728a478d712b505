"""The internal reflector: the prior's log-odds, corrected by the language model's adapter."""

from __future__ import annotations

from collections.abc import Sequence

import torch

from rtp_ros.domains.tabletop.models import prompts
from rtp_ros.domains.tabletop.models.prior import Prior
from rtp_ros.domains.tabletop.skills.registry import option_for
from rtp_ros.domains.tabletop.state.actions import Action
from rtp_ros.domains.tabletop.state.feature_extractor import FeatureExtractor
from rtp_ros.domains.tabletop.state.features import Option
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
        options = [option_for(extractor, action) for action in actions]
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
    features = option.features
    return "this, or one like it, has failed here" if features.failures else features.reason()
