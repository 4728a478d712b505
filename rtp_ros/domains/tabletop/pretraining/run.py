"""Makes a model's starting adapters for the table-top."""

from __future__ import annotations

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
    default_folder,
)
from rtp_ros.domains.tabletop.pretraining.cases import teach_cases
from rtp_ros.domains.tabletop.pretraining.planner import pretrain_planner
from rtp_ros.domains.tabletop.pretraining.trials import gather_trials
from rtp_ros.llm.adapter_folder import MANIFEST, write_manifest
from rtp_ros.llm.language_model import LanguageModel
from rtp_ros.support.paths import cache_folder


def pretrain(
    config: Config,
    folder: Path | None,
    seed: int,
    scale: float,
    cases: Sequence[Case] = (),
    workers: int = 1,
    ray: str | None = None,
) -> Path:
    """Pretrains the adapters, and returns their folder. The same call resumes a run cut short."""
    model = LanguageModel(config.model.name, config.model.device, config.model.threads)
    run = repr((__version__, PROMPT_VERSION, model.fingerprint, config.arm, seed, scale))
    work = cache_folder() / "pretraining" / hashlib.sha256(run.encode()).hexdigest()[:12]
    work.mkdir(parents=True, exist_ok=True)
    folder = folder or default_folder(model)
    folder.mkdir(parents=True, exist_ok=True)

    trials = gather_trials(config, work, seed, scale, _progress, workers, ray)
    pretrain_planner(model, trials, work, seed, scale, _progress)

    # Without its manifest a folder is never loaded, so a half-copied one does no harm.
    (folder / MANIFEST).unlink(missing_ok=True)
    shutil.copyfile(work / PRIOR_FILE, folder / PRIOR_FILE)
    for role in LEARNED_ROLES:
        shutil.copytree(work / role, folder / role, dirs_exist_ok=True)
    teach_cases(config, folder, cases)
    write_manifest(folder, model.name, model.fingerprint, PROMPT_VERSION, seed)
    return folder


def _progress(line: str) -> None:
    print(time.strftime("%H:%M:%S"), line, flush=True)
