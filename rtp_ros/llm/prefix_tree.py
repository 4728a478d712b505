"""A causal model's cache as a prefix tree, so that tokens which prompts share are computed once.

Each token has the position that it has in its own prompt, and attends only to its ancestors. One
forward pass therefore extends any number of prompts, each as if it were alone.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch
import transformers

from rtp_ros.support.errors import ErrorCode, TaskError

Tokens = tuple[int, ...]

_ROOT = -1
_SPARE_TOKENS = 160
"""Unused branches are dropped once they hold this many tokens, since each slows attention."""


def forks(lines: Iterable[Tokens]) -> dict[Tokens, Tokens]:
    """Returns each prefix at which the lines diverge, with the tokens that can follow it."""
    following: dict[Tokens, set[int]] = {}
    for line in lines:
        for at, token in enumerate(line):
            following.setdefault(line[:at], set()).add(token)
    return {prefix: tuple(sorted(own)) for prefix, own in following.items() if len(own) > 1}


class PrefixTree:
    """Computes the model's last hidden state after prompts, and keeps what they have in common."""

    def __init__(self, network: Any) -> None:
        self._network = network
        self._longest = getattr(network.config.get_text_config(), "max_position_embeddings", 2**20)
        self.clear()

    def clear(self) -> None:
        """Forgets every prompt."""
        self._cache = transformers.DynamicCache()
        self._nodes: dict[tuple[int, int], int] = {}
        """From a parent and a token to the node's place in the cache."""
        self._states = torch.empty(0)
        self._ancestors = np.zeros((0, 0), dtype=bool)

    def states(self, prompts: Sequence[Tokens]) -> torch.Tensor:
        """Returns the hidden state that predicts each prompt's next token, as [prompts, width]."""
        if (length := max(map(len, prompts))) > self._longest:
            why = f"a prompt has {length} tokens, and the model takes at most {self._longest}"
            raise TaskError(ErrorCode.MODEL_UNUSABLE, why)
        self._prune(prompts)
        known = len(self._nodes)
        try:
            ends = [self._walk(prompt, grow=True) for prompt in prompts]
            if len(self._nodes) > known:
                self._compute(known)
        except BaseException:
            self.clear()  # the cache and the tree may no longer agree
            raise
        return self._states[ends]

    def _walk(self, prompt: Tokens, grow: bool) -> int:
        """Returns the prompt's last node. Without `grow`, it stops at the last that exists."""
        node, nodes = _ROOT, self._nodes
        for token in prompt:
            if not grow and (node, token) not in nodes:
                break
            node = nodes.setdefault((node, token), len(nodes))
        return node

    def _compute(self, known: int) -> None:
        new, network = list(self._nodes)[known:], self._network
        ancestors = np.eye(len(self._nodes), dtype=bool)
        ancestors[:known, :known] = self._ancestors
        for node, (parent, _) in enumerate(new, known):
            if parent != _ROOT:
                ancestors[node] |= ancestors[parent]
        seen = torch.from_numpy(ancestors[known:]).to(network.device)
        states = network.get_decoder()(
            input_ids=torch.tensor([[token for _, token in new]], device=network.device),
            position_ids=seen.sum(dim=1)[None] - 1,
            attention_mask=((~seen).to(network.dtype) * torch.finfo(network.dtype).min)[None, None],
            cache=self._cache,
            use_cache=True,
        ).last_hidden_state[0]
        self._states = torch.cat([self._states, states]) if known else states
        self._ancestors = ancestors

    def _prune(self, prompts: Sequence[Tokens]) -> None:
        if len(self._nodes) <= _SPARE_TOKENS:
            return
        ends = [end for prompt in prompts if (end := self._walk(prompt, grow=False)) != _ROOT]
        kept = np.flatnonzero(self._ancestors[ends].any(axis=0))
        if len(self._nodes) - len(kept) <= _SPARE_TOKENS:
            return
        moved = {_ROOT: _ROOT} | {old: new for new, old in enumerate(kept.tolist())}
        self._nodes = {
            (moved[parent], token): moved[node]
            for (parent, token), node in self._nodes.items()
            if node in moved
        }
        rows = torch.from_numpy(kept).to(self._states.device)
        self._states, self._ancestors = self._states[rows], self._ancestors[np.ix_(kept, kept)]
        for layer in self._cache.layers:
            assert isinstance(layer, transformers.DynamicLayer)
            assert layer.keys is not None and layer.values is not None
            layer.keys, layer.values = layer.keys[:, :, rows], layer.values[:, :, rows]
