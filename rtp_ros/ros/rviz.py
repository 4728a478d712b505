"""The shipped rviz config, fitted to one stack: its namespace, its frames and its description."""

from __future__ import annotations

import posixpath
from pathlib import Path

import yaml

from rtp_ros.config.schema import Config
from rtp_ros.ros.stack import RVIZ_CONFIG, link_prefix
from rtp_ros.support.files import write_whole
from rtp_ros.support.paths import SHARE

_HOME_VIEW_M = 9.0


def write_rviz_config(
    config: Config, base_frame: str, simulated: bool, namespace: str, out: Path
) -> None:
    """Writes the shipped rviz config with this stack's topics and fixed frame."""
    layout = yaml.safe_load((SHARE / "config" / RVIZ_CONFIG).read_text())
    manager, home = layout["Visualization Manager"], config.home
    frame = home.map_frame.replace("~", namespace).lstrip("/") if home else base_frame
    manager["Global Options"]["Fixed Frame"] = frame
    if home:
        manager["Views"]["Current"]["Distance"] = _HOME_VIEW_M
    for display in manager["Displays"]:
        if "Description Topic" in display:
            display["TF Prefix"] = link_prefix(namespace) if simulated else ""
            if not simulated:
                display["Description Topic"]["Value"] = (
                    config.arm.urdf_topic or "/robot_description"
                )
        if topic := display.get("Topic") or display.get("Description Topic"):
            topic["Value"] = posixpath.join(namespace, topic["Value"].removeprefix("/rtp/"))
    write_whole(out, yaml.safe_dump(layout, sort_keys=False).encode())
