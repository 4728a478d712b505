"""A whole verb in one file: `put red box beside blue cylinder`. The tests install it."""

import math
import re
from dataclasses import dataclass

from rtp_ros.domains.tabletop.skills.base import Verb
from rtp_ros.domains.tabletop.skills.verdicts import failure, success
from rtp_ros.domains.tabletop.state.actions import Action
from rtp_ros.domains.tabletop.state.scene import TABLE
from rtp_ros.loop.outcomes import Cause

APART_M = 0.11


@dataclass(frozen=True)
class PutBeside(Action):
    verb = "put_beside"
    # These are the fields of a `Place`, so only its tag tells a stored one apart.
    subject: str
    place: str

    def __str__(self):
        return f"put {self.subject} beside {self.place}"

    @classmethod
    def parse(cls, text):
        match = re.fullmatch(r"put (.+) beside (.+)", text)
        return cls(*match.groups()) if match else None


class PuttingBeside(Verb):
    action_type = PutBeside

    def actions(self, scene):
        others = sorted(item.name for item in scene.objects if item.place == TABLE)
        return [PutBeside(scene.held.name, name) for name in others] if scene.held else []

    def expected(self, action, scene):
        return scene.moved(action.subject, TABLE)

    def promise(self, action, item, situation):
        return 0.3

    def plans(self, action, reach):
        other = reach.scene.find(action.place).pose
        return reach.set_downs(TABLE, [other._replace(x=other.x + d) for d in (APART_M, -APART_M)])

    def perform(self, action, move):
        return move.set_down()

    def check(self, action, attempt):
        one, other = (attempt.after.find(name).pose for name in (action.subject, action.place))
        if math.dist(one[:2], other[:2]) > APART_M + 0.02:
            return failure(attempt, Cause.MISPLACED, f"The {action.subject} is too far away.")
        return success(attempt, f"The {action.subject} is beside the {action.place}")
