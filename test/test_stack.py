"""One running `rtp up sim`, used as a roboticist would. The tests share its world, in order."""

import json
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import rclpy
from builders import small_world
from commands import RTP, background, eventually, nodes_of, rtp, run
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rclpy.action import ActionClient
from rtp_ros.action import Execute
from rtp_ros.msg import AdapterVersion, Scene, Step
from rtp_ros.srv import Correct, GroundTruth, Rollback, Rules
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool, Trigger
from visualization_msgs.msg import MarkerArray

from rtp_ros.client import Client, ErrorCode, Phase
from rtp_ros.nodes.calls import SentGoal
from rtp_ros.nodes.wiring import latched
from rtp_ros.paths import home_folder
from rtp_ros.stack import NODES

NAMESPACE = "/cell/left"
THERE = ("--namespace", NAMESPACE)


@pytest.fixture(scope="module")
def up(tmp_path_factory):
    folder = tmp_path_factory.mktemp("up")
    (folder / "world.yaml").write_text(small_world(small="hidden: {covered: true}"))
    command = [*RTP, "up", "sim", "--world", folder / "world.yaml", *THERE]
    with background(command, folder / "log", until="ready") as process:
        process.log = folder / "log"
        yield process


@pytest.fixture(scope="module")
def client(up):
    with Client(NAMESPACE) as client:
        assert client.wait_until_ready()
        yield client


@pytest.fixture(scope="module")
def heard(up):
    """Every message so far, by topic."""
    rclpy.init(args=[], signal_handler_options=rclpy.SignalHandlerOptions.NO)
    node, done = rclpy.create_node("listener", namespace=NAMESPACE), threading.Event()
    kinds = {
        "scene": Scene,
        "steps": Step,
        "markers": MarkerArray,
        "adapter_version": AdapterVersion,
    }
    messages = {topic: [] for topic in (*kinds, "sim/joint_states")}
    for topic, kept in messages.items():
        kind, qos = (kinds[topic], latched(50)) if topic in kinds else (JointState, 200)
        node.create_subscription(kind, topic, lambda message, kept=kept: kept.append(message), qos)

    def spin():
        while not done.is_set():
            rclpy.spin_once(node, timeout_sec=0.1)

    (spinner := threading.Thread(target=spin)).start()
    eventually(lambda: messages["sim/joint_states"])
    yield messages
    done.set()
    spinner.join()
    rclpy.shutdown()


def speed(state):
    return max(map(abs, state.velocity))


def places(client):
    truth = client.call(GroundTruth, "sim/ground_truth")
    return dict(zip(truth.names, truth.places, strict=True))


def test_eight_processes_are_active_and_only_the_bridge_knows_the_world(up, client):
    nodes = nodes_of(up)
    assert set(nodes) == set(NODES)
    assert {client.call(GetState, f"{n}/get_state").current_state.label for n in NODES} == {
        "active"
    }
    assert [n for n in nodes if "world.yaml" in " ".join(nodes[n].cmdline())] == ["mujoco_bridge"]


def test_a_second_stack_of_the_same_name_is_refused(up):
    done = rtp("up", "sim", *THERE)
    assert (done.returncode, f"another stack runs in {NAMESPACE}" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("goal", "code"),
    [
        ({}, ErrorCode.INVALID_GOAL),
        ({"instruction": "Sing me a song."}, ErrorCode.NOT_UNDERSTOOD),
        ({"instruction": "Put the purple box away."}, ErrorCode.NOT_GROUNDED),
        ({"conditions": ["red box in wide", "red box on table"]}, ErrorCode.CONFLICTING_GOAL),
        ({"conditions": ["blue cylinder in small"]}, ErrorCode.NO_PROGRESS),
    ],
)
def test_a_bad_goal_ends_before_the_arm_moves(client, heard, goal, code):
    assert client.run(**goal).error_code == code
    assert max(map(speed, heard["sim/joint_states"])) < 0.01


@pytest.mark.parametrize("code", [ErrorCode.CANCELLED, ErrorCode.STOPPED])
def test_a_second_goal_is_refused_and_the_first_can_be_ended_in_mid_motion(client, heard, code):
    states = heard["sim/joint_states"]
    with ThreadPoolExecutor() as pool, Client(NAMESPACE) as other:
        assert other.wait_until_ready()
        first = pool.submit(client.run, conditions=["red box in wide"])
        eventually(lambda: speed(states[-1]) > 0.2)
        assert other.run("Put everything away.").error_code == ErrorCode.BUSY
        client.cancel() if code == ErrorCode.CANCELLED else client.call(Trigger, "stop")
        assert first.result(60).error_code == code
    eventually(lambda: speed(states[-1]) < 0.01)
    assert places(client)["red box"] == "table"
    if code == ErrorCode.STOPPED:
        assert client.run(conditions=["red box in wide"]).error_code == code
        assert client.call(Trigger, "resume").success


def test_a_cancel_is_heard_during_training_and_the_update_still_lands(client, heard):
    steps = []

    def on_feedback(feedback):
        steps.append(feedback.step)
        if feedback.phase == Phase.LEARNING and feedback.step.verdict.cause == "contact":
            client.cancel()

    result = client.run(conditions=["red box in small"], on_feedback=on_feedback)
    assert (result.error_code, steps[-1].update) == (ErrorCode.CANCELLED, None)
    assert places(client)["red box"] == "hand"
    eventually(lambda: heard["adapter_version"][-1].version == 1)


def test_the_next_goal_starts_with_a_full_hand_and_is_sent_by_the_command(client, heard, tmp_path):
    done = rtp("send", "Put the red box in the wide one.", "--json", tmp_path / "out.json", *THERE)
    assert done.returncode == 0, done.stdout + done.stderr
    (episode,) = json.loads((tmp_path / "out.json").read_text())["episodes"]
    assert episode["conditions"] == ["red box in wide"]
    assert [(s["action"], s["adapter_version"]) for s in episode["steps"]] == [
        ("place red box in wide compartment", 1)
    ]
    assert places(client)["red box"] == "wide"
    assert heard["steps"][-1].episode_id == episode["episode_id"]
    assert {item.name: item.place for item in heard["scene"][-1].objects} == places(client)
    assert "red box" in [marker.text for marker in heard["markers"][-1].markers]
    (record,) = home_folder().glob(f"sim/episodes/*{episode['episode_id']}.jsonl")
    assert json.loads(record.read_text().splitlines()[1]) == {"step": episode["steps"][0]}


def test_an_operator_corrects_a_step_and_strikes_out_the_lessons(heard):
    assert "has no step 7" in rtp("correct", 7, 10, *THERE).stderr
    done = rtp("correct", 1, 10, "wide is for cylinders", *THERE)
    assert "'place red box in wide compartment' now scores 10" in done.stdout, done.stderr
    listed = rtp("learned").stdout
    assert "an operator gave 10 to place red box in wide compartment: wide is for" in listed
    assert "hit something when placed" in listed

    file = home_folder() / "sim" / "lessons.yaml"
    lines = file.read_text().splitlines(keepends=True)
    file.write_text("".join(line for line in lines if not line.startswith(("- ", "  "))))
    eventually(lambda: heard["adapter_version"][-1].cause == "an operator deleted a lesson")


def test_rollback_and_freeze(client, heard):
    assert "there is no version 99" in client.call(Rollback, "rollback", version=99).message
    assert "is a copy of version 0" in rtp("learned", "rollback", 0, *THERE).stdout
    assert client.call(SetBool, "freeze", data=True).success
    eventually(lambda: heard["adapter_version"][-1].frozen)
    assert heard["adapter_version"][-1].cause == "rolled back to version 0"
    assert "is frozen" in client.call(Correct, "correct", score=1.0).message


def test_a_rule_is_echoed_planned_around_and_enforced_by_the_executor(client, heard):
    refused = rtp("rule", "never put it in wide", *THERE)
    assert (refused.returncode, "names no object" in refused.stderr) == (2, True)
    assert rtp("rule", "Red box not in wide", *THERE).stdout == "in force: red box not in wide\n"
    client.run(conditions=["red box on table"], max_steps=1)
    assert client.run(conditions=["red box in wide"]).error_code == ErrorCode.CONFLICTING_GOAL

    executor = ActionClient(client._node, Execute, "executor/execute")
    eventually(executor.server_is_ready)
    goal = Execute.Goal(action=["place red box in wide compartment"], scene=heard["scene"][-1])
    sent = SentGoal(client._node, executor, goal)
    assert eventually(lambda: sent.result).report.cause == "forbidden"
    assert places(client)["red box"] == "hand"

    assert list(client.call(Rules, "rules", remove=["red box not in wide"]).rules) == []
    assert client.run(conditions=["red box in wide"]).success


def test_ctrl_c_cancels_a_sent_goal(client, tmp_path):
    command = [*RTP, "send", "--condition", "red box on table", *THERE]
    with background(command, tmp_path / "log", until="Step 1") as send:
        pass
    assert (send.returncode, "CANCELLED" in (tmp_path / "log").read_text()) == (1, True)


def test_an_inactive_node_is_named_and_can_be_brought_back(client):
    def change(*transitions):
        for transition in transitions:
            request = Transition(label=transition)
            assert client.call(ChangeState, "perception/change_state", transition=request).success

    change("deactivate")
    result = client.run(conditions=["red box in wide"])
    assert (result.error_code, result.error_msg) == (42, "perception is not active")
    change("cleanup", "configure", "activate")
    eventually(lambda: client.run(conditions=["red box in wide"]).success, 30)


def test_a_program_runs_under_exec_without_torch(up):
    program = f"""
import sys
from rtp_ros.client import Client
with Client({NAMESPACE!r}) as client:
    assert client.run(conditions=["red box in cupboard"]).success
sys.exit(9 if "torch" in sys.modules else 7)"""
    assert run([*RTP, "exec", "python", "-c", program]).returncode == 7


def test_a_node_that_keeps_dying_ends_the_stack_and_leaves_no_process(up):
    nodes, killed = nodes_of(up), []
    for _ in range(4):
        eventually(lambda: nodes_of(up).get("monitor") not in (None, *killed))
        killed.append(nodes_of(up)["monitor"])
        killed[-1].send_signal(signal.SIGTERM)
    assert up.wait(30) == 1
    assert up.log.read_text().count("the monitor node died") == 4
    assert not any(node.is_running() for node in nodes.values())
