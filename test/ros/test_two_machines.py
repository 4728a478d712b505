"""The models on one host and the arm on another: two network namespaces, and no shared folder."""

import contextlib
import json
import subprocess
import uuid

import pytest
from builders import small_world
from commands import RTP, background, eventually, run

from rtp_ros.support.errors import ErrorCode

pytestmark = [pytest.mark.real_time, pytest.mark.slow]


class Host:
    """Only UDP is used, since shared memory would carry messages past the link."""

    def __init__(self, process, folder):
        self.pid, self.folder = process.pid, folder
        self._enter = ["nsenter", "-t", self.pid, "--user", "--net", "--preserve-credentials"]
        self._environment = [f"RTP_HOME={folder}", "FASTDDS_BUILTIN_TRANSPORTS=UDPv4"]
        self._environment += ["ROS_AUTOMATIC_DISCOVERY_RANGE=SUBNET"]

    def command(self, *words):
        return [*self._enter, "env", *self._environment, *words]

    def ip(self, words):
        done = run(self.command("ip", *words.split()))
        assert done.returncode == 0, done.stderr


@contextlib.contextmanager
def holding(command):
    holder = [*map(str, command), "sh", "-c", "echo && exec sleep 1500"]
    with subprocess.Popen(holder, stdout=subprocess.PIPE) as process:
        try:
            if not process.stdout.readline():
                pytest.skip("network namespaces are not to be had here")
            yield process
        finally:
            process.kill()


@pytest.fixture
def hosts(tmp_path):
    with holding(["unshare", "--map-root-user", "--net"]) as first:
        arm = Host(first, tmp_path / "arm")
        with holding(arm.command("unshare", "--net")) as second:
            models = Host(second, tmp_path / "models")
            arm.ip(f"link add name wire type veth peer name wire netns {models.pid}")
            for number, host in enumerate((arm, models), 1):
                host.ip(f"address add 192.0.2.{number}/24 dev wire")
                host.ip("link set lo up")
                host.ip("link set wire up")
            yield arm, models


def test_adapters_cross_the_link_and_a_cut_ends_the_goal_but_not_the_stack(hosts, write, tmp_path):
    (arm, models), world = hosts, write(small_world(red="hidden: {slippery: true}"))
    with contextlib.ExitStack() as stack:

        def up(host, *words):
            log = tmp_path / f"{uuid.uuid4().hex}.log"
            stack.enter_context(background(host.command(*RTP, "up", *words), log, until="ready"))
            return log.read_text()

        made = up(arm, "bridge", "--world", world, "--namespace", "driver").split()[-1]
        with open(made) as file:
            text = file.read().replace("confirm: true", "confirm: false")
        config = write(
            text.replace("wait: false", "wait: true").replace("speed: 0.25", "speed: 0.8"),
            "cell.yaml",
        )
        up(models, "robot", "--config", config, "--nodes", "learner,planner,reflector")
        up(arm, "robot", "--config", config, "--nodes", "perception,executor,monitor,task_manager")

        out = tmp_path / "out.json"
        send = arm.command(*RTP, "send", "Put everything away.", "--wait", 60, "--json", out)
        with background(send, log := tmp_path / "send.log", until="adapters v1, decided") as goal:
            models.ip("link set wire down")
            assert goal.wait(30) == 1
        (cut,) = json.loads(out.read_text())["episodes"]
        assert cut["error_code"] == ErrorCode.NODE_UNAVAILABLE, log.read_text()
        assert cut["steps"][-1]["verdict"]["outcome"] == "fault"

        models.ip("link set wire up")
        eventually(lambda: run(send).returncode == 0, 240)
        (mended,) = json.loads(out.read_text())["episodes"]
        assert all(step["ok"] and step["adapter_version"] > 0 for step in mended["steps"])
    assert [bool(list(host.folder.glob("*/adapters/*"))) for host in hosts] == [False, True]
