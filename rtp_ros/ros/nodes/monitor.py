"""Judges outcomes, on the spot and with hindsight."""

from __future__ import annotations

from rtp_ros.ros.nodes.role_node import RoleNode
from rtp_ros.srv import Judge


class MonitorNode(RoleNode):
    def load(self) -> None:
        super().load()
        self._monitor = self.roles.monitor()

    def offer(self) -> None:
        self.serve_role(Judge, "monitor/judge", self._judge)

    def _judge(self, request: Judge.Request) -> Judge.Response:
        monitor, trace = self._monitor, self.codec.attempts.load(request.attempts)
        verdicts = monitor.review(trace) if request.hindsight else map(monitor.judge, trace)
        return Judge.Response(verdicts=self.codec.verdicts.dump(list(verdicts)))
