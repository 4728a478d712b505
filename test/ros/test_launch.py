"""The launch file under the real `ros2` command, wherever that is installed."""

import shutil

import pytest
from builders import small_world
from cells import BRISK, bridge
from commands import background, eventually, nodes_of, run

from rtp_ros.ros.stack import NODES, ROBOT_NODES

pytest.importorskip("launch_ros")
pytestmark = [
    pytest.mark.real_time,
    pytest.mark.long,
    pytest.mark.skipif(not shutil.which("ros2"), reason="ros2 is not installed"),
]

LAUNCH = ["ros2", "launch", "rtp_ros", "sim.launch.py"]


def test_a_goal_sent_with_ros2_is_carried_out(write, tmp_path):
    command = [*LAUNCH, f"world:={write(small_world())}", "namespace:=launched"]
    with background(command, tmp_path / "log", until="task_manager]: active") as launch:
        nodes = nodes_of(launch)
        goal = ["/launched/run_task", "rtp_ros/action/RunTask", "{instruction: Stow the red box.}"]
        done = run(["ros2", "action", "send_goal", "--feedback", *goal])
    assert set(nodes) == set(NODES)
    assert "red box in cupboard" in done.stdout
    assert "finished with status: SUCCEEDED" in done.stdout
    assert not any(node.is_running() for node in nodes.values())


def test_a_robot_is_launched_and_a_killed_node_is_respawned(tmp_path):
    with bridge(tmp_path) as drivers:
        drivers.write_config(tmp_path / "cell.yaml", **BRISK)
        command = [*LAUNCH[:-1], "robot.launch.py", f"config:={tmp_path / 'cell.yaml'}"]
        with background(command, log := tmp_path / "log", until="task_manager]: active") as launch:
            nodes = nodes_of(launch)
            assert set(nodes) == set(ROBOT_NODES)
            nodes["executor"].kill()
            eventually(lambda: log.read_text().count("executor]: active") == 2)
            goal = ["/rtp/run_task", "rtp_ros/action/RunTask", "{instruction: Stow the red box.}"]
            done = run(["ros2", "action", "send_goal", *goal])
        assert "finished with status: SUCCEEDED" in done.stdout
        assert drivers.place_of() in ("small", "wide")


@pytest.mark.parametrize(
    ("argument", "text", "complaint"),
    [
        ("world", small_world(red="mass: heavy"), "objects[0].mass"),
        ("config", "format: 1\nmodel: {device: 'cuda:99'}", "cuda"),
    ],
    ids=["a bad world", "a node that dies"],
)
def test_the_launch_fails_with_the_cause(write, argument, text, complaint):
    done = run([*LAUNCH, f"{argument}:={write(text)}"])
    assert done.returncode != 0
    assert complaint in done.stdout + done.stderr
