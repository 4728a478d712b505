"""Geometry, computed in code and handed to the models as small counts and grades.

Facts describe; they do not advise. None of them says which action a solver would take.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import IntEnum

from rtp_ros.core.actions import Action, Grip, Pick, Place
from rtp_ros.core.conditions import allows
from rtp_ros.core.outcomes import Cause
from rtp_ros.core.records import Lesson, Situation
from rtp_ros.core.room import has_room
from rtp_ros.core.rules import rule_against
from rtp_ros.core.scene import (
    FEASIBLE_CLEARANCE_M,
    TABLE,
    Compartment,
    SceneObject,
)

MOST = 4
"""Counts stop here, so that a large scene asks nothing new of the models."""

_MEASUREMENT_ERROR_M = 0.0015
_LEAST_CLEARANCE_M = 0.002
_FINGER_GAP_M = 0.005


class Fit(IntEnum):
    NONE = 0
    TIGHT = 1
    SNUG = 2
    LOOSE = 3

    @classmethod
    def of(cls, clearance_m: float) -> Fit:
        feasible = FEASIBLE_CLEARANCE_M - _MEASUREMENT_ERROR_M
        bounds = (_LEAST_CLEARANCE_M, feasible, 2 * FEASIBLE_CLEARANCE_M)
        return cls(sum(clearance_m >= bound for bound in bounds))


class Wish(IntEnum):
    """What the goal says of an object being in some place."""

    AGAINST = 0
    SILENT = 1
    FOR = 2


@dataclass(frozen=True)
class PickFacts:
    force: int
    staying: Wish
    stowed: bool
    grasp: Fit
    broken: bool
    places: int
    """Other places that the goal allows and that it fits."""
    free_places: int
    blocks: int
    """Objects with nowhere to go that would fit where this one is."""
    failures: int


@dataclass(frozen=True)
class PlaceFacts:
    on_table: bool
    going: Wish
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


Facts = PickFacts | PlaceFacts


@dataclass(frozen=True)
class Option:
    """An action, with all that the models are told of it."""

    action: Action
    item: SceneObject
    facts: Facts
    clearance_m: float = math.inf


class Survey:
    """Who fits where, in one situation."""

    def __init__(self, situation: Situation) -> None:
        self._scene, self._goal, self._failures = (
            situation.scene,
            situation.goal,
            situation.failures,
        )
        self._lessons = [
            lesson
            for lesson in situation.lessons
            if not situation.last_resort or lesson.claim.cause == Cause.BROKE
        ]
        self._rules, self._limits = situation.rules, situation.limits
        self.places = {item.name: self._places_for(item) for item in self._scene.objects}
        self.free_places = {
            item.name: [p for p in self.places[item.name] if has_room(self._scene, p, item)]
            for item in self._scene.objects
        }
        self.waiting = [
            item.name
            for item in self._scene.objects
            if self._wish(item, item.place) == Wish.AGAINST and self.can_be_picked(item)
        ]

    def option(self, action: Action) -> Option:
        item = self._scene.find(action.subject)
        if item is None:
            raise ValueError(f"cannot describe '{action}': no {action.subject} is in the scene")
        facts = self._pick(action, item) if isinstance(action, Pick) else self._place(action, item)
        return Option(action, item, facts, self._clearance(item, action))

    def lessons_on(self, item: SceneObject, action: Action) -> list[Lesson]:
        clearance = self._clearance(item, action)
        return [lesson for lesson in self._lessons if lesson.claim.covers(item, action, clearance)]

    def _pick(self, action: Pick, item: SceneObject) -> PickFacts:
        blocked = [name for name in self._rivals(item, item.place) if not self.free_places[name]]
        return PickFacts(
            force=list(Grip).index(action.grip),
            staying=self._wish(item, item.place),
            stowed=item.stowed,
            grasp=self._grasp(item),
            broken=item.broken,
            places=min(len(self.places[item.name]), MOST),
            free_places=min(len(self.free_places[item.name]), MOST),
            blocks=min(len(blocked), 2),
            failures=self._count_failures(item, action),
        )

    def _place(self, action: Place, item: SceneObject) -> PlaceFacts:
        space = self._scene.compartment(action.place)
        free = self.free_places[item.name]
        rivals = self._rivals(item, action.place)
        left_to_rivals = [len(set(self.free_places[name]) - {action.place}) for name in rivals]
        smaller = [
            other
            for other in self._scene.compartments
            if space and other.name in free and other.size.area < space.size.area
        ]
        forbidden = rule_against(self._rules, item, action.place)
        return PlaceFacts(
            on_table=space is None,
            going=Wish.AGAINST if forbidden else self._wish(item, action.place),
            occupied=not has_room(self._scene, action.place, item),
            fit=Fit.of(space.clearance(item.size)) if space else Fit.LOOSE,
            free_places=min(len(free), MOST),
            smaller_places=min(len(smaller), MOST),
            rivals=min(len(rivals), MOST),
            rival_places=min([*left_to_rivals, MOST]),
            failures=self._count_failures(item, action),
        )

    def _count_failures(self, item: SceneObject, action: Action) -> int:
        """A lesson reaches the models as a failure that has already happened; of a break, two."""
        lessons = [lesson for lesson in self.lessons_on(item, action) if not lesson.retest]
        foretold = [2 if lesson.claim.cause == Cause.BROKE else 1 for lesson in lessons]
        return min(max([self._failures.count(action), *foretold]), 2)

    def _clearance(self, item: SceneObject, action: Action) -> float:
        space = self._scene.compartment(action.place) if isinstance(action, Place) else None
        return space.clearance(item.size) if space else math.inf

    def _places_for(self, item: SceneObject) -> list[str]:
        """Where else it could go. Tight places count only for what has no other."""

        def is_open(place: str) -> bool:
            failed = self._count_failures(item, Place(item.name, place))
            forbidden = rule_against(self._rules, item, place)
            return allows(self._goal, item.name, place) and not failed and not forbidden

        def fitting(least: Fit) -> list[Compartment]:
            spaces = (space for space in self._scene.compartments if is_open(space.name))
            return [space for space in spaces if Fit.of(space.clearance(item.size)) >= least]

        places = [space.name for space in fitting(Fit.SNUG) or fitting(Fit.TIGHT)]
        places += [TABLE] if is_open(TABLE) else []
        return [place for place in places if place != item.place]

    def _rivals(self, item: SceneObject, place: str) -> list[str]:
        """Objects that want a place where they and this one cannot both be."""
        space = self._scene.compartment(place)
        if space and space.several and has_room(self._scene, place, item):
            return []
        others = (name for name in self.waiting if name != item.name and place != TABLE)
        return [name for name in others if place in self.places[name]]

    def _wish(self, item: SceneObject, place: str) -> Wish:
        if all(condition.subject != item.name for condition in self._goal):
            return Wish.SILENT
        return Wish.FOR if allows(self._goal, item.name, place) else Wish.AGAINST

    def can_be_picked(self, item: SceneObject) -> bool:
        worth_a_try = any(self._failures.count(Pick(item.name, grip)) < 2 for grip in Grip)
        return worth_a_try and not item.broken and self._grasp(item) != Fit.NONE

    def hindrances(self) -> list[str]:
        """Why the objects that the goal wants elsewhere cannot go there, where that is plain."""
        found = []
        for item in self._scene.objects:
            if self._wish(item, item.place) != Wish.AGAINST:
                continue
            if item.name in self._limits.out_of_reach:
                found.append(f"the {item.name} is out of reach")
            elif self._grasp(item) == Fit.NONE:
                width = f"{1000 * item.size.width:.0f} mm"
                found.append(f"the {item.name} is too wide for the hand, at {width}")
            elif item.broken:
                found.append(f"the {item.name} is broken")
            elif not self.free_places[item.name]:
                found.append(f"no place is left for the {item.name}")
        return found

    def _grasp(self, item: SceneObject) -> Fit:
        spare = (self._limits.hand_m - item.size.width) / 2 - _FINGER_GAP_M
        if item.name in self._limits.out_of_reach or spare < -0.003:
            return Fit.NONE
        return Fit.LOOSE if spare > -1e-9 else Fit.TIGHT
