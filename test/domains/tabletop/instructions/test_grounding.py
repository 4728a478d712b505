"""Readings, written out, against scenes: names, counts, landmarks, conditionals and manners."""

from dataclasses import replace

import pytest
from builders import SCENE, thing
from stacks import BIN, BOWL, PLATE, block, scene_of
from written import Written, outcome

from rtp_ros.domains.tabletop.instructions.spelling import repair
from rtp_ros.domains.tabletop.skills.declared import offer_of
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.scene import Compartment, Pose, Size
from rtp_ros.support.errors import ErrorCode, TaskError

UNCLEAR, ABSENT = ErrorCode.NOT_UNDERSTOOD, ErrorCode.NOT_GROUNDED
THREE = replace(SCENE, objects=(*SCENE.objects, thing("green cylinder", (0.03, 0.03, 0.06))))
CYLINDERS = "blue cylinder in cupboard; green cylinder in cupboard"


def named(name, look, x, y, **more):
    return replace(block(look, x, y, **more), name=name)


KITCHEN = replace(
    scene_of(
        named("apple", "red cylinder", 0.3, 0.1),
        named("banana", "yellow box", 0.3, -0.1),
        named("mug", "white cylinder", 0.5, 0.0),
        named("mug 2", "blue cylinder", 0.3, -0.33),
        named("tomato soup", "red cylinder", 0.45, 0.25, place="bowl"),
        BOWL,
        PLATE,
        replace(BIN, several=True),
        Compartment("drawer", Size(0.18, 0.16, 0.08), Pose(0.3, 0.5), several=True),
    ),
    states=("drawer closed",),
)


@pytest.mark.parametrize(
    ("reading", "goal"),
    [
        ("everything > cupboard", f"red box in cupboard; {CYLINDERS}"),
        ("red box > small one", "red box in small"),
        ("everything - red box > cupboard", f"{CYLINDERS}; red box on table"),
        ("cylinders > cupboard ; rest > stay", f"{CYLINDERS}; red box on table"),
        ("red box > cupboard - wide", "red box in cupboard; red box not in wide"),
        ("biggest cylinder > cupboard", "blue cylinder in cupboard"),
        ("cylinder - blue > small", "green cylinder in small"),
        ("a cylinder > wide", "blue cylinder in wide"),
        ("cylinder > small", "Which do you mean by 'cylinder': blue cylinder or green cylinder?"),
        ("three cylinders > cupboard", ABSENT),
        ("purple box > cupboard", ABSENT),
        ("red box > fridge", ABSENT),
        ("cylinders > wide", ErrorCode.CONFLICTING_GOAL),
        ("red box > small ; red box > wide", ErrorCode.CONFLICTING_GOAL),
        ("red box > stay", UNCLEAR),
        ("red box", UNCLEAR),
    ],
)
def test_at_a_cupboard(reading, goal):
    assert outcome(reading, THREE) == goal


@pytest.mark.parametrize(
    ("reading", "goal"),
    [
        ("the fruit > bin", "apple in bin; banana in bin"),
        ("the white cup > bin", "mug in bin"),
        ("the soup > bin", "tomato soup in bin"),
        ("the tomato > bin", ABSENT),
        ("the can > bin", ABSENT),
        ("the blue jug > bin", "Do you mean the mug 2 by 'the blue jug'?"),
        ("one of the mugs > bin", "mug in bin"),
        ("the mug > bin", "Which do you mean by 'the mug': mug 1 (white) or mug 2 (blue)?"),
        ("the wooden apple > bin", "apple in bin"),
        ("the dirty mugs > bin", ABSENT),
        ("the right mug > bowl", "mug 2 in bowl"),
        ("the mug @ _by the bin > bowl", "mug 2 in bowl"),
        ("the mug @ _nearest you > bowl", "mug 2 in bowl"),
        ("the thing @ _between the bowl and the plate > bin", "mug in bin"),
        ("the apple @ _by the window > bin", "apple in bin"),
        ("the apple @ the bowl > bin", ABSENT),
        ("everything @ the bowl > bin", "tomato soup in bin"),
        ("the apple > _by the bin", "apple next to bin"),
        ("the apple > _with the soup", "apple in bowl"),
        ("the apple > _on the banana", "apple on banana"),
        ("the apple > _in the banana", ABSENT),
        ("the apple > _on _top _of the drawer", ABSENT),
        ("the apple > _on the shelf", ABSENT),
        ("the apple > _under the bowl", UNCLEAR),
        ("the apple > here", UNCLEAR),
        ("the apple > noted ; the banana > bin", "banana in bin"),
        ("the apple > drawer ; drawer > closed", "apple in drawer; drawer closed"),
        ("[ the apple > _to the left HOW pushing ]", "apple left of where it was by pushing"),
        ("[ the apple > _in the bin HOW pushing ]", UNCLEAR),
        ("[ the apple > bin HOW gently ] ; banana > bin", "apple in bin gently; banana in bin"),
        ("[ the apple > bin IF a banana ]", "apple in bin"),
        ("[ the apple > bin IF a knife ] ; banana > bin", "banana in bin"),
        ("[ the apple > bin UNLESS 'bowl' ] [ 'bowl' AT empty ]", "apple in bin"),
        ("[ the apple > bin IF 'drawer' ] [ 'drawer' AT open ] ; banana > bin", "banana in bin"),
        ("[ the apple > bin IF a dirty mug ]", ABSENT),
    ],
)
def test_among_everyday_things(reading, goal):
    assert outcome(reading, KITCHEN) == goal


def test_a_conditional_that_fails_moves_nothing():
    goal = Written().read("[ the apple > bin IF a knife ]", KITCHEN)
    assert goal
    assert all(condition.holds(KITCHEN) for condition in goal)


def test_a_skill_is_found_by_its_words_and_asked_about_by_its_meaning(reader):
    scene = replace(KITCHEN, offers=(offer_of("ring the bell", "bell rung"),))
    goal = reader.read("Put the apple in the bin, and then ring the bell.", scene)
    assert [(str(one), one.after) for one in goal] == [
        ("apple in bin", ()),
        ("bell rung", ("apple",)),
    ]
    assert outcome("Sound the bell.", scene, reader) == "Do you mean 'ring the bell'?"
    with pytest.raises(TaskError):
        reader.read("Do not ring the bell.", scene)


def test_a_grip_is_part_of_a_conditions_text():
    text = "egg else apple next to bowl gently after mug"
    assert (Condition.parse(text).grip, str(Condition.parse(text))) == ("gently", text)


def test_typos_are_repaired_and_real_words_are_not():
    typed, names = ["teh", "redbox", "cupbaord", "bed", "pail", "spnge"], {"sponge"}
    meant = ("the", "red", "box", "cupboard", "bed", "pail", "sponge")
    assert repair(typed, names, {"bed"}.__contains__, is_wary=False) == meant


def test_spelling_leaves_the_names_of_unseen_things_alone():
    typed = ["brnig", "sumac", "tahini", "mace", "chai", "teh", "kitchn"]
    meant = ("bring", *typed[1:5], "the", "kitchen")
    assert repair(typed, {"kitchen", "maze"}, lambda word: False, is_wary=True) == meant
