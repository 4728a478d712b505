"""The gradient steps of one update: the reflector by its verdicts, then the policy by REINFORCE."""

from __future__ import annotations

from collections.abc import Callable

import torch

from rtp_ros.core.settings import Learning
from rtp_ros.learning.batch import Batch
from rtp_ros.learning.losses import aspect_loss
from rtp_ros.models.lines import LineScorer
from rtp_ros.models.policy import POLICY, policy_logits
from rtp_ros.models.reflector import REFLECTOR, ModelReflector

_FITTED = 0.15
"""Training stops when every expectation is this close to its evidence."""
_SUCCESS_PENALTY, _ALTERNATIVE_PENALTY, _UNTRIED_PENALTY = 0.1, 0.1, 0.02
"""On the squared correction. Without them, one failure would lower every score."""
_POLICY_STEPS, _POLICY_RATE_SHARE, _KL_WEIGHT = 10, 0.5, 0.5


def aims(prior: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """A success that the prior foresaw asks for no correction, so praise does not pile up."""
    foreseen = (targets > 0.5) & (prior > 0)
    return torch.where(foreseen, torch.sigmoid(prior), targets.clamp(0.02, 0.98))


def train_reflector(
    scorer: LineScorer, reflector: ModelReflector, batch: Batch, settings: Learning
) -> None:
    options, tried = [*batch.evidence.options, *batch.untried], len(batch.evidence.options)
    with torch.no_grad():
        prior, present = reflector.parts(options)
    wanted = aims(prior[:tried], batch.evidence.targets)
    went_well = (batch.evidence.targets > 0.5) & (prior[:tried] > 0)

    # What a step showed nothing of, and what was not tried, keeps its present score.
    anchor, penalty = present.clone(), torch.full_like(present, _UNTRIED_PENALTY)
    penalty[tried : tried + batch.alternatives] = _ALTERNATIVE_PENALTY
    penalty[:tried] = torch.where(wanted.isnan(), _UNTRIED_PENALTY, _SUCCESS_PENALTY * went_well)
    anchor[:tried][went_well] = 0

    descend = _optimiser(scorer, REFLECTOR, settings.rate)
    for step in range(settings.steps):
        correction = reflector.parts(options)[1]
        log_odds = (prior + correction)[:tried]
        misfit = (torch.sigmoid(log_odds) - wanted).abs().nan_to_num().max()
        stray = (torch.sigmoid(prior + correction) - torch.sigmoid(prior + anchor))[penalty > 0]
        if step and misfit < _FITTED and not (stray.abs() > _FITTED).any():
            break
        descend(aspect_loss(log_odds, wanted).sum() + (penalty * (correction - anchor) ** 2).sum())


def train_policy(
    scorer: LineScorer,
    reflector: ModelReflector,
    batch: Batch,
    starting_log_p: list[torch.Tensor],
    settings: Learning,
) -> None:
    """The options are few, so the expected reward is a sum, with no sampling and no baseline."""
    rewards = [2 * reflector.expect(options).prod(dim=1) - 1 for options in batch.decisions]
    descend = _optimiser(scorer, POLICY, _POLICY_RATE_SHARE * settings.rate)
    for _ in range(_POLICY_STEPS):
        loss = torch.zeros(())
        for log_p, start, reward in zip(
            policy_log_p(scorer, batch), starting_log_p, rewards, strict=True
        ):
            loss = loss + (log_p.exp() * (_KL_WEIGHT * (log_p - start) - reward)).sum()
        descend(loss)


def policy_log_p(scorer: LineScorer, batch: Batch) -> list[torch.Tensor]:
    logits = policy_logits(scorer, [option for options in batch.decisions for option in options])
    return [own.log_softmax(dim=0) for own in logits.split([len(d) for d in batch.decisions])]


def _optimiser(scorer: LineScorer, role: str, rate: float) -> Callable[[torch.Tensor], None]:
    parameters = scorer.model.parameters(role)
    adam = torch.optim.Adam(parameters, rate, betas=(0.7, 0.99))

    def descend(loss: torch.Tensor) -> None:
        adam.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        adam.step()

    return descend
