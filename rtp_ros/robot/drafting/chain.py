"""Finds an arm among a description's joints, and the link that it stands on."""

from __future__ import annotations

import re

import numpy as np

from rtp_ros.robot.drafting.solids import inverse, link_points, moved
from rtp_ros.robot.urdf.tree import Joint, Tree
from rtp_ros.support.errors import UsageError

_FEWEST_JOINTS, _MOST_JOINTS, _LONGEST_FINGER = 5, 7, 4
_JAW = re.compile("grip|jaw|finger|claw", re.IGNORECASE)
_OFF_AXIS_M = 0.015
_NEAR_M, _PARALLEL = 0.5, 0.999
_FLANGES = ("tool0", "end_effector_link", "link_eef", "flange", "ee_link")


def wrists(tree: Tree) -> list[Joint]:
    """Returns the last joint of each arm that has a gripper."""
    found = [joint for joint in tree.joints.values() if joint.moves and _bears_fingers(tree, joint)]
    names = {joint.name for joint in found}
    return [j for j in found if names.isdisjoint(own.name for own in tree.chain(j.parent))]


def arm_of(tree: Tree, wrist: Joint) -> list[Joint]:
    """Returns the joints that lead to a wrist, but for a torso's, a lift's or a rail's."""
    joints = tree.moved_by(wrist.child)
    while len(joints) > _FEWEST_JOINTS and (
        len(joints) > _MOST_JOINTS
        or joints[0].kind == "prismatic"
        or sum(not own.mimic for own in branches(tree, joints[0])) > 1
    ):
        joints = joints[1:]
    if len(joints) < _FEWEST_JOINTS:
        names = ", ".join(joint.name for joint in joints)
        raise UsageError(f"the arm has {len(joints)} joints ({names}), and needs {_FEWEST_JOINTS}")
    return joints


def base_of(tree: Tree, first: Joint) -> str:
    """Returns a link that is fixed to the first joint, near it, and has its z along its axis."""
    poses, carriers = tree.poses({}), tree.moved_by(first.parent)
    axis, at = poses[first.child][:3, :3] @ first.axis, poses[first.child][:3, 3]
    links = [
        link
        for link in (joint.parent for joint in tree.chain(first.child))
        if len(tree.moved_by(link)) == len(carriers) and abs(poses[link][:3, 2] @ axis) > _PARALLEL
    ]
    if not links:
        raise UsageError(f"the first joint, {first.name}, must turn about its base's z axis")

    def unlikeliness(link: str) -> tuple[bool, ...]:
        is_far = bool(np.linalg.norm(poses[link][:3, 3] - at) > _NEAR_M)
        return poses[link][2, 2] < 0, is_far, link == "world", "base" not in link.lower()

    return min(links, key=unlikeliness)


def flange_of(tree: Tree) -> str:
    """Returns the link at the end of the longest chain on which a gripper would be mounted."""
    longest = max(len(tree.moved_by(link)) for link in tree.links)
    ends = [link for link in tree.links if len(tree.moved_by(link)) == longest]
    named = (link for name in _FLANGES for link in ends if link.endswith(name))
    return next(named, max(ends, key=lambda link: len(tree.chain(link))))


def branches(tree: Tree, joint: Joint) -> list[Joint]:
    """Returns the moving joints that come next after one."""
    below = (own for own in tree.below(joint.child) if own.moves)
    return [own for own in below if tree.moved_by(own.parent)[-1] is joint]


def _bears_fingers(tree: Tree, joint: Joint) -> bool:
    depth, fingers = len(tree.moved_by(joint.child)), branches(tree, joint)
    below = [len(tree.moved_by(own.child)) - depth for own in tree.below(joint.child)]
    if depth < _FEWEST_JOINTS - 1 or not fingers or max(below) > _LONGEST_FINGER:
        return False
    return len(fingers) > 1 or (max(below) == 1 and _is_jaw(tree, fingers[0]))


def _is_jaw(tree: Tree, joint: Joint) -> bool:
    """Returns whether a joint moves a jaw.

    A bare arm's last joint turns a flange, which is round its axis. A jaw is to one side.
    """
    if joint.kind == "prismatic" or _JAW.search(joint.name):
        return True
    poses = tree.poses({})
    back = inverse(poses[joint.child])
    links = [joint.child, *(own.child for own in tree.below(joint.child))]
    points = np.vstack([moved(link_points(tree, link), back @ poses[link]) for link in links])
    if not len(points):
        return False
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    return bool(np.linalg.norm(np.cross(middle, joint.axis)) > _OFF_AXIS_M)
