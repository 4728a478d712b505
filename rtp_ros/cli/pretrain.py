"""Make a model's starting adapters from simulated episodes. Run it again to resume."""

import argparse
from pathlib import Path

from rtp_ros.cli import options
from rtp_ros.domains.tabletop.learning.cases import read_cases
from rtp_ros.install.system import ensure_rendering
from rtp_ros.llm.download import ensure_model
from rtp_ros.support.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_config(parser)
    parser.add_argument(
        "--out", type=Path, metavar="FOLDER", help="default: where this model's are looked for"
    )
    parser.add_argument(
        "--corrections", type=Path, metavar="FILE", help="an operator's cases, to be taught last"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies data and steps")


def run(arguments: argparse.Namespace) -> int:
    config = options.config_from(arguments)
    if not 0 < arguments.scale <= 100:
        raise UsageError(f"--scale must be above 0 and at most 100, not {arguments.scale}")
    cases = read_cases(arguments.corrections) if arguments.corrections else ()
    ensure_rendering()
    ensure_model(config.model.name)
    from rtp_ros.domains.tabletop.pretraining.run import pretrain

    try:
        folder = pretrain(config, arguments.out, arguments.seed, arguments.scale, cases)
    except OSError as error:
        raise UsageError(f"{error.filename}: {error.strerror}") from error
    print(f"The adapters are in {folder}. A config can name them, as model.adapters.")
    return 0
