"""The options `--video` and `--rerun`, which several commands share."""

from __future__ import annotations

import argparse
import contextlib
import functools
import tempfile
from pathlib import Path

from rtp_ros.cli.options import writable
from rtp_ros.config.schema import load_config


def add_video(parser: argparse.ArgumentParser) -> None:
    """Adds `--video`."""
    parser.add_argument(
        "--video",
        type=functools.partial(_output, ".mp4"),
        metavar="OUT.mp4",
        help="film the scene, beside the candidates, verdicts and lessons",
    )


def add_rerun(parser: argparse.ArgumentParser, default: bool = False) -> None:
    """Adds `--rerun`, whose value is a file, or else whether to serve the viewer."""
    parser.add_argument(
        "--rerun",
        type=functools.partial(_output, ".rrd"),
        nargs="?",
        const=True,
        default=default,
        metavar="OUT.rrd",
        help="show the run live in a browser, or save it to this file",
    )


def live_view(
    rerun: Path | bool, config_file: Path, namespace: str
) -> contextlib.AbstractContextManager[None]:
    """Returns what `--rerun` asks for, on a stack whose nodes were given this config."""
    if not rerun:
        return contextlib.nullcontext()
    from rtp_ros.ros.live import view

    config = load_config(config_file, simulated=False)
    return view.live_view(config, namespace, None if rerun is True else rerun)


def _output(suffix: str, text: str) -> Path:
    """Refuses before a run what would fail after it. The suffix keeps other files from harm."""
    if Path(text).suffix.lower() != suffix:
        raise argparse.ArgumentTypeError(f"{text!r} must end in {suffix}")
    try:
        path = writable(text).resolve()
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise argparse.ArgumentTypeError(f"{text}: {error.strerror}") from error
    return path
