"""One running `rtp up sim`, used as a roboticist would. The tests share its world, in order."""

import json
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import pytest
import rclpy
import yaml
from builders import small_world
from commands import RTP, background, eventually, nodes_of, rtp, run
from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rcl_interfaces.srv import DescribeParameters, SetParameters
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rtp_ros.action import Execute
from rtp_ros.msg import AdapterVersion, Scene, Step
from rtp_ros.srv import Correct, GroundTruth, Rollback, Rules
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Float64, String
from std_srvs.srv import SetBool, Trigger
from visualization_msgs.msg import MarkerArray

from rtp_ros.client import Client, ErrorCode, Phase
from rtp_ros.domains.tabletop.domain import Tabletop
from rtp_ros.domains.tabletop.state import scene
from rtp_ros.domains.tabletop.state.actions import parse_action
from rtp_ros.ros.calls import SentGoal
from rtp_ros.ros.client_node import ClientNode
from rtp_ros.ros.convert import from_message
from rtp_ros.ros.frames import Frames
from rtp_ros.ros.stack import NODES
from rtp_ros.ros.wiring import latched
from rtp_ros.support.paths import SHARE, home_folder

pytestmark = pytest.mark.real_time

NAMESPACE = "/cell/left"
PLOTTED = ("expected_score", "judged_score", "adapter_version", "loss")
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
    assert json.loads(record.read_text().splitlines()[1])["step"] == episode["steps"][0]


def test_all_that_rviz_and_rqt_ask_for_is_published_in_frames_that_tf_reaches(up):
    (file,) = home_folder().glob(f"sim/logs/*-{up.pid}/rtp.rviz")
    manager = yaml.safe_load(file.read_text())["Visualization Manager"]
    kinds = {"MarkerArray": MarkerArray, "Image": Image, "RobotModel": String}
    heard, statuses, prefix = {}, set(), ""
    with ClientNode("rviz", NAMESPACE) as client_node:
        with client_node.paused() as wiring:
            (frames := Frames(wiring)).follow_moving_frames()
            wanted = {f"plot/{name}": (Float64, latched()) for name in PLOTTED}
            for display in manager["Displays"]:
                prefix = display.get("TF Prefix", prefix)
                if topic := display.get("Topic") or display.get("Description Topic"):
                    durability, reliability = (
                        topic[f"{key} Policy"].upper().replace(" ", "_")
                        for key in ("Durability", "Reliability")
                    )
                    qos = QoSProfile(
                        depth=topic["Depth"],
                        durability=DurabilityPolicy[durability],
                        reliability=ReliabilityPolicy[reliability],
                    )
                    wanted[topic["Value"]] = kinds[display["Class"].split("/")[1]], qos
            for name, (kind, qos) in wanted.items():
                wiring.subscribe(kind, name, lambda m, name=name: heard.update({name: m}), qos)
            wiring.subscribe(
                DiagnosticArray, "/diagnostics", lambda m: statuses.add(m.status[0].name), 20
            )
        eventually(lambda: len(heard) == len(wanted) == 10, 30)
        eventually(lambda: statuses >= {f"{NAMESPACE}/{name}" for name in NODES}, 30)

        robot = ElementTree.fromstring(heard[f"{NAMESPACE}/sim/robot_description"].data)
        assert all(Path(mesh.get("filename")[7:]).is_file() for mesh in robot.iter("mesh"))
        used = {f"{prefix}/{link.get('name')}" for link in robot.findall("link")}
        for message in heard.values():
            parts = getattr(message, "markers", [message])
            used |= {part.header.frame_id for part in parts if hasattr(part, "header")}
        fixed = manager["Global Options"]["Fixed Frame"]
        eventually(lambda: all(frames.pose(frame, fixed) for frame in used), 30)
    best, *_, worst = (m for m in heard[f"{NAMESPACE}/candidates"].markers if m.ns == "arrows")
    assert (best.color.g > best.color.r, worst.color.g < worst.color.r) == (True, True)
    assert "red box is in the wide" in heard[f"{NAMESPACE}/reflection"].markers[0].text


def test_parameters_have_ranges_and_act_while_the_stack_runs(client, heard):
    def change(node, name, value):
        parameters = [Parameter(name, value=value).to_parameter_msg()]
        return client.call(SetParameters, f"{node}/set_parameters", parameters=parameters).results[
            0
        ]

    names = ["planning.temperature"]
    (about,) = client.call(
        DescribeParameters, "task_manager/describe_parameters", names=names
    ).descriptors
    assert (about.floating_point_range[0].to_value, about.read_only) == (10, False)
    assert not change("task_manager", "planning.candidates", 0).successful
    assert change("task_manager", "planning.candidates", 1).successful
    feedback = []
    client.run(conditions=["red box on table"], dry_run=True, on_feedback=feedback.append)
    assert {len(f.step.candidates) for f in feedback if f.step.action} == {1}
    assert change("task_manager", "planning.candidates", 4).successful
    for enabled in (False, True):
        assert change("learner", "learning.enabled", enabled).successful
        eventually(lambda enabled=enabled: heard["adapter_version"][-1].frozen != enabled)


def test_an_operator_corrects_a_step_and_strikes_out_the_lessons(heard):
    assert "has no step 7" in rtp("correct", 7, 10, *THERE).stderr
    done = rtp("correct", 1, 10, "wide is for cylinders", *THERE)
    assert "'place red box in wide compartment' now scores 10" in done.stdout, done.stderr
    assert "are marked down when placed" in done.stdout.partition("lesson: ")[2]
    listed = rtp("learned").stdout
    assert "an operator gave 10 to place red box in wide compartment: wide is for" in listed
    assert "hit something when placed" in listed

    file = home_folder() / "sim" / "lessons.yaml"
    lines = file.read_text().splitlines(keepends=True)
    file.write_text("".join(line for line in lines if not line.startswith(("- ", "  "))))
    eventually(lambda: heard["adapter_version"][-1].cause.startswith("an operator deleted a"))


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

    with client._client_node.paused() as wiring:
        executor = wiring.action_client(Execute, "executor/execute")
    eventually(executor.server_is_ready)
    goal = Execute.Goal(
        action=Tabletop.codec.action.dump(parse_action("place red box in wide compartment")),
        observation=Tabletop.codec.observation.dump(from_message(heard["scene"][-1], scene.Scene)),
    )
    sent = SentGoal(wiring.node, executor, goal)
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


def test_the_example_client(up):
    done = run(
        [*RTP, "exec", "python", SHARE / "examples/client.py", "Stow the red box.", NAMESPACE]
    )
    assert (done.returncode, done.stdout) == (0, "done\n")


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
