"""A name that is asked for goes to the thing that it nearly fits, and to no other."""

import pytest
from fake_vision import Embedder

from rtp_ros.perception.learned.assignment import assigned
from rtp_ros.perception.learned.vocabulary import Vocabulary

EMBEDDER = Embedder(None)


def blend(*names):
    return sum(map(EMBEDDER.looking_like, names)) / len(names)


@pytest.mark.parametrize(
    ("phrase", "in_use", "names"),
    [
        ("tuna can", (), ["tuna can", "stapler"]),
        ("tuna can", ("tuna can",), ["can", "stapler"]),
        ("banana", (), ["can", "stapler"]),
    ],
)
def test_only_a_near_fit_takes_the_name(phrase, in_use, names):
    things = [("can", blend("soup can", "tuna can")), ("stapler", blend("stapler"))]
    assert assigned(Vocabulary(EMBEDDER.of_names), [phrase], things, in_use) == names


def test_a_thing_between_two_bottles_is_called_a_bottle():
    picture = blend("ketchup bottle", "mustard bottle", "shampoo bottle", "wine bottle")
    assert Vocabulary(EMBEDDER.of_names).name(1.1 * picture).name == "bottle"
