"""Declared skills against real servers, with no model and no stack."""

import sys
import threading

import pytest
from commands import background, eventually
from door import CONFIG, served_door
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import String

from rtp_ros.cli.__main__ import main
from rtp_ros.config.schema import load_config
from rtp_ros.domains.text.records import DONE
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.outcomes import Outcome
from rtp_ros.ros.client_node import ClientNode
from rtp_ros.ros.skills import client as skill_client
from rtp_ros.ros.skills.doctor import examine_servers
from rtp_ros.ros.skills.environment import SkillsEnvironment
from rtp_ros.ros.wiring import latched
from rtp_ros.support.errors import ErrorCode, TaskError
from rtp_ros.support.paths import SHARE

pytestmark = pytest.mark.real_time

PULL = "pull the door firmly"
EXAMPLE = SHARE / "examples" / "skills"


@pytest.fixture(scope="module")
def door():
    with served_door() as door:
        yield door


@pytest.fixture(scope="module")
def node():
    with ClientNode("skills", "/rtp") as node:
        yield node


@pytest.fixture
def confirmed():
    return []


@pytest.fixture
def environment(node, write, confirmed):
    def environment(text=CONFIG):
        config = load_config(write(text), simulated=False)
        with node.paused() as wiring:
            return SkillsEnvironment(wiring, config, lambda action, _: confirmed.append(action))

    return environment


def run(environment, action=PULL, cancel=None, dry_run_id=""):
    return environment.execute(action, None, dry_run_id, cancel or Cancel())


def observe(environment):
    return environment.observe("", Cancel()).observation


def test_an_abort_or_a_false_ok_is_a_failure(door, environment, confirmed):
    door.expect("abort", "stick", "open")
    lab = environment()
    outcomes = [run(lab).outcome for _ in range(3)]
    assert outcomes == [Outcome.FAILED, Outcome.FAILED, Outcome.SUCCEEDED]
    assert (door.efforts, confirmed, observe(lab).success) == ([40.0] * 3, [PULL] * 3, True)


def test_a_rejection_a_timeout_and_an_absent_server_are_faults(door, environment, monkeypatch):
    lab = environment(CONFIG.replace("timeout_s: 4", "timeout_s: 1"))
    for script, why in (("reject", "rejected the goal"), ("hang", "timed out after 1 s")):
        door.expect(script)
        with pytest.raises(TaskError, match=why) as raised:
            run(lab)
        assert raised.value.code == ErrorCode.HARDWARE_FAULT
    eventually(lambda: door.cancelled, 10)
    monkeypatch.setattr(skill_client, "_DISCOVERY_S", 0.1)
    lost = environment(CONFIG.replace("/door/", "/gate/"))
    assert lost.health() == "nothing serves /gate/pull"
    with pytest.raises(TaskError, match="the action /gate/pull is absent"):
        run(lost)
    with pytest.raises(TaskError, match="the service /gate/look is absent"):
        observe(lost)


def test_a_cancel_reaches_the_running_skill(door, environment):
    door.expect("hang")
    lab, cancel = environment(), Cancel()
    threading.Thread(target=lambda: eventually(lambda: door.efforts) and cancel.request()).start()
    with pytest.raises(TaskError, match="cancelled"):
        run(lab, cancel=cancel)
    eventually(lambda: door.cancelled, 10)


def test_a_dry_run_done_and_unlisted_words_call_nothing(door, environment, confirmed):
    door.expect(text="{manner}")
    lab = environment(CONFIG.replace("goal_check", "#"))
    seen = observe(lab)
    assert (seen.text, seen.actions) == ("{manner}", ("pull the door gently", PULL, DONE))
    assert run(lab, dry_run_id="x").outcome == run(lab, DONE).outcome == Outcome.UNKNOWN
    assert run(lab, "pull the door 900").outcome == Outcome.REFUSED
    assert (door.efforts, confirmed) == ([], [])
    door.expect(text="")
    with pytest.raises(TaskError, match="answered with success false"):
        observe(lab)


@pytest.mark.parametrize("is_latched", [True, False])
def test_a_topic_is_observed_whether_it_is_latched_or_best_effort(node, environment, is_latched):
    topic, qos = f"/state_{is_latched}", latched() if is_latched else qos_profile_sensor_data
    with node.paused() as wiring:
        publisher = wiring.publisher(String, topic, qos)
        publisher.publish(String(data="shut"))
        if not is_latched:
            wiring.timer(0.1, lambda: publisher.publish(String(data="shut")))
    text = CONFIG.replace("service: /door/look", f"topic: {topic}, settle_s: 0.2")
    assert observe(environment(text.replace("goal_check", "#"))).text == "shut"


def test_the_doctor_names_a_missing_server_and_a_wrong_type(door, environment, write):
    door.expect()
    healthy = list(examine_servers(load_config(write(CONFIG)), "/rtp", 10))
    assert [finding.remedy for finding in healthy] == [""] * 4
    text = CONFIG.replace("/door/pull", "/door/pul").replace("/door/is_open", "/door/pull")
    environment(text)  # a client of that name is no server
    found = {f.subject: f for f in examine_servers(load_config(write(text)), "/rtp", 7)}
    assert found["pull the door {manner}"].text == "nothing serves /door/pul"
    assert "not a std_srvs/srv/Trigger" in found["goal_check"].text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("control_msgs/", "lab_msgs/", "unknown type 'lab_msgs/action/GripperCommand'"),
        ("GripperCommand", "GriperCommand", "did you mean 'GripperCommand'"),
        ("max_effort", "effort", "skills[0].request.command: GripperCommand has no field 'effort'"),
        ("firmly: 40", "firmly: lots", "max_effort: 'lots' is not a finite number"),
        ("ok: reached_goal", "ok: effort", "skills[0].ok: 'effort' is of type double"),
        ("ok: reached_goal", "detail: why", "skills[0].detail: "),
        ("pull the door {manner}", "'{manner}'", None),
        (CONFIG[CONFIG.index("skills:\n") :], "", "declare at least one"),
    ],
)
def test_check_names_what_does_not_fit(write, capsys, old, new, message):
    assert main(["check", str(write(CONFIG.replace(old, new)))]) == (2 if message else 0)
    assert (message or "with 2 actions") in "".join(capsys.readouterr())


def test_the_shipped_configs_fit_their_types_and_the_example_can_be_solved(environment, tmp_path):
    assert main(["check", str(SHARE / "config" / "nav2.yaml"), str(EXAMPLE / "lab.yaml")]) == 0
    with background([sys.executable, EXAMPLE / "lab_node.py"], tmp_path / "log", until="ready"):
        lab = environment((EXAMPLE / "lab.yaml").read_text())
        eventually(lambda: not lab.health(), 30)
        assert run(lab, "unlock the fridge").detail == "The fridge is out of reach."
        for action in ("go to the fridge", "unlock the fridge", "open the fridge firmly"):
            assert run(lab, action).outcome == Outcome.SUCCEEDED
        assert observe(lab).success
