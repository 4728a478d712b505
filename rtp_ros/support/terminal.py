"""Keeps control characters in files, names and replies from acting on the user's terminal."""

from __future__ import annotations

import contextlib
import re
import sys
from collections.abc import Iterator
from typing import Any, TextIO, cast

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
"""All but tab and newline, with the marks that reorder a line, and bytes that were no text."""
_REDRAW = re.compile(r"\r|(\x1b\[A)+\Z|")
"""How a progress bar's writes begin: with a return, or as nothing but moves of the cursor."""


def printable(text: object) -> str:
    """Returns the text with each control character spelled out, as in `\\x1b`."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(text))


class EscapingStream:
    """A text stream that spells out the control characters that are written to it."""

    def __init__(self, stream: TextIO, has_progress_bars: bool = False) -> None:
        self.unescaped, self._has_progress_bars = stream, has_progress_bars

    def __getattr__(self, name: str) -> Any:
        return getattr(self.unescaped, name)

    def write(self, text: str) -> int:
        """Writes the text, and returns its length as it was given."""
        redraw = _REDRAW.match(text) if self._has_progress_bars else None
        start = redraw.end() if redraw else 0
        self.unescaped.write(text[:start] + printable(text[start:]))
        return len(text)


@contextlib.contextmanager
def escaped_output() -> Iterator[None]:
    """Spells out control characters in all that is printed or logged, by us or by a library."""
    streams = EscapingStream(sys.stdout), EscapingStream(sys.stderr, has_progress_bars=True)
    out, errors = (cast(TextIO, stream) for stream in streams)
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(errors):
        yield
