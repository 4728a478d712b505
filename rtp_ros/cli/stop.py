"""Stop the arm, and allow no motion until rtp resume. This is no emergency stop."""

import argparse

from rtp_ros.cli import options, services

add_arguments = options.add_namespace


def run(arguments: argparse.Namespace) -> int:
    """Calls the stack's `stop` service, and prints its answer."""
    print(services.trigger(arguments.namespace, "stop"))
    return 0
