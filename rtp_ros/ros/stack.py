"""The table of nodes, from which both `rtp up` and the launch file start them.

`ros2 launch` imports this in its own Python, so it may import nothing but the standard library.
"""

from __future__ import annotations

import re
import time
from pathlib import Path

from rtp_ros.support.errors import UsageError
from rtp_ros.support.threads import one_thread

BRIDGE = "mujoco_bridge"
LOOP_NODES = ("executor", "monitor", "learner", "planner", "reflector", "task_manager")
"""Those that every domain runs, in the order of starting. They are stopped in reverse."""
ROBOT_NODES = ("perception", *LOOP_NODES)
NODES = (BRIDGE, *ROBOT_NODES)
TUNABLE = {
    "task_manager": ("planning.candidates", "planning.temperature"),
    "learner": ("learning.enabled",),
}
"""The settings that are also parameters, and can be changed while a goal runs."""
CANNOT_START = 2
"""The exit status of a node that has been set up wrongly, and that a respawn would not mend."""
RESPAWN_DELAY_S = 1.0
DEFAULT_NAMESPACE = "/rtp"
RVIZ_CONFIG = "rtp.rviz"
NODE_LIST = "nodes.txt"
"""In this file, beside the config, a launch file is told which nodes the domain has."""
LOCAL_DISCOVERY = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
ISOLATED_DISCOVERY = LOCAL_DISCOVERY | {"ROS_STATIC_PEERS": ""}
"""A simulation's. Static peers are reached whatever the range is."""


class Deaths:
    """The recent deaths of one node, which decide whether it is respawned."""

    def __init__(self) -> None:
        self._times: list[float] = []

    def is_hopeless(self, status: int) -> bool:
        """Notes a death, and returns True if the node cannot start or died 4 times in a minute."""
        now = time.monotonic()
        self._times = [now, *(then for then in self._times if now - then < 60)]
        return status == CANNOT_START or len(self._times) >= 4


def node_arguments(name: str) -> list[str]:
    """Returns the Python interpreter's arguments that run a node."""
    return ["-P", "-m", "rtp_ros.ros.nodes", name]


def node_parameters(
    name: str, config: Path, world: Path | None, viewer: bool = False
) -> dict[str, str | bool]:
    """Returns a node's ROS parameters. Only the bridge is told of the world."""
    parameters: dict[str, str | bool] = {"config": str(config.resolve())}
    if name == BRIDGE:
        parameters |= {"world": str(world.resolve()) if world else "", "viewer": viewer}
    return parameters


def link_prefix(namespace: str) -> str:
    """Returns the TF prefix that keeps a simulated arm's frames apart from a real arm's."""
    return f"{namespace.rstrip('/')}/sim".lstrip("/")


def robot_environment() -> dict[str, str]:
    """Returns variables that cap thread counts, so that no model starves the arm's control."""
    return one_thread()


def simulation_environment() -> dict[str, str]:
    """Returns a robot's variables, and those that keep DDS discovery on this machine."""
    return robot_environment() | ISOLATED_DISCOVERY


def chosen_nodes(names: str, among: tuple[str, ...]) -> tuple[str, ...]:
    """Returns the nodes in a comma-separated list, in starting order. An empty list means all."""
    wanted = names.replace(",", " ").split()
    if unknown := [name for name in wanted if name not in among]:
        raise UsageError(f"no node is named {unknown[0]!r}; there is: {', '.join(among)}")
    return tuple(name for name in among if name in wanted or not wanted)


def absolute_namespace(namespace: str) -> str:
    """Returns a namespace with one leading slash, or raises a `UsageError` if it is invalid."""
    absolute = "/" + namespace.strip("/")
    if not re.fullmatch(r"/|(/[A-Za-z_][A-Za-z0-9_]*)+", absolute):
        raise UsageError(f"{namespace!r} is no ROS namespace: use letters, digits, _ and /")
    return absolute
