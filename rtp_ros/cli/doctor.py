"""Check a robot without moving it, and say how to mend each fault."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from rich.text import Text

from rtp_ros.cli import options
from rtp_ros.cli.console import EscapingConsole
from rtp_ros.config.schema import Config, load_config
from rtp_ros.install.interfaces import enter_ros
from rtp_ros.ros.domain import RosDomain, ros_domain
from rtp_ros.ros.finding import Finding
from rtp_ros.ros.shared_learner import examine_shared_learner
from rtp_ros.ros.stack import absolute_namespace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the arguments of `rtp doctor`."""
    parser.add_argument("--config", type=Path, required=True, metavar="FILE", help="the cell's")
    parser.add_argument("--wait", type=float, default=8, metavar="S", help="for the drivers")
    options.add_namespace(parser)


def run(arguments: argparse.Namespace) -> int:
    """Prints each finding, with a remedy for each fault. Returns 1 if there is a fault, else 0."""
    config = load_config(arguments.config, simulated=False)
    namespace = absolute_namespace(arguments.namespace)
    domain = ros_domain(config)
    enter_ros()
    console, faults = EscapingConsole(), 0
    for finding in _findings(domain, config, namespace, arguments.wait):
        mark = ("FAULT ", "bold red") if finding.remedy else ("ok    ", "green")
        console.print(Text.assemble(mark, (f"{finding.subject}: ", "bold"), finding.text))
        if finding.remedy:
            console.print(Text(f"      {finding.remedy}"))
            faults += 1
    console.print(f"{faults} to mend." if faults else "The cell is ready. Begin with a dry run.")
    return int(faults > 0)


def _findings(
    domain: RosDomain, config: Config, namespace: str, wait_s: float
) -> Iterator[Finding]:
    yield from domain.examine(namespace, wait_s)
    if config.learning.shared:
        yield examine_shared_learner(config, wait_s)
