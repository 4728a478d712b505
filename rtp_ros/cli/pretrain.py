"""Make a model's starting adapters from simulated episodes or your own. Run it again to resume."""

import argparse
import os
import sys
from pathlib import Path

from rtp_ros.cli import options
from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.learning.cases import read_cases
from rtp_ros.domains.text.domain import Text
from rtp_ros.domains.text.pretraining.reading import read_demonstrations
from rtp_ros.install.extras import ensure_extra
from rtp_ros.install.system import ensure_rendering
from rtp_ros.llm.download import ensure_model
from rtp_ros.loop.domain import FIRST_DOMAIN, domain_named
from rtp_ros.support.errors import TaskError, UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the arguments of `rtp pretrain`."""
    options.add_config(parser)
    parser.add_argument("--domain", metavar="NAME", help="tabletop or text; default: the config's")
    parser.add_argument(
        "--out", type=Path, metavar="FOLDER", help="default: where this model's are looked for"
    )
    parser.add_argument(
        "--corrections",
        type=Path,
        metavar="FILE",
        help="tabletop: an operator's cases, to be taught last",
    )
    parser.add_argument(
        "--demonstrations",
        type=Path,
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE|FOLDER",
        help="text: your own episodes, written or recorded",
    )
    parser.add_argument(
        "--reader", action="store_true", help="train the instruction reader, and nothing else"
    )
    parser.add_argument(
        "--sentences", type=Path, metavar="FILE", help="--reader: ALFRED's sentences, as JSON lines"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies data and steps")
    options.add_workers(parser)


def run(arguments: argparse.Namespace) -> int:
    """Trains the domain's starting adapters, or the reader, and prints where they were written."""
    config = options.config_from(arguments)
    if not 0 < arguments.scale <= 100:
        raise UsageError(f"--scale must be above 0 and at most 100, not {arguments.scale}")
    domain = domain_named(arguments.domain or config.domain).name
    runs = {FIRST_DOMAIN: _tabletop, Text.name: _text}
    if domain not in runs:
        raise UsageError(f"the {domain} domain has no pretraining; use {' or '.join(runs)}")
    if arguments.sentences and not arguments.reader:
        raise UsageError("--sentences is for the instruction reader; add --reader")
    if arguments.ray and (arguments.reader or domain != FIRST_DOMAIN):
        raise UsageError("--ray is for the table-top's episodes in physics; this run has none")
    what, key = ("reader is", "reader") if arguments.reader else ("adapters are", "adapters")
    try:
        if arguments.out:
            _check_writable(arguments.out)
        folder = (_reader if arguments.reader else runs[domain])(config, arguments)
    except OSError as error:
        raise UsageError(f"{error.filename}: {error.strerror}") from error
    print(f"The {what} in {folder}. A config can name that folder, as model.{key}.")
    return 0


def _check_writable(out: Path) -> None:
    """Raises a `UsageError` now if `out` could not be written at the end of a long run."""
    existing = next(folder for folder in (out, *out.absolute().parents) if folder.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise UsageError(f"--out {out}: {existing} is no folder that can be written")


def _tabletop(config: Config, arguments: argparse.Namespace) -> Path:
    if arguments.demonstrations:
        raise UsageError("--demonstrations is for the text domain; add --domain text")
    cases = read_cases(arguments.corrections) if arguments.corrections else ()
    if arguments.ray:
        ensure_extra("ray", "--ray")
    ensure_rendering()
    ensure_model(config.model.name)
    from rtp_ros.domains.tabletop.pretraining.run import pretrain

    seed, scale, workers = arguments.seed, arguments.scale, arguments.workers
    return pretrain(config, arguments.out, seed, scale, cases, workers, arguments.ray)


def _reader(config: Config, arguments: argparse.Namespace) -> Path:
    if arguments.corrections or arguments.demonstrations or not arguments.out:
        raise UsageError("--reader needs --out, and takes no --corrections or --demonstrations")
    from rtp_ros.domains.tabletop.pretraining.reader import alfred, run

    records = alfred.read_records(arguments.sentences) if arguments.sentences else []
    seed, scale = arguments.seed, arguments.scale
    run.pretrain_reader(config.model, arguments.out, records, seed, scale, _progress)
    return Path(arguments.out)


def _progress(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def _text(config: Config, arguments: argparse.Namespace) -> Path:
    if arguments.corrections:
        raise UsageError("--corrections is for the table-top; use --demonstrations")
    episodes = read_demonstrations(arguments.demonstrations, config.text)
    ensure_model(config.model.name)
    from rtp_ros.domains.text.pretraining.run import pretrain

    try:
        seed, scale = arguments.seed, arguments.scale
        return pretrain(config.model, arguments.out, seed, scale, _progress, episodes)
    except TaskError as error:
        raise UsageError(f"{error}; lower text.max_observation") from error
