"""A node that holds the language model, and follows the learner's adapters."""

from __future__ import annotations

from rtp_ros.core.errors import ErrorCode, TaskError
from rtp_ros.models.pretrained import Pretrained
from rtp_ros.msg import Adapters
from rtp_ros.nodes.base import StackNode
from rtp_ros.nodes.calls import wait_until
from rtp_ros.nodes.wiring import latched

_KEPT, _DELIVERY_S = 3, 20.0


class ModelNode(StackNode):
    def load(self) -> None:
        self.pretrained = Pretrained(self.config.model)
        self._in_force = self.pretrained.starting_weights
        self._received: dict[int, bytes] = {}
        self.wiring.subscribe(Adapters, "learner/adapters", self._receive, latched(_KEPT))

    def use_adapters(self, version: int) -> None:
        """Each request names its version, so that adapters change only between decisions."""
        if not wait_until(lambda: version == 0 or version in self._received, _DELIVERY_S):
            message = f"version {version} of the adapters did not reach the {self.get_name()}"
            raise TaskError(ErrorCode.NODE_UNAVAILABLE, message)
        weights = self._received[version] if version else self.pretrained.starting_weights
        if weights is not self._in_force:
            self.pretrained.set_weights(weights)
            self._in_force = weights

    def _receive(self, message: Adapters) -> None:
        older = list(self._received.items())[1 - _KEPT :]
        self._received = dict([*older, (message.version, bytes(message.safetensors))])
