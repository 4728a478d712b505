"""`push red box: left`: the public `Skill` of plug-ins, and the verb that carries one out."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import cast

from rtp_ros.domains.tabletop.skills.base import Verb, within_reach
from rtp_ros.domains.tabletop.skills.motion import (
    DONE,
    Move,
    NoPath,
    Plans,
    Reach,
    failed,
    millimetres,
)
from rtp_ros.domains.tabletop.skills.verdicts import failure, success, where
from rtp_ros.domains.tabletop.state.actions import Action, Use
from rtp_ros.domains.tabletop.state.features import Option, described
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.domains.tabletop.state.scene import Pose, Scene, SceneObject
from rtp_ros.loop.outcomes import Cause
from rtp_ros.loop.records import Attempt, Report, Verdict

_MOVED_M = 0.01
_FARTHEST = 10.0
"""A larger coordinate or angle is a mistake in the plug-in."""


class Skill:
    """The base of a plug-in's skill: something done to an object with the closed, empty hand.

    The skill says where the fingertips go. The executor checks that, makes the motion and guards
    it, as it does any other.
    """

    def __init__(self, name: str) -> None:
        self.name = name

    def ways(self, item: SceneObject, scene: Scene) -> Iterable[str]:
        """Returns a few words for each way of doing it to this object, good or bad."""
        raise NotImplementedError

    def stroke(self, item: SceneObject, way: str) -> Sequence[Pose]:
        """Returns the fingertips' poses. They come down to the first, and go straight through the
        others. The hand points down, and keeps the first one's yaw."""
        raise NotImplementedError

    def promise(self, item: SceneObject, way: str, situation: Situation) -> float:
        """Returns from 0 to 1 how likely it is to help. The reflector starts from this."""
        return 0.2

    def worked(self, before: SceneObject, after: SceneObject, way: str) -> bool:
        """Returns whether the object ended up as was meant."""
        return math.dist(before.pose[:2], after.pose[:2]) > _MOVED_M

    def actions(self, scene: Scene) -> Iterable[Action]:
        """Returns an action for each way and each object in reach."""
        for item in within_reach(scene):
            yield from (Use(self.name, item.name, way) for way in self.ways(item, scene))


class Stroking(Verb[Use]):
    """The verb of one `Skill`. It wraps the skill, so that no name in a plug-in's class can clash
    with a method of `Verb`."""

    action_type = Use

    def __init__(self, skill: Skill) -> None:
        self._skill = skill

    def actions(self, scene: Scene) -> Iterable[Use]:
        """Returns the actions that the skill offers."""
        return cast(Iterable[Use], self._skill.actions(scene))

    def promise(self, action: Use, item: SceneObject, situation: Situation) -> float:
        """Returns the skill's own estimate, from 0 to 1."""
        return self._skill.promise(item, action.way, situation)

    def prompt(self, action: Use, option: Option) -> str:
        """Returns words such as `Push wide tall red box left`."""
        return f"{action.skill.title()} {described(option.item)} {action.way}"

    def plans(self, action: Use, reach: Reach) -> Plans:
        """Returns plans for the skill's stroke, or raises `NoPath` if it gave no usable one."""
        if reach.held or (item := reach.scene.find(action.subject)) is None:
            raise NoPath(f"the hand is full, or no {action.subject} is in view", Cause.NO_PATH)
        poses = list(self._skill.stroke(item, action.way))
        if not poses or not all(abs(number) < _FARTHEST for pose in poses for number in pose):
            raise NoPath(f"the skill {action.skill} gave no usable stroke", Cause.NO_PATH)
        return reach.strokes(item, poses)

    def perform(self, action: Use, move: Move) -> Report:
        """Makes the stroke with closed fingers."""
        return make_stroke(move)

    def check(self, action: Use, attempt: Attempt) -> Verdict:
        """Asks the skill whether the object ended up as it meant."""
        name = action.subject
        before, after = attempt.situation.scene.find(name), attempt.after.find(name)
        if not self._skill.worked(before, after, action.way):
            return failure(attempt, Cause.MISSED, f"The {name} did not end up as was meant.")
        return success(attempt, f"The {name} is {where(after.place)}")


def make_stroke(move: Move) -> Report:
    """Carries out a plan from `Reach.strokes`."""
    move.prepare_hand()
    move.travel()
    if (short_m := move.approach()) is not None:
        short = f"{millimetres(short_m)} short of its end"
        return failed(Cause.CONTACT, f"the hand met resistance {short}")
    return DONE
