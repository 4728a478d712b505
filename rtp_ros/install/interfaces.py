"""Builds our ROS interfaces with rosidl, for a checkout or a wheel, and caches the result."""

import fcntl
import hashlib
import importlib.util
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rtp_ros.install.distribution import check_distribution
from rtp_ros.install.progress import progress_bar
from rtp_ros.install.system import ensure_compilers
from rtp_ros.support.errors import UsageError
from rtp_ros.support.paths import SHARE, cache_folder

_DEFINITIONS = (
    "CMakeLists.txt",
    "package.xml",
    "msg/*.msg",
    "srv/*.srv",
    "action/*.action",
    "launch/*.py",
)
_DECLARED = ("tf2_msgs", "control_msgs", "nav2_msgs", "vision_msgs")
_PYTHON_FOLDER = "lib/python{}.{}/site-packages".format(*sys.version_info)
_UNITY_BUILD = """
function(join_sources)
  get_directory_property(targets BUILDSYSTEM_TARGETS)
  list(FILTER targets INCLUDE REGEX "^${PROJECT_NAME}__rosidl_typesupport_[a-z_]+$")
  # Here, a type's template specialization would follow its use by another type.
  list(FILTER targets EXCLUDE REGEX introspection_cpp)
  set_target_properties(${targets} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_precompile_headers(${PROJECT_NAME}__rosidl_typesupport_introspection_cpp
    PRIVATE <algorithm> <array> <memory> <stdexcept> <string> <vector>)
endfunction()
cmake_language(DEFER CALL join_sources)
"""
"""Compiles each type support library as one file, since parsing headers takes most of the time."""


def stack_interfaces(drives: bool, has_skills: bool) -> list[str]:
    """Returns the packages that a stack needs beside ours. A declared skill may name any."""
    return [name for name in _DECLARED if name != "nav2_msgs" or drives or has_skills]


def ros_environment(needed: Collection[str] = _DECLARED) -> dict[str, str]:
    """Returns this process's environment, with ROS, our interfaces and the `needed` ones in it."""
    check_distribution()
    if importlib.util.find_spec("rclpy") is None:
        raise UsageError(
            f"{sys.executable} cannot import rclpy: source a ROS 2 install, "
            "or install this package with its [standalone] extra"
        )
    environment = dict(os.environ)
    if _ros_is_from_wheels():
        environment = _with_prefix(environment, Path(sys.prefix))
        # Repaired even if our own builds are cached, as in a reinstalled venv: colcon needs it.
        _repair_cmake_exports()
    sources = {name: SHARE / "standalone" / name for name in needed}
    folders = {
        _build_folder(name, source): source
        for name, source in {**sources, "rtp_ros": SHARE}.items()
        if not _is_generated(name)
    }
    if unbuilt := {k: source for k, source in folders.items() if not (k / ".finished").exists()}:
        _build_all(unbuilt, environment)
    for folder in folders:
        environment = _with_prefix(environment, folder / "install")
    return environment


def enter_ros(needed: Collection[str] = _DECLARED) -> None:
    """Restarts this command in `ros_environment`, since library paths are read at start-up."""
    environment = ros_environment(needed)
    if environment != dict(os.environ):
        sys.stdout.flush()
        os.execve(
            sys.executable, [sys.executable, "-P", "-m", "rtp_ros.cli", *sys.argv[1:]], environment
        )


def _ros_is_from_wheels() -> bool:
    return (Path(sys.prefix) / "share" / "ament_cmake").is_dir()


def _is_generated(package: str) -> bool:
    if importlib.util.find_spec(package) is None:
        return False
    # A folder of .msg files also imports, as a namespace package with no origin.
    specs = (importlib.util.find_spec(f"{package}.{kind}") for kind in ("msg", "action"))
    return any(spec is not None and spec.origin is not None for spec in specs)


def _with_prefix(environment: Mapping[str, str], prefix: Path) -> dict[str, str]:
    folders = {
        "AMENT_PREFIX_PATH": prefix,
        "CMAKE_PREFIX_PATH": prefix,
        "LD_LIBRARY_PATH": prefix / "lib",
    }
    if prefix != Path(sys.prefix):
        folders["PYTHONPATH"] = prefix / _PYTHON_FOLDER
    extended = dict(environment)
    for variable, folder in folders.items():
        present = [entry for entry in environment.get(variable, "").split(os.pathsep) if entry]
        # Importing OpenCV adds to a path. Tidying that would make `enter_ros` restart for ever.
        if str(folder) not in present:
            extended[variable] = os.pathsep.join([*present, str(folder)])
    return extended


def _definitions(source: Path) -> list[Path]:
    return sorted(file for pattern in _DEFINITIONS for file in source.glob(pattern))


def _build_folder(name: str, source: Path) -> Path:
    digest = hashlib.sha256(f"{sys.prefix} {os.getenv('ROS_DISTRO')}".encode())
    for file in _definitions(source):
        digest.update(file.name.encode() + file.read_bytes())
    return cache_folder() / "interfaces" / f"{name}-{digest.hexdigest()[:12]}"


def _build_all(sources: Mapping[Path, Path], environment: Mapping[str, str]) -> None:
    """Builds the packages in parallel: none needs another, and much of each build is serial."""
    ensure_compilers()
    sizes = {folder: len(_definitions(source)) for folder, source in sources.items()}

    def share() -> float:
        return sum(size * _share_built(x) for x, size in sizes.items()) / sum(sizes.values())

    with progress_bar("Building the ROS interfaces", share), ThreadPoolExecutor() as pool:
        for build in [pool.submit(_build_once, *pair, environment) for pair in sources.items()]:
            build.result()


def _share_built(folder: Path) -> float:
    """Reads make's last percentage from the log."""
    log = folder / "build.log"
    percentages = re.findall(rb"^\[ *(\d+)%\]", log.read_bytes() if log.exists() else b"", re.M)
    return int(percentages[-1]) / 100 if percentages else 0.0


def _build_once(folder: Path, source: Path, environment: Mapping[str, str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if (folder / ".finished").exists():
            return
        for file in _definitions(source):
            copy = folder / "src" / file.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
        _build(folder, environment)
        # With this empty file, the overlay could hide the real rtp_ros instead of extending it.
        (folder / "install" / _PYTHON_FOLDER / "rtp_ros/__init__.py").unlink(missing_ok=True)
        shutil.rmtree(folder / "build")
        (folder / ".finished").touch()


def _build(folder: Path, environment: Mapping[str, str]) -> None:
    options = {
        "CMAKE_INSTALL_PREFIX": folder / "install",
        "Python3_EXECUTABLE": sys.executable,
        "BUILD_TESTING": "OFF",
        "RTP_INTERFACES_ONLY": "ON",
    }
    if _ros_is_from_wheels():  # their pinned generators' names never clash between files
        (folder / "unity.cmake").write_text(_UNITY_BUILD)
        options["CMAKE_PROJECT_INCLUDE"] = folder / "unity.cmake"
    commands = (
        ["cmake", "-S", "src", "-B", "build", *(f"-D{k}={v}" for k, v in options.items())],
        ["cmake", "--build", "build", "--parallel", str(os.cpu_count() or 1)],
        ["cmake", "--install", "build"],
    )
    with (folder / "build.log").open("w") as log:
        for command in commands:
            done = subprocess.run(command, cwd=folder, env=environment, stdout=log, stderr=log)
            if done.returncode:
                raise UsageError(f"building the ROS interfaces failed; see {log.name}")


def _repair_cmake_exports() -> None:
    """Corrects two include paths in the ROS wheels' CMake files.

    They name folders on the machine that built the wheels, which makes CMake stop.
    """
    import numpy

    repairs = {
        r"/opt/python/cp\d+-cp\d+/include/python[\d.]+": sysconfig.get_path("include"),
        r"/opt/python/cp\d+-cp\d+/lib/[^;\"]*/numpy/_?core/include": numpy.get_include(),
    }
    for file in Path(sys.prefix, "share").glob("*/cmake/*_pyExport.cmake"):
        text = original = file.read_text()
        for pattern, folder in repairs.items():
            text = re.sub(pattern, folder, text)
        if text != original:
            file.write_text(text)
