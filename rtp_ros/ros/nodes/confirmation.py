"""Where the config asks for it, proposes each action and waits for `confirm`."""

from __future__ import annotations

import random
import threading
import time
from collections.abc import Callable

from rtp_ros.loop.cancel import Cancel
from rtp_ros.msg import Proposal
from rtp_ros.ros.calls import wait_until
from rtp_ros.ros.nodes.base import StackNode
from rtp_ros.ros.wiring import latched
from rtp_ros.srv import Confirm
from rtp_ros.support.errors import ErrorCode, TaskError

_BETWEEN_LOOKS_S = 0.5


class Confirmation:
    """Publishes `proposal`, and serves `confirm`."""

    def __init__(self, node: StackNode) -> None:
        self._node, self._safety = node, node.config.safety
        self._proposals = node.wiring.publisher(Proposal, "proposal", latched())
        self._last_id = random.randrange(1000) * 1000  # so ids differ after a restart
        self._lock, self._confirmed = threading.Lock(), False
        self._propose(Proposal())
        node.serve(Confirm, "confirm", self._confirm, quick=True)

    def wait(self, name: str, look: Callable[[], str], cancel: Cancel) -> str:
        """Waits for any confirmation. Returns the change that `look` found, or "" to go ahead."""
        if not self._safety.confirm:
            return look()
        self._last_id += 1
        self._propose(Proposal(id=self._last_id, action=name))
        self._node.get_logger().info(f"waiting for an operator to confirm: {name}")
        deadline = time.monotonic() + self._safety.confirm_s
        try:
            while not wait_until(lambda: self._confirmed, _BETWEEN_LOOKS_S, cancel):
                if time.monotonic() > deadline:
                    why = f"nobody confirmed '{name}' in {self._safety.confirm_s:g} s"
                    raise TaskError(ErrorCode.NOT_CONFIRMED, why)
                if change := look():
                    return change
        finally:
            self._propose(Proposal())
        return look()

    def _propose(self, proposal: Proposal) -> None:
        with self._lock:
            self._waiting, self._confirmed = proposal, False
        self._proposals.publish(proposal)

    def _confirm(self, request: Confirm.Request) -> Confirm.Response:
        with self._lock:
            waiting = self._waiting
            if not waiting.id:
                return Confirm.Response(success=False, message="no motion is waiting")
            if request.id not in (0, waiting.id):
                why = f"that proposal has expired; '{waiting.action}' is waiting now"
                return Confirm.Response(success=False, message=why)
            self._confirmed = True
        return Confirm.Response(success=True, message=f"confirmed: {waiting.action}")
