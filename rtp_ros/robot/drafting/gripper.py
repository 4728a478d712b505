"""Measures the gripper that a wrist carries: its fingers, its travel, and the tool's frame."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from rtp_ros.robot.drafting.chain import branches
from rtp_ros.robot.drafting.solids import inverse, link_points, moved
from rtp_ros.robot.drivers import Array
from rtp_ros.robot.fingers import TIP_M
from rtp_ros.robot.urdf.linkage import finger_laws
from rtp_ros.robot.urdf.repair import TOOL_AXES
from rtp_ros.robot.urdf.tree import Joint, Tree
from rtp_ros.support.errors import UsageError

_SAME_REACH_M, _FELLOW_REACH_M = 0.004, 0.03
_WIDEST_RAD = 0.95
"""Between hinged jaws. Any wider, and they squeeze things out."""
_SAMPLES = 101


@dataclass(frozen=True)
class MeasuredGripper:
    """The values of the profile's keys of these names, and what is left between closed pads."""

    joint: str
    open: float
    closed: float
    fingers: tuple[str, str]
    tool_frame: str
    tool_axis: str
    tool_offset: tuple[float, ...]
    tool_yaw: float
    closed_gap_m: float


class _Hand:
    """The links beyond a wrist, in the frame of its child."""

    def __init__(self, tree: Tree, wrist: Joint) -> None:
        self.tree, self.wrist = tree, wrist
        self.links = [wrist.child, *(joint.child for joint in tree.below(wrist.child))]
        self.depth = len(tree.moved_by(wrist.child))
        self.points = {link: own for link in self.links if len(own := link_points(tree, link))}
        laws = {joint.name: tree.law(joint.name) for joint in tree.below(wrist.child)}
        self.half_open = self.poses(
            {
                name: law.factor * float(np.mean(tree.joints[law.leader].span or 0)) + law.offset
                for name, law in laws.items()
            }
        )
        moving = [link for link in self.points if self.first_joint(link)]
        if not moving:
            raise UsageError(f"the links that {wrist.name} carries have no moving finger's shape")
        middle = np.mean([self.solid(link).mean(axis=0) for link in moving], axis=0)
        if abs(middle @ wrist.axis) < np.linalg.norm(np.cross(middle, wrist.axis)) / 2:
            raise UsageError(f"the last joint, {wrist.name}, must turn the hand about its length")
        self.outwards = wrist.axis * np.sign(middle @ wrist.axis)

    def poses(self, positions: Mapping[str, float]) -> dict[str, Array]:
        poses = self.tree.poses(positions)
        back = inverse(poses[self.wrist.child])
        return {link: back @ poses[link] for link in self.links}

    def first_joint(self, link: str) -> str:
        """Returns the name of the joint by which a link leaves the palm, if it does."""
        return next((joint.name for joint in self.tree.moved_by(link)[self.depth :]), "")

    def solid(self, link: str, poses: Mapping[str, Array] | None = None) -> Array:
        return moved(self.points[link], (poses or self.half_open)[link])

    def tip(self, link: str, poses: Mapping[str, Array] | None = None) -> Array:
        points = self.solid(link, poses)
        return np.asarray(points[(ahead := points @ self.outwards) >= ahead.max() - TIP_M])

    def reach(self, link: str) -> float:
        return float((self.solid(link) @ self.outwards).max())

    def pad(self, first_joint: str) -> str:
        """Returns the link of a branch that reaches furthest, or a pad on the inside of that."""
        own = [link for link in self.points if self.first_joint(link) == first_joint]
        furthest = max(map(self.reach, own), default=0.0)
        return min(
            (link for link in own if self.reach(link) > furthest - _SAME_REACH_M),
            key=lambda link: np.linalg.norm(np.cross(self.tip(link).mean(axis=0), self.outwards)),
            default="",
        )


def measure_gripper(tree: Tree, wrist: Joint) -> MeasuredGripper:
    """Measures a wrist's gripper, or raises a `UsageError` unless it has two opposed fingers."""
    hand = _Hand(tree, wrist)
    fingers, across = _fingers(hand)
    leaders = {tree.law(first).leader for first in map(hand.first_joint, fingers) if first}
    driven = next(joint for joint in tree.joints.values() if joint.name in leaders)
    if driven.span is None:
        raise UsageError(f"the gripper's joint, {driven.name}, has no lower and upper limit")
    laws = finger_laws(tree, driven.name, wrist.child, fingers)

    def poses(position: float) -> dict[str, Array]:
        return hand.poses({name: law.factor * position + law.offset for name, law in laws.items()})

    def faces(position: float) -> tuple[float, float]:
        there = poses(position)
        high, low = (hand.tip(link, there) @ across for link in fingers)
        return high.min(), low.max()

    positions = np.linspace(*driven.span, _SAMPLES)
    gaps = np.array([np.subtract(*faces(position)) for position in positions])
    order = slice(None, None, 1 if gaps[0] < gaps[-1] else -1)
    positions, gaps = (own[order][: np.argmax(gaps[order]) + 1] for own in (positions, gaps))
    closed = float(np.interp(0.0, np.maximum.accumulate(gaps), positions))
    shut = poses(closed)

    def swing(position: float) -> float:
        there = poses(position)
        cosines = [((there[link] * shut[link])[:3, :3].sum() - 1) / 2 for link in fingers]
        return float(np.arccos(np.clip(cosines, -1, 1)).sum())

    widest = float(next(own for own in positions[::-1] if swing(own) <= _WIDEST_RAD))
    tips = np.vstack([hand.tip(link, poses(widest)) for link in fingers])
    aside = np.cross(across, hand.outwards)
    point = (
        aside * ((tips @ aside).min() + (tips @ aside).max()) / 2
        + across * np.mean(faces(closed))
        + hand.outwards * ((tips @ hand.outwards).max() - TIP_M)
    )
    frame, axis, offset, yaw = _tool(hand, fingers[0], point, across)
    gap_m = max(float(gaps[0]), 0.0)
    return MeasuredGripper(driven.name, widest, closed, fingers, frame, axis, offset, yaw, gap_m)


def _fingers(hand: _Hand) -> tuple[tuple[str, str], Array]:
    """Returns the links that bear the pads, and the direction from the second to the first."""
    pads = [pad for joint in branches(hand.tree, hand.wrist) if (pad := hand.pad(joint.name))]
    first = next(
        pad for pad in pads if hand.reach(pad) > max(map(hand.reach, pads)) - _SAME_REACH_M
    )
    joint = hand.tree.joints[hand.first_joint(first)]
    axis = hand.half_open[joint.child][:3, :3] @ joint.axis
    across = np.cross(axis, hand.outwards)
    across = np.cross(hand.outwards, across) if joint.kind == "prismatic" else across
    if (length := np.linalg.norm(across)) < 0.5:
        raise UsageError(f"{joint.name} does not move a finger across the hand")

    def side(link: str) -> float:
        return float(hand.tip(link).mean(axis=0) @ across)

    fellows = [
        pad
        for pad in pads
        if side(pad) * side(first) < 0 and hand.reach(pad) > hand.reach(first) - _FELLOW_REACH_M
    ]
    second = max(fellows, key=hand.reach, default=hand.pad(""))
    if not second or hand.reach(second) < hand.reach(first) - _FELLOW_REACH_M:
        raise UsageError(f"nothing is found for {first} to close against")
    return (first, second), across / length * np.sign(side(first) - side(second))


def _tool(
    hand: _Hand, finger: str, point: Array, across: Array
) -> tuple[str, str, tuple[float, ...], float]:
    """Returns the link of the palm that describes the tool most plainly, and how it does."""
    palm = [link for link in hand.links if not hand.first_joint(link)]
    knuckle = hand.tree.joints[hand.first_joint(finger)].parent

    def awkwardness(choice: tuple[str, str]) -> tuple[object, ...]:
        link, axis = choice
        pointing = hand.half_open[link][:3, :3] @ TOOL_AXES[axis].apply([0, 0, 1])
        return (
            round(float(np.linalg.norm(pointing - hand.outwards)), 3),
            axis != "z",
            link != knuckle,
        )

    link, axis = min(((link, axis) for link in palm for axis in TOOL_AXES), key=awkwardness)
    back = inverse(hand.half_open[link])
    x, y, _ = TOOL_AXES[axis].inv().apply(back[:3, :3] @ across)
    yaw = math.remainder(math.atan2(-x, y), math.pi)
    return link, axis, tuple(moved(point, back).tolist()), yaw
