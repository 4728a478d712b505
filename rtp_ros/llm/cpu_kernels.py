"""Speeds up short forward passes on a CPU, and saves memory, by how the weights are laid out."""

from __future__ import annotations

from collections.abc import Callable

import torch

_TYPICAL_TOKENS = 64


class _PackedLinear(torch.nn.Module):
    """A frozen linear map whose weights are laid out for oneDNN once, and not in every call."""

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self._packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.data, _TYPICAL_TOKENS)
        self._bias = linear.bias

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        """Applies the map."""
        return torch.ops.mkldnn._linear_pointwise(states, self._packed, self._bias, "none", [], "")


class _HalvedLinear(torch.nn.Module):
    """A frozen linear map that holds its weights in half precision, and computes in single."""

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self.bias = None if linear.bias is None else linear.bias.data.float()
        self._packed = torch.ops.quantized.linear_prepack_fp16(
            linear.weight.data.float(), self.bias
        )

    @property
    def weight(self) -> torch.Tensor:
        """A copy of the weights, for the few architectures that read them directly."""
        return torch.as_tensor(torch.ops.quantized.linear_unpack_fp16(self._packed)[0])

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        """Applies the map."""
        return torch.ops.quantized.linear_dynamic_fp16(states, self._packed)


def pack_linear_maps(layers: torch.nn.Module) -> None:
    """Replaces each linear map in these bfloat16 layers with a frozen one, packed for oneDNN."""
    replace_linear_maps(layers, _PackedLinear)


def halve_linear_maps(layers: torch.nn.Module) -> None:
    """Stores the 16-bit linear maps of single-precision layers in half precision.

    Half precision holds such weights to within 3e-8. FBGEMM, which needs an x86 CPU, then reads
    half as many bytes, and multiplies a few tokens up to twice as fast.
    """

    def halved(linear: torch.nn.Linear) -> torch.nn.Module:
        largest = max(map(abs, torch.aminmax(linear.weight.data)))
        fits = linear.weight.element_size() == 2 and largest < torch.finfo(torch.half).max
        return _HalvedLinear(linear) if fits else linear

    if torch.backends.quantized.engine in ("x86", "fbgemm"):
        replace_linear_maps(layers, halved)


def replace_linear_maps(
    layers: torch.nn.Module, replacement: Callable[[torch.nn.Linear], torch.nn.Module]
) -> None:
    """Replaces each linear map in these layers with what a function returns for it."""
    for name in [name for name, child in layers.named_modules() if type(child) is torch.nn.Linear]:
        layers.set_submodule(name, replacement(layers.get_submodule(name)))  # type: ignore[arg-type]


def transpose_storage(network: torch.nn.Module) -> None:
    """Stores each single-precision linear map's weights by columns, with the same values.

    MKL then multiplies 4 to 30 tokens up to twice as fast, and any other number no slower.
    """
    for module in network.modules():
        if type(module) is torch.nn.Linear:
            module.weight.data = module.weight.data.T.contiguous().T
