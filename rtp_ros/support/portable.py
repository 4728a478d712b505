"""Pickles jobs for a machine on which this package, and the working folder, lie elsewhere."""

from __future__ import annotations

import hashlib
import io
import os
import pickle
import sys
from pathlib import Path
from typing import Any

from rtp_ros.support.paths import PACKAGE, SHARE

WORKING_FOLDER = "working folder"


class Packer:
    """Writes each path relative to the innermost root that holds it, and notes what it names."""

    def __init__(self) -> None:
        self.paths: dict[Path, str | None] = {}
        """The files and folders that were named, each with its root, if it has one."""
        self._roots = sorted(_roots().items(), key=lambda root: -len(root[1].parts))

    def pack(self, value: object) -> bytes:
        """Returns a pickle for `unpack`."""
        locate = self._locate

        class Pickler(pickle.Pickler):
            def persistent_id(self, value: Any) -> Any:
                return locate(value)

        Pickler(buffer := io.BytesIO()).dump(value)
        return buffer.getvalue()

    def _locate(self, value: object) -> bytes | None:
        # A config holds its paths as absolute strings.
        is_path = isinstance(value, Path) or (isinstance(value, str) and value.startswith("/"))
        if not (is_path and os.path.exists(str(value))):
            return None
        path = Path(os.path.abspath(str(value)))
        name, root = next((x for x in self._roots if path.is_relative_to(x[1])), (None, Path("/")))
        if name or isinstance(value, Path):
            self.paths[path] = name
        if name == WORKING_FOLDER and not os.path.isabs(str(value)):
            return None
        return pickle.dumps((name, path.relative_to(root), isinstance(value, str)))


def unpack(packed: bytes) -> Any:
    """Returns what a `Packer` packed, with each path under this machine's own roots."""
    roots = _roots()

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, located: bytes) -> Path | str:
            name, relative, is_text = pickle.loads(located)
            path = (roots[name] if name else Path("/")) / relative
            return str(path) if is_text else path

    return Unpickler(io.BytesIO(packed)).load()


def fingerprint(path: Path) -> str:
    """Returns a digest of a file, or of a folder's files but for hidden ones and bytecode."""
    digest = hashlib.sha256()
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        parts = file.relative_to(path).parts
        if file.is_file() and not any(x.startswith((".", "__pycache__")) for x in parts):
            with file.open("rb") as content:
                digest.update(hashlib.file_digest(content, "sha256").digest())
    return digest.hexdigest()


def _roots() -> dict[str, Path]:
    """Of two that are the same folder, as in a checkout, the first counts."""
    return {
        WORKING_FOLDER: Path.cwd(),
        "share": SHARE,
        "package": PACKAGE,
        "python": Path(sys.prefix),
    }
