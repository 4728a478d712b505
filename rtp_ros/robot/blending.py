"""Rounds the corners of paths in joint space. The arm stops at any corner that is left sharp."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence

import numpy as np

from rtp_ros.robot.collision import sampled
from rtp_ros.robot.drivers import Array

IsFree = Callable[[Array], bool]

_SHARP_RAD, _BENT_RAD = 0.35, 0.1
_RADII_RAD = (0.5, 0.2, 0.08)
"""How far from a corner its blend begins. Each is tried, until one is free."""
_STEP_RAD, _STRAIGHT_RAD = 0.03, 0.08
_CURVE_POINTS = 24
_SAME_RAD = 1e-5


def without_repeats(path: Sequence[Array]) -> Array:
    """Returns the waypoints, but for those that are where the one before is."""
    points = np.array(path)
    return points[np.r_[True, np.linalg.norm(np.diff(points, axis=0), axis=1) > _SAME_RAD]]


def densified(path: Sequence[Array]) -> Array:
    """Adds waypoints to long legs, so that a spline through them all keeps those straight.

    Short legs are steps along a curve, which a spline follows best as they are.
    """
    points = without_repeats(path)
    legs = [points[:1]]
    for one, other in itertools.pairwise(points):
        length = np.linalg.norm(other - one)
        steps = math.ceil(length / _STEP_RAD) if length > _STRAIGHT_RAD else 1
        legs.append(np.linspace(one, other, steps + 1)[1:])
    return np.vstack(legs)


def sharp_corners(points: Array) -> list[int]:
    """Returns the indices of the waypoints at which the arm must stop."""
    return (1 + np.flatnonzero(_turns(points) > _SHARP_RAD)).tolist()


def flows_into(way: Sequence[Array], line: Array) -> bool:
    """Whether the arm can pass from the end of a way into a line without stopping."""
    before, after = without_repeats(way)[-2:], without_repeats(list(line))[1:2]
    return len(before) + len(after) == 3 and not sharp_corners(np.vstack([before, after]))


def rounded(path: Sequence[Array], is_free: IsFree) -> list[Array]:
    """Replaces each corner with the widest curve that is free."""
    points = without_repeats(path)
    along = _along(points)
    corners = along[1:-1][_turns(points) > _BENT_RAD]
    bounds, way, reached = np.r_[0.0, corners, along[-1]], [points[0]], 0.0
    for before, corner, after in zip(bounds, corners, bounds[2:], strict=False):
        for radius in _RADII_RAD:
            first = corner - min(radius, 0.49 * (corner - before))
            last = corner + min(radius, 0.49 * (after - corner))
            curve = _curve(*_place(points, first), *_place(points, last))
            if all(map(is_free, sampled(curve))):
                way += [*points[(reached < along) & (along < first)], *curve]
                reached = last
                break
    return [*way, *points[along > reached]]


def led_into(way: Sequence[Array], line: Array, lead_rad: float, is_free: IsFree) -> list[Array]:
    """Bends the end of a way so that its last `lead_rad` are in line with the line that follows.

    The line is never changed, and the way is left as it is if no such curve is free.
    """
    points, line = without_repeats(way), without_repeats(list(line))
    if len(points) < 2 or len(line) < 2:
        return list(way)
    along, heading = _along(points), _place(line, 0.0)[1]
    for radius in _RADII_RAD:
        first = max(along[-1] - radius - lead_rad, 0.0)
        curve = _curve(*_place(points, first), line[0] - lead_rad * heading, heading)
        if all(map(is_free, sampled([*curve, line[0]]))):
            return [*points[along < first], *curve, *np.linspace(curve[-1], line[0], 5)[1:]]
    return list(way)


def _curve(start: Array, leaving: Array, end: Array, arriving: Array) -> list[Array]:
    """Returns points on the cubic Bezier curve with these ends and unit tangents."""
    reach, t = 0.35 * np.linalg.norm(end - start), np.linspace(0, 1, _CURVE_POINTS)[:, None]
    weights = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    return list(weights @ np.array([start, start + reach * leaving, end - reach * arriving, end]))


def _place(points: Array, distance: float) -> tuple[Array, Array]:
    """Returns the point that is this far along a path, and the path's direction there."""
    along = _along(points)
    leg = min(int(np.searchsorted(along, distance, "right")), len(points) - 1) - 1
    heading = (points[leg + 1] - points[leg]) / (along[leg + 1] - along[leg])
    return points[leg] + (distance - along[leg]) * heading, heading


def _along(points: Array) -> Array:
    return np.asarray(np.r_[0.0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))])


def _turns(points: Array) -> Array:
    legs = np.diff(points, axis=0)
    legs = legs / np.linalg.norm(legs, axis=1, keepdims=True)
    return np.asarray(np.arccos(np.clip((legs[1:] * legs[:-1]).sum(axis=1), -1, 1)))
