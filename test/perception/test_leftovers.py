"""What a look could not make out, and what a task's result then says."""

from dataclasses import replace

import numpy as np
import pytest
from builders import HOME, SCENE, small_world
from frames import BLUE, CELL, OBLIQUE, block, frame_of
from written import Written

from rtp_ros.bench.classical import Classical
from rtp_ros.domains.tabletop.agent import Agent
from rtp_ros.domains.tabletop.doubts import with_doubts
from rtp_ros.domains.tabletop.monitor import PlainMonitor
from rtp_ros.domains.tabletop.state.records import Expectation
from rtp_ros.domains.tabletop.state.scene import Doubt, DoubtKind, Pose, Scene, Size
from rtp_ros.loop.episode import Episode
from rtp_ros.loop.records import Result, Task
from rtp_ros.perception.detection import Cloud
from rtp_ros.perception.leftovers import find_doubts
from rtp_ros.perception.tracker import Tracker
from rtp_ros.sim.cell import SimulatedCell
from rtp_ros.sim.truth import final_places, true_scene
from rtp_ros.sim.world import load_world
from rtp_ros.support.errors import ErrorCode

CUBE = block(0.45, 0.1, (0.04, 0.04, 0.04))
THING = Doubt(DoubtKind.UNRECOGNISED, Pose(0.5, -0.3), Size(0.4, 0.04, 0.04), detail="blue")
SHADOW = Doubt(DoubtKind.HIDDEN, Pose(0.6, 0.1), Size(0.08, 0.05, 0), detail="the red box")
SUCCESS = Result(True, ErrorCode.NONE, "")


def doubts_in(frame, cell=CELL):
    return Tracker(cell).perceive(frame, Expectation()).scene.doubts


def without_depth(frame, where):
    return replace(frame, depth_m=np.where(where, 0, frame.depth_m).astype(np.float32))


@pytest.mark.parametrize("size", [(0.04, 0.4, 0.04), (0.06, 0.06, 0.32), (0.006, 0.14, 0.012)])
def test_what_is_too_long_too_tall_or_too_thin_is_measured(size):
    frame = frame_of(CUBE, block(0.55, -0.05, size, BLUE), highest_m=max(size[2], 0.04) + 0.01)
    (thing,) = (doubt for doubt in doubts_in(frame) if doubt.kind == DoubtKind.UNRECOGNISED)
    assert (thing.detail, thing.pose[:2]) == ("blue", pytest.approx((0.55, -0.05), abs=0.005))
    assert sorted(thing.size) == pytest.approx(sorted(size), abs=0.006)


def test_what_any_detector_misses_is_left_over():
    frame = frame_of(CUBE)
    assert doubts_in(frame) == ()
    (missed,) = find_doubts(Cloud(frame, CELL, ()), Scene((), ()))
    assert missed.size == pytest.approx((0.04, 0.04, 0.04), abs=0.004)


def test_glass_is_a_doubt_and_a_shiny_object_or_a_blank_margin_is_not():
    frame, (rows, columns) = frame_of(CUBE), np.indices((360, 480))
    glass = np.hypot(rows - 205, columns - 190) < 16  # 64 mm across, at x 0.55 and y -0.1
    glass &= np.random.default_rng(0).random(glass.shape) < 0.9
    (doubt,) = doubts_in(without_depth(frame, glass))
    assert doubt.kind == DoubtKind.NO_DEPTH
    assert doubt.pose[:2] == pytest.approx((0.55, -0.1), abs=0.01)

    known = Tracker(CELL).perceive(frame, Expectation()).scene
    shiny = without_depth(frame, (abs(rows - 154) < 14) & (abs(columns - 292) < 14))
    assert find_doubts(Cloud(shiny, CELL, ()), known) == ()
    assert [d.kind for d in doubts_in(without_depth(frame, columns < 120))] == ["out of view"]


def test_noise_that_could_swallow_a_small_thing_is_a_doubt():
    low = block(0.55, -0.1, (0.03, 0.03, 0.021))
    assert doubts_in(frame_of(low, noise_m=0.002)) == ()
    assert [doubt.kind for doubt in doubts_in(frame_of(low, noise_m=0.010))] == ["unrecognised"]
    assert "noise" in [doubt.kind for doubt in doubts_in(frame_of(low, noise_m=0.016))]


def test_the_table_behind_a_tall_thing_is_hidden():
    assert doubts_in(frame_of(CUBE, mount=OBLIQUE)) == ()
    frame = frame_of(block(0.45, 0.0, (0.04, 0.1, 0.16)), mount=OBLIQUE, highest_m=0.17)
    (doubt,) = doubts_in(frame)
    assert (doubt.kind, doubt.detail) == (DoubtKind.HIDDEN, "the red box")
    # The sight line over its far edge comes down to the top of a 30 mm cube at this x.
    end = 0.47 * (0.64 - 0.03) / (0.64 - 0.16)
    assert doubt.pose[:2] == pytest.approx(((0.47 + end) / 2, 0), abs=0.012)


@pytest.mark.parametrize(
    ("reading", "succeeds"),
    [
        ("everything > cupboard", False),
        ("everything @ table > cupboard", False),
        ("everything > - table", False),
        ("boxes > wide", False),
        ("everything - red box > cupboard", False),
        ("red box > small ; rest > wide", False),
        ("red box > cupboard", True),
        ("red box and blue cylinder > cupboard", True),
        ("both things > cupboard", True),
        ("red box > small ; rest > stay", True),
        ("everything > table", True),
    ],
)
def test_only_a_goal_that_may_be_about_an_unrecognised_thing_fails(reading, succeeds):
    scene = replace(SCENE, doubts=(THING,))
    result = with_doubts(SUCCESS, Written().read(reading, scene), scene)
    assert (result.success, "400 x 40 x 40 mm" in result.error_msg) == (succeeds, not succeeds)


def test_a_hiding_place_is_named_on_success_and_when_a_thing_is_not_found():
    scene = replace(SCENE, doubts=(SHADOW,))
    note = "a thing could be hidden behind the red box, in 80 x 50 mm of the table at x 0.60 m"
    done = with_doubts(SUCCESS, Written().read("everything > cupboard", scene), scene)
    assert done.success and done.error_msg.startswith(note)
    absent = Result(False, ErrorCode.NOT_GROUNDED, "no 'mug' is in view")
    assert note in with_doubts(absent, (), scene).error_msg


def test_in_a_home_a_doubt_counts_where_the_goal_would_have_moved_the_thing():
    scene = replace(HOME, searched=("hall", "kitchen", "study"))
    goal = Written().read("everything @ study table > kitchen counter", scene)
    for place, succeeds in (("study table", False), ("hall table", True)):
        doubting = replace(scene, doubts=(replace(THING, place=place),))
        assert with_doubts(SUCCESS, goal, doubting).success == succeeds


def test_the_rest_is_put_away_before_a_long_thing_fails_the_goal(config, write):
    long = "{colour: green, shape: box, size: [0.4, 0.04, 0.04], at: [0.5, -0.4, 0]}"
    text = small_world().replace("{colour: blue, shape: cylinder, size: [0.06, 0.06, 0.09]}", long)
    solver, told = Classical(), []
    with SimulatedCell(load_world(write(text)), config) as cell:
        look = cell.look
        cell.look = lambda known, cancel: told.append(known.instruction) or look(known, cancel)
        agent = Agent(cell, Written(), solver, PlainMonitor(), learner=solver)
        result = Episode(agent, config.planning).run(Task("everything > cupboard"))
        assert final_places(true_scene(cell.simulation))["red box"] != "table"
        assert set(told) == {"everything > cupboard"}
        particular = Episode(agent, config.planning).run(Task("", ("red box in cupboard",)))
    assert (result.success, result.error_code) == (False, ErrorCode.NOT_ALL_SEEN)
    assert "unrecognised green thing" in result.error_msg and "y -0.40 m" in result.error_msg
    assert (particular.success, particular.error_msg, told[-1]) == (True, "", "red box in cupboard")
