"""One `rtp up sim` whose config declares a skill beside the built-in verbs."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from builders import SMALL_WORLD
from commands import RTP, background, eventually
from door import CONFIG, served_door
from std_srvs.srv import Trigger

from rtp_ros.client import Client, ErrorCode, Phase

pytestmark = [pytest.mark.real_time, pytest.mark.long]

NAMESPACE = "/beside"
SKILLS = CONFIG[CONFIG.index("skills:\n") :].replace("timeout_s: 4", "makes: door open")


@pytest.fixture(scope="module")
def door():
    with served_door() as door:
        yield door


@pytest.fixture(scope="module")
def client(tmp_path_factory, door):
    folder = tmp_path_factory.mktemp("beside")
    config, world = folder / "config.yaml", folder / "world.yaml"
    settings = "deployment: beside\nsafety: {confirm: true}\nlearning: {steps: 4}\n"
    config.write_text(f"format: 1\n{settings}{SKILLS}")
    world.write_text(SMALL_WORLD + "goal: [door open]\n")
    command = [*RTP, "up", "sim", "--config", config, "--world", world, "--namespace", NAMESPACE]
    with background(command, folder / "log", until="ready"), Client(NAMESPACE) as client:
        assert client.wait_until_ready()
        yield client


def test_a_dry_run_calls_nothing(client, door):
    door.expect()
    result = client.run("door open", dry_run=True)
    assert (result.error_code, door.efforts) == (ErrorCode.DRY_RUN, [])


@pytest.mark.parametrize("code", [ErrorCode.CANCELLED, ErrorCode.STOPPED])
def test_a_skill_waits_for_confirmation_and_is_reached_by_an_end(client, door, code):
    door.expect("hang")
    with ThreadPoolExecutor() as pool:
        running = pool.submit(client.run, "Pull the door firmly.")
        proposal = eventually(lambda: client.proposal)
        time.sleep(0.5)
        assert (door.efforts, client.confirm(proposal)) == ([], True)
        assert eventually(lambda: door.efforts) == [40.0]
        client.cancel() if code == ErrorCode.CANCELLED else client.call(Trigger, "stop")
        assert running.result().error_code == code
    eventually(lambda: door.cancelled, 10)
    assert client.call(Trigger, "resume").success


def test_a_state_goal_is_met_by_the_skill_that_reports_success(client, door):
    door.expect("stick", "open")
    feedback = []
    result = client.run(
        "", conditions=["door open"], on_feedback=feedback.append, on_proposal=client.confirm
    )
    steps = [one.step for one in feedback if one.phase == Phase.STEP_DONE]
    assert (result.success, sorted(door.efforts)) == (True, [5.0, 40.0])
    assert [step.verdict.outcome for step in steps] == ["failed", "succeeded"]
