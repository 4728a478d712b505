"""Runs one node: `python -m rtp_ros.nodes planner --ros-args ...`."""

from __future__ import annotations

import importlib
import os
import signal
import sys
import time

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from rtp_ros.core.errors import ErrorCode
from rtp_ros.stack import NODES

_TIME_TO_STOP_S = 2.0


def main() -> int:
    if sys.argv[1:2] not in [[name] for name in NODES]:
        print(f"name a node: {', '.join(NODES)}", file=sys.stderr)
        return 2
    name = sys.argv[1]
    module = importlib.import_module(f"rtp_ros.nodes.{name}")
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = getattr(module, name.title().replace("_", "") + "Node")(name)
    executor = SingleThreadedExecutor()
    executor.add_node(node)

    asked_to_end: list[int] = []

    def on_signal(number: int, _: object) -> None:
        asked_to_end.append(number)
        if not node.active:  # it may be loading a model, and has nothing to finish
            _leave(0)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, on_signal)
    while not asked_to_end and not node.failure:
        executor.spin_once(timeout_sec=0.2)

    # A running goal gets the time to stop the arm and to answer.
    node.interrupt(ErrorCode.NODE_UNAVAILABLE, f"{name} is shutting down")
    deadline = time.monotonic() + _TIME_TO_STOP_S
    while node.running and time.monotonic() < deadline:
        executor.spin_once(timeout_sec=0.05)
    for _ in range(5):
        executor.spin_once(timeout_sec=0.01)
    if node.failure:
        print(node.failure, file=sys.stderr)
    node.resources.close()
    executor.shutdown(timeout_sec=0)
    node.destroy_node()
    return _leave(2 if node.failure else 0)


def _leave(status: int) -> int:
    """Exits without joining the worker thread, which may be in the middle of training."""
    rclpy.try_shutdown()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


if __name__ == "__main__":
    sys.exit(main())
