"""Allow motion again after rtp stop. A goal that was stopped does not go on."""

import argparse

from rtp_ros.cli import options, services

add_arguments = options.add_namespace


def run(arguments: argparse.Namespace) -> int:
    """Calls the stack's `resume` service, and prints its answer."""
    print(services.trigger(arguments.namespace, "resume"))
    return 0
