"""Follows a task that is given in words, and builds each decision from the working memory."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from rtp_ros.config.text import TextSettings
from rtp_ros.domains.text import prompts
from rtp_ros.domains.text.memory import retrieved
from rtp_ros.domains.text.records import Observation, Opinion, TextSituation
from rtp_ros.domains.text.working_memory import situation_after, still_failing
from rtp_ros.loop.goal import Goal, Imagine
from rtp_ros.loop.protocols import Environment, Learner, Monitor, Policy, Reflector
from rtp_ros.loop.records import Attempt, Candidate, Exchange, Knowledge, Report, Step, Task
from rtp_ros.loop.settings import Planning
from rtp_ros.support.errors import ErrorCode, TaskError

LONGEST_TASK, LONGEST_ACTION = 1000, 200


class TextGoal(Goal):
    """Follows a task in words, until the environment says that it is done."""

    observation: Observation

    def __init__(self, task: Task, agent: TextAgent) -> None:
        self.task, self.agent = task, agent
        self.last_attempt: Attempt | None = None
        self.cut_from = 0
        """The length of the longest observation that had to be cut, or 0."""

    def check_task(self) -> None:
        """Raises `INVALID_GOAL` if the task has conditions, or an empty or overlong instruction."""
        instruction = self.task.instruction
        if self.task.conditions:
            why = "conditions are for the table-top; say this task in its instruction"
        elif not instruction.strip():
            why = "the goal has no instruction"
        elif len(instruction) > LONGEST_TASK:
            why = f"the instruction has {len(instruction)} characters; the limit is {LONGEST_TASK}"
        else:
            return
        raise TaskError(ErrorCode.INVALID_GOAL, why)

    def see(self, observation: Observation) -> None:
        """Takes in an observation, cut to length. Too many or too long actions end the task."""
        limits, actions = self.agent.settings, observation.actions or ()
        if len(actions) > limits.max_actions:
            why = f"{len(actions)} actions are on offer; text.max_actions is {limits.max_actions}"
            raise TaskError(ErrorCode.INVALID_GOAL, why)
        if len(longest := max(actions, key=len, default="")) > LONGEST_ACTION:
            why = f"the action {longest!r:.40} has {len(longest)} characters"
            raise TaskError(ErrorCode.INVALID_GOAL, f"{why}; the limit is {LONGEST_ACTION}")
        self.observation = replace(observation, text=self._within_limit(observation.text))

    @property
    def is_met(self) -> bool:
        """Whether the environment has reported success."""
        return self.observation.success

    @property
    def is_over(self) -> bool:
        """Whether the environment has reported success, or has ended the episode."""
        return self.observation.success or self.observation.ended

    def idle_steps(self, trace: Sequence[Attempt]) -> int:
        """Returns how many steps in a row were idle, or raises if the episode has been ended.

        A step is idle if it earned nothing, and the same was done on that observation before.
        """
        if self.observation.ended:
            why = f"the environment ended the episode after {len(trace)} steps"
            raise TaskError(ErrorCode.STEP_LIMIT, why)
        fresh = (
            prompts.was_rewarded(attempt) or attempt.action not in attempt.situation.repeats
            for attempt in reversed(trace)
        )
        return next((idle for idle, is_fresh in enumerate(fresh) if is_fresh), len(trace))

    def situation(
        self, trace: Sequence[Attempt], known: Knowledge, settings: Planning
    ) -> TextSituation:
        """Returns the next decision's situation, without the actions that would fail again."""
        task, seen = self.task.instruction, self.observation
        verdict = trace[-1].verdict if trace else None
        reflection = Opinion(verdict.score, verdict.critique) if verdict else None
        situation = situation_after(task, seen, trace, reflection, retrieved(known.lessons, seen))
        if not settings.working_memory:
            return replace(situation, done=(), failures=(), setbacks=())
        failing = still_failing(trace, seen)
        open_ = tuple(action for action in situation.actions if action not in failing)
        return replace(situation, actions=open_) if open_ or not self.agent.retries else situation

    def deliberate(
        self,
        situation: TextSituation,
        imagine: Imagine,
        trace: Sequence[Attempt],
        settings: Planning,
    ) -> tuple[TextSituation, list[Candidate]]:
        """Returns scored candidates, or raises `NO_PROGRESS` if no action is left to try."""
        if self.observation.actions is not None and not situation.actions:
            tried = "every action has failed, and nothing has changed since"
            raise self.stuck(tried if self.observation.actions else "no action is on offer", trace)
        return situation, imagine(situation, settings.candidates)

    def attempt(self, index: int, situation: TextSituation, action: str, report: Report) -> Attempt:
        """Returns the evidence on a step, with its report cut to length."""
        report = replace(report, detail=self._within_limit(report.detail))
        self.last_attempt = Attempt(index, situation, action, report, self.observation)
        return self.last_attempt

    def recorded(self, step: Step) -> Step:
        """Adds the prompts, and all that `rtp pretrain` needs to learn from the step."""
        step, attempt = replace(step, transcript=self.agent.transcript()), self.last_attempt
        if attempt is None or attempt.index != step.index:
            return step
        evidence = {
            "observation": attempt.situation.observation,
            "actions": list(attempt.situation.actions),
            "detail": attempt.report.detail,
            "after": attempt.after.text,
        }
        return replace(step, evidence=evidence)

    def stuck(self, why: str, trace: Sequence[Attempt]) -> TaskError:
        """Returns a `NO_PROGRESS` error that quotes the last failure."""
        failures = [attempt for attempt in trace if prompts.has_failed(attempt)]
        if failures and (detail := prompts.one_line(failures[-1].report.detail)):
            why += f"; '{failures[-1].action}' failed last: {detail:.200}"
        return super().stuck(why, trace)

    def _within_limit(self, text: str) -> str:
        limit = self.agent.settings.max_observation
        if len(text) > max(limit, self.cut_from):
            self.cut_from = len(text)
            message = "an observation of %d characters was cut to text.max_observation, %d"
            logging.getLogger(__name__).warning(message, len(text), limit)
        return shortened(text, limit)


@dataclass(frozen=True)
class TextAgent:
    """The loop's `Agent`, for an environment that returns `Observation`s and takes strings."""

    environment: Environment
    policy: Policy
    monitor: Monitor
    reflector: Reflector | None
    learner: Learner | None
    settings: TextSettings
    transcript: Callable[[], tuple[Exchange, ...]] = tuple
    """Returns the prompts and replies since it was last called."""
    retries: bool = False
    """Whether actions that failed may be tried again, unchanged, once no other is left."""
    goal_class: type[TextGoal] = TextGoal
    """What follows each task, and decides when it is over."""

    def goal(self, task: Task) -> TextGoal:
        """Returns the tracker for one task."""
        self.transcript()  # drops what an interrupted decision left behind
        return self.goal_class(task, self)


def shortened(text: str, limit: int) -> str:
    """Cuts the middle out of a longer text, since the news is usually at one of its ends."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]} [{len(text) - limit} characters cut] {text[-limit // 2 :]}"
