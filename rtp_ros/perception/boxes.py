"""Makes a view of the boxes from an owner's own detector. Depth adds colours and obstacles."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rtp_ros.config.schema import Perception
from rtp_ros.config.workcell import Workcell
from rtp_ros.domains.tabletop.state.records import Expectation
from rtp_ros.domains.tabletop.state.scene import (
    HAND,
    Compartment,
    Pose,
    Scene,
    SceneObject,
    Size,
    View,
)
from rtp_ros.perception.colours import name_colour
from rtp_ros.perception.detection import Cloud
from rtp_ros.perception.frame import Frame, Mount, Points
from rtp_ros.perception.leftovers import find_doubts
from rtp_ros.perception.occlusion import is_hidden
from rtp_ros.perception.outside import RESTING_M, adopt
from rtp_ros.perception.table import over_table
from rtp_ros.support.errors import ErrorCode, TaskError

_LONGEST_M = 3.0
_UPRIGHT_COSINE = math.cos(math.radians(5))
_ABOVE_FLOOR_M = 0.006
_MOST_TRACKS = 1000


@dataclass(frozen=True)
class DetectedBox:
    """A box at any angle."""

    centre: Mount
    """In the arm's base frame."""
    size: Size
    label: str = ""
    score: float = 1.0
    track: str = ""
    """The same in each message for one thing, if the detector tracks."""


class BoxAdopter:
    """Turns a detector's boxes into views, and remembers its tracking ids from look to look."""

    def __init__(self, settings: Perception) -> None:
        self._settings = settings
        self._ids: dict[str, int] = {}
        self._numbers = itertools.count(1)

    def perceive(
        self, boxes: Sequence[DetectedBox], frame: Frame, expectation: Expectation, cell: Workcell
    ) -> View:
        """Returns the view that these boxes and this frame show.

        Whatever the camera sees that is in no box, or in one off the table, is an obstacle.
        """
        cloud, points = Cloud(frame, cell, expectation.arm, expectation.drawers), frame.points()
        drawers, expectation = cloud.drawers, cloud.drawers.carry(expectation)
        boxes = [box for box in boxes if not box.score < self._settings.least_score]
        uses, seen = Counter(box.track for box in boxes), []
        for box in boxes:
            if item := standing_object(box, self._name(box.label), cell, drawers.shown()):
                number = self._id(box.track) if box.track and uses[box.track] == 1 else 0
                seen.append(replace(item, colour=_colour(item, frame, points), id=number))
        hidden = [
            old
            for old in expectation.objects
            if old.place != HAND
            and (drawers.hides(old) or is_hidden(old, frame))
            and not any(_is_again(new, old) for new in seen)
        ]
        scene = adopt([*seen, *hidden], expectation, cell, True, drawers.spaces).scene
        scene = replace(scene, states=drawers.states)
        # A detector's box is not exact, and slivers of the thing itself would block its grasp.
        grown = tuple(_grown(item, cell.tolerance) for item in scene.objects)
        doubts = find_doubts(cloud, replace(scene, objects=grown))
        return View(replace(scene, doubts=doubts), cloud.clutter(grown))

    def _name(self, label: str) -> str:
        label = label.strip()
        return self._settings.classes.get(label) or (
            f"class-{label}" if label.isdigit() else label or "object"
        )

    def _id(self, track: str) -> int:
        self._ids[track] = self._ids.pop(track, 0) or next(self._numbers)
        if len(self._ids) > _MOST_TRACKS:
            del self._ids[next(iter(self._ids))]
        return self._ids[track]


def upright(box: DetectedBox) -> tuple[Pose, Size]:
    """Returns the upright box around one, posed by its underside. Any of its axes may be up."""
    axes, sides = box.centre.rotation(), np.array(box.size)
    up = int(np.abs(axes[2]).argmax())
    others = [axis for axis in range(3) if axis != up]
    level = min(others, key=lambda axis: round(abs(axes[2, axis]), 2))
    yaw = math.atan2(axes[1, level], axes[0, level])
    if abs(axes[2, up]) > _UPRIGHT_COSINE:  # a tilt this small is the detector's noise
        size = Size(*sides[[level, sum(others) - level, up]].tolist())
    else:
        cos, sin = math.cos(yaw), math.sin(yaw)
        unturned = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) @ axes
        size = Size(*(np.abs(unturned) @ sides).tolist())
    x, y, z = box.centre.position
    return Pose(x, y, z - size.z / 2, yaw), size


def standing_object(
    box: DetectedBox, name: str, cell: Workcell, drawers: Sequence[Compartment] = ()
) -> SceneObject | None:
    """Stands a box on the floor that it is near or cuts into. One off the table is no object."""
    where, sides = box.centre.position, box.size
    if not all(map(math.isfinite, where)) or not all(0 < side < math.inf for side in sides):
        why = f"the detection {name!r} has its centre at {where} and the size {sides[:]}"
        raise TaskError(ErrorCode.PERCEPTION_FAULT, f"{why}; its bbox must be filled in")
    if min(sides) > _LONGEST_M:
        why = f"the detection {name!r} has the size {sides[:]}; sizes are in metres"
        raise TaskError(ErrorCode.PERCEPTION_FAULT, why)
    (pose, size), spaces = upright(box), Scene((), (*cell.spaces(), *drawers))
    space = spaces.support(pose) or spaces.support(pose._replace(z=where[2]))
    floor, top = space.pose.z if space else cell.table_z, pose.z + size.z
    if not (space or over_table(np.array(where), cell)) or top <= floor or max(size) >= _LONGEST_M:
        return None
    if pose.z < floor + RESTING_M:
        pose, size = pose._replace(z=floor), size._replace(z=top - floor)
    return SceneObject(name, "", "", size, pose)


def _colour(item: SceneObject, frame: Frame, points: Points) -> str:
    x, y = item.pose.to_local(points[..., 0], points[..., 1])  # type: ignore[arg-type]
    z = points[..., 2]
    own = (np.abs(x) < item.size.x / 2) & (np.abs(y) < item.size.y / 2)
    own &= (z > item.pose.z + _ABOVE_FLOOR_M) & (z < item.top + _ABOVE_FLOOR_M)
    return name_colour(frame.rgb[own]) if own.any() else ""


def _is_again(new: SceneObject, old: SceneObject) -> bool:
    """Whether the detector has found a thing, though the camera cannot see its old place."""
    is_there = math.dist(new.pose[:3], old.pose[:3]) < max(old.size.width, RESTING_M)
    return is_there or 0 < new.id == old.id


def _grown(item: SceneObject, margin_m: float) -> SceneObject:
    x, y, z = item.size
    return replace(item, size=Size(x + 2 * margin_m, y + 2 * margin_m, z + margin_m))
