"""Scores many short prompts ("lines") at once, and caches the work on each.

The policy's and the reflector's adapters are on the top layers. The lower layers' output for a line
is cached, so that each role, and each step of pretraining, runs only those few layers.
"""

from __future__ import annotations

import contextlib
import copy
import functools
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import torch

from rtp_ros.llm.packing import Pack, Tokens, packs
from rtp_ros.support.errors import UsageError

if TYPE_CHECKING:
    from rtp_ros.llm.language_model import LanguageModel

ANSWERS = ((" yes", " no"), (" safe", " risky"), (" good", " bad"))
"""The next words whose log-odds stand for feasibility, safety and alignment."""
BASE = "base"

RANK, TOP_LAYERS = 8, 4
_A_PACK = 256


class Scorer(Protocol):
    """A model with an adapter for each role."""

    def shifts(self, role: str, lines: Sequence[str]) -> torch.Tensor:
        """Returns how far an adapter moves each answer's log-odds, as [lines, answers]."""


class _Encoded(NamedTuple):
    hidden: torch.Tensor
    base_log_odds: torch.Tensor
    shifts: dict[str, torch.Tensor]
    """Of each frozen adapter that has read the line."""


class _Replay(torch.nn.Module):
    """Replaces a layer below the adapters, and returns the lower layers' cached output."""

    output: Any = None

    def forward(self, *arguments: Any, **options: Any) -> Any:
        """Returns `output`."""
        return self.output


class LineScorer:
    """A `Scorer` on a model in this process."""

    def __init__(self, model: LanguageModel, capacity: int = 4096, frozen: bool = True) -> None:
        """Makes a scorer. Unless `frozen`, adapters' answers have gradients and are not cached."""
        self.model = model
        self._capacity, self._frozen = capacity, frozen
        self._cache: OrderedDict[Tokens, _Encoded] = OrderedDict()
        self._tokens = functools.lru_cache(capacity)(lambda line: tuple(model.encode(line)))
        if len(model.layers) < 2:
            raise UsageError(f"the model {model.name} needs at least two layers")
        self._top_layers = min(TOP_LAYERS, len(model.layers) - 1)
        self._lower = list(model.layers[: -self._top_layers])
        self._layers_return_tuples = False
        self._decoder, self._replay = model.network.get_decoder(), _Replay()
        self._upper_decoder = _with_stand_in(self._decoder, model.layers, self._lower, self._replay)
        # A new adapter changes nothing, so this one stands for the base model.
        model.add_adapter(BASE, rank=1, top_layers=1)
        head = model.network.get_output_embeddings().weight.detach()
        pairs = [[model.encode(word)[0] for word in pair] for pair in ANSWERS]
        self._readout = torch.stack([head[a].float() - head[b].float() for a, b in pairs], dim=1)
        self._a_pack = _A_PACK if self._can_pack() else 0

    def with_own_cache(self) -> LineScorer:
        """Returns a scorer on the same model, with an empty cache."""
        twin = copy.copy(self)
        twin._cache = OrderedDict()
        return twin

    def add_adapter(self, role: str) -> None:
        """Adds an adapter that changes nothing yet, on the top layers."""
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
        """Returns each line's hidden states below the adapters, and the base model's answers."""
        found = {line: one for line in lines if (one := self._cache.get(line))}
        for pack in packs(set(lines) - set(found), self._a_pack):
            self.model.use(BASE)
            with self._output_of(self._lower[-1]) as hidden:
                answers = self._log_odds(self._decoder, pack)
            for line, path, log_odds in zip(pack.lines, pack.paths, answers, strict=True):
                found[line] = _Encoded(hidden[0][0, path], log_odds, {})
        for line, one in found.items():
            self._cache[line] = one
            self._cache.move_to_end(line)
        while len(self._cache) > self._capacity:
            self._cache.popitem(last=False)
        return found

    def _resume(self, role: str, pack: Pack, known: dict[Tokens, _Encoded]) -> torch.Tensor:
        """Runs the top layers, and leaves positions, masks and norms to the model's own code."""
        own = zip(pack.lines, pack.shared, strict=True)
        hidden = torch.cat([known[line].hidden[shared:] for line, shared in own])[None]
        self._replay.output = (hidden,) if self._layers_return_tuples else hidden
        self.model.use(role)
        return self._log_odds(self._upper_decoder, pack)

    def _log_odds(self, decoder: torch.nn.Module, pack: Pack) -> torch.Tensor:
        network, device = self.model.network, self.model.device
        inputs = {"input_ids": torch.tensor([pack.tokens], device=device)}
        if len(pack.lines) > 1:
            inputs["position_ids"] = torch.tensor([pack.positions], device=device)
            inputs["attention_mask"] = pack.mask(network.dtype).to(device)
        ends = torch.tensor(pack.ends, device=device)
        with _only_at(ends, getattr(self.model.layers[-1], "mlp", None)):
            states = decoder(**inputs, use_cache=False).last_hidden_state
        return torch.as_tensor(states[0, ends].float() @ self._readout)

    @torch.no_grad()
    def _can_pack(self) -> bool:
        """Returns whether several lines can share one sequence in this model.

        Some architectures take no mask, or mix tokens by other means than attention.
        """
        probes = [self._tokens(f"Pick the {thing}:") for thing in ("red box", "tall tin", "toy")]
        alone = torch.cat([self._log_odds(self._decoder, pack) for pack in packs(probes, 0)])
        try:
            together = self._log_odds(self._decoder, next(packs(probes, _A_PACK)))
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


def _with_stand_in(
    decoder: torch.nn.Module,
    layers: torch.nn.ModuleList,
    replaced: Sequence[torch.nn.Module],
    stand_in: torch.nn.Module,
) -> torch.nn.Module:
    """Returns a decoder that shares this one's weights, with a stand-in for some layers."""
    shared = (*decoder.parameters(), *decoder.buffers(), *layers, decoder.config)
    copies = {id(part): part for part in shared} | {id(layer): stand_in for layer in replaced}
    return copy.deepcopy(decoder, copies)


@contextlib.contextmanager
def _only_at(rows: torch.Tensor, mlp: torch.nn.Module | None) -> Iterator[None]:
    """Runs the last layer's MLP only at these rows.

    It is most of that layer's cost, and its output is read only at the ends of lines.
    """
    if mlp is None:
        yield
        return
    shapes: list[torch.Size] = []

    def select(_: object, inputs: tuple[Any, ...], options: dict[str, Any]) -> Any:
        if len(inputs) != 1 or options:  # this MLP takes more, such as a residual
            return None
        shapes.append(inputs[0].shape)
        return (inputs[0][:, rows],), options

    def spread(_: object, __: object, output: Any) -> Any:
        if not shapes:
            return None
        part, *routing = output if isinstance(output, tuple) else (output,)
        whole = part.new_zeros(shapes.pop()).index_copy(1, rows, part)
        return (whole, *routing) if isinstance(output, tuple) else whole

    with mlp.register_forward_pre_hook(select, with_kwargs=True), mlp.register_forward_hook(spread):
        yield
