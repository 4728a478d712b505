"""Runs a frozen model's linear maps in 8-bit integers, which is about twice as fast on a CPU."""

from __future__ import annotations

import torch

from rtp_ros.llm.cpu_kernels import replace_linear_maps

_LEVELS = 127


class _Int8Linear(torch.nn.Module):
    """A linear map in 8 bits. Each token and output has its own scale, to contain outliers."""

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        weights, scales = _rounded(linear.weight.data)
        self._weights, self._scales, self._bias = weights.T.contiguous(), scales.T, linear.bias

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        """Applies the map."""
        rounded, scales = _rounded(states.flatten(end_dim=-2))
        products = torch._int_mm(rounded, self._weights).float().mul_(scales)
        return torch.addcmul(self._bias, products, self._scales).view(*states.shape[:-1], -1)


def quantize(layers: torch.nn.Module) -> None:
    """Replaces each linear map with an 8-bit one, if this CPU has instructions for that."""
    if torch.cpu._is_vnni_supported():
        replace_linear_maps(layers, _Int8Linear)


def _rounded(rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    scales = rows.abs().amax(dim=1, keepdim=True).clamp_(min=1e-8) / _LEVELS
    return (rows / scales).round_().to(torch.int8), scales
