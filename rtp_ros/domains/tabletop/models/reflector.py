"""The internal reflector: the prior's log-odds, corrected by the adapter and the learned heads."""

from __future__ import annotations

from collections.abc import Sequence

import torch

from rtp_ros.domains.tabletop.models import prompts
from rtp_ros.domains.tabletop.models.kinds import with_members
from rtp_ros.domains.tabletop.models.learned import Learned, set_aside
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
    """Scores an action by the product of its feasibility, safety and alignment."""

    def __init__(self, prior: Prior, scorer: Scorer | None, learned: Learned | None = None) -> None:
        """Makes the reflector. Without a scorer, the language model has no part in the score."""
        self._prior, self._scorer, self._learned = prior, scorer, learned or Learned(None)

    def parts(self, options: Sequence[Option]) -> tuple[torch.Tensor, torch.Tensor]:
        """Returns the prior's log-odds and the model's correction, each as [options, aspects]."""
        with torch.no_grad():
            prior = self._prior([option.features for option in options])
        if self._scorer is None or not options:
            return prior, torch.zeros_like(prior)
        return prior, self._scorer.shifts(
            REFLECTOR, [prompts.action_prompt(option) for option in options]
        )

    @torch.no_grad()
    def score(self, situation: Situation, actions: Sequence[Action]) -> list[Candidate]:
        """Returns a candidate for each action, with the lesson or feature that matters most."""
        extractor = FeatureExtractor(with_members(situation, self._learned.meaning))
        options = [option_for(extractor, action) for action in actions]
        lessons = [extractor.lessons_on(option.item, option.action) for option in options]
        starting = torch.add(*self.parts(options))
        shifts = self._learned.shifts(options) * ~set_aside(extractor, options)[:, None]
        shifts[:, -1] += self._learned.preferences(extractor, options)
        expected = torch.sigmoid(starting + shifts)
        learned_doubt = torch.sigmoid(starting) - expected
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
