"""Collision checks of the arm and what it holds, against the workcell and the perceived objects."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import mujoco
import numpy as np

from rtp_ros.config import Arm
from rtp_ros.core.scene import Pose, SceneObject, Size
from rtp_ros.robot.description import add_solid, load_spec
from rtp_ros.robot.drivers import Array
from rtp_ros.workcell import Workcell

_ARM_MARGIN_M = 0.002
_HELD_MARGIN_M = 0.0005
_PATH_RESOLUTION_RAD = 0.02


@dataclass(frozen=True)
class Grasp:
    """How an object hangs in the hand: centred, upright, and turned by `yaw` from the tool."""

    item: SceneObject
    hang_m: float
    """From the tool down to the object's underside."""
    yaw: float


@dataclass(frozen=True)
class Collision:
    obstacle: str
    by_held_object: bool


class CollisionChecker:
    def __init__(self, arm: Arm, workcell: Workcell) -> None:
        self._arm = arm
        self._fixed = load_spec(arm, visuals=False)
        table = Pose(sum(workcell.table_x) / 2, sum(workcell.table_y) / 2, -0.1)
        slabs = [("the table", table, Size(4.0, 4.0, 0.1)), *workcell.floors(), *workcell.walls()]
        for number, (name, pose, size) in enumerate(slabs):
            add_solid(self._fixed.worldbody, pose, size, name=f"{name}#{number}")
        self.set_scene((), None)

    def set_scene(self, obstacles: Iterable[SceneObject], grasp: Grasp | None) -> None:
        spec = self._fixed.copy()
        for item in obstacles:
            add_solid(spec.worldbody, item.pose, item.size, item.shape, name=f"the {item.name}#")
        if grasp:
            # The tool's z axis points down, which also mirrors yaw.
            in_tool = Pose(0, 0, grasp.hang_m - grasp.item.size.z, -grasp.yaw)
            tool = spec.body(self._arm.tool_frame)
            add_solid(tool, in_tool, grasp.item.size, grasp.item.shape, name="held")
        for geom in spec.geoms:
            geom.margin = _ARM_MARGIN_M
        self._model = spec.compile()
        self._data = mujoco.MjData(self._model)
        self._held = self._model.geom("held").id if grasp else -1
        self._joints = [self._model.joint(name).qposadr[0] for name in self._arm.joints]
        self._fingers = [self._model.joint(name).qposadr[0] for name in self._arm.gripper.joints]

    def collisions(self, positions: Array, opening_m: float) -> list[Collision]:
        self._data.qpos[self._joints] = positions
        self._data.qpos[self._fingers] = opening_m / 2
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_collision(self._model, self._data)
        found = []
        for pair, distance in zip(self._data.contact.geom, self._data.contact.dist, strict=True):
            by_held = self._held in pair
            if distance < (_HELD_MARGIN_M if by_held else _ARM_MARGIN_M):
                names = [self._model.geom(geom).name for geom in pair]
                obstacle = next((n.split("#")[0] for n in names if "#" in n), "the arm itself")
                found.append(Collision(obstacle, by_held))
        return found

    def first_collision(self, start: Array, end: Array, opening_m: float) -> Collision | None:
        """Along the straight line between two configurations."""
        samples = 2 + int(np.abs(end - start).max() / _PATH_RESOLUTION_RAD)
        for positions in np.linspace(start, end, samples):
            if found := self.collisions(positions, opening_m):
                return found[0]
        return None
