"""Judges outcomes, on the spot and with hindsight."""

from __future__ import annotations

from rtp_ros.domains.tabletop.chat.monitor import monitor_for
from rtp_ros.loop.records import Attempt
from rtp_ros.ros.convert import from_message, to_message
from rtp_ros.ros.nodes.base import StackNode
from rtp_ros.srv import Judge


class MonitorNode(StackNode):
    def load(self) -> None:
        self._monitor = monitor_for(self.config)

    def offer(self) -> None:
        self.serve(Judge, "monitor/judge", self._judge)

    def _judge(self, request: Judge.Request) -> Judge.Response:
        monitor, trace = self._monitor, [from_message(one, Attempt) for one in request.attempts]
        verdicts = monitor.review(trace) if request.hindsight else map(monitor.judge, trace)
        return Judge.Response(verdicts=[to_message(verdict) for verdict in verdicts])
