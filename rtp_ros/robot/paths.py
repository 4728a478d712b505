"""Checked paths: straight lines of the tool, and ways between the look pose and a target."""

from __future__ import annotations

import functools
import math

import numpy as np

from rtp_ros.config.arm import Arm
from rtp_ros.domains.tabletop.skills.motion import NoPath
from rtp_ros.robot.blending import IsFree, led_into, rounded
from rtp_ros.robot.collision import Collision, CollisionChecker
from rtp_ros.robot.description import position_limits
from rtp_ros.robot.drivers import Array
from rtp_ros.robot.kinematics import Kinematics, ToolPose
from rtp_ros.robot.search import Search

_LINE_STEP_M = 0.008
_LARGEST_STEP_RAD = 0.2
"""More than this in one step of a line means a singularity, or a flip of the elbow or wrist."""
_WRIST_TO_TOOL_M = 0.15
_SLACK_M = 0.0005
_MOST_SKEW_RAD = 0.15
"""How far from a grasp's yaw an arm of five joints may take it."""


class OutOfReach(NoPath):
    """No joint positions put the tool where it is wanted."""

    def __init__(self) -> None:
        super().__init__("it is out of reach")


def in_the_way(collision: Collision) -> NoPath:
    """Returns the refusal that names a collision's obstacle."""
    return NoPath(f"{collision.obstacle} is in the way")


class Paths:
    """Plans lines and transits, against whatever scene the checker was last given."""

    def __init__(self, arm: Arm, kinematics: Kinematics, checker: CollisionChecker) -> None:
        self._kinematics, self._checker = kinematics, checker
        self._look_pose, self._max_tilt = np.array(arm.look_pose), arm.max_tilt
        self._ranges, self.search = position_limits(arm), Search(arm)
        self.home = functools.cache(self._home)

    def _home(self, tilt: float) -> Array:
        """The look pose, with the hand leaning so that what it holds stays upright."""
        if not tilt:
            return self._look_pose
        tool = self._kinematics.tool_pose(self._look_pose)
        outwards = tool.withdrawn(_WRIST_TO_TOOL_M)._replace(yaw=math.atan2(tool.y, tool.x))
        leaning = outwards._replace(tilt=tilt).withdrawn(-_WRIST_TO_TOOL_M)
        solved = self._kinematics.solve(leaning, self._look_pose)
        return self._look_pose if solved is None else solved

    def reach(self, target: ToolPose) -> tuple[ToolPose, Array]:
        """Returns the target and the arm's most natural joint positions there.

        The target may be turned by half a turn, which is the same grasp. It raises `OutOfReach` if
        there are none.
        """
        target, upright = self._kinematics.facing(target, self.home(target.tilt))
        if target.tilt and len(upright) < 6:
            target, upright = self._in_plane(target, upright)
        elif target.tilt:  # in steps, so that the elbow does not swing far to one side
            start = self._kinematics.tool_pose(upright)
            start = start._replace(
                yaw=target.yaw + math.remainder(start.yaw - target.yaw, math.tau)
            )
            for step in np.linspace(start, target, 6)[1:-1]:
                if (nearer := self._kinematics.solve(ToolPose(*step), upright)) is None:
                    break
                upright = nearer
        if (solved := self._kinematics.solve(target, upright)) is None:
            raise OutOfReach
        return target, solved

    def is_within_wrist(self, target: ToolPose) -> bool:
        """Returns whether the wrist can turn to a pose itself, and needs no half turn."""
        return self._kinematics.facing(target, self._look_pose)[0] == target

    def _in_plane(self, target: ToolPose, start: Array) -> tuple[ToolPose, Array]:
        """Turns a leaning target into the arm's own plane, the only one open to five joints."""
        near = self._kinematics.solve_leaning(target, start, _MOST_SKEW_RAD)
        if near is None:
            raise OutOfReach
        x, y, _ = self._kinematics.pointing(near)
        skew = math.remainder(math.atan2(y, x) - target.yaw, math.tau)
        if abs(skew) > _MOST_SKEW_RAD:
            raise OutOfReach
        return target._replace(yaw=target.yaw + skew), near

    def line(self, start: Array, end: ToolPose) -> Array:
        """Returns joint positions from `start` along a straight line, unchecked for collisions.

        Where a rising hand cannot keep its orientation, it leans by up to `arm.max_tilt`. It raises
        `OutOfReach` if the line cannot be followed.
        """
        origin = np.array(self._kinematics.tool_pose(start)[:3])
        steps, line = max(1, math.ceil(math.dist(origin, end[:3]) / _LINE_STEP_M)), [start]
        may_lean, leans = self._max_tilt > 0 and end.z > origin[2] + _LINE_STEP_M, False
        for x, y, z in np.linspace(origin, end[:3], steps + 1)[1:]:
            target = end._replace(x=x, y=y, z=z)
            solved = None if leans else self._kinematics.solve(target, line[-1])
            if leans := solved is None and may_lean:
                solved = self._kinematics.solve_leaning(target, line[-1], self._max_tilt)
            if solved is None or np.abs(solved - line[-1]).max() > _LARGEST_STEP_RAD:
                raise OutOfReach
            line.append(solved)
        return np.array(line)

    def length(self, line: Array) -> float:
        """Returns the distance between the tool's positions at a line's two ends, in metres."""
        return math.dist(*(self._kinematics.tool_pose(line[end])[:3] for end in (0, -1)))

    def transit(self, high: Array, low: Array, opening_m: float) -> list[Array]:
        """Returns waypoints in joint space: the direct way, or else one that a search finds."""
        collision = self._checker.first_near_miss([high, low], opening_m)
        if collision is None:
            return [high, low]
        if not any(self._checker.collisions(end, opening_m) for end in (high, low)):
            is_free = self._berth(high, low, opening_m)
            if way := self.search.way(high, low, is_free):
                way = rounded(way, is_free)
                if not self._checker.first_collision(way, opening_m):
                    return way
        raise in_the_way(collision)

    def blend(
        self, transit: list[Array], line: Array, opening_m: float, lead_m: float = 0.0
    ) -> list[Array]:
        """Returns the transit, bent to flow into the line that follows it if there is room."""
        if (step_m := self.length(line[:2])) < 1e-4:
            return transit
        lead_rad = lead_m * float(np.linalg.norm(line[1] - line[0])) / step_m
        is_free = self._berth(transit[0], transit[-1], opening_m)

        def is_allowed(positions: Array) -> bool:
            low, high = self._ranges
            return bool(((low < positions) & (positions < high)).all()) and is_free(positions)

        return led_into(transit, line, lead_rad, is_allowed)

    def _berth(self, start: Array, end: Array, opening_m: float) -> IsFree:
        """Returns a test that a pose keeps the wide margin, or is no nearer than the two ends."""
        allowed: dict[int, float] = {}
        for positions in (start, end):
            for near in self._checker.collisions(positions, opening_m, wide=True):
                allowed[near.geom] = min(near.distance_m - _SLACK_M, allowed.get(near.geom, 1.0))
        return lambda positions: all(
            near.distance_m >= allowed.get(near.geom, 1.0)
            for near in self._checker.collisions(positions, opening_m, wide=True)
        )
