"""Grounding, spelling and the checks on a reading, and then the whole reader."""

import contextlib
import itertools

import pytest
from builders import SCENE, thing

from rtp_ros.bench.instructions import judge
from rtp_ros.domains.tabletop.instructions import selectors
from rtp_ros.domains.tabletop.instructions.checks import check_reading
from rtp_ros.domains.tabletop.instructions.contradictions import contradictions
from rtp_ros.domains.tabletop.instructions.generator import examples
from rtp_ros.domains.tabletop.instructions.grounding import ground
from rtp_ros.domains.tabletop.instructions.spelling import repair
from rtp_ros.domains.tabletop.instructions.words import content, split
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.scene import Scene
from rtp_ros.support.errors import ErrorCode, TaskError

THREE = Scene((*SCENE.objects, thing("green cylinder", (0.03, 0.03, 0.06))), SCENE.compartments)
STOWED = ["red box in cupboard", "blue cylinder in cupboard", "green cylinder in cupboard"]


def outcome(read):
    try:
        return sorted(str(condition) for condition in read())
    except TaskError as error:
        return error.code


def expect(goal):
    return goal if isinstance(goal, ErrorCode) else sorted(goal)


@pytest.mark.parametrize(
    ("reading", "goal"),
    [
        ("everything > cupboard", STOWED),
        ("red box > small one", ["red box in small"]),
        ("everything - red box > cupboard", [*STOWED[1:], "red box on table"]),
        ("cylinders > cupboard ; rest > stay", [*STOWED[1:], "red box on table"]),
        ("red box > cupboard - wide", ["red box in cupboard", "red box not in wide"]),
        ("biggest cylinder > cupboard", ["blue cylinder in cupboard"]),
        ("cylinder > small", ErrorCode.NOT_GROUNDED),
        ("purple box > cupboard", ErrorCode.NOT_GROUNDED),
        ("red box > fridge", ErrorCode.NOT_GROUNDED),
        ("cylinders > wide", ErrorCode.CONFLICTING_GOAL),
        ("red box > stay", ErrorCode.NOT_UNDERSTOOD),
    ],
)
def test_a_reading_is_grounded_in_the_scene(reading, goal):
    assert outcome(lambda: ground(selectors.parse(reading.split()), THREE)) == expect(goal)


@pytest.mark.parametrize(
    ("words", "reading", "confidence"),
    [
        ("stow the red box and the blue cylinder", "red box > cupboard", 1.0),
        ("do not stow the red box", "red box > cupboard", 1.0),
        ("put the red box in the wide one", "red box > cupboard", 1.0),
        ("the box on the table goes in the cupboard", "box > table", 1.0),
        ("stow the red box", "red box > cupboard", 0.3),
    ],
)
def test_a_reading_that_skips_words_or_is_unsure_is_vetoed(words, reading, confidence):
    check_reading(["stow", "the", "red", "box"], ["red", "box", ">", "cupboard"], 1.0, THREE)
    with pytest.raises(TaskError):
        check_reading(words.split(), reading.split(), confidence, THREE)


@pytest.mark.parametrize(
    ("words", "reading", "doubt"),
    [
        ("The wide one is wet. Put the red box away.", "red box > wide one", "wide one"),
        ("I need the wide one, so put the red box elsewhere", "red box > wide one", "wide one"),
        ("Steer clear of the wide one with the red box", "red box > wide one", "steer clear of"),
        ("Put no boxes away", "boxes > cupboard", "no boxes"),
        ("Put the red box on top of the cupboard", "red box > cupboard", "on top of"),
        ("Stow the red box if it is empty", "red box > cupboard", "if it is empty"),
        ("Stow the mug. No, wait, the jar", "mug | jar > cupboard", "no , wait"),
        ("A and B go in C and D respectively", "a and b > c and d", "respectively"),
        ("The wide one is free. Put the red box away there.", "red box > wide one", None),
        ("The wide one is wet. Put the red box away.", "red box > cupboard - wide one", None),
        ("Put the red box on top of the table", "red box > table", None),
        ("Stow the red box if it is there", "red box | nothing > cupboard", None),
    ],
)
def test_a_reading_that_the_words_contradict_is_vetoed(words, reading, doubt):
    with pytest.raises(TaskError, match=doubt) if doubt else contextlib.nullcontext():
        check_reading(split(words), reading.split(), 1.0, THREE)


def test_no_training_example_contradicts_its_own_reading():
    for words, reading in itertools.islice(examples(seed=1), 3000):
        assert reading == [selectors.REFUSE] or not list(contradictions(words, reading)), words


def test_a_strange_word_takes_less_confidence_amid_small_talk():
    request, reading = split("Defenestrate the red box"), ["red", "box", ">", "cupboard"]
    talk = split("We have guests coming in an hour, and I have a lot to do before they are here.")
    check_reading([*talk, *request], reading, 0.8, THREE)
    for words, confidence in (([*talk, *request], 0.7), (request, 0.8)):
        with pytest.raises(TaskError, match=r"unfamiliar: .*defenestrate"):
            check_reading(words, reading, confidence, THREE)


def test_typos_are_repaired_and_real_words_are_not():
    typed = ["teh", "redbox", "cupbaord", "bed"]
    assert repair(typed, THREE, {"bed"}.__contains__) == ["the", "red", "box", "cupboard", "bed"]


def test_constrained_decoding_can_write_every_training_example():
    for words, reading in itertools.islice(examples(seed=1), 3000):
        selectors.parse(reading)
        for at, word in enumerate([*reading, selectors.END]):
            assert word in selectors.successors(reading[:at], content(words)), (words, reading)


@pytest.mark.parametrize(
    ("expected", "read", "verdict"),
    [
        ("red box in small", "red box in small", "right"),
        ("red box in small", "red box in cupboard", "wrong_task"),
        ("red box in small", None, "needless_refusal"),
        (None, "red box in small", "wrong_task"),
        (None, None, "right"),
    ],
)
def test_the_benchmark_judges_by_meaning(expected, read, verdict):
    assert judge(*(g and [Condition.parse(g)] for g in (expected, read)), THREE) == verdict


@pytest.mark.parametrize(
    ("instruction", "goal"),
    [
        ("Put everything away.", STOWED),
        ("the red box goes in the small one", ["red box in small"]),
        ("stow the cylinders, leave the rest", [*STOWED[1:], "red box on table"]),
        ("could you put the gren cylinder in the wide compartment?", ["green cylinder in wide"]),
        ("count the boxes", ErrorCode.NOT_UNDERSTOOD),
        ("don't put the red box away", ErrorCode.NOT_UNDERSTOOD),
        ("?!", ErrorCode.NOT_UNDERSTOOD),
        ("put the purple box away", ErrorCode.NOT_GROUNDED),
        ("stow " * 500, ErrorCode.INVALID_GOAL),
    ],
    ids=lambda value: str(value)[:30],
)
def test_the_model_reads(pretrained, instruction, goal):
    assert outcome(lambda: pretrained.reader.read(instruction, THREE)) == expect(goal)
