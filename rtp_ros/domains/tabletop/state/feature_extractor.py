"""Works out what the verbs' features rest on: what fits where, and whose turn it is."""

from __future__ import annotations

import math

from rtp_ros.domains.tabletop.state.actions import (
    PUT_BESIDE,
    PUT_ON,
    Action,
    Grip,
    Pick,
    Place,
    Relate,
)
from rtp_ros.domains.tabletop.state.arrangement import Arrangement, can_meet, is_lost
from rtp_ros.domains.tabletop.state.conditions import EVERY_ROOM, Condition
from rtp_ros.domains.tabletop.state.drawers import is_too_tall, standing_before
from rtp_ros.domains.tabletop.state.features import Fit, GoalStatus
from rtp_ros.domains.tabletop.state.goals import allows, is_early, is_out_of_turn, settled
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.domains.tabletop.state.relations import BESIDE, ON, body_of, support_of
from rtp_ros.domains.tabletop.state.rules import rule_against
from rtp_ros.domains.tabletop.state.scene import HAND, OPEN, TABLE, SceneObject, is_table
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
        self._related = {c.subject for c in self.goal if c.relation and not c.negated}
        self.places = {item.name: self._places_for(item) for item in self.scene.objects}
        self.free_places = {
            item.name: [p for p in self.places[item.name] if self._has_room(p, item)]
            for item in self.scene.objects
        }
        self.arrangement = Arrangement(scene, self.goal, self._can_move)
        self._before_drawers = self._in_the_way_of_drawers()
        self.set_aside = {item.name for item in scene.objects if self._is_set_aside(item)}
        """Objects that for now are wanted on the table, clear of the others."""
        for item in scene.objects:
            if item.name in self.set_aside:
                tables = [t for t in scene.tables if not self._is_closed(item, t)]
                self.places[item.name] = self.free_places[item.name] = tables
        self.waiting = [
            item.name
            for item in self.scene.objects
            if self.staying(item) == GoalStatus.AGAINST and self.can_be_picked(item)
        ]
        self.is_missing_something = not all(map(scene.find, self.subjects)) or any(
            c.relation and body_of(scene, c.reference) is None and not scene.find(c.reference)
            for c in self.goal
        )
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
        """Returns the rooms still to be searched. For a remembered thing, its own room will do."""
        scene = self.scene
        if self.is_missing_something or any(c.place == EVERY_ROOM for c in self._on_robot):
            return scene.unsearched
        needed = {*self.subjects, *(condition.reference for condition in self.goal)}
        remembered_in = {item.room for item in scene.objects if item.name in needed}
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
        """Returns the other places where it may go. Tight ones count only if it has no other."""

        own_goal = [condition for condition in self.goal if condition.subject == item.name]
        if item.name in self._related:
            return self._tables_near(item, own_goal)
        carried = {item.name, *(other.name for other in self.scene.load_of(item.name))}

        def is_open(place: str) -> bool:
            is_allowed = place not in carried and allows(own_goal, item.name, place)
            return is_allowed and not self._is_closed(item, place)

        fits = {space.name: Fit.of(space.clearance(item.size)) for space in self.scene.compartments}
        named = {condition.place for condition in own_goal}
        # A thing that is too tall for a drawer to shut goes in it only if the goal names it.
        fits |= {
            s.name: Fit.NONE
            for s in self.scene.drawers
            if s.name not in named and is_too_tall(item, s)
        }
        fitting = [name for name, fit in fits.items() if fit and is_open(name)]
        places = [name for name in fitting if fits[name] >= Fit.SNUG] or fitting
        places += filter(is_open, self.scene.tables)
        return [place for place in places if place != item.place or item.name in self.out_of_turn]

    def _is_closed(self, item: SceneObject, place: str) -> bool:
        forbidden = rule_against(self._rules, item, place, self.scene)
        return bool(forbidden or self.count_failures(item, Place(item.name, place)))

    def _tables_near(self, item: SceneObject, own_goal: list[Condition]) -> list[str]:
        """Returns the table on which an object can get its wanted relations, if there is one.

        A spot on or beside another thing counts as one place: the table of that thing's room.
        """
        scene, tables = self.scene, list[str]()
        wanted = [one for one in own_goal if one.relation and not one.negated]
        for one in wanted if not any(one.pushed for one in wanted) else ():
            other = scene.find(one.reference)
            room = scene.room(other.room if other else scene.room_of(one.reference))
            table = room.table if room else TABLE
            place = scene.place_on(one.reference) if one.relation == ON else table
            is_closed = rule_against(self._rules, item, place, scene) or self._has_failed(item, one)
            if not (is_closed or is_lost(one.reference, scene)):
                tables += [table] if place == HAND or allows(own_goal, item.name, place) else []
        return tables[:1]

    def _has_failed(self, item: SceneObject, wanted: Condition) -> bool:
        """Whether putting it there has failed, or a lesson says that it will."""
        handling = PUT_ON if wanted.relation == ON else PUT_BESIDE
        aim = (handling, item.name, wanted.reference, wanted.relation)
        tried = (x for x in self._failures if isinstance(x, Relate))
        return any((x.handling, x.subject, x.reference, x.relation) == aim for x in tried) or any(
            lesson.claim.warns_of(item, handling, wanted.reference) and not lesson.retest
            for lesson in self._lessons
        )

    def _has_room(self, place: str, item: SceneObject) -> bool:
        if item.name not in self._related:
            return has_room(self.scene, place, item)
        wanted = (c for c in self.goal if c.subject == item.name and c.relation and not c.negated)
        return any(can_meet(item, c.relation, c.reference, self.goal, self.scene) for c in wanted)

    def _can_move(self, item: SceneObject) -> bool:
        own = [c for c in self.goal if c.subject == item.name]
        if any(c.relation in BESIDE and not c.negated for c in own) and is_table(item.place):
            # It can still be pushed.
            return not item.broken and item.name not in self._limits.out_of_reach
        has_way_out = self.places[item.name] or (
            item.name not in self._related and allows(own, item.name, item.place)
        )
        return bool(has_way_out) and self.can_be_picked(item)

    def _is_set_aside(self, item: SceneObject) -> bool:
        """Returns whether it must be put on the table for now.

        That is so if it has to leave its spot or the hand, while no place that the goal gives it is
        ready. What the goal only wants off or away from another thing has no such place.
        """
        name, arrangement = item.name, self.arrangement
        own = [c for c in self.goal if c.subject == name]
        is_content = name not in self._related and any(
            allows(own, name, table) for table in self.scene.tables
        )
        if item.place == HAND:
            is_arranged = name in self.scene.unstacked or any(c.relation for c in self.goal)
            is_arranged |= self._is_wanted_for_a_drawer(name)
        else:
            is_off = is_content and allows(own, name, item.place) and name in arrangement.misplaced
            is_arranged = self.is_in_the_way(item) or (
                is_off and bool(support_of(item, self.scene) or any(c.relation for c in own))
            )
        return is_arranged and (is_content or self._must_wait(name) or not self.free_places[name])

    def is_in_the_way(self, item: SceneObject) -> bool:
        """Returns whether it lies on something that the goal needs, or before such a drawer."""
        return item.name in self.arrangement.in_the_way or item.name in self._before_drawers

    def is_to_be_opened(self, drawer: str) -> bool:
        """Returns whether the goal wants a drawer open, or something in it or out of it."""
        if any((c.subject, c.state) == (drawer, OPEN) for c in self._ordered):
            return True
        own = {name: self.free_places[name] for name in self.waiting}.values()
        is_last = any(drawer in places and all(map(self.scene.is_shut, places)) for places in own)
        return is_last or self.needs(drawer)

    def _in_the_way_of_drawers(self) -> set[str]:
        scene = self.scene
        moving = [o for o in scene.objects if o.name in self.arrangement.misplaced]
        wanted = {c.subject for c in self._ordered if c.state == OPEN} | {o.place for o in moving}
        for places in (self.free_places[item.name] for item in moving):
            wanted |= set(places) if all(map(scene.is_shut, places)) else set()
        shut = (s for s in scene.drawers if s.name in wanted and scene.is_shut(s.name))
        return {item.name for drawer in shut for item in standing_before(scene, drawer)}

    def _is_wanted_for_a_drawer(self, held: str) -> bool:
        """Whether the hand may have to be emptied, since it has a drawer to work."""
        drawers, places = {space.name for space in self.scene.drawers}, self.free_places[held]
        is_shut_out = not drawers.isdisjoint(places) and all(map(self.scene.is_shut, places))
        has_work = any(map(self.scene.is_shut, drawers)) and held not in self.subjects
        return is_shut_out or has_work

    def needs(self, place: str) -> bool:
        """Returns whether something has yet to come out of a compartment, or can only go in it."""
        waiting = filter(None, map(self.scene.find, self.waiting))
        return any(place == item.place or self._only_in(place, item.name) for item in waiting)

    def _only_in(self, place: str, name: str) -> bool:
        own = [c for c in self.goal if c.subject == name]
        if name in self.set_aside:
            return [p for p in self.scene.places if allows(own, name, p)] == [place]
        others = (other for other in self.places[name] if other != place)
        return place in self.places[name] and all(map(self.scene.is_shut, others))

    def rivals(self, item: SceneObject, place: str) -> list[str]:
        """Returns the objects that want a place where they and this one cannot both be."""
        space = self.scene.compartment(place)
        if space and space.several and has_room(self.scene, place, item):
            return []
        others = (name for name in self.waiting if name != item.name and not is_table(place))
        return [name for name in others if place in self.places[name]]

    def is_early(self, name: str) -> bool:
        """Returns whether the goal wants something done before this object is set down."""
        return name not in self.set_aside and self._must_wait(name)

    def _must_wait(self, name: str) -> bool:
        places, waits = self.free_places.get(name), self.arrangement.waits(name)
        is_shut_out = bool(places and all(map(self.scene.is_shut, places)))
        return is_shut_out or waits or is_early(self._ordered, name, self.scene)

    def staying(self, item: SceneObject) -> GoalStatus:
        """Returns what the goal says of the object staying where it is."""
        name = item.name
        if name in self.out_of_turn or name in self.set_aside or self.is_in_the_way(item):
            return GoalStatus.AGAINST
        if name in self._related:
            return GoalStatus.AGAINST if name in self.arrangement.misplaced else GoalStatus.FOR
        return self.goal_status(item, item.place)

    def goal_status(self, item: SceneObject, place: str) -> GoalStatus:
        """Returns what the goal says of the object being in a place."""
        if item.name in self.set_aside:
            return GoalStatus.FOR if is_table(place) else GoalStatus.AGAINST
        if item.name not in self.subjects:
            return GoalStatus.SILENT
        is_allowed = item.name not in self._related and allows(self.goal, item.name, place)
        return GoalStatus.FOR if is_allowed else GoalStatus.AGAINST

    def status_of(self, item: SceneObject, action: Relate, place: str) -> GoalStatus:
        """Returns what the goal says of the object being put on or beside a thing, in a place."""
        aim, wanted = (action.relation, action.reference), self.arrangement.wanted(item.name)
        is_wanted = (
            aim in ((one.relation, one.reference) for one in wanted)
            and item.name not in self.set_aside
            and allows(self.goal, item.name, place)
            and not rule_against(self._rules, item, place, self.scene)
            and can_meet(item, *aim, self.goal, self.scene)
        )
        return GoalStatus.FOR if is_wanted else GoalStatus.AGAINST

    def can_be_picked(self, item: SceneObject) -> bool:
        """Returns whether it fits the hand, is whole, and has a grip left to try."""
        worth_a_try = any(self._failures.count(Pick(item.name, grip)) < 2 for grip in Grip)
        return worth_a_try and not item.broken and self.grasp(item) != Fit.NONE

    def grasp(self, item: SceneObject) -> Fit:
        """Returns how well the object fits the open hand. A container is taken by its rim."""
        by_its_rim = item.place == HAND or self.scene.is_container(item.name)
        by_its_rim |= item.name in self._limits.held_by_a_part
        spare = (self._limits.hand_m - item.size.width * (not by_its_rim)) / 2 - _FINGER_GAP_M
        if item.name in self._limits.out_of_reach or spare < -0.003:
            return Fit.NONE
        return Fit.LOOSE if spare > -1e-9 else Fit.TIGHT
