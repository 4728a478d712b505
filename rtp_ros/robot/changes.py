"""Whether the scene is still the one in which a move was chosen."""

from __future__ import annotations

import math

from rtp_ros.config.workcell import Workcell
from rtp_ros.domains.tabletop.state.scene import HAND, Solid, View, footprint_gap
from rtp_ros.robot.containers import loose_clutter

_MOVED_M = 0.008
_TURNED_RAD = 0.2
_APART_M = 0.03
_NOTABLE_M = 0.015


def what_changed(before: View, now: View, cell: Workcell) -> str:
    """Returns in words the first change between two views, or an empty string.

    Clutter counts only over the table, so that an operator may move about.
    """
    for old in before.scene.objects:
        if (new := now.scene.find(old.name)) is None:
            return f"the {old.name} is gone"
        turn = abs(math.remainder(new.pose.yaw - old.pose.yaw, math.pi / 2))
        turned = turn > _TURNED_RAD and old.size.length > 1.2 * old.size.width
        moved = math.dist(new.pose[:3], old.pose[:3]) > _MOVED_M or turned
        if new.place != old.place or (moved and old.place != HAND):
            return f"the {old.name} has moved"
    for new in now.scene.objects:
        if before.scene.find(new.name) is None:
            return f"a {new.name} has appeared"
    for space in before.scene.containers:
        if (again := now.scene.compartment(space.name)) is None:
            return f"the {space.name} is gone"
        outer, turn = space.outer or space.size, again.pose.yaw - space.pose.yaw
        turned = not space.is_round and abs(math.remainder(turn, math.pi / 2)) > _TURNED_RAD
        swapped = abs(math.sin(turn)) > 0.7
        along = (again.outer or again.size)[swapped]
        if (
            math.dist(again.pose[:2], space.pose[:2]) > _MOVED_M
            or turned
            or abs(along - outer.x) > _APART_M
        ):
            return f"the {space.name} has moved"
    for space in now.scene.containers:
        if before.scene.compartment(space.name) is None:
            return f"a {space.name} has appeared"
    for space in before.scene.drawers:
        again = now.scene.compartment(space.name)
        if again is None or math.dist(again.pose[:2], space.pose[:2]) > _MOVED_M + cell.tolerance:
            return f"the {space.name} has moved"
    known = [Solid(o.pose, o.size) for o in before.scene.objects] + list(before.clutter)
    for solid in loose_clutter(now):
        (near, far), (right, left), (x, y, *_) = cell.table_x, cell.table_y, solid.pose
        if (
            near < x < far
            and right < y < left
            and sorted(solid.size)[1] > _NOTABLE_M
            and solid.pose.z + solid.size.z > cell.table_z + _NOTABLE_M
            and all(footprint_gap(solid.pose, solid.size, k.pose, k.size) > _APART_M for k in known)
        ):
            return "something unrecognised has appeared"
    return ""
