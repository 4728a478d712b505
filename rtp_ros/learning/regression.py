"""Fits an adapter on the output layer by ridge regression, which needs no learning rate.

An example's prediction is the sum of `direction @ W @ state` over a few tokens. That is linear in
W, so the best W has a closed form in the examples' Gram matrix. Its leading factors are the LoRA.

The states of one task are nearly alike, and what tells its things apart is small beside that. So
the penalty is on whitened states, which makes such differences count.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

import torch

from rtp_ros.llm.output_adapter import OutputAdapter

_MOST_STATES = 1500
"""So many states are enough to tell which factors matter."""
_FULL_TURNOVER = 1000
"""Whitening again costs n squared for n examples, so it waits for n squared over this many new
ones."""


class Example(NamedTuple):
    """The states at a few tokens and the directions that they are read in, each [tokens, width]."""

    states: torch.Tensor
    directions: torch.Tensor


class Regression:
    """Keeps the Gram matrix of a changing set of examples, so that a new one costs one row."""

    def __init__(self, start: OutputAdapter) -> None:
        self.examples: dict[Any, Example] = {}
        self._gram = torch.zeros(0, 0, dtype=torch.float64)
        self._metric = torch.eye(len(start.up))
        """The inverse of the states' damped second moment."""
        self._stale = 0
        self.restart(start)

    def restart(self, start: OutputAdapter) -> None:
        """Has the next fit go on from this adapter."""
        self._base = start.up @ start.down
        self._offsets = self.predictions(start).double()
        self._coefficients = torch.zeros_like(self._offsets)

    def hold(self, keys: Collection[Any], example: Callable[[Any], Example]) -> None:
        """Makes these the examples. What the others taught stays in the weights."""
        self.drop(self.examples.keys() - keys, keep_effect=True)
        self.add({key: example(key) for key in keys if key not in self.examples})

    def add(self, new: Mapping[Any, Example]) -> None:
        """Adds examples under keys that it does not have yet."""
        if not new:
            return
        old = len(self.examples)
        self.examples |= new
        states, directions, owners = _joined(self.examples.values())
        gram = torch.zeros(len(self.examples), len(self.examples), dtype=torch.float64)
        gram[:old, :old] = self._gram
        self._stale += len(new)
        if self._stale >= len(gram) ** 2 / _FULL_TURNOVER or self._stale >= len(gram):
            self._metric, self._stale, old = _inverse_moment(states), 0, 0
        ends = torch.bincount(owners).cumsum(dim=0).tolist()
        for row, one in enumerate(list(self.examples.values())[old:], old):
            upto = slice(ends[row])
            products = states[upto] @ (self._metric @ one.states.T)
            products = (products * (directions[upto] @ one.directions.T)).sum(dim=1)
            gram[row, : row + 1] = gram[: row + 1, row] = torch.bincount(owners[upto], products)
        offsets = [(one.states @ self._base.T * one.directions).sum() for one in new.values()]
        self._gram, self._offsets = gram, torch.cat([self._offsets, torch.stack(offsets)])
        self._coefficients = torch.cat([self._coefficients, torch.zeros(len(new))])

    def drop(self, keys: Collection[Any], keep_effect: bool) -> None:
        """Removes examples. With `keep_effect`, later fits still hold what these taught."""
        if not keys:
            return
        kept = torch.tensor([key not in keys for key in self.examples])
        if keep_effect:
            leaving = [one for key, one in self.examples.items() if key in keys]
            self._base = self._base + _matrix(leaving, self._coefficients[~kept]) @ self._metric
            self._offsets = self._offsets + self._gram @ (self._coefficients * ~kept)
        self.examples = {key: one for key, one in self.examples.items() if key not in keys}
        self._gram = self._gram[kept][:, kept]
        self._offsets, self._coefficients = self._offsets[kept], self._coefficients[kept]

    def fit(
        self, targets: torch.Tensor, weights: torch.Tensor, ridge: float, rank: int
    ) -> OutputAdapter:
        """Returns the adapter whose predictions are nearest the targets, in the examples' order."""
        penalties = ridge * (self._gram.diagonal().mean() + 1e-9) / weights
        self._coefficients = torch.linalg.solve(
            self._gram + penalties.diag(), targets - self._offsets
        )
        matrix = self._base + _matrix(self.examples.values(), self._coefficients) @ self._metric
        if not matrix.isfinite().all():
            return OutputAdapter(matrix[:, :rank], matrix[:rank])  # the gate will refuse this
        states = torch.cat([one.states for one in self.examples.values()])
        outputs = states[:: 1 + len(states) // _MOST_STATES] @ matrix.T
        # A little of the matrix itself is mixed in, to keep its effect on states that are not among
        # the examples.
        spread = outputs.T @ outputs + matrix @ matrix.T
        up = torch.linalg.eigh(spread).eigenvectors[:, -rank:]
        return OutputAdapter(up, up.T @ matrix)

    def predictions(self, adapter: OutputAdapter) -> torch.Tensor:
        """Returns what an adapter adds to each example."""
        if not self.examples:
            return torch.zeros(0)
        states, directions, owners = _joined(self.examples.values())
        each = (states @ adapter.down.T * (directions @ adapter.up)).sum(dim=1)
        return torch.bincount(owners, each, len(self.examples))


def _joined(examples: Collection[Example]) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Every example's states and directions, and for each row the example that it is of."""
    owners = torch.repeat_interleave(torch.tensor([len(one.states) for one in examples]))
    states, directions = map(torch.cat, zip(*examples, strict=True))
    return states, directions, owners


def _inverse_moment(states: torch.Tensor) -> torch.Tensor:
    """Returns the inverse of the states' second moment.

    It is damped by its mean eigenvalue, so that directions of mere noise are not blown up.
    """
    moment = (states.T @ states / len(states)).double()
    damping = (moment.diagonal().mean() + 1e-9) * torch.eye(len(moment))
    return torch.as_tensor(torch.linalg.inv_ex(moment + damping).inverse).float()


def _matrix(examples: Collection[Example], coefficients: torch.Tensor) -> torch.Tensor:
    states, directions, owners = _joined(examples)
    return (directions * coefficients.float()[owners, None]).T @ states
