"""Switches the link to MoveIt on where `moveit_msgs` is installed."""

from __future__ import annotations

import importlib.util
from typing import TYPE_CHECKING

from rtp_ros.config.schema import Config
from rtp_ros.ros.wiring import Wiring
from rtp_ros.support.errors import UsageError

if TYPE_CHECKING:
    from rtp_ros.ros.moveit.link import MoveItLink


def moveit_link(wiring: Wiring, config: Config) -> MoveItLink | None:
    """Returns the link, unless the config or the installation rules it out."""
    is_installed = importlib.util.find_spec("moveit_msgs") is not None
    if config.moveit.use == "required" and not is_installed:
        raise UsageError("moveit.use: moveit_msgs is not installed; source the workspace with it")
    if config.moveit.use == "off" or not is_installed:
        return None
    from rtp_ros.ros.moveit.link import MoveItLink

    return MoveItLink(wiring, config)
