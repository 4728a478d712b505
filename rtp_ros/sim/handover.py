"""Writes the config that a simulated stack runs on: what an owner would have measured, no more.

`python -m rtp_ros.sim.handover WORLD CONFIG OUT` does so for the launch file, whose own Python
may lack our dependencies. An empty argument means the default.
"""

from __future__ import annotations

import posixpath
import sys
from pathlib import Path

import yaml

from rtp_ros.config import Config, load_config
from rtp_ros.core.errors import UsageError
from rtp_ros.install.model import ensure_model
from rtp_ros.install.system import ensure_rendering
from rtp_ros.sim.world import DEFAULT_WORLD, load_world

PREFIX = "sim/"
"""Every simulated driver is under it, so that a simulation can never move a real arm."""


def driver_names(config: Config) -> list[str]:
    arm, topics = config.arm, config.camera.model_dump().values()
    return [arm.trajectory_action, arm.joint_states, arm.gripper.action, *topics]


def simulated_config(config: Config, world_file: Path) -> Config:
    def simulated(name: str) -> str:
        return posixpath.join(PREFIX, name.lstrip("~/"))

    arm = config.arm
    return config.changed(
        workcell=load_world(world_file, config.planning.seed).workcell.model_dump(),
        camera={key: simulated(topic) for key, topic in config.camera.model_dump().items()},
        arm={
            "trajectory_action": simulated(arm.trajectory_action),
            "joint_states": simulated(arm.joint_states),
            "gripper": {"action": simulated(arm.gripper.action)},
        },
    )


def prepare(config: Config, world_file: Path, out: Path) -> None:
    """Checks the world, sets up what the nodes need, and writes their config."""
    text = yaml.safe_dump(simulated_config(config, world_file).model_dump(mode="json"))
    ensure_rendering()
    ensure_model(config.model.name)
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_text(text)
    except OSError as error:
        raise UsageError(f"{error.filename}: {error.strerror}") from error


if __name__ == "__main__":
    world, config_file, destination = sys.argv[1:]
    try:
        given = load_config(Path(config_file) if config_file else None)
        prepare(given, Path(world or DEFAULT_WORLD), Path(destination))
    except UsageError as error:
        sys.exit(str(error))
