"""Two stacks that share one learner, with the real model, at one door."""

import contextlib

import pytest
from commands import RTP, background, eventually, nodes_of, rtp
from door import CONFIG, served_door
from rtp_ros.srv import Correct, Rollback
from std_srvs.srv import Trigger

from rtp_ros.client import Client, Phase
from rtp_ros.config.schema import load_config
from rtp_ros.learning.fleet.outbox import waiting_in
from rtp_ros.learning.store import Store
from rtp_ros.ros.adapter_topics import STATUS
from rtp_ros.ros.shared_learner import examine_shared_learner
from rtp_ros.support.paths import home_folder

pytestmark = [pytest.mark.real_time, pytest.mark.long]

SETTINGS = "safety: {confirm: false}\ntext: {critiques: none}\nlearning: {wait: true%s}\n"


def stored_steps():
    with Store(home_folder() / "first", writing=False) as store:
        return [step.key for step in store.experiences()]


def test_a_second_robot_avoids_the_firsts_mistake_and_works_without_the_learner(write, tmp_path):
    configs = {
        name: write(CONFIG.replace(": door", f": {name}") + SETTINGS % more, f"{name}.yaml")
        for name, more in (("first", ""), ("second", ", shared: /first"))
    }
    judged = []

    def up(name, *more):
        command = [*RTP, "up", "robot", "--config", configs[name], "--namespace", name, *more]
        return background(command, tmp_path / f"{name}.log", until="ready")

    def run(robot, *script, dry_run=False):
        door.expect(*script)
        feedback = []
        result = robot.run("Open the door.", dry_run=dry_run, on_feedback=feedback.append)
        assert result.success != dry_run, result.error_msg
        steps = [one.step for one in feedback if one.phase == Phase.STEP_DONE]
        judged.extend((step.episode_id, step.index) for step in steps if not dry_run)
        return steps

    def status():
        return second.call(Trigger, STATUS).message

    with contextlib.ExitStack() as opened:
        door, process = opened.enter_context(served_door()), opened.enter_context(up("second"))
        second = opened.enter_context(Client("/second"))
        assert "learner" not in nodes_of(process)
        assert "in /first is away; using version 0" in (tmp_path / "second.log").read_text()
        (untaught,) = run(second, dry_run=True)

        with up("first"), Client("/first") as first:
            mistake, remedy = run(first, "stick", "open")
            assert (mistake.action, mistake.verdict.outcome) == (untaught.action, "failed")
            eventually(lambda: "answers" in status() and "version 0" not in status(), 30)
            (taught,) = run(second, "open")
            assert taught.action == remedy.action != mistake.action
            # The newest stored episode is the second robot's, and the first still gets its own.
            assert mistake.action in first.call(Correct, "correct", 120, score=0.0).message
            assert "ask /first" in second.call(Rollback, "rollback").message
            finding = examine_shared_learner(load_config(configs["second"]), 20)
            assert (finding.remedy, "/first on" in finding.text) == ("", True)

        eventually(lambda: "is away" in status(), 30)
        (alone,) = run(second, "open")
        assert "nothing was corrected" in second.call(Correct, "correct", score=90.0).message
        nodes_of(process)["task_manager"].kill()
        eventually(lambda: not second.wait_until_ready(0), 30)
        assert second.wait_until_ready()
        (restarted,) = run(second, "open")
        assert restarted.adapter_version == alone.adapter_version > 0
        assert restarted.action == alone.action == remedy.action
        listed = rtp("learned", "--deployment", "second", timeout=60).stdout
        assert f"last heard of version {alone.adapter_version}" in listed
        assert (waiting_in(home_folder() / "second"), stored_steps()) == (2, judged[:-2])

        with up("first", "--nodes", "learner"):
            eventually(lambda: not waiting_in(home_folder() / "second"))
            assert stored_steps() == judged
            assert remedy.action in second.call(Correct, "correct", 120, score=90.0).message
            frozen = rtp(
                "learned", "freeze", "--deployment", "first", "--namespace", "first", timeout=60
            )
            assert frozen.stdout == "frozen\n", frozen.stderr
