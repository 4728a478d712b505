"""Blame that reaches back through a long trace."""

import pytest
from builders import HOME, goal_of, play_at_home

from rtp_ros.bench import hindsight
from rtp_ros.domains.tabletop.monitor import PlainMonitor
from rtp_ros.loop.outcomes import Cause
from rtp_ros.sim.traps import KINDS

TO_STUDY, BACK = "go to study from hall", "go to hall from study"
FETCH_TEA = (
    "go to kitchen from hall",
    "pick tea normally",
    "go to hall from kitchen",
    "place tea on hall table",
)


def causes(goal, *moves):
    verdicts = PlainMonitor().review(play_at_home(HOME, goal_of(*goal), *moves))
    return {verdict.step: verdict.cause for verdict in verdicts if verdict.went_wrong}


@pytest.mark.parametrize("kind", KINDS)
def test_a_cause_twenty_steps_back_gets_the_lowest_score_and_a_short_critique(kind):
    case = hindsight.draw_case(kind, 1000)
    assert case.effect - case.cause >= 20
    assert hindsight.blamed(case)["hindsight"]
    verdicts = PlainMonitor().review(case.trace)
    assert verdicts[case.cause].cause == kind
    assert max(len(verdict.critique) for verdict in verdicts) < 160
    assert not PlainMonitor().review(case.trace[: case.effect])[case.cause].went_wrong


@pytest.mark.parametrize(
    ("method", "avoids"),
    [("full", True), pytest.param("no-hindsight", False, marks=pytest.mark.slow)],
)
@pytest.mark.long
def test_the_next_episode_avoids_what_hindsight_blamed(config, method, avoids):
    trap = hindsight.draw_case(Cause.BLOCKED_OTHER, 1000).trap
    assert hindsight.is_avoided(trap, config, method, 1000) == avoids


def test_a_look_into_a_room_is_wasted_only_if_the_goal_did_not_need_it():
    assert causes(["tea on hall table"], TO_STUDY, BACK, *FETCH_TEA) == {0: Cause.WASTED}
    assert not causes(["milk else tea on hall table"], TO_STUDY, BACK, *FETCH_TEA)
    assert not causes(["tea on hall table", "jam in crate"], TO_STUDY, BACK, *FETCH_TEA)


def test_a_placing_out_of_turn_is_blamed_and_setting_it_right_is_not():
    early = (TO_STUDY, "pick jam normally", BACK, "place jam on hall table")
    again = ("pick jam normally", "place jam on hall table")
    goal = ["tea on hall table", "jam on hall table after tea"]
    assert causes(goal, *early, *FETCH_TEA, *again) == {3: Cause.UNDONE}
    assert not causes(goal, *FETCH_TEA, *early)
