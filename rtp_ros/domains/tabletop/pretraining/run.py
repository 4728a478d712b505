"""All of pretraining: the reader on one core, and the rest on another."""

from __future__ import annotations

import functools
import hashlib
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

from rtp_ros import __version__
from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.learning.cases import Case
from rtp_ros.domains.tabletop.models.prompts import PROMPT_VERSION
from rtp_ros.domains.tabletop.models.starting import (
    LEARNED_ROLES,
    PRIOR_FILE,
    READER,
    default_folder,
)
from rtp_ros.domains.tabletop.pretraining.cases import teach_cases
from rtp_ros.domains.tabletop.pretraining.planner import pretrain_planner
from rtp_ros.domains.tabletop.pretraining.reader import pretrain_reader
from rtp_ros.llm.adapter_folder import MANIFEST, write_manifest
from rtp_ros.llm.language_model import LanguageModel
from rtp_ros.support.paths import cache_folder
from rtp_ros.support.workers import run_all


def pretrain(
    config: Config, folder: Path | None, seed: int, scale: float, cases: Sequence[Case] = ()
) -> Path:
    """Returns the folder of adapters. The same call goes on from where it was cut short."""
    model = LanguageModel(config.model.name, "cpu")  # only named here, so it takes no GPU memory
    run = repr((__version__, PROMPT_VERSION, model.fingerprint, config.arm, seed, scale))
    work = cache_folder() / "pretraining" / hashlib.sha256(run.encode()).hexdigest()[:12]
    work.mkdir(parents=True, exist_ok=True)
    folder = folder or default_folder(model)
    folder.mkdir(parents=True, exist_ok=True)

    halves = [functools.partial(half, config, work, seed, scale) for half in (_reader, _planner)]
    list(run_all(halves, workers=2))

    # Without its manifest a folder is never loaded, so a half-copied one does no harm.
    (folder / MANIFEST).unlink(missing_ok=True)
    shutil.copyfile(work / PRIOR_FILE, folder / PRIOR_FILE)
    for role in (*LEARNED_ROLES, READER):
        shutil.copytree(work / role, folder / role, dirs_exist_ok=True)
    teach_cases(config, folder, cases)
    write_manifest(folder, model.name, model.fingerprint, PROMPT_VERSION, seed)
    return folder


def _load(config: Config) -> LanguageModel:
    return LanguageModel(config.model.name, config.model.device, config.model.threads)


def _reader(config: Config, work: Path, seed: int, scale: float) -> None:
    pretrain_reader(_load(config), work / READER, work, seed, scale, _progress)


def _planner(config: Config, work: Path, seed: int, scale: float) -> None:
    pretrain_planner(_load(config), config, work, seed, scale, _progress)


def _progress(line: str) -> None:
    print(time.strftime("%H:%M:%S"), line, flush=True)
