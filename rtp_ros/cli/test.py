"""Lint, check imports and types, and run the tests. Further arguments go to pytest."""

import argparse
import compileall
import subprocess
import sys

from rtp_ros.install.extras import ensure_extra
from rtp_ros.install.interfaces import ros_environment
from rtp_ros.install.system import ensure_rendering
from rtp_ros.llm.download import ensure_model
from rtp_ros.llm.settings import READER_MODEL, Model
from rtp_ros.ros.stack import simulation_environment
from rtp_ros.support.errors import UsageError
from rtp_ros.support.paths import PACKAGE, SHARE

_TWO_WORKERS = ["-n", "2", "--dist", "loadgroup", "--no-loadscope-reorder"]
"""The tests' conftest.py makes the groups and puts them in order."""
_LINT_IMPORTS = ["-c", "from importlinter.cli import lint_imports_command as run; run()"]
"""import-linter cannot be run with -m, and its script need not be on the path."""
_NEED_THE_TERMINAL = {"-s", "--capture=no", "--pdb", "--trace"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the arguments of `rtp test`."""
    parser.add_argument("--all", action="store_true", help="also the long tests, as CI does")
    parser.add_argument("pytest", nargs="*", help="after --, as in: rtp test -- -k monitor")


def run(arguments: argparse.Namespace) -> int:
    """Runs the linters, mypy and pytest in turn, and returns the status of the first that fails."""
    if not (SHARE / "test").is_dir():
        raise UsageError("the tests are not installed; run ./rtp test in a checkout")
    if arguments.all:
        ensure_extra("ray", "--all")
        ensure_extra("rerun", "--all")
    ensure_rendering()
    for name in (Model().name, READER_MODEL):
        ensure_model(name)
    environment = ros_environment() | simulation_environment()
    # The tests start hundreds of processes. Where Python is told to write no bytecode, each of
    # them would compile the package anew.
    compileall.compile_dir(PACKAGE, quiet=2)
    workers = [] if _NEED_THE_TERMINAL & set(arguments.pytest) else _TWO_WORKERS
    tier = ["--all"] if arguments.all else []
    checks = (
        ["ruff", "check"],
        ["ruff", "format", "--check"],
        ["lint-imports", "--no-logo"],
        ["mypy"],
        ["pytest", *workers, *tier, *arguments.pytest],
    )
    for check in checks:
        print(f"$ {' '.join(check)}", flush=True)
        program = _LINT_IMPORTS if check[0] == "lint-imports" else ["-m", check[0]]
        done = subprocess.run([sys.executable, *program, *check[1:]], cwd=SHARE, env=environment)
        if done.returncode:
            return done.returncode
    return 0
