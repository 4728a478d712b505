"""Coloured output."""

from __future__ import annotations

import sys
from collections.abc import Iterable

from rich.console import Console, ConsoleOptions, RenderableType
from rich.segment import Segment

from rtp_ros.support.terminal import printable


class EscapingConsole(Console):
    """Its own colours reach the terminal, and control characters in its text do not."""

    def __init__(self) -> None:
        out = getattr(sys.stdout, "unescaped", sys.stdout)
        super().__init__(file=out, highlight=False, soft_wrap=True)

    def render(
        self, renderable: RenderableType, options: ConsoleOptions | None = None
    ) -> Iterable[Segment]:
        """Yields rich's segments, with control characters spelled out."""
        for segment in super().render(renderable, options):
            yield segment._replace(text=printable(segment.text))
