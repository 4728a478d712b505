"""Sentences that relate things, or open and close them, through the real reader."""

from dataclasses import replace

import pytest
from stacks import BIN, BOWL, PLATE, block, scene_of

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

COMMON = [
    ("Stack the red box on the blue box.", ["red box on blue box"]),
    ("Put the can by the bin.", ["can next to bin"]),
    ("Push the plate to the left of the bowl.", ["plate left of bowl by pushing"]),
    ("Open the drawer, put the can in it, and close it.", ["can in drawer", "drawer closed"]),
]
MORE = [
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
]


@pytest.mark.parametrize(
    ("instruction", "goal"),
    [*COMMON, *(pytest.param(*case, marks=pytest.mark.long) for case in MORE)],
    ids=lambda value: str(value)[:40],
)
def test_the_reader_takes_relations_and_states(pretrained, instruction, goal):
    try:
        read = [str(condition) for condition in pretrained.reader.read(instruction, SCENE)]
    except TaskError as error:
        read = error.code
    assert read == goal
