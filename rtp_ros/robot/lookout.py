"""Watches the rest of the arm's way in depth images, and interrupts it if something enters."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rtp_ros.config.drawers import drawer_bounds
from rtp_ros.config.workcell import Workcell
from rtp_ros.domains.tabletop.state.scene import HAND, SceneObject, Solid, View
from rtp_ros.robot.collision import sampled
from rtp_ros.robot.containers import container_walls, loose_clutter
from rtp_ros.robot.drivers import ArmState, Array
from rtp_ros.robot.supervisor import Interrupted

Points = NDArray[np.float32]

_KNOWN_M, _OWN_M, _IN_THE_WAY_M = 0.02, 0.04, 0.015
"""How near a point must be to what was seen before, to the arm, and to the arm's way."""
_FEWEST_POINTS = 6
_POSES_APART_RAD = 0.04
_OLDER_S = 0.3
"""How much older than its stamp says an image may be."""
_RESTED_S = 0.1
"""How long the arm has stood before it sets off, at the least."""
_MOUNT_DOUBT_S, _LEVER_M = 0.04, 0.6
"""A camera on the arm is posed by joints that were read this much sooner or later."""


class Glance(NamedTuple):
    """One depth image's points in the base frame, and its time on the executor's clock."""

    points: Points
    time_s: float


Glancing = Callable[[], Glance | None]
"""Returns at once, with an image that it has not returned before, or with None."""


class Intrusion(Interrupted):
    """Something that was not there at the last look is in the arm's way."""


class Lookout:
    """A `Watch` that raises `Intrusion` if something new appears in the rest of one path."""

    def __init__(
        self,
        glance: Glancing,
        boxes_at: Callable[[Array], Sequence[float]],
        way: Sequence[Array],
        views: Sequence[View],
        cell: Workcell,
    ) -> None:
        """Prepares to watch one path.

        `boxes_at` gives the arm with its load, in the form of `Expectation.arm`. Whatever any of
        the `views` shows is no intruder: the way was checked against it.
        """
        self._glance, self._boxes_at, self._cell = glance, boxes_at, cell
        self._way, self._at = np.array(_thinned(sampled(way))), 0
        drawers = [drawer_bounds(drawer, cell.table_z, drawer.travel) for drawer in cell.drawers]
        seen = [solid for view in views for solid in _solids(view)]
        self._known = _upright([*cell.furniture(), *drawers, *seen])
        self._trail: list[tuple[float, Array]] = []
        self._on_way = functools.cache(lambda at: self._boxes(self._way[at]))

    def __call__(self, state: ArmState) -> None:
        """Takes in a reading, and raises `Intrusion` if a new image shows something ahead."""
        self._trail.append((state.time_s, state.positions))
        glance = self._glance()
        # An image from well before this path began is ignored: it shows the arm at a pose that is
        # not in the trail, which would look like an intruder.
        if (
            glance
            and glance.time_s > self._trail[0][0] - _RESTED_S
            and self._shows_intruder(glance)
        ):
            raise Intrusion

    def _shows_intruder(self, glance: Glance) -> bool:
        here = self._trail[-1][1]
        self._at += int(np.argmin(np.square(self._way[self._at :] - here).sum(axis=1)))
        trail = [(at_s, pose) for at_s, pose in self._trail if at_s >= glance.time_s - _OLDER_S]
        trail = trail or self._trail[-1:]
        doubt_m = self._cell.tolerance + self._mount_doubt_m(trail)
        points = glance.points[glance.points[:, 2] > self._cell.table_z + _KNOWN_M + doubt_m]
        points = points[~_within(points, self._known, _KNOWN_M + doubt_m)]

        # The arm may be shown wherever it has just been, or a little ahead of its joint states.
        ahead = self._way[self._at + 1 : self._at + 2]
        for positions in [*_thinned(pose for _, pose in reversed(trail)), *ahead]:
            if len(points) < _FEWEST_POINTS:
                return False
            points = points[~_within(points, self._boxes(positions), _OWN_M + doubt_m)]
        if len(points) < _FEWEST_POINTS:
            return False
        swept = np.vstack([self._on_way(at) for at in range(self._at, len(self._way))])
        return int(_within(points, swept, _IN_THE_WAY_M).sum()) >= _FEWEST_POINTS

    def _mount_doubt_m(self, trail: list[tuple[float, Array]]) -> float:
        if not self._cell.camera_link:
            return 0.0
        times, poses = map(np.array, zip(*trail, strict=True))
        speed = np.abs(np.diff(poses, axis=0)).sum() / max(np.ptp(times), _MOUNT_DOUBT_S)
        return float(speed * _MOUNT_DOUBT_S * _LEVER_M)

    def _boxes(self, positions: Array) -> Array:
        return np.reshape(self._boxes_at(positions), (-1, 15))


def _solids(view: View) -> list[Solid | SceneObject]:
    walls = (wall for space in view.scene.containers for wall in container_walls(space))
    return [*(o for o in view.scene.objects if o.place != HAND), *walls, *loose_clutter(view)]


def _upright(solids: Iterable[Solid | SceneObject]) -> Array:
    """Returns a row for each, as for the arm's boxes: centre, rotation and half sides."""
    rows = []
    for solid in solids:
        (x, y, z, yaw), half = solid.pose, np.array(solid.size) / 2
        cos, sin = math.cos(yaw), math.sin(yaw)
        rows.append([x, y, z + half[2], cos, -sin, 0, sin, cos, 0, 0, 0, 1, *half])
    return np.reshape(rows, (-1, 15))


def _thinned(poses: Iterable[Array]) -> list[Array]:
    """Keeps the first, the last, and those that are some way from the one kept before."""
    first, *others = poses
    kept = [first]
    for positions in others[:-1]:
        if np.abs(positions - kept[-1]).max() > _POSES_APART_RAD:
            kept.append(positions)
    return kept + others[-1:]


def _within(points: Points, boxes: Array, margin_m: float) -> NDArray[np.bool_]:
    """Which points are in any of the boxes, grown by the margin."""
    inside = np.zeros(len(points), bool)
    if not len(points):
        return inside
    centres, axes, halves = boxes[:, :3], boxes[:, 3:12].reshape(-1, 3, 3), boxes[:, 12:] + margin_m
    reach = np.einsum("nij,nj->ni", np.abs(axes), halves)
    near = (centres - reach < points.max(axis=0)) & (points.min(axis=0) < centres + reach)
    for at in np.flatnonzero(near.all(axis=1)):
        x, y, z = np.abs(axes[at].T @ (points - centres[at]).T) < halves[at, :, None]
        inside |= x & y & z
    return inside
