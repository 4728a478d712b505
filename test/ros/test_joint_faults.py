"""Joint states that come, but mislead: the doctor and the executor name the true cause."""

import math
import time

import pytest
from commands import eventually
from rclpy.time import Time
from sensor_msgs.msg import JointState
from std_msgs.msg import Header

from rtp_ros.config.schema import load_config
from rtp_ros.ros.client_node import ClientNode
from rtp_ros.ros.drivers import Readings, RosDrivers
from rtp_ros.ros.joint_faults import JointFaults
from rtp_ros.ros.tabletop.doctor import _check_joints
from rtp_ros.support.errors import TaskError

pytestmark = pytest.mark.real_time

CONFIG = load_config(simulated=False).changed(arm={"joint_states": "states"})
ARM, FINGER = list(CONFIG.arm.joints), CONFIG.arm.gripper.joint
AT_REST = dict(zip(ARM, CONFIG.arm.look_pose, strict=True))
WHOLE = AT_REST | {FINGER: 0.04}


@pytest.fixture
def listen():
    """Each sender is its joints' positions and a function that gives its stamp."""

    def listen(*senders, topic="states"):
        with client.paused() as wiring:
            for at, (joints, clock) in enumerate(senders):
                publisher = wiring.publisher(JointState, topic, 5)

                def send(publisher=publisher, joints=joints, clock=clock):
                    header, efforts = Header(stamp=Time(seconds=clock()).to_msg()), [1.0] * 8
                    state = {"name": list(joints), "position": list(joints.values())}
                    publisher.publish(JointState(header=header, effort=efforts, **state))

                wiring.timer(0.1 if at else 0.02, send)
            readings = Readings(wiring, CONFIG.arm)
            drivers = RosDrivers(wiring, CONFIG, readings)

        def faults():
            findings = _check_joints(CONFIG, readings, wiring)
            return " ".join(f"{one.text} / {one.remedy}" for one in findings if one.remedy)

        return faults, drivers

    with ClientNode("drivers", "/joints") as client:
        yield listen


@pytest.mark.parametrize(
    ("senders", "cause"),
    [
        ([(WHOLE, time.time), (dict.fromkeys(WHOLE, 0.0), time.time)], "more than one publisher"),
        ([(WHOLE, time.time), ({FINGER: 0.0}, lambda: 0)], f"publisher sends {FINGER} on states"),
        ([(WHOLE, lambda: 1000)], "keeps coming on states with one stamp, 1000.000"),
        ([(WHOLE | {ARM[2]: math.nan}, time.time)], f"{ARM[2]} on states is not a number"),
    ],
    ids=["zeros", "zeros for the fingers", "one stamp", "NaN"],
)
def test_the_doctor_and_the_executor_name_the_cause(listen, senders, cause):
    faults, drivers = listen(*senders)
    eventually(lambda: cause in faults(), 30)
    with pytest.raises(TaskError, match=cause):
        drivers.state()


def test_a_second_publisher_that_agrees_is_named_but_stops_nothing(listen):
    faults, drivers = listen((WHOLE, time.time), (WHOLE, time.time))
    eventually(lambda: "more than one publisher" in faults(), 30)
    assert drivers.state().positions.tolist() == list(AT_REST.values())


def test_an_arm_and_a_hand_may_share_a_topic(listen):
    faults, _ = listen((AT_REST, time.time), ({FINGER: 0.04}, time.time))
    eventually(lambda: not faults(), 30)
    time.sleep(0.5)
    assert not faults()


def test_a_misnamed_topic_is_not_blamed_on_the_driver(listen):
    faults, _ = listen((WHOLE, time.time), topic="other")
    eventually(lambda: "/joints/other" in faults().partition("Did you mean")[2], 30)


def test_without_sequence_numbers_jumps_tell_and_a_restart_does_not():
    with ClientNode("drivers", "/jumps") as client, client.paused() as wiring:
        for _ in range(2):
            wiring.publisher(JointState, "states", 5)
        faults = JointFaults(wiring, CONFIG.arm)
        for position in (3.14, -3.14, 3.14, 1.0, 1.0):  # a continuous joint, and then a restart
            faults.note_reading("states", ARM[0], position, None)
        assert faults.rival() is None
        faults.note_reading("states", ARM[0], 0.0, None)
        assert "as 1.000 and as 0.000" in eventually(faults.rival, 2).text
