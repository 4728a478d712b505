"""The sizes suite's ground truth and scoring, on models that need no download."""

import random
from dataclasses import replace

import mujoco
import numpy as np
import pytest

from rtp_ros.bench import mesh_scenes, meshes, sizes
from rtp_ros.domains.tabletop.state.records import Expectation
from rtp_ros.domains.tabletop.state.scene import SceneObject, Size
from rtp_ros.perception.tracker import Tracker


def model(geom):
    xml = f"<mujoco><worldbody><body><geom {geom} rgba='1 0 0 1'/></body></worldbody></mujoco>"
    return meshes.model_of(meshes.Source("thing"), mujoco.MjSpec.from_string(xml))


BRICK, PILL = "type='box' size='.02 .03 .04'", "type='capsule' size='.02 .04'"


def test_no_model_is_both_tuned_on_and_reported():
    assert not {own.name for own in meshes.TUNED_ON} & {own.name for own in meshes.REPORTED}


@pytest.mark.parametrize("seed", range(3))
def test_a_brick_rests_on_a_face_and_a_pill_topples(seed):
    brick, pill = mesh_scenes.lay_out([model(BRICK), model(PILL)], random.Random(seed))
    assert sorted(brick.size) == pytest.approx([0.04, 0.06, 0.08], abs=1e-4)
    assert (pill.size.length, pill.size.z) == pytest.approx((0.12, 0.04), abs=5e-4)
    assert (brick.pose.z, pill.pose.z) == pytest.approx((0, 0))


@pytest.mark.parametrize("camera", mesh_scenes.CAMERAS)
def test_what_is_rendered_is_where_the_truth_says(camera):
    placed = mesh_scenes.lay_out([model(BRICK), model(PILL)], random.Random(0))
    world = mesh_scenes.bare_world(camera, 0)
    view = Tracker(world.workcell).perceive(mesh_scenes.render(world, placed), Expectation())
    assert max(own["error_m"] for own in sizes.compare(placed, view.scene.objects)) < 0.005


def test_what_is_missed_split_or_mismeasured_counts_against_the_aim():
    placed = mesh_scenes.lay_out([model(BRICK)] * 4, random.Random(0))
    right, wrong, split, _ = (SceneObject("x", "red", "box", own.size, own.pose) for own in placed)
    wrong = replace(wrong, size=Size(*np.add(wrong.size, (0, 0, 0.006))))
    results = sizes.compare(placed, [right, wrong, split, split])
    (row,) = sizes.summarise([own | {"perception": "p", "camera": "c"} for own in results]).values()
    assert [row[key] for key in ("objects", "missed", "split", "within_5_mm")] == [4, 1, 1, 1]
    assert row["median_mm"] == pytest.approx(3)
