"""Actions and conditions."""

import pytest
from builders import SCENE

from rtp_ros.domains.tabletop.skills.registry import well_formed_actions
from rtp_ros.domains.tabletop.state.actions import parse_action
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.goals import check_goal
from rtp_ros.support.errors import ErrorCode, TaskError


def test_every_action_is_offered_even_a_hopeless_one():
    assert len(well_formed_actions(SCENE)) == 6
    assert [str(a) for a in well_formed_actions(SCENE.moved("blue cylinder", "hand"))] == [
        "place blue cylinder in small compartment",
        "place blue cylinder in wide compartment",
        "place blue cylinder on table",
    ]


def test_actions_are_read_back_from_their_words():
    actions = well_formed_actions(SCENE) + well_formed_actions(SCENE.moved("red box", "hand"))
    assert [parse_action(str(action)) for action in actions] == actions
    with pytest.raises(ValueError, match="is not an action"):
        parse_action("throw red box")


@pytest.mark.parametrize(
    ("words", "places"),
    [
        ("red box in small", {"small"}),
        ("Red  Box in small compartment", {"small"}),
        ("red box in cupboard", {"small", "wide"}),
        ("red box on table", {"table"}),
        ("red box not in small", {"wide", "table"}),
    ],
)
def test_where_a_condition_holds(words, places):
    everywhere = ("small", "wide", "table", "hand", "elsewhere")
    condition = Condition.parse(words)
    assert {p for p in everywhere if condition.holds(SCENE.moved("red box", p))} == places


@pytest.mark.parametrize(
    ("goal", "code"),
    [
        (["red box"], ErrorCode.INVALID_GOAL),
        (["green box in small"], ErrorCode.NOT_GROUNDED),
        (["red box in attic"], ErrorCode.NOT_GROUNDED),
        (["red box in small", "red box on table"], ErrorCode.CONFLICTING_GOAL),
        (["red box in wide", "blue cylinder in wide"], ErrorCode.CONFLICTING_GOAL),
    ],
)
def test_a_bad_goal_is_named(goal, code):
    with pytest.raises(TaskError) as raised:
        check_goal([Condition.parse(words) for words in goal], SCENE)
    assert raised.value.code == code


def test_a_bowl_is_not_called_a_compartment():
    action = parse_action("place lemon in white bowl 2 compartment")
    assert str(action) == "place lemon in white bowl 2" and parse_action(str(action)) == action
