"""Picks things out by size, by position, and by how they stand to others."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence

from rtp_ros.domains.tabletop.instructions import lexicon
from rtp_ros.domains.tabletop.instructions.prepositions import FARTHEST, IN, NEAREST, UNDER, WITH
from rtp_ros.domains.tabletop.state.relations import NEXT_TO, SIDES, Body, is_beside, rests_on
from rtp_ros.domains.tabletop.state.scene import Pose, SceneObject, Size

Things = Sequence[SceneObject]
Measure = Callable[[SceneObject], float]

BASE = SceneObject("you", "", "", Size(0, 0, 0))
"""The robot's base, as a thing that others can be near."""
_SIZE_MARGIN_M, _POSITION_MARGIN_M = 0.003, 0.015
"""Differences that are smaller than these may be perception's errors."""
_NEAR_M, _OVER_M = 0.12, 0.02

_SIZES: dict[str, tuple[Callable[[Size], float], int]] = {
    "large": (lambda size: float((size.area * size.z) ** (1 / 3)), 1),
    "tall": (lambda size: size.z, 1),
    "long": (lambda size: size.length, 1),
    "wide": (lambda size: size.width, 1),
}
_OPPOSITES = {"small": "large", "short": "tall", "shallow": "tall", "narrow": "wide"}
_SIZES |= {word: (_SIZES[other][0], -1) for word, other in _OPPOSITES.items()}
_SIZES["deep"] = _SIZES["tall"]


def by_size(word: str, among: Things, count: int = 1) -> list[SceneObject]:
    """Returns the `count` that best fit a word of size, and others that are too close to call."""
    measure, sign = _SIZES[lexicon.SIZE_WORDS[word]]
    return _most(among, lambda item: sign * measure(item.size), count, _SIZE_MARGIN_M)


def by_position(word: str, among: Things, count: int = 1) -> list[SceneObject]:
    """Likewise for a side, an end or the middle of the group, as the robot sees it."""
    xs, ys = [item.pose.x for item in among], [item.pose.y for item in among]
    middle = (min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2
    measures: dict[str, Measure] = {
        "left": lambda item: item.pose.y,
        "right": lambda item: -item.pose.y,
        "back": lambda item: math.hypot(*item.pose[:2]),
        "front": lambda item: -math.hypot(*item.pose[:2]),
        "top": lambda item: item.pose.z,
        "bottom": lambda item: -item.pose.z,
        "middle": lambda item: -math.dist(item.pose[:2], middle),
    }
    if word == "middle" and max(xs) - min(xs) + max(ys) - min(ys) < _POSITION_MARGIN_M:
        return [item for item in among if item not in _ends(among)]
    return _most(among, measures[word], count, _POSITION_MARGIN_M)


def most_central(among: Things, everything: Things) -> list[SceneObject]:
    """Returns those nearest to the middle of all that is on the table."""
    middle = [sum(item.pose[axis] for item in everything) / len(everything) for axis in (0, 1)]
    return _most(among, lambda item: -math.dist(item.pose[:2], middle), 1, _POSITION_MARGIN_M)


def are_posed(among: Things) -> bool:
    """Returns whether it is known where they are. A scene that is written down need not say."""
    return all(item == BASE or item.pose != Pose() for item in among)


def related(among: Things, relation: str, marks: Things, strict: bool) -> list[SceneObject] | None:
    """Returns those that stand so to one of the marks, or None if that cannot be checked.

    Unless it is `strict`, the nearest thing is next to a mark, however far off it is.
    """
    pairs = [(item, mark) for item in among for mark in marks if item.name != mark.name]
    if relation == WITH:
        return [item for item, mark in pairs if mark.place == item.name or rests_on(mark, item)]
    if not are_posed([*among, *marks]):
        return None
    others = list(dict.fromkeys(item for item, _ in pairs))

    def gap(item: SceneObject) -> float:
        return min(Body.of(item).gap(Body.of(mark)) for own, mark in pairs if own == item)

    if relation == NEXT_TO and strict:
        return [item for item in others if gap(item) <= _NEAR_M]
    if relation in (NEXT_TO, NEAREST, FARTHEST):
        sign = 1 if relation == FARTHEST else -1
        level = [item for item in others if gap(item) > -_OVER_M or relation == FARTHEST]
        return _most(level or others, lambda item: sign * gap(item), 1, _POSITION_MARGIN_M)
    if relation in SIDES:
        close = [item for item, mark in pairs if is_beside(Body.of(item), relation, Body.of(mark))]
        headings = ((item, mark.pose._replace(yaw=SIDES[relation])) for item, mark in pairs)
        beyond = [item for item, pose in headings if pose.to_local(*item.pose[:2])[0] > _OVER_M]
        return beyond if strict or not close else close
    if relation == UNDER:
        return [item for item, mark in pairs if rests_on(mark, item)] or None
    over = [(a, b) for a, b in pairs if Body.of(b).distance(*a.pose[:2]) <= _OVER_M]
    on = [item for item, mark in over if item.pose.z > mark.top - min(_OVER_M, mark.size.z / 2)]
    if relation == IN and not strict:  # as in a cabinet's open drawer, which is seen beside it
        inside = [item for item in others if item not in on and gap(item) <= _NEAR_M]
        return _most(inside, lambda item: -gap(item), 1, _POSITION_MARGIN_M) or on
    return on


def between(among: Things, marks: Things, strict: bool) -> list[SceneObject] | None:
    """Returns those between two of the marks, or else the one that is most nearly midway."""
    if len(marks) < 2 or not are_posed([*among, *marks]):
        return None
    offsets: dict[SceneObject, float] = {}
    for item, (a, b) in itertools.product(among, itertools.combinations(marks, 2)):
        heading = math.atan2(b.pose.y - a.pose.y, b.pose.x - a.pose.x)
        along, across = a.pose._replace(yaw=heading).to_local(*item.pose[:2])
        length = math.dist(a.pose[:2], b.pose[:2])
        if item not in (a, b) and 0 < along < length and abs(across) < length * 0.6:
            offsets[item] = min(offsets.get(item, math.inf), abs(across))
    return list(offsets) if strict else _most([*offsets], lambda o: -offsets[o], 1, _OVER_M)


def _ends(among: Things) -> list[SceneObject]:
    return [*by_position("top", among), *by_position("bottom", among)]


def _most(among: Things, measure: Measure, count: int, margin: float) -> list[SceneObject]:
    values = sorted(map(measure, among), reverse=True)[:count]
    return [item for item in among if measure(item) > values[-1] - margin]
