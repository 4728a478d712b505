"""One vLLM server runs the model for the planner and the reflector, who then hold no weights."""

from __future__ import annotations

import functools
from collections.abc import Sequence

import torch
import transformers

from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.backends.local import Backend
from rtp_ros.domains.tabletop.models.starting import LEARNED_ROLES, Starting
from rtp_ros.llm.language_model import load
from rtp_ros.llm.lines import ANSWERS, Scorer
from rtp_ros.llm.vllm_server import Adapter, VllmServer

_MOST_REMEMBERED = 20_000


class VllmBackend(Backend):
    """The back end whose language model runs on a vLLM server. It is its own `Scorer`."""

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self._server = VllmServer(config.vllm, config.vllm.name or config.model.name)
        self._tokenizer = load(transformers.AutoTokenizer, config.model.name)
        self._answers = [self.encode(word)[0] for pair in ANSWERS for word in pair]
        self._log_odds: dict[tuple[str, str], torch.Tensor] = {}
        self._adapters = {
            role: Adapter.from_folder(role, self.starting.of(role)) for role in LEARNED_ROLES
        }

    @functools.cached_property
    def starting(self) -> Starting:
        """The folder of starting adapters, read without loading the model."""
        return Starting(self.config.model)

    @functools.cached_property
    def scorer(self) -> Scorer:
        """This back end itself, which scores on the server."""
        return self

    def close(self) -> None:
        """Unloads the adapters that this process has used from the server."""
        self._server.close()

    def encode(self, text: str) -> list[int]:
        """Returns a text's token ids, without special tokens."""
        return list(self._tokenizer(text, add_special_tokens=False).input_ids)

    def shifts(self, role: str, lines: Sequence[str]) -> torch.Tensor:
        """Returns what a role's adapter adds to the base model's log-odds for each line."""
        adapter = self._adapters[role]
        return self._log_odds_after(adapter, lines) - self._log_odds_after(None, lines)

    def _log_odds_after(self, adapter: Adapter | None, lines: Sequence[str]) -> torch.Tensor:
        """Returns the answers' log-odds after each line. Uncached lines share one request."""
        if len(self._log_odds) > _MOST_REMEMBERED:
            self._log_odds.clear()
        name = adapter.name if adapter else ""
        if new := [line for line in dict.fromkeys(lines) if (name, line) not in self._log_odds]:
            log_p = self._server.log_p(adapter, list(map(self.encode, new)), self._answers)
            for line, pairs in zip(new, torch.tensor(log_p).view(len(new), -1, 2), strict=True):
                self._log_odds[name, line] = pairs[:, 0] - pairs[:, 1]
        return torch.stack([self._log_odds[name, line] for line in lines])
