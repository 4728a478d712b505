"""Orders, preferences and searches: what they ask for, and how the loop pursues them."""

from dataclasses import replace

import pytest
from builders import HOME, after_all, goal_of

from rtp_ros.domains.tabletop.skills.registry import option_for, well_formed_actions
from rtp_ros.domains.tabletop.state.actions import Go, parse_action
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.feature_extractor import FeatureExtractor
from rtp_ros.domains.tabletop.state.features import MOST
from rtp_ros.domains.tabletop.state.goals import check_goal, unmet
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.support.errors import ErrorCode, TaskError

SEARCHED = replace(HOME, searched=("hall", "kitchen", "study"))


def placed(*names, scene=SEARCHED):
    moves = (f"pick {name} normally;place {name} on hall table" for name in names)
    return after_all(scene, *";".join(moves).split(";")) if names else scene


@pytest.mark.parametrize(
    "text",
    [
        "tea else juice else nothing on dining room table",
        "jam in crate after tea after soap",
        "jam not on kitchen counter",
        "robot in every room",
    ],
)
def test_conditions_read_back_as_written(text):
    assert str(Condition.parse(text)) == text


@pytest.mark.parametrize("text", ["go to dining room from hall", "place tea on kitchen counter"])
def test_actions_read_back_as_written(text):
    assert str(parse_action(text)) == text


@pytest.mark.parametrize(
    ("order", "left"),
    [
        (("tea", "jam", "soap"), []),
        (("jam", "tea", "soap"), ["jam", "soap"]),
        (("soap", "tea", "jam"), ["soap"]),
        (("soap", "tea", "jam", "soap"), []),
        (("tea", "soap"), ["jam", "soap"]),
    ],
)
def test_what_is_set_down_out_of_turn_must_be_set_down_again(order, left):
    goal = goal_of(
        "tea on hall table", "jam on hall table after tea", "soap on hall table after jam"
    )
    assert [c.subject for c in unmet(goal, placed(*order))] == left


def test_an_order_holds_across_a_step_that_has_nothing_to_bring():
    goal = goal_of(
        "tea on hall table",
        "milk else nothing on hall table after tea",
        "jam on hall table after milk",
    )
    assert not unmet(goal, placed("tea", "jam"))
    assert [c.subject for c in unmet(goal, placed("jam", "tea"))] == ["jam"]


@pytest.mark.parametrize(
    ("choices", "brought", "scene", "met"),
    [
        ("tea else jam", ["tea"], SEARCHED, True),
        ("tea else jam", ["jam"], SEARCHED, False),
        ("tea else jam", ["jam", "tea"], SEARCHED, False),
        ("milk else jam", ["jam"], SEARCHED, True),
        ("milk else jam", ["jam"], replace(HOME, searched=("hall", "kitchen")), False),
        ("milk else nothing", [], SEARCHED, True),
        ("milk else nothing", [], HOME, False),
    ],
)
def test_a_fallback_does_only_once_the_favourite_is_known_to_be_out(choices, brought, scene, met):
    assert (not unmet(goal_of(f"{choices} on hall table"), placed(*brought, scene=scene))) == met


def test_what_an_earlier_goal_saw_is_looked_at_again_and_a_loss_reopens_the_search():
    goal = goal_of("tea on kitchen counter")
    assert unmet(goal, HOME)
    assert FeatureExtractor(Situation(HOME, goal)).to_search == ["kitchen"]
    assert not unmet(goal, after_all(HOME, "go to kitchen from hall"))
    without_tea = replace(HOME, objects=HOME.objects[1:])
    assert without_tea.continuing(SEARCHED).searched == ("hall",)


@pytest.mark.parametrize(
    ("conditions", "code", "complaint"),
    [
        (["milk else rice in crate"], ErrorCode.NOT_GROUNDED, "no 'milk' or 'rice' is in any room"),
        (["tea on attic table"], ErrorCode.NOT_GROUNDED, "no place is named 'attic table'"),
        (["robot in attic"], ErrorCode.NOT_GROUNDED, "no room is named 'attic'"),
        (["tea in crate after jam"], ErrorCode.INVALID_GOAL, "subject of no condition"),
        (["tea else jam not in crate"], ErrorCode.INVALID_GOAL, "'else' goes with no 'not'"),
        (["tea on table after jam", "jam on table after tea"], ErrorCode.CONFLICTING_GOAL, "order"),
        (["robot in hall", "robot in study"], ErrorCode.CONFLICTING_GOAL, "cannot all hold"),
    ],
)
def test_goals_that_cannot_be_met_are_named(conditions, code, complaint):
    with pytest.raises(TaskError, match=complaint) as refusal:
        check_goal(goal_of(*conditions), SEARCHED)
    assert refusal.value.code == code


def test_only_this_rooms_things_and_doors_are_offered():
    scene = after_all(HOME, "go to study from hall")
    assert [str(a) for a in well_formed_actions(scene) if "gently" in str(a) or type(a) is Go] == [
        "pick jam gently",
        "pick soap gently",
        "go to hall from study",
        "go to kitchen from study",
    ]


def test_a_failed_door_makes_the_way_round_the_nearer_one_unless_there_is_none():
    direct, round_about = Go("kitchen", "hall"), Go("study", "hall")

    def doors_left(*failures):
        extractor = FeatureExtractor(Situation(SEARCHED, goal_of("tea in crate"), failures))
        return [option_for(extractor, trip).features.to_work for trip in (direct, round_about)]

    assert doors_left() == [0, MOST]
    assert doors_left(direct) == [MOST, 1]
    assert doors_left(direct, round_about) == [0, MOST]
