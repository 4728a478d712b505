"""A deployment's record of its episodes, with a camera frame for each step."""

from __future__ import annotations

import json
import os
from collections import deque
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from rtp_ros.loop.records import Feedback, Result, Task
from rtp_ros.report.results import FORMAT, Json, result_json, step_json
from rtp_ros.support.paths import timestamp

_MOST_UNWRITTEN = 10_000


def frame_file(record: Path, step: int) -> Path:
    return record.parent / "frames" / f"{record.stem}-{step:05}.jpg"


class EpisodeLog:
    """A file of JSON lines for each episode, written as they happen: task, steps and result."""

    def __init__(self, folder: Path, frames_mb: float) -> None:
        self._folder = self._path = folder
        self._frame_bytes = int(1e6 * frames_mb)
        self._frames: dict[Path, int] | None = None
        self._unwritten: deque[tuple[Path, bytes]] = deque(maxlen=_MOST_UNWRITTEN)

    def add_task(self, episode_id: str, task: Task, lessons: Sequence[str] = ()) -> None:
        self._path = self._folder / f"{timestamp()}-{episode_id}.jsonl"
        self._add({"format": FORMAT, "task": asdict(task), "lessons": lessons})

    def add_step(self, feedback: Feedback, picture: bytes, lessons: Sequence[str]) -> None:
        conditions = [str(condition) for condition in feedback.conditions]
        self._add({"step": step_json(feedback.step), "conditions": conditions, "lessons": lessons})
        if picture and self._frame_bytes:
            self._add_frame(frame_file(self._path, feedback.step.index), picture)

    def add_result(self, result: Result) -> None:
        self._add({"result": result_json(result)})

    def _add(self, line: Json) -> None:
        """Lines that a full disk refuses wait for the next try, and no half line is left."""
        self._unwritten.append((self._path, f"{json.dumps(line)}\n".encode()))
        self._folder.mkdir(parents=True, exist_ok=True)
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
        if self._frames is None:
            self._frames = {old: old.stat().st_size for old in sorted(file.parent.glob("*.jpg"))}
        self._frames[file] = len(picture)
        file.write_bytes(picture)
        excess = sum(self._frames.values()) - self._frame_bytes
        while excess > 0:
            excess -= self._frames.pop(oldest := next(iter(self._frames)))
            oldest.unlink(missing_ok=True)
