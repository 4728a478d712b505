"""Checks a config, fetches what the nodes need, and writes out the whole config that they run on.

`python -m rtp_ros.ros.prepare OUT CONFIG [--world FILE | --dry-run]` does so for the launch files,
whose own Python may lack our dependencies. An empty file name means the default.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Collection
from pathlib import Path

from rtp_ros.config.schema import Config, load_config
from rtp_ros.install.distribution import check_distribution
from rtp_ros.install.model import ensure_models
from rtp_ros.ros.domain import ros_domain
from rtp_ros.ros.rviz import write_rviz_config
from rtp_ros.ros.shared_learner import apart_from_fleet, nodes_to_start
from rtp_ros.ros.stack import BRIDGE, DEFAULT_NAMESPACE, NODE_LIST, NODES, RVIZ_CONFIG
from rtp_ros.sim.world import DEFAULT_WORLD
from rtp_ros.support.errors import UsageError
from rtp_ros.support.files import write_whole, write_yaml
from rtp_ros.support.terminal import escaped_output, printable


def check_declared_skills(config: Config) -> None:
    """Raises unless each fits its ROS type. A config that has none needs no ROS for this."""
    if config.skills:
        from rtp_ros.ros.skills.interfaces import check_skills

        check_skills(config.skills)


def prepare(
    config: Config,
    world: Path | None,
    out: Path,
    nodes: Collection[str] = NODES,
    namespace: str = DEFAULT_NAMESPACE,
) -> None:
    """Checks the config, fetches the models, and writes the nodes' whole config to `out`.

    It is for a simulation of `world` or, with none, for a robot. rviz's config goes beside `out`.
    """
    config = ros_domain(config).prepare(world)
    if "learner" in nodes:  # a stack that starts a learner uses it, as the demo always does
        config = config.changed(learning={"shared": ""})
    check_declared_skills(config)
    ensure_models(config, nodes)
    write_config(config, out, "Every setting, as the nodes were given it.")
    frame = ros_domain(config).base_frame
    write_rviz_config(config, frame, bool(world), namespace, out.with_name(RVIZ_CONFIG))


def write_config(config: Config, out: Path, comment: str) -> None:
    """Writes a config with every setting spelled out, so that it needs no profile."""
    settings = config.model_dump(mode="json", exclude_none=True)
    settings["arm"] = {"profile": "none", **settings["arm"]}
    write_yaml(out, comment, settings)


def _main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("out", type=Path)
    parser.add_argument("config")
    parser.add_argument("--world")
    parser.add_argument("--namespace", default=DEFAULT_NAMESPACE)
    parser.add_argument("--nodes", nargs="+", default=NODES)
    parser.add_argument("--dry-run", action="store_true")
    arguments = parser.parse_args()
    check_distribution()
    world = None if arguments.world is None else Path(arguments.world or DEFAULT_WORLD)
    if not (world or arguments.config):
        raise UsageError("a robot needs a config: add config:=FILE")
    config = load_config(Path(arguments.config) if arguments.config else None, bool(world))
    config = config.changed(safety={"dry_run": True}) if arguments.dry_run else config
    own = ros_domain(config).nodes
    if not (nodes := [name for name in arguments.nodes if name in (BRIDGE, *own)]):
        raise UsageError(f"nodes: the {config.domain} domain has only {', '.join(own)}")
    config = apart_from_fleet(config, bool(world))
    nodes = list(nodes_to_start(config, nodes, arguments.namespace))
    prepare(config, world, arguments.out, nodes, arguments.namespace)
    write_whole(arguments.out.with_name(NODE_LIST), " ".join(nodes).encode())


if __name__ == "__main__":
    try:
        with escaped_output():
            _main()
    except UsageError as error:
        sys.exit(printable(error))
