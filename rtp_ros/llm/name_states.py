"""Computes two frozen models' hidden states for an object's name.

A sentence encoder and a small causal model err on different names, so together they tell kinds
apart better than either does alone.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch
import transformers

from rtp_ros.llm.download import ensure_model
from rtp_ros.llm.language_model import device_named, load
from rtp_ros.llm.settings import MEANING_MODELS, Model

_A_BATCH = 64


class NameStates:
    """Loads both models, and downloads them if need be."""

    def __init__(self, settings: Model) -> None:
        torch.set_num_threads(settings.threads)
        transformers.utils.logging.disable_progress_bar()
        self._device = device_named(settings.device)
        self._encoder, self._causal = map(self._load, MEANING_MODELS)

    @torch.no_grad()
    def of(self, names: Sequence[str]) -> list[torch.Tensor]:
        """Returns three kinds of state, each as [names, width] with rows of unit length."""
        order = sorted(range(len(names)), key=lambda row: len(names[row]))  # for less padding
        batches = [
            self._batch([names[row] for row in order[start : start + _A_BATCH]])
            for start in range(0, len(order), _A_BATCH)
        ]
        back = torch.tensor(order).argsort()
        states = (torch.cat(parts).cpu()[back] for parts in zip(*batches, strict=True))
        return [torch.nn.functional.normalize(own, dim=1) for own in states]

    def _batch(self, names: list[str]) -> tuple[torch.Tensor, ...]:
        tokenizer, network = self._encoder
        ids, mask = self._tokens(tokenizer, [f"household item: {name}" for name in names])
        layers = network(ids, mask, output_hidden_states=True).hidden_states
        top, middle = ((layers[at] * mask[..., None]).sum(dim=1) for at in (-1, len(layers) // 2))

        tokenizer, network = self._causal
        ids, mask = self._tokens(tokenizer, [f"A {name} is a kind of" for name in names])
        embedded = network.get_input_embeddings()(ids).float()
        states = network(inputs_embeds=embedded, use_cache=False).last_hidden_state
        return top, middle, states[range(len(names)), mask.sum(dim=1) - 1]

    def _tokens(self, tokenizer: Any, texts: list[str]) -> tuple[torch.Tensor, torch.Tensor]:
        batch = tokenizer(texts, padding=True, truncation=True, max_length=48, return_tensors="pt")
        return batch.input_ids.to(self._device), batch.attention_mask.to(self._device)

    def _load(self, name: str) -> tuple[Any, Any]:
        ensure_model(name)
        network = load(transformers.AutoModel, name, dtype="auto").to(self._device).eval()
        for module in list(network.modules()):
            for key, child in list(module.named_children()):
                if type(child) is torch.nn.Linear and child.weight.dtype != torch.float32:
                    setattr(module, key, _WideningLinear(child))
        options = {"padding_side": "right", "split_special_tokens": True}
        return load(transformers.AutoTokenizer, name, **options), network


class _WideningLinear(torch.nn.Module):
    """A linear map that computes in single precision, so that results do not depend on the batch.

    The weights stay as their file has them, so that all nodes share one memory-mapped copy.
    """

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self._linear = linear

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        weight, bias = self._linear.weight, self._linear.bias
        return torch.nn.functional.linear(
            states, weight.float(), bias if bias is None else bias.float()
        )
