"""A progress bar for the steps of setting up. `./rtp` shows it before any library is installed."""

import contextlib
import sys
import threading
import time
from collections.abc import Callable, Iterator

_LABEL_WIDTH, _BAR_WIDTH = 32, 24
_REDRAW_S = 0.5


@contextlib.contextmanager
def progress_bar(label: str, share: Callable[[], float]) -> Iterator[None]:
    """Shows a bar while the block runs. `share` estimates how much is done, from 0 to 1.

    Where stderr is no terminal, only the label is printed.
    """
    if not sys.stderr.isatty():
        print(f"{label}...", file=sys.stderr, flush=True)
        yield
        return
    started, ended = time.monotonic(), threading.Event()

    def draw(done: float) -> None:
        bar = ("#" * int(done * _BAR_WIDTH)).ljust(_BAR_WIDTH, "-")
        minutes, seconds = divmod(int(time.monotonic() - started), 60)
        sys.stderr.write(f"\r{label:<{_LABEL_WIDTH}} [{bar}] {done:4.0%} {minutes}:{seconds:02}")
        sys.stderr.flush()

    def redraw() -> None:
        while not ended.wait(_REDRAW_S):
            draw(min(share(), 0.99))

    draw(0)
    (painter := threading.Thread(target=redraw, daemon=True)).start()
    try:
        try:
            yield
        finally:
            ended.set()
            painter.join()
        draw(1)
    finally:
        print(file=sys.stderr)
