"""A step's prompts and replies, for a terminal."""

from __future__ import annotations

import textwrap

from rtp_ros.loop.records import Step
from rtp_ros.support.terminal import printable


def transcript_text(step: Step) -> str:
    """Returns each prompt as the model read it, followed by the reply."""
    parts = []
    for exchange in step.transcript:
        parts.append(f"--- step {step.index + 1}, {exchange.role}")
        parts.append(textwrap.indent(exchange.prompt.rstrip("\n"), "  | "))
        parts.append(textwrap.indent(exchange.reply.rstrip("\n"), "  > "))
    return printable("\n".join(parts))
