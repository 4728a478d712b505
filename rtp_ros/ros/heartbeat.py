"""Signs of life. DDS takes 20 s to miss a killed node, and never misses a hung one."""

from __future__ import annotations

import time
from collections.abc import Callable

from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import String

from rtp_ros.ros.wiring import Wiring

BEAT_S = 0.25
SILENCE_S = 4.0
"""A node that is silent this long is taken for dead. One that was itself paused so long gives up
its goal."""


def topic_of(node_name: str) -> str:
    """Returns the topic of a node's heartbeat."""
    return f"{node_name}/pulse"


class Heartbeat:
    """Listens to one node. Each of its beats names the process that sent it."""

    def __init__(self, wiring: Wiring, node_name: str) -> None:
        self.name = node_name
        self._heard: dict[str, float] = {}
        wiring.subscribe(String, topic_of(node_name), self._hear, qos_profile_sensor_data)

    def senders(self, within_s: float = SILENCE_S) -> set[str]:
        """Returns the processes that were heard within so many seconds."""
        now = time.monotonic()
        return {sender for sender, heard_s in self._heard.items() if now - heard_s < within_s}

    def watch(self, within_s: float = SILENCE_S) -> Callable[[], bool]:
        """Returns a test of whether the process last heard still lives.

        A respawned one fails it.
        """
        sender = max(heard := self._heard, key=heard.__getitem__, default="")
        return lambda: sender in self.senders(within_s)

    def _hear(self, beat: String) -> None:
        recent = {sender: self._heard[sender] for sender in self.senders()}
        self._heard = recent | {beat.data: time.monotonic()}
