"""Drivers that wrap their angles, settle short, offset their forces or turn their sensors."""

import math

import numpy as np
import pytest
from arms import LOOK, config_for, urdf

from rtp_ros.config.schema import load_config
from rtp_ros.domains.tabletop.state.scene import Pose
from rtp_ros.loop.cancel import Cancel
from rtp_ros.robot.description import position_limits
from rtp_ros.robot.drivers import ArmState, Status
from rtp_ros.robot.driving import Driver
from rtp_ros.robot.kinematics import Kinematics
from rtp_ros.robot.supervisor import Supervisor
from rtp_ros.support.errors import TaskError

CONTINUOUS = urdf().replace('"j6" type="revolute"', '"j6" type="continuous"')


class Controller:
    """Drivers and a clock. It goes from its own reading to a goal's points, as they are given."""

    def __init__(self, positions, report=lambda positions: positions, short=0.0):
        self.positions, self._report, self._short = np.array(positions), report, short
        self.time_s, self._times, self._path = 0.0, [0.0], self.positions[None]

    def now(self):
        return self.time_s

    def sleep(self, seconds):
        self.time_s += seconds
        self.positions = np.array([np.interp(self.time_s, self._times, c) for c in self._path.T])

    def state(self):
        return ArmState(self._report(self.positions), np.zeros(6), np.zeros(6), 0.08, self.time_s)

    def follow(self, trajectory):
        points = trajectory.positions + self.positions - self._report(self.positions) - self._short
        self._times = self.time_s + np.r_[0, trajectory.times]
        self._path = np.vstack([self.positions, points])
        return self

    @property
    def status(self):
        return Status.RUNNING if self.time_s < self._times[-1] else Status.SUCCEEDED

    def has_other_client(self):
        return False

    def cancel(self):
        self._times, self._path = [self.time_s], self.positions[None]


def wrist_at(angle):
    return np.array([*LOOK[:5], angle])


def test_a_continuous_joint_is_planned_where_its_angles_do_not_wrap(tmp_path):
    arm = config_for(tmp_path, CONTINUOUS, look_pose=wrist_at(2.8).tolist()).arm
    assert position_limits(arm)[:, 5] == pytest.approx([-math.pi, math.pi])


@pytest.mark.parametrize(
    "report",
    [lambda q: (q + math.pi) % math.tau - math.pi, lambda q: q + 2 * math.tau * np.eye(6)[5]],
    ids=["wraps", "counts turns"],
)
def test_a_continuous_joint_crosses_pi_and_comes_back_the_short_way(tmp_path, report):
    arm = config_for(tmp_path, CONTINUOUS, look_pose=wrist_at(3.1).tolist()).arm
    drivers = Controller(arm.look_pose, report)
    supervisor = Supervisor(arm, drivers, drivers, Kinematics(arm))
    for start, end in ((3.1, 3.8), (3.8, 2.6)):
        supervisor.transit([wrist_at(start), wrist_at(end)], Cancel())
        assert drivers.positions == pytest.approx(wrist_at(end))


def test_the_profile_says_how_near_an_arm_must_come(tmp_path):
    def move(**changes):
        arm, drivers = config_for(tmp_path, urdf(), **changes).arm, Controller(LOOK, short=0.015)
        supervisor = Supervisor(arm, drivers, drivers, Kinematics(arm))
        supervisor.transit([wrist_at(0), wrist_at(0.5)], Cancel())
        return drivers.positions[5]

    assert move(arrived_rad=0.02) == pytest.approx(0.485)
    with pytest.raises(TaskError, match="it has not arrived"):
        move()


def test_a_wrist_sensor_may_be_turned_from_its_link(tmp_path):
    arm = config_for(tmp_path, urdf(), wrench="wrench", wrench_rotation=[math.pi / 2, 0, 0]).arm
    state = ArmState(np.zeros(6), np.zeros(6), np.zeros(6), 0.08, 0.0, np.array([0.0, 5, 0]))
    assert Kinematics(arm).force(state) == pytest.approx([0, 0, 5])


def test_a_robotiq_is_asked_for_the_effort_that_gives_the_force(write):
    gripper = load_config(write("format: 1\narm: {profile: ur5e}"), simulated=False).arm.gripper
    for force_n in (20, 45, 235):
        register = int(255 * gripper.effort(force_n) / 235)
        assert 20 + 215 * register / 255 == pytest.approx(force_n, abs=1)
        assert gripper.force_at(gripper.effort(force_n)) == pytest.approx(force_n, abs=1)
    assert gripper.effort(20) > 0


@pytest.mark.parametrize(("short_m", "has_arrived"), [(0.24, True), (0.5, False)])
def test_a_drive_that_succeeds_well_short_of_its_goal_was_blocked(short_m, has_arrived):
    base = Controller(LOOK)
    base.pose, base.navigate = lambda: Pose(2 - short_m, 0), lambda goal: base
    assert Driver(base, base, lambda: None).drive(Pose(2, 0), Cancel()) == has_arrived
