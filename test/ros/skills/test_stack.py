"""One `rtp up robot` with declared skills. No test depends on which action the model prefers."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from commands import RTP, background, eventually, nodes_of, rtp
from door import CONFIG, served_door
from rtp_ros.msg import AdapterVersion
from rtp_ros.srv import Rollback
from std_msgs.msg import Float64
from std_srvs.srv import SetBool, Trigger
from visualization_msgs.msg import MarkerArray

from rtp_ros.client import Client, ErrorCode, Phase
from rtp_ros.learning.store import Store
from rtp_ros.ros.stack import LOOP_NODES
from rtp_ros.ros.wiring import latched
from rtp_ros.support.paths import home_folder

pytestmark = pytest.mark.real_time

NAMESPACE, TASK = "/doorman", "Open the door."
THERE = ("--namespace", NAMESPACE)


@pytest.fixture(scope="module")
def door():
    with served_door() as door:
        yield door


@pytest.fixture(scope="module")
def up(tmp_path_factory):
    folder = tmp_path_factory.mktemp("skills")
    (folder / "door.yaml").write_text(CONFIG + "learning: {wait: true}\ntext: {critiques: none}\n")
    command = [*RTP, "up", "robot", "--config", folder / "door.yaml", *THERE]
    with background(command, folder / "log", until="ready") as process:
        process.config = folder / "door.yaml"
        yield process


@pytest.fixture(scope="module")
def client(up):
    with Client(NAMESPACE) as client:
        assert client.wait_until_ready()
        yield client


def run(client, **goal):
    """Confirms each step, and returns the result and the finished steps."""
    feedback = []
    result = client.run(TASK, on_feedback=feedback.append, on_proposal=client.confirm, **goal)
    return result, [one.step for one in feedback if one.phase == Phase.STEP_DONE]


def stored_steps():
    with Store(home_folder() / "door", writing=False) as store:
        return store.experiences()


def latest(client, kind, topic):
    heard = []
    with client._client_node.paused() as wiring:
        wiring.subscribe(kind, topic, heard.append, latched())
    return eventually(lambda: heard, 20)[-1]


def test_a_goal_is_met_by_trial_and_error_and_is_recorded(up, client, door):
    nodes = nodes_of(up)
    assert set(nodes) == set(LOOP_NODES)
    mapped = [m.path for process in nodes.values() for m in process.memory_maps()]
    assert not any("mujoco" in path for path in mapped)

    door.expect("stick", "open")
    result, steps = run(client, transcripts=True)
    assert (result.success, result.error_msg, sorted(door.efforts)) == (True, "", [5.0, 40.0])
    assert [step.verdict.outcome for step in steps] == ["failed", "succeeded"]
    assert [stored.action for stored in stored_steps()] == [step.action for step in steps]
    roles = {exchange.role for exchange in steps[0].transcript}
    assert roles >= {"policy", "internal reflector", "external reflector"}

    (record,) = (home_folder() / "door" / "episodes").glob(f"*{result.episode_id}.jsonl")
    logged = json.loads(record.read_text().splitlines()[1])["step"]
    assert logged["observation"] == "The door is shut."
    assert logged["transcript"][0]["prompt"] == steps[0].transcript[0].prompt
    assert steps[1].action in latest(client, MarkerArray, "reflection").markers[0].text
    assert latest(client, Float64, "plot/judged_score").data == steps[1].verdict.score


@pytest.mark.long
def test_an_operator_corrects_lists_rolls_back_and_freezes(up, client, door, tmp_path):
    door.expect("open")
    run(client)
    corrected = rtp("correct", "1", "0", "Never so.", *THERE)
    assert "now scores 0" in corrected.stdout
    assert f"{NAMESPACE} is a robot on" in corrected.stderr
    assert "an operator gave 0" in rtp("learned", "--config", up.config).stdout
    assert rtp("report", "--config", up.config, "--out", tmp_path / "r.html").returncode == 0
    assert "pull the door" in (tmp_path / "r.html").read_text()

    version = latest(client, AdapterVersion, "adapter_version").version
    door.expect("open")
    assert run(client)[1][0].adapter_version == version > 0
    assert client.call(Rollback, "rollback", 60, version=0).success
    assert client.call(SetBool, "freeze", 60, data=True).success
    door.expect("open")
    assert (run(client)[0].success, stored_steps()) == (True, [])
    assert client.call(SetBool, "freeze", 60, data=False).success


@pytest.mark.long
def test_a_dry_run_calls_no_skill_and_shows_its_prompts(client, door):
    door.expect(text="A door. " * 400)
    sent = rtp("send", TASK, "--dry-run", "--show-prompts", *THERE)
    assert (sent.returncode, door.efforts) == (0, [])
    for words in ("would be 'pull the door", f"| Task: {TASK}", "3200 characters was cut"):
        assert words in sent.stdout


@pytest.mark.long
@pytest.mark.parametrize("code", [ErrorCode.CANCELLED, ErrorCode.STOPPED])
def test_a_skill_waits_for_confirmation_and_is_reached_by_an_end(client, door, code):
    door.expect("hang")
    before = stored_steps()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(client.run, TASK)
        proposal = eventually(lambda: client.proposal)
        time.sleep(0.5)
        assert (door.efforts, client.confirm(proposal)) == ([], True)
        eventually(lambda: door.efforts)
        client.cancel() if code == ErrorCode.CANCELLED else client.call(Trigger, "stop")
        assert running.result().error_code == code
    eventually(lambda: door.cancelled, 10)
    if code == ErrorCode.STOPPED:
        assert run(client)[0].error_code == code
        assert client.call(Trigger, "resume").success
    assert stored_steps() == before


@pytest.mark.long
@pytest.mark.parametrize(("script", "why"), [("reject", "rejected"), ("hang", "timed out")])
def test_a_fault_ends_the_goal_and_is_not_learned_from(client, door, script, why):
    door.expect(script)
    before = stored_steps()
    result, (step,) = run(client)
    assert (result.error_code, step.verdict.outcome) == (ErrorCode.HARDWARE_FAULT, "fault")
    assert (why in result.error_msg, stored_steps()) == (True, before)
