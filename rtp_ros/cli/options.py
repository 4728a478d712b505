"""Arguments that several verbs share."""

from __future__ import annotations

import argparse
import json
import os
import re
from pathlib import Path
from typing import Any

from rtp_ros.config.schema import Config, load_config
from rtp_ros.report.results import FORMAT
from rtp_ros.ros.stack import DEFAULT_NAMESPACE
from rtp_ros.sim.world import DEFAULT_WORLD
from rtp_ros.support.errors import UsageError
from rtp_ros.support.paths import expanded

_MOST_WORKERS = 8
"""By default. Each holds a copy of the model."""


def add_config(parser: argparse.ArgumentParser) -> None:
    """Declares `--config` and `--model`, which `config_from` reads."""
    parser.add_argument("--config", type=Path, metavar="FILE", help="a config file")
    parser.add_argument("--model", metavar="NAME", help="a causal model's name or folder")


def config_from(arguments: argparse.Namespace, simulated: bool = True) -> Config:
    """Loads the config that `--config` names, with any `--model` in place of its own."""
    config = load_config(arguments.config, simulated)
    if arguments.model is None:
        return config
    folder = expanded(arguments.model, "--model")
    name = str(folder.resolve()) if folder.is_dir() else arguments.model
    return config.changed(model={"name": name})


def add_world(parser: argparse.ArgumentParser) -> None:
    """Declares `--world`, the world file to simulate."""
    parser.add_argument(
        "--world", type=Path, default=DEFAULT_WORLD, metavar="FILE", help="default: the demo's"
    )


def add_viewer(parser: argparse.ArgumentParser) -> None:
    """Declares `--viewer`, which opens MuJoCo's window."""
    parser.add_argument("--viewer", action="store_true", help="open MuJoCo's window")


def add_namespace(parser: argparse.ArgumentParser, default: str = DEFAULT_NAMESPACE) -> None:
    """Declares `--namespace`, the ROS namespace of the nodes."""
    parser.add_argument("--namespace", default=default, metavar="NAME", help="of the nodes")


def add_workers(parser: argparse.ArgumentParser) -> None:
    """Adds `--workers` and `--ray`, which say where independent jobs run."""
    workers = min(len(os.sched_getaffinity(0)), _MOST_WORKERS)
    parser.add_argument("--workers", type=int, default=workers, metavar="N")
    parser.add_argument(
        "--ray",
        type=_ray_address,
        metavar="ADDRESS",
        help="run the jobs on the Ray cluster at HOST:PORT, or on a new one: local",
    )


def _ray_address(text: str) -> str:
    match = re.fullmatch(r"(?:[\w-]{1,63}(?:\.[\w-]{1,63})*|\[[\da-f:]+\]):(\d{1,5})", text, re.A)
    if text != "local" and not (match and 0 < int(match[1]) < 2**16):
        raise argparse.ArgumentTypeError(f"{text!r} is not local, or a head node's HOST:PORT")
    return text


def add_json(parser: argparse.ArgumentParser) -> None:
    """Declares `--json`, whose file is checked to be writable."""
    parser.add_argument("--json", type=writable, metavar="OUT", help="write the results here")


def write_json(path: Path | None, results: dict[str, Any]) -> None:
    """Writes results with their `format`, unless `path` is None."""
    if path is None:
        return
    try:
        path.write_text(json.dumps({"format": FORMAT, **results}, indent=1, allow_nan=False) + "\n")
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error


def text(argument: str) -> str:
    """Bytes of another encoding reach Python as characters that no ROS message can hold."""
    try:
        argument.encode()
    except UnicodeEncodeError:
        raise argparse.ArgumentTypeError(f"{argument!r} is not UTF-8 text") from None
    return argument


def writable(text: str) -> Path:
    """Refuses before a long run what would fail after it."""
    path = Path(text)
    if path.is_dir():
        raise argparse.ArgumentTypeError(f"{path} is a folder")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise argparse.ArgumentTypeError(f"{path.parent}: {error.strerror}") from error
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise argparse.ArgumentTypeError(f"{path} cannot be written")
    return path
