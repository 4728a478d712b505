"""Remembers the grasps that failed, so that the hand takes the object another way next time."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator

from rtp_ros.domains.tabletop.state.actions import Action, Grip, Pick
from rtp_ros.domains.tabletop.state.scene import CYLINDER, SceneObject
from rtp_ros.loop.outcomes import Cause
from rtp_ros.loop.records import Report
from rtp_ros.robot.grasps import Grasp, Proposal

_SAME_M, _SAME_DEPTH_M, _SAME_RAD = 0.01, 0.006, 0.3
_MOST_REMEMBERED = 200


class FailedGrasps:
    """The grasps that have failed, by object.

    A slip counts only with the firmest grip. With any other, the grip is what should change, and
    the learner can tell that only if the grasp stays the same.
    """

    def __init__(self) -> None:
        self._failed: list[Grasp] = []
        self._was_firm = False

    def note(self, action: Action, grasp: Grasp, report: Report) -> None:
        """Takes note of how an action with this grasp has ended."""
        is_pick = isinstance(action, Pick)
        if isinstance(action, Pick):
            self._was_firm = action.grip == Grip.FIRM
        lost = report.cause in (Cause.SLIPPED, Cause.DROPPED) and self._was_firm
        if lost or (is_pick and report.cause in (Cause.MISSED, Cause.CONTACT)):
            self._failed = [*self._failed[-_MOST_REMEMBERED:], grasp]

    def untried(self, item: SceneObject, proposals: Iterable[Proposal]) -> Iterator[Proposal]:
        """Yields those that have not failed. One that resembles a failure waits until last, so
        that a handle is tried before the rest of a rim."""
        failed = [grasp for grasp in self._failed if grasp.item.name == item.name]
        alike = []
        for proposal in proposals:
            if any(_is_repeat(proposal, item, grasp) for grasp in failed):
                continue
            if any(_resembles(proposal, item, grasp) for grasp in failed):
                alike.append(proposal)
            else:
                yield proposal
        yield from alike

    def forget(self, item: SceneObject) -> bool:
        """Lets every grasp of an object be tried again. Returns whether any had failed."""
        before, self._failed = self._failed, [g for g in self._failed if g.item.name != item.name]
        return len(self._failed) < len(before)


def _is_repeat(proposal: Proposal, item: SceneObject, failed: Grasp) -> bool:
    # A look gives a box's yaw only up to a quarter turn, and a round thing's not at all.
    turn = math.remainder(item.pose.yaw - failed.item.pose.yaw, math.pi / 2)
    pose = item.pose._replace(yaw=failed.item.pose.yaw + turn * (item.shape != CYLINDER))
    old, new = failed.tool_for(pose), proposal.tool
    return (
        math.dist(old[:2], new[:2]) < _SAME_M
        and abs(old.z - new.z) < _SAME_DEPTH_M
        and abs(math.remainder(old.yaw - new.yaw, math.tau if new.tilt else math.pi)) < _SAME_RAD
        and abs(old.tilt - new.tilt) < _SAME_RAD / 2
    )


def _resembles(proposal: Proposal, item: SceneObject, failed: Grasp) -> bool:
    """Whether both are off-centre, and about as far out."""
    old, new = math.hypot(*failed.offset[:2]), math.dist(proposal.tool[:2], item.pose[:2])
    return not failed.tilt and old > _SAME_M and abs(old - new) < _SAME_M
