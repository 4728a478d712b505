"""The checks that new adapters must pass before anything uses them."""

from __future__ import annotations

from dataclasses import dataclass

import torch

_FORGOTTEN_SHARE = 0.25
_MOST_DRIFT = 0.3
_MOST_DIVERGENCE = 3.0


@dataclass(frozen=True)
class Audit:
    """How one set of adapters behaves on an update's batch."""

    errors: torch.Tensor
    """For each judged option, the widest gap between expectation and evidence."""
    loss: float
    untried_scores: torch.Tensor
    divergence: float
    """Of the policy from the starting policy, in nats, on the decision where it is greatest."""


def objection(before: Audit, after: Audit) -> str | None:
    numbers = torch.cat([after.untried_scores, torch.tensor([after.loss, after.divergence])])
    if not numbers.isfinite().all():
        return "the new adapters give numbers that are not finite"
    if after.loss > before.loss + 0.01:
        return f"the loss rose from {before.loss:.2f} to {after.loss:.2f}"
    known = before.errors < 0.5
    forgotten = int((known & (after.errors > 0.7)).sum())
    if forgotten > _FORGOTTEN_SHARE * int(known.sum()):
        return f"{forgotten} of {int(known.sum())} cases that were judged rightly no longer are"
    drift = float((after.untried_scores - before.untried_scores).abs().mean().nan_to_num())
    if drift > _MOST_DRIFT:
        return f"the scores of untried actions moved by {100 * drift:.0f} points on average"
    if after.divergence > max(_MOST_DIVERGENCE, before.divergence):
        return f"the policy strayed {after.divergence:.1f} nats from the starting one"
    return None
