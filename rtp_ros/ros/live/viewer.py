"""Serves Rerun's web viewer to this machine alone, with its usage statistics off."""

from __future__ import annotations

import contextlib
import ctypes
import os
import signal
import socket
import subprocess
import tempfile
import urllib.parse
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import rerun_cli

from rtp_ros.ros.calls import wait_until
from rtp_ros.support.errors import UsageError

HOST = "127.0.0.1"
_PROGRAM = Path(rerun_cli.__file__).with_name("rerun")
_START_S, _PR_SET_PDEATHSIG = 60.0, 1


class Served(NamedTuple):
    """The ports of the viewer's page, and of the relay that it gets its data from."""

    page_port: int
    relay_port: int

    @property
    def relay(self) -> str:
        """The address to which data is sent."""
        return f"rerun+http://{HOST}:{self.relay_port}/relay"

    @property
    def page(self) -> str:
        """The address to open in a browser."""
        query = urllib.parse.urlencode({"url": self.relay, "analytics": "off"})
        return f"http://{HOST}:{self.page_port}/?{query}"


@contextlib.contextmanager
def serving() -> Iterator[Served]:
    """Runs the server on free ports. It has settings of its own, so the user's stay as they are."""
    with socket.create_server((HOST, 0)) as one, socket.create_server((HOST, 0)) as other:
        served = Served(one.getsockname()[1], other.getsockname()[1])
    command = [str(_PROGRAM), "--serve-web", "--bind", HOST, "--port", str(served.relay_port)]
    command += ["--web-viewer-port", str(served.page_port)]
    prctl = ctypes.CDLL(None).prctl
    with tempfile.TemporaryDirectory() as folder, (log := Path(folder, "log")).open("w") as output:
        environment = os.environ | {"XDG_CONFIG_HOME": folder, "XDG_DATA_HOME": folder}
        disable = [str(_PROGRAM), "analytics", "disable"]
        subprocess.run(disable, env=environment, stdout=output, stderr=output, check=True)
        with subprocess.Popen(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            # The server survives Ctrl-C to take the last data, but ends with this process.
            process_group=0,
            preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGKILL),
        ) as server:
            try:
                wait_until(lambda: server.poll() is not None or _listens(served), _START_S)
                if not _listens(served):
                    last_words = log.read_text(errors="replace").strip().rpartition("\n")[2]
                    raise UsageError(f"Rerun's viewer did not start: {last_words}")
                yield served
            finally:
                server.kill()


def _listens(served: Served) -> bool:
    try:
        for port in served:
            socket.create_connection((HOST, port), 1.0).close()
    except OSError:
        return False
    return True
