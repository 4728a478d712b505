"""The baseline with no model: an assignment solver, and success counts by trait, grip and place."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from rtp_ros.domains.tabletop.learning.trials import trial_of
from rtp_ros.domains.tabletop.skills.registry import well_formed_actions
from rtp_ros.domains.tabletop.state.actions import Action, Go, Grip, Pick, Place
from rtp_ros.domains.tabletop.state.feature_extractor import FeatureExtractor
from rtp_ros.domains.tabletop.state.features import Fit
from rtp_ros.domains.tabletop.state.goals import allows
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.domains.tabletop.state.routes import Routes
from rtp_ros.domains.tabletop.state.scene import HAND, Scene, SceneObject
from rtp_ros.domains.tabletop.state.spots import has_room
from rtp_ros.loop.records import Experience, Knowledge

_DOUBT = 1.0
"""Each count starts with this many successes, as a prior."""
_TOO_RISKY = 0.45
"""On tuning seeds, this gave the most successes. Letting old counts fade gave fewer."""
_SIZES_MM = {"width": (35, 40, 45, 50, 55), "length": (50, 70, 90), "z": (70, 75, 80, 85, 90)}
_SPARES_MM = (8, 10, 12, 16)
_MOVE, _TIGHT, _RISK, _UNMET, _IMPOSSIBLE = 1.0, 5.0, 20.0, 100.0, 1e4

Count = tuple[object, ...]


class Classical:
    """The baseline without a language model, which serves as both policy and learner."""

    def __init__(self) -> None:
        self._steps: dict[tuple[str, int], Experience] = {}
        self._tries: Counter[Count] = Counter()
        self._failures: Counter[Count] = Counter()

    def begin_episode(self) -> None:
        """Does nothing, since the counts last for the whole deployment."""

    def adopt(self) -> Knowledge:
        """Returns no adapters and no lessons: all that is learned stays in the counts."""
        return Knowledge()

    def learn(self, experiences: Sequence[Experience]) -> None:
        """Stores the steps, and recounts the tries and failures over all stored steps."""
        self._steps.update({experience.key: experience for experience in experiences})
        self._tries, self._failures = Counter(), Counter()
        for step in self._steps.values():
            if trial := trial_of(step):
                for action in (step.action, *step.verdict.implicated):
                    counts = _counts(trial.option.item, action, step.situation.scene)
                    self._tries.update(counts)
                    self._failures.update(counts if trial.cause else ())

    def propose(self, situation: Situation, count: int, seed: int) -> Sequence[Action]:
        """Returns at most one action: the next step of the cheapest assignment to places."""
        scene, extractor = situation.scene, FeatureExtractor(situation)
        plan, routes = self._assign(situation, extractor), Routes(scene, situation.failures)
        (table,) = (table for table in scene.tables if scene.room_of(table) == scene.here)

        def can_go(item: SceneObject) -> bool:
            return has_room(scene, plan[item.name], item) and not extractor.is_early(item.name)

        if held := scene.held:
            place = plan[held.name] if can_go(held) else table
            rooms, actions = [scene.room_of(place)], list[Action]([Place(held.name, place)])
        else:
            moving = [
                o
                for o in scene.objects
                if plan[o.name] != o.place or o.name in extractor.out_of_turn
            ]
            in_a_ring = [] if extractor.to_search else [item for item in moving if item.stowed]
            moving = list(filter(can_go, moving)) or in_a_ring
            rooms = [
                *(item.room for item in moving),
                *extractor.to_search,
            ] or extractor.destinations
            moving.sort(key=lambda item: (item.room != scene.here, not item.stowed))
            actions = [self._grip(item, situation) for item in moving[:1]]
        if scene.here in rooms or not rooms:
            return actions
        trips = (action for action in well_formed_actions(scene) if isinstance(action, Go))
        return [trip for trip in trips if routes.doors_left(trip, rooms) is not None][:1]

    def _grip(self, item: SceneObject, situation: Situation) -> Pick:
        def cost(pick: Pick) -> tuple[float, ...]:
            risk = self._risk(item, pick, situation.scene)
            usual = pick.grip == Grip.NORMAL and risk < _TOO_RISKY
            return situation.failures.count(pick), not usual, risk

        return min((Pick(item.name, grip) for grip in Grip), key=cost)

    def _assign(self, situation: Situation, extractor: FeatureExtractor) -> dict[str, str]:
        objects, spaces = situation.scene.objects, situation.scene.compartments
        places = [s.name for s in spaces for _ in (objects if s.several else [s])]
        places += situation.scene.tables * len(objects)
        costs = [[self._cost(item, p, situation, extractor) for p in places] for item in objects]
        rows, columns = linear_sum_assignment(np.array(costs).reshape(len(objects), len(places)))
        return {objects[r].name: places[c] for r, c in zip(rows, columns, strict=True)}

    def _cost(
        self, item: SceneObject, place: str, situation: Situation, extractor: FeatureExtractor
    ) -> float:
        cost = 0.0 if allows(extractor.goal, item.name, place) else _UNMET
        if place == item.place:
            return cost
        action, space = Place(item.name, place), situation.scene.compartment(place)
        fit = Fit.of(space.clearance(item.size)) if space else Fit.LOOSE
        stuck = item.place != HAND and not extractor.can_be_picked(item)
        if stuck or fit == Fit.NONE or action in situation.failures:
            return _IMPOSSIBLE
        risk = self._risk(item, action, situation.scene)
        # Among safe plans, the one with the most room to spare, unless more may yet be found.
        room = min(space.clearance(item.size), 0.02) if space else 0
        room = -space.size.area if space and extractor.to_search else room
        return cost + _MOVE + _TIGHT * (fit == Fit.TIGHT) + _RISK * risk * (risk > 0.3) - room

    def _risk(self, item: SceneObject, action: Action, scene: Scene) -> float:
        counts = _counts(item, action, scene)
        return max((self._failures[c] / (self._tries[c] + _DOUBT) for c in counts), default=0.0)


def _counts(item: SceneObject, action: Action, scene: Scene) -> list[Count]:
    """Returns the keys of the counts to which this action on this object adds."""
    looks = [("colour", item.colour), ("shape", item.shape), ("name", item.name)]
    sizes = [
        (side, mm, 1000 * getattr(item.size, side) > mm)
        for side, lines in _SIZES_MM.items()
        for mm in lines
    ]
    if isinstance(action, Pick):
        traits = [*looks, *sizes, *itertools.product(looks[:2], sizes)]
        return [(action.grip, trait) for trait in traits]
    if not isinstance(action, Place) or (space := scene.compartment(action.place)) is None:
        return []
    spares = [("spare", mm) for mm in _SPARES_MM if 1000 * space.clearance(item.size) < mm]
    return [(action.place,), *((action.place, look) for look in looks), *spares]
