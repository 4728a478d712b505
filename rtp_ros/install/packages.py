"""Installs pinned packages into the venv of `./rtp`. It needs only the standard library."""

import os
import re
import subprocess
import tomllib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from rtp_ros.install.progress import progress_bar
from rtp_ros.support.errors import UsageError
from rtp_ros.support.paths import SHARE

CONSTRAINTS = SHARE / "constraints.txt"
FINISHED = ".finished"
"""The file that `./rtp` leaves in a venv that it has set up."""
_FETCHED = re.compile(r"Collecting |\s*(Downloading|Using cached|Processing) \S+\.whl\s")
"""pip prints one line of each kind for a package."""
_INSTALLING = "Installing collected packages:"
_PIPES: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
_PIPES |= {"text": True, "errors": "replace"}


def requirements(extra: str | None = None) -> list[str]:
    """Returns the checkout's own dependencies, or those of one of its extras."""
    project = tomllib.loads((SHARE / "pyproject.toml").read_text())["project"]
    return list(project["optional-dependencies"][extra] if extra else project["dependencies"])


def install_packages(venv: Path, wanted: Sequence[str]) -> None:
    """Downloads, installs and compiles, each under a progress bar. pip's output goes to a log."""
    python, log_path = venv / "bin" / "python", venv / "pip.log"
    (site,) = venv.glob("lib/python*/site-packages")

    def installed() -> int:
        return sum(name.endswith(".dist-info") for name in os.listdir(site))

    before, lines = installed(), list[str]()
    unmet_pins = max(1, CONSTRAINTS.read_text().count("==") - before)
    command = [str(python), "-m", "pip", "install", "--no-compile", "-c", str(CONSTRAINTS), *wanted]
    with log_path.open("w", buffering=1) as log, subprocess.Popen(command, **_PIPES) as pip:

        def follow(until: Callable[[str], bool]) -> bool:
            for line in pip.stdout or ():
                log.write(line)
                lines.append(line)
                if until(line):
                    return True
            if pip.wait():
                errors = [line.strip() for line in lines if line.startswith("ERROR")]
                advice = f"pip failed; see {log_path}. Run this command again to resume."
                raise UsageError("\n".join([advice, *errors]))
            return False

        with progress_bar("Downloading packages", lambda: _fetched(lines) / unmet_pins):
            has_more = follow(lambda line: line.startswith(_INSTALLING))
        if has_more:
            count = len(lines[-1].split(","))
            with progress_bar("Installing packages", lambda: (installed() - before) / count):
                follow(lambda _: False)
    _compile(python, site)


def _fetched(lines: Iterable[str]) -> float:
    return sum(bool(_FETCHED.match(line)) for line in lines) / 2


def _compile(python: Path, site: Path) -> None:
    """Writes the bytecode on all cores, where pip would use one."""
    total, done = sum(1 for _ in site.rglob("*.py")), 0
    command = [str(python), "-u", "-m", "compileall", "-j", "0", str(site)]
    # Its status is ignored, as pip does: packages ship templates that are no valid Python.
    with (
        progress_bar("Compiling packages", lambda: done / total),
        subprocess.Popen(command, **_PIPES) as compiler,
    ):
        for line in compiler.stdout or ():
            done += line.startswith("Compiling")
