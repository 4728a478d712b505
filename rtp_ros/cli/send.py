"""Send a goal to a running stack, and show each step. Ctrl-C cancels it."""

import argparse
import signal

from rtp_ros.cli import options, services
from rtp_ros.core.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("instruction", nargs="?", default="", type=options.text)
    parser.add_argument(
        "--condition",
        action="append",
        type=options.text,
        default=[],
        metavar="TEXT",
        help="such as 'red box in long', in place of the model's reading; may be repeated",
    )
    parser.add_argument("--max-steps", type=int, default=0, metavar="N")
    parser.add_argument(
        "--wait", type=float, default=15, metavar="S", help="for the stack to appear"
    )
    options.add_json(parser)
    options.add_namespace(parser)


def run(arguments: argparse.Namespace) -> int:
    if not 0 <= arguments.max_steps < 2**16:
        raise UsageError(f"--max-steps must be from 0 to 65535, not {arguments.max_steps}")
    with services.connected(arguments.namespace, arguments.wait) as client:
        from rtp_ros.cli.display import Display

        display = Display()

        def cancel(number: int, _: object) -> None:
            signal.signal(number, signal.default_int_handler)  # a second one does not wait
            client.cancel()

        if arguments.instruction:
            display.show_instruction(arguments.instruction)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, cancel)
        result = client.run(
            arguments.instruction,
            conditions=arguments.condition,
            max_steps=arguments.max_steps,
            on_feedback=display.show_feedback,
        )
    options.write_json(arguments.json, {"episodes": [display.show_result(result)]})
    return 0 if result.success else 1
