"""The table of nodes, from which both `rtp up` and the launch file start them.

`ros2 launch` imports this in its own Python, so it may import nothing but the standard library.
"""

from __future__ import annotations

import os
import re
from pathlib import Path

from rtp_ros.core.errors import UsageError
from rtp_ros.workers import ONE_THREAD

BRIDGE = "mujoco_bridge"
NODES = (
    BRIDGE, "perception", "executor", "monitor", "learner", "planner", "reflector", "task_manager",
)  # fmt: skip
"""In the order of starting. They are stopped in reverse."""
DEFAULT_NAMESPACE = "/rtp"
LOCAL_DISCOVERY = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}


def node_arguments(name: str) -> list[str]:
    """For the Python interpreter."""
    return ["-P", "-m", "rtp_ros.nodes", name]


def node_parameters(name: str, config: Path, world: Path | None) -> dict[str, str]:
    """Only the bridge is told of the world."""
    parameters = {"config": str(config.resolve())}
    return parameters | ({"world": str(world.resolve())} if world and name == BRIDGE else {})


def simulation_environment() -> dict[str, str]:
    """What the nodes of a simulation add to their environment."""
    threads = {name: os.environ.get(name, value) for name, value in ONE_THREAD.items()}
    return threads | LOCAL_DISCOVERY


def absolute_namespace(namespace: str) -> str:
    absolute = "/" + namespace.strip("/")
    if not re.fullmatch(r"/|(/[A-Za-z_][A-Za-z0-9_]*)+", absolute):
        raise UsageError(f"{namespace!r} is no ROS namespace: use letters, digits, _ and /")
    return absolute
