"""Starts every node but the bridge: `ros2 launch rtp_ros robot.launch.py config:=FILE`."""

from launch import LaunchDescription
from rtp_ros.ros import launching, stack

ARGUMENTS = {
    "config": ("", "The cell's config file."),
    "dry_run": ("false", "Plan and show every goal, but never move."),
    "nodes": ("", "Only these, with commas between them; empty for all."),
    **launching.COMMON,
}


def generate_launch_description() -> LaunchDescription:
    return launching.describe(ARGUMENTS, start)


def start(given: dict[str, str]) -> list:
    names = stack.chosen_nodes(given["nodes"], stack.ROBOT_NODES)
    options = ["--dry-run"] if launching.is_true(given, "dry_run") else []
    return launching.start_nodes(names, given, options, stack.robot_environment())
