"""The holes that clear things leave in the depth, on a robot and in `rtp look`."""

from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from frames import CELL, OBLIQUE, OVERHEAD, block, frame_of

from rtp_ros.domains.tabletop.state.records import Expectation
from rtp_ros.domains.tabletop.state.scene import DoubtKind
from rtp_ros.perception.learned.snapshot import look_at
from rtp_ros.perception.tracker import Tracker

ROWS, COLUMNS = np.indices((360, 480))
RING = abs(np.hypot(ROWS - 180, COLUMNS - 200) - 14) < 3
"""The outline of a glass. From overhead it is 12 mm wide, and centred at x 0.5 and y -0.08."""


def with_hole(frame, where, glints=True):
    rgb = frame.rgb.copy()
    rgb[where & (ROWS % 4 == 0) & glints] = 230
    return replace(frame, rgb=rgb, depth_m=np.where(where, 0, frame.depth_m).astype(np.float32))


def on_a_robot(frame, arm=()):
    doubts = Tracker(CELL).perceive(frame, Expectation(arm=arm)).scene.doubts
    return [doubt for doubt in doubts if doubt.kind == DoubtKind.NO_DEPTH]


def in_a_look(frame):
    """Returns the unidentified boxes, given a recogniser that finds nothing."""
    blind = SimpleNamespace(find=lambda *_: [])
    seen = look_at(frame.rgb, frame.depth_m, frame.intrinsics, recogniser=blind)
    return [box for box in seen.unidentified if frame.depth_m[box[1], box[0] : box[2]].min() == 0]


either = pytest.mark.parametrize("holes", [on_a_robot, in_a_look])


def test_a_glass_through_which_the_table_is_read_is_reported_where_it_is():
    frame = with_hole(frame_of(), RING)
    (doubt,) = on_a_robot(frame)
    assert doubt.pose[:2] == pytest.approx((0.5, -0.08), abs=0.004)
    assert (doubt.place, doubt.size.length) == ("table", pytest.approx(0.066, abs=0.006))
    assert in_a_look(frame) == [pytest.approx((184, 164, 216, 196), abs=1)]


@either
@pytest.mark.parametrize("mount", [OVERHEAD, OBLIQUE], ids=["overhead", "oblique"])
def test_a_small_hole_counts_only_if_colour_shows_something_there(holes, mount):
    frame = frame_of(mount=mount, noise_m=0.002)
    assert len(holes(with_hole(frame, RING))) == 1
    assert holes(with_hole(frame, RING, glints=False)) == []


@either
@pytest.mark.parametrize("glints", [True, False])
def test_a_large_hole_is_reported_once_whatever_its_colour(holes, glints):
    assert len(holes(with_hole(frame_of(), np.hypot(ROWS - 180, COLUMNS - 200) < 16, glints))) == 1


@either
def test_the_pattern_of_a_cloth_is_no_sign_of_a_thing(holes):
    frame = frame_of()
    frame.rgb[ROWS % 4 == 0] = 230
    assert holes(with_hole(frame, RING)) == []


@either
@pytest.mark.parametrize("side", [-1, 1])
def test_a_stereo_shadow_is_no_hole_but_the_same_patch_beyond_it_is(holes, side):
    # Its top is 38 pixels wide, and its shadow is 450 * 0.075 * (1 / 0.64 - 1 / 0.9) = 15 long.
    frame = frame_of(block(0.5, 0, (0.054, 0.054, 0.26)), highest_m=0.27)
    beside, rows = side * (COLUMNS - 240) - 19, abs(ROWS - 180) < 19
    assert holes(with_hole(frame, rows & (beside > 0) & (beside <= 20))) == []
    assert len(holes(with_hole(frame, rows & (beside > 30) & (beside <= 38)))) == 1


@either
@pytest.mark.parametrize("share", [0.002, 0.2])
def test_single_pixels_that_drop_out_are_no_holes(holes, share):
    specks = np.random.default_rng(0).random(ROWS.shape) < share
    assert holes(with_hole(frame_of(noise_m=0.002), specks)) == []


@either
def test_a_black_table_that_drops_small_patches_hides_no_glass_and_raises_no_alarm(holes):
    rng, frame = np.random.default_rng(0), frame_of()
    patches = cv2.GaussianBlur(rng.standard_normal(ROWS.shape), (0, 0), 2)
    black = replace(frame, rgb=rng.normal(20, 3, frame.rgb.shape).astype(np.uint8))
    black = with_hole(black, patches > np.percentile(patches, 90), glints=False)
    assert holes(black) == []
    assert len(holes(with_hole(black, RING))) == 1


def test_a_hole_in_the_arm_or_off_the_work_area_is_not_reported():
    arm = (0.5, -0.064, 0.18, *np.eye(3).ravel(), 0.03, 0.03, 0.03)
    assert on_a_robot(with_hole(frame_of(), RING), arm) == []
    assert on_a_robot(with_hole(frame_of(), np.roll(RING, 140, axis=0))) == []
