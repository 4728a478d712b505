"""How fast each part of a move may go, and the one trajectory through those parts."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Sequence
from typing import NamedTuple

import mujoco
import numpy as np

from rtp_ros.config.arm import Arm
from rtp_ros.robot.blending import densified, sharp_corners, without_repeats
from rtp_ros.robot.description import load_spec, velocity_limits
from rtp_ros.robot.drivers import ArmState, Array, Trajectory
from rtp_ros.robot.kinematics import Kinematics
from rtp_ros.robot.timing import time_waypoints

_UNLIMITED = 1e3
_USUAL_SPEED = 0.8
LEAD_M = 0.03
"""A transit that flows into a guarded line is in line with it for this far."""
_LEAD_S = 0.2
"""A transit slows to the line's pace this long before it, so that braking is over when the force is
tared."""
_INERTIA_SHARE = 0.4
"""Of the contact force: what the arm's own acceleration may add to a reading."""
_ROTOR_KG_M2 = 0.5
"""A URDF leaves out the inertia of each joint's drive. This is about that of a large joint."""


class _Pace(NamedTuple):
    """Limits at the usual `arm.speed`: the tool's, and one more on the joints."""

    m_s: float
    m_s2: float
    rad_s2: float = _UNLIMITED


_TRANSIT = _Pace(_UNLIMITED, _UNLIMITED)
_FREE_LINE = _Pace(0.4, 1.5)
_GUARDED = _Pace(0.12, 0.2, 0.5)
"""It speeds up slowly, or the arm's inertia would read as contact."""
_PUSHING = _GUARDED._replace(m_s=0.03)
"""Any faster, and meeting even a light thing would read as an obstacle."""


class Pacing:
    """Times paths for one arm. Each trajectory stops at sharp corners, and nowhere else."""

    def __init__(self, arm: Arm, kinematics: Kinematics) -> None:
        self._arm, self._kinematics, self._share = arm, kinematics, arm.speed / _USUAL_SPEED
        self.max_velocity = arm.speed * velocity_limits(arm)
        self.max_acceleration = arm.speed * np.array(arm.max_acceleration)

    def free(self, lines: Sequence[Array], transit: Sequence[Array]) -> Trajectory:
        """Returns the trajectory through unguarded lines of the tool, and then a transit."""
        steps = list(itertools.chain(*lines))
        points = without_repeats([*steps, *densified(transit)])
        in_lines = len(without_repeats(steps)) if lines else 0
        paces = [_FREE_LINE if at < in_lines else _TRANSIT for at in range(len(points))]
        return self._time(points, self._covered(points), paces)[0]

    def guarded(
        self, transit: Sequence[Array], line: Array, pushing: bool
    ) -> tuple[Trajectory, float]:
        """Returns the trajectory through a transit and a guarded line, and when the line begins."""
        before = densified([*transit, line[0]])
        points, entry = without_repeats([*before, *line]), len(before) - 1
        covered, pace = self._covered(points), _PUSHING if pushing else _GUARDED
        slow_from = covered[entry] - pace.m_s * self._share * _LEAD_S
        lead = int(np.searchsorted(covered[1 : entry + 1], slow_from))
        gentle = np.minimum(self._unfelt(points[lead:], line), pace.rad_s2)
        gentle[: entry - lead] /= 2  # what is felt before the line becomes the tare
        paces = [_TRANSIT] * lead + [pace._replace(rad_s2=limit) for limit in gentle]
        trajectory, passed_s = self._time(points, covered, paces)
        return trajectory, float(passed_s[entry])

    def _unfelt(self, points: Array, line: Array) -> Array:
        """Returns the joint acceleration, at each point, whose torques would not read as contact.

        Where the arm has little leverage along the line, a small torque reads as a large force.
        """
        if self._arm.wrench or len(points) < 2:
            return np.full(len(points), _UNLIMITED)
        model, data, columns = self._dynamics
        start, end = (np.array(self._kinematics.tool_pose(line[at])[:3]) for at in (0, -1))
        direction = (end - start) / max(float(np.linalg.norm(end - start)), 1e-9)
        torques, felt_n = np.zeros(model.nv), []
        for positions, heading in zip(points, np.gradient(points, axis=0), strict=True):
            data.qpos[columns], data.qacc[columns] = positions, heading / np.abs(heading).max()
            mujoco.mj_kinematics(model, data)
            mujoco.mj_comPos(model, data)
            mujoco.mj_comVel(model, data)
            mujoco.mj_rne(model, data, 1, torques)
            efforts = (torques + _ROTOR_KG_M2 * data.qacc)[columns]
            state = ArmState(positions, 0 * positions, efforts, 0.0, 0.0)
            felt_n.append(abs(self._kinematics.force(state) @ direction))
        return np.asarray(_INERTIA_SHARE * self._arm.contact_n / np.maximum(felt_n, 1e-3))

    @functools.cached_property
    def _dynamics(self) -> tuple[mujoco.MjModel, mujoco.MjData, list[int]]:
        model = load_spec(self._arm, visuals=False).compile()
        return model, mujoco.MjData(model), [model.joint(j).dofadr[0] for j in self._arm.joints]

    def _covered(self, points: Array) -> Array:
        tool = np.array([self._kinematics.tool_pose(positions)[:3] for positions in points])
        return np.asarray(np.r_[0.0, np.cumsum(np.linalg.norm(np.diff(tool, axis=0), axis=1))])

    def _time(self, points: Array, covered: Array, paces: list[_Pace]) -> tuple[Trajectory, Array]:
        m_s, m_s2, rad_s2 = np.array(paces).T
        velocity = np.c_[np.tile(self.max_velocity, (len(points), 1)), m_s * self._share]
        acceleration = np.minimum(self.max_acceleration, rad_s2[:, None])
        acceleration = np.c_[acceleration, m_s2 * min(self._share, 1)]
        path, passed_s, parts = np.c_[points, covered], np.zeros(len(points)), []
        for first, last in itertools.pairwise([0, *sharp_corners(points), len(points) - 1]):
            own, begun_s = slice(first, last + 1), passed_s[first]
            part, passed = time_waypoints(path[own], velocity[own], acceleration[own])
            passed_s[own] = begun_s + passed
            parts.append((begun_s + part.times, part.positions[:, :-1], part.velocities[:, :-1]))
        return Trajectory(*map(np.concatenate, zip(*parts, strict=True))), passed_s
