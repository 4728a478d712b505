"""A robot's stack against the bridge's base, which it reaches as it would Nav2."""

import pytest
from builders import HOME_FILE
from cells import BRISK, bridge, robot
from commands import eventually, rtp
from geometry_msgs.msg import PoseStamped
from nav2_msgs.action import NavigateToPose
from rtp_ros.msg import Scene
from rtp_ros.srv import MoveObject
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from rtp_ros.domains.tabletop.state.scene import Pose
from rtp_ros.robot.drivers import Status
from rtp_ros.robot.driving import apart
from rtp_ros.ros.calls import SharedAction
from rtp_ros.ros.convert import pose_message
from rtp_ros.ros.navigation import RosNavigation
from rtp_ros.ros.wiring import latched
from rtp_ros.support.errors import ErrorCode

pytestmark = [pytest.mark.real_time, pytest.mark.long]


@pytest.fixture(scope="module")
def cell(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mobile")
    with bridge(folder, HOME_FILE.read_text()) as drivers, robot(drivers, folder, **BRISK) as cell:
        with drivers.client_node.paused() as wiring:
            cell.base = RosNavigation(wiring, cell.config)
            cell.stranger = SharedAction(wiring, NavigateToPose, cell.config.home.navigate_action)
        eventually(lambda: not cell.base.missing() and cell.stranger.is_served())
        cell.file = folder / "cell.yaml"
        yield cell


def drive_off(cell, condition):
    start, goal = cell.base.pose(), cell.pool.submit(cell.run, condition)
    eventually(lambda: apart(cell.base.pose(), start) > 0.3 or goal.done(), 60)
    return goal


def test_the_doctor_finds_the_base_and_a_dry_run_does_not_drive(cell):
    done = rtp("doctor", "--config", cell.file)
    assert "it stands at the study table" in done.stdout
    assert "reach of crate" in done.stdout
    start, result = cell.base.pose(), cell.run("candle on hall table", dry_run=True)
    assert result.error_code == ErrorCode.DRY_RUN
    assert "would go to hall from study" in result.error_msg
    assert apart(cell.base.pose(), start) < 0.002


def test_stop_halts_the_base_and_another_client_takes_it_over(cell):
    goal = drive_off(cell, "robot in hall")
    cell.client.call(Trigger, "stop")
    assert goal.result(20).error_code == ErrorCode.STOPPED
    assert cell.config.home.room_at(cell.base.pose()).name == "study"
    cell.client.call(Trigger, "resume")

    goal, frame = drive_off(cell, "robot in hall"), cell.config.home.map_frame
    there = PoseStamped(header=Header(frame_id=frame), pose=pose_message(Pose(2.0, 1.2)))
    theirs = cell.stranger.send(NavigateToPose.Goal(pose=there))
    assert goal.result(20).error_code == ErrorCode.YIELDED
    eventually(lambda: theirs.status != Status.RUNNING, 30)
    assert theirs.status == Status.SUCCEEDED


def test_a_chair_that_is_moved_into_a_doorway_is_met_and_got_around(cell):
    assert cell.drivers.call(MoveObject, "sim/move_object", name="chair", x=3.7, y=0.4).success
    assert cell.drivers.call(MoveObject, "sim/move_object", name="chair", x=1.6, y=3.2).success
    scenes, cell.steps = [], []
    with cell.client._client_node.paused() as wiring:
        wiring.subscribe(Scene, "home", scenes.append, latched())
    result = cell.run("candle on hall table")
    assert result.success, result.error_msg
    assert cell.drivers.place_of("candle") == "hall table"
    failed = [str(step.action) for step in cell.steps if step.verdict.cause == "obstructed"]
    assert failed == ["go to hall from study"]
    eventually(lambda: ("sugar", "kitchen") in [(o.name, o.room) for o in scenes[-1].objects])
