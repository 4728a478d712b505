"""Show a running stack live in a browser, or record it, until Ctrl-C."""

import argparse
import contextlib
import time
from pathlib import Path

from rtp_ros.cli import options, services, watching
from rtp_ros.install.extras import ensure_extra
from rtp_ros.install.interfaces import enter_ros, stack_interfaces
from rtp_ros.ros.stack import absolute_namespace
from rtp_ros.support.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the command's arguments."""
    watching.add_rerun(parser, default=True)
    parser.add_argument(
        "--config", type=Path, metavar="FILE", help="the robot's, if it runs on another machine"
    )
    parser.add_argument("--wait", type=float, default=60.0, metavar="S", help="for the stack")
    options.add_namespace(parser)


def run(arguments: argparse.Namespace) -> int:
    """Waits for the stack, and then listens to it."""
    namespace = absolute_namespace(arguments.namespace)
    ensure_extra("rerun", "rtp watch")
    enter_ros(stack_interfaces(False, False))  # the view also listens to the arm and to TF
    with services.connected(namespace, arguments.wait) as client:
        from rcl_interfaces.srv import GetParameters

        answer = client.call(GetParameters, "task_manager/get_parameters", names=["config"])
    config = arguments.config or Path(answer.values[0].string_value)
    if not (arguments.config or config.is_file()):
        raise UsageError(f"the stack's config, {config}, is not on this machine; give --config")
    with (
        watching.live_view(arguments.rerun, config, namespace),
        contextlib.suppress(KeyboardInterrupt),
    ):
        while True:
            time.sleep(1.0)
    return 0
