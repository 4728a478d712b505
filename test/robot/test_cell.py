"""Perception and motion, on rendered images and contact physics."""

import math

import numpy as np
import pytest
from builders import small_world

from rtp_ros.bench import motion, perception
from rtp_ros.domains.tabletop.state.actions import parse_action
from rtp_ros.domains.tabletop.state.scene import COLOURS
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.robot.description import velocity_limits
from rtp_ros.robot.timing import time_path
from rtp_ros.sim.cell import SimulatedCell
from rtp_ros.sim.truth import true_scene
from rtp_ros.sim.world import load_world
from rtp_ros.support.errors import TaskError


def do(cell, words, cancel=None):
    return cell.execute(parse_action(words), cell.observe(Cancel()), cancel or Cancel())


def test_objects_are_named_and_measured_within_3_mm(config):
    summary = perception.summarise([perception.measure(config, s) for s in range(1000, 1005)])
    assert summary["named_rightly"] == 1
    assert summary["within_3_mm"] >= 0.95


def test_feasible_moves_succeed(config):
    # Seed 1001 has objects near the base, where a leaning elbow reads as contact.
    moves = motion.measure(config, 1001)["moves"]
    assert len(moves) >= 6
    assert [move for move in moves if not move["ok"]] == []


@pytest.mark.parametrize("at", [[0.317, 0.32, -1.45], [0.317, -0.32, 1.45]])
def test_a_grasp_at_the_end_of_the_wrists_travel_feels_no_false_contact(config, write, at):
    text = small_world(red=f"at: {at}").replace("0.04, 0.04, 0.08", "0.103, 0.028, 0.124")
    with SimulatedCell(load_world(write(text.replace("0.10, 0.10", "0.13, 0.10"))), config) as cell:
        for words in ("pick red box normally", "place red box in wide compartment"):
            assert do(cell, words).outcome == Outcome.SUCCEEDED
        assert true_scene(cell.simulation).find("red box").place == "wide"


def test_small_things_of_every_colour_are_named(config, write):
    looks = [(colour, ("box", "cylinder")[at % 2]) for at, colour in enumerate(COLOURS)]
    objects = [{"colour": c, "shape": s, "size": [0.022, 0.022, 0.03]} for c, s in looks]
    file = write(small_world().split("objects:")[0] + f"objects: {objects}")
    for seed in range(5):
        with SimulatedCell(load_world(file, seed), config) as cell:
            assert {o.name for o in cell.observe(Cancel()).objects} == set(map(" ".join, looks))


@pytest.mark.parametrize(
    ("hidden", "held_by"),
    [
        ("{}", {"gently", "normally", "firmly"}),
        ("{slippery: true}", {"firmly"}),
        ("{fragile: true}", {"gently"}),
    ],
)
@pytest.mark.parametrize("grip", ["gently", "normally", "firmly"])
def test_hidden_properties_act_through_the_grip(config, world, hidden, held_by, grip):
    with SimulatedCell(world(red=f"hidden: {hidden}"), config) as cell:
        report = do(cell, f"pick red box {grip}")
        seen, true = cell.observe(Cancel()), true_scene(cell.simulation)
    assert (report.outcome == Outcome.SUCCEEDED) == (grip in held_by)
    assert (true.find("red box").place == "hand") == (grip in held_by)
    broken = "fragile" in hidden and grip != "gently"
    assert seen.find("red box").broken == true.find("red box").broken == broken


@pytest.mark.parametrize(("grip", "broken"), [("gently", False), ("normally", True)])
def test_a_brittle_object_shows_its_break_only_when_it_is_put_down(config, world, grip, broken):
    with SimulatedCell(world(red="hidden: {brittle: true}"), config) as cell:
        assert do(cell, f"pick red box {grip}").outcome == Outcome.SUCCEEDED
        assert not cell.observe(Cancel()).held.broken
        do(cell, "place red box in wide compartment")
        assert cell.observe(Cancel()).find("red box").broken == broken


def test_a_descent_stops_on_a_clear_lid_and_keeps_the_object(config, world):
    with SimulatedCell(world(small="hidden: {covered: true}"), config) as cell:
        do(cell, "pick red box normally")
        report = do(cell, "place red box in small compartment")
        assert (report.outcome, report.cause) == (Outcome.FAILED, Cause.CONTACT)
        assert do(cell, "place red box in wide compartment").outcome == Outcome.SUCCEEDED
        assert true_scene(cell.simulation).find("red box").place == "wide"


def test_a_camera_that_under_measures_is_believed(config, world):
    with SimulatedCell(world(more="camera: {hidden: {size_scale: 0.8}}"), config) as cell:
        assert cell.observe(Cancel()).find("blue cylinder").size.x == pytest.approx(
            0.048, abs=0.003
        )


def test_an_object_that_is_taller_than_it_looks_is_still_picked_and_placed(config, world):
    with SimulatedCell(world(more="camera: {hidden: {size_scale: 0.7}}"), config) as cell:
        for words in ("pick blue cylinder normally", "place blue cylinder in wide compartment"):
            assert do(cell, words).outcome == Outcome.SUCCEEDED
        assert true_scene(cell.simulation).find("blue cylinder").place == "wide"


def test_a_known_collision_is_refused_without_motion(config, world):
    with SimulatedCell(world(), config) as cell:
        do(cell, "pick blue cylinder normally")
        scene, before = cell.observe(Cancel()), cell.simulation.now()
        action = parse_action("place blue cylinder in small compartment")
        report = cell.execute(action, scene, Cancel())
        assert (report.outcome, cell.simulation.now()) == (Outcome.REFUSED, before)
        assert "would hit a wall of small" in report.detail


def test_an_object_keeps_its_id_through_the_cupboard_and_back(config, world):
    with SimulatedCell(world(), config) as cell:
        first = cell.observe(Cancel()).find("red box")
        for place in ("in small compartment", "on table"):
            do(cell, "pick red box normally")
            do(cell, f"place red box {place}")
            seen = cell.observe(Cancel()).find("red box")
            true = true_scene(cell.simulation).find("red box")
            assert (seen.id, seen.place, true.place) == (first.id, *[place.split()[1]] * 2)
            assert math.dist(seen.pose[:3], true.pose[:3]) < 0.003


@pytest.mark.parametrize("after_s", [0.3, 0.6, 1.5, 3.0])
def test_a_cancel_stops_the_arm_in_simulated_time_and_drops_nothing(config, world, after_s):
    with SimulatedCell(world(), config) as cell:
        do(cell, "pick red box normally")
        simulation = cell.simulation
        due = simulation.now() + after_s

        class Timed(Cancel):
            def check(self):
                if simulation.now() >= due:
                    self.request()
                super().check()

        with pytest.raises(TaskError):
            do(cell, "place red box in small compartment", Timed())
        simulation.sleep(0.3)
        assert np.abs(simulation.state().velocities).max() < 0.02
        assert cell.observe(Cancel()).find("red box").place in ("hand", "small")


@pytest.mark.parametrize("seed", range(5))
def test_trajectories_keep_within_the_limits(config, seed):
    path = np.random.default_rng(seed).uniform(-2, 2, (2 + seed, 7))
    velocity, acceleration = velocity_limits(config.arm), np.array(config.arm.max_acceleration)
    trajectory = time_path(path, velocity, acceleration)
    step_s = trajectory.times[0]
    speeds = np.diff(np.vstack([path[0], trajectory.positions]), axis=0) / step_s
    assert (np.abs(speeds) <= 1.01 * velocity).all()
    assert (np.abs(np.diff(speeds, axis=0)) / step_s <= 1.01 * acceleration).all()
    assert trajectory.positions[-1] == pytest.approx(path[-1])
    assert trajectory.velocities[-1] == pytest.approx(0, abs=1e-9)
