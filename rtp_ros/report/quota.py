"""Keeps a growing set of files within a size."""

from __future__ import annotations

import contextlib
from pathlib import Path


class Quota:
    """The files of one pattern in a folder, whose names sort by age. The oldest go first."""

    def __init__(self, folder: Path, pattern: str, megabytes: float) -> None:
        self._most_bytes = 1e6 * megabytes
        self._sizes: dict[Path, int] = {}
        for file in sorted(folder.glob(pattern)):
            with contextlib.suppress(OSError):
                self._sizes[file] = file.stat().st_size
        self._total = sum(self._sizes.values())

    def make_room(self, file: Path, more_bytes: int) -> None:
        """Deletes other files until this one has room to grow, or no other is left."""
        own = self._sizes.pop(file, 0) + more_bytes
        self._sizes[file], self._total = own, self._total + more_bytes
        while self._total > self._most_bytes and len(self._sizes) > 1:
            self._total -= self._sizes.pop(oldest := next(iter(self._sizes)))
            oldest.unlink(missing_ok=True)
