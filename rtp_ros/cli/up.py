"""Start the nodes, and keep them running until Ctrl-C."""

import argparse
import contextlib
import itertools
import os
import time
from pathlib import Path

from rtp_ros.cli import options, watching
from rtp_ros.install.extras import ensure_extra
from rtp_ros.install.interfaces import enter_ros, stack_interfaces
from rtp_ros.install.system import ensure_display
from rtp_ros.report.node_logs import trim_logs
from rtp_ros.ros import stack
from rtp_ros.ros.domain import ros_domain
from rtp_ros.ros.prepare import write_config
from rtp_ros.ros.shared_learner import apart_from_fleet, nodes_to_start
from rtp_ros.sim.handover import config_for_bridge
from rtp_ros.sim.world import DEFAULT_WORLD, load_world
from rtp_ros.support.errors import UsageError

_NODES = {"sim": stack.NODES, "robot": (), "bridge": (stack.BRIDGE,)}
"""A robot's are those of its domain."""
_STATUS_S = 30.0
_TICKS_A_TRIM = 50


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the command's arguments."""
    parser.add_argument(
        "target",
        choices=_NODES,
        help="sim: against MuJoCo; robot: against your drivers; bridge: only simulated drivers",
    )
    parser.add_argument("--world", type=Path, metavar="FILE", help="default: sim_worlds/demo.yaml")
    parser.add_argument("--dry-run", action="store_true", help="plan and show, but never move")
    parser.add_argument("--nodes", default="", metavar="A,B", help="robot: start only these")
    options.add_viewer(parser)
    watching.add_rerun(parser)
    options.add_config(parser)
    options.add_namespace(parser)


def run(arguments: argparse.Namespace) -> int:
    """Starts the nodes, and respawns any that dies."""
    target, namespace = arguments.target, stack.absolute_namespace(arguments.namespace)
    world = None if target == "robot" else arguments.world or DEFAULT_WORLD
    if target == "robot" and (arguments.world or arguments.viewer or not arguments.config):
        raise UsageError("a robot needs --config FILE, and has no --world or --viewer")
    if arguments.viewer:
        ensure_display()
    if target != "robot" and arguments.nodes:
        raise UsageError("only a robot takes --nodes")
    config = options.config_from(arguments, simulated=world is not None)
    names = stack.chosen_nodes(arguments.nodes, _NODES[target] or ros_domain(config).nodes)
    config = apart_from_fleet(config, simulated=world is not None)
    names = nodes_to_start(config, names, namespace)
    config = config.changed(safety={"dry_run": True}) if arguments.dry_run else config
    drives = bool(config.home)
    if world:  # a bad one is named before any set-up
        drives |= bool(load_world(world, config.planning.seed).home)
        os.environ.update(stack.ISOLATED_DISCOVERY)
    if arguments.rerun:
        ensure_extra("rerun", "--rerun")
    enter_ros(stack_interfaces(drives, bool(config.skills)))
    from std_srvs.srv import Trigger

    from rtp_ros.ros.adapter_topics import STATUS
    from rtp_ros.ros.processes import running

    with (
        contextlib.ExitStack() as view,  # closed last, since stopping the arm must not wait for it
        running(names, config, world, namespace, arguments.viewer) as (processes, client),
    ):
        view.enter_context(watching.live_view(arguments.rerun, processes.config_file, namespace))
        where = f"goals go to {namespace.rstrip('/')}/run_task, logs to {processes.logs}"
        if world and target == "bridge":
            cell = processes.logs / "cell.yaml"
            write_config(config_for_bridge(config, world, namespace), cell, "For the bridge.")
            where = f"use it with: rtp up robot --config {cell}"
        if config.learning.shared and "task_manager" in names:
            print(f"learning: {client.call(Trigger, STATUS, _STATUS_S).message}")
        print(f"ready: {where}", flush=True)
        with contextlib.suppress(KeyboardInterrupt):
            for tick in itertools.count(1):
                processes.respawn()
                if tick % _TICKS_A_TRIM == 0:
                    trim_logs(processes.logs, config.records.logs_mb)
                time.sleep(0.2)
    return 0
