"""Sentences through the shipped reader, with its models."""

from dataclasses import replace

import pytest
from builders import SCENE as CUPBOARD
from stacks import BIN, BOWL, PLATE, block, scene_of
from written import outcome

from rtp_ros.domains.tabletop.state.scene import Compartment, Pose, Size
from rtp_ros.support.errors import ErrorCode, TaskError

SCENE = replace(
    scene_of(
        block("red box", 0.4, 0.0),
        block("blue box", 0.5, 0.0),
        block("green box", 0.5, 0.0, 0.04),
        replace(block("grey cylinder", 0.4, -0.15), name="can"),
        replace(block("yellow cylinder", 0.3, 0.1), name="lemon"),
        BOWL,
        PLATE,
        BIN,
        Compartment("drawer", Size(0.18, 0.16, 0.08), Pose(0.3, 0.5), several=True),
    ),
    states=("drawer closed",),
)
UNCLEAR, ABSENT = ErrorCode.NOT_UNDERSTOOD, ErrorCode.NOT_GROUNDED
LOOSE = ("red box", "blue box", "green box", "can", "lemon")

SENTENCES = [
    ("Stack the red box on the blue box.", ["red box on blue box"]),
    ("Put the can by the bin.", ["can next to bin"]),
    ("Push the plate to the left of the bowl.", ["plate left of bowl by pushing"]),
    ("Open the drawer, put the can in it, and close it.", ["can in drawer", "drawer closed"]),
    ("Put the red box on the blue box.", ["red box on blue box"]),
    (
        "Put the can on top of the red box and the lemon behind the plate.",
        ["can on red box", "lemon behind plate"],
    ),
    ("Put the lemon in the bowl, and the can in the drawer.", ["lemon in bowl", "can in drawer"]),
    ("Put the can next to the bowl.", ["can next to bowl"]),
    ("Could you move the lemon to the right of the can, please?", ["lemon right of can"]),
    ("Push the red box to the left.", ["red box left of where it was by pushing"]),
    ("Push the can towards the bowl.", ["can next to bowl by pushing"]),
    ("Close the drawer.", ["drawer closed"]),
    ("Please open the drawer", ["drawer open"]),
    ("Pick up the bowl and place it on the plate.", ["bowl in plate"]),
    ("Put the lemon in a bowl.", ["lemon in bowl"]),
    ("Take the green box off the blue box.", ["green box on table"]),
    ("Pick up the box on the blue box and place it in the bowl.", ["green box in bowl"]),
    ("Put everything in the drawer.", [f"{name} in drawer" for name in LOOSE]),
    ("Put the can on top of the drawer.", ABSENT),
    ("Put the can next to the box.", ABSENT),
    ("Put the can under the bowl.", UNCLEAR),
    ("Put the can in the bowl and the lemon next to it.", UNCLEAR),
    ("Push the can onto the red box.", UNCLEAR),
    ("Do not open the drawer.", UNCLEAR),
    ("If you see a lemon, put the can in the bin.", ["can in bin"]),
    ("Put the can in the bin unless there is a knife.", ["can in bin"]),
    ("Put the lemon in the bowl and then hand me the can.", UNCLEAR),
    ("Put the lemon in the bowl gently, it's fragile.", ["lemon in bowl gently"]),
    (
        "Before you put the lemon in the bowl, put the can in the bin.",
        ["can in bin", "lemon in bowl after can"],
    ),
    ("Put one of the boxes in the bin.", ["red box in bin"]),
    ("Put the fruit in the bowl.", ["lemon in bowl"]),
    ("Put the box nearest you in the trash.", ["red box in bin"]),
    ("Put the can, no, the lemon, in the bowl.", ["lemon in bowl"]),
    ("Put the can, no, hang on, the lemon in the bin.", ["lemon in bin"]),
    ("Put the lemon in the bin, sorry, I mean the drawer.", ["lemon in drawer"]),
    ("Put the red or blue box in the bin.", ["red box in bin"]),
    ("can -> bin", ["can in bin"]),
    ("Put a sliced lemon in the bowl.", UNCLEAR),
    ("Put the can in the bowl upside down.", UNCLEAR),
]


@pytest.mark.parametrize(
    ("instruction", "goal"),
    SENTENCES,
    ids=lambda value: str(value)[:40],
)
def test_the_reader_takes_relations_and_states(reader, instruction, goal):
    try:
        read = [str(condition) for condition in reader.read(instruction, SCENE)]
    except TaskError as error:
        read = error.code
    assert read == goal


@pytest.mark.parametrize(
    ("instruction", "goal"),
    [
        ("Put everything away.", "red box in cupboard; blue cylinder in cupboard"),
        ("the red box goes in the small one", "red box in small"),
        ("stow the cylinders, leave the rest", "blue cylinder in cupboard; red box on table"),
        ("could you put the bleu cylinder in the wide compartment?", "blue cylinder in wide"),
        ("count the boxes", UNCLEAR),
        ("don't put the red box away", UNCLEAR),
        ("?!", UNCLEAR),
        ("put the purple box away", ABSENT),
        ("stow " * 500, ErrorCode.INVALID_GOAL),
    ],
    ids=lambda value: str(value)[:30],
)
def test_the_reader_takes_requests_at_a_cupboard(reader, instruction, goal):
    assert outcome(instruction, CUPBOARD, reader) == goal


@pytest.mark.parametrize("instruction", ["put it in the drawer", "Do not empty the cupboard."])
def test_what_names_no_thing_moves_none(reader, instruction):
    with pytest.raises(TaskError):
        reader.read(instruction, SCENE.moved("can", "bin"))


def piece(name, x, y, z=0.0, size=(0.1, 0.1, 0.04)):
    return replace(block("grey box", x, y, z, size), name=name)


@pytest.mark.parametrize(
    ("where", "bowl"),
    [
        ("between the plate and the ramekin", "black bowl"),
        ("next to the ramekin", "black bowl"),
        ("from table center", "black bowl"),
        ("on the wooden cabinet", "black bowl 2"),
    ],
)
def test_twins_are_told_apart_by_what_is_around_them(reader, where, bowl):
    scene = scene_of(
        piece("black bowl", 0.55, -0.1),
        piece("black bowl 2", 0.6, 0.35, 0.2),
        piece("ramekin", 0.45, 0.0),
        piece("wooden cabinet", 0.6, 0.35, size=(0.25, 0.2, 0.2)),
        PLATE,
    )
    said = f"pick the black bowl {where} and place it on the plate"
    assert outcome(said, scene, reader) == f"{bowl} in plate"
