"""Observes and acts through the domain's environment. Serves `stop`, `resume` and `confirm`."""

from __future__ import annotations

import array
from collections.abc import Callable
from typing import Any

from std_msgs.msg import String
from std_srvs.srv import Trigger

from rtp_ros.action import Execute
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.domain import domain_named
from rtp_ros.robot.latch import StopLatch
from rtp_ros.ros import discovery
from rtp_ros.ros.convert import to_message
from rtp_ros.ros.domain import ros_domain
from rtp_ros.ros.heartbeat import BEAT_S, Heartbeat
from rtp_ros.ros.nodes.base import StackNode
from rtp_ros.ros.nodes.confirmation import Confirmation
from rtp_ros.ros.wiring import latched
from rtp_ros.support.errors import ErrorCode, TaskError
from rtp_ros.support.paths import home_folder

_STOPPED = "the robot was stopped; call the resume service to allow motion again"
_UNLED_S = 1.5
"""An action is cancelled once the task manager has been silent for this long."""


class ExecutorNode(StackNode):
    """The node that runs every domain's actions.

    Before each, it checks for a stop, a dry run, and that the task manager is alive.
    """

    def load(self) -> None:
        """Makes the domain's environment, and serves `stop` and `resume` at once."""
        self.folder = home_folder() / self.config.deployment
        self._latch, self._codec = StopLatch(self.folder), domain_named(self.config.domain).codec
        self._environment = ros_domain(self.config).environment(self)
        self._identities = self.wiring.publisher(String, discovery.IDENTITY_TOPIC, latched())
        self._introduce()
        self._manager = Heartbeat(self.wiring, "task_manager")
        self._is_led: Callable[[], bool] = lambda: True
        # These work even while the node waits for its drivers.
        self.serve(Trigger, "stop", self._stop, quick=True, always=True)
        self.serve(Trigger, "resume", self._resume, quick=True, always=True)

    def waiting_for(self) -> list[str]:
        """Returns what the environment still needs, such as drivers."""
        return self._environment.waiting_for()

    def offer(self) -> None:
        """Serves `executor/execute` and confirmations, and watches the task manager."""
        self._environment.offer()
        self._introduce()  # again, since a bridge may have been started after this node
        self._confirmation = Confirmation(self)
        self.serve_goals(Execute, "executor/execute", self._execute)
        self.wiring.timer(BEAT_S / 2, self._check_manager)

    def health(self) -> str:
        """Reports that the arm is stopped, or else any problem in the environment."""
        return _STOPPED if self._latch.is_set else self._environment.health()

    def confirm(self, action: str, cancel: Cancel, look: Callable[[], str] = str) -> str:
        """Waits for an operator, if the config says so. Returns any change that `look` reports.

        If nothing has changed, it publishes an empty feedback message to say that the action
        begins.
        """
        if not (change := self._confirmation.wait(action, look, cancel)):
            self._handle.publish_feedback(Execute.Feedback())
        return change

    def _introduce(self) -> None:
        self._identities.publish(String(data=discovery.identity(self._environment.is_simulated)))

    def _execute(self, handle: Any, cancel: Cancel) -> Execute.Result:
        self._handle, goal, codec = handle, handle.request, self._codec
        try:
            if not goal.rehearsal:
                self._admit_real_goal()
            self._environment.attend(goal.instruction)
            if goal.action:
                chosen = codec.action.load(goal.action), codec.observation.load(goal.observation)
                report = self._environment.execute(*chosen, goal.rehearsal, cancel)
                return Execute.Result(report=to_message(report))
            observed = self._environment.observe(goal.rehearsal, cancel)
        finally:
            self._is_led = lambda: True
        return Execute.Result(
            observation=codec.observation.dump(observed.observation),
            context=observed.context,
            picture=array.array("B", observed.picture),
        )

    def _admit_real_goal(self) -> None:
        if self.config.safety.dry_run:
            raise TaskError(ErrorCode.DRY_RUN, "this executor is set to dry runs only")
        if self._latch.is_set:
            raise TaskError(ErrorCode.STOPPED, _STOPPED)
        self._is_led = self._manager.watch(_UNLED_S)
        self._check_manager()

    def _check_manager(self) -> None:
        if not self._is_led():
            self.interrupt(ErrorCode.NODE_UNAVAILABLE, "the task manager fell silent")

    def _stop(self, _: Trigger.Request) -> Trigger.Response:
        self.interrupt(ErrorCode.STOPPED, _STOPPED)
        self._latch.set()
        return Trigger.Response(success=True, message=_STOPPED)

    def _resume(self, _: Trigger.Request) -> Trigger.Response:
        self._latch.clear()
        return Trigger.Response(success=True, message="the next goal may move the robot")
