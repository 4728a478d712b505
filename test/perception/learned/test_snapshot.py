"""One image from a camera whose pose is not known."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from fake_vision import GREEN, YELLOW, fake_recogniser
from frames import BLUE, OBLIQUE, OVERHEAD, RED, block, bowl, frame_of

from rtp_ros.perception.learned.snapshot import look_at
from rtp_ros.perception.uncalibrated import relief_of
from rtp_ros.support.errors import UsageError

STAPLER = block(0.5, 0.15, (0.05, 0.1, 0.04), BLUE)


@pytest.fixture
def look(monkeypatch, tmp_path):
    recogniser = fake_recogniser(monkeypatch, tmp_path)

    def look(frame):
        seen = look_at(frame.rgb, frame.depth_m, frame.intrinsics, recogniser=recogniser)
        return {thing.name: thing for thing in seen.objects}

    return look


@pytest.mark.parametrize("mount", [OVERHEAD, OBLIQUE], ids=["overhead", "oblique"])
def test_the_table_is_found_and_things_are_measured_from_it(look, mount):
    frame = frame_of(STAPLER, bowl(0.5, -0.1), block(0.5, -0.1, (0.04,) * 2 + (0.08,)), mount=mount)
    seen = look(frame)
    assert sorted(seen) == ["bowl", "ketchup bottle", "stapler"]
    assert sorted(seen["stapler"].size) == pytest.approx([0.04, 0.05, 0.1], abs=0.005)
    assert seen["bowl"].opening == pytest.approx((0.16, 0.16), abs=0.008)
    assert (seen["ketchup bottle"].inside, seen["stapler"].inside) == ("bowl", "")
    rows, columns = np.nonzero((frame.rgb == BLUE).all(axis=2))
    assert seen["stapler"].box == (columns.min(), rows.min(), columns.max(), rows.max())


def test_a_table_is_told_from_a_larger_floor():
    frame = frame_of()
    depth = frame.depth_m + 0.7
    depth[60:300, 130:350] -= 0.7
    relief, _ = relief_of(frame.rgb, depth, frame.intrinsics)
    assert relief.frame.mount.position[2] == pytest.approx(0.9, abs=0.003)


def test_a_table_with_specks_of_missing_depth_is_found():
    frame = frame_of(mount=OBLIQUE)
    specks = np.random.default_rng(0).random(frame.depth_m.shape) < 0.55
    relief, _ = relief_of(frame.rgb, frame.depth_m * ~specks, frame.intrinsics)
    assert relief.frame.mount.position[2] == pytest.approx(0.64, abs=0.003)


def test_a_small_crowded_table_is_told_from_a_large_wall():
    boxes = [block(0.5, y, (0.07, 0.07, 0.11)) for y in (-0.08, 0, 0.08)]
    frame = frame_of(*boxes, mount=OBLIQUE)
    x, y, _ = np.moveaxis(frame.points(), 2, 0)
    wall_m = frame.depth_m * 1.4 / x
    depth = np.where((abs(x - 0.5) < 0.14) & (abs(y) < 0.16), frame.depth_m, wall_m)
    relief, _ = relief_of(frame.rgb, depth.astype("f4"), frame.intrinsics)
    assert relief.frame.mount.position[2] == pytest.approx(0.64, abs=0.003)


def test_a_dish_whose_floor_is_as_low_as_the_table_is_one_container(look):
    surface, colour = bowl(0.5, 0, diameter=0.2, height=0.03, floor=0.17)
    frame = frame_of((surface, colour))
    depth = np.where(abs(frame.depth_m - 0.895) < 0.002, frame.depth_m + 0.005, frame.depth_m)
    (dish,) = look(replace(frame, depth_m=depth)).values()
    assert dish.opening == pytest.approx((0.2, 0.2), abs=0.008)


def test_a_nameless_container_is_called_a_container(look):
    assert list(look(frame_of(bowl(0.5, 0, floor=0.148, colour=GREEN)))) == ["container"]


def test_a_small_unnamed_thing_that_stands_among_others_is_no_scrap(look):
    around = [block(0.5, y, (0.08, 0.05, 0.03), BLUE) for y in (-0.046, 0.046)]
    seen = look(frame_of(*around, block(0.5, 0, (0.03, 0.03, 0.045), GREEN), mount=OBLIQUE))
    assert sorted(seen) == ["object", "stapler", "stapler 2"]


@pytest.mark.parametrize("depth_m", [0.0, np.random.default_rng(0).uniform(0.5, 2, (360, 480))])
def test_an_image_without_a_table_is_refused(depth_m):
    frame = frame_of()
    with pytest.raises(UsageError, match="no table is seen"):
        relief_of(frame.rgb, (0 * frame.depth_m + depth_m).astype("f4"), frame.intrinsics)


def test_an_empty_table_has_no_objects(look):
    assert look(frame_of()) == {}


def test_a_large_image_gives_boxes_in_its_own_pixels(look):
    frame = frame_of(STAPLER)
    rgb, depth = (own.repeat(4, axis=0).repeat(4, axis=1) for own in (frame.rgb, frame.depth_m))
    lens = type(frame.intrinsics)(*(4 * value for value in frame.intrinsics[:4]))
    large = look(replace(frame, rgb=rgb, depth_m=depth, intrinsics=lens))["stapler"]
    assert large.box == pytest.approx(4 * np.array(look(frame)["stapler"].box), abs=4)


def test_a_cap_is_part_of_its_bottle_and_neighbours_that_touch_are_not(look):
    body, cap = block(0.5, 0, (0.06, 0.06, 0.07), RED), block(0.48, 0, (0.02, 0.025, 0.1), YELLOW)
    beside = block(0.5, 0.06, (0.06, 0.06, 0.07), BLUE)
    assert sorted(look(frame_of(body, cap, beside, mount=OBLIQUE))) == ["ketchup bottle", "stapler"]


def test_depth_that_is_smeared_off_an_edge_does_not_lengthen_a_thing(look):
    frame = frame_of(block(0.5, 0, (0.04, 0.1, 0.11), BLUE), mount=OBLIQUE)
    smeared = replace(frame, depth_m=cv2.blur(frame.depth_m, (1, 21)))
    assert look(smeared)["stapler"].size.width < 0.06
