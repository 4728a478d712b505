"""Tells what is merely out of sight from what is gone."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rtp_ros.domains.tabletop.state.relations import Body
from rtp_ros.domains.tabletop.state.scene import (
    HAND,
    Compartment,
    SceneObject,
    Size,
    footprint_gap,
)
from rtp_ros.perception.detection import Cloud, Detection
from rtp_ros.perception.frame import Frame
from rtp_ros.perception.matching import SAME_M
from rtp_ros.perception.stacks import covered

_LEANING_M = 0.05


def out_of_sight(
    expected: Sequence[SceneObject], detections: Sequence[Detection], cloud: Cloud
) -> tuple[list[SceneObject], list[Detection]]:
    """Returns the hidden things, which are taken to be as expected, and the other detections.

    What is still seen of a hidden thing is left out of those detections.
    """
    carried = {HAND, *(item.name for item in expected if item.place == HAND)}
    lower = covered(expected, [seen.outline.top for seen in detections])
    hidden = [
        item
        for item in expected
        if item.place not in carried
        and (item in lower or cloud.drawers.hides(item) or is_hidden(item, cloud.frame))
    ]
    rest = []
    for seen in detections:
        top = seen.outline.top
        under = [x for x in lower if Body.of(x).distance(top.x, top.y) < SAME_M]
        if under := [item for item in under if item.top < top.z - 2 * SAME_M]:
            rest.append(cloud.above(seen, max(under, key=lambda item: item.top)))
        elif not any(_is_part(seen, item) for item in hidden):
            rest.append(seen)
    return [*(item for item in expected if item.place in carried), *hidden], rest


def is_hidden(item: SceneObject, frame: Frame) -> bool:
    """Whether something stands before much of it, so that it could not be measured well."""
    corners = [(0.0, 0.0), *itertools.product((-0.3, 0.3), repeat=2)]
    spots = [item.pose.to_base(a * item.size.x, b * item.size.y) for a, b in corners]
    heights = item.pose.z + item.size.z * np.array([0.65, 0.95])
    points = np.array([(x, y, z) for x, y in spots for z in heights])
    nearer = frame.nearer_than(points)
    blocked = nearer > math.hypot(item.size.length, 0.35 * item.size.z) + 0.01
    # A sight line that passes through where it should be shows that it is not there.
    return bool(blocked.mean() >= 0.3 and (nearer < -0.02).mean() <= 0.3)


def _is_part(seen: Detection, item: SceneObject) -> bool:
    within = footprint_gap(seen.pose, Size(0, 0, 0), item.pose, item.size) < 0.004
    return within and item.pose.z < seen.outline.top.z < item.top + 0.02


def sticking_out(
    expected: Sequence[SceneObject],
    detections: Sequence[Detection],
    containers: Sequence[Compartment],
    frame: Frame,
) -> tuple[list[SceneObject], list[Detection]]:
    """Returns the things whose top alone shows over a container's wall, and the other detections.

    A bottle's cap neither looks nor measures like the bottle, so it is known by where it is.
    """
    found, rest = [], list(detections)
    for item in (x for x in expected if is_behind_a_wall(x, containers, frame, 0.5)):
        top = (*item.pose[:2], item.top)
        apart = {math.dist(x.outline.top[:3], top): x for x in rest if x.place == item.place}
        if apart and min(apart) < _LEANING_M:
            rest.remove(seen := apart[min(apart)])
            found.append(replace(item, pose=item.pose._replace(x=seen.pose.x, y=seen.pose.y)))
    return found, rest


def is_behind_a_wall(
    item: SceneObject, containers: Sequence[Compartment], frame: Frame, part: float = 1.0
) -> bool:
    """Whether its container's wall would hide this `part` of its height, were it on the floor."""
    if (space := next((own for own in containers if own.name == item.place), None)) is None:
        return False
    (x, y, z), own_z = frame.mount.position, space.pose.z + part * item.size.z
    if not own_z < (rim_z := space.pose.z + space.size.z) < z:
        return False
    share = (rim_z - own_z) / (z - own_z)
    return not space.contains(
        item.pose.x + share * (x - item.pose.x), item.pose.y + share * (y - item.pose.y)
    )
