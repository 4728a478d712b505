"""Bringing up a cell, as its owner would: the doctor, a dry run, and confirmed motion."""

import re
import sys
from collections import Counter

import pytest
from builders import small_world
from cells import BRISK, bridge, robot
from commands import background, eventually, rtp
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rtp_ros.srv import MoveObject
from sensor_msgs.msg import CameraInfo, Image

from rtp_ros.client import ErrorCode
from rtp_ros.ros.client_node import ClientNode
from rtp_ros.ros.transport import camera_environment
from rtp_ros.support.paths import SHARE

pytestmark = pytest.mark.real_time

UR5E = "{profile: ur5e, gripper: {joint_states: /gripper/joint_states}}"
AWKWARD = small_world(red="at: [0.45, -0.2, 0.3]", more="camera: {distortion: 0.15}")


@pytest.fixture(scope="module")
def drivers(tmp_path_factory):
    """A UR5e: a wrist sensor, a gripper in radians on the newer action, and an awkward camera."""
    with bridge(tmp_path_factory.mktemp("bridge"), AWKWARD, UR5E) as drivers:
        drivers.set(best_effort_images=True, untidy_images=True, untidy_joint_states=True)
        for label in ("deactivate", "cleanup", "configure", "activate"):
            change = Transition(label=label)
            assert drivers.call(
                ChangeState, "mujoco_bridge/change_state", transition=change
            ).success
        yield drivers


def described(drivers):
    return {"urdf": f"topic:{drivers.client_node.node.get_namespace()}/sim/robot_description"}


def faults(done):
    return dict(re.findall(r"^FAULT (.+?): (.+\n.+)", done.stdout, re.MULTILINE))


def test_the_doctor_passes_a_sound_cell_without_moving_it(drivers, tmp_path):
    drivers.write_config(tmp_path / "cell.yaml", arm=described(drivers))
    moved_s, done = drivers.moved_s, rtp("doctor", "--config", tmp_path / "cell.yaml", "--wait", 20)
    assert (done.returncode, "The cell is ready" in done.stdout) == (0, True), done
    assert drivers.moved_s == moved_s


def test_the_doctor_names_each_fault_and_its_remedy(drivers, tmp_path):
    far = {"name": "far", "size": [0.1, 0.1, 0.05], "at": [1.3, 0, 0]}
    gripper = {"interface": "GripperCommand", "least_n": 30, "joint_states": ""}
    askew = {"camera_position": [0.5, 0, 1.22], "camera_orientation": [0.7071, 0.7071, 0, 0]}
    drivers.write_config(
        tmp_path / "cell.yaml",
        arm={"gripper": gripper},
        workcell={"compartments": [far], **askew},
        model={"name": "./absent"},
    )
    drivers.set(controller="inactive")
    try:
        done = rtp("doctor", "--config", tmp_path / "cell.yaml")
    finally:
        drivers.set(controller="healthy")
    expected = {
        "arm.trajectory_action": "switch_controllers --activate scaled_joint_trajectory_controller",
        "arm.gripper.action": "is a ParallelGripperCommand, not a GripperCommand",
        "joint states": "robotiq_85_left_knuckle_joint not among elbow_joint",
        "camera pose": "20 mm too high",
        "view of far": "outside the image",
        "reach of far": "out of reach",
        "grips": "30, 30 and 70 N",
        "model": "no such folder",
    }
    assert (done.returncode, set(found := faults(done))) == (1, set(expected)), done
    assert {key: words for key, words in expected.items() if words not in found[key]} == {}


def test_best_effort_images_arrive_as_often_as_the_small_messages_beside_them(drivers):
    camera, heard = drivers.config.camera, Counter()
    kinds = {camera.colour: Image, camera.depth: Image, camera.info: CameraInfo}
    qos = QoSProfile(depth=40, reliability=ReliabilityPolicy.BEST_EFFORT)
    with ClientNode("counter", "/") as client_node:
        with client_node.paused() as wiring:
            for topic, kind in kinds.items():
                wiring.subscribe(kind, topic, lambda _, topic=topic: heard.update([topic]), qos)
        eventually(lambda: len(heard) == len(kinds))
        heard.clear()
        eventually(lambda: heard[camera.info] >= 40)
    assert min(heard[camera.colour], heard[camera.depth]) >= 32, heard


@pytest.mark.parametrize(
    "name",
    [
        "FASTRTPS_DEFAULT_PROFILES_FILE",
        "FASTDDS_DEFAULT_PROFILES_FILE",
        "FASTDDS_BUILTIN_TRANSPORTS",
    ],
)
def test_a_users_own_transports_are_left_alone(name):
    assert camera_environment({name: "theirs"}) == {}


@pytest.mark.parametrize(("distribution", "prefix"), [("jazzy", "FASTRTPS"), ("kilted", "FASTDDS")])
def test_the_profile_is_named_as_the_distribution_reads_it(distribution, prefix):
    profile = {f"{prefix}_DEFAULT_PROFILES_FILE": str(SHARE / "config" / "fastdds.xml")}
    assert camera_environment({"ROS_DISTRO": distribution}) == profile


def test_the_doctor_suspects_loss_where_best_effort_images_do_not_come(drivers, tmp_path):
    drivers.write_config(tmp_path / "cell.yaml", model={"name": "./absent"})
    drivers.set(camera="silent")
    try:
        done = rtp("doctor", "--config", tmp_path / "cell.yaml")
    finally:
        drivers.set(camera="healthy")
    assert "config/fastdds.xml" in faults(done)["images"], done


def test_the_doctor_with_no_driver_at_all():
    done = rtp("doctor", "--config", SHARE / "config" / "cell.yaml", "--wait", 1)
    assert {"arm.trajectory_action", "joint states", "images", "URDF"} <= set(faults(done)), done
    assert "Best effort" not in done.stdout


@pytest.mark.long
def test_a_first_goal(drivers, tmp_path):
    arm = {**described(drivers), "speed": 0.6}
    with robot(drivers, tmp_path, arm=arm, safety={"confirm_s": 30}) as cell:
        client, there, still_s = cell.client, ("--namespace", cell.namespace), drivers.moved_s
        dry = rtp("send", "Put everything away.", "--dry-run", *there)
        assert (dry.returncode, "4 steps would meet the goal" in dry.stdout) == (0, True), dry
        assert "no motion is waiting" in rtp("confirm", *there).stderr
        assert cell.run().error_code == ErrorCode.NOT_CONFIRMED

        goal = cell.pool.submit(cell.run)
        first = eventually(lambda: client.proposal)
        assert first.action.startswith("pick red box")
        drivers.call(MoveObject, "sim/move_object", name="red box", x=0.55, y=-0.1)
        second = eventually(lambda: client.proposal not in (None, first) and client.proposal)
        assert not client.confirm(first)
        assert (drivers.moved_s, cell.steps[-1].verdict.cause) == (still_s, "scene_changed")

        assert client.confirm(second)
        third = eventually(lambda: client.proposal not in (None, second) and client.proposal)
        assert (third.action, drivers.place_of()) == ("place red box in wide compartment", "hand")
        assert rtp("confirm", third.id, *there).returncode == 0
        assert goal.result(120).success
        assert (drivers.place_of(), cell.stored_outcomes()) == ("wide", {"succeeded"})


@pytest.mark.long
def test_an_owners_perception_with_labels_of_any_kind_and_the_models_started_apart(tmp_path):
    with bridge(tmp_path) as drivers:
        remaps = {"__ns": "/own", **drivers.config.camera.model_dump(exclude={"depth_unit_m"})}
        example = [sys.executable, SHARE / "examples" / "publish_scene.py", "--ros-args"]
        example += [word for name, to in remaps.items() for word in ("-r", f"{name}:={to}")]
        changes = {**BRISK, "perception": {"source": "topic"}, "camera": {"depth": "/unused"}}
        with (
            background(example, tmp_path / "example.log", until=""),
            robot(drivers, tmp_path, "/own", apart=True, **changes) as cell,
        ):
            rule = rtp("rule", "sku 4711 tomato-in-brine not in wide", "--namespace", "/own")
            assert "names no object" in rule.stderr  # it has not been seen yet
            result = cell.client.run("Put everything away.")
            assert result.success, result
            assert (
                rtp("rule", "bleu d'auvergne not in small", "--namespace", "/own").returncode == 0
            )
            assert [drivers.place_of(n) for n in ("red box", "blue cylinder")] == ["small", "wide"]
