"""Starts LIBERO in a child process, and makes requests of it."""

from __future__ import annotations

import multiprocessing
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from rtp_ros.bench.libero.install import own_environment
from rtp_ros.sim.controllers import SERVO_LAG_S, TIMESTEP_S
from rtp_ros.support.errors import UsageError

_SERVER = Path(__file__).with_name("server.py")
_LOG_SHOWN = 600
_DEFAULTS = {"MUJOCO_GL": "egl", "NUMBA_DISABLE_JIT": "1"}
"""robosuite would spend seconds on compiling its controllers, which are not used."""


class LiberoError(UsageError):
    """LIBERO itself has failed. That ends the run, and is never counted as a miss."""


class Libero:
    """A client of LIBERO's process, which holds one task at a time. See `server.Server`."""

    def __init__(self, python: Path) -> None:
        self._name = "no task"
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._pipe, theirs = multiprocessing.Pipe()
        # It needs no signal: it ends when the pipe closes, however this process ends.
        with theirs:
            self._process = subprocess.Popen(
                [python, "-P", _SERVER, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                pass_fds=[theirs.fileno()],
                env=_DEFAULTS | own_environment(),
                start_new_session=True,
            )

    def open(self, suite: str, task: int) -> None:
        """Loads a task in place of the last. The meshes and textures that they share are kept."""
        self._name = f"{suite}, task {task}"
        self.call("open", suite, task, TIMESTEP_S, SERVO_LAG_S)

    def call(self, request: str, *arguments: object) -> Any:
        """Returns the answer to a request."""
        try:
            self._pipe.send((request, arguments))
            problem, result = self._pipe.recv()
        except (EOFError, OSError) as error:
            self._log.seek(0)
            log = self._log.read().decode(errors="replace").strip()[-_LOG_SHOWN:]
            raise LiberoError(f"LIBERO's process has ended in {self._name}. {log}") from error
        if problem:
            raise LiberoError(f"LIBERO failed in {self._name}: {problem}")
        return result

    def close(self) -> None:
        """Ends the child process."""
        self._pipe.close()
        self._process.kill()
        self._process.wait()
        self._log.close()
