"""What the nodes share: a lifecycle that starts itself, and a worker thread for slow work.

Each node spins on one thread, which never blocks. So a cancel is heard in any phase.
"""

from __future__ import annotations

import contextlib
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.task import Future

from rtp_ros.config import Config, load_config
from rtp_ros.core.errors import ErrorCode, TaskError, UsageError
from rtp_ros.core.protocols import Cancel

_AUTOSTART_POLL_S = 0.2


def latched(depth: int = 1) -> QoSProfile:
    return QoSProfile(depth=depth, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class StackNode(LifecycleNode):
    """Subclasses load what they need in `load`, and create their servers in `offer`."""

    config: Config

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.active = False
        self.failure = ""
        """Why the node could not start by itself. The process then exits."""
        self.running: Cancel | None = None
        """Ends the action goal that is under way."""
        self.resources = contextlib.ExitStack()
        self._offered = False
        self._worker = ThreadPoolExecutor(max_workers=1)
        self._reentrant = ReentrantCallbackGroup()
        self._config_file = self.parameter("config", "", "A config file; empty for the defaults.")
        self._autostart = self.parameter("autostart", True, "Configure and activate unasked.")
        if self._autostart:
            self._starter = self.create_timer(_AUTOSTART_POLL_S, self._start)

    def load(self) -> None:
        """Called on configure, once `config` is set."""

    def waiting_for(self) -> list[str]:
        """What must appear before this node can work."""
        return []

    def offer(self) -> None:
        """Called on the first activation, so a server that can be found is ready."""
        raise NotImplementedError

    def parameter(self, name: str, default: Any, description: str) -> Any:
        descriptor = ParameterDescriptor(description=description, read_only=True)
        return self.declare_parameter(name, default, descriptor).value

    def publisher(self, kind: Any, topic: str, qos: QoSProfile | int) -> Any:
        publisher = self.create_publisher(kind, topic, qos)
        self.resources.callback(self.destroy_publisher, publisher)
        return publisher

    def subscribe(self, kind: Any, topic: str, callback: Callable[[Any], None], qos: Any) -> None:
        subscription = self.create_subscription(kind, topic, callback, qos)
        self.resources.callback(self.destroy_subscription, subscription)

    def serve(
        self, kind: Any, name: str, handle: Callable[[Any], Any], quick: bool = False
    ) -> None:
        """Answers in the worker thread, or at once if `quick`. Errors go into the response."""

        async def answer(request: Any, response: Any) -> Any:
            try:
                if not self.active:
                    raise TaskError(ErrorCode.NODE_UNAVAILABLE, f"{self.get_name()} is not active")
                return handle(request) if quick else await self.in_worker(lambda: handle(request))
            except Exception as error:
                return self._with_error(response, error)

        service = self.create_service(kind, name, answer, callback_group=self._reentrant)
        self.resources.callback(self.destroy_service, service)

    def every(self, period_s: float, work: Callable[[], None]) -> None:
        """Works in the worker thread while the node is active, and never queues up."""
        job = self._worker.submit(lambda: None)

        def tick() -> None:
            nonlocal job
            if self.active and job.done():
                job.result()
                job = self._worker.submit(work)

        timer = self.create_timer(period_s, tick)
        self.resources.callback(lambda: job.cancel() or job.exception())
        self.resources.callback(self.destroy_timer, timer)

    def serve_goals(self, kind: Any, name: str, pursue: Callable[[Any, Cancel], Any]) -> None:
        """Runs one goal at a time in the worker thread, and rejects any sent meanwhile."""

        def admit(_: Any) -> GoalResponse:
            if self.running or not self.active:
                why = "another is running" if self.running else "the node is not active"
                self.get_logger().warning(f"rejected a goal: {why}")
                return GoalResponse.REJECT
            self.running = Cancel()
            return GoalResponse.ACCEPT

        def on_cancel(_: Any) -> CancelResponse:
            self.interrupt(ErrorCode.CANCELLED, "cancelled")
            return CancelResponse.ACCEPT

        async def execute(handle: Any) -> Any:
            cancel = self.running or Cancel()
            try:
                result = await self.in_worker(lambda: pursue(handle, cancel))
            except Exception as error:
                result = self._with_error(kind.Result(), error)
            self.running = None
            if result.error_code == ErrorCode.NONE:
                handle.succeed()
            elif handle.is_cancel_requested:
                handle.canceled()
            else:
                handle.abort()
            return result

        self.action_server(kind, name, execute, admit, on_cancel)

    def action_server(self, kind: Any, name: str, execute: Any, admit: Any, on_cancel: Any) -> None:
        server = ActionServer(
            self,
            kind,
            name,
            execute,
            goal_callback=admit,
            cancel_callback=on_cancel,
            callback_group=self._reentrant,
            result_timeout=30,
        )
        self.resources.callback(server.destroy)

    def interrupt(self, code: ErrorCode, why: str) -> None:
        if self.running:
            self.running.request(code, why)

    async def in_worker(self, work: Callable[[], Any]) -> Any:
        finished, job = Future(executor=self.executor), self._worker.submit(work)
        job.add_done_callback(lambda _: self.finish(finished))
        await finished
        return job.result()

    def finish(self, future: Future) -> None:
        """Resumes, from any thread, the coroutine that awaits a future."""
        future.set_result(None)
        self.executor.wake()

    def on_configure(self, state: Any) -> TransitionCallbackReturn:
        try:
            self.config = load_config(Path(self._config_file) if self._config_file else None)
            self.load()
        except Exception as error:
            return self._failed(error)
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, state: Any) -> TransitionCallbackReturn:
        try:
            if not self._offered:
                self.offer()
        except Exception as error:
            return self._failed(error)
        self.active = self._offered = True
        self.get_logger().info("active")
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: Any) -> TransitionCallbackReturn:
        self.active = False
        self.interrupt(ErrorCode.NODE_UNAVAILABLE, f"{self.get_name()} was deactivated")
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: Any) -> TransitionCallbackReturn:
        if self.running:
            return TransitionCallbackReturn.FAILURE
        self.resources.close()
        self._offered = False
        return TransitionCallbackReturn.SUCCESS

    def on_shutdown(self, state: Any) -> TransitionCallbackReturn:
        return self.on_deactivate(state)

    def destroy_node(self) -> None:
        self.resources.close()
        # rclpy forgets this handle, and while it lives, DDS leaves its files in /dev/shm.
        self._state_machine.destroy_when_not_in_use()
        super().destroy_node()

    def _start(self) -> None:
        if not hasattr(self, "config"):
            self.trigger_configure()
            return
        missing = self.waiting_for()
        # Two stacks under one name would answer each other's requests, and a simulation's goal
        # could reach a real arm.
        if self.get_node_names_and_namespaces().count((self.get_name(), self.get_namespace())) > 1:
            missing.append("another node of this name to end")
        if missing:
            self.get_logger().info(f"waiting for {', '.join(missing)}", throttle_duration_sec=15)
        else:
            self._starter.cancel()
            self.trigger_activate()

    def _failed(self, error: Exception) -> TransitionCallbackReturn:
        self.resources.close()
        message = self._explain(error)
        if self._autostart and not self._offered:
            self.failure = message
        else:
            self.get_logger().error(message)
        return TransitionCallbackReturn.FAILURE

    def _with_error(self, response: Any, error: Exception) -> Any:
        if hasattr(response, "error_code"):
            code = error.code if isinstance(error, TaskError) else ErrorCode.INTERNAL_ERROR
            response.error_code, response.error_msg = int(code), self._explain(error)
        else:
            response.success, response.message = False, self._explain(error)
        return response

    def _explain(self, error: Exception) -> str:
        if isinstance(error, TaskError | UsageError):
            return str(error)
        self.get_logger().error("".join(traceback.format_exception(error)))
        return f"{self.get_name()} met an unexpected {error!r}"
