"""Fits the prior, the policy's adapter and the reflector's adapter to labelled options."""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import torch

from rtp_ros.domains.tabletop.models.policy import POLICY, policy_logits
from rtp_ros.domains.tabletop.models.prior import Prior
from rtp_ros.domains.tabletop.models.reflector import REFLECTOR, ModelReflector
from rtp_ros.domains.tabletop.pretraining.episodes import Labelled
from rtp_ros.domains.tabletop.pretraining.losses import aspect_loss, targets_of
from rtp_ros.domains.tabletop.state.features import Features
from rtp_ros.llm.lines import LineScorer

Progress = Callable[[str], None]

_DECISIONS_A_BATCH, _OPTIONS_A_DECISION = 5, 7
_TEACHER_SHARPNESS = 6
_CORRECTION_PENALTY = 0.5


def fit_prior(examples: Sequence[Labelled], steps: int, progress: Progress) -> Prior:
    """Fits the prior. Features are few and discrete, so each set is fitted once, to its mean."""
    rows: dict[Features, list[int]] = defaultdict(list)
    for row, example in enumerate(examples):
        rows[example.option.features].append(row)
    targets = targets_of(examples)
    means = torch.stack([targets[group].nanmean(dim=0) for group in rows.values()])
    counts = torch.stack([(~targets[group].isnan()).sum(dim=0) for group in rows.values()])
    # Weighting by the square root of the count keeps common situations from swamping rare ones.
    weights = counts.sqrt() / counts.sqrt().sum(dim=0)
    prior, features = Prior(), list(rows)

    def loss() -> torch.Tensor:
        return (weights * aspect_loss(prior(features), means)).sum()

    _descend("prior", prior.parameters(), loss, steps, 1e-2, progress)
    return prior.eval()


def fit_policy(
    scorer: LineScorer,
    decisions: Sequence[list[Labelled]],
    steps: int,
    rng: random.Random,
    progress: Progress,
) -> None:
    """Trains the policy's adapter to imitate the teacher.

    Each decision contributes one option that the teacher likes, and a few others at random.
    """
    decisions = [decision for decision in decisions if any(map(_liking, decision))]

    def loss() -> torch.Tensor:
        batch = []
        for decision in rng.choices(decisions, k=_DECISIONS_A_BATCH):
            liked = rng.choices(decision, list(map(_liking, decision)))[0]
            others = [example for example in decision if example is not liked]
            batch.append([liked, *rng.sample(others, min(len(others), _OPTIONS_A_DECISION - 1))])
        logits = policy_logits(scorer, [example.option for group in batch for example in group])
        total = torch.zeros(())
        for group, own in zip(batch, logits.split([len(group) for group in batch]), strict=True):
            liking = torch.tensor([_liking(example) for example in group])
            divergence = torch.nn.functional.kl_div(
                own.log_softmax(dim=0), liking / liking.sum(), reduction="sum"
            )
            total = total + divergence
        return total / len(batch)

    _descend("policy", scorer.model.parameters(POLICY), loss, steps, 2e-3, progress)


def fit_reflector(
    scorer: LineScorer,
    prior: Prior,
    trials: Sequence[Labelled],
    steps: int,
    rng: random.Random,
    progress: Progress,
) -> None:
    """Trains the reflector's adapter on the prior's errors.

    A penalty keeps its output near zero, which leaves room for learning at test time.
    """
    reflector = ModelReflector(prior, scorer)

    def loss() -> torch.Tensor:
        batch = rng.choices(trials, k=32)
        log_odds, correction = reflector.parts([example.option for example in batch])
        misfit = aspect_loss(log_odds + correction, targets_of(batch))
        return (misfit + _CORRECTION_PENALTY * correction**2).mean()

    _descend("reflector", scorer.model.parameters(REFLECTOR), loss, steps, 3e-4, progress)


def _liking(example: Labelled) -> float:
    feasibility = 1.0 if example.feasibility is None else example.feasibility
    return float(feasibility**2 * (example.alignment or 0) ** _TEACHER_SHARPNESS)


def _descend(
    name: str,
    parameters: Iterable[torch.nn.Parameter],
    loss: Callable[[], torch.Tensor],
    steps: int,
    rate: float,
    progress: Progress,
) -> None:
    parameters = list(parameters)
    optimiser = torch.optim.AdamW(parameters, rate)
    recent = []
    for step in range(1, steps + 1):
        optimiser.param_groups[0]["lr"] = rate * min(step / 20, 1 - (step - 1) / steps)
        optimiser.zero_grad()
        (value := loss()).backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        recent.append(value.item())
        if step % max(1, steps // 10) == 0:
            progress(f"{name}: step {step} of {steps}, loss {sum(recent) / len(recent):.3f}")
            recent.clear()
