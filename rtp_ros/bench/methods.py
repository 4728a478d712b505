"""The method, its baselines and its ablations: each is the same loop with parts left out."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from rtp_ros.bench.options import SuiteOptions
from rtp_ros.config.schema import Config
from rtp_ros.support.errors import UsageError

_ONE_CANDIDATE = {"candidates": 1, "exploration": 0.0, "temperature": 0.01}
"""Greedy. The working memory keeps it from repeating what has just failed."""
_UNIFORM = {"exploration": 1.0}


@dataclass(frozen=True)
class Method:
    """Which parts of the loop a benchmark method uses, and which settings it changes."""

    scores: bool = True
    learns: bool = True
    model_scores: bool = True
    """Whether the language model's adapter has a part in the score."""
    uses_model: bool = True
    wrong_verdicts: float = 0.0
    """The share of verdicts that reach the learner reversed."""
    retrieves: bool = False
    """Whether the nearest stored cases stand in for the fitted heads."""
    asks: bool = False
    """Whether a simulated operator truthfully answers one of the learner's questions a scene."""
    learning: dict[str, Any] = field(default_factory=dict)
    planning: dict[str, Any] = field(default_factory=dict)

    def applied_to(self, config: Config, seed: int) -> Config:
        """Returns the config with this method's settings and the seed."""
        return config.changed(planning=self.planning | {"seed": seed}, learning=self.learning)


METHODS = {
    "full": Method(),
    "vanilla": Method(
        scores=False,
        learns=False,
        planning=_ONE_CANDIDATE | {"hindsight_every": 0},
    ),
    "in-action": Method(learns=False),
    "on-action": Method(scores=False, planning=_ONE_CANDIDATE),
    "no-hindsight": Method(planning={"hindsight_every": 0}),
    "weights-only": Method(learning={"lessons": False}),
    "memory": Method(learning={"weights": False}),
    "word-lessons": Method(learning={"weights": False, "meaning": False}),
    "retrieval": Method(retrieves=True, learning={"weights": False, "lessons": False}),
    "operator": Method(asks=True),
    "classical": Method(scores=False, uses_model=False),
    "wrong-verdicts": Method(wrong_verdicts=0.1),
    "uniform-proposals": Method(planning=_UNIFORM),
    "no-model-score": Method(model_scores=False),
    "prior-only": Method(learns=False, model_scores=False, planning=_UNIFORM),
}

COMPARED = ("full", "vanilla", "in-action", "memory", "weights-only", "classical")
MINOR, MINOR_RULES = ("on-action", "no-hindsight", "wrong-verdicts"), ("colour", "delayed")
"""What the surprises suite runs on every rule, and what only on two."""


def with_a_model(options: SuiteOptions) -> tuple[str, ...]:
    """Returns the methods that were asked for, in a suite that cannot play the classical solver."""
    if unfit := [method for method in options.methods if not METHODS[method].uses_model]:
        raise UsageError(f"the {options.suite} suite has no use for --method {unfit[0]}")
    return options.methods or ("full",)
