"""Finds a way round obstacles with OMPL's RRTConnect, and shortens it.

A search is seeded, and is bounded by a count of collision checks, so it repeats on any machine.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable
from typing import Any

import mujoco
import numpy as np
from ompl import base, geometric, util

from rtp_ros.config.arm import Arm
from rtp_ros.loop.cancel import Cancel
from rtp_ros.robot.description import TOOL, load_spec, position_limits
from rtp_ros.robot.drivers import Array
from rtp_ros.support.errors import TaskError

_CHECKS_A_SEARCH, _CHECKS_AN_ACTION = 5000, 20_000
_RESOLUTION_RAD, _STRIDE_RAD = 0.025, 0.5
_ROAM_RAD = 0.8
"""How far a joint may go beyond the span between its start and its goal."""
_LIMIT_MARGIN_RAD = 0.05
_SHORTCUTS = 30
_WAYPOINT_RAD = 0.05
_SAME_LEAN_RAD, _UPRIGHT_RAD = 0.1, 0.002
_MOST_STEPS = 8


class Search:
    """Searches joint space for a path round obstacles.

    If the hand leans alike at both ends, it does so all the way, and its load stays upright.
    """

    def __init__(self, arm: Arm) -> None:
        self._arm = arm
        self._ranges = position_limits(arm) + _LIMIT_MARGIN_RAD * np.array([[1], [-1]])
        self.begin(Cancel())

    def begin(self, cancel: Cancel) -> None:
        """Renews the checks that the searches for one action share. `cancel` ends any of them."""
        self._cancel, self._checks_left = cancel, _CHECKS_AN_ACTION

    def way(
        self, start: Array, goal: Array, is_free: Callable[[Array], bool]
    ) -> list[Array] | None:
        """Returns close waypoints from `start` to `goal`, or None if it finds no way."""
        if self._checks_left <= 0:
            return None
        low, high = np.minimum(start, goal), np.maximum(start, goal)
        low = np.minimum(low, np.maximum(low - _ROAM_RAD, self._ranges[0]))
        high = np.maximum(high, np.minimum(high + _ROAM_RAD, self._ranges[1]))
        pose = self._level.keeping(start, goal)

        def is_valid(state: Any) -> bool:
            self._checks_left -= 1
            positions = pose(np.array(state[0 : len(start)]))
            if positions is None:
                return False
            within = (self._ranges[0] <= positions) | (low <= positions)
            within &= (positions <= self._ranges[1]) | (positions <= high)
            return bool(within.all() and is_free(positions))

        floor = max(self._checks_left - _CHECKS_A_SEARCH, 0)

        def must_end() -> bool:
            try:
                self._cancel.check()
            except TaskError as error:  # raised again below, since it must not pass through C++
                error.__traceback__ = None  # it would hold OMPL's objects in a cycle, for ever
                return True
            return self._checks_left <= floor

        corners = _connect((start, goal), (low, high), is_valid, must_end)
        self._cancel.check()
        if corners is None:
            return None
        way = [start]
        for one, other in itertools.pairwise(corners):
            steps = math.ceil(np.linalg.norm(other - one) / _WAYPOINT_RAD)
            for state in np.linspace(one, other, steps + 1)[1:]:
                positions = pose(state)
                if positions is None or np.linalg.norm(positions - way[-1]) > 3 * _WAYPOINT_RAD:
                    return None  # levelling jumped, as it does at a singularity
                way.append(positions)
        return [*way[:-1], goal]

    @functools.cached_property
    def _level(self) -> _Level:
        return _Level(self._arm)


def _connect(
    ends: tuple[Array, Array],
    span: tuple[Array, Array],
    is_valid: Callable[[Any], bool],
    must_end: Callable[[], bool],
) -> list[Array] | None:
    # OMPL objects to a second seed, but applies it to all that is made afterwards.
    util.setLogLevel(util.LOG_NONE)
    util.RNG.setSeed(1)
    count = len(ends[0])
    space, bounds = base.RealVectorStateSpace(count), base.RealVectorBounds(count)
    states = space.allocState(), space.allocState()
    for joint in range(count):
        bounds.setLow(joint, span[0][joint])
        bounds.setHigh(joint, span[1][joint])
        states[0][joint], states[1][joint] = ends[0][joint], ends[1][joint]
    space.setBounds(bounds)
    information = base.SpaceInformation(space)
    information.setStateValidityChecker(is_valid)
    information.setStateValidityCheckingResolution(_RESOLUTION_RAD / space.getMaximumExtent())
    information.setup()
    problem = base.ProblemDefinition(information)
    problem.setStartAndGoalStates(*states)
    planner = geometric.RRTConnect(information)
    planner.setRange(_STRIDE_RAD)
    planner.setProblemDefinition(problem)
    planner.setup()
    planner.solve(base.PlannerTerminationCondition(must_end))
    if not problem.hasExactSolution():
        return None
    path, simplifier = problem.getSolutionPath(), geometric.PathSimplifier(information)
    simplifier.reduceVertices(path, 0, 0, 1.0)
    simplifier.partialShortcutPath(path, _SHORTCUTS, _SHORTCUTS, 0.5)
    simplifier.reduceVertices(path, 0, 0, 1.0)
    return [np.array(path.getState(at)[0:count]) for at in range(path.getStateCount())]


class _Level:
    """Moves joint positions to the nearest at which the hand has a given lean.

    Hardly any random sample has that lean, so the search's states stand for their projections.
    """

    def __init__(self, arm: Arm) -> None:
        model = self._model = load_spec(arm, visuals=False).compile()
        self._data, self._tool = mujoco.MjData(model), model.body(TOOL).id
        self._joints = np.array([model.joint(name).id for name in arm.joints])
        self._columns = model.jnt_qposadr[self._joints]
        self._turns = model.jnt_type[self._joints] == mujoco.mjtJoint.mjJNT_HINGE

    def keeping(self, start: Array, goal: Array) -> Callable[[Array], Array | None]:
        """Returns the projection for a way, which is none at all if its ends lean differently."""
        first, last = self._axes(start)[2].copy(), self._axes(goal)[2].copy()
        if (apart := float(np.linalg.norm(first - last))) > _SAME_LEAN_RAD:
            return lambda positions: positions
        return functools.partial(self._project, (first + last) / 2, apart / 2 + _UPRIGHT_RAD)

    def _project(self, up: Array, tolerance: float, positions: Array) -> Array | None:
        """Returns nearby positions at which the tool's `up` is vertical, by Newton's method."""
        for _ in range(_MOST_STEPS):
            x, y, z = (self._axes(positions) @ up).tolist()
            if math.hypot(x, y) < tolerance:
                return positions if z > 0 else None
            axes = self._data.xaxis[self._joints] * self._turns[:, None]
            slopes = np.array([[0, z, -y], [-z, 0, x]]) @ axes.T
            (a, b), (_, d) = (slopes @ slopes.T + 1e-4 * np.eye(2)).tolist()
            positions = positions - np.array([d * x - b * y, a * y - b * x]) @ slopes / (
                a * d - b * b
            )
        return None

    def _axes(self, positions: Array) -> Array:
        self._data.qpos[self._columns] = positions
        mujoco.mj_kinematics(self._model, self._data)
        return np.asarray(self._data.xmat[self._tool].reshape(3, 3))
