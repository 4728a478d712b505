"""The stop latch: an empty file, which outlasts the process and needs no room on the disk."""

from __future__ import annotations

from pathlib import Path

from rtp_ros.support.errors import UsageError


class StopLatch:
    """Whether an operator has stopped the arm. It stays so across restarts, until cleared."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / "stopped"
        self.is_set = self._file.exists()

    def set(self) -> None:
        """Sets the latch, or raises a `UsageError` if that cannot be stored as well.

        The file is not synced: waiting for the disk would hold up the cancel that is on its way.
        """
        self.is_set = True
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._file.touch()
        except OSError as error:
            why = f"{self._file}: {error.strerror}"
            raise UsageError(
                f"the arm is stopped, but a restart would forget it ({why})"
            ) from error

    def clear(self) -> None:
        """Releases the latch, or raises a `UsageError` if its file cannot be removed."""
        try:
            self._file.unlink(missing_ok=True)
        except OSError as error:
            raise UsageError(f"{self._file}: {error.strerror}") from error
        self.is_set = False
