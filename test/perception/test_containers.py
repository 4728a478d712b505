"""Openings, from the points that a camera would give of one thing."""

from dataclasses import replace

import numpy as np
import pytest
from frames import CELL, OBLIQUE, OVERHEAD, block, bowl, frame_of

from rtp_ros.domains.tabletop.state.scene import Compartment, Pose, Scene, Size
from rtp_ros.perception.containers import find_opening, holder_of
from rtp_ros.perception.detection import Cloud
from rtp_ros.perception.leftovers import find_doubts

MOUNTS = pytest.mark.parametrize("mount", [OVERHEAD, OBLIQUE], ids=["overhead", "oblique"])
NOISE_M = 0.001


def points_of(*things, mount=OVERHEAD):
    points = frame_of(*things, mount=mount, noise_m=0.002).points().reshape(-1, 3)
    return points[points[:, 2] > 0.004]


def basket(height=0.08):
    def sunken(x, y):
        return np.where((abs(x) < 0.064) & (abs(y) < 0.104), 0.005 - height, 0.0)

    return block(0.5, 0.05, (0.14, 0.22, height), top=sunken)


@MOUNTS
@pytest.mark.parametrize("contents", [(), (block(0.51, 0.05, (0.04, 0.04, 0.09)),)])
def test_a_bowl_is_measured_with_or_without_contents(mount, contents):
    opening = find_opening(points_of(bowl(0.5, 0.05), *contents, mount=mount), 0.0, NOISE_M)
    assert opening.is_round
    assert opening.pose[:3] == pytest.approx((0.5, 0.05, 0.005), abs=0.004)
    assert opening.rim == pytest.approx((0.16, 0.16, 0.06), abs=0.006)
    # The wall rises 55 mm over 35 mm, so that it is 10 mm up at a diameter of 93 mm.
    assert opening.clear == pytest.approx((0.093, 0.093, 0.055), abs=0.01)
    space = opening.compartment("bowl")
    assert space.encloses(Pose(0.57, 0.05, 0.03)) and not space.encloses(Pose(0.57, 0.12, 0.0))


@MOUNTS
def test_contents_are_told_from_the_bowl_that_they_were_outlined_with(mount):
    empty = points_of(bowl(0.5, 0.05), mount=mount)
    assert not find_opening(empty, 0.0, NOISE_M).holds(empty, NOISE_M).any()
    points = points_of(bowl(0.5, 0.05), block(0.51, 0.05, (0.04, 0.04, 0.04)), mount=mount)
    held = points[find_opening(points, 0.0, NOISE_M).holds(points, NOISE_M)]
    corners = *held[:, :2].min(axis=0), *held[:, :2].max(axis=0)
    assert corners == pytest.approx((0.49, 0.03, 0.53, 0.07), abs=0.005)


def test_half_a_rim_will_do_for_what_was_named_a_container():
    points = points_of(bowl(0.5, 0.05))
    half = points[points[:, 1] > 0.04]
    opening = find_opening(half, 0.0, NOISE_M, named_container=True)
    assert (*opening.pose[:2], opening.rim.x) == pytest.approx((0.5, 0.05, 0.16), abs=0.006)


@MOUNTS
def test_a_basket_is_a_rectangle(mount):
    opening = find_opening(points_of(basket(), mount=mount), 0.0, NOISE_M)
    assert not opening.is_round
    assert (opening.rim.width, opening.rim.length) == pytest.approx((0.14, 0.22), abs=0.01)
    assert (opening.clear.width, opening.clear.length) == pytest.approx((0.128, 0.208), abs=0.012)


def test_depth_overrules_a_name_that_mistakes_a_bowl_for_a_plate():
    deep, shallow = (
        find_opening(points_of(bowl(0.5, 0.05, height=height)), 0.0, NOISE_M, True)
        for height in (0.06, 0.015)
    )
    names = ("saucer", "bowl", "pot")
    assert [deep.compartment(name).name for name in names] == ["bowl", "bowl", "pot"]
    assert [shallow.compartment(name).name for name in names] == ["saucer", "plate", "pot"]
    upright = find_opening(points_of(bowl(0.5, 0.05, floor=0.148)), 0.0, NOISE_M)
    unnamed = [opening.compartment("container").name for opening in (deep, shallow, upright)]
    assert unnamed == ["bowl", "plate", "container"]


def test_a_plate_must_be_named():
    points = points_of(bowl(0.5, 0.05, 0.2, 0.015, 0.14))
    assert find_opening(points, 0.0, NOISE_M) is None
    opening = find_opening(points, 0.0, NOISE_M, named_container=True)
    assert (opening.rim.x, opening.clear.x) == pytest.approx((0.2, 0.15), abs=0.012)


@pytest.mark.parametrize(
    "thing",
    [
        bowl(0.5, 0.05, 0.08, 0.09, 0.069),
        bowl(0.5, 0.05, 0.1, 0.1, 0.089),
        block(0.5, 0.05, (0.14, 0.2, 0.06)),
        block(0.5, 0.05, (0.16, 0.16, 0.07), top=lambda x, y: -11 * (x**2 + y**2)),
    ],
    ids=["cup", "large mug", "closed box", "upturned bowl"],
)
def test_what_has_no_wide_opening_is_an_object_whatever_its_name(thing):
    points = points_of(thing, mount=OBLIQUE)
    assert find_opening(points, 0.0, NOISE_M) is None
    assert find_opening(points, 0.0, NOISE_M, named_container=True) is None


def test_too_few_points_or_a_line_of_them_are_no_container():
    line = np.linspace((0.3, 0, 0.05), (0.6, 0, 0.05), 500)
    for points in (np.empty((0, 3)), np.full((50, 3), np.nan), line[:5], line):
        assert find_opening(points.astype(np.float32), 0.0, NOISE_M, True) is None


def test_a_found_container_is_no_doubt_but_a_missed_thing_in_it_is():
    space = find_opening(points_of(bowl(0.5, 0.05)), 0.0, NOISE_M).compartment("white bowl")
    empty, scene = Cloud(frame_of(bowl(0.5, 0.05)), CELL, ()), Scene((), (space,))
    assert find_doubts(empty, scene) == ()
    assert len(find_doubts(empty, replace(scene, compartments=()))) == 1
    full = Cloud(frame_of(bowl(0.5, 0.05), block(0.5, 0.05, (0.04, 0.04, 0.045))), CELL, ())
    assert [(d.place, d.detail) for d in find_doubts(full, scene)] == [("white bowl", "red")]


def test_a_thing_stands_in_the_highest_space_or_the_innermost_container():
    tray = Compartment("tray", Size(0.3, 0.3, 0.03), Pose(z=0.008), outer=Size(0.32, 0.32, 0.04))
    dish = Compartment("dish", Size(0.1, 0.1, 0.05), Pose(z=0.006), outer=Size(0.15, 0.15, 0.06))
    shelf = Compartment("shelf", Size(0.4, 0.4, 0.2), Pose(z=0.3), "front")
    spaces = tray, dish, shelf
    assert holder_of(Pose(z=0.01), spaces) == dish
    assert holder_of(Pose(z=0.31), spaces) == shelf
    assert holder_of(dish.pose, spaces, dish.outer.area) == tray
    assert holder_of(Pose(x=0.5), spaces) is None
