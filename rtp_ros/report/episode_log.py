"""A deployment's record of its episodes, with a camera frame for each step."""

from __future__ import annotations

import functools
import json
import logging
import math
import os
from collections import deque
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from rtp_ros.loop.records import Feedback, Result, Task
from rtp_ros.report.quota import Quota
from rtp_ros.report.results import FORMAT, Json, result_json, step_json
from rtp_ros.support.paths import timestamp

USUAL_MB = 1000.0
_MOST_UNWRITTEN = 10_000
_RECORDS = f"{'[0-9]' * 8}-{'[0-9]' * 6}-*.jsonl"
"""The names of episode records. One that a user has renamed is never deleted."""
_LIMITED = ".limited"
"""Marks a folder that has had a limit since its first episode."""


def frame_file(record: Path, step: int) -> Path:
    """Returns the path of a step's camera frame, given that of its episode's record."""
    return record.parent / "frames" / f"{record.stem}-{step:05}.jpg"


class EpisodeLog:
    """A file of JSON lines for each episode, written as they happen: task, steps and result."""

    def __init__(self, folder: Path, frames_mb: float, episodes_mb: float | None = None) -> None:
        self._folder = self._path = folder
        self._frames_mb, self._episodes_mb = frames_mb, episodes_mb
        self._unwritten: deque[tuple[Path, bytes]] = deque(maxlen=_MOST_UNWRITTEN)

    def add_task(self, episode_id: str, task: Task, lessons: Sequence[str] = ()) -> None:
        """Starts a new episode's file, with the task and the lessons then in force."""
        self._path = self._folder / f"{timestamp()}-{episode_id}.jsonl"
        self._add({"format": FORMAT, "task": asdict(task), "lessons": lessons})

    def add_step(self, feedback: Feedback, picture: bytes, lessons: Sequence[str]) -> None:
        """Appends a finished step, and saves its camera frame if the quota allows."""
        conditions = [str(condition) for condition in feedback.conditions]
        self._add({"step": step_json(feedback.step), "conditions": conditions, "lessons": lessons})
        if 0 < len(picture) <= 1e6 * self._frames_mb:
            self._add_frame(frame_file(self._path, feedback.step.index), picture)

    def add_result(self, result: Result) -> None:
        """Appends the episode's result."""
        self._add({"result": result_json(result)})

    def _add(self, line: Json) -> None:
        """Appends a line, never in part. If the disk is full, the line waits for the next try."""
        self._unwritten.append((self._path, content := f"{json.dumps(line)}\n".encode()))
        self._folder.mkdir(parents=True, exist_ok=True)
        self._records.make_room(self._path, len(content))
        while self._unwritten:
            path, content = self._unwritten[0]
            with path.open("ab", buffering=0) as file:
                end = file.tell()
                try:
                    while content:
                        content = content[file.write(content) :]
                    os.fsync(file.fileno())
                except OSError:
                    file.truncate(end)
                    raise
            self._unwritten.popleft()

    def _add_frame(self, file: Path, picture: bytes) -> None:
        file.parent.mkdir(exist_ok=True)
        self._frames.make_room(file, len(picture))
        file.write_bytes(picture)

    @functools.cached_property
    def _frames(self) -> Quota:
        return Quota(self._folder / "frames", "*.jpg", self._frames_mb)

    @functools.cached_property
    def _records(self) -> Quota:
        """Returns the quota for episode records.

        Release 0.1 had no limit, so its deployments get none until `records.episodes_mb` is set.
        """
        if not (records := list(self._folder.glob(_RECORDS))):
            (self._folder / _LIMITED).touch()
        megabytes = self._episodes_mb or USUAL_MB
        if not (self._episodes_mb or (self._folder / _LIMITED).exists()):
            if sum(file.lstat().st_size for file in records) > 1e6 * megabytes:
                message = "%s holds over %g MB, and is kept whole. records.episodes_mb limits it."
                logging.getLogger(__name__).warning(message, self._folder, megabytes)
            megabytes = math.inf
        return Quota(self._folder, _RECORDS, megabytes)
