"""Requests that a worker thread makes while another thread spins. Every wait has a deadline."""

from __future__ import annotations

import time
import uuid
from collections import deque
from collections.abc import Callable
from typing import Any

from action_msgs.msg import GoalStatus, GoalStatusArray
from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.qos import qos_profile_action_status_default
from unique_identifier_msgs.msg import UUID

from rtp_ros.loop.cancel import Cancel
from rtp_ros.robot.drivers import Status
from rtp_ros.ros.heartbeat import Heartbeat
from rtp_ros.ros.wiring import Wiring
from rtp_ros.support.errors import ErrorCode, TaskError

_POLL_S, _DISCOVERY_S = 0.005, 3.0
_UNFINISHED = (GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING)
_STATUSES = {
    GoalStatus.STATUS_SUCCEEDED: Status.SUCCEEDED,
    GoalStatus.STATUS_CANCELED: Status.CANCELLED,
}


def wait_until(done: Callable[[], object], seconds: float, cancel: Cancel | None = None) -> bool:
    """Polls `done`, and returns False if `seconds` pass first. A cancel raises its error."""
    deadline = time.monotonic() + seconds
    while not done():
        if cancel:
            cancel.check()
        if time.monotonic() > deadline:
            return False
        time.sleep(_POLL_S)
    return True


def call(
    client: Any,
    request: Any,
    seconds: float,
    cancel: Cancel | None = None,
    heartbeat: Heartbeat | None = None,
) -> Any:
    """Calls one of our services, and raises the error that its response carries."""
    if heartbeat:
        is_there = heartbeat.watch()
        wait_until(lambda: client.service_is_ready() or not is_there(), _DISCOVERY_S, cancel)
    else:
        is_there = client.service_is_ready
    future = client.call_async(request)
    try:
        wait_until(lambda: future.done() or not is_there(), seconds, cancel)
    finally:
        client.remove_pending_request(future)
    if future.done():
        return checked(future.result())
    who = f"the {heartbeat.name} node" if heartbeat else f"the service {client.srv_name}"
    why = f"did not answer in {seconds:.0f} s" if is_there() else "is dead, hung or out of touch"
    raise TaskError(ErrorCode.NODE_UNAVAILABLE, f"{who} {why}")


def checked(response: Any) -> Any:
    """Returns a response, or raises the `TaskError` that its `error_code` stands for."""
    if getattr(response, "error_code", 0):
        raise TaskError(ErrorCode(response.error_code), response.error_msg)
    return response


class SentGoal:
    """An action goal. It is sent from the spinning thread, and can be cancelled at any time."""

    def __init__(
        self,
        node: Node,
        client: ActionClient,
        goal: Any,
        on_feedback: Any = None,
        goal_id: bytes = b"",
    ) -> None:
        self.status = Status.RUNNING
        self.result: Any = None
        self.goal_status = GoalStatus.STATUS_UNKNOWN
        """As the server gave it with the result. One that was restarted knows no such goal."""
        self._executor, self._handle, self._cancelled = node.executor, None, False
        self._id = UUID(uuid=list(goal_id or uuid.uuid4().bytes))
        self._executor.create_task(self._follow, client, goal, on_feedback)

    @property
    def accepted(self) -> bool:
        """Whether the server has accepted the goal."""
        return self._handle is not None

    def cancel(self) -> None:
        """Asks the server to cancel, now or as soon as it has accepted. Any thread may call it."""
        self._executor.create_task(self._cancel)

    def _cancel(self) -> None:
        self._cancelled = True
        if self._handle is not None and self.status == Status.RUNNING:
            self._handle.cancel_goal_async()

    async def _follow(self, client: ActionClient, goal: Any, on_feedback: Any) -> None:
        handle = await client.send_goal_async(goal, on_feedback, self._id)
        if not handle.accepted:
            self.status = Status.REJECTED
            return
        self._handle = handle
        if self._cancelled:
            self._cancel()
        outcome = await handle.get_result_async()
        self.result, self.goal_status = outcome.result, outcome.status
        # A cancelled trajectory's result has the code of success, so the goal's status is used.
        self.status = _STATUSES.get(outcome.status, Status.ABORTED)


class SharedAction:
    """A client of a driver's action, which other clients may send goals to as well."""

    def __init__(self, wiring: Wiring, kind: Any, name: str) -> None:
        self.name, self._node, self._client = name, wiring.node, wiring.action_client(kind, name)
        self._ours: deque[bytes] = deque(maxlen=200)
        self._unfinished: set[bytes] = set()
        statuses, qos = f"{name}/_action/status", qos_profile_action_status_default
        wiring.subscribe(GoalStatusArray, statuses, self._on_goals, qos)

    def is_served(self) -> bool:
        """Returns whether the action's server is there."""
        return bool(self._client.server_is_ready())

    def has_other_client(self) -> bool:
        """Returns whether the server has an unfinished goal that this client did not send."""
        return bool(self._unfinished.difference(self._ours))

    def forget_others(self) -> None:
        """Forgets other clients' goals, of which a driver that comes back knows nothing."""
        self._unfinished = set()

    def send(self, goal: Any) -> SentGoal:
        """Sends a goal without waiting, and remembers it as ours."""
        self._ours.append(uuid.uuid4().bytes)
        return SentGoal(self._node, self._client, goal, goal_id=self._ours[-1])

    def _on_goals(self, message: GoalStatusArray) -> None:
        self._unfinished = {
            bytes(goal.goal_info.goal_id.uuid)
            for goal in message.status_list
            if goal.status in _UNFINISHED
        }
