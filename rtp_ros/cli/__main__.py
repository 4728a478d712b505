"""The `rtp` command. Each verb is a module with `add_arguments` and `run`."""

from __future__ import annotations

import argparse
import importlib
import signal
import sys
from collections.abc import Sequence

from rtp_ros import __version__
from rtp_ros.support.errors import TaskError, UsageError
from rtp_ros.support.terminal import escaped_output

VERBS = (
    "demo", "look", "read", "arm", "doctor", "up", "watch", "send", "confirm", "stop", "resume",
    "learned", "correct", "rule", "report", "exec", "check", "bench", "pretrain", "test",
)  # fmt: skip


def build_parser(names: Sequence[str] = VERBS) -> argparse.ArgumentParser:
    """Returns the parser for these commands. Only their modules are imported."""
    parser = argparse.ArgumentParser(
        prog="rtp", description="Reflective Test-Time Planning for ROS 2."
    )
    parser.add_argument("--version", action="version", version=__version__)
    verbs = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in names:
        verb = importlib.import_module(f"rtp_ros.cli.{name}")
        own = verbs.add_parser(name, help=verb.__doc__, description=verb.__doc__)
        verb.add_arguments(own)
        own.set_defaults(run=verb.run)
    return parser


@escaped_output()
def main(argv: Sequence[str] | None = None) -> int:
    """Runs a command, and returns its exit status."""
    argv = sys.argv[1:] if argv is None else argv
    # Importing every verb takes seconds, which `rtp stop` cannot spare.
    arguments = build_parser([name for name in argv[:1] if name in VERBS] or VERBS).parse_args(argv)
    # Every way of being asked to end unwinds like Ctrl-C, so that children are stopped.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        return int(arguments.run(arguments))
    except (UsageError, TaskError) as error:
        print(f"rtp: {error}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
