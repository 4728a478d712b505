from dataclasses import replace

import pytest
from builders import SCENE, SLIPPED, play

from rtp_ros.domains.tabletop.monitor import PlainMonitor
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.loop.records import Report

judge, review = PlainMonitor().judge, PlainMonitor().review


def test_the_camera_overrules_an_executor_that_reports_success():
    place = play("pick red box normally", "place red box in small compartment")[1]
    assert judge(place).outcome == Outcome.SUCCEEDED
    verdict = judge(replace(place, after=SCENE.moved("red box", "elsewhere")))
    assert (verdict.outcome, verdict.cause) == (Outcome.FAILED, Cause.MISPLACED)


def test_a_slip_speaks_against_gentler_grips_and_a_break_against_firmer_ones():
    (slip,) = play(("pick red box normally", SLIPPED))
    assert [str(action) for action in judge(slip).implicated] == ["pick red box gently"]
    broken = replace(SCENE, objects=(replace(SCENE.objects[0], broken=True), SCENE.objects[1]))
    verdict = judge(replace(slip, after=broken))
    assert (verdict.cause, verdict.safety) == (Cause.BROKE, 0)
    assert [str(action) for action in verdict.implicated] == ["pick red box firmly"]


def test_faults_and_unclear_evidence_are_no_lessons():
    (fault,) = play(("pick red box normally", Report(Outcome.FAULT)))
    vanished = replace(play("pick red box normally")[0], after=replace(SCENE, objects=()))
    assert [judge(a).outcome for a in (fault, vanished)] == [Outcome.FAULT, Outcome.UNKNOWN]
    assert not any(judge(attempt).outcome.is_lesson for attempt in (fault, vanished))


@pytest.mark.parametrize(("place", "cause"), [("wide", Cause.BLOCKED_OTHER), ("small", Cause.NONE)])
def test_hindsight_blames_taking_the_only_place_of_another(place, cause):
    trace = play("pick red box normally", f"place red box in {place} compartment")
    assert judge(trace[1]).score == 90
    assert review(trace)[1].cause == cause
    assert review(trace)[1].went_wrong == bool(cause)


def test_hindsight_blames_the_grip_for_a_later_drop():
    dropped = Report(Outcome.FAILED, Cause.DROPPED, "it fell")
    trace = play("pick red box gently", ("place red box in small compartment", dropped))
    assert judge(trace[0]).feasibility == 1
    assert review(trace)[0].feasibility == 0


def test_hindsight_blames_the_grip_and_clears_the_place_when_a_thing_comes_apart():
    pick, place = play("pick red box normally", "place red box in small compartment")
    red, blue = place.after.objects
    place = replace(place, after=replace(SCENE, objects=(replace(red, broken=True), blue)))
    assert (judge(pick).went_wrong, judge(place).went_wrong) == (False, True)
    grip, placing = review([pick, place])
    assert (grip.cause, grip.safety, placing.went_wrong) == (Cause.BROKE, 0, False)
    assert [str(action) for action in grip.implicated] == ["pick red box firmly"]


def test_hindsight_credits_what_led_to_the_goal_but_not_a_detour():
    trace = play(
        "pick red box normally",
        "place red box on table",
        "pick red box normally",
        "place red box in small compartment",
        "pick blue cylinder normally",
        "place blue cylinder in wide compartment",
    )
    verdicts = review(trace)
    assert verdicts[0].cause == Cause.WASTED
    assert [verdict.score for verdict in verdicts[2:]] == [100] * 4
