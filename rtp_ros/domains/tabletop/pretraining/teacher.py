"""A solver that labels pretraining data. It is never consulted while the robot decides.

It knows only what the robot has seen, so that what it teaches can be followed.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from rtp_ros.domains.tabletop.skills.pick import PickFeatures
from rtp_ros.domains.tabletop.skills.place import PlaceFeatures
from rtp_ros.domains.tabletop.skills.registry import option_for
from rtp_ros.domains.tabletop.state.actions import Action, Go, Grip, Pick, Place
from rtp_ros.domains.tabletop.state.feature_extractor import FeatureExtractor
from rtp_ros.domains.tabletop.state.features import Fit, Option
from rtp_ros.domains.tabletop.state.goals import allows
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.domains.tabletop.state.routes import Routes
from rtp_ros.domains.tabletop.state.scene import HAND, Scene, is_compartment, is_table

_UNMET = 100
_IMPOSSIBLE = 10_000
_SECOND_BEST, _UNUSUAL_GRIP, _FURTHER = 0.75, 0.85, 0.5


def is_possible(option: Option) -> bool:
    """Returns whether an option looks possible and has not failed. A pick gets a second try."""
    features = option.features
    return features.looks_possible() and features.failures < 1 + isinstance(features, PickFeatures)


def alignments(situation: Situation, options: Sequence[Option]) -> list[float]:
    """Returns the teacher's label for each option: how much it helps, from 0 to 1.

    It is 0 off every shortest plan, and 1 for the most constrained move on one, with a normal grip.
    With nothing to do in this room, it is 1 for a door towards the nearest work.
    """
    scene, extractor = situation.scene, FeatureExtractor(situation)
    useful = _useful_anywhere(situation, extractor)
    rooms = [
        scene.room_of(o.action.place) if isinstance(o.action, Place) else o.item.room
        for o in useful
    ]
    here = {
        o.action: _urgency(o) for o, room in zip(useful, rooms, strict=True) if room == scene.here
    }
    targets = rooms if scene.held else [*rooms, *extractor.to_search] or extractor.destinations
    routes = Routes(scene, situation.failures)

    def label(action: Action) -> float:
        if isinstance(action, Go):
            if routes.doors_left(action, targets) is not None:
                return 1.0
            leads = (routes.doors_left(action, [room]) is not None for room in targets)
            return _FURTHER * (scene.here not in targets and any(leads))
        usual = replace(action, grip=Grip.NORMAL) if isinstance(action, Pick) else action
        if usual not in here:
            return 0.0
        rank = 1.0 if here[usual] == min(here.values()) else _SECOND_BEST
        return rank * (1 if action == usual else _UNUSUAL_GRIP)

    return [label(o.action) * (isinstance(o.action, Go) or is_possible(o)) for o in options]


def _useful_anywhere(situation: Situation, extractor: FeatureExtractor) -> list[Option]:
    """Picks and placings on a shortest plan, as if all the rooms were one."""
    scene, solver = situation.scene, _Solver(situation)
    if (held := scene.held) is None:
        now, picks = solver.steps_left(scene), []
        for item in filter(extractor.can_be_picked, scene.objects):
            option = option_for(extractor, Pick(item.name, Grip.NORMAL))
            assert isinstance(option.features, PickFeatures)
            helps = solver.steps_left(scene.moved(item.name, HAND)) < now
            due = not option.features.early or option.features.blocks
            picks += [option] if due and (helps or item.name in extractor.out_of_turn) else []
        return picks
    placings = [option_for(extractor, Place(held.name, place)) for place in scene.places]
    if extractor.is_early(held.name):
        placings = placings[: len(scene.tables)]
        return [
            o
            for o, table in zip(placings, scene.tables, strict=True)
            if scene.room_of(table) == scene.here
        ]
    after = {
        option: solver.steps_left(scene.moved(held.name, place))
        for option, place in zip(placings, scene.places, strict=True)
        if is_possible(option)
    }
    useful = [option for option, steps in after.items() if steps == min(after.values())]
    if extractor.to_search:  # a larger place may be needed by something that is yet to be found
        smaller = [
            o.features.smaller_places for o in useful if isinstance(o.features, PlaceFeatures)
        ]
        useful = [o for o, count in zip(useful, smaller, strict=True) if count == min(smaller)]
    return useful


def _urgency(option: Option) -> tuple[int, ...]:
    features = option.features
    if isinstance(features, PlaceFeatures):
        return features.fit == Fit.TIGHT, features.rivals, features.smaller_places
    assert isinstance(features, PickFeatures)
    return (features.free_places or 99,)


class _Solver:
    """Counts the steps to the best reachable state, by assigning objects to places."""

    def __init__(self, situation: Situation) -> None:
        scene = situation.scene
        self._columns = [s.name for s in scene.compartments] + scene.tables * len(scene.objects)
        lifted = replace(scene, objects=tuple(replace(o, place=HAND) for o in scene.objects))
        extractor = FeatureExtractor(Situation(lifted, situation.goal, situation.failures))
        self._goal, self._places = extractor.goal, extractor.places
        self._broken = {item.name for item in scene.objects if item.broken}
        self._movable = {
            o.name for o in scene.objects if extractor.can_be_picked(o) or o.place == HAND
        }
        self._row = functools.cache(self._costs)

    def steps_left(self, scene: Scene) -> int:
        taken = frozenset(item.place for item in scene.objects if item.stowed)
        costs = np.array(
            [self._row(o.name, o.place, taken if o.place == HAND else ()) for o in scene.objects]
        ).reshape(-1, len(self._columns) or 1)
        rows, columns = linear_sum_assignment(costs)
        moves = {
            scene.objects[r].place: self._columns[c] for r, c in zip(rows, columns, strict=True)
        }
        return int(costs[rows, columns].sum()) + 2 * _count_swaps(moves)

    def _costs(self, name: str, now: str, taken: frozenset[str]) -> list[int]:
        def cost(place: str) -> int:
            content = allows(self._goal, name, place) and name not in self._broken
            shortfall = 0 if content else _UNMET
            if place == now:
                return shortfall
            if name not in self._movable or not (is_table(place) or place in self._places[name]):
                return _IMPOSSIBLE
            return shortfall + (2 if now != HAND else 3 if place in taken else 1)

        by_place = {place: cost(place) for place in set(self._columns)}
        return [by_place[place] for place in self._columns]


def _count_swaps(moves: dict[str, str]) -> int:
    """Counts the rings of objects that each want the next one's place. Each costs an extra move."""
    moves = {source: to for source, to in moves.items() if source != to and is_compartment(source)}
    rings = 0
    while moves:
        start, place = moves.popitem()
        while place in moves:
            place = moves.pop(place)
        rings += place == start
    return rings
