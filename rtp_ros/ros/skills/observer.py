"""Reads the world as text, and asks whether the task is done."""

from __future__ import annotations

import time

from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import String
from std_srvs.srv import Trigger

from rtp_ros.config.skills import GoalCheck, Observe
from rtp_ros.loop.cancel import Cancel
from rtp_ros.ros.calls import wait_until
from rtp_ros.ros.skills.client import ask
from rtp_ros.ros.wiring import Wiring, latched
from rtp_ros.support.errors import ErrorCode, TaskError

_FAULT = ErrorCode.PERCEPTION_FAULT
_BLIND = "Nothing is observed."


class Observer:
    """A config's `observe` and `goal_check`. When either is out of order, that is a fault."""

    def __init__(self, wiring: Wiring, observe: Observe | None, check: GoalCheck | None) -> None:
        self._wiring, self._observe, self._check = wiring, observe, check
        names = {source.service for source in (observe, check) if source and source.service}
        self._clients = {name: wiring.client(Trigger, name) for name in names}
        self._latest: tuple[float, str] | None = None
        if observe and observe.topic:
            # No single QoS profile both gets a latched message and hears a best-effort publisher,
            # so it subscribes twice.
            for qos in (latched(), qos_profile_sensor_data):
                wiring.subscribe(String, observe.topic, self._hear, qos)

    def text(self, cancel: Cancel) -> str:
        """Returns the observation."""
        if (observe := self._observe) is None:
            return _BLIND
        if observe.topic:
            return self._from_topic(observe, cancel)
        response = self._trigger(observe, cancel)
        if not response.success:
            why = f"answered with success false: {response.message!r:.200}"
            raise TaskError(_FAULT, f"the service {observe.service} {why}")
        return str(response.message)

    def is_done(self, cancel: Cancel) -> bool:
        """Returns the goal check's answer, or False if there is none."""
        return bool(self._check and self._trigger(self._check, cancel).success)

    def _trigger(self, source: Observe | GoalCheck, cancel: Cancel) -> Trigger.Response:
        client = self._clients[source.service]
        return ask(client, Trigger.Request(), source.timeout_s, cancel, _FAULT)

    def _from_topic(self, observe: Observe, cancel: Cancel) -> str:
        """Returns the topic's text, after waiting up to `settle_s` for a new message.

        A topic that is published only on changes may have none.
        """
        asked_s = time.monotonic()
        wait_until(lambda: self._latest, observe.timeout_s, cancel)
        if self._latest is None:
            raise TaskError(_FAULT, f"nothing came on {observe.topic} in {observe.timeout_s:g} s")

        def is_new() -> bool:
            return self._latest is not None and self._latest[0] > asked_s

        is_stale = not wait_until(is_new, observe.settle_s, cancel)
        if is_stale and not self._wiring.publishers_of(observe.topic):
            raise TaskError(_FAULT, f"nothing publishes {observe.topic} any more")
        return self._latest[1]

    def _hear(self, message: String) -> None:
        self._latest = time.monotonic(), message.data
