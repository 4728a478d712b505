"""Send a goal to a running stack, and show each step. Ctrl-C cancels it."""

import argparse
import os
import queue
import signal
import sys
import threading
from typing import Any

from rtp_ros.cli import options, services
from rtp_ros.support.errors import ErrorCode, UsageError, is_question

_ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the arguments of `rtp send`."""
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
    parser.add_argument("--dry-run", action="store_true", help="plan and show, but do not move")
    parser.add_argument(
        "--show-prompts", action="store_true", help="print each step's exact prompts and replies"
    )
    options.add_json(parser)
    options.add_namespace(parser)


def run(arguments: argparse.Namespace) -> int:
    """Runs the goal, and returns 0 if it succeeded or was a completed dry run, else 1.

    At a terminal, Enter confirms a motion, and a question from the reader can be answered.
    """
    if not 0 <= arguments.max_steps < 2**16:
        raise UsageError(f"--max-steps must be from 0 to 65535, not {arguments.max_steps}")
    with services.connected(arguments.namespace, arguments.wait) as client:
        from rtp_ros.cli.display import Display

        display = Display(news=client._lessons.news)

        def cancel(number: int, _: object) -> None:
            # A second signal exits without waiting.
            signal.signal(number, signal.default_int_handler)
            client.cancel()

        shown: list[Any] = []

        def on_proposal(proposal: Any) -> None:
            display.show_proposal(proposal.id, proposal.action, sys.stdin.isatty())
            shown[:] = [proposal]

        typed = queue.SimpleQueue[str | None]()

        def listen() -> None:
            """Takes each typed line as a confirmation if a motion is shown, else as an answer."""
            while line := os.read(sys.stdin.fileno(), 4096):
                if not shown:
                    typed.put(line.decode(errors="replace").strip())
                elif not client.confirm(shown.pop()):
                    display.show_expiry()
            typed.put(None)

        if can_ask := sys.stdin.isatty() and os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp():
            threading.Thread(target=listen, daemon=True).start()
        instruction, episodes = arguments.instruction, []
        while True:
            if instruction:
                display.show_instruction(instruction)
            for number in _ENDING_SIGNALS:
                signal.signal(number, cancel)
            result = client.run(
                instruction,
                conditions=arguments.condition,
                max_steps=arguments.max_steps,
                dry_run=arguments.dry_run,
                on_feedback=display.show_feedback,
                on_proposal=on_proposal,
                transcripts=arguments.show_prompts,
            )
            episodes.append(display.show_result(result))
            is_heard = can_ask and sys.stdout.isatty()
            is_asked = is_heard and is_question(result.error_code, result.error_msg)
            if not (instruction := _answer(typed) if is_asked else ""):
                break
            display = Display(news=client._lessons.news)
    options.write_json(arguments.json, {"episodes": episodes})
    return (
        0 if result.success or (arguments.dry_run and result.error_code == ErrorCode.DRY_RUN) else 1
    )


def _answer(typed: queue.SimpleQueue[str | None]) -> str:
    """Returns the next line that is typed. An empty one gives up."""
    for number in _ENDING_SIGNALS:
        signal.signal(number, signal.default_int_handler)
    while not typed.empty():
        if typed.get() is None:  # the input has ended
            return ""
    print("Your answer, or Enter to give up: ", end="", flush=True)
    try:
        return typed.get() or ""
    except KeyboardInterrupt:
        return ""
