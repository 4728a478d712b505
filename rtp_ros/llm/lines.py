"""Runs the language model over many short lines at once, and pays for each line only once.

The policy's and the reflector's adapters sit on the top layers, and after pretraining only their
last layer changes. What the layers below make of a line is kept, so scoring a line again, or
training on it, runs one layer.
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


class LineScorer:
    def __init__(self, model: LanguageModel, capacity: int = 4096, whole: bool = False) -> None:
        """With `whole`, every layer of the adapters may change, as it does in pretraining."""
        self.model = model
        self._capacity, self._whole = capacity, whole
        self._cache: OrderedDict[tuple[str, Tokens], _Encoded] = OrderedDict()
        self._tokens = functools.lru_cache(capacity)(lambda line: tuple(model.encode(line)))
        if len(model.layers) < 2:
            raise UsageError(f"the model {model.name} needs at least two layers")
        self._top_layers = min(_TOP_LAYERS, len(model.layers) - 1)
        self._lower = list(model.layers[: -self._top_layers])
        self._all_but_last = list(model.layers[:-1])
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
        tokens = list(map(self._tokens, lines))
        encoded = self._encoded(BASE if self._whole else role, tokens)
        skipped = self._lower if self._whole else self._all_but_last
        runs = list(packs(encoded, self._a_pack))
        log_odds = torch.cat([self._resume(role, skipped, pack, encoded) for pack in runs])
        row = {line: at for at, line in enumerate(line for pack in runs for line in pack.lines)}
        shifts = log_odds - torch.stack([encoded[line].base_log_odds for line in row])
        return shifts.cpu()[[row[line] for line in tokens]]

    def _encoded(self, role: str, lines: Sequence[Tokens]) -> dict[Tokens, _Encoded]:
        """The states below the adapters for the base model, and below the last layer for a role."""
        found = {line: one for line in lines if (one := self._cache.get((role, line)))}
        for pack in packs(set(lines) - set(found), self._a_pack):
            found.update(zip(pack.lines, self._encode(role, pack), strict=True))
        for line, one in found.items():
            self._cache[role, line] = one
            self._cache.move_to_end((role, line))
        while len(self._cache) > self._capacity:
            self._cache.popitem(last=False)
        return found

    @torch.no_grad()
    def _encode(self, role: str, pack: Pack) -> list[_Encoded]:
        if role == BASE:
            self.model.use(BASE)
            with self._output_of(self._lower[-1]) as hidden:
                base_log_odds = list(self._log_odds(pack))
        else:
            below = self._encoded(BASE, pack.lines)
            base_log_odds = [below[line].base_log_odds for line in pack.lines]
            with self._output_of(self._all_but_last[-1]) as hidden:
                self._resume(role, self._lower, pack, below)
        rows = zip(pack.paths, base_log_odds, strict=True)
        return [_Encoded(hidden[0][0, path], log_odds) for path, log_odds in rows]

    def _resume(
        self, role: str, skipped: list[torch.nn.Module], pack: Pack, known: dict[Tokens, _Encoded]
    ) -> torch.Tensor:
        """Skips layers in place, which leaves positions and norms to the model's own code."""
        own = zip(pack.lines, pack.shared, strict=True)
        hidden = torch.cat([known[line].hidden[shared:] for line, shared in own])[None]
        output = (hidden,) if self._layers_return_tuples else hidden
        self.model.use(role)
        for layer in skipped:
            layer.forward = lambda *args, **kwargs: output
        try:
            return self._log_odds(pack)
        finally:
            for layer in skipped:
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
