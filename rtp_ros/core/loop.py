"""Reflective Test-Time Planning: propose, score, act, judge, look back, learn."""

from __future__ import annotations

import time
import uuid
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from rtp_ros.core.actions import Action, Go, Grip, Pick, Place, Use, hoped_for, well_formed_actions
from rtp_ros.core.claims import Claim
from rtp_ros.core.conditions import Condition
from rtp_ros.core.errand import Errand
from rtp_ros.core.errors import ErrorCode, TaskError
from rtp_ros.core.outcomes import Cause, Outcome
from rtp_ros.core.protocols import Cancel, Learner, Monitor, Policy, Reader, Reflector, Robot
from rtp_ros.core.records import (
    Attempt,
    Candidate,
    Experience,
    Feedback,
    Knowledge,
    Lesson,
    Limits,
    Phase,
    Result,
    Situation,
    Step,
    Task,
    Verdict,
)
from rtp_ros.core.scene import Scene
from rtp_ros.core.settings import Planning
from rtp_ros.core.survey import Survey


@dataclass(frozen=True)
class Agent:
    """The loop's parts. Without a reflector it runs the first proposal."""

    robot: Robot
    reader: Reader | None
    policy: Policy
    monitor: Monitor
    reflector: Reflector | None = None
    learner: Learner | None = None
    rules: Callable[[], Sequence[Condition]] = tuple
    """The operator's, which the robot enforces. Knowing them saves a refused step."""
    limits: Callable[[], Limits] = Limits
    """As of the robot's last look."""
    picture: Callable[[], bytes] = bytes
    """Likewise, for models that see."""
    think_ahead: Callable[[Situation], None] = lambda situation: None
    """Is told, as a move begins, what will hold if it works. It must not block."""


class Episode:
    """One task, from instruction to result."""

    def __init__(
        self,
        agent: Agent,
        settings: Planning | Callable[[], Planning],
        cancel: Cancel | None = None,
        on_feedback: Callable[[Feedback], None] = lambda feedback: None,
    ) -> None:
        self.id = uuid.uuid4().hex[:12]
        self._agent, self._given = agent, settings
        self._cancel, self._on_feedback = cancel or Cancel(), on_feedback
        self._errand = Errand(Task(), None)
        self._trace: list[Attempt] = []
        self._verdicts: dict[int, Verdict] = {}
        self._retests: set[Claim] = set()
        self._step = Step(self.id, 0)

    def run(self, task: Task) -> Result:
        self._errand = Errand(task, self._agent.reader)
        try:
            self._errand.check_task()
            self._observe()
            self._pursue(task.max_steps or self._settings.max_steps)
        except TaskError as error:
            self._close_interrupted_step(error)
            return Result(False, error.code, str(error), self.id, tuple(self._errand.unmet))
        if task.dry_run:
            plan = f"{len(self._trace)} steps would meet the goal; nothing was moved"
            return Result(False, ErrorCode.DRY_RUN, plan, self.id)
        return Result(True, ErrorCode.NONE, "", self.id)

    @property
    def _settings(self) -> Planning:
        """A function's may change from one step to the next."""
        return self._given() if callable(self._given) else self._given

    @property
    def _scene(self) -> Scene:
        return self._errand.scene

    def _observe(self) -> None:
        self._enter(Phase.OBSERVING)
        self._errand.see(self._agent.robot.observe(self._cancel))

    def _left_to_do(self) -> int:
        if self._errand.is_outdated:
            self._enter(Phase.READING)
            self._errand.understand(self._agent.rules())
        return len(self._errand.unmet)

    def _pursue(self, max_steps: int) -> None:
        best, steps_since_progress = None, 0
        while left := self._left_to_do():
            standing = len(self._scene.unsearched), left
            steps_since_progress = 0 if not best or standing < best else steps_since_progress + 1
            best = min(best or standing, standing)
            if len(self._trace) == max_steps:
                raise TaskError(ErrorCode.STEP_LIMIT, f"the goal was not met in {max_steps} steps")
            # A full hand gets one more step, in which to put its load down.
            if steps_since_progress >= self._settings.patience + bool(self._scene.held):
                raise self._stuck(f"{steps_since_progress} steps did not help")

            situation, action = self._decide()
            attempt = self._act(situation, action)
            self._reflect(attempt, is_last=len(self._trace) + 1 == max_steps)

    def _decide(self) -> tuple[Situation, Action]:
        """Reflection in action: imagine several moves, and keep the best."""
        agent, settings = self._agent, self._settings
        known = agent.learner.adopt() if agent.learner else Knowledge()
        self._step = Step(self.id, len(self._trace), adapter_version=known.adapter_version)
        self._enter(Phase.DECIDING)
        started = time.perf_counter()
        lessons, rules = self._with_retests_fixed(known.lessons), tuple(agent.rules())
        situation = Situation(
            self._scene,
            self._errand.goal,
            self._working_memory(),
            lessons,
            rules,
            limits=agent.limits(),
            picture=agent.picture(),
        )
        candidates = self._imagine(situation, settings.candidates)
        everything = len(well_formed_actions(self._scene))
        if _all_below(candidates, max(settings.good_score, settings.min_score)):
            # Bad luck in sampling is no reason to make a poor move: hear every option first.
            candidates = self._imagine(situation, everything)
        if _all_below(candidates, settings.min_score) and known != Knowledge():
            # Nor is a lid that was there last week a reason to give up today.
            situation = replace(situation, last_resort=True)
            candidates = self._imagine(situation, everything)
        hopeless = _all_below(candidates, settings.min_score)
        if hopeless and (not self._scene.held or candidates[0].action in situation.failures):
            raise self._stuck("no action is expected to help")
        self._step = replace(
            self._step,
            candidates=tuple(candidates[: settings.candidates]),
            action=candidates[0].action,
            decide_s=time.perf_counter() - started,
        )
        return situation, candidates[0].action

    def _imagine(self, situation: Situation, count: int) -> list[Candidate]:
        seed = zlib.crc32(f"{self._settings.seed} {len(self._trace)}".encode())
        return imagine(self._agent.policy, self._agent.reflector, situation, count, seed)

    def _act(self, situation: Situation, action: Action) -> Attempt:
        self._enter(Phase.EXECUTING)
        agent, hoped = self._agent, hoped_for(action, situation.scene)
        agent.think_ahead(replace(situation, scene=hoped, picture=b""))
        report = agent.robot.execute(action, situation.scene, self._cancel)
        self._observe()
        return Attempt(len(self._trace), situation, action, report, self._scene, agent.picture())

    def _reflect(self, attempt: Attempt, is_last: bool) -> None:
        """Reflection on action: judge this step, judge earlier ones again, and train."""
        self._enter(Phase.JUDGING)
        verdict = self._agent.monitor.judge(attempt)
        unseen = replace(attempt.situation, picture=b"")
        self._trace.append(replace(attempt, situation=unseen, picture=b""))
        self._verdicts[attempt.index] = verdict
        self._step = replace(self._step, verdict=verdict)

        if self._time_to_look_back(verdict, is_last):
            reviewed = self._agent.monitor.review(self._trace)
            changed = tuple(new for new in reviewed if new != self._verdicts[new.step])
            self._verdicts.update({new.step: new for new in changed})
            self._step = replace(self._step, hindsight=changed)

        if self._agent.learner:
            self._enter(Phase.LEARNING)
            news = sorted({attempt.index, *(new.step for new in self._step.hindsight)})
            update = self._agent.learner.learn([self._experience(index) for index in news])
            self._step = replace(self._step, update=update)
        self._finish_step()

    def _time_to_look_back(self, verdict: Verdict, is_last: bool) -> bool:
        every = self._settings.hindsight_every
        done = is_last or not self._errand.unmet
        milestone = done or verdict.outcome != Outcome.SUCCEEDED
        return every > 0 and (milestone or len(self._trace) % every == 0)

    def _experience(self, index: int) -> Experience:
        attempt = self._trace[index]
        return Experience(self.id, attempt.situation, attempt.action, self._verdicts[index])

    def _working_memory(self) -> tuple[Action, ...]:
        if not self._settings.working_memory:
            return ()
        tidied = [
            a.index for a in self._trace if isinstance(a.action, Place | Use) and not a.after.held
        ]

        def still_holds(verdict: Verdict) -> bool:
            """What was in the way of a pick may since have been put elsewhere."""
            picking = isinstance(self._trace[verdict.step].action, Pick)
            outdated = picking and verdict.step < max(tidied, default=0)
            return not (verdict.cause == Cause.OBSTRUCTED and outdated)

        failed = (v for v in self._verdicts.values() if v.feasibility == 0 and still_holds(v))
        return tuple(a for v in failed for a in (self._trace[v.step].action, *v.implicated))

    def _with_retests_fixed(self, lessons: Sequence[Lesson]) -> tuple[Lesson, ...]:
        """A retest that falls due in this episode waits for the next."""
        if not self._trace:
            self._retests = {lesson.claim for lesson in lessons if lesson.retest}
        return tuple(replace(x, retest=x.retest and x.claim in self._retests) for x in lessons)

    def _stuck(self, why: str) -> TaskError:
        survey = Survey(Situation(self._scene, self._errand.goal, limits=self._agent.limits()))
        refused = {
            f"'{attempt.action}' was refused: {attempt.report.detail}": None
            for attempt in self._trace
            if attempt.report.outcome == Outcome.REFUSED
            and not isinstance(action := attempt.action, Go)
            and any(action.subject in condition.choices for condition in self._errand.unmet)
        }
        shut = {
            attempt.report.detail: None
            for attempt in self._trace
            if isinstance(attempt.action, Go) and attempt.report.outcome == Outcome.FAILED
        }
        reasons = [why, *survey.hindrances(), *refused, *shut]
        return TaskError(ErrorCode.NO_PROGRESS, "; ".join(reasons))

    def _close_interrupted_step(self, error: TaskError) -> None:
        """Reports the step that a fault or a cancel cut short. It reaches no learner."""
        if self._step.action is not None:
            fault = Verdict(self._step.index, Outcome.FAULT, Cause.NONE, str(error), 0.0)
            self._step = replace(self._step, verdict=self._step.verdict or fault)
            self._finish_step()

    def _finish_step(self) -> None:
        self._on_feedback(Feedback(Phase.STEP_DONE, self.id, self._errand.goal, self._step))
        self._step = Step(self.id, len(self._trace))

    def _enter(self, phase: Phase) -> None:
        self._cancel.check()
        self._on_feedback(Feedback(phase, self.id, self._errand.goal, self._step))


def imagine(
    policy: Policy, reflector: Reflector | None, situation: Situation, count: int, seed: int
) -> list[Candidate]:
    """Proposals, the best first."""
    actions = policy.propose(situation, count, seed)
    if reflector is None:
        return [Candidate(action) for action in actions]
    # How hard the best pick grips should never be left to the draw. One batch scores all.
    grips = (Pick(a.subject, grip) for a in actions if isinstance(a, Pick) for grip in Grip)
    scored = _best_first(reflector.score(situation, list(dict.fromkeys([*actions, *grips]))))
    best = next((c.action for c in scored if c.action in actions), None)
    regrips = [Pick(best.subject, grip) for grip in Grip] if isinstance(best, Pick) else []
    return [candidate for candidate in scored if candidate.action in (*actions, *regrips)]


def _best_first(candidates: Sequence[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: -(candidate.score or 0))


def _all_below(candidates: list[Candidate], score: float) -> bool:
    return all(c.score is not None and c.score < score for c in candidates)
