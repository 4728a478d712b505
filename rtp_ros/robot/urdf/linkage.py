"""How the gripper's joints follow the one that is driven."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from rtp_ros.robot.urdf.tree import Joint, Law, Tree
from rtp_ros.support.errors import UsageError

_PARALLEL = 0.9


def finger_laws(tree: Tree, driven: str, hand: str, fingers: Sequence[str]) -> dict[str, Law]:
    """Returns a law for each joint that moves with the driven one, which comes first.

    Many descriptions give each finger a joint of its own and no `<mimic>`. The finger that is not
    driven is then taken to mirror the one that is.
    """
    laws = _with_followers(tree, driven, Law(driven))
    for finger in fingers:
        own = tree.moved_by(finger)[len(tree.moved_by(hand)) :]
        if own and not any(joint.name in laws for joint in own):
            laws |= _with_followers(tree, own[0].name, _mirror(tree, tree.joints[driven], own[0]))
    return laws


def _with_followers(tree: Tree, name: str, own: Law) -> dict[str, Law]:
    """Returns the laws of `name`, which is `own`, and of all joints that mimic or lead it."""
    head, laws = tree.law(name), {name: own}
    for other in tree.joints.values():
        law = tree.law(other.name)
        if other.moves and other.name != name and law.leader == head.leader and head.factor:
            ratio = law.factor / head.factor
            offset = law.offset + ratio * (own.offset - head.offset)
            laws |= {other.name: Law(own.leader, ratio * own.factor, offset)} if ratio else {}
    return laws


def _mirror(tree: Tree, driven: Joint, other: Joint) -> Law:
    poses = tree.poses({})
    one, two = (poses[joint.child][:3, :3] @ joint.axis for joint in (driven, other))
    if abs(one @ two) < _PARALLEL or (driven.kind == "prismatic") != (other.kind == "prismatic"):
        raise UsageError(
            f"{other.name} has no <mimic> tag, and is no mirror image of {driven.name}; "
            "the gripper must have one driven joint"
        )
    factor = -float(np.sign(one @ two))
    if not (driven.span and other.span):
        return Law(driven.name, factor)
    factor *= float(np.ptp(other.span) / np.ptp(driven.span))
    return Law(driven.name, factor, (sum(other.span) - factor * sum(driven.span)) / 2)
