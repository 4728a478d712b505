"""Plans picks and places from above: a checked transit, then a checked straight descent."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from rtp_ros.config import Arm
from rtp_ros.core.scene import CYLINDER, HAND, Compartment, Pose, Scene, SceneObject, footprint_gap
from rtp_ros.robot.collision import CollisionChecker, Grasp
from rtp_ros.robot.drivers import Array
from rtp_ros.robot.kinematics import Kinematics
from rtp_ros.workcell import Workcell

_GRASP_DEPTHS_M = (0.016, 0.006)
_LOWEST_TOOL_M = 0.013
_FINGER_GAPS_M = (0.016, 0.005, 0.003)
_RELEASE_GAP_M = 0.005
_RELEASE_HEIGHT_M = 0.002
_HEADROOM_M = 0.04
_LINE_STEP_M = 0.008
_ROUND_YAWS = (0.0, math.pi / 4, -math.pi / 4, math.pi / 2)
_TABLE_GAPS_M = (0.08, 0.04, 0.02)


class NoPath(Exception):
    """The action cannot be done without a collision, or is out of reach."""


@dataclass(frozen=True)
class Approach:
    transit: list[Array]
    """Corners of a path in joint space, ending above the target."""
    descent: Array
    opening_m: float
    grasp: Grasp
    drop_m: float = 0.0


class MotionPlanner:
    def __init__(self, arm: Arm, workcell: Workcell, kinematics: Kinematics) -> None:
        self._arm, self._workcell, self._kinematics = arm, workcell, kinematics
        self._checker = CollisionChecker(arm, workcell)
        self._look_pose = np.array(arm.look_pose)

    def plan_pick(self, item: SceneObject, scene: Scene, start: Array) -> Approach:
        self._checker.set_scene((o for o in scene.objects if o is not item), None)
        widest = self._kinematics.max_opening_m
        problems = []
        for depth, gap in itertools.product(_GRASP_DEPTHS_M, _FINGER_GAPS_M):
            z = max(item.top - depth, item.pose.z + _LOWEST_TOOL_M)
            for yaw, width in _grasp_yaws(item):
                if width + 2 * _FINGER_GAPS_M[-1] > widest:
                    continue
                grasp = Grasp(item, z - item.pose.z, item.pose.yaw - yaw)
                target, opening = item.pose._replace(z=z, yaw=yaw), min(width + 2 * gap, widest)
                try:
                    return self._approach(start, target, scene, grasp, opening, max_drop_m=0)
                except NoPath as problem:
                    problems.append(problem)
        too_wide = f"the {item.name} is {item.size.width * 1000:.0f} mm wide, too wide for the hand"
        raise problems[0] if problems else NoPath(too_wide)

    def plan_place(
        self, grasp: Grasp, space: Compartment | None, scene: Scene, start: Array, opening_m: float
    ) -> Approach:
        """Lowers the object into a compartment or onto the table, as far as the hand can go."""
        if space and (occupant := scene.occupant(space.name)):
            raise NoPath(f"the {occupant.name} is already in {space.name}")
        self._checker.set_scene(_obstacles(scene), grasp)
        release = min(opening_m + 2 * _RELEASE_GAP_M, self._kinematics.max_opening_m)
        rests = _rests_in(space, grasp) if space else self._rests_on_table(grasp, scene)
        plans, problems = [], []
        for rest in rests:
            z = rest.z + grasp.hang_m + _RELEASE_HEIGHT_M
            target = rest._replace(z=z, yaw=rest.yaw - grasp.yaw)
            try:
                plan = self._approach(start, target, scene, grasp, release, self._arm.max_drop_m)
            except NoPath as problem:
                problems.append(problem)
                continue
            if plan.drop_m == 0:
                return plan
            plans.append(plan)
        if not plans:
            raise problems[0] if problems else NoPath("the table has no free spot within reach")
        return min(plans, key=lambda plan: plan.drop_m)

    def plan_rise(self, start: Array, scene: Scene, grasp: Grasp | None) -> Array:
        """Straight up, clear of everything. The hand came this way, so it is not checked."""
        tool = self._kinematics.tool_pose(start)
        height = self._clear_height(scene, grasp)
        return np.array([start, *self._line(tool, max(height, tool.z), start)])

    def plan_return(
        self, start: Array, scene: Scene, grasp: Grasp | None, opening_m: float
    ) -> list[Array]:
        others = (o for o in _obstacles(scene) if not grasp or o.name != grasp.item.name)
        self._checker.set_scene(others, grasp)
        return self._transit(self._look_pose, start, opening_m)[::-1]

    def _approach(
        self,
        start: Array,
        target: Pose,
        scene: Scene,
        grasp: Grasp,
        opening_m: float,
        max_drop_m: float,
    ) -> Approach:
        target, upright = self._kinematics.facing(target, self._look_pose)
        above = target._replace(z=max(self._clear_height(scene, grasp), target.z + _HEADROOM_M))
        hover = self._kinematics.solve(above, upright)
        if hover is None:
            raise NoPath("it is out of reach")
        descent, blocker = [hover], None
        for positions in self._line(above, target.z, hover):
            for collision in self._checker.collisions(positions, opening_m):
                if collision.by_held_object:
                    raise NoPath(f"the {grasp.item.name} would hit {collision.obstacle}")
                blocker = blocker or collision.obstacle
            if blocker is None:
                descent.append(positions)
        drop = self._kinematics.tool_pose(descent[-1]).z - target.z if blocker else 0.0
        if drop > max_drop_m or len(descent) < 2:
            raise NoPath(f"the hand would hit {blocker}")
        transit = self._transit(start, hover, opening_m)
        return Approach(transit, np.array(descent), opening_m, grasp, drop)

    def _transit(self, high: Array, low: Array, opening_m: float) -> list[Array]:
        """The direct way, or else one that stays high until it is over the low end."""
        collision = self._checker.first_collision(high, low, opening_m)
        if collision is None:
            return [high, low]
        over = self._kinematics.tool_pose(low)._replace(z=self._kinematics.tool_pose(high).z)
        corner = self._kinematics.solve(over, low)
        if corner is None or any(
            self._checker.first_collision(corner, end, opening_m) for end in (high, low)
        ):
            raise NoPath(f"{collision.obstacle} is in the way")
        return [high, corner, low]

    def _line(self, tool: Pose, to_z: float, positions: Array) -> Iterator[Array]:
        steps = math.ceil(abs(to_z - tool.z) / _LINE_STEP_M)
        for z in np.linspace(tool.z, to_z, steps + 1)[1:]:
            solved = self._kinematics.solve(tool._replace(z=z), positions)
            if solved is None:
                raise NoPath("it is out of reach")
            yield (positions := solved)

    def _clear_height(self, scene: Scene, grasp: Grasp | None) -> float:
        tops = [item.top for item in _obstacles(scene)]
        tops += [space.pose.z + space.size.z for space in scene.compartments]
        return max(tops, default=0.0) + (grasp.hang_m if grasp else 0.0) + _HEADROOM_M

    def _rests_on_table(self, grasp: Grasp, scene: Scene) -> Iterable[Pose]:
        """Free spots, roomy ones first, and among those the easiest to reach."""
        cell, size = self._workcell, grasp.item.size
        things = [(item.pose, item.size) for item in _obstacles(scene)]
        things += [(space.pose, space.size) for space in scene.compartments]
        edge = size.length / 2 + 0.02
        grid = itertools.product(
            np.arange(cell.table_x[0] + edge, cell.table_x[1] - edge, 0.03),
            np.arange(cell.table_y[0] + edge, cell.table_y[1] - edge, 0.03),
        )
        ranked = []
        for x, y in grid:
            spot = Pose(float(x), float(y), 0.0, grasp.yaw)
            gap = min((footprint_gap(spot, size, *thing) for thing in things), default=math.inf)
            if gap >= _TABLE_GAPS_M[-1] and cell.reach[0] <= math.hypot(x, y) <= cell.reach[1]:
                cramped = sum(gap < wanted for wanted in _TABLE_GAPS_M)
                ranked.append((cramped, abs(math.hypot(x, y) - sum(cell.reach) / 2), spot))
        return [spot for *_, spot in sorted(ranked)[:8]]


def _obstacles(scene: Scene) -> list[SceneObject]:
    return [item for item in scene.objects if item.place != HAND]


def _grasp_yaws(item: SceneObject) -> list[tuple[float, float]]:
    """Tool yaws with the width that the fingers would span: narrow first, then the least turn."""
    if item.shape == CYLINDER:
        return [(yaw, item.size.length) for yaw in _ROUND_YAWS]
    sides = [(item.pose.yaw, item.size.y), (item.pose.yaw + math.pi / 2, item.size.x)]
    choices = [(math.remainder(yaw, math.pi), width) for yaw, width in sides]
    return sorted(choices, key=lambda c: (c[1] > item.size.width + 0.004, abs(c[0])))


def _rests_in(space: Compartment, grasp: Grasp) -> list[Pose]:
    """Centred poses of the object, those with ample clearance first, then the least turn."""
    size = grasp.item.size
    if grasp.item.shape == CYLINDER:
        return [space.pose._replace(yaw=yaw + grasp.yaw) for yaw in _ROUND_YAWS]
    choices = []
    for turn, x, y in ((0.0, size.x, size.y), (math.pi / 2, size.y, size.x)):
        gap = min(space.size.x - x, space.size.y - y) / 2
        tool_yaw = math.remainder(space.pose.yaw + turn - grasp.yaw, math.pi)
        choices.append((gap, abs(tool_yaw), space.pose._replace(yaw=tool_yaw + grasp.yaw)))
    enough = min(0.008, space.clearance(size) - 0.001)
    return [rest for gap, _, rest in sorted(choices, key=lambda c: c[1]) if gap >= enough]
