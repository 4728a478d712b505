"""A LoRA adapter on a model's output layer, which test-time learning fits in milliseconds.

It adds `directions @ up @ down @ state` to the logits, so LoRA's B is `directions @ up` and its A
is `down`. `directions` holds the model's own output embeddings, centred and of unit length. That
keeps the adapter small, and lets what is learned of one word reach words of like meaning.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import safetensors.torch
import torch

from rtp_ros.support.errors import UsageError


class OutputAdapter(NamedTuple):
    """The two factors, as [width, rank] and [rank, width]."""

    up: torch.Tensor
    down: torch.Tensor

    @classmethod
    def zero(cls, width: int) -> OutputAdapter:
        """Returns the adapter that changes nothing."""
        return cls(torch.zeros(width, 0), torch.zeros(0, width))

    def applied_to(self, states: torch.Tensor) -> torch.Tensor:
        """Returns the vectors whose products with tokens' directions are their logits' changes."""
        return states @ self.down.T @ self.up.T


class Directions:
    """The tokens' directions, computed on use since a whole table would be large."""

    def __init__(self, embeddings: torch.Tensor) -> None:
        self._embeddings = embeddings.detach().cpu()
        self._mean = self._embeddings.mean(dim=0, dtype=torch.float32)
        self.width = self._embeddings.shape[1]

    def of(self, tokens: Sequence[int]) -> torch.Tensor:
        """Returns them as [tokens, width]."""
        centred = self._embeddings[list(tokens)].float() - self._mean
        return torch.nn.functional.normalize(centred, dim=1)


def saved(adapters: Mapping[str, OutputAdapter]) -> bytes:
    """Returns each role's adapter in one safetensors file."""
    return safetensors.torch.save(
        {
            f"{role}/{name}": factor.contiguous()
            for role, adapter in adapters.items()
            for name, factor in adapter._asdict().items()
            if factor.numel()
        }
    )


def loaded(weights: bytes, roles: Sequence[str], width: int) -> dict[str, OutputAdapter]:
    """Reads what `saved` wrote. A role that is missing gets the adapter that changes nothing."""
    try:
        tensors = safetensors.torch.load(weights)
    except safetensors.SafetensorError as error:
        raise UsageError(f"the learned adapters are damaged: {error}") from error
    zero = OutputAdapter.zero(width)
    adapters = {
        role: OutputAdapter(
            *(tensors.pop(f"{role}/{n}", x).float() for n, x in zero._asdict().items())
        )
        for role in roles
    }
    if tensors or any(
        up.dim() != 2 or len(up) != width or down.shape != up.shape[::-1]
        for up, down in adapters.values()
    ):
        raise UsageError("the learned adapters do not fit this model")
    if not all(factor.isfinite().all() for adapter in adapters.values() for factor in adapter):
        raise UsageError("the learned adapters are damaged: some numbers are not finite")
    return adapters
