"""The reflector's supervised loss."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Protocol

import torch


class Judged(Protocol):
    """Anything with a target from 0 to 1 for each aspect, or None where there is no evidence."""

    @property
    def feasibility(self) -> float | None:
        """The probability that the action works."""
        ...

    @property
    def safety(self) -> float | None:
        """The probability that the action does no harm."""
        ...

    @property
    def alignment(self) -> float | None:
        """How much the action helps towards the goal."""
        ...


def targets_of(judged: Sequence[Judged]) -> torch.Tensor:
    """Returns the targets as [examples, aspects], with NaN where there is no evidence."""
    rows = [(one.feasibility, one.safety, one.alignment) for one in judged]
    return torch.tensor([[math.nan if value is None else value for value in row] for row in rows])


def aspect_loss(log_odds: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """Cross-entropy for each aspect of each example, and zero where there is no evidence."""
    losses = torch.nn.functional.binary_cross_entropy_with_logits(
        log_odds, targets.nan_to_num(), reduction="none"
    )
    return losses * ~targets.isnan()
