"""Pretrains the prior and both adapters. Each stage keeps its result, so a run resumes."""

from __future__ import annotations

import os
import random
import shutil
from pathlib import Path

import safetensors.torch
import torch

from rtp_ros.domains.tabletop.models.policy import POLICY
from rtp_ros.domains.tabletop.models.reflector import REFLECTOR
from rtp_ros.domains.tabletop.models.starting import PRIOR_FILE, load_prior
from rtp_ros.domains.tabletop.pretraining.episodes import Labelled, imagined_decisions
from rtp_ros.domains.tabletop.pretraining.fitting import (
    Progress,
    fit_policy,
    fit_prior,
    fit_reflector,
)
from rtp_ros.llm.language_model import LanguageModel
from rtp_ros.llm.lines import LineScorer

_IMAGINED_EPISODES, _POLICY_EPISODES = 2500, 400
_PRIOR_STEPS, _POLICY_STEPS, _REFLECTOR_STEPS = 2500, 1000, 40


def pretrain_planner(
    model: LanguageModel,
    trials: list[Labelled],
    work: Path,
    seed: int,
    scale: float,
    progress: Progress,
) -> None:
    """Trains the prior and the policy's and reflector's adapters, and leaves them in `work`."""

    def scaled(amount: int) -> int:
        return max(2, round(amount * scale))

    def seeded(stage: str) -> random.Random:
        torch.manual_seed(seed)
        return random.Random(f"pretraining {stage} {seed}")

    def imagined(episodes: int) -> list[list[Labelled]]:
        rng = seeded("imagined")
        return [decision for _ in range(episodes) for decision in imagined_decisions(rng)]

    if not (work / PRIOR_FILE).exists():
        advice = [example for d in imagined(scaled(_IMAGINED_EPISODES)) for example in d]
        prior = fit_prior(trials + advice, scaled(_PRIOR_STEPS), progress)
        safetensors.torch.save_file(prior.state_dict(), work / "prior.partial")
        os.replace(work / "prior.partial", work / PRIOR_FILE)

    scorer = LineScorer(model, capacity=20_000, frozen=False)
    for role in (POLICY, REFLECTOR):
        if (work / role).exists():
            continue
        rng = seeded(role)
        scorer.add_adapter(role)
        if role == POLICY:
            decisions = imagined(scaled(_POLICY_EPISODES))
            fit_policy(scorer, decisions, scaled(_POLICY_STEPS), seeded(role), progress)
        else:
            prior = load_prior(work / PRIOR_FILE)
            fit_reflector(scorer, prior, trials, scaled(_REFLECTOR_STEPS), rng, progress)
        shutil.rmtree(work / "adapter.partial", ignore_errors=True)
        model.save_adapter(role, work / "adapter.partial")
        os.replace(work / "adapter.partial", work / role)
