"""When the shipped models open and close drawers, without physics."""

import contextlib

import pytest
from scripted import shape, world_of

from rtp_ros.domains.tabletop.assembly import Assembly
from rtp_ros.domains.tabletop.skills.open_close import OpenDrawer
from rtp_ros.domains.tabletop.state.actions import Grip, Pick
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.drawers import slid
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.episode import Episode
from rtp_ros.loop.outcomes import Cause
from rtp_ros.loop.records import Phase, Task
from rtp_ros.sim.symbolic import SymbolicSimulator
from rtp_ros.support.errors import ErrorCode

DRAWER = {"name": "drawer", "kind": "drawer", "size": [0.18, 0.16, 0.08], "at": [0.5, -0.38, -1.57]}
CAN = shape("can", "tin", (0.06, 0.06, 0.1), at=[0.5, 0.2, 0])
SOAP = shape("soap", colour="blue", inside="drawer")
IN, OUT = "place can in drawer compartment", "place soap on table"


@pytest.fixture
def parts(config, pretrained):
    config = config.changed(learning={"meaning": False, "wait": True})
    with contextlib.closing(Assembly(config, pretrained=pretrained)) as parts:
        yield parts


def robot_in(folder, *objects, drawer=DRAWER, **more):
    more.setdefault("furniture", [drawer])
    return SymbolicSimulator(world_of(folder, *objects, goal=["drawer open"], **more))


def run(parts, robot, *conditions, instruction=""):
    """Returns the result, the steps' words without the picks, and the steps."""
    steps = []

    def follow(feedback):
        steps.extend([feedback.step] * (feedback.phase == Phase.STEP_DONE))

    episode = Episode(parts.agent(robot), parts.config.planning, on_feedback=follow)
    result = episode.run(Task(instruction, conditions))
    return result, [str(s.action) for s in steps if s.action.verb != "pick"], steps


def achieve(parts, robot, *conditions, instruction=""):
    result, words, steps = run(parts, robot, *conditions, instruction=instruction)
    assert result.success, (result.error_msg, words)
    assert not [v.critique for s in steps for v in (s.verdict, *s.hindsight) if v.cause]
    assert all(step.verdict.safety for step in steps)
    return words


def test_it_is_opened_first_and_left_as_it_was_found(parts, tmp_path):
    robot = robot_in(tmp_path, CAN)
    assert achieve(parts, robot, "can in drawer") == ["open drawer", IN, "close drawer"]
    assert achieve(parts, robot, "can in drawer", "drawer open") == ["open drawer"]
    assert achieve(parts, robot, "can on table") == ["place can on table"]
    assert robot.truth.states == ("drawer open",)


def test_a_full_hand_is_emptied_to_open_it(parts, tmp_path):
    robot = robot_in(tmp_path, CAN)
    robot.execute(Pick("can", Grip.NORMAL), robot.truth, Cancel())
    words = achieve(parts, robot, "can in drawer", "drawer closed")
    assert words == ["place can on table", "open drawer", IN, "close drawer"]


def test_what_stands_before_it_is_moved_away(parts, tmp_path):
    robot = robot_in(tmp_path, CAN)
    robot._scene = robot.truth.posed("can", "table", robot.truth.find("can").pose._replace(y=-0.12))
    assert achieve(parts, robot, "drawer open") == ["place can on table", "open drawer"]


def test_what_is_not_seen_is_looked_for_in_each_drawer(parts, tmp_path):
    other = DRAWER | {"name": "bottom drawer", "at": [0.5, 0.38, 1.57]}
    robot = robot_in(tmp_path, SOAP, furniture=[DRAWER, other])
    words = achieve(parts, robot, "soap on table")
    assert words[0] == "open bottom drawer" and words.index("open drawer") < words.index(OUT)
    assert len(words) == 5 and robot.truth.states == ("bottom drawer closed", "drawer closed")


def test_what_is_nowhere_is_refused_once_the_drawer_is_shut_again(parts, tmp_path):
    result, words, _ = run(parts, robot_in(tmp_path, CAN), "soap on table")
    assert words == ["open drawer", "close drawer"]
    assert result.error_code == ErrorCode.NOT_GROUNDED and "no 'soap'" in result.error_msg
    result, words, _ = run(parts, robot_in(tmp_path, CAN), "can in sink")
    assert result.error_code == ErrorCode.NOT_GROUNDED and not words


@pytest.mark.parametrize(
    ("instruction", "between"),
    [
        ("Put the can in the drawer and close it.", IN),
        ("Take the soap out of the drawer.", OUT),
        ("Take everything out of the drawer.", OUT),
    ],
)
def test_sentences(parts, tmp_path, instruction, between):
    words = achieve(parts, robot_in(tmp_path, CAN, SOAP), instruction=instruction)
    assert words == ["open drawer", between, "close drawer"]


def test_a_drawer_that_sticks_is_named_and_learned_from(parts, tmp_path):
    robot = robot_in(tmp_path, CAN, drawer=DRAWER | {"hidden": {"stuck": True}})
    situation = Situation(robot.truth, (Condition.parse("can in drawer"),))

    def feasibility():
        return parts.agent(robot).reflector.score(situation, [OpenDrawer("drawer")])[0].feasibility

    before = feasibility()
    result, _, steps = run(parts, robot, "can in drawer")
    assert {str(step.action) for step in steps} == {"open drawer"}
    assert result.error_code == ErrorCode.NO_PROGRESS and "the drawer stuck" in result.error_msg
    parts.learner.adopt()
    assert feasibility() < before - 0.2


def test_what_is_plainly_too_tall_is_not_shut_in(parts, tmp_path):
    robot = robot_in(tmp_path, CAN | {"size": [0.06, 0.06, 0.14]})
    result, words, _ = run(parts, robot, "can in drawer", "drawer closed")
    assert result.error_code == ErrorCode.CONFLICTING_GOAL and not words
    assert "140 mm tall" in result.error_msg
    assert achieve(parts, robot, "can in drawer") == ["open drawer", IN]
    result, words, _ = run(parts, robot, "drawer closed")
    assert not words and "the can is too tall for the drawer to shut" in result.error_msg


def test_hindsight_blames_what_was_taller_than_it_looked(parts, tmp_path):
    camera = {"hidden": {"size_scale": 0.92}}
    robot = robot_in(tmp_path, CAN | {"size": [0.06, 0.06, 0.116]}, camera=camera)
    result, words, steps = run(parts, robot, "can in drawer", "drawer closed")
    assert not result.success and words[:3] == ["open drawer", IN, "close drawer"]
    (blame,) = (v for v in steps[3].hindsight if v.step == 2)
    assert blame.cause == Cause.CONTACT and "too tall for the drawer" in blame.critique


def test_what_is_in_it_slides_with_it(tmp_path):
    scene = robot_in(tmp_path, CAN, SOAP).truth
    out = slid(scene, "drawer", 0.05)
    assert out.states == ("drawer ajar",) and out.find("can") == scene.find("can")
    assert out.find("soap").pose.y == pytest.approx(scene.find("soap").pose.y + 0.05)
