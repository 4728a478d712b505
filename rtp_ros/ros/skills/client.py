"""Runs declared skills. A server that fails is a lesson; one that is out of order is a fault."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

from action_msgs.msg import GoalStatus

from rtp_ros.config.skills import ConcreteSkill, DeclaredSkill
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.outcomes import Outcome
from rtp_ros.loop.records import Report
from rtp_ros.robot.drivers import Status
from rtp_ros.ros.calls import SentGoal, wait_until
from rtp_ros.ros.skills.interfaces import check_skills, interface_of, request_of
from rtp_ros.ros.wiring import Wiring
from rtp_ros.support.errors import ErrorCode, TaskError

_DISCOVERY_S, _STOP_S = 3.0, 1.5
_ABSENT = "is absent; start its server. `rtp doctor` lists what is missing"


class SkillClient:
    """The clients of the declared skills. Make it in the spinning thread; `run` it in another."""

    def __init__(self, wiring: Wiring, skills: Sequence[DeclaredSkill]) -> None:
        """Raises a `UsageError` if a skill does not fit its type."""
        check_skills(skills)
        self._node, self._skills = wiring.node, {skill.server: skill for skill in skills}
        self._clients = {
            name: (wiring.action_client if skill.action else wiring.client)(
                interface_of(skill), name
            )
            for name, skill in self._skills.items()
        }

    def missing(self) -> list[str]:
        """Returns the names of the actions and services that nothing serves."""
        return [name for name in self._clients if not self._is_served(name)]

    def run(self, skill: ConcreteSkill, cancel: Cancel) -> Report:
        """Calls the skill, and waits for its end. A fault or a cancel is a `TaskError`."""
        declared, request = skill.declared, request_of(skill)
        client, fault = self._clients[declared.server], ErrorCode.HARDWARE_FAULT
        if declared.action:
            answer, worked = self._pursue(declared, request, cancel)
        else:
            answer, worked = ask(client, request, declared.timeout_s, cancel, fault), True
        detail = operator.attrgetter(declared.detail)(answer) if declared.detail else ""
        if not worked:
            return Report(Outcome.FAILED, detail=detail or "The goal was aborted.")
        if declared.ok and not operator.attrgetter(declared.ok)(answer):
            return Report(Outcome.FAILED, detail=detail)
        return Report(Outcome.SUCCEEDED, detail=detail)

    def _is_served(self, name: str) -> bool:
        client = self._clients[name]
        is_action = self._skills[name].action
        return bool(client.server_is_ready() if is_action else client.service_is_ready())

    def _pursue(self, skill: DeclaredSkill, goal: Any, cancel: Cancel) -> tuple[Any, bool]:
        """Returns an action's result, and whether the goal succeeded."""
        name, fault = f"the action {skill.action}", ErrorCode.HARDWARE_FAULT
        if not wait_until(lambda: self._is_served(skill.action), _DISCOVERY_S, cancel):
            raise TaskError(fault, f"{name} {_ABSENT}")
        cancel.check()
        sent = SentGoal(self._node, self._clients[skill.action], goal)

        def is_over() -> bool:
            return sent.status != Status.RUNNING or not self._is_served(skill.action)

        try:
            if not wait_until(is_over, skill.timeout_s, cancel):
                raise TaskError(fault, f"{name} timed out after {skill.timeout_s:g} s (timeout_s)")
        except TaskError as error:
            sent.cancel()
            if wait_until(is_over, _STOP_S):
                raise
            why = f"{error}; {name} was asked to cancel, and may still be running"
            self._node.get_logger().error(why)
            raise TaskError(error.code, why) from error
        if sent.status == Status.REJECTED:
            raise TaskError(fault, f"{name} rejected the goal")
        if sent.status == Status.CANCELLED:
            raise TaskError(ErrorCode.YIELDED, f"{name} was cancelled by another client")
        if sent.goal_status not in (GoalStatus.STATUS_SUCCEEDED, GoalStatus.STATUS_ABORTED):
            sent.cancel()  # in case the server is only out of touch
            raise TaskError(fault, f"{name} went away before it gave a result")
        return sent.result, sent.status == Status.SUCCEEDED


def ask(client: Any, request: Any, timeout_s: float, cancel: Cancel, fault: ErrorCode) -> Any:
    """Returns the response of a user's service, or raises a `TaskError` with the code `fault`."""
    name = f"the service {client.srv_name}"
    if not wait_until(client.service_is_ready, _DISCOVERY_S, cancel):
        raise TaskError(fault, f"{name} {_ABSENT}")
    cancel.check()
    future = client.call_async(request)
    try:
        wait_until(lambda: future.done() or not client.service_is_ready(), timeout_s, cancel)
    finally:
        client.remove_pending_request(future)
    if future.done():
        return future.result()
    late = f"timed out after {timeout_s:g} s (timeout_s)"
    raise TaskError(fault, f"{name} {late if client.service_is_ready() else 'went away'}")
