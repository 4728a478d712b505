"""Keeps a command that is meant for a simulation on this machine from reaching a robot.

Sourcing ROS sets the discovery range to `SUBNET`, so that setting does not show that the user
wants the network. `ros2 launch` imports this, so it uses only the standard library.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import socket
import sys
import uuid
from pathlib import Path

from rtp_ros.ros.stack import ISOLATED_DISCOVERY, LOCAL_DISCOVERY, absolute_namespace

IDENTITY_TOPIC = "executor/identity"
"""Latched. The executor publishes its `identity` there."""


def announce_simulation(namespace: str) -> socket.socket:
    """Marks this machine as running a simulation, until the returned socket is closed.

    The mark is only the name of an abstract Unix socket, which takes no connections. Unlike a
    file it ends with its process, and like `LOCALHOST` it covers every user on this loopback.
    """
    mark = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM)
    mark.bind(f"\0{_mark_prefix(namespace)}{uuid.uuid4().hex}")
    return mark


def simulation_runs_here(namespace: str | None = None) -> bool:
    """Returns whether one is announced in this ROS domain, in a namespace or in any."""
    with contextlib.suppress(OSError):
        return f"@{_mark_prefix(namespace)}".encode() in Path("/proc/net/unix").read_bytes()
    return False


def limit_discovery(namespace: str | None = None) -> None:
    """Sets this process's discovery range: the user's, unless a simulation runs here."""
    os.environ.update(LOCAL_DISCOVERY | dict(os.environ))
    reaches_out = any(os.environ.get(k, "") != v for k, v in ISOLATED_DISCOVERY.items())
    if reaches_out and simulation_runs_here(namespace):
        os.environ.update(ISOLATED_DISCOVERY)
        remedy = "end it to reach a robot on the network"
        print(f"A simulation runs here, so only this machine is asked; {remedy}.", file=sys.stderr)


def identity(simulated: bool) -> str:
    """Returns what a stack on this machine says that it is."""
    return f"{'a simulation' if simulated else 'a robot'} on {socket.gethostname()}"


def is_simulated(driver: str) -> bool:
    """Returns whether a driver's ROS name is a simulation's, or that of a bridge running here."""
    namespace, found, _ = driver.rpartition("/sim/")
    return driver.startswith("sim/") or bool(found and simulation_runs_here(namespace))


def _mark_prefix(namespace: str | None) -> str:
    domain = os.environ.get("ROS_DOMAIN_ID", "").strip().lstrip("0") or "0"
    prefix = f"rtp_ros/simulation/{domain:.10}/"
    if namespace is None:
        return prefix
    # A socket's name has at most 107 bytes, and a namespace may be longer.
    return f"{prefix}{hashlib.sha256(absolute_namespace(namespace).encode()).hexdigest()[:16]}/"
