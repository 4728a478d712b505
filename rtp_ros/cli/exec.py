"""Run a command with ROS and our interfaces in its environment."""

import argparse
import os
import sys

from rtp_ros.install.interfaces import ros_environment
from rtp_ros.ros.discovery import limit_discovery
from rtp_ros.support.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the arguments of `rtp exec`."""
    parser.add_argument("command", nargs=argparse.REMAINDER, metavar="COMMAND...")


def run(arguments: argparse.Namespace) -> int:
    """Replaces this process with the command. If it cannot, returns 126 or 127 as a shell does."""
    command = arguments.command[1:] if arguments.command[:1] == ["--"] else arguments.command
    if not command:
        raise UsageError("name a command, as in: rtp exec python my_client.py")
    limit_discovery()
    environment = ros_environment()
    try:
        os.execvpe(command[0], command, environment)
    except OSError as error:
        print(f"rtp: cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        return 127 if isinstance(error, FileNotFoundError) else 126
