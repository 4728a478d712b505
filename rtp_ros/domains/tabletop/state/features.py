"""Geometry, computed in code and handed to the models as small counts and grades.

Features describe; they do not advise. None of them says which action a solver would take. Each
verb's own are in its file under `skills/`.
"""

from __future__ import annotations

import bisect
import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import IntEnum

from rtp_ros.domains.tabletop.state.actions import Action
from rtp_ros.domains.tabletop.state.scene import FEASIBLE_CLEARANCE_M, SceneObject

MOST = 4
"""Counts stop here, so that a large scene asks nothing new of the models."""

COUNT_WORDS = ("none", "one", "two", "three", "many")
WIDE_M, TALL_M = 0.045, 0.08
"""From these sizes on, prompts call an object wide and tall."""

_MEASUREMENT_ERROR_M = 0.0015
_FIT_BOUNDS_M = (0.002, FEASIBLE_CLEARANCE_M - _MEASUREMENT_ERROR_M, 2 * FEASIBLE_CLEARANCE_M)


class Fit(IntEnum):
    """How much room there is to spare."""

    NONE = 0
    TIGHT = 1
    SNUG = 2
    LOOSE = 3

    @classmethod
    def of(cls, clearance_m: float) -> Fit:
        """Returns the grade of a clearance."""
        return cls(bisect.bisect_right(_FIT_BOUNDS_M, clearance_m))

    @property
    def word(self) -> str:
        """The grade, as prompts give it."""
        return ("impossible", "tight", "snug", "loose")[self]


class GoalStatus(IntEnum):
    """What the goal says of an object being in some place."""

    AGAINST = 0
    SILENT = 1
    FOR = 2


class Features(ABC):
    """What the models are told of how things stand for one action."""

    failures: int
    """How often it has failed in this episode, or a lesson says that it will; at most 2."""

    @abstractmethod
    def words(self) -> str:
        """Returns them for the state prompt, which names no object."""

    @abstractmethod
    def reason(self) -> str:
        """Returns the feature that a person would point to first. It never sets a score."""

    def looks_possible(self) -> bool:
        """Returns False if geometry alone shows that the action cannot work."""
        return True


@dataclass(frozen=True)
class Estimate(Features):
    """The features of a verb on which nothing was pretrained."""

    promise: float
    """The verb's own estimate that the action helps, from which the reflector starts."""
    failures: int

    @property
    def log_odds(self) -> float:
        """The promise, as the prior and the policy take it."""
        return math.log(self.promise / (1 - self.promise))

    def words(self) -> str:
        """Returns the same words for every such verb."""
        return "It is another skill"

    def reason(self) -> str:
        """Returns the verb's own estimate in words, for display."""
        return f"its skill rates it at {self.promise:.0%}"


@dataclass(frozen=True)
class Option:
    """An action, with all that the models are told of it."""

    action: Action
    item: SceneObject
    """What it handles. For a trip, what is carried, or else only the name of what is wanted."""
    features: Features
    clearance_m: float = math.inf

    @property
    def is_pretrained(self) -> bool:
        """Whether the starting adapters and the prior know its verb."""
        return not isinstance(self.features, Estimate)


def first_that_applies(*remarks: tuple[object, str]) -> str:
    """Returns the first remark whose condition is true."""
    return next(remark for applies, remark in remarks if applies)


def traits(item: SceneObject) -> tuple[str, ...]:
    """Returns a word for each trait of an object that perception reports."""
    width = "wide" if item.size.width >= WIDE_M else "narrow"
    height = "tall" if item.size.z >= TALL_M else "short"
    return tuple(filter(None, (width, height, item.colour, item.shape)))


def described(item: SceneObject) -> str:
    """Returns an object as an action prompt gives it: its traits, and any name of its own."""
    return " ".join(traits(item)) + f" ({item.name})" * item.has_own_name
