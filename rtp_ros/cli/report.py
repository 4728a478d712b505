"""Write one HTML page on recorded episodes: each step, why it was chosen, and what was learned."""

import argparse
from pathlib import Path

from rtp_ros.config.schema import load_config
from rtp_ros.report.episodes import read_episodes
from rtp_ros.report.page import DETAILED, write_page
from rtp_ros.report.video_index import read_index
from rtp_ros.support.errors import UsageError
from rtp_ros.support.paths import home_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the command's arguments."""
    which = parser.add_mutually_exclusive_group()
    which.add_argument(
        "source",
        type=Path,
        nargs="?",
        metavar="FOLDER|FILE",
        help="a deployment, an episode's record or a --json file; default: the latest deployment",
    )
    which.add_argument("--deployment", metavar="NAME")
    which.add_argument("--config", type=Path, metavar="FILE", help="its deployment")
    parser.add_argument("--out", type=Path, default=Path("report.html"), metavar="FILE")
    parser.add_argument(
        "--last", type=int, default=DETAILED, metavar="N", help="episodes to show step by step"
    )


def run(arguments: argparse.Namespace) -> int:
    """Writes the page, and prints its address."""
    source, out = arguments.source or _deployment(arguments), arguments.out.resolve()
    if arguments.last < 0:
        raise UsageError(f"--last must be 0 or more, not {arguments.last}")
    if out.suffix not in (".html", ".htm"):  # lest a record be written over
        raise UsageError(f"--out must end in .html, unlike {arguments.out}")
    if not (episodes := read_episodes(source)):
        raise UsageError(f"{source}: it holds no episode")
    write_page(episodes, source.resolve().name, out, arguments.last, read_index(source))
    print(out.as_uri())
    return 0


def _deployment(arguments: argparse.Namespace) -> Path:
    if arguments.config:
        return home_folder() / load_config(arguments.config).deployment
    if arguments.deployment:
        return home_folder() / str(arguments.deployment)
    if not (records := list(home_folder().glob("*/episodes/*.jsonl"))):
        raise UsageError(f"no episode is recorded in {home_folder()}; run `rtp demo` first")
    return max(records, key=lambda record: record.name).parent.parent
