"""Runs one node: `python -m rtp_ros.ros.nodes planner --ros-args ...`."""

from __future__ import annotations

import contextlib
import gc
import importlib
import os
import signal
import sys
import time
from collections.abc import Callable
from typing import Any, NoReturn

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from rtp_ros.ros.nodes.base import StackNode
from rtp_ros.ros.stack import BRIDGE, CANNOT_START, NODES
from rtp_ros.ros.transport import camera_environment
from rtp_ros.support.errors import ErrorCode
from rtp_ros.support.terminal import escaped_output

_TIME_TO_STOP_S = 2.0


@escaped_output()
def main() -> NoReturn:
    """Runs the named node, and exits with `CANNOT_START` if it could not be set up."""
    if sys.argv[1:2] not in [[name] for name in NODES]:
        sys.exit(f"name a node: {', '.join(NODES)}")
    name = sys.argv[1]
    _on_signals(signal.SIG_DFL)
    # Imported objects live as long as the node. Scanning them for garbage would only slow the
    # start, and lengthen every later pause of the collector.
    gc.disable()
    module = importlib.import_module(f"rtp_ros.ros.nodes.{name}")
    gc.freeze()
    gc.enable()
    if name == BRIDGE:
        os.environ.update(camera_environment(os.environ))
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    failure = _run(getattr(module, name.title().replace("_", "") + "Node")(name))
    rclpy.try_shutdown()
    if failure:
        print(failure, file=sys.stderr, flush=True)
    # The worker thread may be in the middle of training, and is not waited for.
    os._exit(CANNOT_START if failure else 0)


def _run(node: StackNode) -> str:
    """Spins until a signal comes. Returns why the node could not start, if it could not."""
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    asked_to_end: list[int] = []

    def on_signal(number: int, _: object) -> None:
        asked_to_end.append(number)
        if not node.active:  # it may be loading a model, and has nothing to finish
            _on_signals(signal.SIG_IGN)
            raise KeyboardInterrupt

    with contextlib.suppress(KeyboardInterrupt):
        _on_signals(on_signal)
        while not asked_to_end and not node.failure:
            executor.spin_once(timeout_sec=0.2)
        _on_signals(signal.SIG_IGN)
        if node.running:
            _finish_goal(node, executor)
    executor.shutdown(timeout_sec=0)
    node.destroy_node()
    return node.failure


def _finish_goal(node: StackNode, executor: SingleThreadedExecutor) -> None:
    """Waits for a running goal to stop the arm, and for its result to be sent."""
    node.interrupt(ErrorCode.NODE_UNAVAILABLE, f"{node.get_name()} is shutting down")
    deadline = time.monotonic() + _TIME_TO_STOP_S
    while time.monotonic() < deadline:
        executor.spin_once(timeout_sec=0.02)
        if not node.running:
            deadline = min(deadline, time.monotonic() + 0.1)


def _on_signals(handler: Callable[[int, Any], None] | signal.Handlers) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)


if __name__ == "__main__":
    main()
