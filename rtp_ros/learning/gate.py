"""The checks that new adapters must pass before anything uses them."""

from __future__ import annotations

import math
from dataclasses import dataclass

import torch

_KNOWN, _FORGOTTEN = 0.3, 0.5
_NOISE = 0.003
"""A refit that takes in a new step may lose this much on the old ones."""
_MOST_DRIFT = 0.35
_MOST_DIVERGENCE = 3.0
_MOST_STARVATION = math.log(100)


@dataclass(frozen=True)
class Audit:
    """How one set of adapters behaves on an update's batch."""

    weights_are_finite: bool
    errors: torch.Tensor
    """For each judged option, the widest gap between expectation and evidence."""
    loss: float
    drift: float = 0.0
    """The mean gap on options that nothing speaks for or against."""
    divergence: float = 0.0
    """Of the policy from the starting policy, in nats, on the decision where it is greatest."""
    starvation: float = 0.0
    """The most log-probability that an option which scores well has lost since the start."""
    forgettable: int = 0
    """How many cases that were judged rightly an update may give up."""


def objection(before: Audit, after: Audit) -> str | None:
    """Returns why the gate refuses an update, given audits from before and after it, or None."""
    numbers = after.loss, after.drift, after.divergence, after.starvation
    if not after.weights_are_finite or not all(map(math.isfinite, numbers)):
        return "the new adapters hold or give numbers that are not finite"
    if after.loss > before.loss + _NOISE:
        return f"the loss rose from {before.loss:.3f} to {after.loss:.3f}"
    known = before.errors < _KNOWN
    if (forgotten := int((known & (after.errors > _FORGOTTEN)).sum())) > after.forgettable:
        return f"{forgotten} of {int(known.sum())} cases that were judged rightly no longer are"
    if after.drift > max(_MOST_DRIFT, before.drift):
        return f"the scores of untried actions drifted by {100 * after.drift:.0f} points on average"
    if after.divergence > max(_MOST_DIVERGENCE, before.divergence):
        return f"the policy strayed {after.divergence:.1f} nats from the starting one"
    if after.starvation > max(_MOST_STARVATION, before.starvation):
        times = math.exp(min(after.starvation, 20))
        return f"the policy collapsed: a good action became {times:.0f} times less likely"
    return None
