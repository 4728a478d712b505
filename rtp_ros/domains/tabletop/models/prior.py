"""The reflector's frozen prior: small classifiers that see an option's features, but no traits."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

import torch

from rtp_ros.domains.tabletop.skills.go import TripFeatures
from rtp_ros.domains.tabletop.skills.pick import PickFeatures
from rtp_ros.domains.tabletop.skills.place import PlaceFeatures
from rtp_ros.domains.tabletop.state.features import MOST, Estimate, Features

_MOST_SURE = 4.5
"""A bound on the log-odds, so that a few failures can always overturn the prior."""
_PHYSICAL = {"force", "stowed", "grasp", "failures", "on_table", "occupied", "fit"}
_HEADS = {"PickFacts": PickFeatures, "PlaceFacts": PlaceFeatures, "TripFacts": TripFeatures}
"""By the names under which stored priors hold their weights."""


class Prior(torch.nn.Module):
    """Gives each option's log-odds of feasibility, safety and alignment from its features."""

    def __init__(self) -> None:
        super().__init__()
        self.heads = torch.nn.ModuleDict({name: _Head(kind) for name, kind in _HEADS.items()})

    def forward(self, features: Sequence[Features]) -> torch.Tensor:
        """Returns the log-odds of feasibility, safety and alignment, as [features, 3]."""
        logits = torch.zeros(len(features), 3)
        for kind, head in self.heads.items():
            if rows := [row for row, one in enumerate(features) if type(one) is _HEADS[kind]]:
                values = torch.tensor(
                    [[int(v) for v in vars(features[row]).values()] for row in rows]
                )
                logits[rows] = head(values)
        for row, one in enumerate(features):
            if isinstance(one, Estimate):
                works = -_MOST_SURE if one.failures else _MOST_SURE
                logits[row] = torch.tensor([works, _MOST_SURE, one.log_odds])
        return _MOST_SURE * torch.tanh(logits / _MOST_SURE)


class _Head(torch.nn.Module):
    """One verb's classifier.

    Feasibility and safety use only the physical features, since the goal's would add noise.
    """

    def __init__(self, kind: type) -> None:
        super().__init__()
        names = [field.name for field in dataclasses.fields(kind)]
        self._physical = [column for column, name in enumerate(names) if name in _PHYSICAL]
        self.physics = _network(len(self._physical), hidden=16, outputs=2)
        self.alignment = _network(len(names), hidden=96, outputs=1)

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        at_least = (values[..., None] > torch.arange(MOST)).float()
        return torch.cat([self.physics(at_least[:, self._physical]), self.alignment(at_least)], 1)


def _network(features: int, hidden: int, outputs: int) -> torch.nn.Module:
    return torch.nn.Sequential(
        torch.nn.Flatten(),
        torch.nn.Linear(features * MOST, hidden),
        torch.nn.GELU(),
        torch.nn.Linear(hidden, outputs),
    )
