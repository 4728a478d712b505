"""What a deployment has learned: judged steps in SQLite, and each version as a safetensors file."""

from __future__ import annotations

import contextlib
import fcntl
import hashlib
import logging
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import safetensors.numpy

from rtp_ros.learning.step_table import REPLACED_SCHEMA, SOURCES_SCHEMA, Key, StepTable
from rtp_ros.loop.domain import FIRST_DOMAIN
from rtp_ros.loop.records import Experience
from rtp_ros.support.errors import UsageError
from rtp_ros.support.files import write_whole

FORMAT = 1
KEPT_VERSIONS = 20
"""Older weights are deleted, and can no longer be rolled back to."""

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

# Format 1 was released without these tables. The first write adds them.
_ADDED_TABLES = (
    REPLACED_SCHEMA,
    SOURCES_SCHEMA,
    "CREATE TABLE IF NOT EXISTS receipts (robot TEXT PRIMARY KEY, parcel TEXT NOT NULL)",
    "CREATE TABLE IF NOT EXISTS checksums (version INTEGER PRIMARY KEY, sha256 TEXT NOT NULL)",
)


class ModelId(NamedTuple):
    """The base model that a deployment learns with, and the domain that it learns in."""

    name: str
    fingerprint: str
    domain: str = FIRST_DOMAIN


@dataclass(frozen=True)
class Version:
    """One stored set of adapters: its number, why it was made, and when."""

    number: int
    cause: str
    origin: str = ""
    """The prompts and starting adapters that its weights build on; empty if it has no weights."""
    created: str = field(default="", compare=False)


STARTING = Version(0, "the starting adapters")
NO_WEIGHTS = safetensors.numpy.save({})


def check_weights(weights: bytes) -> None:
    """Raises a `ValueError` unless the weights are a safetensors file of finite numbers."""
    try:
        tensors = safetensors.numpy.load(weights)
    except (safetensors.SafetensorError, KeyError) as error:
        raise ValueError(f"the adapters cannot be read ({error})") from error
    if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
        raise ValueError("the adapters hold numbers that are not finite")


class InUse(UsageError):
    """Another process is learning in this folder."""


class Store:
    """A deployment's judged steps and versions of adapters, in its folder.

    One writer at a time. Each change is a transaction, so a crash loses no finished one.
    """

    def __init__(self, folder: Path, model: ModelId | None = None, writing: bool = True) -> None:
        """Opens the store, and with `writing` locks it or raises `InUse`.

        Without a model, the store must exist. Readers may look while a learner runs.
        """
        self.folder, file = folder, folder / "learned.sqlite"
        if model is None and not file.exists():
            raise UsageError(f"nothing has been learned in {folder}")
        with self._reporting_errors(), contextlib.ExitStack() as opened:
            if writing:
                folder.mkdir(parents=True, exist_ok=True)
                lock = opened.enter_context((folder / ".lock").open("w"))
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    raise InUse(f"{folder} is in use by another learner") from None
                for left_by_a_kill in folder.glob("**/.*.partial"):
                    left_by_a_kill.unlink()
            self._db = sqlite3.connect(file, check_same_thread=False)
            opened.callback(self._db.close)
            self.model = self._check_or_create(model)
            self._steps = StepTable(self._db, folder, self.model.domain)
            self.close = opened.pop_all().close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def frozen(self) -> bool:
        """Whether an operator has frozen learning. This lasts across restarts."""
        return bool(self._db.execute("SELECT frozen FROM deployment").fetchone()[0])

    def set_frozen(self, frozen: bool) -> None:
        """Freezes or unfreezes learning, across restarts too."""
        with self._reporting_errors(), self._db:
            self._db.execute("UPDATE deployment SET frozen = ?", (frozen,))

    def versions(self) -> list[Version]:
        """Returns the kept versions, oldest first.

        Version 0, the starting adapters, is always one.
        """
        query = "SELECT number, cause, origin, created FROM versions ORDER BY number"
        with self._reporting_errors():
            return [STARTING, *(Version(*row) for row in self._db.execute(query))]

    def version(self, number: int) -> Version:
        """Returns a version, or raises a `UsageError` that lists those that are kept."""
        kept = {version.number: version for version in self.versions()}
        if number not in kept:
            raise UsageError(f"there is no version {number}; there is {', '.join(map(str, kept))}")
        return kept[number]

    def weights(self, number: int) -> bytes:
        """Returns a version's adapters, if their file is still what was written."""
        if not number:
            return NO_WEIGHTS
        file = self._weights_file(number)
        with self._reporting_errors():
            weights, checksum = file.read_bytes(), self._checksum(number)
        if checksum not in (None, hashlib.sha256(weights).hexdigest()):
            raise UsageError(f"{file} does not match its checksum")
        return weights

    def checked_weights(self, number: int) -> bytes:
        """Like `weights`, but also refuses adapters that no model could load."""
        self.version(number)
        try:
            check_weights(weights := self.weights(number))
        except (UsageError, ValueError) as error:
            raise UsageError(f"version {number} is damaged: {error}") from error
        return weights

    def newest_whole(self) -> tuple[Version, bytes]:
        """Returns the newest version whose adapters are undamaged, and warns of later ones."""
        for version in reversed(self.versions()[1:]):
            try:
                return version, self.checked_weights(version.number)
            except UsageError as error:
                logging.getLogger(__name__).warning("%s. An earlier one stands in for it.", error)
        return STARTING, NO_WEIGHTS

    def add_version(
        self,
        cause: str,
        origin: str,
        weights: bytes,
        forget_from: int | None = None,
        experiences: Sequence[Experience] = (),
    ) -> Version:
        """Stores adapters as the newest version.

        The same transaction can undo what was judged under `forget_from` and later, or add steps.
        """
        before = self.versions()[-1].number
        number, oldest = before + 1, before + 2 - KEPT_VERSIONS
        write_whole(self._weights_file(number), weights)
        with self._transaction():
            insert = "INSERT INTO versions (number, cause, origin) VALUES (?, ?, ?)"
            self._db.execute(insert, (number, cause, origin))
            checksum = hashlib.sha256(weights).hexdigest()
            self._db.execute("REPLACE INTO checksums VALUES (?, ?)", (number, checksum))
            self._db.execute("DELETE FROM versions WHERE number < ?", (oldest,))
            self._db.execute("DELETE FROM checksums WHERE version < ?", (oldest,))
            if forget_from is not None:
                self._steps.roll_back(forget_from)
            self._steps.add(experiences, before)
        with self._reporting_errors():
            for file in self._weights_file(number).parent.glob("*.safetensors"):
                if file.stem.isdecimal() and int(file.stem) < oldest:
                    file.unlink()
        return self.versions()[-1]

    def checkpoint(self, cause: str) -> None:
        """Makes sure that a rollback to the newest version would keep every step stored so far."""
        with self._reporting_errors():
            needed = self._steps.any_judged_under(self.versions()[-1].number)
        if needed:
            version, weights = self.newest_whole()
            self.add_version(cause, version.origin, weights)

    def rollback(self, number: int) -> Version:
        """Makes earlier weights the newest version, and undoes what was judged since."""
        cause, origin = f"rolled back to version {number}", self.version(number).origin
        return self.add_version(cause, origin, self.weights(number), forget_from=number)

    def experiences(self) -> list[Experience]:
        """Returns the judged steps, oldest first. A damaged one is left out, with a warning."""
        with self._reporting_errors():
            return self._steps.read()

    def add_experiences(
        self, experiences: Sequence[Experience], limit: int, precious: Collection[Key] = ()
    ) -> None:
        """Keeps the newest steps up to the limit, and besides them the precious ones."""
        version = self.versions()[-1].number
        with self._transaction():
            self._steps.add(experiences, version)
            self._steps.trim(limit, precious)

    def forget(self, keys: Collection[Key]) -> None:
        """Deletes these steps, with their earlier verdicts. No rollback brings them back."""
        with self._transaction():
            self._steps.delete(keys)

    def sources(self) -> dict[str, str]:
        """Returns, for each episode that is not its own, a robot's namespace or `MERGED`."""
        with self._transaction():
            return self._steps.sources()

    def set_source(self, episodes: Collection[str], source: str) -> None:
        """Notes where episodes come from, just before their steps are added."""
        with self._transaction():
            self._steps.set_source(episodes, source)

    def receipt(self, robot: str) -> str | None:
        """Returns the id of the last parcel of steps that a robot delivered."""
        with self._transaction():
            rows = self._db.execute("SELECT parcel FROM receipts WHERE robot = ?", (robot,))
            return next((str(parcel) for (parcel,) in rows.fetchall()), None)

    def set_receipt(self, robot: str, parcel: str) -> None:
        """Records the last parcel that a robot delivered. No rollback undoes this."""
        with self._transaction():
            self._db.execute("REPLACE INTO receipts VALUES (?, ?)", (robot, parcel))

    def _checksum(self, number: int) -> str | None:
        """Returns None for a version that was stored without one."""
        if not self._db.execute("PRAGMA table_info(checksums)").fetchall():
            return None
        row = self._db.execute("SELECT sha256 FROM checksums WHERE version = ?", (number,))
        return next((str(sha256) for (sha256,) in row.fetchall()), None)

    def _check_or_create(self, model: ModelId | None) -> ModelId:
        (found,) = self._db.execute("PRAGMA user_version").fetchone()
        if found == 0 and model:
            self._db.executescript(_SCHEMA)
        elif found not in (0, FORMAT):
            raise UsageError(f"{self.folder}: this release reads format {FORMAT}, not {found}")
        query = "SELECT base_model, fingerprint FROM deployment"
        row = self._db.execute(query).fetchone() if found else None
        if row is None:
            if model is None:
                raise UsageError(f"nothing has been learned in {self.folder}")
            with self._db:
                self._db.execute("CREATE TABLE IF NOT EXISTS domain (name TEXT NOT NULL)")
                self._db.execute("INSERT INTO domain VALUES (?)", (model.domain,))
                self._db.execute("INSERT INTO deployment VALUES (?, ?, 0)", model[:2])
            return model
        domain = FIRST_DOMAIN  # format 1 was released without the table that names it
        if self._db.execute("PRAGMA table_info(domain)").fetchall():
            (domain,) = self._db.execute("SELECT name FROM domain").fetchone() or (domain,)
        if model and domain != model.domain:
            raise UsageError(
                f"{self.folder} holds what was learned in the {domain} domain, not {model.domain}; "
                "give this one another `deployment` in the config"
            )
        if model and row[1] != model.fingerprint:
            raise UsageError(
                f"{self.folder} holds what was learned with {row[0]}, not {model.name}; "
                "give this model another `deployment` in the config"
            )
        return ModelId(row[0], row[1], domain)

    def _weights_file(self, number: int) -> Path:
        return self.folder / "adapters" / f"{number}.safetensors"

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._reporting_errors(), self._db:
            for table in _ADDED_TABLES:
                self._db.execute(table)
            yield

    @contextlib.contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error, ValueError) as error:
            raise UsageError(f"{self.folder}: cannot use the learned state: {error}") from error
