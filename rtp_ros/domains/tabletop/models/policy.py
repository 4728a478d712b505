"""The policy: the language model weighs every well-formed action, and several are drawn."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch

from rtp_ros.domains.tabletop.models import prompts
from rtp_ros.domains.tabletop.models.kinds import with_members
from rtp_ros.domains.tabletop.models.learned import Learned, set_aside
from rtp_ros.domains.tabletop.skills.registry import option_for, well_formed_actions
from rtp_ros.domains.tabletop.state.actions import Action
from rtp_ros.domains.tabletop.state.feature_extractor import FeatureExtractor
from rtp_ros.domains.tabletop.state.features import Estimate, Option
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.llm.lines import Scorer
from rtp_ros.loop.settings import Planning

POLICY = "policy"

_USUAL, _SHARPNESS = torch.tensor(4.0), 6.0
"""A good action's typical log-odds for one aspect, and the power of the score that the policy was
pretrained to follow. With these, the policy and the reflector give up on an action at about the
same point."""
_PREFERENCE_GAIN = 5.0
"""Scales preferences, so that the operator's preferred way is among the few actions sampled."""


def all_options(situation: Situation) -> list[Option]:
    """Returns every well-formed action in a situation, each with its features."""
    extractor = FeatureExtractor(situation)
    return [
        option_for(extractor, action)
        for action in well_formed_actions(situation.scene, situation.goal)
    ]


def policy_logits(scorer: Scorer, options: Sequence[Option]) -> torch.Tensor:
    """Returns each option's logit, which is the sum over its action prompt and state prompt."""
    lines = [line for option in options for line in prompts.lines(option)]
    return scorer.shifts(POLICY, lines)[:, 0].reshape(-1, 2).sum(dim=1)


class ModelPolicy:
    """Samples actions from the starting logits plus the learned shifts.

    That policy maximises the reward minus the divergence from the starting policy, where the reward
    is the learned change in log-score.
    """

    def __init__(self, scorer: Scorer, settings: Planning, learned: Learned | None = None) -> None:
        self._scorer, self._settings, self._learned = scorer, settings, learned or Learned(None)

    @torch.no_grad()
    def propose(self, situation: Situation, count: int, seed: int) -> list[Action]:
        """Returns up to `count` actions, sampled without replacement."""
        extractor = FeatureExtractor(with_members(situation, self._learned.meaning))
        options = [
            option_for(extractor, action)
            for action in well_formed_actions(situation.scene, situation.goal)
        ]
        if not options:
            return []
        logits = policy_logits(self._scorer, options).double()
        # A verb that was not pretrained starts from the logit of the best action that was.
        new = {at: o.features for at, o in enumerate(options) if isinstance(o.features, Estimate)}
        best = max((x for at, x in enumerate(logits.tolist()) if at not in new), default=0.0)
        for at, features in new.items():
            logits[at] = best + features.log_odds
        log_p = torch.nn.functional.logsigmoid
        change = log_p(_USUAL + self._learned.shifts(options)) - log_p(_USUAL)
        logits += _SHARPNESS * change.sum(dim=1) * ~set_aside(extractor, options)
        logits += _PREFERENCE_GAIN * self._learned.preferences(extractor, options)
        own = torch.softmax(logits / self._settings.temperature, dim=0).numpy()
        uniform_share = self._settings.exploration
        mixed = (1 - uniform_share) * own + uniform_share / len(options)
        # The largest Gumbel-perturbed log-probabilities are a sample without replacement.
        keys = np.log(mixed + 1e-300) + np.random.default_rng(seed).gumbel(size=len(options))
        return [options[index].action for index in np.argsort(-keys)[:count]]
