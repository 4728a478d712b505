"""Household readings, written out: preferences, orders, rooms and things not seen yet."""

from dataclasses import replace

import pytest
from written import outcome

from rtp_ros.domains.tabletop.state.scene import Compartment, Room, Scene, SceneObject, Size
from rtp_ros.support.errors import ErrorCode

ROOMS = (
    Room("kitchen", "kitchen counter", ("dining room",)),
    Room("dining room", "dining room table", ("kitchen", "study")),
    Room("study", "study table", ("dining room",)),
)
SPACES = (
    Compartment("basket", Size(0.2, 0.2, 0.1), several=True, room="study"),
    Compartment("shoe tray", Size(0.1, 0.1, 0.1), several=True, room="dining room"),
    Compartment("tall crate", Size(0.1, 0.1, 0.2), several=True, room="dining room"),
)


def thing(name, colour, place, room, height=0.1):
    return SceneObject(name, colour, "box", Size(0.04, 0.04, height), place=place, room=room)


OBJECTS = (
    thing("coffee tin", "red", "kitchen counter", "kitchen"),
    thing("apple juice", "orange", "kitchen counter", "kitchen"),
    thing("mug", "blue", "kitchen counter", "kitchen"),
    thing("tomato soup", "red", "study table", "study", 0.2),
    thing("crackers", "white", "basket", "study"),
)
START = Scene(OBJECTS[:3], SPACES, ROOMS, "kitchen", ("kitchen",))
END = replace(START, objects=OBJECTS, searched=tuple(room.name for room in ROOMS))
CELL = Scene(
    tuple(replace(item, place="table", room="") for item in OBJECTS),
    tuple(replace(space, room="") for space in SPACES),
)
SEARCH = "robot in every room"


@pytest.mark.parametrize(
    ("reading", "goal"),
    [
        ("some tea | mug | nothing > study", "tea else mug else nothing on study table"),
        ("mug and tea | jam > basket", "mug in basket; tea else jam in basket"),
        (
            "mug + tea | jam + salt > tray",
            "mug in shoe tray; tea else jam in shoe tray after mug; salt in shoe tray after tea",
        ),
        (
            "mug > study + tea > crate ; jam > here",
            "mug on study table; jam on kitchen counter; tea in tall crate after mug",
        ),
        ("tea tin and orange juice > basket", "tea tin in basket; orange juice in basket"),
        ("orange and crackers > cupboard", "orange in cupboard; crackers in cupboard"),
        ("mug > table in dining room", "mug on dining room table"),
        ("mug > dining table", "mug on dining room table"),
        ("mug > counter", "mug on kitchen counter"),
        ("mug > basket in study", "mug in basket"),
        ("mug > a container in dining room", "mug in cupboard; mug not in basket"),
        ("mug > basket in kitchen", ErrorCode.NOT_GROUNDED),
        ("mug > table", ErrorCode.NOT_GROUNDED),
        ("mug > garage", ErrorCode.NOT_GROUNDED),
        ("robot > study", "robot in study"),
        ("red things > basket", f"coffee tin in basket; {SEARCH}"),
        ("biggest box > basket + mug > study", SEARCH),
        ("everything - tea > cupboard", SEARCH),
        ("all @ study > kitchen", "robot in study"),
        ("all @ kitchen - mug and apple juice > basket", "coffee tin in basket; "
         "apple juice on kitchen counter; mug on kitchen counter"),
    ],
)  # fmt: skip
def test_before_the_search(reading, goal):
    assert outcome(reading, START) == goal


@pytest.mark.parametrize(
    ("reading", "goal"),
    [
        ("tea | soup > kitchen", "tea else tomato soup on kitchen counter"),
        ("tea | nothing > kitchen", "tea else nothing on kitchen counter"),
        ("a tin of coffee > study", "coffee tin on study table"),
        ("coffee and blue box > study", "coffee tin on study table; mug on study table"),
        ("crackers > table", "crackers on table"),
        ("biggest box > basket", "tomato soup in basket"),
        ("all @ study > kitchen", "tomato soup on kitchen counter; crackers on kitchen counter"),
        ("tea | jam > study", ErrorCode.NOT_GROUNDED),
        ("tea tin > study", ErrorCode.NOT_GROUNDED),
        ("orange juice > study", ErrorCode.NOT_GROUNDED),
        ("orange > study", ErrorCode.NOT_GROUNDED),
        ("tomato > study", ErrorCode.NOT_GROUNDED),
        ("mug @ study > basket", ErrorCode.NOT_GROUNDED),
    ],
)
def test_after_the_search(reading, goal):
    assert outcome(reading, END) == goal


@pytest.mark.parametrize(
    ("reading", "goal"),
    [
        ("tea | mug > basket", "tea else mug in basket"),
        ("mug + crackers > basket", "mug in basket; crackers in basket after mug"),
        ("mug > here", ErrorCode.NOT_UNDERSTOOD),
        ("robot > kitchen", ErrorCode.NOT_UNDERSTOOD),
    ],
)
def test_in_a_single_cell(reading, goal):
    assert outcome(reading, CELL) == goal
