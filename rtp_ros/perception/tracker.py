"""Turns detections into a scene whose objects keep their ids, names and sizes from look to look."""

from __future__ import annotations

import itertools
import math
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from rtp_ros.core.scene import ELSEWHERE, HAND, TABLE, Scene, SceneObject, Size
from rtp_ros.perception.detection import Detection, detect
from rtp_ros.perception.frame import Frame
from rtp_ros.workcell import Workcell

_SAME_M = 0.006
_STRANGER = 1.0
"""A mismatch beyond which a detection is a new object."""
_MOST_REMEMBERED = 200


class Tracker:
    def __init__(self, workcell: Workcell) -> None:
        self._workcell, self._spaces = workcell, workcell.spaces()
        self._known: dict[int, SceneObject] = {}
        self._ids = itertools.count(1)

    def perceive(self, frame: Frame, held: SceneObject | None) -> Scene:
        """`held` is what the executor says is in the hand, where the camera cannot see it."""
        detections = detect(frame, self._workcell)
        known = [item for item in self._known.values() if not held or item.name != held.name]
        matches = _assign([[_mismatch(d, item) for item in known] for d in detections])
        objects = [self._follow(known[j], detections[i]) for i, j in matches.items()]
        objects += [held] if held else []
        strangers = [d for i, d in enumerate(detections) if i not in matches]
        objects += self._introduce(strangers, {item.name for item in (*known, *objects)})

        for item in objects:
            self._known.pop(item.id, None)
            self._known[item.id] = item
        self._known = dict(list(self._known.items())[-_MOST_REMEMBERED:])
        return Scene(tuple(sorted(objects, key=lambda item: item.name)), self._spaces)

    def _follow(self, item: SceneObject, seen: Detection) -> SceneObject:
        floor, place = self._support(seen)
        size = seen.size(floor)
        rests = replace(item, pose=seen.top._replace(z=floor), place=place)
        # The first measurement is kept: a later one may be cut short by a compartment's walls.
        kept = _turned_like(item.size, size)
        hidden_by_walls = place != TABLE and size.length < kept.length + _SAME_M
        if abs(size.z - kept.z) < _SAME_M:
            same = hidden_by_walls or _differ(size, kept) < _SAME_M
            return replace(rests, size=kept if same else size)
        if _differ(sorted(size), sorted(kept)) < _SAME_M:  # it has fallen over
            return replace(rests, size=size, shape=seen.shape)
        if size.z < kept.z / 2 and size.area < 1.3 * kept.area:
            return replace(rests, size=size, broken=True)
        if place == TABLE and size.z < kept.z:  # a cylinder that lies on its side
            return replace(rests, size=size, shape=seen.shape)
        underside = seen.top._replace(z=max(floor, seen.top.z - kept.z))
        return replace(item, pose=underside, size=kept, place=ELSEWHERE)

    def _introduce(self, strangers: list[Detection], taken: set[str]) -> list[SceneObject]:
        """Names new objects by the owner's labels, or else by colour and shape."""
        strangers = sorted(strangers, key=lambda seen: seen.top.y)
        labels = [
            SceneObject(label.name, label.colour, label.shape, Size(*label.size))
            for label in self._workcell.labels
            if label.name not in taken
        ]
        labelled = _assign([[_unlikeness(seen, label) for label in labels] for seen in strangers])
        taken = taken | {label.name for label in labels}
        objects = []
        for index, seen in enumerate(strangers):
            look = f"{seen.colour} {seen.shape}"
            names = itertools.chain([look], (f"{look} {n}" for n in itertools.count(2)))
            if index in labelled:
                name = labels[labelled[index]].name
            else:
                name = next(name for name in names if name not in taken)
            taken.add(name)
            floor, place = self._support(seen)
            pose, size = seen.top._replace(z=floor), seen.size(floor)
            objects.append(
                SceneObject(name, seen.colour, seen.shape, size, pose, place, id=next(self._ids))
            )
        return objects

    def _support(self, seen: Detection) -> tuple[float, str]:
        for space in self._spaces:
            if space.contains(seen.top.x, seen.top.y):
                return space.pose.z, space.name
        return 0.0, TABLE


def _unlikeness(seen: Detection, item: SceneObject) -> float:
    """Colour decides. Shape and size only choose among objects of one colour, since both change
    when an object falls over or breaks."""
    if seen.colour != item.colour:
        return 2 * _STRANGER
    size = seen.size(0.0)
    sides = _differ((size.width, size.length), (item.size.width, item.size.length))
    return 0.1 * (seen.shape != item.shape) + min(5 * sides + abs(size.z - item.size.z), 0.4)


def _mismatch(seen: Detection, item: SceneObject) -> float:
    moved = 0.05 if item.place == HAND else min(math.dist(seen.top[:2], item.pose[:2]), 0.1)
    return _unlikeness(seen, item) + 4 * moved


def _assign(costs: list[list[float]]) -> dict[int, int]:
    if not costs or not costs[0]:
        return {}
    pairs = zip(*linear_sum_assignment(np.array(costs)), strict=True)
    return {int(row): int(column) for row, column in pairs if costs[row][column] < _STRANGER}


def _turned_like(size: Size, model: Size) -> Size:
    return size if (size.x > size.y) == (model.x > model.y) else Size(size.y, size.x, size.z)


def _differ(one: tuple[float, ...] | list[float], other: tuple[float, ...] | list[float]) -> float:
    return max(abs(a - b) for a, b in zip(one, other, strict=True))
