"""Checks for the system packages that pip cannot install."""

import ctypes.util
import glob
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from rtp_ros.support.errors import UsageError


def ensure_compilers() -> None:
    """Makes sure of cmake, make, g++ and Python's headers, which build the ROS interfaces."""
    headers = Path(sysconfig.get_path("include"), "Python.h")
    missing = [tool for tool in ("cmake", "make", "g++") if shutil.which(tool) is None]
    _install(missing + ([] if headers.exists() else ["python3-dev"]), "build the ROS interfaces")


def ensure_rendering() -> None:
    """Makes sure of the EGL libraries, unless `MUJOCO_GL` asks for another renderer."""
    if os.environ.get("MUJOCO_GL", "egl") != "egl":
        return
    vendors = glob.glob("/usr/share/glvnd/egl_vendor.d/*.json")
    if ctypes.util.find_library("EGL") is None or not vendors:
        _install(["libegl1", "libegl-mesa0", "libgl1-mesa-dri"], "render the simulated camera")


def ensure_display() -> None:
    """Raises a `UsageError` if there is no display for MuJoCo's window."""
    if not (os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")):
        raise UsageError("MuJoCo's window needs a display, and DISPLAY is not set")


def _install(packages: list[str], purpose: str) -> None:
    """Installs packages if run as root. Other users are given the command to run with sudo."""
    if not packages:
        return
    command = ["apt-get", "install", "-y", *packages]
    if os.geteuid() == 0 and shutil.which("apt-get"):
        print(f"Installing {', '.join(packages)}, to {purpose}", file=sys.stderr)
        subprocess.run(["apt-get", "update", "-qq"], stdout=sys.stderr, check=False)
        if subprocess.run(command, stdout=sys.stderr, check=False).returncode == 0:
            return
    raise UsageError(f"packages are missing that {purpose}. Run: sudo {' '.join(command)}")
