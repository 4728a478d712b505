"""Runs the language model over many short lines at once, and pays for each line only once.

The policy's and the reflector's adapters sit on the top layers, and after pretraining only their
last layer changes. What the layers below make of a line is kept, so scoring a line again, or
training on it, runs one layer.
"""

from __future__ import annotations

import contextlib
import copy
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch

from rtp_ros.core.errors import UsageError
from rtp_ros.models.language_model import LanguageModel

ANSWERS = ((" yes", " no"), (" safe", " risky"), (" good", " bad"))
"""The next words whose log-odds stand for feasibility, safety and alignment."""

_TOP_LAYERS, _RANK = 4, 8
_BASE = "base"
_BATCH = 48


class _Encoded(NamedTuple):
    hidden: torch.Tensor
    base_log_odds: torch.Tensor


class LineScorer:
    def __init__(self, model: LanguageModel, capacity: int = 4096, whole: bool = False) -> None:
        """With `whole`, every layer of the adapters may change, as it does in pretraining."""
        self.model = model
        self._capacity, self._whole = capacity, whole
        self._cache: OrderedDict[tuple[str, str], _Encoded] = OrderedDict()
        if len(model.layers) < 2:
            raise UsageError(f"the model {model.name} needs at least two layers")
        self._top_layers = min(_TOP_LAYERS, len(model.layers) - 1)
        self._lower = list(model.layers[: -self._top_layers])
        self._all_but_last = list(model.layers[:-1])
        self._layers_return_tuples = False
        # A new adapter changes nothing, so this one stands for the base model.
        model.add_adapter(_BASE, rank=1, top_layers=1)
        head = model.network.get_output_embeddings().weight.detach().float()
        pairs = [[model.encode(word)[0] for word in pair] for pair in ANSWERS]
        self._readout = torch.stack([head[yes] - head[no] for yes, no in pairs], dim=1)

    def with_own_cache(self) -> LineScorer:
        twin = copy.copy(self)
        twin._cache = OrderedDict()
        return twin

    def add_adapter(self, role: str) -> None:
        self.model.add_adapter(role, _RANK, self._top_layers)

    def shifts(self, role: str, lines: Sequence[str]) -> torch.Tensor:
        """How far an adapter moves each answer's log-odds after each line, as [lines, answers]."""
        distinct = list(dict.fromkeys(lines))
        encoded = self._encoded(_BASE if self._whole else role, distinct)
        log_odds = self._resume(role, self._lower if self._whole else self._all_but_last, encoded)
        shifts = (log_odds - torch.stack([e.base_log_odds for e in encoded])).cpu()
        row = {line: index for index, line in enumerate(distinct)}
        return shifts[[row[line] for line in lines]]

    def _encoded(self, role: str, lines: Sequence[str]) -> list[_Encoded]:
        """The states below the adapters for the base model, and below the last layer for a role."""
        found = {line: self._cache.get((role, line)) for line in lines}
        missing = sorted((line for line in lines if found[line] is None), key=len)
        for start in range(0, len(missing), _BATCH):
            batch = missing[start : start + _BATCH]
            found.update(zip(batch, self._encode(role, batch), strict=True))
        encoded = [one for one in found.values() if one is not None]
        for line, one in zip(lines, encoded, strict=True):
            self._cache[role, line] = one
            self._cache.move_to_end((role, line))
        while len(self._cache) > self._capacity:
            self._cache.popitem(last=False)
        return encoded

    @torch.no_grad()
    def _encode(self, role: str, lines: list[str]) -> list[_Encoded]:
        if role == _BASE:
            tokens = [torch.tensor(self.model.encode(line)) for line in lines]
            lengths = [len(line) for line in tokens]
            self.model.use(_BASE)
            with self._output_of(self._lower[-1]) as hidden:
                padded = torch.nn.utils.rnn.pad_sequence(tokens, batch_first=True)
                base_log_odds = list(self._log_odds(padded, lengths))
        else:
            below = self._encoded(_BASE, lines)
            lengths = [len(one.hidden) for one in below]
            base_log_odds = [one.base_log_odds for one in below]
            with self._output_of(self._all_but_last[-1]) as hidden:
                self._resume(role, self._lower, below)
        rows = zip(hidden[0], lengths, base_log_odds, strict=True)
        return [_Encoded(row[:length].clone(), log_odds) for row, length, log_odds in rows]

    def _resume(
        self, role: str, skipped: list[torch.nn.Module], encoded: list[_Encoded]
    ) -> torch.Tensor:
        """Skips layers in place, which leaves masks and positions to the model's own code."""
        hidden = torch.nn.utils.rnn.pad_sequence([e.hidden for e in encoded], batch_first=True)
        output = (hidden,) if self._layers_return_tuples else hidden
        self.model.use(role)
        for layer in skipped:
            layer.forward = lambda *args, **kwargs: output
        try:
            unused_tokens = torch.zeros(hidden.shape[:2], dtype=torch.long)
            return self._log_odds(unused_tokens, [len(e.hidden) for e in encoded])
        finally:
            for layer in skipped:
                del layer.forward

    def _log_odds(self, tokens: torch.Tensor, lengths: list[int]) -> torch.Tensor:
        # Padding is on the right, where causal attention never looks, so it needs no mask.
        decoder = self.model.network.get_decoder()
        states = decoder(input_ids=tokens.to(self.model.device), use_cache=False).last_hidden_state
        last = states[range(len(lengths)), [length - 1 for length in lengths]]
        return torch.as_tensor(last.float() @ self._readout)

    @contextlib.contextmanager
    def _output_of(self, layer: torch.nn.Module) -> Iterator[list[torch.Tensor]]:
        outputs: list[torch.Tensor] = []

        def keep(_: object, __: object, output: Any) -> None:
            self._layers_return_tuples = isinstance(output, tuple)
            outputs.append(output[0] if self._layers_return_tuples else output)

        with layer.register_forward_hook(keep):
            yield outputs
