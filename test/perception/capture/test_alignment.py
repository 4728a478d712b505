"""Telling unaligned depth from the images alone."""

import numpy as np
import pytest
from builders import small_world
from captures import BLOCKS, CUBE, table

from rtp_ros.perception.capture.alignment import Verdict, measure_alignment
from rtp_ros.sim.cell import SimulatedCell
from rtp_ros.sim.world import load_world


def measured(**changes):
    frame = table(seed=0, **changes)
    return measure_alignment(frame.rgb, frame.depth_m)


def test_another_lens_and_a_baseline_are_measured():
    wide, beside = measured(depth_focal=192.5), measured(baseline_m=0.03)
    assert (wide.verdict, beside.verdict) == (Verdict.UNALIGNED,) * 2
    assert wide.scale == pytest.approx(300 / 192.5, rel=0.03)
    assert beside.shift_px == pytest.approx((300 * 0.03 / 0.84, 0), abs=1.5)


@pytest.mark.parametrize("blocks", [BLOCKS, (CUBE,)])
def test_one_thing_is_enough_to_tell(blocks):
    assert measured(blocks=blocks).verdict == Verdict.ALIGNED
    assert measured(blocks=blocks, depth_focal=192.5).verdict == Verdict.UNALIGNED


def test_nothing_is_claimed_without_edges():
    assert measured(blocks=()).verdict == Verdict.UNKNOWN
    assert measured(blocks=[(*CUBE[:2], (150,) * 3)]).verdict == Verdict.UNKNOWN
    assert measure_alignment(table().rgb, np.zeros((240, 320), "f4")).verdict == Verdict.UNKNOWN


def test_a_checked_cloth_neither_hides_nor_feigns_it(config, write):
    untidy = "room: {textured_table: true, uneven_light: true}\n"
    with SimulatedCell(load_world(write(small_world(more=untidy))), config) as cell:
        cell.camera.expose(cell.simulation.data)
        frame = cell.camera.develop()
    assert measure_alignment(frame.rgb, frame.depth_m).verdict == Verdict.ALIGNED
    assert measure_alignment(frame.rgb, np.roll(frame.depth_m, 20, 1)).verdict == Verdict.UNALIGNED
