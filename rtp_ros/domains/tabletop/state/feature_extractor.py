"""Works out what the verbs' features rest on: what fits where, and whose turn it is."""

from __future__ import annotations

import math

from rtp_ros.domains.tabletop.state.actions import Action, Grip, Pick, Place
from rtp_ros.domains.tabletop.state.conditions import EVERY_ROOM
from rtp_ros.domains.tabletop.state.features import Fit, GoalStatus
from rtp_ros.domains.tabletop.state.goals import allows, is_early, is_out_of_turn, settled
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.domains.tabletop.state.rules import rule_against
from rtp_ros.domains.tabletop.state.scene import SceneObject, is_table
from rtp_ros.domains.tabletop.state.spots import has_room
from rtp_ros.loop.outcomes import Cause
from rtp_ros.loop.records import Lesson

_FINGER_GAP_M = 0.005


class FeatureExtractor:
    """The analysis of one situation, which all of its actions share."""

    def __init__(self, situation: Situation) -> None:
        scene = self.scene = situation.scene
        self.situation, self._failures = situation, situation.failures
        self._on_robot = [c for c in situation.goal if c.is_on_robot(scene)]
        self._ordered = [c for c in settled(situation.goal, scene) if c not in self._on_robot]
        self.goal = [condition for condition in self._ordered if not condition.state]
        """The conditions on where objects are."""
        self.subjects = list(dict.fromkeys(condition.subject for condition in self.goal))
        self.out_of_turn = {n for n in self.subjects if is_out_of_turn(self._ordered, n, scene)}
        self._lessons = [
            lesson
            for lesson in situation.lessons
            if not lesson.claim.is_preference
            and (not situation.last_resort or lesson.claim.cause == Cause.BROKE)
        ]
        self._rules, self._limits = situation.rules, situation.limits
        self.places = {item.name: self._places_for(item) for item in self.scene.objects}
        self.free_places = {
            item.name: [p for p in self.places[item.name] if has_room(self.scene, p, item)]
            for item in self.scene.objects
        }
        self.waiting = [
            item.name
            for item in self.scene.objects
            if self.staying(item) == GoalStatus.AGAINST and self.can_be_picked(item)
        ]
        self.is_missing_something = not all(map(scene.find, self.subjects))
        self.to_search = self._rooms_to_search()
        self.destinations = [
            room.name
            for room in scene.rooms
            if all(c.allows(room.name) for c in self._on_robot if c.place != EVERY_ROOM)
            and any(c.place != EVERY_ROOM for c in self._on_robot)
        ]
        """Where the robot itself is to end up, if the goal says."""

    def lessons_on(self, item: SceneObject, action: Action) -> list[Lesson]:
        """Returns the lessons in force that cover this action on this object."""
        clearance = self.clearance(item, action)
        return [lesson for lesson in self._lessons if lesson.claim.covers(item, action, clearance)]

    def _rooms_to_search(self) -> list[str]:
        """Where a thing is only remembered, a look at that room will do."""
        scene = self.scene
        if self.is_missing_something or any(c.place == EVERY_ROOM for c in self._on_robot):
            return scene.unsearched
        remembered_in = {item.room for item in scene.objects if item.name in self.subjects}
        return [room for room in scene.unsearched if room in remembered_in]

    def blocked_by(self, item: SceneObject) -> list[str]:
        """Returns the objects with nowhere to go that would fit where this one is."""
        return [name for name in self.rivals(item, item.place) if not self.free_places[name]]

    def count_failures(self, item: SceneObject, action: Action) -> int:
        """Returns how often it failed, up to 2. A lesson counts as once, or as twice on a break."""
        if not (self._lessons or self._failures):
            return 0
        lessons = [lesson for lesson in self.lessons_on(item, action) if not lesson.retest]
        foretold = [2 if lesson.claim.cause == Cause.BROKE else 1 for lesson in lessons]
        return min(max([self._failures.count(action), *foretold]), 2)

    def clearance(self, item: SceneObject, action: Action) -> float:
        """Returns the gap around an object that is placed in a compartment, or else infinity."""
        space = self.scene.compartment(action.place) if isinstance(action, Place) else None
        return space.clearance(item.size) if space else math.inf

    def _places_for(self, item: SceneObject) -> list[str]:
        """Where else it could go. Tight places count only for what has no other."""

        own_goal = [condition for condition in self.goal if condition.subject == item.name]

        def is_open(place: str) -> bool:
            forbidden = rule_against(self._rules, item, place, self.scene)
            if forbidden or not allows(own_goal, item.name, place):
                return False
            return not self.count_failures(item, Place(item.name, place))

        fits = {space.name: Fit.of(space.clearance(item.size)) for space in self.scene.compartments}
        fitting = [name for name, fit in fits.items() if fit and is_open(name)]
        places = [name for name in fitting if fits[name] >= Fit.SNUG] or fitting
        places += filter(is_open, self.scene.tables)
        return [place for place in places if place != item.place or item.name in self.out_of_turn]

    def rivals(self, item: SceneObject, place: str) -> list[str]:
        """Returns the objects that want a place where they and this one cannot both be."""
        space = self.scene.compartment(place)
        if space and space.several and has_room(self.scene, place, item):
            return []
        others = (name for name in self.waiting if name != item.name and not is_table(place))
        return [name for name in others if place in self.places[name]]

    def is_early(self, name: str) -> bool:
        """Returns whether the goal wants something done before this object is set down."""
        return is_early(self._ordered, name, self.scene)

    def staying(self, item: SceneObject) -> GoalStatus:
        """Returns what the goal says of the object staying where it is."""
        return (
            GoalStatus.AGAINST
            if item.name in self.out_of_turn
            else self.goal_status(item, item.place)
        )

    def goal_status(self, item: SceneObject, place: str) -> GoalStatus:
        """Returns what the goal says of the object being in a place."""
        if item.name not in self.subjects:
            return GoalStatus.SILENT
        return GoalStatus.FOR if allows(self.goal, item.name, place) else GoalStatus.AGAINST

    def can_be_picked(self, item: SceneObject) -> bool:
        """Returns whether it fits the hand, is whole, and has a grip left to try."""
        worth_a_try = any(self._failures.count(Pick(item.name, grip)) < 2 for grip in Grip)
        return worth_a_try and not item.broken and self.grasp(item) != Fit.NONE

    def hindrances(self) -> list[str]:
        """Why the objects that the goal wants elsewhere cannot go there, where that is plain."""
        found = []
        for item in self.scene.objects:
            if self.staying(item) != GoalStatus.AGAINST:
                continue
            if item.name in self._limits.out_of_reach:
                found.append(f"the {item.name} is out of reach")
            elif self.grasp(item) == Fit.NONE:
                width = f"{1000 * item.size.width:.0f} mm"
                found.append(f"the {item.name} is too wide for the hand, at {width}")
            elif item.broken:
                found.append(f"the {item.name} is broken")
            elif not self.free_places[item.name]:
                found.append(f"no place is left for the {item.name}")
        return found

    def grasp(self, item: SceneObject) -> Fit:
        """Returns how well the object fits the open hand."""
        spare = (self._limits.hand_m - item.size.width) / 2 - _FINGER_GAP_M
        if item.name in self._limits.out_of_reach or spare < -0.003:
            return Fit.NONE
        return Fit.LOOSE if spare > -1e-9 else Fit.TIGHT
