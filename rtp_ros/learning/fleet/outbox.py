"""Keeps a robot's judged steps on disk until its learner has them."""

from __future__ import annotations

import contextlib
import fcntl
import logging
import sqlite3
import threading
import uuid
from collections import deque
from collections.abc import Callable
from pathlib import Path

from rtp_ros.learning.fleet.messages import Parcel
from rtp_ros.support.errors import UsageError

NAME, FORMAT = "outbox.sqlite", 1

_SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
BEGIN;
CREATE TABLE parcels (number INTEGER PRIMARY KEY AUTOINCREMENT, parcel TEXT NOT NULL);
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_NEXT = "SELECT number, CAST(parcel AS BLOB) FROM parcels WHERE number > ? ORDER BY number LIMIT 1"
_COUNT = "SELECT count(*) FROM parcels"

_log = logging.getLogger(__name__)


class Outbox:
    """A queue that outlasts a kill. Any thread may add to it, and one takes from it."""

    def __init__(self, folder: Path, check: Callable[[str], object]) -> None:
        """Opens and locks the folder's outbox, or raises a `UsageError`.

        `check` raises a `ValueError` for steps that no learner could read.
        """
        self._file, self._check, self._lock = folder / NAME, check, threading.Lock()
        self._unwritten: deque[Parcel] = deque()
        self._passed = 0
        """The rows up to this number were delivered or set aside."""
        try:
            with contextlib.ExitStack() as opened:
                folder.mkdir(parents=True, exist_ok=True)
                lock = opened.enter_context((folder / ".outbox.lock").open("w"))
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                self._db = sqlite3.connect(self._file, check_same_thread=False)
                opened.callback(self._db.close)
                (found,) = self._db.execute("PRAGMA user_version").fetchone()
                if not found:
                    self._db.executescript(_SCHEMA)
                elif found != FORMAT:
                    why = f"this release reads format {FORMAT}, not {found}"
                    raise UsageError(f"{self._file}: {why}")
                self._written: int = self._db.execute(_COUNT).fetchone()[0]
                self.close = opened.pop_all().close
        except BlockingIOError:
            remedy = "give each robot its own `deployment` in the config"
            raise UsageError(f"{folder} is in use by another stack; {remedy}") from None
        except (OSError, sqlite3.Error) as error:
            raise _unusable(self._file, error) from error

    def __len__(self) -> int:
        with self._lock:
            return self._written + len(self._unwritten)

    def put(self, steps: str, new_episode: bool = False) -> None:
        """Adds a parcel. One that a full disk refuses waits in memory until there is room."""
        with self._lock:
            parcel = Parcel(id=uuid.uuid4().hex, steps=steps, new_episode=new_episode)
            self._unwritten.append(parcel)
            rows = [(waiting.model_dump_json(),) for waiting in self._unwritten]
            try:
                with self._db:
                    self._db.executemany("INSERT INTO parcels (parcel) VALUES (?)", rows)
            except sqlite3.Error as error:
                _log.warning("%s: %s. The step waits in memory.", self._file, error)
            else:
                self._written += len(rows)
                self._unwritten.clear()

    def first(self) -> Parcel | None:
        """Returns the oldest parcel. A damaged one stays in the file, but holds up no other."""
        with self._lock:
            while row := self._next_row():
                try:
                    self._check((parcel := Parcel.model_validate_json(row[1])).steps)
                    return parcel
                except ValueError:
                    _log.warning("%s: row %d cannot be read, and is set aside", self._file, row[0])
                    self._passed, self._written = row[0], self._written - 1
            return self._unwritten[0] if self._unwritten else None

    def remove_first(self) -> None:
        """Removes the parcel that `first` returned."""
        with self._lock:
            if not (row := self._next_row()):
                self._unwritten.popleft()
                return
            self._passed, self._written = row[0], self._written - 1
            try:
                with self._db:
                    self._db.execute("DELETE FROM parcels WHERE number = ?", row[:1])
            except sqlite3.Error as error:
                _log.warning("%s: %s. A restart will send the step again.", self._file, error)

    def _next_row(self) -> tuple[int, bytes] | None:
        try:
            return self._db.execute(_NEXT, (self._passed,)).fetchone()
        except sqlite3.Error as error:
            raise _unusable(self._file, error) from error


def waiting_in(folder: Path) -> int:
    """Returns how many steps wait in a deployment, whether or not its stack runs."""
    if not (file := folder / NAME).exists():
        return 0
    try:
        with contextlib.closing(sqlite3.connect(file)) as database:
            return int(database.execute(_COUNT).fetchone()[0])
    except sqlite3.Error as error:
        raise _unusable(file, error) from error


def _unusable(file: Path, error: Exception) -> UsageError:
    remedy = "if it is damaged, move it away to go on without the steps in it"
    return UsageError(f"{file}: cannot use the outbox: {error}; {remedy}")
