"""Grasps across the middle of a fitted box or cylinder, with the hand upright or leaning."""

from __future__ import annotations

import itertools
import math
from typing import NamedTuple

from rtp_ros.domains.tabletop.state.scene import CYLINDER, FRONT, Scene, SceneObject
from rtp_ros.robot.fingers import Fingers
from rtp_ros.robot.kinematics import ToolPose
from rtp_ros.robot.pinches import LEAST_GAP_M, LOWEST_TOOL_M

DEPTHS_M = (0.016, 0.006)
_TILTED_DEPTHS_M = (0.024, 0.014)
_FINGER_GAPS_M = (0.016, 0.005, LEAST_GAP_M)
_ROUND_YAWS = (0.0, math.pi / 4, -math.pi / 4, math.pi / 2)
_ROUND_SWERVES = (0.0, 0.5, -0.5, 1.0, -1.0, 1.5, -1.5)
_PAST_EDGE_M = 0.033
"""How far a tilted hand can reach over an object's edge before its palm does."""


class Proposal(NamedTuple):
    """Where the hand could take an object."""

    tool: ToolPose
    opening_m: float
    """Of the fingers, on the way in."""
    width_m: float
    """Of the object, between them."""
    lean_rad: float = 0.0


def fits(width_m: float, fingers: Fingers) -> bool:
    """Returns whether the open fingers can pass on both sides of a width."""
    return width_m + 2 * LEAST_GAP_M <= fingers.widest_m


def central_grasps(
    item: SceneObject, scene: Scene, fingers: Fingers, tilts: list[float]
) -> list[Proposal]:
    """Returns grasps across the middle of the fitted solid, near its top."""
    ranks: dict[Proposal, bool] = {}
    for tilt in tilts:
        depths = _TILTED_DEPTHS_M if tilt else DEPTHS_M
        for depth, gap in itertools.product(depths, _FINGER_GAPS_M):
            z = max(item.top - depth, item.pose.z + LOWEST_TOOL_M)
            for yaw, width, length in _sides(item, scene, tilted=tilt > 0):
                if fits(width, fingers):
                    tool = ToolPose(item.pose.x, item.pose.y, z, yaw, tilt)
                    tool = tool.shifted(-max(0.0, length / 2 - _PAST_EDGE_M) if tilt else 0.0)
                    opening = min(width + 2 * gap, fingers.widest_m)
                    roomiest = min(item.size.width + 2 * _FINGER_GAPS_M[0], fingers.widest_m)
                    cramped = opening - width < roomiest - item.size.width - 0.008
                    tool = tool.withdrawn(fingers.protrusion(width))
                    ranks[Proposal(tool, opening, width)] = cramped or not tilt
    # With a tilted hand, room for the fingers counts for more than the angle or the depth.
    return sorted(ranks, key=ranks.__getitem__)


def _sides(item: SceneObject, scene: Scene, tilted: bool) -> list[tuple[float, float, float]]:
    """Returns tool yaws, each with the width between the fingers and the length across that.

    The narrow side comes first, and then the least turn.
    """
    (x, y, _), space = item.size, scene.compartment(item.place)
    easiest = math.atan2(item.pose.y, item.pose.x) if tilted else 0.0
    easiest = space.pose.yaw if space and space.opening == FRONT else easiest
    if item.shape == CYLINDER:
        turns = _ROUND_SWERVES if tilted else _ROUND_YAWS
        return [(easiest + turn, item.size.length, item.size.length) for turn in turns]
    choices = []
    for quarter in range(4 if tilted else 2):
        yaw = item.pose.yaw + quarter * math.pi / 2
        turn = math.remainder(yaw - easiest, math.tau if tilted else math.pi)
        width, length = (x, y) if quarter % 2 else (y, x)
        if abs(turn) < 0.7 * math.pi:
            choices.append(
                (width > item.size.width + 0.004, abs(turn), easiest + turn, width, length)
            )
    return [choice[2:] for choice in sorted(choices)]
