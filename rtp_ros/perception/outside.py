"""Takes in a scene from an owner's own perception, whose labels may be of any kind."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from rtp_ros.config.workcell import Workcell
from rtp_ros.domains.tabletop.state.records import Expectation
from rtp_ros.domains.tabletop.state.scene import (
    ELSEWHERE,
    HAND,
    TABLE,
    Compartment,
    Scene,
    SceneObject,
    View,
)
from rtp_ros.perception.tracker import numbered
from rtp_ros.support.errors import ErrorCode, TaskError
from rtp_ros.support.text import JOINERS, plain_words

RESTING_M = 0.025
_SAME_SPOT_M, _STILL_M = 0.05, 0.015
_MOST_OBJECTS = 200


def plain_name(label: str) -> str:
    """Returns a label as actions can hold it: "Salt in Jar #2" becomes "salt-in-jar 2"."""
    words = "".join(c if _spells(c) else " " for c in plain_words(label)).split()
    return re.sub(r" (in|on|not|else|after)\b ?", r"-\1-", " ".join(words))[:60].strip(" -")


def _spells(letter: str) -> bool:
    return unicodedata.category(letter)[0] in "LMN" or letter in f"_'-{JOINERS}"


def adopt(
    published: Sequence[SceneObject],
    expectation: Expectation,
    cell: Workcell,
    tracked: bool = False,
    drawers: Sequence[Compartment] = (),
) -> View:
    """Returns the view of the objects that an owner's perception has published.

    Places come from the geometry. Twins keep the numbers that they had where they stand.

    If the ids are `tracked`, a thing keeps its name when it moves, or when its label flickers.
    """
    if len(published) > _MOST_OBJECTS:
        raise _fault(f"has {len(published)} objects; the limit is {_MOST_OBJECTS}")
    spaces = Scene((), (*cell.spaces(), *drawers))
    held = [item for item in expectation.objects if item.place == HAND]
    objects, placed, untracked, strangers = list(held), [], [], []
    by_id = {o.id: o for o in expectation.objects if tracked and o.id and o.place != HAND}
    for item in map(_checked, published):
        if item.place == HAND or any(_is_near(item, one) for one in held):
            continue
        space = spaces.support(item.pose)
        floor, place = (space.pose.z, space.name) if space else (cell.table_z, TABLE)
        rests = abs(item.pose.z - floor) < RESTING_M
        placed.append(replace(item, place=place if rests else ELSEWHERE))
    for item in placed:
        old = by_id.pop(item.id, None)
        if old and (_is_named_like(old, item) or math.dist(old.pose[:3], item.pose[:3]) < _STILL_M):
            objects.append(replace(item, name=old.name))
        else:
            untracked.append(item)
    for item in untracked:
        twins = [o for o in expectation.objects if _is_named_like(o, item)]
        same = [o for o in twins if _is_near(item, o) and all(o.name != x.name for x in objects)]
        if same:
            nearest = min(same, key=lambda old: math.dist(old.pose[:3], item.pose[:3]))
            objects.append(replace(item, name=nearest.name))
        else:
            strangers.append(item)
    for item in strangers:
        taken = {o.name for o in (*objects, *expectation.elsewhere)}
        objects.append(replace(item, name=numbered(item.name, taken)))
    return View(replace(spaces, objects=tuple(sorted(objects, key=lambda item: item.name))))


def _checked(item: SceneObject) -> SceneObject:
    if not all(map(math.isfinite, (*item.pose, *item.size))) or not all(
        0 < s < 3 for s in item.size
    ):
        raise _fault(f"gives {item.name!r} the pose {item.pose[:]} and the size {item.size[:]}")
    colour = re.sub(r"[\W_]+", "_", item.colour.lower().replace("gray", "grey")).strip("_")[:30]
    shape = re.sub(r"[\W_]+", "-", item.shape.lower()).strip("-")[:30]
    name = plain_name(item.name) or plain_name(f"{colour} {shape}") or "object"
    return replace(item, name=name, colour=colour, shape=shape)


def _is_named_like(old: SceneObject, new: SceneObject) -> bool:
    return bool(re.fullmatch(rf"{re.escape(new.name)}( \d+)?", old.name))


def _is_near(one: SceneObject, other: SceneObject) -> bool:
    return math.dist(one.pose[:3], other.pose[:3]) < _SAME_SPOT_M


def _fault(what: str) -> TaskError:
    return TaskError(ErrorCode.PERCEPTION_FAULT, f"the published scene {what}")
