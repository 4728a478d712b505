"""What the nodes share: a lifecycle that starts itself, and a worker thread for slow work.

Each node spins on one thread, which never blocks, so it can receive a cancel at any time.
"""

from __future__ import annotations

import time
import traceback
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from rclpy.qos import qos_profile_sensor_data
from rclpy.task import Future
from std_msgs.msg import Header, String

from rtp_ros.config.schema import Config, load_config
from rtp_ros.loop.cancel import Cancel
from rtp_ros.ros import heartbeat as heartbeat
from rtp_ros.ros.wiring import Wiring
from rtp_ros.support.errors import ErrorCode, TaskError, UsageError
from rtp_ros.support.terminal import printable

_AUTOSTART_POLL_S = 0.2
_LISTEN_S = 1.5
"""How long a node listens for another of the same name before it starts."""
_DIAGNOSTICS_S = 1.0


class StackNode(LifecycleNode):
    """The base of all nodes. Subclasses load what they need in `load`, and serve in `offer`."""

    config: Config

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.active = False
        self.failure = ""
        """Why the node could not start by itself. The process then exits."""
        self.running: Cancel | None = None
        """Ends the action goal that is under way."""
        self.wiring = Wiring(self)
        """What `load` and `offer` make, and a cleanup destroys."""
        self._offered = False
        self._worker = ThreadPoolExecutor(max_workers=1)
        self._reentrant = ReentrantCallbackGroup()
        self._config_file = self.parameter("config", "", "A config file; empty for the defaults.")
        self._autostart = self.parameter("autostart", True, "Configure and activate unasked.")
        self._missing: list[str] = []
        self._identity, self._beaten_s = uuid.uuid4().hex, time.monotonic()
        self._beats = self.create_publisher(
            String, heartbeat.topic_of(name), qos_profile_sensor_data
        )
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 1)
        self.create_timer(heartbeat.BEAT_S, self._beat)
        self.create_timer(_DIAGNOSTICS_S, self._report)
        self._starting = Wiring(self)
        if self._autostart:
            self._twins = heartbeat.Heartbeat(self._starting, name)
            self._starting.timer(_AUTOSTART_POLL_S, self._start)

    def load(self) -> None:
        """Loads what the node needs. It is called on configure, once `config` is set."""

    def waiting_for(self) -> list[str]:
        """Returns what must appear before this node can work."""
        return []

    def offer(self) -> None:
        """Creates the servers. It is called on first activation, so a visible server is ready."""
        raise NotImplementedError

    def health(self) -> str:
        """Returns what is wrong with an active node, if anything."""
        return ""

    def parameter(self, name: str, default: Any, description: str) -> Any:
        """Declares a read-only ROS parameter, and returns its value."""
        descriptor = ParameterDescriptor(description=description, read_only=True)
        return self.declare_parameter(name, default, descriptor).value

    def serve(
        self,
        kind: Any,
        name: str,
        handle: Callable[[Any], Any],
        quick: bool = False,
        always: bool = False,
        worker: ThreadPoolExecutor | None = None,
    ) -> None:
        """Creates a service, whose errors go into its response.

        It answers in the node's worker thread, or in `worker`, or at once if `quick`. Unless
        `always` is set, it refuses requests while the node is inactive.
        """

        async def answer(request: Any, response: Any) -> Any:
            try:
                if not (self.active or always):
                    raise TaskError(ErrorCode.NODE_UNAVAILABLE, f"{self.get_name()} is not active")
                if quick:
                    return handle(request)
                return await self.in_worker(lambda: handle(request), worker)
            except Exception as error:
                return self._with_error(response, error)

        service = self.create_service(kind, name, answer, callback_group=self._reentrant)
        self.wiring.callback(self.destroy_service, service)

    def every(self, period_s: float, work: Callable[[], None]) -> None:
        """Runs work periodically in the worker thread while active. Runs never queue up."""
        job = self._worker.submit(lambda: None)

        def tick() -> None:
            nonlocal job
            if self.active and job.done():
                job.result()
                job = self._worker.submit(work)

        self.wiring.callback(lambda: job.cancel() or job.exception())
        self.wiring.timer(period_s, tick)

    def when_idle(self, kind: Any, topic: str, work: Callable[[Any], None]) -> None:
        """Handles a topic's messages in the worker thread, and drops those that come meanwhile."""
        job = self._worker.submit(lambda: None)

        def hear(message: Any) -> None:
            nonlocal job
            if self.active and job.done():
                if isinstance(error := job.exception(), Exception):
                    self._explain(error)
                job = self._worker.submit(work, message)

        self.wiring.callback(lambda: job.cancel() or job.exception())
        self.wiring.subscribe(kind, topic, hear, 1)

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
        """Serves an action, in a reentrant callback group, until the node is cleaned up."""
        server = ActionServer(
            self,
            kind,
            name,
            execute,
            goal_callback=admit,
            cancel_callback=on_cancel,
            callback_group=self._reentrant,
            result_timeout=10,
        )
        self.wiring.callback(server.destroy)

    def interrupt(self, code: ErrorCode, why: str) -> None:
        """Ends the work that is under way, if there is any, with this error."""
        if self.running:
            self.running.request(code, why)

    async def in_worker(
        self, work: Callable[[], Any], worker: ThreadPoolExecutor | None = None
    ) -> Any:
        """Runs `work` in a worker thread while the node spins on, and returns its result."""
        finished, job = Future(executor=self.executor), (worker or self._worker).submit(work)
        job.add_done_callback(lambda _: self.finish(finished))
        await finished
        return job.result()

    def finish(self, future: Future) -> None:
        """Resumes, from any thread, the coroutine that awaits a future."""
        future.set_result(None)
        self.executor.wake()

    def on_configure(self, state: Any) -> TransitionCallbackReturn:
        """Reads the config file and calls `load`. Any exception fails the transition."""
        try:
            file = Path(self._config_file) if self._config_file else None
            self.config = load_config(file, simulated=False)
            self.load()
        except Exception as error:
            return self._failed(error)
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, state: Any) -> TransitionCallbackReturn:
        """Calls `offer`, unless it has since the last cleanup, and begins to take requests."""
        try:
            if not self._offered:
                self.offer()
        except Exception as error:
            return self._failed(error)
        self.active = self._offered = True
        self.get_logger().info("active")
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: Any) -> TransitionCallbackReturn:
        """Stops taking requests, and interrupts the work that is under way."""
        self.active = False
        self.interrupt(ErrorCode.NODE_UNAVAILABLE, f"{self.get_name()} was deactivated")
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: Any) -> TransitionCallbackReturn:
        """Destroys all that the node has wired up. It fails while work is under way."""
        if self.running:
            return TransitionCallbackReturn.FAILURE
        self.wiring.close()
        self._offered = False
        return TransitionCallbackReturn.SUCCESS

    def on_shutdown(self, state: Any) -> TransitionCallbackReturn:
        """Deactivates the node."""
        return self.on_deactivate(state)

    def destroy_node(self) -> None:
        """Destroys the node with its wiring and its lifecycle's state machine."""
        self.wiring.close()
        # rclpy does not destroy this handle, and while it lives, DDS leaves files in /dev/shm.
        self._state_machine.destroy_when_not_in_use()
        super().destroy_node()

    def _start(self) -> None:
        if not hasattr(self, "config"):
            self.trigger_configure()
            self._configured_s = time.monotonic()
            return
        try:
            self._missing = self.waiting_for()
        except Exception as error:
            self._failed(error)
            return
        # Two stacks under one name would answer each other's requests, and a simulation's goal
        # could reach a real arm.
        if self._twins.senders(_LISTEN_S) - {self._identity}:
            self._missing.append("another node of this name to end")
        if time.monotonic() < self._configured_s + _LISTEN_S:
            return
        if self._missing:
            waiting = f"waiting for {', '.join(self._missing)}"
            self.get_logger().info(printable(waiting), throttle_duration_sec=15)
        else:
            self._starting.close()
            self.trigger_activate()

    def _beat(self) -> None:
        if time.monotonic() > self._beaten_s + heartbeat.SILENCE_S:
            # Clients now take this node for dead, and do not expect the arm to move again.
            self.interrupt(
                ErrorCode.NODE_UNAVAILABLE, f"{self.get_name()} was held up for too long"
            )
        self._beaten_s = time.monotonic()
        if self._offered:
            self._beats.publish(String(data=self._identity))

    def _report(self) -> None:
        waiting = f"waiting for {', '.join(self._missing)}" if self._missing else "not active"
        amiss = self.health() if self.active else waiting
        level = DiagnosticStatus.WARN if amiss else DiagnosticStatus.OK
        name = self.get_fully_qualified_name()
        status = DiagnosticStatus(level=level, name=name, message=amiss or "active")
        header = Header(stamp=self.get_clock().now().to_msg())
        self._diagnostics.publish(DiagnosticArray(header=header, status=[status]))

    def _failed(self, error: Exception) -> TransitionCallbackReturn:
        self.wiring.close()
        message = self._explain(error)
        if self._autostart and not self._offered:
            self.failure = message
        else:
            self.get_logger().error(printable(message))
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
        self.get_logger().error(printable("".join(traceback.format_exception(error))))
        return f"{self.get_name()} met an unexpected {error!r}"
