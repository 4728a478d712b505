"""The config that a simulated stack runs on: what an owner would have measured, and no more."""

from __future__ import annotations

import posixpath
from pathlib import Path

from rtp_ros.arm import Arm
from rtp_ros.config import Config
from rtp_ros.sim.world import load_world

PREFIX = "sim/"
"""Every simulated driver is under it, so that a simulation can never move a real arm."""


_DRIVERS = {
    "arm": ("trajectory_action", "joint_states", "wrench"),
    "gripper": ("action", "joint_states"),
    "camera": ("colour", "depth", "info"),
}


def driver_names(config: Config) -> list[str]:
    return [name for section in _drivers(config).values() for name in section.values()]


def simulated_config(config: Config, world_file: Path) -> Config:
    names = _renamed(config, PREFIX)
    # A config with a cupboard is a real cell's, and what that has learned must stay its own.
    deployment = (
        f"{config.deployment[:60]}-sim" if config.workcell.compartments else config.deployment
    )
    config = load_world(world_file, config.planning.seed).measured(config)
    arm = names["arm"] | {"gripper": names["gripper"]}
    return config.changed(deployment=deployment, arm=arm, camera=names["camera"])


def config_for_bridge(config: Config, world_file: Path, namespace: str) -> Config:
    """What the bridge's owner would write: absolute names, TF, and a robot's defaults."""
    config = simulated_config(config, world_file)
    names = _renamed(config, namespace)
    arm = names["arm"] | {"gripper": names["gripper"], "speed": Arm.model_fields["speed"].default}
    return config.changed(
        deployment="bridge",
        arm=arm,
        camera=names["camera"],
        workcell={"camera_position": None, "camera_orientation": None},
        learning={"wait": False},
        safety={"confirm": True},
    )


def _renamed(config: Config, prefix: str) -> dict[str, dict[str, str]]:
    return {
        section: {key: posixpath.join(prefix, name.lstrip("/")) for key, name in own.items()}
        for section, own in _drivers(config).items()
    }


def _drivers(config: Config) -> dict[str, dict[str, str]]:
    parts = {"arm": config.arm, "gripper": config.arm.gripper, "camera": config.camera}
    return {
        section: {key: name for key in keys if (name := getattr(parts[section], key))}
        for section, keys in _DRIVERS.items()
    }
