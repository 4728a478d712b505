"""A solver that labels pretraining data. It is never consulted while the robot decides."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from rtp_ros.core.actions import Action, Grip, Pick, Place
from rtp_ros.core.facts import Fit, Option, PickFacts, PlaceFacts
from rtp_ros.core.goals import allows
from rtp_ros.core.records import Situation
from rtp_ros.core.scene import HAND, TABLE, Scene, SceneObject
from rtp_ros.core.survey import Survey

_UNMET = 100
_IMPOSSIBLE = 10_000
_SECOND_BEST, _UNUSUAL_GRIP = 0.75, 0.85


def imagine(scene: Scene, action: Action) -> Scene:
    return scene.moved(action.subject, action.place if isinstance(action, Place) else HAND)


def is_possible(option: Option) -> bool:
    facts = option.facts
    if isinstance(facts, PickFacts):
        return facts.grasp != Fit.NONE and not facts.broken and facts.failures < 2
    return facts.fit != Fit.NONE and not facts.occupied and not facts.failures


def alignments(situation: Situation, options: Sequence[Option]) -> list[float]:
    """0 off every shortest plan, and 1 for the most constrained move on one, with a normal grip."""
    solver = _Solver(situation)
    after = {
        o: solver.steps_left(imagine(situation.scene, o.action)) for o in options if is_possible(o)
    }
    # With something in the hand, doing nothing is no choice.
    now = min(after.values()) + 1 if situation.scene.held else solver.steps_left(situation.scene)
    useful = [option for option, steps in after.items() if steps < now]
    first = min(map(_urgency, useful), default=None)
    labels = []
    for option in options:
        label = 0.0 if option not in useful else 1.0 if _urgency(option) == first else _SECOND_BEST
        unusual = isinstance(option.action, Pick) and option.action.grip != Grip.NORMAL
        labels.append(label * (_UNUSUAL_GRIP if unusual else 1))
    return labels


def _urgency(option: Option) -> tuple[int, ...]:
    facts = option.facts
    if isinstance(facts, PlaceFacts):
        return facts.fit == Fit.TIGHT, facts.rivals, facts.smaller_places
    return (facts.free_places or 99,)


class _Solver:
    """Counts the steps to the best reachable state, by assigning objects to places."""

    def __init__(self, situation: Situation) -> None:
        self._goal = situation.goal
        scene = situation.scene
        self._columns = [s.name for s in scene.compartments] + [TABLE] * len(scene.objects)
        lifted = replace(scene, objects=tuple(replace(o, place=HAND) for o in scene.objects))
        survey = Survey(Situation(lifted, situation.goal, situation.failures))
        self._places = survey.places
        self._movable = {
            o.name for o in scene.objects if survey.can_be_picked(o) or o.place == HAND
        }

    def steps_left(self, scene: Scene) -> int:
        taken = {item.place for item in scene.objects} - {TABLE}
        costs = np.array([[self._cost(o, p, taken) for p in self._columns] for o in scene.objects])
        rows, columns = linear_sum_assignment(costs)
        moves = {
            scene.objects[r].place: self._columns[c] for r, c in zip(rows, columns, strict=True)
        }
        return int(costs[rows, columns].sum()) + 2 * _count_swaps(moves)

    def _cost(self, item: SceneObject, place: str, taken: set[str]) -> int:
        shortfall = 0 if allows(self._goal, item.name, place) and not item.broken else _UNMET
        if place == item.place:
            return shortfall
        if item.name not in self._movable or place not in (TABLE, *self._places[item.name]):
            return _IMPOSSIBLE
        if item.place == HAND:
            return shortfall + (3 if place in taken else 1)
        return shortfall + 2


def _count_swaps(moves: dict[str, str]) -> int:
    """Rings of objects that each want the next one's place. Each ring costs a stop on the table."""
    moves = {source: to for source, to in moves.items() if source not in (to, TABLE, HAND)}
    rings = 0
    while moves:
        start, place = moves.popitem()
        while place in moves:
            place = moves.pop(place)
        rings += place == start
    return rings
