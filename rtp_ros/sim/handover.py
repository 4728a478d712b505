"""The config that a simulated stack runs on: what an owner would have measured, and no more."""

from __future__ import annotations

import posixpath
from pathlib import Path
from typing import Any

from rtp_ros.config.arm import Arm
from rtp_ros.config.schema import Config
from rtp_ros.sim.world import load_world

PREFIX = "sim/"
"""Every simulated driver is under it, so that a simulation can never move a real arm."""


_DRIVERS = {
    "arm": ("trajectory_action", "joint_states", "wrench"),
    "gripper": ("action", "joint_states"),
    "camera": ("colour", "depth", "info"),
    "home": ("navigate_action",),
    "moveit": ("namespace",),
}


def driver_names(config: Config) -> list[str]:
    """Returns the ROS names of all the drivers that a config uses."""
    return [name for section in _drivers(config).values() for name in section.values()]


def simulated_config(config: Config, world_file: Path) -> Config:
    """Returns the config for simulating a world, with the drivers' names under `sim/`."""
    # A measured config is a real robot's, and so may one be that leaves its places to perception.
    # Its simulation gets another deployment, so that what the robot has learned stays its own.
    is_a_robots = config.is_measured or (config.has_places and config.deployment != "sim")
    deployment = f"{config.deployment[:60]}-sim" if is_a_robots else config.deployment
    config = load_world(world_file, config.planning.seed).measured(config)
    moveit = {"use": "auto"} if config.moveit.use == "required" else {}
    config = config.changed(camera={"depth_unit_m": 0}, moveit=moveit)
    return _renamed(config, PREFIX).changed(deployment=deployment)


def config_for_bridge(config: Config, world_file: Path, namespace: str) -> Config:
    """Returns the config with which a robot's stack uses the bridge as if it were hardware."""
    config = _renamed(simulated_config(config, world_file), namespace)
    if home := config.home:
        frames = {"map_frame": home.map_frame, "base_frame": home.base_frame}
        config = config.changed(home={k: v.replace("~", namespace) for k, v in frames.items()})
    return config.changed(
        deployment="bridge",
        arm={"speed": Arm.model_fields["speed"].default},
        workcell={"camera_position": None, "camera_orientation": None},
        learning={"wait": False},
        safety={"confirm": True},
    )


def _renamed(config: Config, prefix: str) -> Config:
    names: dict[str, dict[str, Any]] = {
        section: {key: posixpath.join(prefix, name.lstrip("/")) for key, name in own.items()}
        for section, own in _drivers(config).items()
    }
    names["arm"]["gripper"] = names.pop("gripper")
    return config.changed(**names)


def _drivers(config: Config) -> dict[str, dict[str, str]]:
    parts = {
        "arm": config.arm,
        "gripper": config.arm.gripper,
        "camera": config.camera,
        "home": config.home,
        "moveit": config.moveit,
    }
    return {
        section: {key: name for key in keys if (name := getattr(parts[section], key))}
        for section, keys in _DRIVERS.items()
        if parts[section]
    }
