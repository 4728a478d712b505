"""The loop, with fakes for its parts."""

import pytest
from builders import DONE, SCENE, SLIPPED, after

from rtp_ros.domains.tabletop.agent import Agent
from rtp_ros.domains.tabletop.monitor import PlainMonitor
from rtp_ros.domains.tabletop.skills.registry import well_formed_actions
from rtp_ros.domains.tabletop.state.hypotheses import Hypothesis
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.episode import Episode
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.loop.records import Candidate, Knowledge, Lesson, Phase, Task
from rtp_ros.loop.settings import Planning
from rtp_ros.support.errors import ErrorCode, TaskError

STOW_RED = {"pick red box normally": 90, "pick red box firmly": 80}
STOW_RED |= {"place red box in small compartment": 90}


class Fakes:
    """Scores by a table, and gives nothing for what is in the working memory."""

    def __init__(self, scores, reports=None):
        self.scene, self.scores, self.reports = SCENE, scores, reports or {}
        self.executed, self.learned, self.steps = [], [], []
        self.lessons, self.situations = (), []

    def observe(self, cancel):
        return self.scene

    def execute(self, action, scene, cancel):
        self.executed.append(str(action))
        report = self.reports.get(str(action), DONE)
        if isinstance(report, Exception):
            raise report
        self.scene = after(scene, action) if report == DONE else scene
        return report

    def read(self, instruction, scene):
        raise TaskError(ErrorCode.NOT_UNDERSTOOD, "what?")

    def propose(self, situation, count, seed):
        return well_formed_actions(situation.scene)[:count]

    def score(self, situation, actions):
        self.situations.append(situation)
        return [
            Candidate(a, 0 if a in situation.failures else self.scores.get(str(a), 0))
            for a in actions
        ]

    def begin_episode(self):
        pass

    def adopt(self):
        return Knowledge(len(self.learned), self.lessons)

    def learn(self, experiences):
        self.learned.append(experiences)

    def run(self, task=None, cancel_in=None, **settings):
        cancel = Cancel()

        def on_feedback(feedback):
            if feedback.phase == Phase.STEP_DONE:
                self.steps.append(feedback.step)
            if feedback.phase == cancel_in:
                cancel.request()

        agent = Agent(self, self, self, PlainMonitor(), self, self)
        episode = Episode(agent, Planning(**{"candidates": 6, **settings}), cancel, on_feedback)
        return episode.run(task or Task(conditions=("red box in cupboard",)))


def test_the_best_candidate_runs_and_a_failure_is_not_repeated():
    fakes = Fakes(STOW_RED, {"pick red box normally": SLIPPED})
    assert fakes.run().success
    assert fakes.executed == list(STOW_RED)
    assert [step.adapter_version for step in fakes.steps] == [0, 1, 2]


def test_every_option_is_heard_before_giving_up():
    assert Fakes(STOW_RED).run(candidates=1).success
    fakes = Fakes({})
    result = fakes.run()
    assert (result.error_code, fakes.executed) == (ErrorCode.NO_PROGRESS, [])
    assert [str(condition) for condition in result.unmet_conditions] == ["red box in cupboard"]


def test_the_grip_is_not_left_to_the_draw():
    fakes = Fakes(STOW_RED | {"pick blue cylinder gently": 50, "pick blue cylinder firmly": 95})
    fakes.run(Task(conditions=("red box in small",), max_steps=1), candidates=1)
    assert fakes.executed == ["pick blue cylinder firmly"]


def test_what_was_learned_is_set_aside_before_giving_up():
    fakes = Fakes({})
    fakes.lessons = (Lesson(Hypothesis.parse("boxes slip when picked"), ""),)
    assert fakes.run().error_code == ErrorCode.NO_PROGRESS
    assert (fakes.situations[0].last_resort, fakes.situations[-1].last_resort) == (False, True)


def test_a_retest_that_falls_due_in_an_episode_waits_for_the_next():
    fakes = Fakes(STOW_RED)
    due = Lesson(Hypothesis.parse("boxes slip when picked"), "", retest=True)
    fakes.learn = lambda _: setattr(fakes, "lessons", (due,))
    assert fakes.run().success
    assert [lesson.retest for lesson in fakes.situations[-1].lessons] == [False]
    fakes.scene = SCENE
    assert fakes.run().success
    assert fakes.situations[-1].lessons == (due,)


def test_going_round_in_circles_ends():
    circle = {"pick red box normally": 90, "place red box on table": 90}
    assert Fakes(circle).run().error_code == ErrorCode.NO_PROGRESS
    fakes = Fakes(circle)
    result = fakes.run(Task(conditions=("red box in small",), max_steps=3))
    assert (result.error_code, len(fakes.executed)) == (ErrorCode.STEP_LIMIT, 3)


@pytest.mark.parametrize(("working_memory", "steps"), [(True, 2), (False, 15)])
def test_a_load_that_cannot_be_put_down_ends_the_goal(working_memory, steps):
    places = well_formed_actions(SCENE.moved("red box", "hand"))
    fakes = Fakes(STOW_RED, {str(place): SLIPPED for place in places})
    assert fakes.run(working_memory=working_memory).error_code == ErrorCode.NO_PROGRESS
    assert len(fakes.executed) == steps


@pytest.mark.parametrize(("every", "causes"), [(2, [Cause.BLOCKED_OTHER]), (0, [])])
def test_hindsight_reaches_the_learner(every, causes):
    fakes = Fakes({"pick red box normally": 90, "place red box in wide compartment": 90})
    goal = ("red box in cupboard", "blue cylinder in cupboard")
    fakes.run(Task(conditions=goal, max_steps=2), hindsight_every=every)
    assert [e.verdict.cause for e in fakes.learned[-1] if e.verdict.went_wrong] == causes


def test_a_fault_is_reported_and_never_learned_from():
    fakes = Fakes(STOW_RED, {"pick red box normally": TaskError(ErrorCode.HARDWARE_FAULT, "dead")})
    assert fakes.run().error_code == ErrorCode.HARDWARE_FAULT
    assert [step.verdict.outcome for step in fakes.steps] == [Outcome.FAULT]
    assert fakes.learned == []


@pytest.mark.parametrize("phase", list(Phase))
def test_a_cancel_in_any_phase_starts_no_further_move(phase):
    fakes = Fakes(STOW_RED)
    assert fakes.run(cancel_in=phase).error_code == ErrorCode.CANCELLED
    assert len(fakes.executed) == (phase >= Phase.EXECUTING)


@pytest.mark.parametrize(
    ("task", "code"),
    [
        (Task(" "), ErrorCode.INVALID_GOAL),
        (Task("sing"), ErrorCode.NOT_UNDERSTOOD),
        (Task(conditions=("mug in small",)), ErrorCode.NOT_GROUNDED),
    ],
)
def test_a_bad_task_moves_nothing(task, code):
    fakes = Fakes(STOW_RED)
    assert (fakes.run(task).error_code, fakes.executed) == (code, [])
