"""A robot's stack, against a bridge that was started on its own, as a stranger's driver is."""

import contextlib
import sqlite3
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from builders import small_world
from commands import RTP, background, eventually, nodes_of
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.parameter import Parameter
from rclpy.qos import qos_profile_sensor_data
from rtp_ros.srv import GroundTruth
from sensor_msgs.msg import JointState

from rtp_ros.client import Client, Phase
from rtp_ros.config.schema import load_config
from rtp_ros.ros.client_node import ClientNode
from rtp_ros.ros.heartbeat import Heartbeat
from rtp_ros.ros.prepare import write_config
from rtp_ros.ros.stack import ROBOT_NODES
from rtp_ros.support.paths import home_folder

BRISK = {"arm": {"speed": 0.8}, "safety": {"confirm": False}}


class Drivers:
    """The bridge, and a test's means of watching and upsetting it."""

    def __init__(self, process, config_file, client_node, client):
        self.process, self.client_node, self._client = process, client_node, client
        self.config = load_config(config_file, simulated=False)
        self.positions, self.moved_s = {}, 0.0
        with client_node.paused() as wiring:
            topic = self.config.arm.joint_states
            wiring.subscribe(JointState, topic, self._on_state, qos_profile_sensor_data)
        eventually(lambda: self.positions)

    def set(self, **faults):
        values = [Parameter(key, value=value).to_parameter_msg() for key, value in faults.items()]
        service = "mujoco_bridge/set_parameters_atomically"
        assert self.call(SetParametersAtomically, service, parameters=values).result.successful

    def call(self, kind, service, /, **fields):
        return self._client.call(kind, service, 30, **fields)

    def place_of(self, name="red box"):
        truth = self.call(GroundTruth, "sim/ground_truth")
        return truth.places[truth.names.index(name)]

    def wait_for_motion(self, after_s=0.1):
        started = time.monotonic()
        eventually(lambda: self.moved_s > started + after_s)

    def wait_for_rest(self, seconds=0.7):
        eventually(lambda: time.monotonic() > self.moved_s + seconds, 30)

    def write_config(self, file, **changes):
        config = self.config.changed(deployment=f"cell-{uuid.uuid4().hex[:6]}").changed(**changes)
        write_config(config, file, "")
        return config

    def _on_state(self, message):
        for name, position in zip(message.name, message.position, strict=True):
            if (
                name in self.config.arm.joints
                and abs(position - self.positions.get(name, 99)) > 0.003
            ):
                self.positions[name], self.moved_s = position, time.monotonic()


@contextlib.contextmanager
def bridge(folder, world=None, config="{}"):
    namespace = f"/driver_{uuid.uuid4().hex[:6]}"
    (folder / "world.yaml").write_text(world or small_world())
    (folder / "arm.yaml").write_text(f"format: 1\narm: {config}")
    files = ["--world", folder / "world.yaml", "--config", folder / "arm.yaml"]
    command = [*RTP, "up", "bridge", *files, "--namespace", namespace]
    with (
        background(command, folder / "bridge.log", until="ready") as process,
        ClientNode("watcher", namespace) as client_node,
        Client(namespace) as client,
    ):
        config_file = Path((folder / "bridge.log").read_text().split()[-1])
        yield Drivers(process, config_file, client_node, client)


class Cell:
    def __init__(self, drivers, config, process, client, namespace):
        self.drivers, self.config, self.process = drivers, config, process
        self.client, self.namespace, self.steps = client, namespace, []
        self.pool = ThreadPoolExecutor()
        with client._client_node.paused() as wiring:
            self._heartbeats = {name: Heartbeat(wiring, name) for name in ROBOT_NODES}

    def shuttle(self):
        """A condition that takes the red box from wherever it is."""
        return "red box on table" if self.drivers.place_of() == "wide" else "red box in wide"

    def run(self, condition=None, **options):
        self.feedback = None

        def on_feedback(feedback):
            self.feedback = feedback
            self.steps += [feedback.step] if feedback.phase == Phase.STEP_DONE else []

        return self.client.run(
            conditions=[condition or self.shuttle()], on_feedback=on_feedback, **options
        )

    def carrying(self, **faults):
        """Returns a goal's future, at a moment when the arm is on its way with the red box.

        The drivers take on `faults` once the box has been picked.
        """
        self.feedback = None
        goal = self.pool.submit(self.run)

        def placing():
            assert not goal.done(), goal.result()
            now = self.feedback
            return now and now.phase == Phase.EXECUTING and str(now.step.action).startswith("place")

        eventually(placing)
        if faults:
            self.drivers.set(**faults)
        self.drivers.wait_for_motion()
        return goal

    def node(self, name):
        return nodes_of(self.process)[name]

    def wait_for_respawn(self, name, old):
        eventually(lambda: self._heartbeats[name].senders(1.0) - old)
        time.sleep(1.5)  # for the others to find it

    def identity(self, name):
        return eventually(self._heartbeats[name].senders)

    def stored_outcomes(self):
        with contextlib.closing(
            sqlite3.connect(home_folder() / self.config.deployment / "learned.sqlite")
        ) as store:
            query = "SELECT DISTINCT json_extract(record, '$.verdict.outcome') FROM experiences"
            return {outcome for (outcome,) in store.execute(query)}


@contextlib.contextmanager
def robot(drivers, folder, namespace=None, apart=False, **changes):
    """With `apart`, the model's nodes come from a second command, as on a second machine."""
    namespace = namespace or f"/cell_{uuid.uuid4().hex[:6]}"
    config = drivers.write_config(folder / "cell.yaml", **changes)
    command = [*RTP, "up", "robot", "--config", folder / "cell.yaml", "--namespace", namespace]
    with contextlib.ExitStack() as stack:
        if apart:
            models = [*command, "--nodes", "learner,planner,reflector"]
            stack.enter_context(background(models, folder / "models.log", until="ready"))
            command += ["--nodes", "perception,executor,monitor,task_manager"]
        process = stack.enter_context(background(command, folder / "robot.log", until="ready"))
        client = stack.enter_context(Client(namespace))
        cell = Cell(drivers, config, process, client, namespace)
        stack.enter_context(cell.pool)
        stack.callback(client.cancel)
        assert client.wait_until_ready()
        yield cell
