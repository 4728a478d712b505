"""A node that decides through the model's back end, and uses the adapters it is given."""

from __future__ import annotations

import contextlib
import hashlib
from typing import Any

from std_msgs.msg import String

from rtp_ros import msg
from rtp_ros.learning.store import NO_WEIGHTS
from rtp_ros.ros.adapter_topics import ADOPTED, tag_of
from rtp_ros.ros.calls import wait_until
from rtp_ros.ros.nodes.role_node import RoleNode
from rtp_ros.ros.wiring import latched
from rtp_ros.support.errors import ErrorCode, TaskError

_DELIVERY_S = 20.0


class ModelNode(RoleNode):
    """The base of the planner and the reflector, which follow the adopted adapters."""

    def load(self) -> None:
        """Loads the roles, and subscribes to the adapters and to expected situations."""
        super().load()
        self._origin = self.roles.origin
        self._in_force: msg.Adapters | None = None
        self._received: dict[int, msg.Adapters] = {}
        """The latest, by its tag."""
        self.wiring.subscribe(msg.Adapters, ADOPTED, self._receive, latched())
        self.when_idle(String, "task_manager/expected", self._think_ahead)

    def weigh_all(self, situation: Any) -> None:
        """Scores an expected situation, so that the real decision finds its prompts cached."""
        raise NotImplementedError

    def use_adapters(self, tag: int) -> None:
        """Switches to the adapters that a request names, so they change only between decisions."""
        if not wait_until(lambda: tag == 0 or tag in self._received, _DELIVERY_S):
            raise self._without("did not reach")
        if (adapters := self._received.get(tag)) is self._in_force:
            return
        weights = bytes(adapters.safetensors) if adapters else NO_WEIGHTS
        if adapters and hashlib.sha256(weights).hexdigest() != adapters.sha256:
            raise self._without("have a wrong checksum at")
        if adapters and adapters.origin != self._origin:
            raise self._without("build on other starting adapters than those of")
        self.roles.use(weights)
        self._in_force = adapters

    def _think_ahead(self, expected: String) -> None:
        with contextlib.suppress(TaskError):  # the real decision will report it
            self.weigh_all(self.codec.situation.load(expected.data))

    def _without(self, why: str) -> TaskError:
        message = f"the learned adapters {why} the {self.get_name()}"
        return TaskError(ErrorCode.NODE_UNAVAILABLE, message)

    def _receive(self, message: msg.Adapters) -> None:
        self._received = {tag_of(message.sha256): message}
