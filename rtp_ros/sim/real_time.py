"""Runs a simulation against the wall clock, as a robot runs whether or not anyone is ready."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future

from rtp_ros.perception.frame import Frame
from rtp_ros.robot.drivers import ArmState
from rtp_ros.sim.camera import Camera
from rtp_ros.sim.simulation import TICK_S, Simulation

_FRAME_S, _QUICK_FRAME_S = 0.25, 0.02
"""Between frames. A CPU cannot spare the time to render at a real camera's rate for long."""
_STOPPED_S, _QUICK_FOR_S = 0.1, 1.5
_MOVING_RAD_S = 0.02
_MOST_BEHIND_S = 2 * TICK_S
"""On a busy machine the simulation slows down, and never jumps ahead to catch up."""


class RealTime:
    """Runs a simulation in two threads: physics and camera. Any other must hold `lock`."""

    def __init__(
        self,
        simulation: Simulation,
        on_tick: Callable[[ArmState], None],
        on_frame: Callable[[Frame, int], None],
    ) -> None:
        """Prepares the threads, which `start` starts.

        `on_frame` also gets the time of the exposure, in nanoseconds since the epoch.
        """
        self.lock = threading.Lock()
        self._simulation, self._on_tick, self._on_frame = simulation, on_tick, on_frame
        self._stop = threading.Event()
        self._moved_s = 0.0
        self._camera_works: Future[None] = Future()
        self._threads = [threading.Thread(target=run) for run in (self._film, self._step)]

    def start(self) -> None:
        """Starts the camera and then the physics. It raises if the camera cannot render."""
        self._threads[0].start()
        self._camera_works.result()
        self._threads[1].start()

    def close(self) -> None:
        """Stops both threads, and waits for them."""
        self._stop.set()
        for thread in self._threads:
            thread.join()

    def _step(self) -> None:
        due = time.monotonic()
        while not self._stop.wait(max(0.0, due - time.monotonic())):
            with self.lock:
                self._simulation.sleep(TICK_S)
                state = self._simulation.state()
            self._on_tick(state)
            if abs(state.velocities).max() > _MOVING_RAD_S:
                self._moved_s = time.monotonic()
            due = max(due + TICK_S, time.monotonic() - _MOST_BEHIND_S)

    def _film(self) -> None:
        try:
            camera = Camera(self._simulation.model, self._simulation.world)
        except Exception as error:
            self._camera_works.set_exception(error)
            return
        self._camera_works.set_result(None)
        last_s = 0.0
        while not self._stop.wait(_QUICK_FRAME_S):
            if time.monotonic() < last_s + _FRAME_S and not self._has_just_stopped():
                continue
            with self.lock:
                camera.expose(self._simulation.data)
                exposed_ns = time.time_ns()
            self._on_frame(camera.develop(), exposed_ns)
            last_s = time.monotonic()
        camera.close()

    def _has_just_stopped(self) -> bool:
        """Returns whether the arm has just stopped, which is when a frame is waited for."""
        return _STOPPED_S < time.monotonic() - self._moved_s < _QUICK_FOR_S
