"""Gives single messages from a ROS 2 bag, by topic and time, without reading the rest."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rosbags.rosbag2 import Reader
from rosbags.typesys import Stores, get_typestore

from rtp_ros.support.errors import UsageError

_STORAGE = (".mcap", ".db3")
_METADATA = "metadata.yaml"
_STEP_BACK_NS = 100_000_000
_ZSTD = b"\x28\xb5\x2f\xfd"


class BagReader:
    """An open bag. Times are those at which the recorder got each message, in nanoseconds."""

    def __init__(self, path: Path, reader: Reader) -> None:
        self.path, self._reader = path, reader
        self.start_ns, self.end_ns = reader.start_time, reader.end_time
        self.types = {one.topic: one.msgtype for one in reader.connections if one.msgcount}
        """The type of each topic that has messages."""
        # The camera's types are the same in every distribution, and older bags do not define them.
        self._typestore = get_typestore(Stores.ROS2_JAZZY)

    def messages(self, topic: str, start_ns: int | None = None) -> Iterator[tuple[int, Any]]:
        """Yields each message with its time."""
        connections = [one for one in self._reader.connections if one.topic == topic]
        with _reading(self.path):
            for connection, time_ns, data in self._reader.messages(connections, start_ns):
                if bytes(data[: len(_ZSTD)]) == _ZSTD:
                    raise UsageError(f"{self.path} has compressed messages: name its folder")
                yield time_ns, self._typestore.deserialize_cdr(data, connection.msgtype)

    def first(self, topic: str, start_ns: int | None = None) -> tuple[int, Any]:
        """Returns the first message from that time on, or else one from shortly before it."""
        start_ns, back_ns = start_ns or self.start_ns, _STEP_BACK_NS
        while not (found := next(self.messages(topic, start_ns), None)):
            if start_ns <= self.start_ns:
                raise UsageError(f"{self.path} lists {topic}, but has no message on it")
            start_ns, back_ns = max(self.start_ns, start_ns - back_ns), 2 * back_ns
        return found


@contextlib.contextmanager
def open_bag(path: Path) -> Iterator[BagReader]:
    """Opens a bag's folder, or any one of its files."""
    with _reading(path):
        reader = Reader(_storage(path))
        reader.open()
    with contextlib.closing(reader):
        yield BagReader(path, reader)


def _storage(path: Path) -> Path:
    if not path.exists():
        raise UsageError(f"{path}: there is no such file or folder")
    if path.is_dir():
        if (path / _METADATA).exists():
            return path
        # A recorder that was killed has written no metadata.
        if files := sorted(file for file in path.iterdir() if file.suffix in _STORAGE):
            return files[0]
        raise UsageError(f"{path} is no bag: it has no {_METADATA}, .mcap or .db3 file")
    if path.suffix in _STORAGE:
        return path
    if path.name == _METADATA or path.suffix == ".zstd":
        if not (path.parent / _METADATA).exists():
            raise UsageError(f"{path} has no {_METADATA} beside it: unpack it with `zstd -d`")
        return path.parent
    if path.suffix == ".bag":
        how = f"./rtp exec rosbags-convert --src {path} --dst FOLDER"
        raise UsageError(f"{path} is a ROS 1 bag. Convert it first: {how}")
    forms = "a bag's folder, an .mcap or .db3 file, or a colour image and then a depth image"
    raise UsageError(f"{path} is no bag. Give {forms}.")


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    """Turns the errors of SQLite, zstd and the parsers into a `UsageError` that names the bag."""
    try:
        yield
    except UsageError:
        raise
    except Exception as error:
        remedy = "If the recording was cut short, try `mcap recover` or `ros2 bag reindex`."
        why = str(error).rstrip(".") or type(error).__name__
        raise UsageError(f"{path} cannot be read as a ROS 2 bag: {why}. {remedy}") from error
