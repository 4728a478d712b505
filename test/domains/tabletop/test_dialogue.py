"""Questions and answers, follow-ups, standing preferences, and manners that the arm obeys."""

from dataclasses import replace

import pytest
from builders import SCENE, small_world, thing
from written import Written

from rtp_ros.domains.tabletop.dialogue import PREFERENCES, Dialogue
from rtp_ros.domains.tabletop.obedience import obedient
from rtp_ros.domains.tabletop.skills.declared import Call, offer_of
from rtp_ros.domains.tabletop.state.actions import Grip, Pick
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.library import Phase, Reflection, simulate
from rtp_ros.loop.records import Candidate
from rtp_ros.support.errors import TaskError

THREE = replace(SCENE, objects=(*SCENE.objects, thing("green cylinder", (0.03, 0.03, 0.06), 0.4)))


def talk(*readings, dialogue=None, scene=THREE):
    dialogue, reader = dialogue or Dialogue(), Written()
    for reading in readings:
        try:
            last = "; ".join(map(str, dialogue.read(reader, reading, scene)))
        except TaskError as refusal:
            last = str(refusal)
    return last


@pytest.mark.parametrize(
    ("readings", "last"),
    [
        (["cylinder > wide", "the green one"], "green cylinder in wide"),
        (["cylinder > wide", "the second"], "green cylinder in wide"),
        (["cylinder > wide", "the pink one"], "Which do you mean by 'cylinder'"),
        (["cylinder > wide", "the pink one", "the biggest"], "blue cylinder in wide"),
        (["cylinder > wide", "red box > small"], "red box in small"),
        (["cylinder > wide", "red box > small", "the green one"], "say where"),
        (["red box > wide", "the green one > same"], "green cylinder in wide"),
        (["blue cylinder > wide", "the other one > same"], "green cylinder in wide"),
        (["red box > wide", "it > small"], "red box in small"),
        (["red box > wide", "it > back"], "red box on table"),
        (["the green one > same"], "this follows on from an earlier goal"),
    ],
)
def test_a_goal_is_read_in_the_light_of_the_last(readings, last):
    assert talk(*readings).startswith(last)


def test_a_preference_is_stored_and_guides_later_tidying(tmp_path):
    said = "[ boxes > small HOW always ]", "[ cylinders > noted HOW always and firmly ]"
    talk(*said, dialogue=Dialogue(tmp_path))
    assert talk("everything > cupboard", dialogue=Dialogue(tmp_path), scene=SCENE) == (
        "red box in small; blue cylinder in cupboard firmly"
    )
    assert talk("red box > wide", dialogue=Dialogue(tmp_path)) == "red box in wide"
    (tmp_path / PREFERENCES).write_text("format: 1\npreferences: [{things: Boxes, grip: hard}]")
    with pytest.raises(TaskError, match=r"preferences.yaml.*grip"):
        Dialogue(tmp_path).so_far()


def test_a_preference_on_things_that_are_not_there_is_kept():
    dialogue = Dialogue()
    assert talk("[ mugs > small HOW always ]", dialogue=dialogue) == "mugs else nothing in small"
    assert dialogue.so_far().preferences[0].place == "small"


def test_only_the_grip_that_was_asked_for_is_a_candidate():
    situation = Situation(SCENE, (Condition.parse("red box in small gently"),))
    scored = [Candidate(Pick("red box", grip), score=50.0) for grip in Grip]
    for candidates in (scored, [Candidate(Pick("red box", Grip.FIRM))]):
        assert [str(c.action) for c in obedient(candidates, situation)] == ["pick red box gently"]


def test_a_skill_waits_for_its_turn():
    scene = replace(SCENE, offers=(offer_of("ring the bell", "bell rung"),))
    goal = (
        Condition("red box", "small"),
        replace(Condition.of_state("bell rung"), after=("red box",)),
    )
    ringing = [Candidate(Call("ring the bell"))]
    assert not obedient(ringing, Situation(scene, goal))
    assert obedient(ringing, Situation(scene.moved("red box", "small"), goal)) == ringing


@pytest.mark.long
def test_the_arm_obeys_a_manner_and_takes_a_follow_up(write, config):
    steps = []

    def note(feedback):
        steps.extend([str(feedback.step.action)] * (feedback.phase == Phase.STEP_DONE))

    with Reflection(config) as reflection, simulate(write(small_world()), config) as robot:
        for said in ("Put the red box in the small one gently, it's fragile.", "Now put it back."):
            assert reflection.run(robot, said, on_feedback=note).success
    assert steps[0] == "pick red box gently"
    assert steps[-1] == "place red box on table"


def test_an_edit_made_during_a_goal_is_not_written_over(tmp_path):
    dialogue = Dialogue(tmp_path)
    scene = replace(THREE, conversation=dialogue.so_far())
    goal = Written().read("[ boxes > small HOW always ]", scene)
    (tmp_path / PREFERENCES).write_text("format: 1\npreferences: [{things: eggs, grip: gently}]")
    dialogue.understood(goal, scene)
    assert [one.things for one in Dialogue(tmp_path).so_far().preferences] == ["eggs", "boxes"]
