"""Gives a command the optional library that it needs."""

import fcntl
import importlib
import importlib.util
import sys
from pathlib import Path

from rtp_ros.install.packages import CONSTRAINTS, FINISHED, install_packages, requirements
from rtp_ros.support.errors import UsageError


def ensure_extra(name: str, user: str) -> None:
    """Makes sure that an extra's library, whose module has the extra's name, can be imported.

    In the venv of `./rtp` it is installed on first use. Any other environment is left unchanged,
    and the error gives the pip command. `user` is what needs the extra, such as `--ray`.
    """
    venv = Path(sys.prefix)
    if not ((venv / FINISHED).exists() and CONSTRAINTS.exists()):
        if importlib.util.find_spec(name) is None:
            raise UsageError(f"{user} needs the {name} extra: pip install 'rtp-ros[{name}]'")
        return
    # An interrupted pip can leave the module without all that it imports.
    unfinished = venv / f".installing-{name}"
    if importlib.util.find_spec(name) and not unfinished.exists():
        return
    with (venv / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        print(f"{user} needs the {name} extra, which is installed once.", file=sys.stderr)
        unfinished.touch()
        install_packages(venv, requirements(name))
        unfinished.unlink()
    importlib.invalidate_caches()
