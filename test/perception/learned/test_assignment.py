"""A name that is asked for goes to the thing that it nearly fits, and to no other."""

import pytest
from fake_vision import Embedder

from rtp_ros.perception.learned.assignment import assigned, guessed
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


def test_a_guess_goes_to_the_best_fit_and_its_twins():
    things = [(name, blend(name)) for name in ("stapler", "bowl", "mug", "bowl")]
    vocabulary = Vocabulary(lambda names: [Vocabulary(None)._built_in["bowl"] for _ in names])
    assert guessed(vocabulary, ["rice bowl"], things) == ["", "rice bowl", "", "rice bowl"]
    twins = [("", blend("bowl"))] * 2
    assert guessed(vocabulary, ["rice bowl"], twins, [(1, "rice bowl")]) == ["", "rice bowl"]


@pytest.fixture(autouse=True)
def _own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("RTP_CACHE", str(tmp_path))


def test_a_thing_between_two_bottles_is_called_a_bottle():
    picture = blend("ketchup bottle", "mustard bottle", "shampoo bottle", "wine bottle")
    assert Vocabulary(EMBEDDER.of_names).name(1.1 * picture).name == "bottle"
