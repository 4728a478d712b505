"""Chooses a look pose. It also settles the arm's posture, since every plan starts from it."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import mujoco
import numpy as np

from rtp_ros.config.schema import Config
from rtp_ros.robot.collision import CollisionChecker
from rtp_ros.robot.description import arm_joints, load_spec, position_limits
from rtp_ros.robot.drivers import Array
from rtp_ros.robot.fingers import Fingers
from rtp_ros.robot.kinematics import Kinematics, ToolPose

_STARTS, _MOST_POSTURES, _SAME_RAD = 80, 3, 0.6
_AHEAD, _LOW, _HIGH = 0.36, 0.04, 0.34
"""Where the tool is, as shares of the arm's length."""
_LONGEST_M, _CENTRING_STEPS = 1.25, 20
_LARGEST_STEP_RAD, _RISING_STEPS = 0.35, 24
_ASIDE_RAD, _SPARE_RAD = math.pi / 2, 0.15


class LookPose(NamedTuple):
    """A candidate look pose, and how far its hand leans.

    If `is_turned`, the tool's x axis points at the base, and `tool_yaw` needs half a turn.
    """

    positions: Array
    lean_rad: float
    is_turned: bool


def look_poses(config: Config) -> Iterator[LookPose]:
    """Yields a look pose for each of the most natural postures.

    The hand is raised from over the table as far as it will go, and the base then turns aside.
    """
    arm, table_z = config.arm, config.workcell.table_z
    kinematics, fingers = Kinematics(arm), Fingers(arm)
    checker, (low, high) = CollisionChecker(config, fingers), position_limits(arm)
    model = load_spec(arm, visuals=False).compile()
    data, joints = mujoco.MjData(model), [model.joint(name) for name in arm.joints]
    middle = np.array([np.mean(joint.span or 0.0) for joint in arm_joints(arm)]).clip(low, high)

    def anchors(positions: Array) -> Array:
        data.qpos[[joint.qposadr[0] for joint in joints]] = positions
        mujoco.mj_kinematics(model, data)
        return np.vstack(
            [data.xanchor[[j.id for j in joints]], kinematics.tool_pose(positions)[:3]]
        )

    length_m = min(np.linalg.norm(np.diff(anchors(middle), axis=0), axis=1).sum() + 0.1, _LONGEST_M)
    x, y, _ = anchors(middle)[0].tolist()
    target = ToolPose(x + _AHEAD * length_m, y, table_z + _LOW * length_m, 0.0)

    def awkwardness(positions: Array) -> float:
        """An elbow that is up keeps clear of things, a wrist that does not double back reaches
        further, and joints near their middles have room."""
        points = anchors(positions)
        height_m, beyond_m = points[:, 2].mean(), points[:, 0].max() - points[-1, 0]
        return float(0.004 * np.square(positions - middle).sum() + (beyond_m - height_m) / length_m)

    solutions = _solutions(kinematics, target, middle, (low, high))
    found = (own for own in solutions if not checker.collisions(own, fingers.widest_m))
    postures = _distinct(kinematics, sorted(found, key=awkwardness), middle)
    for positions in itertools.islice(postures, _MOST_POSTURES):
        is_turned = math.cos(kinematics.tool_pose(positions).yaw) < 0
        for z in np.linspace(target.z, table_z + _HIGH * length_m, _RISING_STEPS).tolist():
            there = target._replace(z=z, yaw=math.pi * is_turned)
            higher = kinematics.solve(there, positions)
            if higher is None:
                higher = kinematics.solve_leaning(there, positions, arm.max_tilt)
            if higher is None or np.abs(higher - positions).max() > _LARGEST_STEP_RAD:
                break
            if checker.collisions(higher, fingers.widest_m):
                break
            positions = higher
        turned = positions[0] + _ASIDE_RAD * np.array([-1, 1])
        turned = turned.clip(low[0] + _SPARE_RAD, high[0] - _SPARE_RAD)
        aside = [np.r_[first, positions[1:]] for first in turned]
        aside = [own for own in aside if not checker.collisions(own, fingers.widest_m)]
        look = max(aside, key=lambda own: round(abs(own[0] - positions[0]), 2), default=positions)
        yield LookPose(look, math.acos(min(-kinematics.pointing(look)[2], 1.0)), is_turned)


def _solutions(
    kinematics: Kinematics, target: ToolPose, middle: Array, limits: tuple[Array, Array]
) -> Iterator[Array]:
    """Yields joint positions that reach a pose, or the same grasp half a turn on."""
    rng, (low, high) = np.random.default_rng(0), limits
    for number in range(_STARTS):
        start = middle + rng.uniform(-2, 2, len(middle))
        solved = kinematics.solve(target._replace(yaw=math.pi * (number % 2)), start)
        if solved is not None:
            turned = middle + (solved - middle + math.pi) % math.tau - math.pi
            yield np.where((low < turned) & (turned < high), turned, solved)


def _distinct(kinematics: Kinematics, solutions: list[Array], middle: Array) -> Iterator[Array]:
    """Yields each posture once. A seventh joint leaves a choice, which centres the others."""
    seen: list[Array] = []
    for solved in solutions:
        pose = kinematics.tool_pose(solved)
        for _ in range(_CENTRING_STEPS * (len(middle) > 6)):
            nearer = kinematics.solve(
                pose, np.r_[(solved + 0.25 * (middle - solved))[:-1], solved[-1]]
            )
            solved = solved if nearer is None else nearer
        if all(np.abs(solved - other)[:-1].max() > _SAME_RAD for other in seen):
            seen.append(solved)
            yield solved
