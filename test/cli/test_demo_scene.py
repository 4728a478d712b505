"""The scene that `rtp demo` runs by default, with physics in lockstep."""

import argparse

import pytest

from rtp_ros.bench import episodes
from rtp_ros.cli import demo
from rtp_ros.install import model
from rtp_ros.llm.settings import MEANING_MODELS
from rtp_ros.sim.world import DEFAULT_WORLD, load_world

TOILETRIES, FRUIT = ("soap", "shampoo"), ("apple", "tangerine")


@pytest.fixture(scope="module")
def world():
    return load_world(demo.DEMO_WORLD)


def first_picks(episode, names):
    """The first try at each of these things, in the order of the steps."""
    firsts = {}
    for step in episode["steps"]:
        verb, subject, *_ = step["action"].split()
        if verb == "pick" and subject in names:
            firsts.setdefault(subject, step)
    return list(firsts.values())


def test_only_the_demo_has_the_everyday_scene_as_its_default(world):
    demo.add_arguments(parser := argparse.ArgumentParser())
    assert parser.parse_args([]).world == demo.DEMO_WORLD != DEFAULT_WORLD
    assert demo.hidden_properties(world) == ["soap is slippery", "shampoo is slippery"]


def test_the_models_are_textured_and_need_no_splitting(world):
    models = [body.model for body in world.bodies.values() if body.model]
    assert len(models) == 5
    assert all(piece.texture for own in models for piece in own.pieces)
    assert all(len(own.solids) == 1 for own in models)


def test_the_meaning_encoder_is_announced_only_before_its_download(
    world, config, monkeypatch, capsys
):
    fetched = []
    monkeypatch.setattr(model, "ensure_model", fetched.append)
    monkeypatch.setattr(model, "cached_folder", lambda name: name in fetched)
    for own, is_announced in ((load_world(DEFAULT_WORLD), False), (world, True), (world, False)):
        model.ensure_models(own.measured(config))
        assert ("meaning encoder: 1.2 GB" in capsys.readouterr().err) == is_announced
    assert set(fetched) == {config.model.name, *MEANING_MODELS}


@pytest.mark.long
def test_after_one_toiletry_slips_the_other_is_gripped_firmly_at_once(world, config):
    (episode,) = episodes.run_deployment(config, "full", 0, [world])
    assert (episode["success"], episode["believed_success"]) == (True, True)
    slip, other = first_picks(episode, TOILETRIES)
    assert slip["verdict"]["cause"] == "slipped"
    assert (other["action"].split()[-1], other["ok"]) == ("firmly", True)
    assert [step["action"].split()[-1] for step in first_picks(episode, FRUIT)] == ["normally"] * 2
    assert [lesson.split(" (")[0] for lesson in episode["lessons"]] == [
        "toiletries slip unless they are gripped firmly"
    ]
    assert episode["final"]["tea"] == "table"


@pytest.mark.long
def test_without_learning_both_toiletries_slip(world, config):
    (episode,) = episodes.run_deployment(config, "in-action", 0, [world])
    causes = [step["verdict"]["cause"] for step in first_picks(episode, TOILETRIES)]
    assert causes == ["slipped"] * 2
