"""Listens to an arm's joints, for a benchmark."""

from __future__ import annotations

from typing import NamedTuple

from sensor_msgs.msg import JointState

from rtp_ros.config.arm import Arm
from rtp_ros.ros.client_node import ClientNode
from rtp_ros.ros.convert import stamp_s


class Sample(NamedTuple):
    """One reading of how fast the arm moves, and of the gripper's joint."""

    time_s: float
    speed: float
    """Of the arm's fastest joint."""
    finger: float


class JointLog(ClientNode):
    """A node that appends a `Sample` to `samples` as the arm's joint states come."""

    def __init__(self, namespace: str, arm: Arm) -> None:
        super().__init__("joint_log", namespace)
        self.samples: list[Sample] = []
        self._arm, self._finger = arm, 0.0
        with self.paused() as wiring:
            for topic in {arm.joint_states, arm.gripper.joint_states} - {""}:
                wiring.subscribe(JointState, topic, self._hear, 500)

    def _hear(self, state: JointState) -> None:
        positions = dict(zip(state.name, state.position, strict=True))
        self._finger = positions.get(self._arm.gripper.joint, self._finger)
        velocities = zip(state.name, state.velocity, strict=True)
        if speeds := [abs(velocity) for name, velocity in velocities if name in self._arm.joints]:
            self.samples.append(Sample(stamp_s(state.header), max(speeds), self._finger))
