"""The search for a way round obstacles, and its blends and timing. No physics is needed."""

import numpy as np
import pytest

from rtp_ros.domains.tabletop.state.scene import Pose, Scene, Size, Solid, View
from rtp_ros.loop.cancel import Cancel
from rtp_ros.robot.blending import densified, flows_into, rounded, sharp_corners
from rtp_ros.robot.collision import sampled
from rtp_ros.robot.kinematics import ToolPose
from rtp_ros.robot.pacing import LEAD_M, Pacing
from rtp_ros.robot.paths import NoPath
from rtp_ros.robot.planning import MotionPlanner
from rtp_ros.support.errors import TaskError

OPENING_M = 0.08
WALL = Solid(Pose(0.55, 0.0), Size(0.4, 0.04, 0.3))


@pytest.fixture
def planner(config):
    return MotionPlanner(config)


def either_side(planner, *solids):
    planner.checker.set_scene(View(Scene((), ()), solids), None)
    return [planner.paths.reach(ToolPose(0.5, y, 0.1, 0.0))[1] for y in (-0.3, 0.3)]


def test_a_search_finds_a_short_level_way_round_a_wall_and_the_same_one_again(planner):
    ends = either_side(planner, WALL)
    assert planner.checker.first_collision(ends, OPENING_M)
    way = planner.paths.transit(*ends, OPENING_M)
    assert np.array([way[0], way[-1]]) == pytest.approx(np.array(ends))
    nearest = [
        hit.distance_m
        for p in sampled(way)
        for hit in planner.checker.collisions(p, OPENING_M, True)
    ]
    assert min(nearest, default=1) > 0.013
    assert np.linalg.norm(np.diff(way, axis=0), axis=1).sum() < 2.5 * np.linalg.norm(
        ends[1] - ends[0]
    )
    assert max(abs(planner.kinematics.tool_pose(p).tilt) for p in sampled(way)) < 0.05
    assert np.array_equal(planner.paths.transit(*ends, OPENING_M), way)


def test_a_search_with_no_way_ends_after_a_count_of_checks_or_on_a_cancel(planner):
    start, goal = either_side(planner)
    search, checks, cancel = planner.paths.search, [], Cancel()

    def is_free(positions):
        checks.append(positions)
        return min(np.abs(positions - end).max() for end in (start, goal)) < 0.1

    assert search.way(start, goal, is_free) is None
    assert 1000 < len(checks) < 5100
    search.begin(cancel)
    cancel.request()
    with pytest.raises(TaskError):
        search.way(start, goal, is_free)


def test_a_goal_in_collision_is_refused_by_the_obstacles_name(planner):
    ends = either_side(planner, Solid(Pose(0.5, 0.3), Size(0.1, 0.1, 0.2)))
    with pytest.raises(NoPath, match="something unrecognised is in the way"):
        planner.paths.transit(*ends, OPENING_M)


def test_a_corner_is_rounded_only_as_far_as_that_is_free():
    corner = list(np.array([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0]]))

    def outside(depth):
        return lambda point: min(1 - point[0], point[1]) <= depth

    tight = rounded(corner, outside(0.06))
    assert all(map(outside(0.06), tight)) and not sharp_corners(densified(tight))
    assert not all(map(outside(0.06), rounded(corner, outside(1.0))))
    assert np.array_equal(rounded(corner, outside(0.0)), corner)


def test_one_trajectory_runs_into_a_guarded_line_within_every_limit(config, planner):
    paths, pacing = planner.paths, Pacing(config.arm, planner.kinematics)
    top = paths.reach(ToolPose(0.5, 0.2, 0.2, 0.0))[1]
    line = paths.line(top, ToolPose(0.5, 0.2, 0.05, 0.0))
    transit = paths.blend(paths.transit(paths.home(0.0), top, OPENING_M), line, OPENING_M, LEAD_M)
    assert flows_into(transit, line)
    trajectory, entry_s = pacing.guarded(transit, line, pushing=False)
    times, speeds = trajectory.times, np.abs(trajectory.velocities)
    assert speeds[1:-3].max(axis=1).min() > 0.03  # it never stands
    assert (speeds <= 1.01 * pacing.max_velocity).all()
    ramps = np.abs(np.diff(trajectory.velocities, axis=0)) / np.diff(times)[:, None]
    assert (ramps <= 1.03 * pacing.max_acceleration).all()
    tool = np.array([planner.kinematics.tool_pose(p)[:3] for p in trajectory.positions])
    on_line = times >= entry_s
    assert np.abs(tool[on_line, :2] - (0.5, 0.2)).max() < 0.001
    fastest = (-np.diff(tool[on_line, 2]) / np.diff(times[on_line])).max()
    assert fastest == pytest.approx(0.12 * config.arm.speed / 0.8, rel=0.03)
