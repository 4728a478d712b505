"""Perception in a less tidy world, a shelf, and other people's labels."""

import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
from builders import SCENE, small_world, thing

from rtp_ros.bench.episodes import run_deployment
from rtp_ros.config.workcell import Workcell
from rtp_ros.domains.tabletop.state.actions import Pick, Place, parse_action
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.hypotheses import Hypothesis
from rtp_ros.domains.tabletop.state.object_filter import ObjectFilter, kind_of
from rtp_ros.domains.tabletop.state.records import Expectation
from rtp_ros.domains.tabletop.state.scene import Pose
from rtp_ros.loop.cancel import Cancel
from rtp_ros.perception.frame import Intrinsics, rays
from rtp_ros.perception.outside import adopt
from rtp_ros.perception.tracker import Tracker
from rtp_ros.sim.cell import SimulatedCell
from rtp_ros.sim.world import load_world
from rtp_ros.support.errors import ErrorCode, TaskError
from rtp_ros.support.paths import SHARE

UNTIDY = "room: {textured_table: true, uneven_light: true}\ncamera: {distortion: 0.2}\n"
SHELF = (SHARE / "sim_worlds" / "shelf.yaml").read_text()


def on_table(*objects):
    keys = ("colour", "shape", "size", "at")
    entries = [dict(zip(keys, entry, strict=True)) for entry in objects]
    return small_world().split("objects:")[0] + UNTIDY + f"objects: {entries}"


@pytest.mark.parametrize(
    "objects",
    [
        [
            ("red", "box", [0.04, 0.06, 0.06], [0.5, -0.3, 0]),
            ("blue", "box", [0.04, 0.06, 0.06], [0.54, -0.3, 0]),
        ],
        [
            ("red", "box", [0.04, 0.06, 0.05], [0.5, -0.1, 0]),
            ("red", "box", [0.04, 0.06, 0.08], [0.54, -0.1, 0]),
        ],
        [("green", "cylinder", [0.05, 0.05, 0.07], [x, -0.2, 0]) for x in (0.45, 0.5, 0.55)],
        [
            ("white", "box", [0.05, 0.05, 0.07], [0.4, -0.4, 0]),
            ("brown", "tin", [0.06, 0.06, 0.07], [0.456, -0.4, 0]),
        ],
        [
            ("blue", "mug", [0.066, 0.066, 0.09], [0.4, -0.1, 1]),
            ("orange", "bottle", [0.06, 0.06, 0.17], [0.6, -0.2, 0]),
            ("cyan", "carton", [0.05, 0.08, 0.12], [0.45, -0.3, 0.5]),
        ],
    ],
    ids=["flush", "one colour", "in a row", "box and tin", "everyday"],
)
def test_things_that_touch_or_are_no_box_are_told_apart_and_measured(config, write, objects):
    built = load_world(write(on_table(*objects)))
    with SimulatedCell(built, config) as cell:
        seen = cell.observe(Cancel()).objects
    assert len(seen) == len(objects)
    for true in built.scene.objects:
        found = min(seen, key=lambda item: math.dist(item.pose[:2], true.pose[:2]))
        assert math.dist(found.pose[:3], true.pose[:3]) < 0.004
        assert (found.shape, sorted(found.size)) == (
            true.shape,
            pytest.approx(sorted(true.size), abs=0.006),
        )


def test_a_camera_that_was_knocked_is_a_fault(config, world):
    knocked = world(more="camera: {hidden: {offset: [0, 0, 0.04]}}")
    with (
        SimulatedCell(knocked, config) as cell,
        pytest.raises(TaskError, match="40 mm too low") as raised,
    ):
        cell.observe(Cancel())
    assert raised.value.code == ErrorCode.PERCEPTION_FAULT


@pytest.mark.parametrize("fisheye", [False, True])
def test_rays_undo_what_the_lens_did(fisheye):
    lens = Intrinsics(400, 410, 150, 100, (-0.1, 0.05, 0.001, 0.002), fisheye)
    x, y = rays(lens, (200, 300))[:, 10, 280]
    project = cv2.fisheye.projectPoints if fisheye else cv2.projectPoints
    point, zero = np.array([[[x, y, 1.0]]]), np.zeros(3)
    pixel = project(point, zero, zero, lens.matrix(), np.array(lens.distortion))[0]
    assert pixel.ravel() == pytest.approx([280, 10], abs=0.02)


def test_a_new_tracker_takes_up_the_names_that_the_executor_knows(config, world):
    with SimulatedCell(built := world(), config) as cell:
        known = [replace(o, name=f"{o.name} 7") for o in cell.observe(Cancel()).objects]
        view = Tracker(built.workcell).perceive(cell.camera.develop(), Expectation(tuple(known)))
    assert [(o.name, o.id) for o in view.scene.objects] == [(o.name, o.id) for o in known]


@pytest.mark.slow
def test_a_detector_gives_everyday_names(config, write):
    from rtp_ros.config.schema import Perception
    from rtp_ros.perception.detector import Detector

    detector = Detector(Perception(detector="google/owlvit-base-patch32"), config.model)
    built = load_world(write(SHELF.replace("textured_table: true, ", "")), 1000)
    tracker = Tracker(built.workcell.model_copy(update={"labels": ()}), detector)
    with SimulatedCell(built, config) as cell:
        cell.camera.expose(cell.simulation.data)
        scene = tracker.perceive(cell.camera.develop(), Expectation()).scene
    assert scene.find("red tin can").place == "left"


@pytest.mark.long
def test_the_shelf_is_filled_and_what_cannot_be_done_is_named(config, write, pretrained):
    awkward = """  - {name: pot, colour: purple, shape: tin, size: [0.1, 0.1, 0.1]}
  - {name: jam, colour: pink, shape: tin, size: [0.06, 0.06, 0.1], at: [0.79, 0.7, 0]}"""
    (episode,) = run_deployment(config, "full", 0, [load_world(write(SHELF + awkward), 1000)])
    assert {name for name, place in episode["final"].items() if place == "table"} == {"pot", "jam"}
    assert (episode["fit"], episode["toppled"]) == (5 / 7, [])
    assert "the jam is out of reach; the pot is too wide for the hand" in episode["error_msg"]


@pytest.mark.long
def test_the_ur5e_does_the_cupboard_task(write, pretrained):
    from rtp_ros.bench.episodes import cupboard
    from rtp_ros.config.schema import load_config

    (episode,) = cupboard(load_config(write("format: 1\narm: {profile: ur5e}")), "full", 1000)
    assert episode["success"]


@pytest.mark.parametrize(
    "label",
    ["Salt in Jar #2", "025_mug", "Tasse à café", "do not touch", "box on table", "", "杯子", "in"],
)
def test_any_label_can_be_named_in_actions_conditions_and_lessons(label):
    item = replace(SCENE.objects[0], name=label, colour="Navy Blue", shape="Coffee Cup")
    twin = replace(item, pose=Pose(0.5, 0))
    first, second = adopt([item, twin], Expectation(), Workcell()).scene.objects
    assert second.name == f"{first.name} 2"
    for action in (
        Pick(first.name, "gently"),
        Place(first.name, "wide"),
        Place(first.name, "table"),
    ):
        assert parse_action(str(action)) == action
    assert Condition.parse(f"{first.name} not in wide") == Condition(first.name, "wide", True)
    things = ObjectFilter(kind=kind_of(first))
    assert Hypothesis.parse(f"{things} slip when picked").things.include(first)


def test_published_twins_keep_their_numbers_and_bad_sizes_are_faults():
    near, far = (replace(thing("red box", (0.04,) * 3, x), name="Cup") for x in (0.3, 0.6))
    before = adopt([near, far], Expectation(), Workcell()).scene.objects
    assert adopt([far, near], Expectation(before), Workcell()).scene.objects == before
    with pytest.raises(TaskError, match="gives 'Cup' the pose"):
        adopt([replace(near, size=near.size._replace(z=40.0))], Expectation(), Workcell())
