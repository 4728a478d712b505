"""What a deployment has learned: judged steps in SQLite, and each version as a safetensors file."""

from __future__ import annotations

import contextlib
import fcntl
import os
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from rtp_ros.core.errors import UsageError
from rtp_ros.core.records import Experience

FORMAT = 1
KEPT_VERSIONS = 20
"""Older weights are deleted, and can no longer be rolled back to."""

_EXPERIENCE = TypeAdapter(Experience)
_SCHEMA = f"""
BEGIN;
CREATE TABLE deployment (base_model TEXT NOT NULL, fingerprint TEXT NOT NULL,
    frozen INTEGER NOT NULL);
CREATE TABLE versions (number INTEGER PRIMARY KEY, cause TEXT NOT NULL, origin TEXT NOT NULL,
    created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP);
CREATE TABLE experiences (episode TEXT NOT NULL, step INTEGER NOT NULL, version INTEGER NOT NULL,
    went_wrong INTEGER NOT NULL, record TEXT NOT NULL, UNIQUE (episode, step));
PRAGMA user_version = {FORMAT};
COMMIT;
"""


@dataclass(frozen=True)
class Version:
    number: int
    cause: str
    origin: str
    """The prompts and starting adapters that its weights build on."""


class Store:
    """One learner at a time. Each change is a transaction, so a crash loses no finished one."""

    def __init__(self, folder: Path, base_model: str, fingerprint: str) -> None:
        self._folder = folder
        with self._reporting_errors(), contextlib.ExitStack() as opened:
            (folder / "adapters").mkdir(parents=True, exist_ok=True)
            lock = opened.enter_context((folder / ".lock").open("w"))
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise UsageError(f"{folder} is in use by another learner") from None
            self._db = sqlite3.connect(folder / "learned.sqlite", check_same_thread=False)
            opened.callback(self._db.close)
            self._check_or_create(base_model, fingerprint)
            self.close = opened.pop_all().close

    @property
    def frozen(self) -> bool:
        return bool(self._db.execute("SELECT frozen FROM deployment").fetchone()[0])

    def set_frozen(self, frozen: bool) -> None:
        with self._reporting_errors(), self._db:
            self._db.execute("UPDATE deployment SET frozen = ?", (frozen,))

    def versions(self) -> list[Version]:
        """Those whose weights are kept, oldest first."""
        query = "SELECT number, cause, origin FROM versions ORDER BY number DESC LIMIT ?"
        return [Version(*row) for row in self._db.execute(query, (KEPT_VERSIONS,))][::-1]

    def weights(self, number: int) -> bytes:
        with self._reporting_errors():
            return self._weights_file(number).read_bytes()

    def add_version(self, version: Version, weights: bytes, forget_from: int | None = None) -> None:
        """`forget_from` also drops the steps that were judged under that version and later ones."""
        with self._reporting_errors():
            with self._weights_file(version.number).open("wb") as file:
                file.write(weights)
                file.flush()
                os.fsync(file.fileno())
            with self._db:
                self._db.execute(
                    "INSERT INTO versions (number, cause, origin) VALUES (?, ?, ?)",
                    (version.number, version.cause, version.origin),
                )
                self._db.execute("DELETE FROM experiences WHERE version >= ?", (forget_from,))
            self._weights_file(version.number - KEPT_VERSIONS).unlink(missing_ok=True)

    def experiences(self) -> list[Experience]:
        """Oldest first."""
        with self._reporting_errors():
            rows = self._db.execute("SELECT record FROM experiences ORDER BY rowid")
            return [_EXPERIENCE.validate_json(record) for (record,) in rows]

    def add_experiences(self, experiences: Sequence[Experience], version: int, limit: int) -> None:
        """Good and bad steps each keep half of the limit, so that rare failures outlast routine."""
        rows = [
            (
                e.episode_id,
                e.verdict.step,
                version,
                e.verdict.went_wrong,
                _EXPERIENCE.dump_json(e).decode(),
            )
            for e in experiences
        ]
        with self._reporting_errors(), self._db:
            self._db.executemany("INSERT OR REPLACE INTO experiences VALUES (?, ?, ?, ?, ?)", rows)
            self._db.executemany(
                "DELETE FROM experiences WHERE rowid IN (SELECT rowid FROM experiences "
                "WHERE went_wrong = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
                [(went_wrong, limit // 2) for went_wrong in (False, True)],
            )

    def _check_or_create(self, base_model: str, fingerprint: str) -> None:
        (found,) = self._db.execute("PRAGMA user_version").fetchone()
        if found == 0:
            self._db.executescript(_SCHEMA)
        elif found != FORMAT:
            raise UsageError(f"{self._folder}: this release reads format {FORMAT}, not {found}")
        row = self._db.execute("SELECT base_model, fingerprint FROM deployment").fetchone()
        if row is None:
            with self._db:
                self._db.execute(
                    "INSERT INTO deployment VALUES (?, ?, 0)", (base_model, fingerprint)
                )
        elif row[1] != fingerprint:
            raise UsageError(
                f"{self._folder} holds what was learned with {row[0]}, not {base_model}; "
                "give this model another `deployment` in the config"
            )

    def _weights_file(self, number: int) -> Path:
        return self._folder / "adapters" / f"{number}.safetensors"

    @contextlib.contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error, ValueError) as error:
            raise UsageError(f"{self._folder}: cannot use the learned state: {error}") from error
