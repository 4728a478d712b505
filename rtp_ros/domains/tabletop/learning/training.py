"""The gradient steps of one update: the reflector by its examples, then the policy by REINFORCE."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import torch

from rtp_ros.domains.tabletop.learning.batch import Batch
from rtp_ros.domains.tabletop.learning.examples import Example
from rtp_ros.domains.tabletop.learning.losses import targets_of
from rtp_ros.domains.tabletop.models.policy import POLICY, policy_logits
from rtp_ros.domains.tabletop.models.pretrained import Pretrained
from rtp_ros.domains.tabletop.models.reflector import REFLECTOR, ModelReflector
from rtp_ros.domains.tabletop.state.features import Option
from rtp_ros.learning.gate import Audit
from rtp_ros.loop.settings import Learning

_A_STEP = 16
_WORKED = 1.0
"""The least log-odds for what is known to have worked. Praise does not pile up beyond this."""
_UNKNOWN_WEIGHT = 0.05
_POLICY_STEPS, _POLICY_RATE_SHARE, _KL_WEIGHT = 10, 0.5, 0.5


class GradientSteps:
    """Trains the last layer of both adapters of `pretrained`, in place."""

    def __init__(self, pretrained: Pretrained, settings: Learning, seed: int) -> None:
        self._pretrained, self._settings = pretrained, settings
        # A line's last bits depend on the batch that first encoded it, and training magnifies
        # them. With its own cache, a learner gets the same results whoever shares the model.
        self._scorer = pretrained.scorer.with_own_cache()
        self._reflector = ModelReflector(pretrained.prior, self._scorer)
        self._random = torch.Generator().manual_seed(seed)

    def errors(self, examples: Sequence[Example]) -> torch.Tensor:
        """For each example, the widest gap between what is expected and what should be."""
        shared = ModelReflector(self._pretrained.prior, self._pretrained.scorer)
        with torch.no_grad():
            present = torch.add(*shared.parts([example.option for example in examples]))
        return _gaps(present.sigmoid(), self._aims(examples, shared, present))

    def train(self, batch: Batch) -> tuple[Audit, Audit]:
        """Returns how the adapters behave before and after."""
        aims, decisions = (
            self._aims(batch.examples, self._reflector),
            [d for d in batch.decisions if d],
        )
        with self._pretrained.as_at_first(), torch.no_grad():
            starting_log_p = self._log_p(decisions)
        before = self._audit(batch, aims, decisions, starting_log_p)
        self._train_reflector(batch.examples, aims)
        self._train_policy(decisions, starting_log_p)
        return before, self._audit(batch, aims, decisions, starting_log_p)

    @torch.no_grad()
    def _aims(
        self,
        examples: Sequence[Example],
        reflector: ModelReflector,
        present: torch.Tensor | None = None,
    ) -> torch.Tensor:
        """The log-odds to be reached, as [examples, aspects]."""
        options = [example.option for example in examples]
        present = torch.add(*reflector.parts(options)) if present is None else present
        with self._pretrained.as_at_first():
            at_first = torch.add(*reflector.parts(options))
        targets = targets_of(examples)
        aims = torch.where(targets < 0.5, at_first.minimum(targets.logit()), targets.logit())
        aims = torch.where(targets == 1, at_first.clamp(min=_WORKED), aims)
        aims = torch.where(targets.isnan(), at_first, aims)
        raised = torch.tensor([[False, False, x.at_least] for x in examples])
        aims = torch.where(raised, at_first.maximum(targets.logit()), aims)
        return torch.where(torch.tensor([[x.unknown] for x in examples]), present, aims)

    def _train_reflector(self, examples: Sequence[Example], aims: torch.Tensor) -> None:
        """Each step takes a few examples, and favours those that were last furthest off."""
        weights = torch.tensor([_UNKNOWN_WEIGHT if x.unknown else 1.0 for x in examples])

        def losses(rows: list[int]) -> torch.Tensor:
            log_odds = torch.add(*self._reflector.parts([examples[row].option for row in rows]))
            misfit = torch.nn.functional.huber_loss(log_odds, aims[rows], "none", delta=2.0)
            return weights[rows] * misfit.sum(dim=1)

        descend = self._optimiser(REFLECTOR, self._settings.rate, self._settings.steps)
        for step in range(self._settings.steps):
            if step % 8 == 0:
                with torch.no_grad():
                    latest = losses(list(range(len(examples))))
            urgency = (latest.nan_to_num(0, 0, 0) + 0.1 * weights).sqrt()
            rows = torch.multinomial(urgency, min(_A_STEP, len(urgency)), generator=self._random)
            loss = losses(rows.tolist())
            latest[rows] = loss.detach()
            descend(loss.mean())

    def _train_policy(
        self, decisions: list[list[Option]], starting_log_p: list[torch.Tensor]
    ) -> None:
        """The options are few, so the expected reward is a sum, with no sampling or baseline."""
        rewards = [2 * self._reflector.expect(options).prod(dim=1) - 1 for options in decisions]
        descend = self._optimiser(POLICY, _POLICY_RATE_SHARE * self._settings.rate, _POLICY_STEPS)
        for _ in range(_POLICY_STEPS if decisions else 0):
            terms = zip(self._log_p(decisions), starting_log_p, rewards, strict=True)
            costs = [(p.exp() * (_KL_WEIGHT * (p - start) - r)).sum() for p, start, r in terms]
            descend(torch.stack(costs).sum())

    def _log_p(self, decisions: list[list[Option]]) -> list[torch.Tensor]:
        options = [option for decision in decisions for option in decision]
        if not options:
            return []
        logits = policy_logits(self._scorer, options).split([len(d) for d in decisions])
        return [own.log_softmax(dim=0) for own in logits]

    @torch.no_grad()
    def _audit(
        self,
        batch: Batch,
        aims: torch.Tensor,
        decisions: list[list[Option]],
        starting_log_p: list[torch.Tensor],
    ) -> Audit:
        expected = self._reflector.expect([example.option for example in batch.examples])
        gaps, judged = _gaps(expected, aims), len(batch.judged)
        known = torch.tensor([not example.unknown for example in batch.examples])
        bystanders = torch.tensor([example.is_neutral for example in batch.examples])
        divergences, losses_of_favour = [0.0], [0.0]
        for options, log_p, start in zip(
            decisions, self._log_p(decisions), starting_log_p, strict=True
        ):
            good = self._reflector.expect(options).prod(dim=1) > 0.5
            divergences.append(float((log_p.exp() * (log_p - start)).sum()))
            losses_of_favour += (start - log_p)[good].tolist()
        return Audit(
            weights_are_finite=self._pretrained.is_finite(),
            errors=gaps[:judged],
            loss=float(gaps[known].square().mean()),
            drift=float(gaps[bystanders].mean()) if bystanders.any() else 0.0,
            divergence=max(divergences),
            starvation=max(losses_of_favour),
        )

    def _optimiser(self, role: str, rate: float, steps: int) -> Callable[[torch.Tensor], None]:
        parameters = list(self._pretrained.trainable(role).values())
        adam = torch.optim.Adam(parameters, rate, betas=(0.7, 0.99))
        warm_then_cool = torch.optim.lr_scheduler.LambdaLR(
            adam, lambda step: min(1, (step + 1) / 3, 2 * (1 - step / steps))
        )

        def descend(loss: torch.Tensor) -> None:
            adam.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(parameters, 1.0)
            adam.step()
            warm_then_cool.step()

        return descend


def _gaps(expected: torch.Tensor, aims: torch.Tensor) -> torch.Tensor:
    return (expected - aims.sigmoid()).abs().amax(dim=1)
