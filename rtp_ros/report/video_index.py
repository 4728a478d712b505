"""Where a run's video is, and when each step begins in it. Results keep this as `video`."""

from __future__ import annotations

import hashlib
import json
import logging
import os
from pathlib import Path

from pydantic import BaseModel, FiniteFloat

from rtp_ros.report.results import FORMAT, Json
from rtp_ros.support.errors import UsageError
from rtp_ros.support.files import validate, write_whole

_IN_A_DEPLOYMENT = "video.json"


class VideoIndex(BaseModel):
    """A video's path, its checksum, and the time at which each step begins in it.

    The checksum tells this run's video from a later one with the same name.
    """

    file: Path
    sha256: str
    starts_s: dict[str, list[FiniteFloat]]
    """For each episode's id, the time of each of its steps."""

    def as_results(self, results_file: Path | None) -> Json:
        """Returns the key to add to results. Its path is relative, so both files can be moved."""
        folder = results_file.resolve().parent if results_file else Path()
        return {"video": self.model_dump() | {"file": os.path.relpath(self.file, folder)}}

    def keep_in(self, deployment: Path) -> None:
        """Writes the index to `video.json` in a deployment's folder."""
        stored = {"format": FORMAT, "video": self.model_dump(mode="json")}
        write_whole(deployment / _IN_A_DEPLOYMENT, json.dumps(stored).encode())


def checksum(file: Path) -> str:
    """Returns a file's SHA-256."""
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def read_index(source: Path) -> VideoIndex | None:
    """Returns the index of a deployment or a file of results, if its video is still there."""
    file = source / _IN_A_DEPLOYMENT if source.is_dir() else source
    if file.suffix == ".jsonl" or not file.is_file():
        return None
    try:
        if not (stored := dict(json.loads(file.read_bytes())).get("video")):
            return None
        index = validate(VideoIndex, stored, file)
        video = (file.resolve().parent / index.file).resolve()
        if video.is_file() and checksum(video) == index.sha256:
            return index.model_copy(update={"file": video})
        why = f"{video} is gone, or is another run's"
    except (UsageError, OSError, TypeError, ValueError) as error:
        why = str(error)
    logging.getLogger(__name__).warning("%s: the page has no video: %s", file, why)
    return None
