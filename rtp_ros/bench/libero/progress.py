"""Keeps a deployment's episodes and what it has learned, so that a run resumes at any episode."""

from __future__ import annotations

import contextlib
import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from rtp_ros.report.results import Json
from rtp_ros.support.files import write_whole


class Progress:
    """A deployment's finished episodes, on disk. One that is cut short leaves no trace."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._file = folder, folder / "episodes.json"
        self.episodes: list[Json] = (
            json.loads(self._file.read_text()) if self._file.exists() else []
        )

    @contextlib.contextmanager
    def next_episode(self) -> Iterator[tuple[Path, Json]]:
        """Yields the learner's folder and a record to fill. Both are kept if nothing is raised."""
        before, after = (self._folder / f"after-{len(self.episodes) + n}" for n in (0, 1))
        before.mkdir(parents=True, exist_ok=True)
        shutil.rmtree(after, ignore_errors=True)
        shutil.copytree(before, after, symlinks=True)
        record: Json = {}
        yield after, record
        self.episodes.append(record)
        write_whole(self._file, json.dumps(self.episodes).encode())
        shutil.rmtree(before)
