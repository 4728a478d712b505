"""Household readings, written out: preferences, orders, rooms and things not seen yet."""

from dataclasses import replace

import pytest

from rtp_ros.bench.instructions import judge
from rtp_ros.domains.tabletop.instructions import selectors
from rtp_ros.domains.tabletop.instructions.checks import check_reading
from rtp_ros.domains.tabletop.instructions.grounding import ground
from rtp_ros.domains.tabletop.instructions.spelling import repair
from rtp_ros.domains.tabletop.instructions.words import split
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.scene import Compartment, Room, Scene, SceneObject, Size
from rtp_ros.support.errors import ErrorCode, TaskError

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


def outcome(reading, scene):
    try:
        return "; ".join(map(str, ground(selectors.parse(reading.split()), scene)))
    except TaskError as error:
        return error.code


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
            "mug on study table; tea in tall crate after mug; jam on kitchen counter",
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


def test_the_benchmark_takes_an_ordered_reading_for_an_unordered_label():
    label = [Condition("mug", "basket"), Condition("crackers", "basket")]
    read = [label[0], replace(label[1], after=("mug",))]
    assert judge(label, read, CELL) == "right"


@pytest.mark.parametrize(
    ("words", "reading", "dropped"),
    [
        ("bring tea to the study; if there is none, jam", "tea | jam > study", "tea > study"),
        ("bring tea to the study, but not before the jam", "jam + tea > study", "tea > study"),
        ("tea and jam to the study; don't swap them", "tea + jam > study", "tea and jam > study"),
        ("I'm in the study, bring me tea", "tea > study", "tea > here"),
        ("put the tea in the shoe tray", "tea > shoe tray", "tea > cupboard"),
        ("stow the tea and the sumac", "tea and sumac > cupboard", "tea > cupboard"),
    ],
)
def test_only_a_reading_that_drops_something_is_vetoed(words, reading, dropped):
    check_reading(split(words), reading.split(), 1.0, START)
    with pytest.raises(TaskError):
        check_reading(split(words), dropped.split(), 1.0, START)


@pytest.mark.parametrize(
    "words",
    ["stow the tea and the box", "stow the tea, but not here", "don't leave the tea in the study"],
)
def test_a_word_that_matters_is_not_taken_for_a_figure_of_speech(words):
    reading = ["tea", ">", "cupboard"]
    for harmless in ("find tea and box it up", "I'm not fussy; don't leave the tea lying around"):
        check_reading(split(harmless), reading, 1.0, START)
    with pytest.raises(TaskError):
        check_reading(split(words), reading, 1.0, START)


@pytest.mark.parametrize("scene", [START, END])
def test_spelling_leaves_the_names_of_unseen_things_alone(scene):
    typed = split("brnig the sumac, tahini, mace and chai to teh kitchn")
    meant = split("bring the sumac, tahini, mace and chai to the kitchen")
    assert repair(typed, scene, lambda word: False) == meant
