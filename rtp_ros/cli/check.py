"""Validate worlds, configs, and files of lessons, rules, corrections or preferences."""

import argparse
from collections.abc import Callable, Sized
from pathlib import Path

from rtp_ros.config.schema import Config, load_config
from rtp_ros.domains.tabletop.dialogue import read_preferences
from rtp_ros.domains.tabletop.learning.cases import read_cases
from rtp_ros.domains.tabletop.learning.lesson_checks import checked_lessons
from rtp_ros.install.interfaces import enter_ros
from rtp_ros.robot.rulebook import read_rules
from rtp_ros.ros.domain import ros_domain
from rtp_ros.ros.prepare import check_declared_skills
from rtp_ros.sim.world import load_world
from rtp_ros.sim.world_file import WorldFile
from rtp_ros.support import plugins
from rtp_ros.support.errors import UsageError
from rtp_ros.support.files import read_yaml

_LISTS: dict[str, Callable[[Path], Sized]] = {
    "lessons": lambda path: checked_lessons(path).lessons,
    "rules": read_rules,
    "cases": read_cases,
    "preferences": read_preferences,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the arguments of `rtp check`."""
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE")


def run(arguments: argparse.Namespace) -> int:
    """Prints a line for each valid file, and raises a `UsageError` at the first invalid one."""
    found: list[str] = []
    try:
        # Nothing is printed before the end, since setting up ROS starts the command again.
        found.extend(f"{path}: {_check(path)}\n" for path in arguments.files)
    finally:
        print(*found, sep="", end="")
    return 0


def _check(path: Path) -> str:
    data = read_yaml(path, ("retired", *_LISTS))
    for key, read in _LISTS.items():
        if key in data:
            return f"a file of {len(read(path))} {key}"
    keys, camera = set(data), data.get("camera")
    only_in_worlds = set(WorldFile.model_fields) - set(Config.model_fields)
    if keys & only_in_worlds or (isinstance(camera, dict) and "hidden" in camera):
        scene = load_world(path, prepare=False).scene
        what = f"a home of {len(scene.rooms)} rooms," if scene.rooms else "a world of"
        counts = f"{len(scene.objects)} objects and {len(scene.compartments)} compartments"
        return f"{what} {counts}"

    config = load_config(path, simulated=not keys & {"workcell", "home"})
    if config.skills:
        enter_ros()
    try:
        if config.domain in plugins.names(plugins.ROS_DOMAINS):
            ros_domain(config).check()
        check_declared_skills(config)
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from error
    actions = sum(skill.count for skill in config.skills)
    declared = f", with {actions} actions from its skills" if actions else ""
    return f"a config for the deployment {config.deployment}{declared}"
