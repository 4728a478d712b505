"""Starts the eight nodes against MuJoCo: `ros2 launch rtp_ros sim.launch.py world:=FILE`."""

from launch import LaunchDescription
from rtp_ros.ros import launching, stack

ARGUMENTS = {
    "world": ("", "A world file; empty for sim_worlds/demo.yaml."),
    "config": ("", "A config file; empty for the defaults."),
    "viewer": ("false", "Also open MuJoCo's window."),
    **launching.COMMON,
}


def generate_launch_description() -> LaunchDescription:
    return launching.describe(ARGUMENTS, start)


def start(given: dict[str, str]) -> list:
    options = [f"--world={given['world']}"]
    viewer = launching.is_true(given, "viewer")
    return launching.start_nodes(
        stack.NODES, given, options, stack.simulation_environment(), viewer
    )
