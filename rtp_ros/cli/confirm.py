"""Let the arm make the motion that is waiting for an operator."""

import argparse

from rtp_ros.cli import options, services


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the arguments of `rtp confirm`."""
    parser.add_argument(
        "id", type=_id, nargs="?", default=0, help="as rtp send shows it; default: whichever waits"
    )
    options.add_namespace(parser)


def run(arguments: argparse.Namespace) -> int:
    """Calls the stack's `confirm` service, and prints its answer."""
    with services.connected(arguments.namespace) as client:
        from rtp_ros.srv import Confirm

        print(services.ask(client, Confirm, "confirm", id=arguments.id).message)
    return 0


def _id(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**32:
        raise argparse.ArgumentTypeError(f"{text!r} is no proposal's number")
    return int(text)
