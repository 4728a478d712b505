"""The ways in which the hand could hold an object."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass, replace

from rtp_ros.domains.tabletop.state.scene import (
    CYLINDER,
    FRONT,
    HAND,
    Pose,
    Scene,
    SceneObject,
    Solid,
    View,
    footprint_gap,
)
from rtp_ros.robot.containers import loose_clutter
from rtp_ros.robot.fingers import Fingers
from rtp_ros.robot.kinematics import ToolPose

_DEPTHS_M = (0.016, 0.006)
_TILTED_DEPTHS_M = (0.024, 0.014)
TILTS = tuple(map(math.radians, (60, 45)))
_LOWEST_TOOL_M = 0.013
_FINGER_GAPS_M = (0.016, 0.005, 0.003)
_ROUND_YAWS = (0.0, math.pi / 4, -math.pi / 4, math.pi / 2)
_ROUND_SWERVES = (0.0, 0.5, -0.5, 1.0, -1.0, 1.5, -1.5)
_PAST_EDGE_M = 0.033
"""How far a tilted hand can reach over an object's edge before its palm does."""
_APPENDAGE_M = 0.012


@dataclass(frozen=True)
class Grasp:
    """How an upright object hangs in the hand."""

    item: SceneObject
    offset: Pose
    """Of the object, from an untilted frame at the tool."""
    tilt: float
    opening_m: float
    """Of the fingers. With more than this, it is no longer held."""
    appendages: tuple[Solid, ...] = ()
    """What sticks out of it, such as a handle, in the same frame."""

    def tool_for(self, rest: Pose) -> ToolPose:
        yaw = rest.yaw - self.offset.yaw
        x, y = rest._replace(yaw=yaw).to_base(-self.offset.x, -self.offset.y)
        return ToolPose(x, y, rest.z - self.offset.z, yaw, self.tilt)

    def taken_at(self, tool: ToolPose) -> Grasp:
        """With the hand stopped short of where it was meant to be."""
        return replace(self, offset=_seen_from(tool, self.item.pose))

    def item_at(self, tool: ToolPose, place: str = HAND) -> SceneObject:
        return replace(self.item, pose=Pose(*tool[:4]).carrying(self.offset), place=place)


def grasp_at(item: SceneObject, tool: ToolPose, opening_m: float, view: View) -> Grasp:
    parts = (replace(part, pose=_seen_from(tool, part.pose)) for part in appendages(item, view))
    return Grasp(item, _seen_from(tool, item.pose), tool.tilt, opening_m, tuple(parts))


def _seen_from(tool: ToolPose, pose: Pose) -> Pose:
    return Pose(*tool[:4]).seeing(pose)


def appendages(item: SceneObject, view: View) -> list[Solid]:
    return [
        part
        for part in loose_clutter(view)
        if footprint_gap(item.pose, item.size, part.pose, part.size) < _APPENDAGE_M
        and item.pose.z < part.pose.z
        and part.pose.z + part.size.z < item.top + _APPENDAGE_M
    ]


def grasp_poses(item: SceneObject, scene: Scene, fingers: Fingers) -> list[tuple[ToolPose, float]]:
    """With the opening for each, the best first. Only a tilted hand can enter a front opening."""
    openings = {space.opening for space in scene.compartments}
    tilts = [*(TILTS if FRONT in openings else ()), *(() if openings == {FRONT} else (0.0,))]
    ranks: dict[tuple[ToolPose, float], bool] = {}
    for tilt in tilts:
        depths = _TILTED_DEPTHS_M if tilt else _DEPTHS_M
        for depth, gap in itertools.product(depths, _FINGER_GAPS_M):
            z = max(item.top - depth, item.pose.z + _LOWEST_TOOL_M)
            for yaw, width, length in _sides(item, scene, tilted=tilt > 0):
                if width + 2 * _FINGER_GAPS_M[-1] <= fingers.widest_m:
                    tool = ToolPose(item.pose.x, item.pose.y, z, yaw, tilt)
                    tool = tool.shifted(-max(0.0, length / 2 - _PAST_EDGE_M) if tilt else 0.0)
                    opening = min(width + 2 * gap, fingers.widest_m)
                    roomiest = min(item.size.width + 2 * _FINGER_GAPS_M[0], fingers.widest_m)
                    cramped = opening - width < roomiest - item.size.width - 0.008
                    ranks[tool.withdrawn(fingers.protrusion(width)), opening] = cramped or not tilt
    # With a tilted hand, room for the fingers counts for more than the angle or the depth.
    return sorted(ranks, key=ranks.__getitem__)


def _sides(item: SceneObject, scene: Scene, tilted: bool) -> list[tuple[float, float, float]]:
    """Tool yaws, with the width that the fingers would span and the length across that: narrow
    first, then the least turn."""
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
