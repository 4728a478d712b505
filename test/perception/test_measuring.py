"""Outlines of point clouds whose true shape is known."""

import math

import numpy as np
import pytest

from rtp_ros.domains.tabletop.state.scene import BOX, CYLINDER
from rtp_ros.perception.frame import SAME_PLACE, Frame, Intrinsics
from rtp_ros.perception.measuring import measure, measure_body
from rtp_ros.perception.relief import Relief

NOISE_M = 0.0003


def noisy(*parts):
    points = np.concatenate(parts)
    return (points + np.random.default_rng(0).normal(0, NOISE_M / 2, points.shape)).astype("f4")


def plate(x_m, y_m, z_m):
    x, y = np.meshgrid(*(np.arange(low, high + 1e-6, 0.002) for low, high in (x_m, y_m)))
    return np.c_[x.ravel(), y.ravel(), np.full(x.size, z_m)]


def test_the_far_side_of_a_lying_cylinder_is_completed():
    turn, x = np.meshgrid(np.radians(np.arange(-15, 141, 2)), np.arange(0, 0.1201, 0.002))
    seen = np.c_[x.ravel(), 0.04 * np.cos(turn.ravel()), 0.04 + 0.04 * np.sin(turn.ravel())]
    assert np.ptp(seen[:, 1]) < 0.072
    outline = measure(noisy(seen), NOISE_M, 0.0)
    assert sorted(outline.sides) == pytest.approx([0.08, 0.12], abs=0.002)
    assert math.dist(outline.top[:2], (0.06, 0)) < 0.001


def test_a_taper_is_not_drawn_out_into_a_circle():
    x, y = (own.ravel() for own in np.meshgrid(*[np.arange(-0.03, 0.0301, 0.002)] * 2))
    seen = np.c_[x, y, 0.04 - x**2 / 0.11][abs(y) < 0.0201]
    assert max(measure(noisy(seen), NOISE_M, 0.0).sides) == pytest.approx(0.06, abs=0.0015)


def test_a_thin_stem_counts_in_the_height_and_a_speck_does_not():
    top, stem = plate((0, 0.08), (0, 0.08), 0.05), plate((0.04, 0.044), (0.04, 0.044), 0.09)
    heights = [measure(noisy(top, own), NOISE_M, 0.0).top.z for own in (stem, stem[:3])]
    assert heights == pytest.approx([0.09, 0.05], abs=0.001)


def test_a_step_is_not_taken_for_a_curve_that_goes_on():
    cap, shoulder = (
        plate((0.01, 0.034), (0.01, 0.034), 0.11),
        plate((0, 0.05), (0, 0.055), 0.1),
    )
    assert sorted(measure(noisy(cap, shoulder), NOISE_M, 0.0).sides) == pytest.approx(
        [0.05, 0.054], abs=0.0015
    )


def test_what_sticks_out_below_a_flat_top_counts_unless_the_top_is_round():
    top, knob = (
        plate((-0.04, 0.04), (-0.04, 0.04), 0.08),
        plate((0.04, 0.06), (-0.006, 0.006), 0.05),
    )
    box = measure(noisy(top, knob), NOISE_M, 0.0)
    assert (box.shape, sorted(box.sides)) == (BOX, pytest.approx([0.08, 0.1], abs=0.002))
    mug = measure(noisy(top[np.hypot(top[:, 0], top[:, 1]) < 0.0401], knob), NOISE_M, 0.0)
    assert (mug.shape, mug.sides) == (CYLINDER, pytest.approx((0.08, 0.08), abs=0.002))


def test_a_thin_part_is_on_the_surface_and_a_smeared_edge_is_not():
    rows, columns = np.indices((40, 60))
    points = np.dstack([0.002 * columns, 0.002 * rows, np.full(rows.shape, 0.1)]).astype("f4")
    mask = np.zeros(rows.shape, bool)
    mask[10:30, 10:30] = mask[19:22, 30:55] = True
    points[10:30, 10, 2] = 0.06
    lens = Intrinsics(500, 500, 30, 20)
    frame = Frame(np.zeros((40, 60, 3), np.uint8), np.ones(rows.shape, "f4"), lens, SAME_PLACE)
    surface = Relief(frame, points, mask, ~mask, 0.0, NOISE_M).surface(mask)
    assert surface[20, 30:55].all()
    assert not surface[10:30, 10].any()


def test_an_oval_keeps_its_own_axes_whatever_the_noise():
    grid = np.mgrid[-0.04:0.04:0.001, -0.04:0.04:0.001].reshape(2, -1).T
    oval = grid[np.hypot(grid[:, 0] / 0.036, grid[:, 1] / 0.028) < 1]
    for seed in range(5):
        noisy = oval + np.random.default_rng(seed).normal(0, 0.0005, oval.shape)
        outline = measure(np.c_[noisy, np.full(len(oval), 0.04)].astype(np.float32), 0.0005, 0.0)
        assert abs(np.sin(2 * outline.top.yaw)) < 0.05


def test_a_cabinet_is_measured_without_its_open_drawer():
    x, y = (own.ravel() for own in np.mgrid[0:0.25:0.002, 0:0.34:0.002])
    heights = np.where((y < 0.2) | (y > 0.33), 0.22, 0.15)
    outline = measure_body(np.c_[x, y, heights].astype(np.float32), 0.0005, 0.0)
    assert sorted(outline.sides) == pytest.approx([0.2, 0.25], abs=0.006)
