"""How large a user's model files may be, and the error for one that cannot be used."""

from __future__ import annotations

from pathlib import Path

MOST_BYTES = 64_000_000
MOST_FACES = 500_000
MOST_GEOMS = 500


class ModelError(ValueError):
    """A model or a scene that cannot be used. The message names the cause, but not the file."""


def check_file(path: Path, what: str = "the file") -> None:
    """Refuses a file that is missing, empty or too large, without reading it."""
    try:
        if not path.is_file():
            raise ModelError(f"{what} {'is not a file' if path.exists() else 'does not exist'}")
        size = path.stat().st_size
    except OSError as error:
        raise ModelError(f"{what} cannot be read: {error.strerror}") from error
    if not size:
        raise ModelError(f"{what} is empty")
    if size > MOST_BYTES:
        raise ModelError(f"{what} has {size:,} bytes, and the limit is {MOST_BYTES:,}")


def check_counts(faces: int, geoms: int) -> None:
    """Refuses a model that would take too long to draw."""
    if faces > MOST_FACES:
        raise ModelError(f"it has {faces:,} faces, and the limit is {MOST_FACES:,}; decimate it")
    if geoms > MOST_GEOMS:
        raise ModelError(f"it has {geoms:,} parts, and the limit is {MOST_GEOMS}; join some")
