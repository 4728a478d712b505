"""What the text domain observes, and what its models are told."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

DONE = "done"
"""The action by which the model says that the task is complete, where nothing else can tell."""

_AFTER_A_REPEAT, _AFTER_A_SETBACK = 0.3, 0.1


@dataclass(frozen=True)
class Observation:
    """What an environment shows before each step."""

    text: str
    actions: tuple[str, ...] | None = None
    """The valid actions. With None, the policy writes freely."""
    success: bool = False
    """Whether the task is done."""
    ended: bool = False
    """Whether the environment takes no further action."""


@dataclass(frozen=True)
class TextSituation:
    """All that a decision may depend on."""

    task: str
    observation: str
    actions: tuple[str, ...] = ()
    """The actions on offer. With none, the policy writes freely."""
    done: tuple[str, ...] = ()
    """The latest actions of this episode that worked."""
    failures: tuple[str, ...] = ()
    """The latest actions of this episode that failed."""
    last_action: str = ""
    reflection: str = ""
    """The external reflector's words on the last action."""
    notes: tuple[str, ...] = ()
    """Critiques that were retrieved from earlier episodes."""
    repeats: tuple[str, ...] = ()
    """Actions that were already taken on this very observation, once for each time."""
    setbacks: tuple[str, ...] = ()
    """Actions that failed in this episode and that nothing has mended since, once for each time."""
    worked: tuple[str, ...] = ()
    """Every action that has worked in this episode."""
    log_odds: float = field(default=0.0, compare=False)
    """In a stored step: how good its action looked to the starting adapter."""

    def without_history(self) -> TextSituation:
        """Returns the task and the observation alone."""
        return TextSituation(self.task, self.observation)

    def discount(self, action: str) -> float:
        """Returns the factor on an action's chance and score for its repeats and failures."""
        repeats, setbacks = self.repeats.count(action), self.setbacks.count(action)
        return float(_AFTER_A_REPEAT**repeats * _AFTER_A_SETBACK**setbacks)


class Opinion(NamedTuple):
    """A reflector's or a teacher's view of one action."""

    score: float
    """From 0 to 100."""
    critique: str = ""


WORKED = Opinion(85, "That worked, and it brings the task nearer.")
FAILED = Opinion(2, "That failed, so another action is needed.")
"""What can be said of a step from its outcome alone."""
