"""A top that slopes or curves is one thing, and a step between two tops still parts them."""

import numpy as np
import pytest
from frames import BLUE, CELL, OBLIQUE, OVERHEAD, block, frame_of

from rtp_ros.domains.tabletop.state.records import Expectation
from rtp_ros.perception.tracker import Tracker

TOPS = {
    "5 degrees": lambda x, y: 0.09 * y,
    "12 degrees": lambda x, y: 0.21 * y,
    "25 degrees": lambda x, y: 0.47 * y,
    "sideways": lambda x, y: 0.4 * x,
    "diagonal": lambda x, y: 0.2 * (y - x),
    "gable": lambda x, y: -0.35 * abs(y),
    "valley": lambda x, y: 0.3 * abs(y),
    "ramp to a flat": lambda x, y: 0.35 * np.minimum(y, 0),
    "arch": lambda x, y: -7 * y**2,
}


def objects_in(*things, **camera):
    return Tracker(CELL).perceive(frame_of(*things, **camera), Expectation()).scene.objects


@pytest.mark.parametrize("mount", [OVERHEAD, OBLIQUE], ids=["overhead", "oblique"])
@pytest.mark.parametrize("top", TOPS)
def test_a_sloping_top_is_one_thing(top, mount):
    thing = block(0.5, -0.15, (0.05, 0.12, 0.0525), top=TOPS[top])
    (found,) = objects_in(thing, mount=mount, noise_m=0.001)
    assert (found.size.width, found.size.length) == pytest.approx((0.05, 0.12), abs=0.015)


def test_a_slope_of_two_colours_is_one_thing():
    slope = TOPS["12 degrees"]
    low = block(0.5, -0.03, (0.05, 0.06, 0.05), top=slope)
    high = block(0.5, 0.03, (0.05, 0.06, 0.05 + 0.21 * 0.06), BLUE, slope)
    assert len(objects_in(low, high)) == 1


@pytest.mark.parametrize("height", [0.025, 0.075])
def test_a_step_parts_a_sloping_thing_from_its_neighbour_of_the_same_colour(height):
    sloping = block(0.5, 0.0, (0.05, 0.12, 0.05), top=TOPS["12 degrees"])
    found = objects_in(sloping, block(0.5, 0.085, (0.05, 0.05, height)))
    assert sorted(o.size.length for o in found) == pytest.approx([0.05, 0.12], abs=0.015)
