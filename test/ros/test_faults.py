"""Faults, each caused in a running graph while the arm carries something. One FR3 serves all.

The cases that only wait for a controller are marked slow here. test_driver_faults.py has them on
a simulated clock.
"""

import signal
import time

import pytest
from cells import BRISK, bridge, robot
from commands import eventually, nodes_of, rtp
from control_msgs.action import FollowJointTrajectory
from rclpy.duration import Duration
from std_srvs.srv import Trigger
from trajectory_msgs.msg import JointTrajectoryPoint

from rtp_ros.client import ErrorCode
from rtp_ros.robot.drivers import Status
from rtp_ros.ros.calls import SentGoal
from rtp_ros.sim.fault_injection import FaultInjection

pytestmark = [pytest.mark.real_time, pytest.mark.long]

PROMISED_S = 10


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    with (
        bridge(folder, config="{profile: fr3}") as drivers,
        robot(drivers, folder, **BRISK) as cell,
    ):
        yield cell


@pytest.fixture
def cell(running):
    """After every fault the next goal must work, and nothing may have been learned from it."""
    yield running
    running.drivers.set(**FaultInjection().model_dump())
    running.drivers.wait_for_rest()
    if running.drivers.place_of() == "hand":
        result = running.run()
        assert result.success, result
    assert running.drivers.place_of() in ("wide", "table")
    assert running.stored_outcomes() == {"succeeded"}
    assert {step.adapter_version for step in running.steps} == {0}


def ends_with(cell, goal, code, words):
    result = goal.result(PROMISED_S)
    assert (result.error_code, words in result.error_msg) == (code, True), result
    cell.drivers.wait_for_rest()


def keeps_hold(cell):
    assert cell.drivers.place_of() == "hand"


@pytest.mark.parametrize(
    ("habit", "words"),
    [
        ({"controller": "reflex"}, "aborted the trajectory"),
        ({"joint_state_repeats": 0}, "nothing new has been heard"),
        slow({"controller": "silent"}, "does not answer"),
        slow({"speed_slider": 0.0}, "has stood for"),
    ],
    ids=str,
)
def test_a_driver_fails_in_mid_motion(cell, habit, words):
    goal = cell.carrying()
    cell.drivers.set(**habit)
    ends_with(cell, goal, ErrorCode.HARDWARE_FAULT, words)
    keeps_hold(cell)


def test_an_inactive_controller_is_named(cell):
    cell.drivers.set(controller="inactive")
    ends_with(cell, cell.pool.submit(cell.run), ErrorCode.HARDWARE_FAULT, "is it active?")


@pytest.mark.parametrize(("camera", "words"), [("silent", "nothing new came"), ("stuck", "frozen")])
def test_a_frozen_camera_allows_no_motion(cell, camera, words):
    cell.drivers.set(camera=camera)
    time.sleep(0.5)
    moved_s = cell.drivers.moved_s
    ends_with(cell, cell.pool.submit(cell.run), ErrorCode.PERCEPTION_FAULT, words)
    assert cell.drivers.moved_s == moved_s


@pytest.mark.parametrize(
    "faults",
    [
        {"controller": "early_success", "untidy_joint_states": True, "camera_clock_s": 3600},
        {"untidy_images": True, "camera_clock_s": -30},
        slow({"speed_slider": 0.5}),
    ],
    ids=str,
)
def test_what_is_only_slow_or_untidy_is_ridden_out(cell, faults):
    cell.drivers.set(**faults)
    result = cell.run()
    assert result.success, result


@pytest.mark.parametrize(
    "faults", [{"joint_state_repeats": 10}, slow({"controller": "early_success"})], ids=str
)
def test_a_cancel_still_stops_the_arm_short_and_the_habit_is_ridden_out(cell, faults):
    cell.drivers.set(**faults)
    goal = cell.carrying(speed_slider=0.5)
    cell.client.cancel()
    ends_with(cell, goal, ErrorCode.CANCELLED, "")
    keeps_hold(cell)
    cell.drivers.set(speed_slider=1.0)
    result = cell.run()
    assert result.success, result


@pytest.mark.parametrize(
    "name", ["task_manager", "perception", slow("planner"), slow("reflector"), slow("monitor")]
)
def test_a_node_is_killed_and_comes_back(cell, name):
    old, goal = cell.identity(name), cell.carrying()
    cell.drivers.set(speed_slider=0.4)
    cell.node(name).kill()
    ends_with(cell, goal, ErrorCode.NODE_UNAVAILABLE, name.replace("_", " "))
    keeps_hold(cell)
    cell.wait_for_respawn(name, old)


def test_the_executor_is_killed_and_remembers_its_load_and_the_stop(cell):
    there = ("--namespace", cell.namespace)
    old, goal = cell.identity("executor"), cell.carrying()
    cell.node("executor").kill()
    ends_with(cell, goal, ErrorCode.NODE_UNAVAILABLE, "executor")
    cell.wait_for_respawn("executor", old)
    keeps_hold(cell)

    assert "was stopped" in rtp("stop", *there).stdout
    old = cell.identity("executor")
    cell.node("executor").kill()
    cell.wait_for_respawn("executor", old)
    assert cell.run().error_code == ErrorCode.STOPPED
    assert rtp("resume", *there).returncode == 0


def test_the_goal_goes_on_without_the_learner(cell):
    old, goal = cell.identity("learner"), cell.carrying()
    cell.node("learner").kill()
    assert goal.result(60).success
    cell.wait_for_respawn("learner", old)


def test_a_hung_task_manager_allows_no_new_motion_even_when_it_wakes(cell):
    goal, manager = cell.carrying(), cell.node("task_manager")
    cell.drivers.set(speed_slider=0.4)
    manager.send_signal(signal.SIGSTOP)
    try:
        ends_with(cell, goal, ErrorCode.NODE_UNAVAILABLE, "the task manager")
        moved_s = cell.drivers.moved_s
    finally:
        manager.send_signal(signal.SIGCONT)
    time.sleep(3)
    assert cell.drivers.moved_s == moved_s
    keeps_hold(cell)


@pytest.mark.slow
def test_a_lost_link_to_the_drivers_ends_the_goal(cell):
    goal, drivers = cell.carrying(), nodes_of(cell.drivers.process)["mujoco_bridge"]
    drivers.send_signal(signal.SIGSTOP)
    try:
        ends_with(cell, goal, ErrorCode.HARDWARE_FAULT, "nothing new has been heard")
    finally:
        drivers.send_signal(signal.SIGCONT)
    time.sleep(2)
    keeps_hold(cell)


@pytest.mark.slow
def test_the_drivers_are_killed_and_come_back(cell):
    """The bridge starts its world anew, so the hand is empty, whatever the executor remembers."""
    goal = cell.carrying()
    nodes_of(cell.drivers.process)["mujoco_bridge"].kill()
    ends_with(cell, goal, ErrorCode.HARDWARE_FAULT, "nothing new has been heard")
    cell.drivers.wait_for_motion(after_s=0)
    time.sleep(3)
    result = cell.run("red box in wide")
    assert result.success, result


def test_the_executor_yields_to_another_client(cell):
    arm, client_node = cell.config.arm, cell.drivers.client_node
    with client_node.paused() as wiring:
        controller = wiring.action_client(FollowJointTrajectory, arm.trajectory_action)
    eventually(controller.server_is_ready)
    goal, theirs = cell.carrying(), FollowJointTrajectory.Goal()
    home = JointTrajectoryPoint(
        positions=arm.look_pose, time_from_start=Duration(seconds=3).to_msg()
    )
    theirs.trajectory.joint_names, theirs.trajectory.points = arm.joints, [home]
    sent = SentGoal(client_node.node, controller, theirs)
    ends_with(cell, goal, ErrorCode.YIELDED, "another client")
    eventually(lambda: sent.status != Status.RUNNING)
    assert sent.status == Status.SUCCEEDED


def test_stop_ends_the_motion_and_keeps_the_object(cell):
    goal = cell.carrying()
    assert cell.client.call(Trigger, "stop").success
    ends_with(cell, goal, ErrorCode.STOPPED, "resume")
    keeps_hold(cell)
    assert cell.client.call(Trigger, "resume").success


@pytest.mark.slow
def test_fifty_goals_leak_no_memory_thread_or_file(cell):
    def use(node):
        return node.memory_info().rss / 1e6, node.num_threads(), node.num_fds()

    nodes = nodes_of(cell.process)
    for count in range(50):
        assert (result := cell.run()).success, (count, result)
        if count == 9:
            early = {name: use(node) for name, node in nodes.items()}
    assert nodes == nodes_of(cell.process)
    growth = {n: [b - a for a, b in zip(early[n], use(nodes[n]), strict=True)] for n in nodes}
    print(growth)
    assert [
        n for n, (mb, threads, files) in growth.items() if mb > 20 or threads > 0 or files > 0
    ] == []
