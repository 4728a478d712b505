"""Meta-trains the meaning encoder's projection, so that a rule is learned from few cases.

Each step draws rules and a few things, fits the test-time ridge regression on half of the things,
and descends on its errors on the other half (Bertinetto et al., arXiv 1805.08136).
"""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch

from rtp_ros.learning import behavior
from rtp_ros.llm.meaning import KIND
from rtp_ros.support import kinds

Projection = dict[str, torch.Tensor]
States = Callable[[list[str]], list[torch.Tensor]]

_WIDTH, _STEPS, _RATE, _DECAY, _RIDGE = 384, 120, 1.5e-3, 1.0, 0.3
_SHARES = ((1.0, 0.0), (0.5, 0.3), (1.1, 0.3))
"""For each kind of state, its weight, and the power to which it is whitened."""
_PROPERTIES = (
    "flammable", "sliceable", "particleRemover", "attachable", "particleApplier", "meltable",
    "needsOrientation", "mixingTool", "sceneObject", "slicer", "heatSource", "openable",
)  # fmt: skip
_RULES_A_STEP, _AFFECTED_A_RULE, _BYSTANDERS = 16, 6, 90


class Source(NamedTuple):
    """Names, and sets of them that a rule might be about."""

    names: list[str]
    categories: list[list[str]]


def sources() -> list[Source]:
    """Returns BEHAVIOR-1K's training fold and our list of kinds, less the other folds' names."""
    kept_out = {thing.name for thing in behavior.things() if thing.fold != "train"}
    trained = [thing for thing in behavior.things() if thing.fold == "train"]
    members = defaultdict(list)
    for thing in trained:
        for category in sorted(thing.ancestors | thing.properties.intersection(_PROPERTIES)):
            members[category].append(thing.name)
    categories = dict.fromkeys(tuple(own) for own in members.values() if 12 <= len(own) <= 500)
    listed = [
        [name for name in (kind.strip("()"), *examples) if name not in kept_out]
        for group in kinds.groups().values()
        for kind, examples in group.items()
    ]
    return [
        Source([thing.name for thing in trained], list(map(list, categories))),
        Source(sorted({name for own in listed for name in own}), listed),
    ]


def meta_train(
    sources: Sequence[Source],
    states_of: States,
    seed: int = 0,
    steps: int = _STEPS,
) -> Projection:
    """Returns the projection, as `meaning.projected` takes it."""
    names = sorted({name for source in sources for name in source.names})
    states, rng = states_of(names), random.Random(seed)
    joined, start = torch.cat(states, dim=1), _principal_axes(states)
    centred = joined - (mean := joined.mean(dim=0))
    vectors = dict(zip(names, centred @ start, strict=True))
    change = torch.zeros(start.shape[1], start.shape[1], requires_grad=True)
    link = torch.tensor([6.0, 0.3], requires_grad=True)
    groups: list[dict[str, Any]] = [
        {"params": [change]},
        {"params": [link], "lr": 0.03, "weight_decay": 0},
    ]
    optimiser = torch.optim.AdamW(groups, _RATE, weight_decay=_DECAY)
    for _ in range(steps):
        optimiser.zero_grad()
        for source in sources:
            drawn, affected = _task(source, rng)
            own = torch.stack([vectors[name] for name in drawn])
            logits = link[0] * (_few_shot(own + own @ change, affected) - link[1])
            torch.nn.functional.binary_cross_entropy_with_logits(
                logits, affected[1::2], pos_weight=torch.tensor(3.0)
            ).backward()
        optimiser.step()
    matrix = (start + start @ change.detach()).half()
    final = torch.nn.functional.normalize(centred @ matrix.float(), dim=1)
    return {"mean": mean, "matrix": matrix} | _prototypes(dict(zip(names, final, strict=True)))


def _prototypes(vectors: dict[str, torch.Tensor]) -> Projection:
    """Returns for each kind that a lesson may name the mean direction of it and its examples."""
    return {
        KIND + kind: torch.nn.functional.normalize(torch.stack(own).mean(dim=0), dim=0).half()
        for kind, examples in kinds.named_kinds().items()
        if (own := [vectors[name] for name in (kind, *examples) if name in vectors])
    }


def _principal_axes(states: Sequence[torch.Tensor]) -> torch.Tensor:
    """Returns the map from the centred states to the axes along which names differ most."""
    blocks, parts = [], []
    for own, (share, power) in zip(states, _SHARES, strict=True):
        centred = own - own.mean(dim=0)
        variances, axes = torch.linalg.eigh(centred.T @ centred)
        block = axes / (variances + variances.mean()) ** power
        blocks.append(block * share / (centred @ block).norm(dim=1).mean())
        parts.append(centred @ blocks[-1])
    whole = torch.cat(parts, dim=1)
    return torch.block_diag(*blocks) @ torch.linalg.eigh(whole.T @ whole)[1][:, -_WIDTH:]


def _task(source: Source, rng: random.Random) -> tuple[list[str], torch.Tensor]:
    """Returns names in a random order, and which rule affects which, as [names, rules]."""
    rules = [
        sorted(set().union(*rng.sample(source.categories, rng.choice((1, 1, 2, 3)))))
        for _ in range(_RULES_A_STEP)
    ]
    drawn = [name for rule in rules for name in rng.choices(rule, k=_AFFECTED_A_RULE)]
    drawn = list(dict.fromkeys([*drawn, *rng.choices(source.names, k=_BYSTANDERS)]))
    rng.shuffle(drawn)
    sets = list(map(set, rules))
    return drawn, torch.tensor([[name in rule for rule in sets] for name in drawn]).float()


def _few_shot(vectors: torch.Tensor, affected: torch.Tensor) -> torch.Tensor:
    """Returns what a fit on the even rows predicts for the odd ones."""
    unit = torch.nn.functional.normalize(vectors, dim=1)
    seen, unseen = unit[::2], unit[1::2]
    gram = seen @ seen.T + _RIDGE * torch.eye(len(seen))
    return unseen @ seen.T @ torch.linalg.solve(gram, affected[::2])
