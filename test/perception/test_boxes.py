"""Boxes from an owner's own detector, beside the camera's depth."""

import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
from captures import BLOCKS, table
from scipy.spatial.transform import Rotation

from rtp_ros.config.schema import Perception, load_config
from rtp_ros.config.workcell import Workcell
from rtp_ros.domains.tabletop.state.records import Expectation
from rtp_ros.domains.tabletop.state.scene import DoubtKind, Size
from rtp_ros.perception.boxes import BoxAdopter, DetectedBox, upright
from rtp_ros.perception.frame import Mount
from rtp_ros.support.errors import TaskError

FRAME, CELL = table(seed=0), Workcell()


def box(at, size, label="cup", degrees=(0, 0, 0), **more):
    turn = Rotation.from_euler("xyz", degrees, degrees=True).as_quat()
    return DetectedBox(Mount(at, tuple(turn)), Size(*size), label, **more)


RED, BLUE, GREEN = (box((0.5 + y, x, side / 2), (side,) * 3) for (x, y), side, _ in BLOCKS)


def look(boxes, known=(), adopter=None, frame=FRAME):
    return (adopter or BoxAdopter(Perception())).perceive(boxes, frame, Expectation(known), CELL)


@pytest.mark.parametrize(
    "degrees", [(0, 0, 30), (90, 0, 30), (180, 90, 0), (30, 0, 70), (20, 35, 50)]
)
def test_the_upright_box_is_the_tightest_around_the_corners(degrees):
    tilted = box((0.5, 0.1, 0.2), (0.04, 0.06, 0.1), degrees=degrees)
    offsets = np.array(list(itertools.product((-0.5, 0.5), repeat=3))) * tilted.size
    x, y, z = (offsets @ tilted.centre.rotation().T + tilted.centre.position).T
    pose, size = upright(tilted)
    assert (pose.z, pose.z + size.z) == pytest.approx((z.min(), z.max()))
    assert 2 * np.abs(pose.to_local(x, y)).max(axis=1) == pytest.approx(size[:2])
    if not any(angle % 90 for angle in degrees[:2]):
        assert sorted(size) == pytest.approx([0.04, 0.06, 0.1])


def test_depth_gives_colours_and_whatever_is_in_no_box_is_an_obstacle():
    off_by_4_mm = box((0.504, -0.2, 0.025), (0.04, 0.04, 0.03))
    chair = box((1.5, 0, 0.2), (0.5, 0.5, 0.9), "chair")
    view = look([off_by_4_mm, GREEN, chair])
    found = [(o.name, o.colour, o.place, o.pose.z, round(o.size.z, 3)) for o in view.scene.objects]
    assert found == [("cup", "red", "table", 0, 0.04), ("cup 2", "green", "table", 0, 0.06)]
    assert view.clutter
    assert [d.detail for d in view.scene.doubts if d.kind == DoubtKind.UNRECOGNISED] == ["blue"]
    assert all(math.dist(s.pose[:2], BLUE.centre.position[:2]) < 0.06 for s in view.clutter)
    assert look([]).scene.objects == ()
    assert len(look([]).clutter) > len(view.clutter)


def test_class_ids_and_scores(write):
    text = "format: 1\nperception: {source: detections, classes: {41: Tea Cup}, least_score: 0.5}"
    adopter = BoxAdopter(load_config(write(text)).perception)
    boxes = [replace(RED, label="41"), replace(BLUE, label="7"), replace(GREEN, label="")]
    names = [item.name for item in look(boxes, adopter=adopter).scene.objects]
    assert names == ["class-7", "object", "tea cup"]
    unsure = look([replace(RED, score=0.4), BLUE, GREEN], adopter=adopter)
    assert (len(unsure.scene.objects), bool(unsure.clutter)) == (2, True)


def test_tracked_twins_keep_their_names_when_they_swap_places_or_a_label_flickers():
    adopter = BoxAdopter(Perception())

    def names(known, *boxes):
        objects = look(boxes, known, adopter).scene.objects
        return objects, {item.colour: item.name for item in objects}

    known, first = names((), replace(RED, track="a"), replace(GREEN, track="b"))
    assert first == {"red": "cup", "green": "cup 2"}
    swapped = names(known, replace(RED, track="b"), replace(GREEN, track="a"))[1]
    assert swapped == {"red": "cup 2", "green": "cup"}
    assert names(known, replace(RED, track="a", label="mug"), replace(GREEN, track="c"))[1] == first
    assert names(known, replace(GREEN, track="a"), replace(RED, track="a"))[1] == first


def test_a_thing_that_is_hidden_stays_and_one_that_is_gone_goes():
    known = look([RED, BLUE]).scene.objects
    covered = FRAME.depth_m.copy()
    covered[100:140, 70:110] = 0.5
    assert look([BLUE], known, frame=replace(FRAME, depth_m=covered)).scene.objects == known
    assert look([BLUE], known, frame=table(blocks=BLOCKS[1:], seed=1)).scene.objects == known[1:]


@pytest.mark.parametrize(
    ("size", "why"), [((0, 0, 0), "bbox must be filled in"), ((40, 40, 40), "sizes are in metres")]
)
def test_a_box_that_cannot_be_meant_is_a_fault(size, why):
    with pytest.raises(TaskError, match=why):
        look([replace(RED, size=Size(*size))])
