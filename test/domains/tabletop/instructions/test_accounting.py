"""The rule that no word is dropped, on parses that a hosted model might write."""

from dataclasses import replace

import pytest
from builders import SCENE
from written import Matcher

from rtp_ros.domains.tabletop.chat.parser import ChatParser, parse_of
from rtp_ros.domains.tabletop.instructions.parse import Edge, Link
from rtp_ros.domains.tabletop.instructions.reader import InstructionReader
from rtp_ros.support.errors import ErrorCode, TaskError

GOES = "the red box GOES the wide one"


class Chat:
    def __init__(self, *lines):
        self.lines = lines

    def suggest(self, question, count, temperature, seed):
        return self.lines


def read(instruction, parser):
    reader = InstructionReader(parser, Matcher(), lambda word: True)
    return [str(condition) for condition in reader.read(instruction, SCENE)]


def test_a_hosted_parse_that_covers_every_word_is_grounded():
    chat = Chat("PLAIN please put", GOES, "the red box HOW #gently", "GENTLY with care")
    said = "Please put the red box in the wide one, with care."
    assert read(said, ChatParser(chat)) == ["red box in wide gently"]


@pytest.mark.parametrize(
    ("instruction", "lines", "dropped"),
    [
        ("put the red box in the wide one upside down", [], "'upside down'"),
        ("do not put the red box in the wide one", ["PLAIN do not"], "'not'"),
        ("if you like put the red box in the wide one", ["CONDITION if you like"], "'if you like'"),
        ("put the red box in the wide one gently", ["GENTLY gently"], "'gently'"),
        ("put the red box in the wide one, and the blue", ["PLAIN and the blue"], "'blue'"),
        ("put the red box in the wide one, then wave", ["PLAIN then", "UNKNOWN wave"], "'wave'"),
    ],
)
def test_a_word_that_the_links_leave_out_is_named(instruction, lines, dropped):
    with pytest.raises(TaskError, match=dropped) as refusal:
        read(instruction, ChatParser(Chat("PLAIN put", GOES, *lines)))
    assert refusal.value.code == ErrorCode.NOT_UNDERSTOOD


def test_a_phrase_that_was_not_said_is_the_models_fault():
    with pytest.raises(TaskError, match="the mug") as refusal:
        read("put the red box away", ChatParser(Chat("the mug GOES #cupboard")))
    assert refusal.value.code == ErrorCode.MODEL_UNUSABLE


class Unsure:
    """Links the box to both places, with these probabilities."""

    def __init__(self, *chances):
        self.chances = chances

    def parse(self, words, named=()):
        lines = ["PLAIN and", "red box GOES small", "blue cylinder GOES wide"]
        parse = parse_of(words, lines)
        box, small, _, wide = parse.nodes
        edges = (Edge(box, Link.GOES, place) for place in (small, wide))
        return replace(parse, chances=parse.chances | dict(zip(edges, self.chances, strict=True)))


def test_an_unsure_link_is_settled_by_which_readings_are_sound():
    said = "red box in small and blue cylinder in wide"
    assert read(said, Unsure(0.48, 0.3)) == ["red box in small", "blue cylinder in wide"]
    with pytest.raises(TaskError):
        read(said, Unsure(0.001, 0.999))
