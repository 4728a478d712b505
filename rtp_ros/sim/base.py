"""The simulated mobile base, with the navigation that Nav2 gives a real one."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence

import mujoco
import numpy as np
from scipy.sparse import csgraph

from rtp_ros.config.home import Home
from rtp_ros.domains.tabletop.state.scene import Pose, Solid
from rtp_ros.robot.drivers import Array, Status, Trajectory
from rtp_ros.robot.timing import time_path
from rtp_ros.sim import floor
from rtp_ros.sim.controllers import TrajectoryFollower
from rtp_ros.sim.home_model import BASE_JOINTS, chairs

_SPEEDS, _ACCELERATIONS = np.array([0.8, 0.8, 1.6]), np.array([1.2, 1.2, 3.0])
_BRAKING_M_S2 = 2.0
_WALL_GAP_M, _TABLE_GAP_M = 0.53, floor.BASE_RADIUS_M + 0.03
"""From the base's centre. The camera's boom reaches further, but passes over tables."""
_ARRIVAL_ERROR = 0.012
"""The largest error on arrival, in metres and radians. A real goal checker has a tolerance too."""
_LOCALISATION_NOISE = 0.0004
_SCANNED_M = 0.7
_BUMPED_M = 0.05


class SimulatedBase:
    """Implements `Navigation`. It plans on the floor plan, and gives up if it meets a chair."""

    def __init__(self, home: Home, model: mujoco.MjModel, data: mujoco.MjData, seed: int) -> None:
        self._home, self._data, self._chairs = home, data, chairs(model)
        self._joints = [model.joint(name).qposadr[0] for name in BASE_JOINTS]
        self.servos = [model.actuator(name).id for name in BASE_JOINTS]
        self._rng = np.random.default_rng(seed)
        self._obstacles = [(wall, _WALL_GAP_M) for wall in floor.walls(home)]
        self._obstacles += [(floor.table(home, room), _TABLE_GAP_M) for room in home.rooms]
        self._error, self._setpoint = np.zeros(3), np.zeros(3)
        self._follower: TrajectoryFollower | None = None

    def put(self, pose: Pose) -> None:
        """Puts the base at a pose in the map at once, without driving."""
        self._data.qpos[self._joints] = self._setpoint = np.array([pose.x, pose.y, pose.yaw])

    def stand_chair(self, x: float, y: float) -> None:
        """Moves the chair of the nearest door."""
        doors = zip(self._home.doors, self._chairs, strict=True)
        for _, chair in sorted(doors, key=lambda pair: math.dist(pair[0].at, (x, y)))[:1]:
            self._data.mocap_pos[chair] = x, y, 0.0

    def true_pose(self) -> Pose:
        """Returns the base's pose in the map, without the localisation's error."""
        x, y, yaw = self._data.qpos[self._joints].tolist()
        return Pose(x, y, 0.0, yaw)

    def pose(self) -> Pose:
        """Returns the base's pose in the map as it is localised, with a small error."""
        x, y, yaw = (self._data.qpos[self._joints] + self._error).round(5).tolist()
        return Pose(x, y, 0.0, math.remainder(yaw, math.tau))

    def has_other_client(self) -> bool:
        """Returns False, since nothing else drives this base."""
        return False

    def navigate(self, goal: Pose) -> TrajectoryFollower:
        """Starts a drive in place of any other. It is aborted at once if there is no route."""
        if self._follower and self._follower.status == Status.RUNNING:
            self._follower.status = Status.ABORTED
        self._error = self._rng.normal(0, _LOCALISATION_NOISE, 3)
        start, off = self._setpoint, self._rng.uniform(-_ARRIVAL_ERROR, _ARRIVAL_ERROR, 3)
        yaw = start[2] + math.remainder(goal.yaw - start[2], math.tau)
        corners = self._route(start, np.array([goal.x, goal.y, yaw]) + off)
        trajectory = _timed(corners or [start, start])
        self._follower = TrajectoryFollower(trajectory, start, 1.0, _BRAKING_M_S2)
        if corners is None:
            self._follower.status = Status.ABORTED
        return self._follower

    def controls(self, steps: int) -> Array:
        """Returns the servos' targets for the next steps, and aborts at a bump or a chair."""
        follower = self._follower
        if follower is None or follower.status != Status.RUNNING:
            return np.tile(self._setpoint, (steps, 1))
        here = self._data.qpos[self._joints]
        if math.dist(here[:2], self._setpoint[:2]) > _BUMPED_M:
            follower.status, self._setpoint = Status.ABORTED, here
            return np.tile(here, (steps, 1))
        if self._chairs and self._meets_a_chair(here[:2], follower.ahead(1.0)[:2]):
            follower.cancel(Status.ABORTED)
        targets = follower.controls(steps, 1.0)
        self._setpoint = follower.setpoint
        return targets

    def _meets_a_chair(self, here: Array, soon: Array) -> bool:
        """Returns whether the next second's way leads towards a chair in scanning range."""
        for x, y, _ in self._data.mocap_pos[self._chairs]:
            now, then = math.dist(here, (x, y)), math.dist(soon, (x, y))
            if then < now and then < _SCANNED_M:
                return True
        return False

    def _route(self, start: Array, goal: Array) -> list[Array] | None:
        """Returns the shortest route by way of the middles of rooms and doorways, if any."""
        if self._home.room_at(Pose(*goal[:2])) is None:
            return None
        if self._is_clear(start, goal):
            return [start, goal]
        points = [start[:2], goal[:2], *(np.array(door.at) for door in self._home.doors)]
        for room in self._home.rooms:
            middle = np.array([sum(room.x), sum(room.y)]) / 2
            points += [middle, np.array(room.dock_pose.to_base(-0.5, 0.0))]
            for door in (d.at for d in self._home.doors if room.name in d.between):
                on_wall = np.isclose(np.array(door)[:, None], (room.x, room.y)).any(axis=1)
                points.append(door + _WALL_GAP_M * 1.3 * on_wall * np.sign(middle - door))
        lengths = np.zeros((len(points), len(points)))
        for (i, one), (j, other) in itertools.combinations(enumerate(points), 2):
            lengths[i, j] = self._is_clear(one, other) * (math.dist(one, other) + 0.3)
        _, before = csgraph.dijkstra(lengths, False, 1, return_predecessors=True)
        route, at = [start], before[0]
        while at > 1:
            route.append(np.r_[points[at], goal[2]])
            at = before[at]
        return [*route, goal] if at == 1 else None

    def _is_clear(self, start: Array, end: Array) -> bool:
        """Returns whether a straight way keeps clear of obstacles, or at least gets no nearer."""
        way = np.linspace(start[:2], end[:2], 2 + int(math.dist(start[:2], end[:2]) / 0.05))
        for solid, least in self._obstacles:
            gaps = _gaps(way, solid)
            if gaps.min() < min(least, max(gaps[0] - 1e-6, floor.BASE_RADIUS_M)):
                return False
        return True


def _gaps(points: Array, solid: Solid) -> Array:
    local = np.abs(solid.pose.to_local(points[:, 0], points[:, 1])).T  # type: ignore[arg-type]
    return np.asarray(np.hypot(*np.maximum(local - np.array(solid.size[:2]) / 2, 0).T))


def _timed(corners: Sequence[Array]) -> Trajectory:
    legs = [
        time_path(np.array(leg), _SPEEDS, _ACCELERATIONS) for leg in itertools.pairwise(corners)
    ]
    starts = np.cumsum([0.0, *(leg.times[-1] for leg in legs)])
    return Trajectory(
        np.concatenate([start + leg.times for start, leg in zip(starts, legs, strict=False)]),
        np.vstack([leg.positions for leg in legs]),
        np.vstack([leg.velocities for leg in legs]),
    )
