"""The external reflector's verdicts, whatever its model says."""

from dataclasses import replace

import pytest
from text_builders import DOORS, attempt

from rtp_ros.domains.text.monitor import TextMonitor
from rtp_ros.domains.text.records import Opinion
from rtp_ros.loop.outcomes import Outcome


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
