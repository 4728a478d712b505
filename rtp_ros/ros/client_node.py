"""A short-lived node that spins in a thread and a context of its own, for clients and tools."""

from __future__ import annotations

import atexit
import contextlib
import threading
import uuid
from collections.abc import Iterator
from typing import Self

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from rtp_ros.ros.wiring import Wiring


class ClientNode:
    """A node with a unique name, spun by a background thread until `close`."""

    def __init__(self, name: str, namespace: str) -> None:
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        unique = f"{name}_{uuid.uuid4().hex[:8]}"
        self.node = rclpy.create_node(unique, namespace=namespace, context=self._context)
        self._wiring, self._pausing = Wiring(self.node), threading.Lock()
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._start()
        # A thread that is still inside rclpy when Python ends aborts the process.
        atexit.register(self.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextlib.contextmanager
    def paused(self) -> Iterator[Wiring]:
        """Stops spinning, and yields the wiring with which to make clients and subscriptions.

        They must not be made otherwise: rclpy would spin an action client that is half made.
        """
        with self._pausing:
            self._halt()
            try:
                yield self._wiring
            finally:
                self._start()

    def close(self) -> None:
        """Stops the thread and destroys the node. A second call does nothing."""
        atexit.unregister(self.close)
        if not self._context.ok():
            return
        self._halt()
        self._executor.shutdown()
        self._wiring.close()
        self.node.destroy_node()
        self._context.try_shutdown()

    def _start(self) -> None:
        self._halting = threading.Event()
        self._spinner = threading.Thread(target=self._spin, daemon=True)
        self._spinner.start()

    def _halt(self) -> None:
        self._halting.set()
        self._executor.wake()
        self._spinner.join()

    def _spin(self) -> None:
        while not self._halting.is_set():
            self._executor.spin_once(timeout_sec=0.5)
