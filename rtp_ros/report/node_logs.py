"""Keeps the logs of a deployment's nodes within a size, while they are being written."""

from __future__ import annotations

import contextlib
import fcntl
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

_RUN = re.compile(r"\d{8}-\d{6}-\d+")


@contextlib.contextmanager
def in_use(run: Path) -> Iterator[None]:
    """Stops other stacks from deleting a run's folder, since a restarted node reads its config."""
    descriptor = os.open(run, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH)
        yield
    finally:
        os.close(descriptor)


def trim_logs(run: Path, megabytes: float) -> None:
    """Trims the logs, so that this run has half of the limit, and the latest earlier runs half."""
    half_bytes, logs = int(1e6 * megabytes / 2), list(run.glob("*.log"))
    for log in logs:
        with contextlib.suppress(OSError):
            _rotate(log, half_bytes // len(logs) // 2)
    others = (one for one in run.parent.glob("*") if one != run and _RUN.fullmatch(one.name))
    for other in sorted(others, reverse=True):
        with contextlib.suppress(OSError):
            half_bytes -= sum(file.stat().st_size for file in other.iterdir())
            if half_bytes < 0:
                _delete_unless_in_use(other)


def _rotate(log: Path, most_bytes: int) -> None:
    """Copies the end of a log and empties the file, which the node keeps open for appending."""
    if log.stat().st_size > most_bytes:
        with log.open("r+b") as file:
            file.seek(-most_bytes, os.SEEK_END)
            end = file.read()
            file.truncate(0)
        log.with_suffix(".log.1").write_bytes(end)


def _delete_unless_in_use(run: Path) -> None:
    descriptor = os.open(run, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        shutil.rmtree(run)
    finally:
        os.close(descriptor)
