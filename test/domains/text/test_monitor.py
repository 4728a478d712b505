"""The external reflector's verdicts, whatever its model says."""

from dataclasses import replace

import pytest
from text_builders import DOORS, attempt

from rtp_ros.domains.text.monitor import TextMonitor
from rtp_ros.domains.text.prompts import REWARDED
from rtp_ros.domains.text.records import Observation, Opinion
from rtp_ros.loop.outcomes import Outcome
from rtp_ros.loop.records import Report


class Says:
    def __init__(self, score):
        self.score, self.questions = score, []

    def opinions(self, role, questions, earlier):
        self.questions += questions
        return [Opinion(self.score, "Splendid.")] * len(questions)


def judged(*outcomes, score):
    steps = [attempt(DOORS[at % 3], outcome, index=at) for at, outcome in enumerate(outcomes)]
    return [replace(step, verdict=TextMonitor(Says(score), 5).judge(step)) for step in steps]


@pytest.mark.parametrize("outcome", [Outcome.FAILED, Outcome.REFUSED])
def test_a_failure_is_never_judged_good_at_once_or_with_hindsight(outcome):
    trace = judged(outcome, Outcome.SUCCEEDED, score=100)
    failure, success = (step.verdict for step in trace)
    assert (failure.score < 50, failure.went_wrong, failure.outcome) == (True, True, outcome)
    assert (failure.critique != "Splendid.", success.score) == (True, 100)
    assert TextMonitor(Says(100), 5).review(trace) == []


def test_no_model_is_asked_about_a_fault():
    verdict = TextMonitor(judge := Says(0), 5).judge(attempt("wait", Outcome.FAULT))
    assert (verdict.outcome, verdict.went_wrong, judge.questions) == (Outcome.FAULT, False, [])


def test_hindsight_revises_the_window_only_where_it_differs():
    trace = judged(*[Outcome.SUCCEEDED] * 4, Outcome.FAILED, score=90)
    assert [(v.step, v.score) for v in TextMonitor(Says(5), 3).review(trace)] == [(2, 5), (3, 5)]
    assert TextMonitor(Says(89), 3).review(trace) == []


def test_hindsight_praises_only_the_step_before_a_gain():
    trace = judged(*[Outcome.SUCCEEDED] * 3, score=50)
    assert TextMonitor(Says(99), 5).review(trace) == []
    trace[-1] = replace(trace[-1], report=Report(Outcome.SUCCEEDED, detail=REWARDED))
    assert [(v.step, v.score) for v in TextMonitor(Says(99), 5).review(trace)] == [(1, 99)]
    assert [(v.step, v.score) for v in TextMonitor(Says(50), 5).review(trace)] == [(1, 85)]


def test_a_failure_that_ends_the_episode_is_blamed_on_the_steps_that_earned_nothing():
    trace = judged(Outcome.SUCCEEDED, Outcome.SUCCEEDED, Outcome.FAILED, score=90)
    trace[0] = replace(trace[0], report=Report(Outcome.SUCCEEDED, detail=REWARDED))
    assert TextMonitor(Says(90), 5).review(trace) == []
    trace[-1] = replace(trace[-1], after=Observation("It fell.", ended=True))
    assert [(v.step, v.score) for v in TextMonitor(Says(90), 5).review(trace)] == [(1, 15)]
