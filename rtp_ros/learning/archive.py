"""Moves what was learned between deployments, as one zip file of JSON and safetensors."""

from __future__ import annotations

import io
import json
import types
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from rtp_ros.learning.store import ModelId, Store, Version, check_weights
from rtp_ros.loop.domain import FIRST_DOMAIN, domain_named
from rtp_ros.loop.records import Experience
from rtp_ros.support.errors import UsageError
from rtp_ros.support.files import FORMAT, Format, validate, write_whole
from rtp_ros.support.schema import Section

_MANIFEST, _WEIGHTS, _STEPS = "manifest.json", "adapters.safetensors", "steps.json"
_MOST_BYTES = 2_000_000_000
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError)


class Manifest(Section):
    """An export's `manifest.json`: the model and domain that it is for, and operators' lessons."""

    format: Format
    base_model: str
    fingerprint: str
    origin: str
    own_lessons: tuple[Any, ...]
    """The operator's. The learner's are drawn again from the steps."""
    domain: str = FIRST_DOMAIN


@dataclass(frozen=True)
class Archive:
    """An export that has been read and checked: its manifest, weights and judged steps."""

    name: str
    manifest: Manifest
    weights: bytes
    experiences: list[Experience]

    @property
    def model(self) -> ModelId:
        """The base model and the domain that the export was learned with."""
        return ModelId(self.manifest.base_model, self.manifest.fingerprint, self.manifest.domain)

    def import_into(self, store: Store) -> Version:
        """Adds it as a new version. A rollback to the version before that undoes it."""
        domain_named(self.manifest.domain).import_lessons(store.folder, self.manifest.own_lessons)
        store.checkpoint(f"before importing {self.name}")
        cause, origin = f"imported from {self.name}", self.manifest.origin
        return store.add_version(cause, origin, self.weights, experiences=self.experiences)


def export(store: Store, path: Path) -> Version:
    """Writes an archive that is known to import, and returns the version whose adapters it has."""
    _check_target(path)
    version, weights = store.newest_whole()
    domain = domain_named(store.model.domain)
    manifest = Manifest(
        format=FORMAT,
        base_model=store.model.name,
        fingerprint=store.model.fingerprint,
        origin=version.origin,
        own_lessons=domain.export_lessons(store.folder),
        domain=domain.name,
    )
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(_MANIFEST, manifest.model_dump_json(indent=1, exclude_defaults=True))
        archive.writestr(_WEIGHTS, weights)
        archive.writestr(_STEPS, _steps(domain.name).dump_json(store.experiences()))
    _unpack(content, path)  # before an earlier export is replaced
    write_whole(path, content.getvalue())
    return version


def _check_target(path: Path) -> None:
    """Refuses a path where an export would destroy something other than an earlier export."""
    try:
        if path.exists() and not path.is_file():
            problem = "it is a folder" if path.is_dir() else "it is no plain file"
        elif path.suffix.lower() == ".zip":
            return
        elif any((folder / "learned.sqlite").exists() for folder in path.resolve().parents[:2]):
            problem = "a deployment keeps its own files there"
        elif path.exists() and path.stat().st_size and not zipfile.is_zipfile(path):
            problem = "that would replace a file which is no export"
        else:
            return
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    raise UsageError(f"cannot export to {path}: {problem}; name a file such as backup.zip")


def read_archive(path: Path) -> Archive:
    """Reads an export and checks all of it, so that a bad one changes nothing."""
    return _unpack(path, path)


def _unpack(source: Path | io.BytesIO, path: Path) -> Archive:
    try:
        with zipfile.ZipFile(source) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                raise ValueError(f"it unpacks to more than {_MOST_BYTES} bytes")
            manifest = validate(Manifest, json.loads(archive.read(_MANIFEST)), path)
            weights = archive.read(_WEIGHTS)
            experiences = _steps(manifest.domain).validate_json(archive.read(_STEPS))
        check_weights(weights)
        domain_named(manifest.domain).check_export(experiences, manifest.own_lessons)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    except _DAMAGE as error:
        cause = str(error).partition("\n")[0] or "a part of it is missing"
        raise UsageError(f"{path}: this is no whole export of `rtp learned`: {cause}") from error
    return Archive(path.name, manifest, weights, experiences)


def _steps(domain: str) -> TypeAdapter[list[Experience]]:
    steps: Any = types.GenericAlias(list, domain_named(domain).experience)
    return TypeAdapter(steps)
