"""What the two launch files share. Only `ros2 launch` imports this, in its own Python."""

from __future__ import annotations

import atexit
import importlib.util
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.launch_description import LaunchDescription
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import LifecycleNode, Node

from rtp_ros.ros import stack
from rtp_ros.ros.discovery import announce_simulation

COMMON = {
    "namespace": (stack.DEFAULT_NAMESPACE, "The namespace of every node."),
    "rviz": ("false", "Also open rviz2."),
}


def describe(
    arguments: dict[str, tuple[str, str]], start: Callable[[dict[str, str]], list[Any]]
) -> Any:
    """Returns a launch description that declares the arguments, and calls `start` with them.

    `arguments` has a default and a description for each name.
    """
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in arguments.items()
    ]

    def with_values(context: Any) -> list[Any]:
        return start({name: LaunchConfiguration(name).perform(context) for name in arguments})

    return LaunchDescription([*declarations, OpaqueFunction(function=with_values)])


def is_true(given: dict[str, str], name: str) -> bool:
    """Returns a launch argument as a boolean, or raises a `RuntimeError`."""
    if given[name].lower() not in ("true", "false", "1", "0"):
        raise RuntimeError(f"{name} must be true or false, not {given[name]!r}")
    return given[name].lower() in ("true", "1")


def start_nodes(
    names: tuple[str, ...],
    given: dict[str, str],
    options: list[str],
    environment: dict[str, str],
    viewer: bool = False,
) -> list[Any]:
    """Prepares the config in a subprocess, and returns the launch actions for its nodes."""
    namespace, world = stack.absolute_namespace(given["namespace"]), given.get("world")
    if stack.BRIDGE in names:
        atexit.register(announce_simulation(namespace).close)
    # `ros2` runs on the system's Python even while a venv is active.
    python = sys.executable if importlib.util.find_spec("peft") else "python3"
    folder = tempfile.TemporaryDirectory(prefix="rtp_ros-")
    atexit.register(folder.cleanup)
    config, rviz_config = Path(folder.name, "config.yaml"), Path(folder.name, stack.RVIZ_CONFIG)
    prepare = [python, "-P", "-m", "rtp_ros.ros.prepare", str(config), given["config"], *options]
    prepare += ["--nodes", *names, "--namespace", namespace]
    if subprocess.run(prepare).returncode:
        raise RuntimeError(f"{python} could not prepare the nodes; the cause is above")
    names = tuple(Path(folder.name, stack.NODE_LIST).read_text().split())

    nodes = [
        LifecycleNode(
            executable=python,
            arguments=stack.node_arguments(name),
            name=name,
            exec_name=name,
            namespace=namespace,
            parameters=[
                stack.node_parameters(name, config, Path(world) if world else None, viewer)
            ],
            additional_env=environment,
            output="screen",
            respawn=True,
            respawn_delay=stack.RESPAWN_DELAY_S,
            on_exit=_end_if_hopeless(),
        )
        for name in names
    ]
    if is_true(given, "rviz"):
        rviz = {"package": "rviz2", "executable": "rviz2", "arguments": ["-d", str(rviz_config)]}
        nodes.append(Node(namespace=namespace, **rviz))
    return nodes


def _end_if_hopeless() -> Callable[[Any, Any], None]:
    """Returns an exit handler that ends the launch once respawning a node is hopeless.

    An error, unlike a Shutdown action, makes `ros2 launch` exit with a status that says so.
    """
    deaths = stack.Deaths()

    def on_exit(event: Any, context: Any) -> None:
        if not context.is_shutdown and deaths.is_hopeless(event.returncode):
            raise RuntimeError(f"{event.process_name} ended with status {event.returncode}")

    return on_exit
