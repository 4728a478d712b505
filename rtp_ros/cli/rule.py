"""Give a running stack a standing rule, such as 'red box not in top'; or list or lift rules."""

import argparse

from rtp_ros.cli import options, services


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the arguments of `rtp rule`."""
    parser.add_argument("rules", nargs="*", type=options.text, metavar="RULE")
    parser.add_argument("--remove", action="store_true", help="lift these rules")
    options.add_namespace(parser)


def run(arguments: argparse.Namespace) -> int:
    """Adds or lifts the rules, and prints the stack's answer. Without any, it lists them."""
    with services.connected(arguments.namespace) as client:
        from rtp_ros.srv import Rules

        change = {"remove" if arguments.remove else "add": arguments.rules}
        response = services.ask(client, Rules, "rules", **change)
    print(response.message or "\n".join(response.rules) or "There are no rules.")
    return 0
