"""Starts the nodes as child processes, watches them, and leaves none behind."""

from __future__ import annotations

import contextlib
import ctypes
import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from rcl_interfaces.srv import GetParameters

from rtp_ros import stack
from rtp_ros.client import Client
from rtp_ros.config import Config
from rtp_ros.core.errors import ErrorCode, TaskError, UsageError
from rtp_ros.paths import home_folder, timestamp
from rtp_ros.sim.handover import prepare

_START_S, _DISCOVERY_S, _STOP_S = 600.0, 2.0, 5.0
_PR_SET_PDEATHSIG = 1


class Processes:
    def __init__(self, logs: Path) -> None:
        self.logs = logs
        self._children: dict[str, subprocess.Popen[bytes]] = {}

    def start(self, name: str, namespace: str, parameters: dict[str, str]) -> None:
        command = [sys.executable, *stack.node_arguments(name), "--ros-args"]
        command += ["--disable-external-lib-logs", "-r", f"__ns:={namespace}"]
        for key, value in parameters.items():
            command += ["-p", f"{key}:={json.dumps(value, ensure_ascii=False)}"]
        prctl = ctypes.CDLL(None).prctl
        with (self.logs / f"{name}.log").open("w") as log:
            self._children[name] = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | stack.simulation_environment(),
                # Ctrl-C reaches only us, so nodes stop in order; and if we are killed, so are they.
                process_group=0,
                preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGTERM),
            )

    def check(self) -> None:
        """Raises, with its last words, if a node has died."""
        for name, child in self._children.items():
            if (status := child.poll()) is not None:
                log = self.logs / f"{name}.log"
                lines = log.read_text(errors="replace").strip().splitlines()
                why = lines[-1] if status > 0 and lines else f"it ended with status {status}"
                if status < 0:
                    why = f"it was killed by {signal.Signals(-status).name}"
                raise TaskError(ErrorCode.NODE_UNAVAILABLE, f"the {name} node died: {why} ({log})")

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        """Raises in the main thread as soon as a node dies. DDS would take 20 s to notice."""
        previous = signal.signal(signal.SIGCHLD, lambda *_: self.check())
        try:
            self.check()
            yield
        finally:
            signal.signal(signal.SIGCHLD, previous)

    def close(self) -> None:
        handlers = {n: signal.signal(n, signal.SIG_IGN) for n in (signal.SIGINT, signal.SIGTERM)}
        for child in reversed(self._children.values()):
            child.terminate()
            # The first few stop the arm; the rest have nothing to finish.
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(0.3)
        deadline = time.monotonic() + _STOP_S
        for child in self._children.values():
            try:
                child.wait(max(0.0, deadline - time.monotonic()))
            except subprocess.TimeoutExpired:
                child.kill()
                child.wait()
        for number, handler in handlers.items():
            signal.signal(number, handler)


@contextlib.contextmanager
def simulation(config: Config, world: Path, namespace: str) -> Iterator[tuple[Processes, Client]]:
    """Yields once every node is active."""
    run = f"{timestamp()}-{os.getpid()}"
    processes = Processes(home_folder() / config.deployment / "logs" / run)
    config_file = processes.logs / "config.yaml"
    prepare(config, world, config_file)
    taken = UsageError(f"another stack runs in {namespace}; end it, or give --namespace")
    with Client(namespace) as client, contextlib.closing(processes):
        if client.wait_until_ready(_DISCOVERY_S):
            raise taken
        print(f"Starting {len(stack.NODES)} nodes in {namespace}", flush=True)
        for name in stack.NODES:
            processes.start(name, namespace, stack.node_parameters(name, config_file, world))
        with processes.watching():
            if not client.wait_until_ready(_START_S):
                why = f"the nodes were not active after {_START_S:.0f} s; see {processes.logs}"
                raise TaskError(ErrorCode.NODE_UNAVAILABLE, why)
        # On a busy machine, another stack may have been discovered only now.
        answer = client.call(GetParameters, "task_manager/get_parameters", 30, names=["config"])
        if answer.values[0].string_value != str(config_file.resolve()):
            raise taken
        yield processes, client
