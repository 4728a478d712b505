"""Turns an action into checked motion. Serves `stop`, `resume` and `rules`."""

from __future__ import annotations

import time
from typing import Any

from std_srvs.srv import Trigger

from rtp_ros.action import Execute
from rtp_ros.core.actions import parse_action
from rtp_ros.core.errors import ErrorCode, UsageError
from rtp_ros.core.protocols import Cancel
from rtp_ros.core.scene import Scene
from rtp_ros.nodes.base import StackNode
from rtp_ros.nodes.convert import from_message, to_message, to_optional
from rtp_ros.nodes.drivers import RosDrivers
from rtp_ros.paths import home_folder
from rtp_ros.robot import rulebook
from rtp_ros.robot.executor import Executor
from rtp_ros.robot.rulebook import Rulebook
from rtp_ros.srv import Rules

_STOPPED = "the arm was stopped; call the resume service to allow motion again"


class SteadyClock:
    now = staticmethod(time.monotonic)
    sleep = staticmethod(time.sleep)


class ExecutorNode(StackNode):
    _stopped = False

    def load(self) -> None:
        self._drivers = RosDrivers(self)
        arm, workcell = self.config.arm, self.config.workcell
        self._book = Rulebook(home_folder() / self.config.deployment / rulebook.NAME, workcell)
        self._skills = Executor(
            arm, workcell, self._drivers, SteadyClock(), lambda: self._book.rules
        )
        for rule in self._book.rules:
            self.get_logger().info(f"rule: {rule}")
            try:
                self._book.check_names(rule)
            except UsageError as error:
                self.get_logger().warning(f"the rule '{rule}' may bind nothing: {error}")

    def waiting_for(self) -> list[str]:
        return self._drivers.missing()

    def offer(self) -> None:
        self.serve(Trigger, "stop", self._stop, quick=True)
        self.serve(Trigger, "resume", self._resume, quick=True)
        self.serve(Rules, "rules", self._change_rules, quick=True)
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
        result.rules = [str(rule) for rule in self._book.rules]
        return result

    def _change_rules(self, request: Rules.Request) -> Rules.Response:
        try:
            response = Rules.Response(
                success=True, message=self._book.change(request.add, request.remove)
            )
        except UsageError as error:
            response = Rules.Response(success=False, message=str(error))
        response.rules = [str(rule) for rule in self._book.rules]
        return response

    def _stop(self, _: Trigger.Request) -> Trigger.Response:
        self._stopped = True
        self.interrupt(ErrorCode.STOPPED, _STOPPED)
        return Trigger.Response(success=True, message=_STOPPED)

    def _resume(self, _: Trigger.Request) -> Trigger.Response:
        self._stopped = False
        return Trigger.Response(success=True, message="the next goal may move the arm")
