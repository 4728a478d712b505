"""Judges outcomes, on the spot and with hindsight."""

from __future__ import annotations

from rtp_ros.ros.nodes.role_node import RoleNode
from rtp_ros.srv import Judge


class MonitorNode(RoleNode):
    """The node that runs the external reflector."""

    def load(self) -> None:
        """Loads the domain's monitor."""
        super().load()
        self._monitor = self.roles.monitor()

    def offer(self) -> None:
        """Serves `monitor/judge`."""
        self.serve_role(Judge, "monitor/judge", self._judge)

    def _judge(self, request: Judge.Request) -> Judge.Response:
        monitor, trace = self._monitor, self.codec.attempts.load(request.attempts)
        verdicts = monitor.review(trace) if request.hindsight else map(monitor.judge, trace)
        return Judge.Response(verdicts=self.codec.verdicts.dump(list(verdicts)))
