"""Stacks, containers as objects, and the hidden properties of every kind of object."""

import pytest
import trimesh
from scripted import ScriptedHand, failing, shape, world_of

from rtp_ros.sim.simulation import Simulation
from rtp_ros.sim.truth import final_places, true_scene
from rtp_ros.support.errors import UsageError

PLATE = shape("plate", "plate", (0.2, 0.2, 0.02), "white")
BOWL = shape("bowl", "bowl", (0.14, 0.14, 0.05), "blue")


def test_relations_are_scored_from_true_poses(config, tmp_path):
    objects = (
        shape("top", on="middle"),
        shape("middle", on="base"),
        shape("base", at=[0.5, -0.2, 0]),
        shape("ball", "sphere", (0.04,) * 3, inside="bowl"),
        BOWL | {"on": "plate"},
        PLATE | {"at": [0.5, -0.03, 0]},
    )
    goal = ["top on middle", "middle on base", "base on table", "base right of plate"]
    goal += ["base next to plate", "bowl on plate", "ball in bowl"]
    simulation = Simulation(world_of(tmp_path, *objects, goal=goal), config.arm)
    simulation.sleep(0.5)
    assert not failing(simulation)
    truth = true_scene(simulation)
    assert truth.find("top").pose.z == pytest.approx(truth.find("middle").top, abs=0.001)
    simulation.stand(truth.find("top"), 0.4, 0.3)
    simulation.stand(truth.find("bowl"), 0.6, 0.3)
    simulation.sleep(0.5)
    assert failing(simulation) == ["top on middle", "bowl on plate", "ball in bowl"]


@pytest.mark.parametrize("hidden", ["", "slippery", "fragile"])
@pytest.mark.parametrize("kind", ["mesh", "sphere", "basket"])
def test_any_object_can_slip_or_break(config, tmp_path, kind, hidden):
    trimesh.creation.box((0.05,) * 3).export(tmp_path / "cube.stl")
    entry = {
        "mesh": {"name": "it", "model": "cube.stl"},
        "sphere": shape("it", "sphere", (0.05,) * 3),
        "basket": shape("it", "basket", (0.1, 0.1, 0.05)),
    }[kind]
    entry |= {
        "at": [0.5, -0.048 * (kind == "basket"), 0],
        "hidden": {hidden: True} if hidden else {},
    }
    hand = ScriptedHand(world_of(tmp_path, entry), config.arm)
    hand.take(0.5, 0, 0.025, 0.004 if kind == "basket" else 0.05, config.arm.gripper.normal_n)
    hand.move(0.5, 0, 0.2)
    hand.simulation.sleep(1.0)
    (item,) = true_scene(hand.simulation).objects
    assert (item.place == "hand", item.broken) == (not hidden, hidden == "fragile")
    if item.broken:
        assert item.place == "table" and hand.simulation.points_of(item)[:, 2].max() < 0.02


def test_a_container_is_an_object_of_the_score_only_if_it_is_to_be_moved(tmp_path):
    def scored(*goal):
        return set(final_places(world_of(tmp_path, shape("die"), BOWL, PLATE, goal=goal).scene))

    assert scored("die in bowl") == {"die"}
    assert scored("bowl on plate") == {"die", "bowl"}


@pytest.mark.parametrize(
    ("objects", "words"),
    [
        ([shape("a", on="b"), shape("b", on="a")], "rest on itself"),
        ([shape("a", on="c"), shape("b")], r"objects\[0\].on: expected one of a, b"),
        ([shape("a", inside="b"), shape("b")], "no hollow"),
        ([shape("a", on="c"), shape("b", on="c"), shape("c")], "already on the c"),
        ([shape("a", "sphere")], "three sides are its diameter"),
        ([{"colour": "red", "shape": "box"}], r"objects\[0\].size: this is required"),
        ([{"model": "a.obj"}], "needs a name"),
        ([shape("a", model="a.obj")], "its own shape and size"),
    ],
)
def test_an_entry_that_cannot_be_built_says_why(tmp_path, objects, words):
    with pytest.raises(UsageError, match=words):
        world_of(tmp_path, *objects)
