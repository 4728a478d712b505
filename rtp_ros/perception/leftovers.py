"""What a look leaves in doubt, once its objects, its containers and the arm are accounted for.

This works from the points and the pixels that are left over, so any detector may have made the
objects. Sight lines from the camera to a grid on the table find what is not seen at all.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial.transform import Rotation

from rtp_ros.domains.tabletop.state.scene import (
    CYLINDER,
    FRONT,
    HAND,
    TABLE,
    Compartment,
    Doubt,
    DoubtKind,
    Pose,
    Scene,
    SceneObject,
    Size,
)
from rtp_ros.perception.colours import name_colour
from rtp_ros.perception.detection import Cloud
from rtp_ros.perception.frame import Frame, Points
from rtp_ros.perception.grouping import Mask, Members, clusters
from rtp_ros.perception.holes import EDGE_M, find_holes, has_gaps
from rtp_ros.perception.table import over_table

Array = NDArray[np.float64]

_GRID_M = 0.01
_GRASPABLE_M = 0.03
"""The side of the smallest cube whose hiding place is reported."""
_LOWEST_M, _LOWEST_SIGMAS = 0.007, 5.5
"""The height from which leftover points count as a thing."""
_TOO_NOISY_M = 0.02
"""Depth is too noisy once a thing of this height would be lost in it."""
_LEAST_SURFACE_M2 = 2e-4
_HANDLE_REACH_M = 0.04


class _Box(NamedTuple):
    name: str
    centre: Array
    rotation: Array
    half_sides: Array


def find_doubts(cloud: Cloud, scene: Scene) -> tuple[Doubt, ...]:
    """Returns all that `scene` does not explain in the frame that `cloud` was made from."""
    things = list(_unrecognised(cloud, scene))
    unseen = list(_unseen(cloud, scene, things))
    blanks = [doubt for doubt in unseen if doubt.kind == DoubtKind.NO_DEPTH]
    return (*things, *unseen, *_holes(cloud, _boxes(cloud, scene, things), blanks))


def _unrecognised(cloud: Cloud, scene: Scene) -> Iterator[Doubt]:
    points, colours = cloud.leftovers(scene.objects)
    searched = over_table(points, cloud.cell)
    for space in cloud.spaces:
        searched |= _beyond(points, space.pose, space.size) < 0
    for space in scene.compartments:
        searched &= ~_is_container(points, space)
    points, colours = points[searched], colours[searched]
    for members in clusters(points):
        own = points[members]
        (x, y), sides, yaw = _rectangle(own[:, :2])
        lowest, top = np.percentile(own[:, 2], (2, 98)).tolist()
        under = scene.support(Pose(x, y, lowest))
        floor, place = (under.pose.z, under.name) if under else (cloud.cell.table_z, TABLE)
        range_m = math.dist((x, y, top), cloud.frame.mount.position)
        surface_m2 = len(own) * (range_m / cloud.frame.intrinsics.fx) ** 2
        if (
            surface_m2 >= _LEAST_SURFACE_M2
            and top - floor > max(_LOWEST_M, _LOWEST_SIGMAS * cloud.table.noise_at(own).mean())
            and not any(_is_handle(own, item) for item in scene.objects)
            and not any(_is_fringe(own, space) for space in scene.compartments)
        ):
            colour = name_colour(colours[members], cloud.table.gain(x, y))
            pose, size = Pose(x, y, floor, yaw), Size(*sides, top - floor)
            yield Doubt(DoubtKind.UNRECOGNISED, pose, size, place, colour)


def _is_container(points: Points, space: Compartment) -> Mask:
    """Which points are the walls and the floor of a container that perception found."""
    if space.outer is None:
        return np.zeros(len(points), bool)
    heights = points[:, 2] - space.pose.z
    within = _beyond(points, space.pose, space.outer, space.is_round) < EDGE_M
    in_the_clear = _beyond(points, space.pose, space.size, space.is_round) < -EDGE_M
    highest = np.where(in_the_clear, min(EDGE_M * 2, space.size.z + EDGE_M), space.size.z + EDGE_M)
    return np.asarray(within & (heights < highest))


def _is_handle(points: Points, item: SceneObject) -> bool:
    """Whether the points are a handle of the object, or a fringe that its outline missed."""
    beyond = _beyond(points, item.pose, item.size, item.shape == CYLINDER)
    near = (beyond < _HANDLE_REACH_M) & (points[:, 2] < item.top + EDGE_M)
    return bool(near.mean() > 0.97 and beyond.min() < _HANDLE_REACH_M - EDGE_M)


def _is_fringe(points: Points, space: Compartment) -> bool:
    """Whether the points are where a found container departs from its circle or rectangle."""
    if space.outer is None:
        return False
    beyond = _beyond(points, space.pose, space.outer, space.is_round)
    near = (beyond > 0) & (beyond < 2 * EDGE_M)
    return bool((near & (points[:, 2] < space.pose.z + space.size.z + EDGE_M)).mean() > 0.9)


def _unseen(cloud: Cloud, scene: Scene, things: list[Doubt]) -> Iterator[Doubt]:
    """Finds the parts of the table that are hidden, out of view, without depth or too noisy."""
    cell, frame = cloud.cell, cloud.frame
    xs, ys = (np.arange(a + _GRID_M / 2, b, _GRID_M) for a, b in (cell.table_x, cell.table_y))
    spots = np.stack(np.meshgrid(xs, ys, [cell.table_z], indexing="ij"), -1).reshape(-1, 3)
    tops = spots + np.array([0, 0, _GRASPABLE_M])
    boxes, camera = _boxes(cloud, scene, things), np.array(frame.mount.position)

    free = np.ones(len(spots), bool)
    for box in boxes:
        free &= ~_contains(box, spots + np.array([0, 0, _GRASPABLE_M / 2]))
    nearer, top_nearer = frame.nearer_than(spots), frame.nearer_than(tops)
    outside = _is_outside(frame, spots)
    blank = np.isnan(nearer) & ~outside & free
    behind = np.zeros(len(spots), bool)
    for box in boxes:
        behind[blank] |= _crosses(box, camera, spots[blank], EDGE_M)
    hidden = free & ~outside & (behind | (nearer > _GRASPABLE_M)) & ~(top_nearer < EDGE_M / 2)
    # What measured furniture hides is not reported: it never changes, and the owner knows of it.
    remote = np.hypot(spots[:, 0], spots[:, 1]) > cell.reach[1]
    for space in cell.spaces():
        far = hidden & remote
        hidden[far] = ~_crosses(_box_of(space, cell.wall), camera, spots[far], EDGE_M)
    for box in _drawer_boxes(cloud):
        hidden[hidden] = ~_crosses(box, camera, spots[hidden], EDGE_M)

    unread = (blank & ~behind).reshape(len(xs), len(ys))
    masks = {
        DoubtKind.NO_DEPTH: unread | ndimage.median_filter(unread, 3),  # glass gives stray readings
        DoubtKind.HIDDEN: hidden,
        DoubtKind.OUT_OF_VIEW: free & outside & _is_outside(frame, tops),
    }
    for kind, mask in masks.items():
        for patch in _patches(mask.reshape(len(xs), len(ys))):
            (x, y), (side_x, side_y), yaw = _rectangle(spots[patch, :2])
            size = Size(side_x + _GRID_M, side_y + _GRID_M, 0.0)
            detail = _occluder(boxes, camera, tops[patch]) if kind == DoubtKind.HIDDEN else ""
            yield Doubt(kind, Pose(x, y, cell.table_z, yaw), size, TABLE, detail)

    in_view = spots[free & ~outside & ~hidden].astype(np.float32)
    lost_m = _LOWEST_SIGMAS * float(cloud.table.noise_at(in_view).max(initial=0.0))
    if lost_m > _TOO_NOISY_M:
        centre = Pose(sum(cell.table_x) / 2, sum(cell.table_y) / 2, cell.table_z)
        yield Doubt(DoubtKind.NOISE, centre, Size(_GRID_M * len(xs), _GRID_M * len(ys), lost_m))


def _holes(cloud: Cloud, boxes: list[_Box], blanks: list[Doubt]) -> Iterator[Doubt]:
    """Finds the holes that clear things leave in the depth, apart from the reported `blanks`."""
    camera = np.array(cloud.frame.mount.position)

    def is_bare(points: Points) -> Mask:
        bare = over_table(points, cloud.cell)
        for box in boxes:
            bare[bare] = ~_crosses(box, camera, points[bare].astype(float), EDGE_M)
        return bare

    for hole in find_holes(cloud.relief(), is_bare) if has_gaps(cloud.frame) else ():
        if not any((_beyond(hole.points, own.pose, own.size) < 0).any() for own in blanks):
            (x, y), sides, yaw = _rectangle(hole.points[:, :2])
            yield Doubt(DoubtKind.NO_DEPTH, Pose(x, y, cloud.cell.table_z, yaw), Size(*sides, 0.0))


def _is_outside(frame: Frame, points: Array) -> Mask:
    """Returns which points are outside the image, or in a margin of it that has no depth."""
    has_depth = frame.depth_m > 0
    ahead = (points - frame.mount.position) @ frame.mount.rotation()[:, 2] > 0
    outside = ~ahead
    for axis, pixels in enumerate(frame.pixels(points).T):
        lines = np.flatnonzero(has_depth.mean(axis=axis) > 0.05)
        outside |= (pixels < lines.min(initial=10**6)) | (pixels > lines.max(initial=-1))
    return np.asarray(outside)


def _patches(mask: Mask) -> list[Members]:
    """Returns each connected part of the grid on which a graspable thing has room."""
    side = round(_GRASPABLE_M / _GRID_M)
    labels, count = ndimage.label(ndimage.binary_opening(mask, np.ones((side, side))))
    return [np.flatnonzero(labels == label) for label in range(1, count + 1)]


def _boxes(cloud: Cloud, scene: Scene, things: list[Doubt]) -> list[_Box]:
    """Returns a box around everything that is known to be there."""
    arm = np.reshape(cloud.arm_boxes, (-1, 15))
    return [
        *(_box(f"the {o.name}", o.pose, o.size) for o in scene.objects if o.place != HAND),
        *(_box(f"the unrecognised {t.detail} thing", t.pose, t.size) for t in things),
        *(_box_of(space, cloud.cell.wall) for space in scene.compartments if not space.slide),
        *_drawer_boxes(cloud),
        *(_Box("the arm", box[:3], box[3:12].reshape(3, 3), box[12:]) for box in arm),
    ]


def _drawer_boxes(cloud: Cloud) -> list[_Box]:
    return [_box(bounds.name, bounds.pose, bounds.size) for bounds in cloud.drawers.bounds]


def _box(name: str, pose: Pose, size: Size) -> _Box:
    centre = np.array([pose.x, pose.y, pose.z + size.z / 2])
    return _Box(name, centre, Rotation.from_euler("z", pose.yaw).as_matrix(), np.array(size) / 2)


def _box_of(space: Compartment, wall_m: float) -> _Box:
    x, y, z = space.size
    top = space.pose.z + z + wall_m * (space.opening == FRONT)
    size = space.outer or Size(x + 2 * wall_m, y + 2 * wall_m, top - space.pose.z + wall_m)
    name = f"the {space.name}" + " compartment" * (space.outer is None)
    box = _box(name, space.pose._replace(z=top - size.z), size)
    return box._replace(half_sides=box.half_sides + np.array([0, 0, _GRASPABLE_M / 2]))


def _contains(box: _Box, points: Array) -> Mask:
    local = np.abs((points - box.centre) @ box.rotation)
    return np.asarray((local < box.half_sides + np.array([0.003, 0.003, EDGE_M])).all(axis=1))


def _crosses(box: _Box, camera: Array, points: Array, margin_m: float) -> Mask:
    """Which sight lines, from the camera to each point, pass through the box or this near it."""
    start, steps = (camera - box.centre) @ box.rotation, (points - camera) @ box.rotation
    steps[steps == 0] = 1e-12
    faces = np.array([(sign * (box.half_sides + margin_m) - start) / steps for sign in (-1, 1)])
    enters, leaves = faces.min(axis=0).max(axis=1), faces.max(axis=0).min(axis=1)
    return np.asarray((enters < leaves) & (enters < 1) & (enters > 0))


def _occluder(boxes: list[_Box], camera: Array, points: Array) -> str:
    counts = [int(_crosses(box, camera, points, 0.0).sum()) for box in boxes]
    return boxes[int(np.argmax(counts))].name if any(counts) else "something beside the table"


def _beyond(points: Points, pose: Pose, size: Size, is_round: bool = False) -> Points:
    """Returns how far outside a footprint each point is, which is negative inside it."""
    x, y = np.abs(pose.to_local(points[:, 0], points[:, 1]))  # type: ignore[arg-type]
    if is_round:
        return np.asarray(np.hypot(x, y) - size.length / 2)
    return np.asarray(np.maximum(x - size.x / 2, y - size.y / 2))


def _rectangle(points: Points | Array) -> tuple[tuple[float, float], tuple[float, float], float]:
    """Returns the centre, the sides and the yaw of the smallest rectangle around points."""
    (x, y), (side_x, side_y), degrees = cv2.minAreaRect((1000 * points).astype(np.float32))
    return (x / 1000, y / 1000), (side_x / 1000, side_y / 1000), math.radians(degrees)
