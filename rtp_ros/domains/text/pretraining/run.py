"""The whole fine-tune: makes the samples, trains one adapter on all three roles, and saves it."""

from __future__ import annotations

import hashlib
import random
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import torch

from rtp_ros.domains.text.pretraining import twc_teacher
from rtp_ros.domains.text.pretraining.demonstrations import (
    Demonstration,
    LabelledStep,
    labelled_steps,
)
from rtp_ros.domains.text.pretraining.practice import practice_task
from rtp_ros.domains.text.pretraining.practice_teacher import demonstration
from rtp_ros.domains.text.pretraining.samples import sample_of, taught_critiques
from rtp_ros.domains.text.prompts import PROMPT_VERSION
from rtp_ros.domains.text.starting import ROLES, default_folder, origin_of, starting_adapter
from rtp_ros.llm.adapter_folder import MANIFEST, write_manifest
from rtp_ros.llm.drafts import save_taught
from rtp_ros.llm.finetuning import finetune
from rtp_ros.llm.language_model import LanguageModel
from rtp_ros.llm.settings import Model
from rtp_ros.support.paths import cache_folder

_STEPS = {"practice": 2000, "easy": 450, "default": 1250}
"""How many steps of each source are taught, at scale 1."""
_RANK, _TRAINED_SHARE, _RATE = 12, 0.6, 1.2e-3
_LEAST_OWN_STEPS, _MOST_REPEATS = 200, 50
"""A user's steps are repeated until there are so many, at scale 1."""
_PRACTICE_SHARE, _GENTLE_RATE = 0.5, 5e-4
"""Practice steps for each of a user's steps, and the learning rate for a pretrained adapter."""


def pretrain(
    settings: Model,
    folder: Path | None,
    seed: int,
    scale: float,
    progress: Callable[[str], None],
    own: Sequence[Demonstration] = (),
) -> Path:
    """Fine-tunes the adapter, and returns its folder. The same call resumes a run cut short.

    A user's `own` episodes are taught on top of the model's starting adapter, if it has one.
    """
    rng = random.Random(seed)
    steps = _own_steps(own, scale, rng) if own else _teachers_steps(scale, rng)
    rng.shuffle(steps)

    torch.manual_seed(seed)
    model = LanguageModel(settings.name, settings.device, settings.threads, half=True)
    if start := starting_adapter(settings, model.fingerprint) if own else None:
        progress(f"going on from {start.parent}")
        model.load_adapter(ROLES, start)
    else:
        model.add_adapter(ROLES, _RANK, max(1, round(_TRAINED_SHARE * len(model.layers))))
    samples = [sample_of(step, model.encode_text, rng) for step in steps]
    basis = f"{model.fingerprint}, {origin_of(start)}" if start else model.fingerprint
    run = hashlib.sha256(repr((basis, samples)).encode()).hexdigest()[:12]
    checkpoint = cache_folder() / "pretraining" / f"text-{run}.pt"
    progress(f"teaching {len(samples)} steps; checkpoints go to {checkpoint}")
    finetune(model, ROLES, samples, _GENTLE_RATE if start else _RATE, checkpoint, progress)
    folder = folder or default_folder(model.fingerprint)
    (folder / MANIFEST).unlink(missing_ok=True)
    model.save_adapter(ROLES, folder / ROLES)
    save_taught(folder / ROLES, taught_critiques(samples, model.tokenizer.decode))
    write_manifest(folder, model.name, model.fingerprint, PROMPT_VERSION, seed)
    return folder


def _teachers_steps(scale: float, rng: random.Random) -> list[LabelledStep]:
    counts = {source: max(1, round(scale * count)) for source, count in _STEPS.items()}
    steps = _practice(counts["practice"], rng)
    for level in ("easy", "default"):
        games = twc_teacher.demonstrations(level, -(-counts[level] // 2), rng)
        steps += _some(games, counts[level], rng)
    return steps


def _own_steps(
    episodes: Sequence[Demonstration], scale: float, rng: random.Random
) -> list[LabelledStep]:
    """Returns a user's steps, repeated, with practice steps so that the roles are not forgotten."""
    steps = [step for episode in episodes for step in labelled_steps(episode)]
    wanted = max(len(steps), min(_LEAST_OWN_STEPS, _MOST_REPEATS * len(steps)))
    count = max(1, round(scale * wanted))
    repeated = steps * (count // len(steps)) + rng.sample(steps, count % len(steps))
    return repeated + _practice(max(1, round(_PRACTICE_SHARE * count)), rng)


def _practice(count: int, rng: random.Random) -> list[LabelledStep]:
    return _some((demonstration(practice_task(rng), rng) for _ in range(count)), count, rng)


def _some(episodes: Iterable[Demonstration], count: int, rng: random.Random) -> list[LabelledStep]:
    """Draws `count` steps from many episodes, since the steps of one episode read alike."""
    steps = [step for episode in episodes for step in labelled_steps(episode)]
    return rng.sample(steps, min(count, len(steps)))
