"""Drivers that mislead, with restamped copies, dead localisation and early answers."""

import types

import pytest
from builders import thing
from builtin_interfaces.msg import Time
from geometry_msgs.msg import TransformStamped
from sensor_msgs.msg import JointState
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from rtp_ros.config.schema import load_config
from rtp_ros.domains.tabletop.state.scene import Pose
from rtp_ros.robot.drivers import Status
from rtp_ros.robot.grasps import Grasp
from rtp_ros.robot.hand import Hand
from rtp_ros.ros import frames
from rtp_ros.ros.drivers import Readings
from rtp_ros.sim.handover import simulated_config
from rtp_ros.sim.world import DEFAULT_WORLD
from rtp_ros.support.errors import TaskError


class Topics(dict):
    """Stands in for a node's wiring, and holds each subscription's callback."""

    def subscribe(self, kind, topic, callback, qos):
        self[topic] = callback


class Clock:
    seconds = 1000.0

    def now(self):
        return self.seconds

    def sleep(self, seconds):
        self.seconds += seconds

    monotonic = time = now


def test_an_fr3s_joints_are_read_from_their_sources_once_those_are_heard(write):
    config = load_config(write("format: 1\narm: {profile: fr3}"), simulated=False)
    readings = Readings(topics := Topics(), config.arm)

    def hear(topic, **joints):
        topics[topic](JointState(name=list(joints), position=list(joints.values())), {})

    hear("/joint_states", fr3_joint1=0.1, fr3_finger_joint1=0.0)
    assert readings.joints["fr3_joint1"][1] == 0.1
    hear("/franka/joint_states", fr3_joint1=0.2)
    hear("/franka_gripper/joint_states", fr3_finger_joint1=0.04)
    from_sources = readings.joints
    hear("/joint_states", fr3_joint1=0.2, fr3_finger_joint1=0.0)
    assert readings.joints == from_sources  # with their times, so that a dead source goes stale
    assert from_sources["fr3_finger_joint1"][1] == 0.04

    Readings(topics := Topics(), simulated_config(config, DEFAULT_WORLD).arm)
    assert all(topic.startswith("sim/") for topic in topics)


def test_a_pose_is_as_old_as_its_oldest_moving_link(monkeypatch):
    monkeypatch.setattr(frames, "time", clock := Clock())
    tree = frames.Frames(topics := Topics())
    tree.follow_moving_frames()

    def hear(parent, child, stamp_s, topic="/tf"):
        header = Header(frame_id=parent, stamp=Time(sec=stamp_s))
        topics[topic](TFMessage(transforms=[TransformStamped(header=header, child_frame_id=child)]))

    hear("base", "camera", 1, "/tf_static")
    hear("earth", "map", 900)
    clock.sleep(100)
    hear("map", "odom", 1101)  # dated a second ahead, as AMCL does
    clock.sleep(5)
    hear("map", "odom", 1101)
    hear("odom", "base", 1105)
    assert tree.oldest_link("camera", "map") == ("map to odom", 4)
    assert tree.oldest_link("camera", "odom") == ("odom to base", 0)
    assert tree.oldest_link("camera", "base") is None
    assert tree.stuck_link("camera", "map").startswith("the transform from map to odom keeps")
    clock.sleep(2)
    assert not tree.stuck_link("camera", "map")  # it has fallen silent, which is another fault


class HastyGripper(Clock):
    """Reports success at once. After a delay it closes on a 40 mm object, with slow readings."""

    def __init__(self, delay_s):
        self._starts_s = self.seconds + delay_s

    def grip(self, opening_m, force_n):
        return types.SimpleNamespace(status=Status.SUCCEEDED)

    def state(self):
        moved_s = max(self.seconds - self._starts_s, 0) // 0.2 * 0.2
        return types.SimpleNamespace(opening_m=max(0.08 - 0.05 * moved_s, 0.04))


def take(write, delay_s):
    gripper = load_config(write("format: 1\narm: {profile: ur5e}")).arm.gripper
    driver = HastyGripper(delay_s)
    hand = Hand(gripper, 0.085, driver, driver, None)
    return hand.take(Grasp(thing("red box", (0.04, 0.04, 0.08)), Pose(), 0.0, 0.08, ()), 20)


def test_a_gripper_that_answers_early_is_waited_for(write):
    assert take(write, delay_s=0.3).opening_m == pytest.approx(0.04)


def test_success_without_moving_is_no_grasp(write):
    with pytest.raises(TaskError, match="reported success without moving"):
        take(write, delay_s=99)
