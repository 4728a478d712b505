"""Runs the language model over many short lines at once, and pays for each line only once.

The policy's and the reflector's adapters sit on the top layers. What the layers below make of a
line is kept, so that each role, and each step of pretraining, runs only those few layers.
"""

from __future__ import annotations

import contextlib
import copy
import functools
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Protocol

import torch

from rtp_ros.llm.language_model import LanguageModel
from rtp_ros.llm.packing import Pack, Tokens, packs
from rtp_ros.support.errors import UsageError

ANSWERS = ((" yes", " no"), (" safe", " risky"), (" good", " bad"))
"""The next words whose log-odds stand for feasibility, safety and alignment."""
BASE = "base"

RANK, _TOP_LAYERS = 8, 4
_A_PACK = 256


class Scorer(Protocol):
    def shifts(self, role: str, lines: Sequence[str]) -> torch.Tensor:
        """How far an adapter moves each answer's log-odds after each line, as [lines, answers]."""


class _Encoded(NamedTuple):
    hidden: torch.Tensor
    base_log_odds: torch.Tensor
    shifts: dict[str, torch.Tensor]
    """Of each frozen adapter that has read the line."""


class LineScorer:
    def __init__(self, model: LanguageModel, capacity: int = 4096, frozen: bool = True) -> None:
        """Unless the adapters are `frozen`, their answers are not kept, and have gradients."""
        self.model = model
        self._capacity, self._frozen = capacity, frozen
        self._cache: OrderedDict[Tokens, _Encoded] = OrderedDict()
        self._tokens = functools.lru_cache(capacity)(lambda line: tuple(model.encode(line)))
        if len(model.layers) < 2:
            raise UsageError(f"the model {model.name} needs at least two layers")
        self._top_layers = min(_TOP_LAYERS, len(model.layers) - 1)
        self._lower = list(model.layers[: -self._top_layers])
        self._layers_return_tuples = False
        # A new adapter changes nothing, so this one stands for the base model.
        model.add_adapter(BASE, rank=1, top_layers=1)
        head = model.network.get_output_embeddings().weight.detach()
        pairs = [[model.encode(word)[0] for word in pair] for pair in ANSWERS]
        self._readout = torch.stack([head[a].float() - head[b].float() for a, b in pairs], dim=1)
        self._a_pack = _A_PACK if self._can_pack() else 0

    def with_own_cache(self) -> LineScorer:
        twin = copy.copy(self)
        twin._cache = OrderedDict()
        return twin

    def add_adapter(self, role: str) -> None:
        self.model.add_adapter(role, RANK, self._top_layers)

    def shifts(self, role: str, lines: Sequence[str]) -> torch.Tensor:
        """Returns how far an adapter moves each answer's log-odds, as [lines, answers]."""
        tokens = list(map(self._tokens, lines))
        encoded = self._encoded(tokens)
        found = {line: one.shifts[role] for line, one in encoded.items() if role in one.shifts}
        with torch.set_grad_enabled(torch.is_grad_enabled() and not self._frozen):
            for pack in packs(encoded.keys() - found.keys(), self._a_pack):
                for line, log_odds in zip(
                    pack.lines, self._resume(role, pack, encoded), strict=True
                ):
                    found[line] = (log_odds - encoded[line].base_log_odds).cpu()
                    if self._frozen:
                        encoded[line].shifts[role] = found[line]
        return torch.stack([found[line] for line in tokens])

    @torch.no_grad()
    def _encoded(self, lines: Sequence[Tokens]) -> dict[Tokens, _Encoded]:
        """The states below the adapters, and the base model's answers."""
        found = {line: one for line in lines if (one := self._cache.get(line))}
        for pack in packs(set(lines) - set(found), self._a_pack):
            self.model.use(BASE)
            with self._output_of(self._lower[-1]) as hidden:
                answers = self._log_odds(pack)
            for line, path, log_odds in zip(pack.lines, pack.paths, answers, strict=True):
                found[line] = _Encoded(hidden[0][0, path], log_odds, {})
        for line, one in found.items():
            self._cache[line] = one
            self._cache.move_to_end(line)
        while len(self._cache) > self._capacity:
            self._cache.popitem(last=False)
        return found

    def _resume(self, role: str, pack: Pack, known: dict[Tokens, _Encoded]) -> torch.Tensor:
        """Skips layers in place, which leaves positions and norms to the model's own code."""
        own = zip(pack.lines, pack.shared, strict=True)
        hidden = torch.cat([known[line].hidden[shared:] for line, shared in own])[None]
        output = (hidden,) if self._layers_return_tuples else hidden
        self.model.use(role)
        for layer in self._lower:
            layer.forward = lambda *args, **kwargs: output
        try:
            return self._log_odds(pack)
        finally:
            for layer in self._lower:
                del layer.forward

    def _log_odds(self, pack: Pack) -> torch.Tensor:
        network, device = self.model.network, self.model.device
        inputs = {"input_ids": torch.tensor([pack.tokens], device=device)}
        if len(pack.lines) > 1:
            inputs["position_ids"] = torch.tensor([pack.positions], device=device)
            inputs["attention_mask"] = pack.mask(network.dtype).to(device)
        ends = torch.tensor(pack.ends, device=device)
        with _only_at(ends, getattr(self.model.layers[-1], "mlp", None)):
            states = network.get_decoder()(**inputs, use_cache=False).last_hidden_state
        return torch.as_tensor(states[0, ends].float() @ self._readout)

    @torch.no_grad()
    def _can_pack(self) -> bool:
        """Some architectures take no mask, or mix tokens by other means than attention."""
        probes = [self._tokens(f"Pick the {thing}:") for thing in ("red box", "tall tin", "toy")]
        alone = torch.cat([self._log_odds(pack) for pack in packs(probes, 0)])
        try:
            together = self._log_odds(next(packs(probes, _A_PACK)))
        except (RuntimeError, TypeError, ValueError):
            return False
        return bool((together - alone).abs().max() < 0.2 * (alone - alone.mean(0)).abs().max())

    @contextlib.contextmanager
    def _output_of(self, layer: torch.nn.Module) -> Iterator[list[torch.Tensor]]:
        outputs: list[torch.Tensor] = []

        def keep(_: object, __: object, output: Any) -> None:
            self._layers_return_tuples = isinstance(output, tuple)
            outputs.append(output[0] if self._layers_return_tuples else output)

        with layer.register_forward_hook(keep):
            yield outputs


@contextlib.contextmanager
def _only_at(rows: torch.Tensor, mlp: torch.nn.Module | None) -> Iterator[None]:
    """The last layer's MLP is most of its cost, and is of no use but at the ends of lines."""
    if mlp is None:
        yield
        return
    whole = mlp.forward

    def forward(states: torch.Tensor, *more: Any, **named: Any) -> Any:
        if more or named or not isinstance(part := whole(states[:, rows]), torch.Tensor):
            return whole(states, *more, **named)
        return part.new_zeros(states.shape).index_copy(1, rows, part)

    mlp.forward = forward
    try:
        yield
    finally:
        del mlp.forward
