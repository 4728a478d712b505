"""Checked paths: straight lines of the tool, and ways between the look pose and a target."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator

import numpy as np

from rtp_ros.config.arm import Arm
from rtp_ros.domains.tabletop.skills.motion import NoPath
from rtp_ros.robot.collision import Collision, CollisionChecker
from rtp_ros.robot.drivers import Array
from rtp_ros.robot.kinematics import Kinematics, ToolPose

_LINE_STEP_M = 0.008
_LARGEST_STEP_RAD = 0.2
"""More than this in one step of a line means a singularity, or a flip of the elbow or wrist."""
_WRIST_TO_TOOL_M = 0.15


class OutOfReach(NoPath):
    def __init__(self) -> None:
        super().__init__("it is out of reach")


def in_the_way(collision: Collision) -> NoPath:
    return NoPath(f"{collision.obstacle} is in the way")


class Paths:
    """Checks against whatever scene the checker was last given."""

    def __init__(self, arm: Arm, kinematics: Kinematics, checker: CollisionChecker) -> None:
        self._kinematics, self._checker = kinematics, checker
        self._look_pose = np.array(arm.look_pose)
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
        """The target, or the same grasp half a turn on, and the arm's most natural pose there."""
        target, upright = self._kinematics.facing(target, self.home(target.tilt))
        if target.tilt:  # in steps, lest the elbow swing far to one side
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

    def line(self, start: Array, end: ToolPose) -> Array:
        """Unchecked. It begins with `start`."""
        origin = np.array(self._kinematics.tool_pose(start)[:3])
        steps, line = max(1, math.ceil(math.dist(origin, end[:3]) / _LINE_STEP_M)), [start]
        for x, y, z in np.linspace(origin, end[:3], steps + 1)[1:]:
            solved = self._kinematics.solve(end._replace(x=x, y=y, z=z), line[-1])
            if solved is None or np.abs(solved - line[-1]).max() > _LARGEST_STEP_RAD:
                raise OutOfReach
            line.append(solved)
        return np.array(line)

    def length(self, line: Array) -> float:
        return math.dist(*(self._kinematics.tool_pose(line[end])[:3] for end in (0, -1)))

    def transit(self, high: Array, low: Array, opening_m: float) -> list[Array]:
        """Corners in joint space: the direct way, or else one that stays high, or near the base,
        until it is close to the low end."""
        collision = self._checker.first_near_miss([high, low], opening_m)
        if collision is None:
            return [high, low]
        for corners in self._detours(high, low):
            if not self._checker.first_near_miss([high, *corners, low], opening_m):
                return [high, *corners, low]
        raise in_the_way(collision)

    def _detours(self, high: Array, low: Array) -> Iterator[list[Array]]:
        tool, height = self._kinematics.tool_pose(low), self._kinematics.tool_pose(high).z
        turned = self._kinematics.facing(tool._replace(tilt=1.0), high)[1]
        over = self._kinematics.solve(tool._replace(z=height), low)
        near = self._kinematics.solve(tool.withdrawn(0.1), low)
        for corners in ([over], [turned], [near], [turned, over], [turned, near]):
            if all(corner is not None for corner in corners):
                yield [corner for corner in corners if corner is not None]
