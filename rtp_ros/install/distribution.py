"""Refuses a ROS distribution that cannot work. `./rtp` runs this in any Python, with no venv."""

import importlib.util
import os
import re
import sys

from rtp_ros.support.errors import UsageError

SUPPORTED = ("jazzy", "kilted")
_WAIVER = "RTP_ANY_ROS"


def check_distribution() -> None:
    """Raises unless the sourced ROS, if there is one, is supported and fits this Python."""
    name = os.environ.get("ROS_DISTRO", "")
    if name and name not in SUPPORTED and not os.environ.get(_WAIVER):
        raise UsageError(
            f"ROS 2 Jazzy or Kilted is needed, and {name!r} is sourced. Use one of those, such as "
            f"the ros:jazzy container, or for a simulation, a shell with no ROS. {_WAIVER}=1 "
            "tries another distribution that has Python 3.11 to 3.13."
        )
    rclpy = importlib.util.find_spec("rclpy")
    theirs = re.search(r"/lib/python(3\.\d+)/", (rclpy and rclpy.origin) or "")
    ours = "{}.{}".format(*sys.version_info)
    if name and theirs and theirs[1] != ours:
        raise UsageError(
            f"the sourced ROS is built for Python {theirs[1]}, and {sys.executable} is {ours}. "
            f"Leave any conda environment or venv, or run this with python{theirs[1]}."
        )
