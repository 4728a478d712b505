"""Runs the language model over many short lines at once, and pays for each line only once.

The policy's and the reflector's adapters sit on the top layers alone. What the frozen layers
below make of a line never changes, so it is kept, and scoring and training run the top layers only.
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
    def __init__(self, model: LanguageModel, capacity: int = 2048) -> None:
        self.model = model
        self._capacity = capacity
        self._cache: OrderedDict[str, _Encoded] = OrderedDict()
        if len(model.layers) < 2:
            raise UsageError(f"the model {model.name} needs at least two layers")
        self._top_layers = min(_TOP_LAYERS, len(model.layers) - 1)
        self._lower = model.layers[: -self._top_layers]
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
        encoded = self.encode(distinct)
        hidden = torch.nn.utils.rnn.pad_sequence([e.hidden for e in encoded], batch_first=True)
        self.model.use(role)
        with self._lower_layers_giving(hidden):
            unused_tokens = torch.zeros(hidden.shape[:2], dtype=torch.long)
            log_odds = self._log_odds(unused_tokens, [len(e.hidden) for e in encoded])
        shifts = (log_odds - torch.stack([e.base_log_odds for e in encoded])).cpu()
        row = {line: index for index, line in enumerate(distinct)}
        return shifts[[row[line] for line in lines]]

    def encode(self, lines: Sequence[str]) -> list[_Encoded]:
        missing = sorted({line for line in lines if line not in self._cache}, key=len)
        for start in range(0, len(missing), _BATCH):
            self._encode_batch(missing[start : start + _BATCH])
        found = [self._cache[line] for line in lines]
        for line in lines:
            self._cache.move_to_end(line)
        while len(self._cache) > self._capacity:
            self._cache.popitem(last=False)
        return found

    @torch.no_grad()
    def _encode_batch(self, lines: list[str]) -> None:
        tokens = [torch.tensor(self.model.encode(line)) for line in lines]
        outputs: list[Any] = []
        self.model.use(_BASE)
        with self._lower[-1].register_forward_hook(lambda _, __, output: outputs.append(output)):
            padded = torch.nn.utils.rnn.pad_sequence(tokens, batch_first=True)
            log_odds = self._log_odds(padded, [len(line) for line in tokens])
        self._layers_return_tuples = isinstance(outputs[0], tuple)
        hidden = outputs[0][0] if self._layers_return_tuples else outputs[0]
        for row, line in enumerate(lines):
            self._cache[line] = _Encoded(hidden[row, : len(tokens[row])].clone(), log_odds[row])

    def _log_odds(self, tokens: torch.Tensor, lengths: list[int]) -> torch.Tensor:
        # Padding is on the right, where causal attention never looks, so it needs no mask.
        decoder = self.model.network.get_decoder()
        states = decoder(input_ids=tokens.to(self.model.device), use_cache=False).last_hidden_state
        last = states[range(len(lengths)), [length - 1 for length in lengths]]
        return torch.as_tensor(last.float() @ self._readout)

    @contextlib.contextmanager
    def _lower_layers_giving(self, hidden: torch.Tensor) -> Iterator[None]:
        """Skips the lower layers in place, which leaves masks and positions to the model's code."""
        output = (hidden,) if self._layers_return_tuples else hidden
        for layer in self._lower:
            layer.forward = lambda *args, **kwargs: output
        try:
            yield
        finally:
            for layer in self._lower:
                del layer.forward
