"""Run a benchmark in simulation, without ROS. An interrupted run resumes."""

import argparse
import contextlib
import re
import sys
from importlib import metadata
from pathlib import Path

from rtp_ros import __version__
from rtp_ros.bench.methods import METHODS
from rtp_ros.bench.options import SuiteOptions
from rtp_ros.cli import options, watching
from rtp_ros.report.episodes import Episode
from rtp_ros.report.footage import Footage
from rtp_ros.report.results import Json
from rtp_ros.report.video_index import VideoIndex
from rtp_ros.support import plugins

_PASSED_ON = (
    "seeds",
    "workers",
    "json",
    "tuning",
    "long",
    "steps",
    "episodes",
    "level",
    "show_prompts",
    "physics",
    "repeated",
    "tasks",
    "install",
    "ray",
    "video",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the command's arguments."""
    parser.add_argument("suite", choices=plugins.names(plugins.SUITES))
    parser.add_argument(
        "files",
        type=Path,
        nargs="*",
        metavar="FILE",
        help="worlds, in order; wordings; scenarios; a folder of pictures; for gym, MODULE:ID; "
        "or for libero, a suite such as libero_object",
    )
    parser.add_argument(
        "--method",
        choices=METHODS,
        action="append",
        help="default: full, or all for surprises. Most suites take several",
    )
    parser.add_argument("--seeds", type=_seeds, metavar="A-B", help="both included")
    parser.add_argument("--tuning", action="store_true", help="play the tuning seeds or names")
    parser.add_argument("--long", action="store_true", help="household: tasks of 30 to 50 steps")
    parser.add_argument(
        "--steps",
        type=int,
        metavar="N",
        help="endurance: default 5000; text-speed: at most; libero: most in an episode, default 12",
    )
    parser.add_argument("--episodes", type=int, metavar="N", help="gym: for each seed; default: 30")
    parser.add_argument("--level", choices=("easy", "default"), help="of twc and text-speed")
    parser.add_argument(
        "--show-prompts", action="store_true", help="gym and twc: print each prompt and reply"
    )
    parser.add_argument("--physics", action="store_true", help="meaning: a few scenes in MuJoCo")
    parser.add_argument(
        "--repeated",
        action="store_true",
        help="household: many tasks in one home with hidden rules. It takes --tuning",
    )
    parser.add_argument(
        "--tasks", type=_tasks, default=(), metavar="A-B,C", help="libero: default: all, from 0"
    )
    parser.add_argument(
        "--install", action="store_true", help="libero: install it (2 GB) without asking"
    )
    options.add_workers(parser)
    watching.add_video(parser)
    options.add_json(parser)
    options.add_config(parser)


def run(arguments: argparse.Namespace) -> int:
    """Runs the suite, and prints its figures."""
    config, suite = options.config_from(arguments), arguments.suite
    named = {key: getattr(arguments, key) for key in _PASSED_ON}
    methods = tuple(dict.fromkeys(arguments.method or ()))
    asked = SuiteOptions(suite, tuple(arguments.files), methods, **named)
    asked.check_video()
    results = plugins.load(plugins.SUITES, suite)(config, asked)
    clips = [episode.pop("footage", None) for episode in results["episodes"]] if asked.video else []

    versions = {name: metadata.version(name) for name in ("torch", "transformers", "mujoco")}
    settings = {"versions": {"rtp_ros": __version__, **versions}, "config": config.model_dump()}
    options.write_json(arguments.json, written := {"suite": suite, **results, **settings})
    if "table" in results:
        print(results["table"], end="")
    else:
        for key, value in results["summary"].items():
            print(f"{key.replace('_', ' '):<46} {_rounded(value)}")
    if asked.video:  # last, so that the results are safe whatever becomes of it
        video = _write_video(results["episodes"], clips, asked.video)
        options.write_json(arguments.json, written | video.as_results(arguments.json))
    return 0


def _write_video(episodes: list[Json], clips: list[Footage | None], out: Path) -> VideoIndex:
    """Shows the episodes that were filmed, or in a suite that has no scene, all of them."""
    from rtp_ros.report.video import write_video

    pairs = zip(episodes, clips, strict=True)
    shown = [(Episode.model_validate(own), clip) for own, clip in pairs if clip or not any(clips)]
    more = "; it has the first seed, or those that --seeds names" * (len(shown) < len(episodes))
    print(f"Writing {len(shown)} of {len(episodes)} episodes to {out}{more}", file=sys.stderr)
    return write_video(shown, out)


def _rounded(value: object) -> str:
    if isinstance(value, list):
        return " to ".join(map(_rounded, value))
    return f"{value:.3f}" if isinstance(value, float) else str(value)


def _tasks(text: str) -> tuple[int, ...]:
    parts = text.split(",")
    if all(re.fullmatch(r"\d{1,3}(-\d{1,3})?", part) for part in parts):
        with contextlib.suppress(argparse.ArgumentTypeError):
            return tuple(sorted({task for part in parts for task in _seeds(part)}))
    raise argparse.ArgumentTypeError(f"{text!r} is not a list of task numbers, such as 0-3,7")


def _seeds(text: str) -> range:
    match = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", text)
    if not match or not (seeds := range(int(match[1]), int(match[2] or match[1]) + 1)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a seed, or a rising range such as 0-29")
    return seeds
