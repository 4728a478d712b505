"""Holds back Ctrl-C over steps that must not be parted, such as starting a child and noting it."""

from __future__ import annotations

import contextlib
import signal
from collections.abc import Iterator


@contextlib.contextmanager
def uninterrupted() -> Iterator[None]:
    """Defers SIGINT and SIGTERM until the block ends. It must run in the main thread.

    A signal mask would cover no other thread, and children would inherit it.
    """
    held: list[int] = []
    handlers = {
        number: signal.signal(number, lambda came, _: held.append(came))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if held:
            signal.raise_signal(held[0])
