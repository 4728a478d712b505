"""Where names come from, and when none is given."""

import numpy as np
import pytest
from fake_vision import Embedder

from rtp_ros.perception.learned.mentions import asserted, mentioned, said_to_carry
from rtp_ros.perception.learned.vocabulary import Vocabulary, built_in_names, names_a_container


@pytest.fixture
def embedder(monkeypatch, tmp_path):
    monkeypatch.setenv("RTP_CACHE", str(tmp_path))
    return Embedder(None)


def test_every_built_in_name_has_its_vector():
    listed = [name for group in built_in_names() for name in group]
    assert sorted(Vocabulary(None).names) == sorted(listed)


def test_the_owners_name_is_preferred_only_where_it_fits(embedder):
    vocabulary = Vocabulary(embedder.of_names, [" Catsup"])
    assert vocabulary.name(embedder.looking_like("ketchup bottle")).name == "catsup"
    assert vocabulary.name(embedder.looking_like("banana")).name == "banana"
    assert vocabulary.name(embedder.looking_like("")).name == ""


def test_a_name_is_embedded_once(embedder):
    for _ in range(2):
        Vocabulary(embedder.of_names, ["catsup", "mug"]).look_for(["catsup", "杯子"])
    assert embedder.names == ["catsup", "杯子"]


@pytest.mark.parametrize(
    ("instruction", "phrases"),
    [
        ("Put the ketchup in the salad bowl.", ["ketchup", "salad bowl"]),
        ("Please move the two big lemons and the red soup can.", ["lemon", "soup can"]),
        ("oat milk 2 in left", ["oat milk"]),
        ("Put everything away, but not the blue box!", []),
        ("", []),
        ("the akita black bowl on the wooden cabinet", ["akita black bowl", "wooden cabinet"]),
    ],
)
def test_an_instructions_nouns_are_picked_out(instruction, phrases):
    assert mentioned(instruction, ["lemon"]) == phrases


@pytest.mark.parametrize(
    ("instruction", "is_furnished", "phrases"),
    [
        ("Push the big red jar onto the top of the drawer. knife", False, ["jar", "drawer"]),
        ("Put the jar in the drawer.", True, ["jar"]),
        ("Put a jar and the lemons in my bowl.", False, ["bowl"]),
        ("If the jar is there, fetch it.", False, []),
        ("Stow everything except the knife.", False, []),
    ],
)
def test_only_a_definite_phrase_asserts_that_a_thing_is_there(instruction, is_furnished, phrases):
    assert asserted(instruction, is_furnished) == phrases


def test_a_description_says_what_carries_a_thing_and_a_destination_does_not():
    words = "Take the bowl on the stove, and put it on the plate."
    assert said_to_carry(words, asserted(words)) == ["stove"]


def test_a_thing_between_a_bowl_and_a_plate_is_still_a_container(embedder):
    kinds = "bowl", "plate", "tray"
    naming = Vocabulary(None).name(sum(map(embedder.looking_like, kinds)) / 2.7)
    assert naming.is_container
    assert not Vocabulary(None).name(embedder.looking_like("stapler")).is_container


def test_a_container_is_known_by_its_last_words():
    names = ["salad bowl", "frying pan", "bowling pin", "teapot"]
    assert [names_a_container(name) for name in names] == [True, True, False, False]


@pytest.mark.long
def test_the_shipped_vectors_are_the_models(config):
    from rtp_ros.perception.learned.embedder import Embedder as Real

    own = Real(config.model).of_names(["mug", "wall"])
    vocabulary = Vocabulary(None)
    assert np.array([vocabulary._vector(n) for n in ("mug", "wall")]) == pytest.approx(
        own, abs=1e-3
    )
