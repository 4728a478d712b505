"""Turns an action into checked motion. Serves `stop`, `resume`, `confirm` and `rules`."""

from __future__ import annotations

import array
import time
from collections.abc import Callable
from typing import Any

from std_msgs.msg import String
from std_srvs.srv import Trigger

from rtp_ros import msg
from rtp_ros.action import Execute
from rtp_ros.domains.tabletop.state.actions import parse_action
from rtp_ros.domains.tabletop.state.records import Expectation
from rtp_ros.domains.tabletop.state.scene import Scene, View
from rtp_ros.loop.cancel import Cancel
from rtp_ros.robot import hand, rulebook
from rtp_ros.robot.drivers import Array
from rtp_ros.robot.dry_run import DryRun
from rtp_ros.robot.executor import Executor, Oversight
from rtp_ros.robot.latch import StopLatch
from rtp_ros.robot.rover import Rover, RoverDryRun
from rtp_ros.robot.rulebook import Rulebook
from rtp_ros.ros import discovery
from rtp_ros.ros.calls import call
from rtp_ros.ros.convert import from_message, to_message
from rtp_ros.ros.drivers import Description, Readings, RosDrivers
from rtp_ros.ros.frames import frame_name
from rtp_ros.ros.heartbeat import BEAT_S, Heartbeat
from rtp_ros.ros.navigation import RosNavigation
from rtp_ros.ros.nodes.base import StackNode
from rtp_ros.ros.nodes.confirmation import Operator
from rtp_ros.ros.wiring import latched
from rtp_ros.srv import Perceive, Rules
from rtp_ros.support.errors import ErrorCode, TaskError, UsageError
from rtp_ros.support.paths import home_folder

_STOPPED = "the arm was stopped; call the resume service to allow motion again"
_LOOK_S = 180.0
"""A detector on a CPU takes seconds for each new object."""
_UNLED_S = 1.5
"""The arm stops once the task manager has been silent for this long."""


class SteadyClock:
    now = staticmethod(time.monotonic)
    sleep = staticmethod(time.sleep)


class ExecutorNode(StackNode):
    def load(self) -> None:
        self._folder = home_folder() / self.config.deployment
        self._latch = StopLatch(self._folder)
        self._book = Rulebook(self._folder / rulebook.NAME, self.config.workcell, self.config.home)
        for rule in self._book.rules:
            if doubt := self._book.doubt(rule):
                self.get_logger().warning(f"the rule '{rule}' binds nothing yet: {doubt}")
            else:
                self.get_logger().info(f"rule: {rule}")
        self._identities = self.wiring.publisher(String, discovery.IDENTITY_TOPIC, latched())
        self._introduce()
        self._description = Description(self.wiring, self.config.arm)
        self._readings = Readings(self.wiring, self.config.arm)
        self._drivers: RosDrivers | None = None
        self._base = RosNavigation(self.wiring, self.config) if self.config.home else None
        self._perception = self.wiring.client(Perceive, "perception/perceive")
        self._perceiver, self._manager = (
            Heartbeat(self.wiring, n) for n in ("perception", "task_manager")
        )
        self._is_led: Callable[[], bool] = lambda: True
        self._rehearsal: tuple[str, DryRun | RoverDryRun] | None = None
        self._seen = Scene((), ())
        # These work even while the node waits for its drivers.
        self.serve(Trigger, "stop", self._stop, quick=True, always=True)
        self.serve(Trigger, "resume", self._resume, quick=True, always=True)

    def waiting_for(self) -> list[str]:
        arm = drivers.missing() if (drivers := self._connect()) else [self.config.arm.urdf_topic]
        return arm + (self._base.missing() if self._base else [])

    def offer(self) -> None:
        if (drivers := self._connect()) is None:
            raise UsageError(f"no URDF has come on {self.config.arm.urdf_topic}")
        self._introduce()  # again, since a bridge may have been started after this node
        oversight = Oversight(lambda: self._book.rules, self._confirm_motion)
        self._skills = Executor(
            self.config, drivers, SteadyClock(), self, oversight, self._folder / hand.NAME
        )
        self._rover: Rover | None = None
        if self._base:
            self._rover = Rover(self.config, self._skills, self._base, SteadyClock())
            self._memories = self.wiring.publisher(msg.Scene, "home", latched())
        self._operator = Operator(self, self._skills.planner.kinematics)
        self.serve(Rules, "rules", self._change_rules, quick=True)
        self.serve_goals(Execute, "executor/execute", self._execute)
        self.wiring.timer(BEAT_S / 2, self._check_manager)

    def health(self) -> str:
        return _STOPPED if self._latch.is_set else ""

    def look(self, expectation: Expectation, cancel: Cancel) -> View:
        request = Perceive.Request(expectation=to_message(expectation))
        return from_message(
            call(self._perception, request, _LOOK_S, cancel, self._perceiver).view, View
        )

    def _introduce(self) -> None:
        simulated = discovery.is_simulated(self.config.arm.trajectory_action)
        self._identities.publish(String(data=discovery.identity(simulated)))

    def _connect(self) -> RosDrivers | None:
        if self._drivers is None and (arm := self._description.arm):
            self.config = self.config.model_copy(update={"arm": arm})
            self._drivers = RosDrivers(self.wiring, self.config, self._readings)
        return self._drivers

    def _confirm_motion(
        self, name: str, path: list[Array], look: Callable[[], str], cancel: Cancel
    ) -> str:
        """The goal's feedback is empty, and says that the motion begins."""
        if not (change := self._operator.confirm_motion(name, path, look, cancel)):
            self._handle.publish_feedback(Execute.Feedback())
        return change

    def _execute(self, handle: Any, cancel: Cancel) -> Execute.Result:
        self._handle, goal, result = handle, handle.request, Execute.Result()
        robot = self._rehearsed(goal.rehearsal, cancel) if goal.rehearsal else self._real(cancel)
        try:
            if goal.action:
                action, scene = parse_action(goal.action[0]), from_message(goal.scene, Scene)
                result.report = to_message(robot.execute(action, scene, cancel))
            else:
                self._seen = robot.observe(cancel)
                result.scene, result.limits = to_message(self._seen), to_message(robot.limits())
                if not goal.rehearsal:
                    result.picture = array.array("B", self._skills.picture())
                if self._rover and robot is self._rover:
                    result.scene.header.frame_id = frame_name(self, self._rover.home.map_frame)
                    result.scene.header.stamp = self.get_clock().now().to_msg()
                    self._memories.publish(result.scene)
        finally:
            self._is_led = lambda: True
        result.rules = [str(rule) for rule in self._book.rules]
        return result

    def _real(self, cancel: Cancel) -> Executor | Rover:
        if self.config.safety.dry_run:
            raise TaskError(ErrorCode.DRY_RUN, "this executor is set to dry runs only")
        if self._latch.is_set:
            raise TaskError(ErrorCode.STOPPED, _STOPPED)
        self._is_led = self._manager.watch(_UNLED_S)
        self._check_manager()
        return self._rover or self._skills

    def _rehearsed(self, name: str, cancel: Cancel) -> DryRun | RoverDryRun:
        if self._rehearsal is None or self._rehearsal[0] != name:
            if self._rover:
                self._rehearsal = name, RoverDryRun(self._rover, self._operator.show, cancel)
            else:
                self._rehearsal = name, DryRun(self._skills, self._operator.show, cancel)
        return self._rehearsal[1]

    def _check_manager(self) -> None:
        if not self._is_led():
            self.interrupt(ErrorCode.NODE_UNAVAILABLE, "the task manager fell silent")

    def _change_rules(self, request: Rules.Request) -> Rules.Response:
        try:
            changes = self._book.change(request.add, request.remove, self._seen.objects)
            response = Rules.Response(success=True, message=changes)
        except UsageError as error:
            response = Rules.Response(success=False, message=str(error))
        response.rules = [str(rule) for rule in self._book.rules]
        return response

    def _stop(self, _: Trigger.Request) -> Trigger.Response:
        self.interrupt(ErrorCode.STOPPED, _STOPPED)
        self._latch.set()
        return Trigger.Response(success=True, message=_STOPPED)

    def _resume(self, _: Trigger.Request) -> Trigger.Response:
        self._latch.clear()
        return Trigger.Response(success=True, message="the next goal may move the arm")
