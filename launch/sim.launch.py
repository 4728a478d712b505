"""Starts the eight nodes against MuJoCo: `ros2 launch rtp_ros sim.launch.py world:=FILE`."""

import atexit
import importlib.util
import subprocess
import sys
import tempfile
from pathlib import Path

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import LifecycleNode, Node

from launch import LaunchContext, LaunchDescription
from rtp_ros import stack
from rtp_ros.paths import SHARE

ARGUMENTS = {
    "world": ("", "A world file; empty for the demo's."),
    "config": ("", "A config file; empty for the defaults."),
    "namespace": (stack.DEFAULT_NAMESPACE, "The namespace of every node."),
    "rviz": ("false", "Also open rviz2."),
}


def generate_launch_description() -> LaunchDescription:
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=start_nodes)])


def start_nodes(context: LaunchContext) -> list[Node]:
    world, config, namespace, _ = (LaunchConfiguration(n).perform(context) for n in ARGUMENTS)
    namespace = stack.absolute_namespace(namespace)
    # `ros2` runs on the system's Python even while a venv is active.
    python = sys.executable if importlib.util.find_spec("peft") else "python3"
    folder = tempfile.TemporaryDirectory(prefix="rtp_ros-")
    atexit.register(folder.cleanup)
    handed_over = Path(folder.name, "config.yaml")
    handover = [python, "-P", "-m", "rtp_ros.sim.handover", world, config, str(handed_over)]
    if subprocess.run(handover).returncode:
        raise RuntimeError(f"{python} could not prepare the simulation; the cause is above")

    nodes = [
        LifecycleNode(
            executable=python,
            arguments=stack.node_arguments(name),
            name=name,
            exec_name=name,
            namespace=namespace,
            parameters=[stack.node_parameters(name, handed_over, Path(world) if world else None)],
            additional_env=stack.simulation_environment(),
            output="screen",
            on_exit=end_launch,
        )
        for name in stack.NODES
    ]
    rviz = Node(
        package="rviz2",
        executable="rviz2",
        namespace=namespace,
        arguments=["-d", str(SHARE / "config" / "rtp.rviz")],
        condition=IfCondition(LaunchConfiguration("rviz")),
    )
    return [*nodes, rviz]


def end_launch(event: object, context: LaunchContext) -> None:
    """An error, unlike a Shutdown action, makes `ros2 launch` exit with a status that says so."""
    if not context.is_shutdown:
        raise RuntimeError(f"{event.process_name} ended with status {event.returncode}")
