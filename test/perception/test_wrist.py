"""A camera on the wrist, in lockstep with physics."""

import math

import numpy as np
import pytest
from builders import small_world

from rtp_ros.bench.episodes import run_deployment
from rtp_ros.config.schema import load_config
from rtp_ros.domains.tabletop.state.actions import parse_action
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.outcomes import Outcome
from rtp_ros.robot.kinematics import ToolPose
from rtp_ros.sim import wrist_camera
from rtp_ros.sim.cell import SimulatedCell
from rtp_ros.sim.truth import final_places, true_scene
from rtp_ros.sim.world import load_world
from rtp_ros.support.errors import TaskError, UsageError
from rtp_ros.support.paths import SHARE

WRIST = "camera: {mount: wrist}\n"
BEHIND_THE_LOAD = """format: 1
camera: {mount: wrist}
cupboard: {at: [0.5, 0.35, 0], compartments: [{name: tray, size: [0.14, 0.14, 0.04]}]}
objects:
  - {colour: red, shape: box, size: [0.06, 0.1, 0.06], at: [0.5, -0.3, 0]}
  - {colour: green, shape: box, size: [0.03, 0.03, 0.04], at: [0.36, 0.04, 0]}
  - {colour: blue, shape: mug, size: [0.06, 0.06, 0.07], at: [0.32, -0.06, 0]}
"""


def act(cell, text):
    report = cell.execute(parse_action(text), cell.observe(Cancel()), Cancel())
    assert report.outcome == Outcome.SUCCEEDED, report


@pytest.mark.parametrize("profile", ["panda", "ur5e"])
def test_things_are_measured_picked_and_placed_with_the_hand_in_view(write, profile):
    config = load_config(write(f"format: 1\narm: {{profile: {profile}}}", "config.yaml"))
    world = load_world(write(small_world(more=WRIST)))
    with SimulatedCell(world, config) as cell:
        for seen in cell.observe(Cancel()).objects:
            true = world.scene.find(seen.name)
            assert math.dist(seen.pose[:3], true.pose[:3]) < 0.003
            assert sorted(seen.size) == pytest.approx(sorted(true.size), abs=0.003)
        act(cell, "pick red box normally")
        view, depth = cell.executor.look(Cancel()), cell.camera.develop().depth_m
        assert np.mean((depth > 0) & (depth < 0.25)) > 0.03
        assert ([item.place for item in view.scene.objects], view.clutter) == (
            ["table", "hand"],
            (),
        )
        act(cell, "place red box in wide compartment")
        assert cell.observe(Cancel()).find("red box").place == "wide"
        assert final_places(true_scene(cell.simulation))["red box"] == "wide"


@pytest.mark.parametrize("nearest_m", [0.07, 0.28], ids=["D405", "D435"])
def test_what_the_load_hides_is_neither_gone_nor_free_space(config, write, monkeypatch, nearest_m):
    monkeypatch.setattr(wrist_camera, "NEAREST_M", nearest_m)
    with SimulatedCell(load_world(write(BEHIND_THE_LOAD)), config) as cell:
        before = cell.executor.look(Cancel())
        act(cell, "pick red box normally")
        after = cell.executor.look(Cancel())
        colours = cell.camera.develop().rgb.astype(int)
    assert not (colours[..., 1] > colours[..., [0, 2]].max(axis=2) + 40).any()  # no green is seen
    assert math.dist(*(v.scene.find("green box").pose[:3] for v in (before, after))) < 0.002
    assert len(after.clutter) >= len(before.clutter) > 0  # the mug's handle


def stop_at(cell, target):
    """Moves the arm there behind the executor's back, as a cancelled motion leaves it."""
    positions = cell.executor.planner.paths.reach(target)[1]
    cell.executor._motion.transit([cell.simulation.state().positions, positions], Cancel())


def test_an_arm_that_was_stopped_low_finds_its_way_back_or_says_why_not(config, write, monkeypatch):
    with SimulatedCell(load_world(write(BEHIND_THE_LOAD)), config) as cell:
        before = cell.observe(Cancel())
        stop_at(cell, ToolPose(0.5, -0.3, 0.1, 0.0))
        with monkeypatch.context() as patch:
            patch.setattr(wrist_camera, "NEAREST_M", 0.28)
            with pytest.raises(TaskError, match="sees too little from here; guide the arm"):
                cell.observe(Cancel())
        after = cell.observe(Cancel())
    assert [(o.name, o.id) for o in after.objects] == [(o.name, o.id) for o in before.objects]


def test_a_shelf_has_no_wrist_camera(write):
    shelf = (
        "format: 1\ncupboard: {opening: front, compartments: [{name: a, size: [0.3, 0.3, 0.2]}]}"
    )
    objects = "\nobjects: [{colour: red, shape: box, size: [0.04, 0.04, 0.08]}]\n"
    with pytest.raises(UsageError, match=r"camera\.mount: a wrist camera looks down"):
        load_world(write(shelf + objects + WRIST))


@pytest.mark.long
def test_a_goal_is_reached(config, pretrained):
    world = load_world(SHARE / "sim_worlds" / "wrist.yaml")
    (episode,) = run_deployment(config, "full", 0, [world])
    assert (episode["success"], episode["believed_success"]) == (True, True)
