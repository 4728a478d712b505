"""A task in words that is carried out on a robot, with declared skills."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rtp_ros.domains.text.goal import TextGoal
from rtp_ros.domains.text.records import DONE, TextSituation
from rtp_ros.loop.goal import Imagine
from rtp_ros.loop.records import Attempt, Candidate, Result
from rtp_ros.loop.settings import Planning
from rtp_ros.support.errors import ErrorCode

UNCHECKED = "the model says that the task is done; there is no goal_check, so nothing checked it"


class SkillsGoal(TextGoal):
    """A text goal that also ends when the model chooses `done`, or after a dry run's first step."""

    @property
    def is_met(self) -> bool:
        """Whether the task is done, the model has chosen `done`, or a dry run has had its step."""
        last = self.last_attempt
        return super().is_met or (last is not None and (self.task.dry_run or last.action == DONE))

    @property
    def is_over(self) -> bool:
        """Whether the goal is met, or the environment has ended the episode."""
        return self.is_met or super().is_over

    def deliberate(
        self,
        situation: TextSituation,
        imagine: Imagine,
        trace: Sequence[Attempt],
        settings: Planning,
    ) -> tuple[TextSituation, list[Candidate]]:
        """Gives up if `done` is the only action left, rather than force a claim of success."""
        if situation.actions == (DONE,):
            situation = replace(situation, actions=())
        return super().deliberate(situation, imagine, trace, settings)

    def concluded(self, result: Result) -> Result:
        """Says what a dry run would do, what was not checked, and what was cut."""
        notes, last = [result.error_msg], self.last_attempt
        if last and result.error_code == ErrorCode.DRY_RUN:
            notes = [f"the first step would be '{last.action}'; no skill was called"]
        elif last and result.success and not self.observation.success:
            notes = [UNCHECKED]
        if self.cut_from:
            limit = f"text.max_observation, {self.agent.settings.max_observation}"
            notes.append(f"an observation of {self.cut_from} characters was cut to {limit}")
        return replace(result, error_msg="; ".join(filter(None, notes)))
