"""Conditions that relate two things: their words, when they hold, and which are refused."""

from dataclasses import replace

import pytest
from builders import DONE, HOME, goal_of
from stacks import BIN, BOWL, PLATE, block, scene_of

from rtp_ros.domains.tabletop.monitor import PlainMonitor
from rtp_ros.domains.tabletop.skills.declared import Call, Calling
from rtp_ros.domains.tabletop.state.actions import parse_action
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.feature_extractor import FeatureExtractor
from rtp_ros.domains.tabletop.state.goals import check_goal, unmet
from rtp_ros.domains.tabletop.state.hypotheses import Hypothesis
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.domains.tabletop.state.relations import BESIDE
from rtp_ros.domains.tabletop.state.rules import rule_against
from rtp_ros.domains.tabletop.state.scene import Offer, Pose
from rtp_ros.loop.records import Attempt
from rtp_ros.robot.rulebook import parse_rule
from rtp_ros.support.errors import ErrorCode, TaskError, UsageError

BLUE = block("blue box", 0.5, 0.0)


@pytest.mark.parametrize(
    "words",
    [
        "red box on blue box",
        "can not next to bowl",
        "tea else jam in front of bowl after mug",
        "plate left of where it was by pushing",
        "top drawer closed",
    ],
)
def test_a_condition_reads_back(words):
    assert str(Condition.parse(words)) == words


@pytest.mark.parametrize(
    ("at", "true"),
    [
        ((0.505, 0.01, 0.043), {"on"}),
        ((0.5, 0.0, 0.08), set()),
        ((0.5, 0.07, 0.0), {"next to", "left of"}),
        ((0.53, -0.15, 0.0), {"right of"}),
        ((0.42, 0.01, 0.0), {"next to", "in front of"}),
        ((0.65, 0.05, 0.0), {"behind"}),
        ((0.5, 0.4, 0.0), set()),
    ],
)
def test_relations_are_judged_from_poses(at, true):
    scene = scene_of(block("red box", *at), BLUE)
    for relation in ("on", *BESIDE):
        wanted, banned = goal_of(f"red box {relation} blue box", f"red box not {relation} blue box")
        assert wanted.holds(scene) == (relation in true) != banned.holds(scene)
        held = scene.moved("red box", "hand")
        assert not wanted.holds(held) and not banned.holds(held)


def test_a_stacked_thing_is_not_on_the_table():
    scene = scene_of(block("red box", 0.5, 0.0, 0.04), BLUE)
    goal = goal_of("red box on table", "blue box on table")
    assert unmet(goal, scene) == [goal[0]]


def test_what_a_container_holds_is_on_it_and_not_next_to_it():
    scene = scene_of(block("red box", 0.6, -0.3, 0.004, place="plate"), PLATE)
    goal = goal_of("red box on plate", "red box in plate", "red box next to plate")
    assert unmet(goal, scene) == [goal[2]]


@pytest.mark.parametrize(
    ("goal", "code"),
    [
        (["red box on ball"], ErrorCode.NOT_GROUNDED),
        (["red box on bin"], ErrorCode.NOT_GROUNDED),
        (["red box on red box"], ErrorCode.CONFLICTING_GOAL),
        (["bowl in bowl"], ErrorCode.CONFLICTING_GOAL),
        (["red box on blue box", "blue box on red box"], ErrorCode.CONFLICTING_GOAL),
        (["red box on blue box", "red box on table"], ErrorCode.CONFLICTING_GOAL),
        (["red box left of bowl", "red box right of bowl"], ErrorCode.CONFLICTING_GOAL),
        (["red box behind bowl", "red box not behind bowl"], ErrorCode.CONFLICTING_GOAL),
        (["red box on blue box by pushing"], ErrorCode.INVALID_GOAL),
        (["bin open"], ErrorCode.NOT_GROUNDED),
    ],
)
def test_a_goal_that_cannot_hold_is_refused(goal, code):
    scene = scene_of(block("red box", 0.4, 0.0), BLUE, BOWL, BIN)
    check_goal(goal_of("red box left of bowl", "bowl right of red box"), scene)
    with pytest.raises(TaskError) as raised:
        check_goal(goal_of(*goal), scene)
    assert raised.value.code == code


def test_a_robot_that_drives_has_no_sides():
    with pytest.raises(TaskError, match="no fixed sides"):
        check_goal(goal_of("tea left of jam"), HOME)


@pytest.mark.parametrize(
    "rule", ["red box not on plate", "red box not next to bowl", "drawer closed"]
)
def test_a_rule_that_the_executor_could_not_enforce_is_refused(rule):
    with pytest.raises(UsageError):
        parse_rule(rule)


def test_a_rule_on_a_place_binds_a_stack_there_and_what_a_container_carries():
    base, knife = (
        block("blue box", 0.3, -0.45, place="bin"),
        block("red box", 0.45, 0.25, place="bowl"),
    )
    scene, rules = scene_of(base, knife, BOWL, BIN), goal_of("red box not in bin")
    assert rule_against(rules, knife, "blue box", scene) == rules[0]
    assert rule_against(rules, scene.find("bowl"), "bin", scene) == rules[0]
    assert rule_against(rules, scene.find("bowl"), "table", scene) is None


def test_a_shut_compartment_must_be_opened_first_and_closed_last():
    red, goal = block("red box", 0.4, 0.0), goal_of("red box in bin", "bin closed")
    offers = (Offer("open the bin", "bin open"), Offer("close the bin", "bin closed"))

    def wanted(scene, state):
        situation = Situation(replace(scene, states=(state,), offers=offers), goal)
        calls = [Call(offer.words) for offer in offers]
        due = [str(c) for c in calls if Calling().promise(c, red, situation) > 0.5]
        return due, FeatureExtractor(situation).is_early("red box")

    scene = scene_of(red, BIN)
    assert wanted(scene, "bin closed") == (["open the bin"], True)
    assert wanted(scene, "bin open") == ([], False)
    assert wanted(scene.moved("red box", "bin"), "bin open") == (["close the bin"], False)


@pytest.mark.parametrize(
    "lesson",
    [
        "things slide off the ball",
        "glassware slides off the pink box",
        "cylinders over 80 mm tall fall when pushed",
        "all things hit something when put beside the vase",
        "red things end up elsewhere when put on something",
    ],
)
def test_a_lesson_on_a_new_verb_reads_back(lesson):
    assert str(Hypothesis.parse(lesson)) == lesson


def test_hindsight_blames_a_stack_that_fell_by_itself():
    goal, other = goal_of("red box on blue box"), block("green box", 0.3, 0.3)
    held = scene_of(block("red box", 0.4, 0.2, 0.3, place="hand"), BLUE, other)
    stacked = held.posed("red box", "table", Pose(0.5, 0.0, 0.04))
    fallen = stacked.posed("red box", "table", Pose(0.55, 0.0)).moved("green box", "hand")
    trace = [
        Attempt(0, Situation(held, goal), parse_action("put red box on blue box"), DONE, stacked),
        Attempt(1, Situation(stacked, goal), parse_action("pick green box gently"), DONE, fallen),
    ]
    assert PlainMonitor().judge(trace[0]).feasibility == 1
    verdict = PlainMonitor().review(trace)[0]
    assert verdict.feasibility == 0 and verdict.critique.endswith("it fell in step 2.")
