"""Geometry, computed in code and handed to the models as small counts and grades.

Facts describe; they do not advise. None of them says which action a solver would take.
"""

from __future__ import annotations

import bisect
import math
from dataclasses import dataclass
from enum import IntEnum

from rtp_ros.domains.tabletop.state.actions import Action
from rtp_ros.domains.tabletop.state.scene import FEASIBLE_CLEARANCE_M, SceneObject

MOST = 4
"""Counts stop here, so that a large scene asks nothing new of the models."""

_MEASUREMENT_ERROR_M = 0.0015
_FIT_BOUNDS_M = (0.002, FEASIBLE_CLEARANCE_M - _MEASUREMENT_ERROR_M, 2 * FEASIBLE_CLEARANCE_M)


class Fit(IntEnum):
    NONE = 0
    TIGHT = 1
    SNUG = 2
    LOOSE = 3

    @classmethod
    def of(cls, clearance_m: float) -> Fit:
        return cls(bisect.bisect_right(_FIT_BOUNDS_M, clearance_m))


class GoalStatus(IntEnum):
    """What the goal says of an object being in some place."""

    AGAINST = 0
    SILENT = 1
    FOR = 2


@dataclass(frozen=True)
class PickFeatures:
    force: int
    staying: GoalStatus
    stowed: bool
    grasp: Fit
    broken: bool
    places: int
    """Other places that the goal allows and that it fits."""
    free_places: int
    blocks: int
    """Objects with nowhere to go that would fit where this one is."""
    failures: int
    early: bool = False
    """The goal wants something else done first."""


@dataclass(frozen=True)
class PlaceFeatures:
    on_table: bool
    going: GoalStatus
    occupied: bool
    fit: Fit
    free_places: int
    smaller_places: int
    """Free places with less floor that it would also fit."""
    rivals: int
    """Waiting objects that would fit here."""
    rival_places: int
    """Other free places left to the worst-off rival."""
    failures: int
    early: bool = False
    searching: bool = False
    """Things that the goal names may be in rooms that have not been searched."""


@dataclass(frozen=True)
class TripFeatures:
    """Distances are the doors that would be left, or `MOST` if this door leads no nearer."""

    holding: bool
    early: bool
    work_here: bool
    to_work: int
    """To a thing that can be moved now, or with a full hand, to a free place that is wanted."""
    to_snuggest: int
    """To the smallest of those places."""
    to_search: int
    """To a room that has yet to be searched for something."""
    searching: bool
    failures: int


@dataclass(frozen=True)
class UseFeatures:
    promise: float
    """The plug-in's own estimate, since nothing was pretrained on its skill."""
    failures: int


Features = PickFeatures | PlaceFeatures | TripFeatures | UseFeatures


@dataclass(frozen=True)
class Option:
    """An action, with all that the models are told of it."""

    action: Action
    item: SceneObject
    """For a trip, what is carried, or else only the name of what is wanted next."""
    features: Features
    clearance_m: float = math.inf
