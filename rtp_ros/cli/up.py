"""Start the nodes, and keep them running until Ctrl-C."""

import argparse
import contextlib
import os
import time

from rtp_ros.cli import options
from rtp_ros.install.interfaces import enter_ros
from rtp_ros.sim.world import load_world
from rtp_ros.stack import LOCAL_DISCOVERY, absolute_namespace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", choices=["sim"], help="sim: against MuJoCo")
    options.add_world(parser)
    options.add_config(parser)
    options.add_namespace(parser)


def run(arguments: argparse.Namespace) -> int:
    config, namespace = options.config_from(arguments), absolute_namespace(arguments.namespace)
    load_world(arguments.world, config.planning.seed)  # a bad one is named before any set-up
    os.environ.update(LOCAL_DISCOVERY)
    enter_ros()
    from rtp_ros.cli.processes import simulation

    with simulation(config, arguments.world, namespace) as (processes, _):
        print(
            f"ready: goals go to {namespace.rstrip('/')}/run_task, logs to {processes.logs}",
            flush=True,
        )
        with contextlib.suppress(KeyboardInterrupt):
            while True:
                processes.check()
                time.sleep(0.2)
    return 0
