"""The store's judged steps: JSON records with checksums, and the verdicts that they replaced."""

from __future__ import annotations

import functools
import logging
import re
import sqlite3
import zlib
from collections.abc import Collection, Sequence
from pathlib import Path

from pydantic import TypeAdapter

from rtp_ros.loop.domain import domain_named
from rtp_ros.loop.outcomes import Cause
from rtp_ros.loop.records import Experience

Key = tuple[str, int]

REPLACED_SCHEMA = """
CREATE TABLE IF NOT EXISTS replaced (episode TEXT NOT NULL, step INTEGER NOT NULL,
    version INTEGER NOT NULL, went_wrong INTEGER NOT NULL, record TEXT NOT NULL,
    UNIQUE (episode, step, version) ON CONFLICT REPLACE)
"""

SOURCES_SCHEMA = """
CREATE TABLE IF NOT EXISTS sources (episode TEXT PRIMARY KEY, source TEXT NOT NULL)
"""
OWN, MERGED = "", "merged"
"""Where an episode came from, if not from the namespace of a robot that shares the learner."""

_CHECKSUM = re.compile(rb',"crc32":"([^"]*)"}\Z')
_ONE_STEP = "WHERE episode = ? AND step = ?"
_UPSERT = """
INSERT INTO experiences VALUES (?, ?, ?, ?, ?) ON CONFLICT (episode, step) DO UPDATE
SET version = excluded.version, went_wrong = excluded.went_wrong, record = excluded.record
"""
_RESTORE = """
UPDATE experiences SET (version, went_wrong, record) = (
    SELECT version, went_wrong, record FROM replaced
    WHERE episode = experiences.episode AND step = experiences.step ORDER BY version DESC LIMIT 1)
WHERE version >= ? AND (episode, step) IN (SELECT episode, step FROM replaced)
"""
_IS_MERGED = f"episode IN (SELECT episode FROM sources WHERE source = '{MERGED}')"
_KEPT_FIRST = (
    f"WHERE NOT {_IS_MERGED} ORDER BY rowid DESC",
    f"WHERE {_IS_MERGED} ORDER BY went_wrong DESC, rowid DESC",
)


@functools.cache
def _codec(domain: str) -> TypeAdapter[Experience]:
    return TypeAdapter(domain_named(domain).experience)


def _encode(domain: str, experience: Experience) -> bytes:
    """Returns the step as JSON, whose last key is a checksum of all that comes before it."""
    body = _codec(domain).dump_json(experience)[:-1]
    return b'%s,"crc32":"%08x"}' % (body, zlib.crc32(body))


def _decode(domain: str, record: bytes) -> Experience | None:
    """Returns None for a damaged record. Those of release 0.1 have no checksum."""
    stated = _CHECKSUM.search(record)
    if stated and stated[1] != b"%08x" % zlib.crc32(record[: stated.start()]):
        return None
    try:
        return _codec(domain).validate_json(record)
    except ValueError:
        return None


class StepTable:
    """Reads and writes judged steps, within the store's transactions.

    Each row has the version that was in use when it was judged. A verdict that is replaced under
    a later version moves to the table `replaced`, so that a rollback can bring it back.
    """

    def __init__(self, database: sqlite3.Connection, folder: Path, domain: str) -> None:
        self._db, self._folder, self._domain = database, folder, domain
        self._reported: set[Key] = set()
        self._decoded: dict[bytes, Experience] = {}
        """The records of the last read, so that each is decoded once."""

    def read(self) -> list[Experience]:
        """Returns the whole steps, oldest first, and warns once about each damaged one."""
        # As a blob, since a record that is no longer UTF-8 would fail the whole query.
        query = "SELECT episode, step, CAST(record AS BLOB) FROM experiences ORDER BY rowid"
        whole = {}
        for episode, step, record in self._db.execute(query).fetchall():
            if experience := self._decoded.get(record) or _decode(self._domain, record):
                whole[record] = experience
            else:
                remedy = "`rtp learned import` restores it from an export that holds it"
                self._warn((episode, step), f"is damaged, and is set aside; {remedy}")
        self._decoded = whole
        return list(whole.values())

    def any_judged_under(self, version: int) -> bool:
        """Returns whether a rollback to this version would change any step."""
        query = "SELECT 1 FROM experiences WHERE version >= ?"
        return self._db.execute(query, (version,)).fetchone() is not None

    def add(self, experiences: Sequence[Experience], version: int) -> None:
        """Adds steps. A later verdict replaces an earlier, unless only that is an operator's."""
        for experience in experiences:
            if _decode(self._domain, record := _encode(self._domain, experience)) is None:
                self._warn(experience.key, "is not stored, since it could not be read back")
            else:
                self._add(experience, record, version)

    def roll_back(self, version: int) -> None:
        """Returns every step to the verdict that it had when this version was made."""
        self._db.execute("DELETE FROM replaced WHERE version >= ?", (version,))
        self._db.execute(_RESTORE, (version,))
        self._db.execute("DELETE FROM experiences WHERE version >= ?", (version,))
        self._drop_unused_sources()

    def trim(self, limit: int, precious: Collection[Key]) -> None:
        """Deletes all but the newest steps up to the limit, and the precious ones.

        Merged steps have the limit once more, and among them failures are kept first. So a merge
        pushes out none of the deployment's own steps, which a rollback could not bring back.
        """
        for order in _KEPT_FIRST:
            old = f"SELECT episode, step FROM experiences {order} LIMIT -1 OFFSET ?"
            self.delete(set(self._db.execute(old, (limit,))) - set(precious))
        self._drop_unused_sources()

    def delete(self, keys: Collection[Key]) -> None:
        """Deletes steps with their earlier verdicts."""
        for table in ("experiences", "replaced"):
            self._db.executemany(f"DELETE FROM {table} {_ONE_STEP}", keys)

    def sources(self) -> dict[str, str]:
        """Returns the source of each episode that is not the deployment's own."""
        return dict(self._db.execute("SELECT episode, source FROM sources"))

    def set_source(self, episodes: Collection[str], source: str) -> None:
        """Notes where episodes come from, just before their steps are added."""
        rows = [(episode, source) for episode in episodes]
        self._db.executemany("INSERT OR IGNORE INTO sources VALUES (?, ?)", rows)

    def _drop_unused_sources(self) -> None:
        unused = "episode NOT IN (SELECT episode FROM experiences)"
        self._db.execute(f"DELETE FROM sources WHERE {unused}")

    def _add(self, new: Experience, record: bytes, version: int) -> None:
        query = f"SELECT version, CAST(record AS BLOB) FROM experiences {_ONE_STEP}"
        row = self._db.execute(query, new.key).fetchone()
        if row and (old := _decode(self._domain, row[1])):
            causes = old.verdict.cause, new.verdict.cause
            if old == new or causes[0] == Cause.CORRECTED != causes[1]:
                return
            if causes == (Cause.NONE, Cause.NONE):
                version = row[0]  # it is only praised again, which a rollback need not undo
            elif row[0] < version:
                keep = f"INSERT INTO replaced SELECT * FROM experiences {_ONE_STEP}"
                self._db.execute(keep, new.key)
        self._db.execute(_UPSERT, (*new.key, version, new.verdict.went_wrong, record.decode()))

    def _warn(self, key: Key, problem: str) -> None:
        if key not in self._reported:
            self._reported.add(key)
            message = "%s: the step with index %s of episode %.40r %s"
            logging.getLogger(__name__).warning(message, self._folder, key[1], key[0], problem)
