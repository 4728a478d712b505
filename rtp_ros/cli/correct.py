"""Give a step of a running stack your own score, with a comment. The learner learns from it."""

import argparse

from rtp_ros.cli import options, services
from rtp_ros.support.errors import UsageError

_NEWS_S = 1.5
"""The task manager publishes the lessons once a second."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the arguments of `rtp correct`."""
    parser.add_argument("step", type=int, help="as shown, from 1")
    parser.add_argument("score", type=float, help="0 to 100: how much you want that action")
    parser.add_argument("comment", nargs="?", default="", type=options.text)
    parser.add_argument(
        "--episode",
        default="",
        type=options.text,
        metavar="ID",
        help="default: this robot's latest",
    )
    options.add_namespace(parser)


def run(arguments: argparse.Namespace) -> int:
    """Sends the correction to the stack, and prints its answer and any change in the lessons."""
    if not 1 <= arguments.step <= 2**16:
        raise UsageError(f"steps count from 1 to 65536, so there is no step {arguments.step}")
    with services.connected(arguments.namespace) as client:
        from rtp_ros.srv import Correct

        step = {"episode_id": arguments.episode, "step": arguments.step - 1}
        words = {"score": arguments.score, "comment": arguments.comment}
        print(services.ask(client, Correct, "correct", **step, **words).message)
        for line in client._lessons.news(_NEWS_S):
            print(line)
    return 0
