"""What a release offered is still there, and what it stored still opens.

The samples in data/ are as that release wrote them. Those of the learner are opened in
test_store.py, test_learned.py and test_pretraining.py.
"""

import runpy
import sys
import types

import pytest
import yaml
from builders import DATA
from commands import run

from rtp_ros.config.schema import load_config
from rtp_ros.domains.tabletop.skills.stroke import Skill
from rtp_ros.report.episodes import read_episodes
from rtp_ros.robot.hand import Hand
from rtp_ros.robot.rulebook import read_rules
from rtp_ros.sim.world import load_world
from rtp_ros.support.paths import SHARE


def test_the_public_surface_has_only_grown():
    done = run([sys.executable, SHARE / "scripts" / "public_surface.py"])
    assert done.returncode == 0, done.stderr
    released = (DATA / "surface-1.txt").read_text().splitlines()
    assert set(released) - set(done.stdout.splitlines()) == set()


def test_the_public_surface_has_what_a_class_inherits():
    surface = runpy.run_path(str(SHARE / "scripts" / "public_surface.py"))

    class Inheriting(Skill):
        pass

    assert {"It(name) at 0", "It.ways(item) at 1"} <= set(surface["members"]("It", Inheriting))


def leaves(tree, path=()):
    if not isinstance(tree, dict | list):
        return {(path, tree)}
    branches = tree.items() if isinstance(tree, dict) else enumerate(tree)
    return {leaf for key, branch in branches for leaf in leaves(branch, (*path, key))}


def test_a_config_keeps_every_setting():
    written = yaml.safe_load((DATA / "config-1.yaml").read_text())
    del written["arm"]["profile"]
    assert leaves(written) <= leaves(load_config(DATA / "config-1.yaml").model_dump(mode="json"))


@pytest.mark.parametrize(
    ("file", "name", "place", "goal"),
    [
        ("world-1.yaml", "red tin", "left", "blue mug in cupboard"),
        ("home-1.yaml", "soap", "basket", "tea else cocoa on study table"),
    ],
)
def test_a_world_opens(file, name, place, goal):
    world = load_world(DATA / file)
    assert (world.scene.find(name).place, str(world.goal[0])) == (place, goal)


def test_an_episode_opens():
    (episode,) = read_episodes(DATA / "episode-1.jsonl")
    slip = episode.steps[2]
    assert (episode.success, len(episode.steps), len(episode.lessons)) == (True, 10, 1)
    assert (slip.verdict.cause, slip.update.version, len(slip.candidates)) == ("slipped", 1, 4)


def test_rules_open():
    assert list(map(str, read_rules(DATA / "rules-1.yaml"))) == ["red box not in wide"]


def test_a_grasp_is_remembered(config):
    class Holding:
        def state(self):
            return types.SimpleNamespace(opening_m=0.04)

    hand = Hand(config.arm.gripper, 0.08, Holding(), None, DATA / "hand-1.json")
    assert hand.grasp().item.name == "red box"
