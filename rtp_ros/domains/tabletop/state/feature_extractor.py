"""Works out the facts of a situation: who fits where, whose turn it is, and how far things are."""

from __future__ import annotations

import math

from rtp_ros.domains.tabletop.state.actions import Action, Go, Grip, Pick, Place, Use, skill
from rtp_ros.domains.tabletop.state.conditions import EVERY_ROOM
from rtp_ros.domains.tabletop.state.features import (
    MOST,
    Fit,
    GoalStatus,
    Option,
    PickFeatures,
    PlaceFeatures,
    TripFeatures,
    UseFeatures,
)
from rtp_ros.domains.tabletop.state.goals import allows, is_early, is_out_of_turn, settled
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.domains.tabletop.state.routes import Routes
from rtp_ros.domains.tabletop.state.rules import rule_against
from rtp_ros.domains.tabletop.state.scene import ELSEWHERE, SceneObject, Size, is_table
from rtp_ros.domains.tabletop.state.spots import has_room
from rtp_ros.loop.outcomes import Cause
from rtp_ros.loop.records import Lesson
from rtp_ros.support import plugins

_FINGER_GAP_M = 0.005


class FeatureExtractor:
    """Who fits where, in one situation."""

    def __init__(self, situation: Situation) -> None:
        scene = self._scene = situation.scene
        self._situation, self._failures = situation, situation.failures
        self._on_robot = [c for c in situation.goal if c.is_on_robot(scene)]
        self.goal = [c for c in settled(situation.goal, scene) if c not in self._on_robot]
        self._subjects = list(dict.fromkeys(condition.subject for condition in self.goal))
        self.out_of_turn = {n for n in self._subjects if is_out_of_turn(self.goal, n, scene)}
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
            if self._staying(item) == GoalStatus.AGAINST and self.can_be_picked(item)
        ]
        self.is_missing_something = not all(map(scene.find, self._subjects))
        self.to_search = self._rooms_to_search()
        self.destinations = [
            room.name
            for room in scene.rooms
            if all(c.allows(room.name) for c in self._on_robot if c.place != EVERY_ROOM)
            and any(c.place != EVERY_ROOM for c in self._on_robot)
        ]
        """Where the robot itself is to end up, if the goal says."""

    def option(self, action: Action) -> Option:
        if isinstance(action, Go):
            return Option(action, self._scene.held or self._wanted_next(), self._trip(action))
        item = self._scene.find(action.subject)
        if item is None:
            raise ValueError(f"cannot describe '{action}': no {action.subject} is in the scene")
        if isinstance(action, Use):
            return Option(action, item, self._use(action, item))
        features = (
            self._pick(action, item) if isinstance(action, Pick) else self._place(action, item)
        )
        return Option(action, item, features, self._clearance(item, action))

    def lessons_on(self, item: SceneObject, action: Action) -> list[Lesson]:
        clearance = self._clearance(item, action)
        return [lesson for lesson in self._lessons if lesson.claim.covers(item, action, clearance)]

    def _pick(self, action: Pick, item: SceneObject) -> PickFeatures:
        return PickFeatures(
            force=list(Grip).index(action.grip),
            staying=self._staying(item),
            stowed=item.stowed,
            grasp=self._grasp(item),
            broken=item.broken,
            places=min(len(self.places[item.name]), MOST),
            free_places=min(len(self.free_places[item.name]), MOST),
            blocks=min(len(self._blocked_by(item)), 2),
            failures=self._count_failures(item, action),
            early=self.is_early(item.name),
        )

    def _place(self, action: Place, item: SceneObject) -> PlaceFeatures:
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
        return PlaceFeatures(
            on_table=space is None,
            going=GoalStatus.AGAINST if forbidden else self._wish(item, action.place),
            occupied=not has_room(self._scene, action.place, item),
            fit=Fit.of(space.clearance(item.size)) if space else Fit.LOOSE,
            free_places=min(len(free), MOST),
            smaller_places=min(len(smaller), MOST),
            rivals=min(len(rivals), MOST),
            rival_places=min([*left_to_rivals, MOST]),
            failures=self._count_failures(item, action),
            early=self.is_early(item.name),
            searching=bool(self.to_search),
        )

    def _use(self, action: Use, item: SceneObject) -> UseFeatures:
        """Stored steps may outlast their plug-in."""
        known = action.skill in plugins.names(plugins.SKILLS)
        promise = skill(action.skill).promise(item, action.way, self._situation) if known else 0.0
        return UseFeatures(min(0.99, max(0.01, promise)), self._count_failures(item, action))

    def _trip(self, trip: Go) -> TripFeatures:
        scene, held = self._scene, self._scene.held
        routes = Routes(scene, self._failures)

        def doors(rooms: list[str]) -> int:
            left = routes.doors_left(trip, rooms)
            return MOST if left is None else min(left, MOST - 1)

        places = self._open_places(held) if held else []
        spaces = [space for space in scene.compartments if space.name in places]
        work = list(map(scene.room_of, places)) if held else self._rooms_with_work()
        return TripFeatures(
            holding=held is not None,
            early=held is not None and self.is_early(held.name),
            work_here=scene.here in work,
            to_work=doors(work),
            to_snuggest=doors([s.room for s in sorted(spaces, key=lambda s: s.size.area)[:1]]),
            to_search=MOST if held else doors(self.to_search),
            searching=bool(self.to_search),
            failures=min(self._failures.count(trip), 2),
        )

    def _open_places(self, item: SceneObject) -> list[str]:
        """Its free places, but for those that are the last of another, if it has any besides."""
        free = self.free_places[item.name]
        last = [p for p in free if [p] in (self.free_places[n] for n in self._rivals(item, p))]
        return [place for place in free if place not in last] or free

    def _rooms_with_work(self) -> list[str]:
        def can_move(item: SceneObject) -> bool:
            due = item.name in self.waiting and not self.is_early(item.name)
            blocks = self._blocked_by(item) and self.can_be_picked(item)
            has_way_out = self.free_places[item.name] or (due and blocks)
            return bool((due or blocks) and has_way_out)

        rooms = [item.room for item in self._scene.objects if can_move(item)]
        return rooms or ([] if self.to_search else self.destinations)

    def _rooms_to_search(self) -> list[str]:
        """Where a thing is only remembered, a look at that room will do."""
        scene = self._scene
        if self.is_missing_something or any(c.place == EVERY_ROOM for c in self._on_robot):
            return scene.unsearched
        remembered_in = {item.room for item in scene.objects if item.name in self._subjects}
        return [room for room in scene.unsearched if room in remembered_in]

    def _wanted_next(self) -> SceneObject:
        wanted = (n for n in self._subjects if n in self.waiting or not self._scene.find(n))
        return SceneObject(next(wanted, ""), "", "", Size(0, 0, 0), place=ELSEWHERE)

    def _blocked_by(self, item: SceneObject) -> list[str]:
        return [name for name in self._rivals(item, item.place) if not self.free_places[name]]

    def _count_failures(self, item: SceneObject, action: Action) -> int:
        """A lesson reaches the models as a failure that has already happened; of a break, two."""
        if not (self._lessons or self._failures):
            return 0
        lessons = [lesson for lesson in self.lessons_on(item, action) if not lesson.retest]
        foretold = [2 if lesson.claim.cause == Cause.BROKE else 1 for lesson in lessons]
        return min(max([self._failures.count(action), *foretold]), 2)

    def _clearance(self, item: SceneObject, action: Action) -> float:
        space = self._scene.compartment(action.place) if isinstance(action, Place) else None
        return space.clearance(item.size) if space else math.inf

    def _places_for(self, item: SceneObject) -> list[str]:
        """Where else it could go. Tight places count only for what has no other."""

        own_goal = [condition for condition in self.goal if condition.subject == item.name]

        def is_open(place: str) -> bool:
            if not allows(own_goal, item.name, place) or rule_against(self._rules, item, place):
                return False
            return not self._count_failures(item, Place(item.name, place))

        fits = {
            space.name: Fit.of(space.clearance(item.size)) for space in self._scene.compartments
        }
        fitting = [name for name, fit in fits.items() if fit and is_open(name)]
        places = [name for name in fitting if fits[name] >= Fit.SNUG] or fitting
        places += filter(is_open, self._scene.tables)
        return [place for place in places if place != item.place or item.name in self.out_of_turn]

    def _rivals(self, item: SceneObject, place: str) -> list[str]:
        """Objects that want a place where they and this one cannot both be."""
        space = self._scene.compartment(place)
        if space and space.several and has_room(self._scene, place, item):
            return []
        others = (name for name in self.waiting if name != item.name and not is_table(place))
        return [name for name in others if place in self.places[name]]

    def is_early(self, name: str) -> bool:
        return is_early(self.goal, name, self._scene)

    def _staying(self, item: SceneObject) -> GoalStatus:
        return GoalStatus.AGAINST if item.name in self.out_of_turn else self._wish(item, item.place)

    def _wish(self, item: SceneObject, place: str) -> GoalStatus:
        if item.name not in self._subjects:
            return GoalStatus.SILENT
        return GoalStatus.FOR if allows(self.goal, item.name, place) else GoalStatus.AGAINST

    def can_be_picked(self, item: SceneObject) -> bool:
        worth_a_try = any(self._failures.count(Pick(item.name, grip)) < 2 for grip in Grip)
        return worth_a_try and not item.broken and self._grasp(item) != Fit.NONE

    def hindrances(self) -> list[str]:
        """Why the objects that the goal wants elsewhere cannot go there, where that is plain."""
        found = []
        for item in self._scene.objects:
            if self._staying(item) != GoalStatus.AGAINST:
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
