"""One vLLM server runs the model for the planner and the reflector, who then hold no weights."""

from __future__ import annotations

import functools
from collections.abc import Sequence

import torch
import transformers

from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.backends.local import Backend
from rtp_ros.domains.tabletop.models.reader import Reader
from rtp_ros.domains.tabletop.models.starting import LEARNED_ROLES, READER, Starting
from rtp_ros.learning.store import NO_WEIGHTS
from rtp_ros.llm.language_model import load
from rtp_ros.llm.lines import ANSWERS, Scorer
from rtp_ros.llm.vllm_server import Adapter, VllmServer
from rtp_ros.support.errors import TaskError

_MOST_REMEMBERED = 20_000

Adapters = dict[str, Adapter | None]


class VllmBackend(Backend):
    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self._server = VllmServer(config.vllm, config.vllm.name or config.model.name)
        self._tokenizer = load(transformers.AutoTokenizer, config.model.name)
        self._answers = [self.encode(word)[0] for pair in ANSWERS for word in pair]
        self._log_odds: dict[tuple[str, str], torch.Tensor] = {}
        self._adapters = self._adapters_with(NO_WEIGHTS)

    @functools.cached_property
    def starting(self) -> Starting:
        return Starting(self.config.model)

    @functools.cached_property
    def scorer(self) -> Scorer:
        return self

    def reader(self) -> Reader:
        return Reader(_ServedDecoder(self, self._server))

    def use(self, weights: bytes) -> None:
        old, self._adapters = self._adapters, self._adapters_with(weights)
        self._retire(old)

    def vet(self, lines: Sequence[str]) -> str | None:
        """Loads the new adapters into the server, and holds its answers against the trainer's."""
        new, problem = self._adapters_with(self.pretrained.weights()), None
        try:
            with torch.no_grad():
                trained = [self.pretrained.scorer.shifts(role, lines) for role in new]
            served = [self._shifts(adapter, lines) for adapter in new.values()]
            gap = float((torch.stack(served) - torch.stack(trained)).abs().max())
            if not gap <= self.config.vllm.tolerance:
                problem = f"the server's log-odds are {gap:.2f} from the trainer's"
        except TaskError as error:
            problem = str(error)
        if problem:
            self._retire(new)
        return problem

    def close(self) -> None:
        self._server.close()

    def encode(self, text: str) -> list[int]:
        return list(self._tokenizer(text, add_special_tokens=False).input_ids)

    def shifts(self, role: str, lines: Sequence[str]) -> torch.Tensor:
        return self._shifts(self._adapters[role], lines)

    def _shifts(self, adapter: Adapter | None, lines: Sequence[str]) -> torch.Tensor:
        return self._log_odds_after(adapter, lines) - self._log_odds_after(None, lines)

    def _log_odds_after(self, adapter: Adapter | None, lines: Sequence[str]) -> torch.Tensor:
        """One request for all the lines that were not asked about before."""
        if len(self._log_odds) > _MOST_REMEMBERED:
            self._log_odds.clear()
        name = adapter.name if adapter else ""
        if new := [line for line in dict.fromkeys(lines) if (name, line) not in self._log_odds]:
            log_p = self._server.log_p(adapter, list(map(self.encode, new)), self._answers)
            for line, pairs in zip(new, torch.tensor(log_p).view(len(new), -1, 2), strict=True):
                self._log_odds[name, line] = pairs[:, 0] - pairs[:, 1]
        return torch.stack([self._log_odds[name, line] for line in lines])

    def _adapters_with(self, weights: bytes) -> Adapters:
        shape = load(transformers.AutoConfig, self.config.model.name).get_text_config()
        return {
            role: Adapter.made_of(role, self.starting.of(role), weights, shape.num_hidden_layers)
            for role in LEARNED_ROLES
        }

    def _retire(self, adapters: Adapters) -> None:
        for adapter in adapters.values():
            if adapter and adapter not in self._adapters.values():
                self._server.unload(adapter)


class _ServedDecoder:
    """The server's prefix cache keeps the reading so far."""

    def __init__(self, backend: VllmBackend, server: VllmServer) -> None:
        self._backend, self._server = backend, server
        self._adapter = Adapter.made_of(READER, backend.starting.of(READER), NO_WEIGHTS, 0)
        self.name, self.is_trained = backend.config.model.name, self._adapter is not None

    def encode(self, text: str) -> list[int]:
        return self._backend.encode(text)

    def log_p(self, tokens: list[int], options: list[int]) -> list[float]:
        return self._server.log_p(self._adapter, [tokens], options)[0]
