"""Reflective Test-Time Planning: propose, score, act, judge, look back, learn."""

from __future__ import annotations

import time
import uuid
import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.loop.protocols import Agent, Policy, Reflector
from rtp_ros.loop.records import (
    Attempt,
    Candidate,
    Experience,
    Feedback,
    Knowledge,
    Phase,
    Result,
    Step,
    Task,
    Verdict,
)
from rtp_ros.loop.settings import Planning
from rtp_ros.support.errors import ErrorCode, TaskError


class Episode:
    """One task, from instruction to result."""

    def __init__(
        self,
        agent: Agent,
        settings: Planning | Callable[[], Planning],
        cancel: Cancel | None = None,
        on_feedback: Callable[[Feedback], None] = lambda feedback: None,
    ) -> None:
        """Prepares an episode, with a new id.

        Settings that are given as a function may change from one step to the next.
        """
        self.id = uuid.uuid4().hex[:12]
        self._agent, self._given = agent, settings
        self._cancel, self._on_feedback = cancel or Cancel(), on_feedback
        self._trace: list[Attempt] = []
        self._step = Step(self.id, 0)

    def run(self, task: Task) -> Result:
        """Takes steps until the goal is met, or something ends the episode."""
        self._goal = self._agent.goal(task)
        return self._goal.concluded(self._result(task))

    def _result(self, task: Task) -> Result:
        try:
            self._goal.check_task()
            self._observe()
            if self._agent.learner:
                self._agent.learner.begin_episode()
            self._pursue(task.max_steps or self._settings.max_steps)
        except TaskError as error:
            self._close_interrupted_step(error)
            return Result(False, error.code, str(error), self.id, tuple(self._goal.unmet))
        if task.dry_run:
            plan = f"{len(self._trace)} steps would meet the goal; nothing was moved"
            return Result(False, ErrorCode.DRY_RUN, plan, self.id)
        return Result(True, ErrorCode.NONE, "", self.id)

    @property
    def _settings(self) -> Planning:
        return self._given() if callable(self._given) else self._given

    def _observe(self) -> None:
        self._enter(Phase.OBSERVING)
        self._goal.see(self._agent.environment.observe(self._cancel))

    def _is_done(self) -> bool:
        if self._goal.needs_reading:
            self._enter(Phase.READING)
            self._goal.read()
        return self._goal.is_met

    def _pursue(self, max_steps: int) -> None:
        while not self._is_done():
            if len(self._trace) == max_steps:
                raise TaskError(ErrorCode.STEP_LIMIT, f"the goal was not met in {max_steps} steps")
            if (idle := self._goal.idle_steps(self._trace)) >= self._settings.patience:
                raise self._goal.stuck(f"{idle} steps did not help", self._trace)
            situation, action = self._decide()
            attempt = self._act(situation, action)
            self._reflect(attempt, is_last=len(self._trace) + 1 == max_steps)

    def _decide(self) -> tuple[Any, Any]:
        """Reflection in action: imagine several moves, and keep the best."""
        learner, settings = self._agent.learner, self._settings
        known = learner.adopt() if learner else Knowledge()
        self._step = Step(self.id, len(self._trace), adapter_version=known.adapter_version)
        self._enter(Phase.DECIDING)
        started = time.perf_counter()
        situation = self._goal.situation(self._trace, known, settings)
        situation, ranked = self._goal.deliberate(situation, self._imagine, self._trace, settings)
        if not ranked:
            raise self._goal.stuck("no action is expected to help", self._trace)
        self._step = replace(
            self._step,
            candidates=tuple(ranked[: settings.candidates]),
            action=ranked[0].action,
            decide_s=time.perf_counter() - started,
        )
        return situation, ranked[0].action

    def _imagine(self, situation: Any, count: int) -> list[Candidate]:
        agent, seed = self._agent, zlib.crc32(f"{self._settings.seed} {len(self._trace)}".encode())
        return imagine(agent.policy, agent.reflector, situation, count, seed, self._goal.variants)

    def _act(self, situation: Any, action: Any) -> Attempt:
        self._enter(Phase.EXECUTING)
        self._goal.anticipate(situation, action)
        report = self._agent.environment.execute(action, self._goal.observation, self._cancel)
        self._observe()
        return self._goal.attempt(len(self._trace), situation, action, report)

    def _reflect(self, attempt: Attempt, is_last: bool) -> None:
        """Reflection on action: judge this step, judge earlier ones again, and train."""
        self._enter(Phase.JUDGING)
        trace, verdict = self._trace, self._agent.monitor.judge(attempt)
        trace.append(replace(self._goal.remembered(attempt), verdict=verdict))
        self._step = replace(self._step, verdict=verdict)

        if self._time_to_look_back(verdict, is_last):
            reviewed = self._agent.monitor.review(trace)
            changed = tuple(new for new in reviewed if new != trace[new.step].verdict)
            for new in changed:
                trace[new.step] = replace(trace[new.step], verdict=new)
            self._step = replace(self._step, hindsight=changed)

        if self._agent.learner:
            self._enter(Phase.LEARNING)
            newest = {new.step: new for new in (verdict, *self._step.hindsight)}
            news = [
                Experience(self.id, trace[at].situation, trace[at].action, newest[at])
                for at in sorted(newest)
            ]
            self._step = replace(self._step, update=self._agent.learner.learn(news))
        self._finish_step()

    def _time_to_look_back(self, verdict: Verdict, is_last: bool) -> bool:
        every = self._settings.hindsight_every
        milestone = is_last or self._goal.is_over or verdict.outcome != Outcome.SUCCEEDED
        return every > 0 and (milestone or len(self._trace) % every == 0)

    def _close_interrupted_step(self, error: TaskError) -> None:
        """Reports the step that a fault or a cancel cut short. It reaches no learner."""
        if self._step.action is not None:
            fault: Verdict = Verdict(self._step.index, Outcome.FAULT, Cause.NONE, str(error), 0.0)
            self._step = replace(self._step, verdict=self._step.verdict or fault)
            self._finish_step()

    def _finish_step(self) -> None:
        step = self._goal.recorded(self._step)
        self._on_feedback(Feedback(Phase.STEP_DONE, self.id, self._goal.conditions, step))
        self._step = Step(self.id, len(self._trace))

    def _enter(self, phase: Phase) -> None:
        self._cancel.check()
        self._on_feedback(Feedback(phase, self.id, self._goal.conditions, self._step))


def imagine(
    policy: Policy,
    reflector: Reflector | None,
    situation: Any,
    count: int,
    seed: int,
    variants: Callable[[Any], Sequence[Any]] = lambda action: (),
) -> list[Candidate]:
    """Returns the proposals, and the variants of the best one, in order of their scores."""
    actions = policy.propose(situation, count, seed)
    if reflector is None or not actions:
        return [Candidate(action) for action in actions]
    every = dict.fromkeys([*actions, *(one for action in actions for one in variants(action))])
    scored = sorted(reflector.score(situation, list(every)), key=lambda c: -(c.score or 0))
    best = next((c.action for c in scored if c.action in actions), None)
    return [c for c in scored if c.action in actions or c.action in variants(best)]
