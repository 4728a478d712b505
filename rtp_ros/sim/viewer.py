"""MuJoCo's own window on a running simulation. Closing it ends nothing else."""

from __future__ import annotations

import copy
import threading

import mujoco

from rtp_ros.install.system import ensure_display
from rtp_ros.sim.simulation import Simulation

_FRAME_S = 1 / 30


class Viewer:
    """A window on a copy of the simulation, so that nothing done in it reaches the physics."""

    def __init__(self, simulation: Simulation, lock: threading.Lock) -> None:
        ensure_display()
        import mujoco.viewer

        self._simulation, self._lock = simulation, lock
        self._model = copy.copy(simulation.model)
        self._data, self._closing = mujoco.MjData(self._model), threading.Event()
        self._window = mujoco.viewer.launch_passive(
            self._model, self._data, show_left_ui=False, show_right_ui=False
        )
        self._thread = threading.Thread(target=self._follow)
        self._thread.start()

    def close(self) -> None:
        """Stops following the simulation, and closes the window."""
        self._closing.set()
        self._thread.join()
        self._window.close()

    def _follow(self) -> None:
        while self._window.is_running() and not self._closing.wait(_FRAME_S):
            with self._lock:
                for name in ("qpos", "mocap_pos", "mocap_quat"):
                    getattr(self._data, name)[:] = getattr(self._simulation.data, name)
                self._model.geom_rgba[:] = self._simulation.model.geom_rgba
            mujoco.mj_kinematics(self._model, self._data)
            mujoco.mj_camlight(self._model, self._data)
            self._window.sync()
