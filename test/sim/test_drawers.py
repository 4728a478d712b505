"""Drawers: where they stand, that a hand can work them, and what ground truth says of them."""

import math

import pytest
from scripted import ScriptedHand, failing, shape, world_of

from rtp_ros.config.drawers import drawer_parts
from rtp_ros.config.schema import load_config
from rtp_ros.sim.truth import extension_m, true_scene
from rtp_ros.support.errors import UsageError

DRAWER = {"name": "drawer", "kind": "drawer", "size": [0.18, 0.16, 0.08]}
CAN = shape("can", "tin", (0.06, 0.06, 0.1))


@pytest.mark.parametrize("arm", ["panda", "ur5e"])
def test_a_hand_opens_it_stands_a_can_in_it_and_shuts_it(write, tmp_path, arm):
    arm = load_config(write(f"format: 1\narm: {{profile: {arm}}}")).arm
    goal = ["can in drawer", "drawer closed"]
    world = world_of(tmp_path, CAN | {"at": [0.5, 0.2, 0]}, furniture=[DRAWER], goal=goal)
    hand, (drawer,), force = ScriptedHand(world, arm), world.workcell.drawers, arm.gripper.normal_n
    simulation, widest = hand.simulation, hand.simulation.fingers.widest_m
    shut, pulled = (drawer_parts(drawer, 0.0, out) for out in (0.0, drawer.travel))

    def slide(start, end):
        hand.take(*start.bar.pose[:2], drawer.handle.height, drawer.handle.thickness, force)
        hand.move(*end.bar.pose[:2], drawer.handle.height)
        hand.grip(widest, force)
        hand.move(*end.bar.pose[:2], 0.26)

    assert failing(simulation) == ["can in drawer"]
    slide(shut, pulled)
    assert extension_m(simulation, drawer) == pytest.approx(drawer.travel, abs=0.004)
    assert true_scene(simulation).states == ("drawer open",)
    hand.take(0.5, 0.2, 0.08, 0.06, force, math.pi / 2)
    for spot, z in (((0.5, 0.2), 0.26), (pulled.inside.pose, 0.26), (pulled.inside.pose, 0.092)):
        hand.move(*spot[:2], z)
    hand.grip(widest, force)
    hand.move(*pulled.inside.pose[:2], 0.26)
    assert failing(simulation) == ["drawer closed"]
    slide(pulled, shut)
    assert not failing(simulation)


def test_things_start_in_it_and_an_owner_measures_it(config, tmp_path):
    second = DRAWER | {"name": "other drawer"}
    world = world_of(
        tmp_path, CAN | {"in": "drawer"}, furniture=[DRAWER, second], goal=["drawer open"]
    )
    cell = world.measured(config).workcell
    assert [own.name for own in cell.drawers] == ["drawer", "other drawer"] and not cell.spaces()
    assert "the cabinet of drawer" in {solid.name for solid in cell.furniture()}
    simulation = ScriptedHand(world, config.arm).simulation
    assert true_scene(simulation).find("can").place == "drawer"
    assert failing(simulation) == ["drawer open"]
    simulation.data.joint("drawer/other drawer").qpos = 0.05
    assert true_scene(simulation).states == ("drawer closed", "other drawer ajar")


@pytest.mark.parametrize(
    ("drawer", "can", "goal", "words"),
    [
        ({"size": [0.6, 0.5, 0.1]}, {}, [], "no room within reach"),
        ({"at": [0.3, 0, 0]}, {}, [], "outside the work area"),
        ({"at": [0.5, -0.3, -1.57]}, {"at": [0.5, -0.3, 0]}, [], "would overlap the drawer"),
        ({"size": [0.18, 0.16, 0.04]}, {"inside": "drawer"}, [], "drawer has no room for it"),
        ({"name": "can"}, {}, [], "used twice"),
        ({"kind": "sofa"}, {}, [], r"furniture\[0\].kind"),
        ({}, {}, ["drawer shut"], "either open or closed"),
    ],
)
def test_a_drawer_that_cannot_be_built_says_why(tmp_path, drawer, can, goal, words):
    with pytest.raises(UsageError, match=words):
        world_of(tmp_path, CAN | can, furniture=[DRAWER | drawer], goal=goal)
