"""The loop's parts for an arm."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rtp_ros.domains.tabletop.dialogue import Dialogue
from rtp_ros.domains.tabletop.goal import TabletopGoal
from rtp_ros.domains.tabletop.goal_tracker import GoalTracker
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.protocols import Attentive, Reader, Robot
from rtp_ros.domains.tabletop.state.records import Limits, Situation
from rtp_ros.domains.tabletop.state.scene import Offer
from rtp_ros.loop.protocols import Learner, Monitor, Policy, Reflector
from rtp_ros.loop.records import Task

_MOST_CHARACTERS = 4000
"""The most of a goal's words that perception is told. An instruction that is too long is refused
only after the first look."""


@dataclass(frozen=True)
class Agent:
    """The loop's `Agent`, with what the robot can tell besides its scenes."""

    environment: Robot
    reader: Reader | None
    policy: Policy
    monitor: Monitor
    reflector: Reflector | None = None
    learner: Learner | None = None
    rules: Callable[[], Sequence[Condition]] = tuple
    """The operator's rules, which the robot enforces. Knowing them saves a refused step."""
    limits: Callable[[], Limits] = Limits
    """What the arm could not do, at its last look."""
    picture: Callable[[], bytes] = bytes
    """The image of that look, for models that see."""
    think_ahead: Callable[[Situation], None] = lambda situation: None
    """Is told, as a move begins, what will hold if it works. It must not block."""
    offers: tuple[Offer, ...] = ()
    """The declared skills' actions, which the robot must be able to call."""
    dialogue: Dialogue | None = None
    """The conversation so far, by which follow-ups, answers and standing preferences are read."""

    def goal(self, task: Task) -> TabletopGoal:
        """Returns the goal for one task, and tells the robot's perception the task's words."""
        if isinstance(self.environment, Attentive):
            words = "; ".join(task.conditions) or task.instruction
            self.environment.attend(words[:_MOST_CHARACTERS])
        tracker = GoalTracker(task, self.reader, self.offers, self.dialogue)
        return TabletopGoal(tracker, self.rules, self.limits, self.picture, self.think_ahead)
