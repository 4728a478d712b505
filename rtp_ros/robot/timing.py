"""Gives a path the fastest timing that its velocity and acceleration limits allow, by TOPP-RA."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import toppra
from scipy.interpolate import CubicHermiteSpline
from toppra.constraint.linear_constraint import LinearConstraint, canlinear_colloc_to_interpolate

from rtp_ros.robot.drivers import Array, Trajectory
from rtp_ros.support.errors import ErrorCode, TaskError

_SAMPLE_S = 0.04
_FEWEST_STAGES = 100
_SAME = 1e-6


def time_path(path: Array, max_velocity: Array, max_acceleration: Array) -> Trajectory:
    """Runs along a spline through the waypoints, from rest to rest."""
    return time_waypoints(path, max_velocity, max_acceleration)[0]


def time_waypoints(
    path: Array, max_velocity: Array, max_acceleration: Array
) -> tuple[Trajectory, Array]:
    """Returns the trajectory, and the time at which it passes each waypoint.

    A limit has one value for each column of the path, or a row of them for each waypoint. A column
    need not be a joint: the distance that the tool has covered is limited in the same way.
    """
    along = np.r_[0.0, np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1))]
    if along[-1] < _SAME:
        return Trajectory(np.array([_SAMPLE_S]), path[-1:], 0 * path[-1:]), 0 * along
    distinct = np.diff(along, prepend=-1) > _SAME / len(path)
    knots = along[distinct]
    curve = toppra.SplineInterpolator(knots, path[distinct])
    stages = (len(knots) - 1) * math.ceil(_FEWEST_STAGES / (len(knots) - 1))
    among = np.linspace(0, len(knots) - 1, stages + 1)
    grid = np.interp(among, np.arange(len(knots)), knots)

    def on_grid(limit: Array) -> Array:
        rows = np.broadcast_to(limit, path.shape)[distinct]
        return np.asarray(np.minimum(rows[among.astype(int)], rows[np.ceil(among).astype(int)]))

    limits = _Limits(on_grid(max_velocity), on_grid(max_acceleration))
    solver = toppra.algorithm.TOPPRA([limits], curve, gridpoints=grid, solver_wrapper="seidel")
    rates = solver.compute_parameterization(0, 0)[1]
    if rates is None or not (rates[1:] + rates[:-1] > 0).all():
        raise TaskError(ErrorCode.INTERNAL_ERROR, "no timing was found for a path")
    passed_s = np.r_[0.0, np.cumsum(2 * np.diff(grid) / (rates[1:] + rates[:-1]))]
    progress = CubicHermiteSpline(passed_s, grid, rates)

    # The limits hold at the grid's points. Whatever exceeds them in between is stretched away.
    middles = (passed_s[1:] + passed_s[:-1]) / 2
    at, rate, ramp = progress(middles), progress(middles, 1)[:, None], progress(middles, 2)[:, None]
    speeds = np.abs(curve(at, 1) * rate) / _looser(limits.velocity)
    ramps = np.abs(curve(at, 1) * ramp + curve(at, 2) * rate**2) / _looser(limits.acceleration)
    stretch = max(1.0, speeds.max(), math.sqrt(ramps.max()))

    count = max(3, math.ceil(passed_s[-1] * stretch / _SAMPLE_S))
    times = np.linspace(0, passed_s[-1], count + 1)[1:]
    velocities = curve(progress(times), 1) * progress(times, 1)[:, None] / stretch
    velocities[-1] = 0
    trajectory = Trajectory(times * stretch, curve(progress(times)), velocities)
    return trajectory, np.asarray(stretch * np.interp(along, grid, passed_s))


def _looser(limits: Array) -> Array:
    return np.asarray(np.maximum(limits[1:], limits[:-1]))


class _Limits(LinearConstraint):
    """Velocity and acceleration limits that vary along a path, as toppra's own cannot."""

    def __init__(self, velocity: Array, acceleration: Array) -> None:
        super().__init__()
        self.velocity, self.acceleration, self.dof = velocity, acceleration, velocity.shape[1]
        self._format_string = ""

    def compute_constraint_params(self, path: Any, gridpoints: Array, *_: object) -> Any:
        slope, bend = path(gridpoints, 1), path(gridpoints, 2)
        fastest = (self.velocity / (np.abs(slope) + 1e-9)).min(axis=1)
        both_ways = np.tile(np.r_[np.eye(self.dof), -np.eye(self.dof)], (len(gridpoints), 1, 1))
        bounds, rates = np.tile(self.acceleration, 2), np.c_[0 * fastest, fastest**2]
        *rows, _, _ = canlinear_colloc_to_interpolate(
            slope, bend, 0 * slope, both_ways, bounds, None, None, gridpoints
        )
        return (*rows, None, rates)
