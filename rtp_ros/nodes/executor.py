"""Turns an action into checked motion. Serves `stop` and `resume`."""

from __future__ import annotations

import time
from typing import Any

from std_srvs.srv import Trigger

from rtp_ros.action import Execute
from rtp_ros.core.actions import parse_action
from rtp_ros.core.errors import ErrorCode
from rtp_ros.core.protocols import Cancel
from rtp_ros.core.scene import Scene
from rtp_ros.nodes.base import StackNode
from rtp_ros.nodes.convert import from_message, to_message, to_optional
from rtp_ros.nodes.drivers import RosDrivers
from rtp_ros.robot.executor import Executor

_STOPPED = "the arm was stopped; call the resume service to allow motion again"


class SteadyClock:
    now = staticmethod(time.monotonic)
    sleep = staticmethod(time.sleep)


class ExecutorNode(StackNode):
    _stopped = False

    def load(self) -> None:
        self._drivers = RosDrivers(self)
        self._skills = Executor(self.config.arm, self.config.workcell, self._drivers, SteadyClock())

    def waiting_for(self) -> list[str]:
        return self._drivers.missing()

    def offer(self) -> None:
        self.serve(Trigger, "stop", self._stop, quick=True)
        self.serve(Trigger, "resume", self._resume, quick=True)
        self.serve_goals(Execute, "executor/execute", self._execute)

    def _execute(self, handle: Any, cancel: Cancel) -> Execute.Result:
        if self._stopped:
            cancel.request(ErrorCode.STOPPED, _STOPPED)
        cancel.check()
        goal, result = handle.request, Execute.Result()
        if goal.action:
            action, scene = parse_action(goal.action[0]), from_message(goal.scene, Scene)
            result.report = to_message(self._skills.execute(action, scene, cancel))
        else:
            self._skills.clear_view(cancel)
        result.held = to_optional(self._skills.held())
        return result

    def _stop(self, _: Trigger.Request) -> Trigger.Response:
        self._stopped = True
        self.interrupt(ErrorCode.STOPPED, _STOPPED)
        return Trigger.Response(success=True, message=_STOPPED)

    def _resume(self, _: Trigger.Request) -> Trigger.Response:
        self._stopped = False
        return Trigger.Response(success=True, message="the next goal may move the arm")
