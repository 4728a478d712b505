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
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from rcl_interfaces.srv import GetParameters

from rtp_ros.config.schema import Config
from rtp_ros.report.node_logs import in_use, trim_logs
from rtp_ros.ros import stack
from rtp_ros.ros.calls import wait_until
from rtp_ros.ros.client_node import ClientNode
from rtp_ros.ros.discovery import announce_simulation
from rtp_ros.ros.heartbeat import Heartbeat
from rtp_ros.ros.prepare import prepare
from rtp_ros.ros.task_client import Client
from rtp_ros.support.errors import ErrorCode, TaskError, UsageError
from rtp_ros.support.interrupts import uninterrupted
from rtp_ros.support.paths import home_folder, timestamp

_START_S, _DISCOVERY_S, _STOP_S, _NEWS_S = 600.0, 2.0, 5.0, 30.0
_PR_SET_PDEATHSIG = 1


class Processes:
    """A stack's nodes as child processes, each with a log file."""

    def __init__(self, logs: Path, namespace: str, world: Path | None, viewer: bool) -> None:
        self.logs, self.config_file = logs, logs / "config.yaml"
        self._namespace, self._world, self._viewer = namespace, world, viewer
        self._children: dict[str, subprocess.Popen[bytes]] = {}
        self._deaths: dict[str, stack.Deaths] = defaultdict(stack.Deaths)

    def start(self, name: str) -> None:
        """Starts one node in a process group of its own. It ends if this process is killed."""
        command = [sys.executable, *stack.node_arguments(name), "--ros-args"]
        command += ["--disable-external-lib-logs", "-r", f"__ns:={self._namespace}"]
        parameters = stack.node_parameters(name, self.config_file, self._world, self._viewer)
        for key, value in parameters.items():
            command += ["-p", f"{key}:={json.dumps(value, ensure_ascii=False)}"]
        own = stack.simulation_environment() if self._world else stack.robot_environment()
        prctl = ctypes.CDLL(None).prctl
        with (self.logs / f"{name}.log").open("a") as log, uninterrupted():
            self._children[name] = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | own,
                # Ctrl-C reaches only us, so nodes stop in order; and if we are killed, so are they.
                process_group=0,
                preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGTERM),
            )

    def check(self) -> None:
        """Raises, with its last words, if a node has died."""
        for name, child in self._children.items():
            if (status := child.poll()) is not None:
                raise TaskError(ErrorCode.NODE_UNAVAILABLE, self._obituary(name, status))

    def respawn(self) -> None:
        """Starts dead nodes again, and raises where that would not help."""
        for name, child in self._children.items():
            if (status := child.poll()) is not None:
                if self._deaths[name].is_hopeless(status):
                    self.check()
                print(f"{self._obituary(name, status)}; starting it again", flush=True)
                time.sleep(stack.RESPAWN_DELAY_S)
                self.start(name)

    def last_words(self, name: str) -> str:
        """Returns the last line of a node's log."""
        lines = (self.logs / f"{name}.log").read_text(errors="replace").strip().splitlines()
        return lines[-1] if lines else ""

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        """Raises in the main thread as soon as a node dies."""
        previous = signal.signal(signal.SIGCHLD, lambda *_: self.check())
        try:
            self.check()
            yield
        finally:
            signal.signal(signal.SIGCHLD, previous)

    def close(self) -> None:
        """Ends the nodes in reverse order, and kills any that does not end in time."""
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

    def _obituary(self, name: str, status: int) -> str:
        why = (status > 0 and self.last_words(name)) or f"it ended with status {status}"
        why = f"it was killed by {signal.Signals(-status).name}" if status < 0 else why
        return f"the {name} node died: {why} ({self.logs / name}.log)"


@contextlib.contextmanager
def running(
    names: Sequence[str], config: Config, world: Path | None, namespace: str, viewer: bool = False
) -> Iterator[tuple[Processes, Client]]:
    """Yields once every node is active. Without a world, they run on a robot."""
    logs = home_folder() / config.deployment / "logs" / f"{timestamp()}-{os.getpid()}"
    processes = Processes(logs, namespace, world, viewer)
    with contextlib.ExitStack() as opened:
        if world:
            opened.enter_context(announce_simulation(namespace))
        prepare(config, world, processes.config_file, names, namespace)
        opened.enter_context(in_use(logs))
        trim_logs(logs, config.records.logs_mb)
        client = opened.enter_context(Client(namespace))
        opened.callback(processes.close)
        with ClientNode("starter", namespace) as client_node:
            with client_node.paused() as wiring:
                pulses = [Heartbeat(wiring, name) for name in names]
            taken = UsageError(f"another stack runs in {namespace}; end it, or give --namespace")
            if wait_until(lambda: any(heartbeat.senders() for heartbeat in pulses), _DISCOVERY_S):
                raise taken
            print(f"Starting {', '.join(names)} in {namespace}", flush=True)
            for name in names:
                processes.start(name)
            with processes.watching():
                _wait_for(pulses, processes)
        # On a busy machine, another stack may have been discovered only now.
        answer = client.call(GetParameters, f"{names[-1]}/get_parameters", 30, names=["config"])
        if answer.values[0].string_value != str(processes.config_file.resolve()):
            raise taken
        yield processes, client


def _wait_for(pulses: list[Heartbeat], processes: Processes) -> None:
    def are_active() -> bool:
        processes.check()  # Python drops a signal handler's error if it falls into a finalizer
        return all(heartbeat.senders() for heartbeat in pulses)

    deadline = time.monotonic() + _START_S
    while not wait_until(are_active, _NEWS_S):
        for heartbeat in pulses:
            if not heartbeat.senders() and (news := processes.last_words(heartbeat.name)):
                print(f"  {heartbeat.name}: {news.partition(']: ')[2] or news}", flush=True)
        if time.monotonic() > deadline:
            why = f"the nodes were not active after {_START_S:.0f} s; see {processes.logs}"
            raise TaskError(ErrorCode.NODE_UNAVAILABLE, why)
