"""Speeds up short forward passes on a CPU, by how the weights are laid out."""

from __future__ import annotations

import torch

_TYPICAL_TOKENS = 64


class _PackedLinear(torch.nn.Module):
    """A frozen linear map whose weights are laid out for oneDNN once, and not in every call."""

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self._packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.data, _TYPICAL_TOKENS)
        self._bias = linear.bias

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        return torch.ops.mkldnn._linear_pointwise(states, self._packed, self._bias, "none", [], "")


def pack_linear_maps(layers: torch.nn.Module) -> None:
    """For bfloat16: replaces each linear map inside these layers. They can no longer be trained."""
    for module in list(layers.modules()):
        for name, child in list(module.named_children()):
            if type(child) is torch.nn.Linear:
                setattr(module, name, _PackedLinear(child))


def transpose_storage(network: torch.nn.Module) -> None:
    """For single precision: stores each linear map's weights by columns, with the same values.

    MKL then multiplies 4 to 30 tokens up to twice as fast, and any other number no slower.
    """
    for module in network.modules():
        if type(module) is torch.nn.Linear:
            module.weight.data = module.weight.data.T.contiguous().T
