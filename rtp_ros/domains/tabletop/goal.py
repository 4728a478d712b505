"""How the table-top domain builds each decision, and when it gives up."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from rtp_ros.domains.tabletop import working_memory
from rtp_ros.domains.tabletop.dead_ends import hindrances, losses, needless
from rtp_ros.domains.tabletop.doubts import with_doubts
from rtp_ros.domains.tabletop.goal_tracker import GoalTracker
from rtp_ros.domains.tabletop.obedience import obedient
from rtp_ros.domains.tabletop.skills.declared import Call
from rtp_ros.domains.tabletop.skills.open_close import SlideDrawer
from rtp_ros.domains.tabletop.skills.registry import variants_of, verb_of, well_formed_actions
from rtp_ros.domains.tabletop.skills.relating import holds
from rtp_ros.domains.tabletop.state.actions import Action, Relate, subject_of
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.feature_extractor import FeatureExtractor
from rtp_ros.domains.tabletop.state.hypotheses import Hypothesis
from rtp_ros.domains.tabletop.state.records import Limits, Situation
from rtp_ros.domains.tabletop.state.scene import Scene
from rtp_ros.loop.goal import Goal, Imagine
from rtp_ros.loop.outcomes import Outcome
from rtp_ros.loop.records import Attempt, Candidate, Knowledge, Report, Result
from rtp_ros.loop.settings import Planning
from rtp_ros.support.errors import ErrorCode, TaskError


class TabletopGoal(Goal):
    """A task that is read as conditions on a scene."""

    def __init__(
        self,
        tracker: GoalTracker,
        rules: Callable[[], Sequence[Condition]],
        limits: Callable[[], Limits],
        picture: Callable[[], bytes],
        think_ahead: Callable[[Situation], None],
    ) -> None:
        self._tracker, self._rules, self._limits = tracker, rules, limits
        self._picture, self._think_ahead = picture, think_ahead
        self._standings: list[tuple[int, int]] = []
        self._retests: set[Hypothesis] = set()
        self._has_learned = False

    def check_task(self) -> None:
        """Raises a `TaskError` if the task can be refused before any look."""
        self._tracker.check_task()

    def see(self, observation: Scene) -> None:
        """Passes a new scene to the tracker."""
        self._tracker.see(observation)
        self.observation = self._tracker.as_seen

    @property
    def needs_reading(self) -> bool:
        """Whether the task is yet to be read, or a search has shown more to read it by."""
        return self._tracker.is_outdated

    def read(self) -> None:
        """Reads the task into conditions, under the operator's rules, or raises a `TaskError`."""
        try:
            self._tracker.understand(self._rules())
        finally:
            self.conditions, self.observation = self._tracker.goal, self._tracker.as_seen

    @property
    def is_met(self) -> bool:
        """Whether every condition holds."""
        return not self.unmet

    @property
    def unmet(self) -> list[Condition]:
        """The conditions that do not hold."""
        return self._tracker.unmet

    def idle_steps(self, trace: Sequence[Attempt]) -> int:
        """Returns the number of steps since a room was last searched or a condition met."""
        standings, scene = self._standings, self._tracker.scene
        standings.append((len(scene.unsearched), len(self.unmet)))
        since_best = len(standings) - 1 - standings.index(min(standings))
        # A full hand gets one more step, in which to put its load down.
        return since_best - bool(scene.held)

    def situation(
        self, trace: Sequence[Attempt], known: Knowledge, settings: Planning
    ) -> Situation:
        """Returns what the next decision rests on: scene, goal, failures, lessons and rules."""
        self._has_learned = known != Knowledge()
        if not trace:  # a retest that falls due during this episode waits for the next episode
            self._retests = {lesson.claim for lesson in known.lessons if lesson.retest}
        situation = Situation(
            self._tracker.scene,
            self.conditions,
            working_memory.failures(trace) if settings.working_memory else (),
            tuple(replace(x, retest=x.retest and x.claim in self._retests) for x in known.lessons),
            tuple(self._rules()),
            limits=self._limits(),
            picture=self._picture(),
        )
        return _retesting(_sparing_places(situation), working_memory.outdated(trace))

    def deliberate(
        self, situation: Situation, imagine: Imagine, trace: Sequence[Attempt], settings: Planning
    ) -> tuple[Situation, list[Candidate]]:
        """Returns scored candidates, trying every action if the sampled ones all score low.

        An empty list means that the goal is given up.
        """
        imagine = _without_the_needless(imagine, trace)
        candidates = imagine(situation, settings.candidates)
        everything = len(well_formed_actions(situation.scene, situation.goal))
        if _all_below(candidates, max(settings.good_score, settings.min_score)):
            # The sample may just have been unlucky, so every action is scored.
            candidates = imagine(situation, everything)
        if _all_below(candidates, settings.min_score) and self._has_learned:
            # Before giving up, score again without what was learned: it may be out of date.
            situation = replace(situation, last_resort=True)
            candidates = imagine(situation, everything)
        if candidates and _all_below(candidates, settings.min_score):
            # The only action allowed before giving up is one that empties the hand, so calls of
            # declared skills are dropped.
            candidates = [c for c in candidates if not isinstance(c.action, Call)]
            is_untried = candidates and candidates[0].action not in situation.failures
            puts_down = situation.scene.held and is_untried
            return situation, candidates if puts_down else []
        return situation, candidates

    def variants(self, action: Action) -> Sequence[Action]:
        """Returns the variants that the action's verb wants scored together."""
        return variants_of(action)

    def anticipate(self, situation: Situation, action: Action) -> None:
        """Lets the models start on the situation that will hold if the action works."""
        scene = verb_of(action).expected(action, situation.scene).continuing(situation.scene)
        self._think_ahead(replace(situation, scene=scene, picture=b""))

    def attempt(self, index: int, situation: Situation, action: Action, report: Report) -> Attempt:
        """Records an action's report, and returns the attempt with the scene after it."""
        self._tracker.hear(action, report)
        self.conditions, self.observation = self._tracker.goal, self._tracker.as_seen
        return Attempt(index, situation, action, report, self._tracker.scene, self._picture())

    def remembered(self, attempt: Attempt) -> Attempt:
        """Returns the attempt without its pictures."""
        return replace(attempt, situation=replace(attempt.situation, picture=b""), picture=b"")

    def concluded(self, result: Result) -> Result:
        """Returns the result with perception's doubts about it."""
        return with_doubts(result, self.conditions, self._tracker.scene)

    def stuck(self, why: str, trace: Sequence[Attempt]) -> TaskError:
        """Returns a `NO_PROGRESS` error that lists every known reason why the goal is not met."""
        now = Situation(self._tracker.scene, self.conditions, limits=self._limits())
        refused = {
            f"'{attempt.action}' was refused: {attempt.report.detail}": None
            for attempt in trace
            if attempt.report.outcome == Outcome.REFUSED
            and (
                isinstance(attempt.action, SlideDrawer)
                or any(subject_of(attempt.action) in condition.choices for condition in self.unmet)
            )
        }
        # No object's features can tell why a trip failed, or any other step that handles none.
        failed = {
            attempt.report.detail: None
            for attempt in trace
            if not subject_of(attempt.action) and attempt.report.outcome == Outcome.FAILED
        }
        # The features cannot tell why a thing did not stay on or beside another, either.
        failed |= {
            f"'{attempt.action}' failed: {attempt.verdict.critique.removesuffix('.')}": None
            for attempt in trace
            if isinstance(attempt.action, Relate)
            and attempt.verdict
            and attempt.verdict.outcome == Outcome.FAILED
            and not holds(attempt.action, now.scene)
        }
        reasons = [*losses(now.goal, now.scene), why, *hindrances(now), *refused, *failed]
        return TaskError(
            ErrorCode.NO_PROGRESS, "; ".join(filter(None, (self._tracker.not_found, *reasons)))
        )


def _without_the_needless(imagine: Imagine, trace: Sequence[Attempt]) -> Imagine:
    def imagined(situation: Situation, count: int) -> list[Candidate]:
        is_needless = needless(situation, trace)
        candidates = obedient(imagine(situation, count), situation)
        return [c for c in candidates if not is_needless(c.action)]

    return imagined


def _sparing_places(situation: Situation) -> Situation:
    """Calls off the retest of a place that was hit, unless a thing has nowhere else to go."""
    if not any(x.retest and x.claim.cause.is_harmful for x in situation.lessons):
        return situation
    lessons = (
        replace(x, retest=x.retest and not x.claim.cause.is_harmful) for x in situation.lessons
    )
    careful = replace(situation, lessons=tuple(lessons))
    held, free_places = situation.scene.held, FeatureExtractor(careful).free_places
    hopeful = FeatureExtractor(situation)
    names = [held.name] if held else hopeful.waiting
    stranded = not any(free_places[name] for name in names)
    return situation if stranded and any(hopeful.free_places[name] for name in names) else careful


def _retesting(situation: Situation, outdated: Sequence[Attempt]) -> Situation:
    """Returns the situation with a retest of each lesson that predicts an outdated failure."""
    doubted = {
        lesson.claim
        for attempt in outdated
        if (item := attempt.situation.scene.find(subject_of(attempt.action)))
        for lesson in FeatureExtractor(situation).lessons_on(item, attempt.action)
        if attempt.verdict and lesson.claim.cause == attempt.verdict.cause
    }
    lessons = (replace(x, retest=True) if x.claim in doubted else x for x in situation.lessons)
    return replace(situation, lessons=tuple(lessons))


def _all_below(candidates: list[Candidate], score: float) -> bool:
    return all(c.score is not None and c.score < score for c in candidates)
