"""Grasps are found on the points that were seen, and one that failed is not made again."""

import math
from dataclasses import replace

import numpy as np
import pytest

from rtp_ros.domains.tabletop.skills.motion import DONE, NoPath, failed
from rtp_ros.domains.tabletop.state.actions import Grip, Pick, Place
from rtp_ros.domains.tabletop.state.scene import (
    BOX,
    CYLINDER,
    FRONT,
    Compartment,
    Pose,
    Scene,
    SceneObject,
    Size,
    Solid,
    View,
)
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.outcomes import Cause
from rtp_ros.robot.failed_grasps import FailedGrasps
from rtp_ros.robot.grasps import grasp_poses, has_grasp, proposals
from rtp_ros.robot.planning import MotionPlanner
from rtp_ros.robot.reaching import ArmReach
from rtp_ros.sim.containers import inside_of

AT = Pose(0.5, 0.1, 0.0, 0.7)
X, Y = np.meshgrid(*2 * [np.arange(-0.25, 0.25, 0.003)])
R = np.hypot(X, Y)
HANDLE = (abs(Y) < 0.009) & (X > 0) & (X < 0.11)
CUP = np.select([R < 0.045, R < 0.05, HANDLE], [0.005, 0.09, 0.07])
THINGS = {
    "box": (BOX, (0.09, 0.04, 0.08), 0.08 * ((abs(X) < 0.045) & (abs(Y) < 0.02))),
    "packet": (BOX, (0.14, 0.06, 0.009), 0.009 * ((abs(X) < 0.07) & (abs(Y) < 0.03))),
    "lying bottle": (
        BOX,
        (0.18, 0.066, 0.066),
        (abs(X) < 0.09) * (abs(Y) < 0.033) * (0.033 + np.sqrt((0.033**2 - Y**2).clip(0))),
    ),
    "bowl": (CYLINDER, (0.14, 0.14, 0.06), (R < 0.07) * np.interp(R, (0.04, 0.066), (0.005, 0.06))),
    "flask": (CYLINDER, (0.1, 0.1, 0.16), np.select([R < 0.015, R < 0.05], [0.16, 0.11])),
    "pot": (CYLINDER, (0.11, 0.11, 0.07), np.select([R < 0.055, HANDLE], [0.07, 0.045])),
    "mug": (CYLINDER, (0.1, 0.1, 0.09), CUP),
    "drum": (CYLINDER, (0.1, 0.1, 0.08), 0.08 * (R < 0.05)),
    "crate": (BOX, (0.1, 0.09, 0.08), 0.08 * ((abs(X) < 0.05) & (abs(Y) < 0.045))),
    "plate": (CYLINDER, (0.2, 0.2, 0.018), (R < 0.1) * np.interp(R, (0.06, 0.1), (0.005, 0.018))),
}  # fmt: skip


@pytest.fixture(scope="module")
def planner(config):
    return MotionPlanner(config)


def seen(name, hidden=False):
    """Returns a thing and a view of it, with a millimetre of noise."""
    shape, size, heights = THINGS[name]
    shown = (heights > 0) & ~np.asarray(hidden)
    points = np.c_[*AT.to_base(X[shown], Y[shown]), heights[shown]]
    points += np.random.default_rng(0).uniform(-0.001, 0.001, points.shape)
    item = SceneObject(name, "red", shape, Size(*size), AT)
    return item, View(Scene((item,), ()), surfaces={name: points.astype(np.float32).tobytes()})


def plan(planner, item, view, failures=None):
    reach = ArmReach(planner, view, None, planner.paths.home(0.0), Cancel(), failures)
    return reach.plan(Pick(item.name, Grip.NORMAL))


@pytest.mark.parametrize(
    ("name", "out_m", "heights_m", "width_m"),
    [
        ("packet", 0.0, (0.012, 0.014), 0.06),
        ("lying bottle", 0.0, (0.03, 0.043), 0.066),
        ("bowl", 0.06, (0.02, 0.055), 0.02),
        ("flask", 0.0, (0.12, 0.15), 0.03),
        ("pot", 0.075, (0.028, 0.04), 0.018),
        ("mug", 0.047, (0.05, 0.08), 0.006),
    ],
)
def test_each_thing_is_taken_where_it_can_be_held(planner, name, out_m, heights_m, width_m):
    grasp = plan(planner, *seen(name)).grasp
    assert math.hypot(*grasp.offset[:2]) == pytest.approx(out_m, abs=0.012)
    assert heights_m[0] < -grasp.offset.z < heights_m[1]
    assert grasp.opening_m == pytest.approx(width_m, abs=0.007)
    assert grasp.is_thin == (name in ("bowl", "mug"))
    assert (grasp.sag_m > 0.02) == (name in ("bowl", "pot"))


@pytest.mark.parametrize("name", ["drum", "crate", "plate"])
def test_what_has_no_opposed_faces_within_the_hand_is_too_wide(planner, name):
    item, view = seen(name)
    assert not has_grasp(item, view, planner.fingers)
    with pytest.raises(NoPath, match="too wide for the hand"):
        plan(planner, item, view)


def test_a_plain_box_is_taken_as_it_would_be_unseen(planner):
    item, view = seen("box")
    first = next(proposals(item, view, planner.fingers))
    assert first[:2] == grasp_poses(item, view.scene, planner.fingers)[0]
    assert (*first.tool[:3], first.width_m) == pytest.approx((0.5, 0.1, 0.064, 0.04))


def test_the_unseen_side_of_a_round_thing_is_not_taken_for_a_gap(planner):
    assert not has_grasp(*seen("drum", hidden=Y > 0.015), planner.fingers)


def test_a_container_with_no_points_is_taken_by_its_measured_rim(planner):
    space = inside_of("basket", "basket", Size(0.14, 0.2, 0.06), AT)
    item = SceneObject("basket", "", BOX, space.outer, AT)
    grasp = plan(planner, item, View(Scene((item,), (space,)))).grasp
    assert (abs(grasp.offset.y), grasp.opening_m) == pytest.approx((0.068, 0.004), abs=0.003)


def test_a_neck_is_taken_with_a_leaning_hand_where_there_is_only_a_shelf(planner):
    item, view = seen("flask")
    shelf = Compartment("shelf", Size(0.3, 0.3, 0.4), Pose(0.7, -0.3), FRONT)
    found = list(proposals(item, replace(view, scene=Scene((item,), (shelf,))), planner.fingers))
    assert found and all(own.tool.tilt and own.width_m < 0.036 for own in found)


def test_the_clutter_around_its_own_handle_does_not_keep_the_fingers_off(planner):
    item, view = seen("pot")
    handle = Solid(Pose(*AT.to_base(0.085, 0), 0.04), Size(0.05, 0.05, 0.007))
    assert plan(planner, item, replace(view, clutter=(handle,))).grasp.appendages


@pytest.mark.parametrize(
    ("grip", "cause", "changes"),
    [
        (Grip.NORMAL, Cause.MISSED, True),
        (Grip.GENTLE, Cause.CONTACT, True),
        (Grip.NORMAL, Cause.SLIPPED, False),
        (Grip.FIRM, Cause.SLIPPED, True),
        (Grip.NORMAL, Cause.DROPPED, False),
        (Grip.FIRM, Cause.DROPPED, True),
    ],
)
def test_the_grasp_changes_unless_a_firmer_grip_could_cure_it(planner, grip, cause, changes):
    (item, view), failures, action = seen("box"), FailedGrasps(), Pick("box", grip)
    first = plan(planner, item, view, failures).grasp
    if cause == Cause.DROPPED:
        failures.note(action, first, DONE)
        action = Place("box", "table")
    failures.note(action, first, failed(cause, ""))
    assert (plan(planner, item, view, failures).grasp != first) == changes


def test_after_the_rim_the_handle_is_tried_and_in_the_end_the_pick_is_refused(planner):
    (item, view), failures, tried = seen("mug"), FailedGrasps(), []
    with pytest.raises(NoPath, match="each grasp of the mug that can be reached has failed"):
        for _ in range(40):
            tried.append(plan(planner, item, view, failures).grasp)
            failures.note(Pick("mug", Grip.NORMAL), tried[-1], failed(Cause.MISSED, ""))
    assert tried[0].is_thin and math.hypot(*tried[1].offset[:2]) > 0.06
    assert len(set(tried)) == len(tried) > 4
    assert plan(planner, item, view, failures).grasp == tried[0]
