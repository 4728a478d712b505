"""Finds the files that a description names, with or without a ROS installation."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from rtp_ros.support.errors import UsageError
from rtp_ros.support.paths import SHARE

PACKAGE = "package://"
_LEVELS_UP = 6


class Packages:
    """The packages of the given folders, of a sourced ROS, and beside one file, in that order."""

    def __init__(self, folders: Sequence[str] = (), file: Path | None = None) -> None:
        self._folders = list(map(Path, folders))
        self._above = list(file.absolute().parents)[:_LEVELS_UP] if file else []
        self._own = next((own for own in self._above if (own / "package.xml").is_file()), None)
        self._found: dict[str, Path | None] = {"rtp_ros": SHARE}

    def resolve(self, address: str) -> Path:
        """Returns the path for a `package://` or `file://` address, or for a plain name."""
        address = address.strip().removeprefix("file://")
        if not address.startswith(PACKAGE):
            path = Path(*self._above[:1], address)
            return path if os.path.exists(path) or not self._above else self._moved(address) or path
        name, _, rest = address.removeprefix(PACKAGE).partition("/")
        if folder := self._package(name):
            return folder / rest.lstrip("/")
        # A file that is in a package does not get this fallback, since a nearby file of the same
        # name would belong to another part.
        if not self._own and (found := self._by_its_end(rest)):
            return found
        raise UsageError(
            f"{address} needs the package {name}; source its workspace, or add the folder that "
            "holds it to arm.package_path (for `rtp arm`, --package-path)"
        )

    def _moved(self, path: str) -> Path | None:
        """Finds a file by the path that it had on the machine where a xacro was expanded."""
        installed = re.fullmatch(r".*/share/([^/]+)/(.+)", path)
        if installed and (folder := self._package(installed[1])):
            return folder / installed[2]
        return self._by_its_end(path)

    def _package(self, name: str) -> Path | None:
        if name not in self._found:
            self._found[name] = next(self._candidates(name), None)
        return self._found[name]

    def _candidates(self, name: str) -> Iterator[Path]:
        for folder in self._folders:
            yield from _packages_under(folder, name)
        shares = (prefix / "share" / name for prefix in _listed("AMENT_PREFIX_PATH"))
        yield from filter(Path.is_dir, shares)
        # A package's neighbours are in its repository, or in the workspace that holds that.
        around = [self._own, *self._own.parents][:3] if self._own else []
        for folder in (*_listed("ROS_PACKAGE_PATH"), *around):
            yield from _packages_under(folder, name)
        named = (own for folder in self._above for own in (folder, folder / name))
        yield from (own for own in named if own.name == name and own.is_dir())

    def _by_its_end(self, written: str) -> Path | None:
        """Returns the file nearby that shares the most of a path's end, and at least a folder."""
        parts = Path(written.lstrip("/")).parts
        ends = (Path(*parts[first:]) for first in range(max(len(parts) - 1, 1)))
        paths = (folder / end for end in ends for folder in (*self._folders, *self._above))
        return next(filter(os.path.isfile, paths), None)


def _listed(variable: str) -> list[Path]:
    return [Path(entry) for entry in os.environ.get(variable, "").split(os.pathsep) if entry]


def _packages_under(folder: Path, name: str) -> Iterator[Path]:
    """Yields a package's folders. Manifests are read, since a clone has its repository's name."""
    declared = re.compile(rb"<name>\s*%s\s*</name>" % re.escape(name.encode()))
    for depth in range(3):
        for manifest in sorted(folder.glob("*/" * depth + "package.xml")):
            if os.access(manifest, os.R_OK) and declared.search(manifest.read_bytes()):
                yield manifest.parent
    yield from (own for own in (folder, folder / name) if own.name == name and own.is_dir())
