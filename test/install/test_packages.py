"""Installing packages and extras into a small venv, from wheels in a folder."""

import os
import pty
import re
import subprocess
import sysconfig
import venv
import zipfile

import pytest
from commands import run

from rtp_ros.install.packages import CONSTRAINTS, FINISHED, requirements
from rtp_ros.support.paths import SHARE

PINS = dict(re.findall(r"^(\S+)==(\S+)$", CONSTRAINTS.read_text().lower(), re.MULTILINE))
USE_RERUN = """
import sys
from rtp_ros.install.extras import ensure_extra
from rtp_ros.support.errors import UsageError
from rtp_ros.support.terminal import escaped_output
try:
    with escaped_output():
        ensure_extra("rerun", "--rerun")
except UsageError as error:
    sys.exit(str(error))
import rerun
print(rerun.NAME)
"""


@pytest.fixture
def python(tmp_path, monkeypatch):
    """The Python of an empty venv, whose pip knows only the wheels in `tmp_path`."""
    venv.create(tmp_path / "venv", symlinks=True)
    (site,) = tmp_path.glob("venv/lib/python*/site-packages")
    (tmp_path / "borrowed").mkdir()
    (tmp_path / "borrowed" / "pip").symlink_to(f"{sysconfig.get_path('purelib')}/pip")
    (site / "borrowed.pth").write_text(str(tmp_path / "borrowed"))
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    settings = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": tmp_path, "PIP_CONFIG_FILE": os.devnull}
    for name, value in (settings | {"PYTHONPATH": SHARE}).items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "venv" / "bin" / "python"


def offer_rerun(folder):
    name = f"rerun_sdk-{PINS['rerun-sdk']}"
    metadata = f"Metadata-Version: 2.1\nName: rerun-sdk\nVersion: {PINS['rerun-sdk']}\n"
    with zipfile.ZipFile(folder / f"{name}-py3-none-any.whl", "w") as wheel:
        wheel.writestr("rerun.py", "NAME = 'a stand-in'")
        wheel.writestr(f"{name}.dist-info/METADATA", metadata)
        wheel.writestr(f"{name}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{name}.dist-info/RECORD", "")


def test_outside_our_venv_the_command_that_installs_an_extra_is_named(python):
    done = run([python, "-c", USE_RERUN])
    assert done.stderr == "--rerun needs the rerun extra: pip install 'rtp-ros[rerun]'\n"


def test_in_our_venv_an_extra_is_installed_once_even_after_a_failure(python, tmp_path):
    (tmp_path / "venv" / FINISHED).touch()
    failed = run([python, "-c", USE_RERUN])
    assert "pip failed; see" in failed.stderr and "\nERROR: " in failed.stderr

    offer_rerun(tmp_path)
    first, second = (run([python, "-B", "-c", USE_RERUN]) for _ in range(2))
    steps = ["Downloading packages...", "Installing packages...", "Compiling packages..."]
    assert first.stderr.splitlines()[1:] == steps
    assert (first.stdout, second.stdout, second.stderr) == ("a stand-in\n", "a stand-in\n", "")
    assert list(tmp_path.glob("venv/**/rerun.*.pyc"))


def test_on_a_terminal_each_step_is_one_line_with_a_bar(python, tmp_path):
    (tmp_path / "venv" / FINISHED).touch()
    offer_rerun(tmp_path)
    screen, terminal = pty.openpty()
    subprocess.run([python, "-c", USE_RERUN], stderr=terminal, check=True, timeout=300)
    written = os.read(screen, 100_000).decode()
    os.close(screen), os.close(terminal)
    shown = [line.rpartition("\r")[2] for line in written.split("\r\n")[1:-1]]
    steps = [re.fullmatch(r"(\w+) packages +\[#+\] 100% \d+:\d\d", line)[1] for line in shown]
    assert steps == ["Downloading", "Installing", "Compiling"]


@pytest.mark.parametrize("extra", [None, "ray", "rerun", "standalone", "test", "twc"])
def test_every_requirement_is_pinned(extra):
    names = {re.match(r"[\w.-]+", line)[0].lower() for line in requirements(extra)}
    assert names <= {pin.replace("_", "-") for pin in PINS}
