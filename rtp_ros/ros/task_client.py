"""The client of `run_task`, which `rtp_ros.client` makes public."""

from __future__ import annotations

import queue
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Self

from rclpy.qos import QoSProfile
from std_msgs.msg import String

from rtp_ros import msg
from rtp_ros.action import RunTask
from rtp_ros.loop.records import Feedback, Phase, Result, Step, Task
from rtp_ros.robot.drivers import Status
from rtp_ros.ros.calls import SentGoal, call, wait_until
from rtp_ros.ros.client_node import ClientNode
from rtp_ros.ros.convert import from_message, to_message
from rtp_ros.ros.discovery import IDENTITY_TOPIC
from rtp_ros.ros.heartbeat import Heartbeat
from rtp_ros.ros.lesson_topic import LessonListener
from rtp_ros.ros.stack import DEFAULT_NAMESPACE, absolute_namespace
from rtp_ros.ros.transcripts import TranscriptListener
from rtp_ros.ros.wiring import latched
from rtp_ros.srv import Confirm
from rtp_ros.support.errors import ErrorCode

_ANSWER_S, _RECENT_S, _IDENTITY_S = 10.0, 1.0, 5.0


class Client:
    """Sends goals and service calls to the stack in one namespace.

    It spins a node of its own. Use it in a `with` statement, or call `close`.
    """

    def __init__(self, namespace: str = DEFAULT_NAMESPACE) -> None:
        self._namespace = absolute_namespace(namespace)
        self._client_node = ClientNode("client", self._namespace)
        self._services: dict[str, Any] = {}
        self._goal: SentGoal | None = None
        self._last_steps: deque[msg.Step] = deque(maxlen=5)
        self._heard_identities: list[String] = []
        self._transcripts: TranscriptListener | None = None
        self.proposal: msg.Proposal | None = None
        """The motion that waits for `confirm`, if one does. It has an `id` and an `action`."""
        with self._client_node.paused() as wiring:
            self._action = wiring.action_client(
                RunTask, "run_task", feedback_sub_qos_profile=QoSProfile(depth=100)
            )
            self._manager = Heartbeat(wiring, "task_manager")
            self._lessons = LessonListener(wiring)
            wiring.subscribe(msg.Proposal, "proposal", self._on_proposal, latched())
            wiring.subscribe(msg.Step, "steps", self._on_step, latched(5))
            wiring.subscribe(String, IDENTITY_TOPIC, self._heard_identities.append, latched(5))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stops the client's thread and destroys its node."""
        self._client_node.close()

    def wait_until_ready(self, timeout_s: float = 60.0) -> bool:
        """Waits until every node is active, and returns False if `timeout_s` passes first."""
        return wait_until(
            lambda: self._action.server_is_ready() and self._manager.senders(_RECENT_S), timeout_s
        )

    def run(
        self,
        instruction: str = "",
        *,
        conditions: Sequence[str] = (),
        max_steps: int = 0,
        dry_run: bool = False,
        on_feedback: Callable[[Feedback], None] = lambda feedback: None,
        on_proposal: Callable[[msg.Proposal], None] = lambda proposal: None,
        transcripts: bool = False,
    ) -> Result:
        """Sends a goal, and returns its result. An exception, even Ctrl-C, cancels the goal.

        With `transcripts`, each finished step has its prompts and replies as `transcript`.
        """
        if not 0 <= max_steps < 2**16:
            raise ValueError(f"max_steps must be from 0 to 65535, not {max_steps}")
        if not self.wait_until_ready(_ANSWER_S):
            return self._unavailable("is not running")
        if transcripts:
            on_feedback = self._with_transcripts(on_feedback)
        inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
        message = to_message(Task(instruction, tuple(conditions), max_steps, dry_run), RunTask.Goal)
        is_alive, shown = self._manager.watch(), None
        goal = self._goal = SentGoal(self._client_node.node, self._action, message, inbox.put)

        def over() -> bool:
            return goal.status != Status.RUNNING or not is_alive()

        try:
            latest = None
            if wait_until(lambda: goal.accepted or over(), _ANSWER_S):
                while not over() or not inbox.empty():
                    if wait_until(lambda: not inbox.empty(), 0.05):
                        latest = from_message(inbox.get().feedback, Feedback)
                        on_feedback(latest)
                    elif (waiting := self.proposal) and waiting is not shown:
                        on_proposal(shown := waiting)
            if latest and goal.result and (finished := self._overtaken_step(latest)):
                on_feedback(replace(latest, phase=Phase.STEP_DONE, step=finished))
        finally:
            if goal.status == Status.RUNNING:
                goal.cancel()
                wait_until(over, _ANSWER_S)
        if goal.status == Status.REJECTED:
            why = "the goal was refused: another is running, or the task manager is not active"
            return Result(False, ErrorCode.BUSY, why)
        return (
            from_message(goal.result, Result)
            if goal.result
            else self._unavailable("is dead, hung or out of touch")
        )

    def cancel(self) -> None:
        """Asks the running goal to end, from any thread. `run` then returns its result."""
        if self._goal:
            self._goal.cancel()

    def confirm(self, proposal: msg.Proposal) -> bool:
        """Lets the arm make that motion. False if the proposal has expired."""
        return bool(self.call(Confirm, "confirm", id=proposal.id).success)

    def call(self, kind: Any, name: str, /, timeout_s: float = _ANSWER_S, **fields: Any) -> Any:
        """Calls a service in the stack's namespace, as in `call(Trigger, "stop")`."""
        if name not in self._services:
            with self._client_node.paused() as wiring:
                self._services[name] = wiring.client(kind, name)
        wait_until(self._services[name].service_is_ready, timeout_s)
        return call(self._services[name], kind.Request(**fields), timeout_s)

    def _identities(self) -> list[str]:
        """Returns what the executors in the namespace say they are. Release 0.1's says nothing."""
        wait_until(lambda: self._heard_identities, _IDENTITY_S)
        return sorted({message.data for message in self._heard_identities})

    def _with_transcripts(self, tell: Callable[[Feedback], None]) -> Callable[[Feedback], None]:
        if self._transcripts is None:
            with self._client_node.paused() as wiring:
                self._transcripts = TranscriptListener(wiring)
        completed = self._transcripts.completed

        def on_feedback(feedback: Feedback) -> None:
            is_done = feedback.phase == Phase.STEP_DONE
            tell(replace(feedback, step=completed(feedback.step)) if is_done else feedback)

        return on_feedback

    def _overtaken_step(self, latest: Feedback) -> Step | None:
        """Returns the last step from the `steps` topic, if its feedback was lost.

        A result can overtake the last feedback, which rclpy then drops.
        """

        def published() -> list[msg.Step]:
            wanted = (latest.episode_id, latest.step.index)
            return [s for s in list(self._last_steps) if (s.episode_id, s.index) == wanted]

        if latest.phase == Phase.STEP_DONE or latest.step.action is None:
            return None
        return from_message(published()[0], Step) if wait_until(published, 2.0) else None

    def _on_proposal(self, message: msg.Proposal) -> None:
        self.proposal = message if message.id else None

    def _on_step(self, message: msg.Step) -> None:
        self._last_steps.append(message)

    def _unavailable(self, why: str) -> Result:
        message = f"the task manager in {self._namespace} {why}"
        return Result(False, ErrorCode.NODE_UNAVAILABLE, message)
