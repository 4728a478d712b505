"""A `TextModel` on a vLLM server.

A request names one LoRA, so each role's is the starting adapter together with its own factors on
`lm_head`. A server gives log-probabilities, and not logits. One reference token is therefore left
unchanged by every adapter, and all others are measured against it.
"""

from __future__ import annotations

import copy
import functools
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
import transformers

from rtp_ros.llm import output_adapter
from rtp_ros.llm.checkpoint import Checkpoint
from rtp_ros.llm.language_model import load
from rtp_ros.llm.output_adapter import Directions, OutputAdapter
from rtp_ros.llm.prefix_tree import Tokens
from rtp_ros.llm.settings import Vllm
from rtp_ros.llm.text_model import LEARNED_ROLES, POLICY, REFLECTOR, TOP_TOKENS, Logits, Query
from rtp_ros.llm.vllm_server import MOST_OPTIONS, Adapter, VllmServer, scaled_factors
from rtp_ros.support.errors import UsageError

_GAIN = {POLICY: 1.0, REFLECTOR: 16.0}
"""Scales each role's adapter on the server. A score sums many small shifts, which 16-bit logits
would round away, so the reflector's are enlarged. The policy's cannot be, since the server samples
with them."""
_MOST_REMEMBERED = 50_000
_TOKENS_AT_ONCE = 8192
_HEAD = "base_model.model.lm_head"


class ServedTextModel:
    """A `TextModel` that queries a vLLM server.

    It holds the tokenizer, and reads the output embeddings only to write a learned adapter.
    """

    def __init__(self, settings: Vllm, checkpoint: Checkpoint, starting: Path | None) -> None:
        self._server = VllmServer(settings, settings.name or checkpoint.name)
        self._checkpoint = checkpoint
        self._tokenizer = load(transformers.AutoTokenizer, checkpoint.name)
        if not self._tokenizer.all_special_ids:
            why = "has no special token to measure logits against; use model.backend: local"
            raise UsageError(f"model.name: {checkpoint.name} {why}")
        self._reference = self._tokenizer.all_special_ids[0]  # never occurs in encoded text
        self.encode = functools.lru_cache(4096)(self._encode)
        self._factors = scaled_factors(starting) if starting else {}
        self._starting = Adapter.of_factors("roles", self._factors)
        self._learned: dict[str, Adapter | None] = {}
        self._known: dict[tuple[str, Tokens, int], float] = {}
        """By adapter, prompt and token: how far its logit is above the reference token's."""

    def use(self, weights: bytes) -> None:
        """Puts test-time adapters in force, and has the server drop the ones before."""
        earlier = copy.copy(self)
        self._learned = self.with_weights(weights)._learned
        earlier.unload(keeping=self)

    def with_weights(self, weights: bytes) -> ServedTextModel:
        """Returns the same model under other test-time adapters."""
        directions = Directions(embeddings := self._checkpoint.output_embeddings())
        adapters = output_adapter.loaded(weights, LEARNED_ROLES, directions.width)
        twin = copy.copy(self)
        twin._learned = {
            role: self._served(role, adapter, directions, len(embeddings))
            for role, adapter in adapters.items()
            if adapter.up.numel()
        }
        return twin

    def unload(self, keeping: ServedTextModel) -> None:
        """Has the server drop the test-time adapters that the other model does not use."""
        for adapter in set(self._learned.values()) - set(keeping._learned.values()):
            if adapter:
                self._server.unload(adapter)

    def close(self) -> None:
        """Has the server drop every adapter that this process used."""
        self._server.close()

    def logits(
        self, role: str, queries: Sequence[Query], writing_after: Sequence[Tokens] = ()
    ) -> list[Logits]:
        """Queries the starting adapter, and also the role's test-time adapter if it has one."""
        starting = self._relative_logits(self._starting, queries)
        learned = self._relative_logits(self._learned.get(role, self._starting), queries)
        return [Logits(a, (b - a) / _GAIN[role]) for a, b in zip(starting, learned, strict=True)]

    def write(self, prompts: Sequence[Tokens], most_tokens: int) -> list[str]:
        """Decodes greedily, in one request."""
        return self._lines(self._starting, prompts, max_tokens=most_tokens, temperature=0)

    def sample(
        self, prompt: Tokens, temperatures: Sequence[float], most_tokens: int, seed: int
    ) -> list[str]:
        """Samples lines, with one request for each run of equal temperatures."""
        adapter, lines = self._learned.get(POLICY, self._starting), []
        for temperature, run in itertools.groupby(temperatures):
            sampling = {"temperature": min(temperature, 2), "top_k": TOP_TOKENS, "seed": seed}
            count = len(list(run))
            lines += self._lines(adapter, [prompt], max_tokens=most_tokens, n=count, **sampling)
        return lines

    def _lines(
        self, adapter: Adapter | None, prompts: Sequence[Tokens], **sampling: float
    ) -> list[str]:
        return self._server.lines(adapter, list(map(list, prompts)), sampling) if prompts else []

    def _encode(self, text: str) -> Tokens:
        return tuple(
            self._tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)
        )

    def _served(
        self, role: str, adapter: OutputAdapter, directions: Directions, tokens: int
    ) -> Adapter | None:
        rows = torch.arange(tokens).split(_TOKENS_AT_ONCE)
        up = torch.cat([directions.of(some.tolist()) @ adapter.up for some in rows])
        up[self._reference] = 0
        head = {f"{_HEAD}.lora_A.weight": adapter.down, f"{_HEAD}.lora_B.weight": _GAIN[role] * up}
        return Adapter.of_factors(role, self._factors | head)

    def _relative_logits(
        self, adapter: Adapter | None, queries: Sequence[Query]
    ) -> list[torch.Tensor]:
        known, name = self._known, adapter.name if adapter else ""
        if len(known) > _MOST_REMEMBERED:
            known.clear()
        pairs = dict.fromkeys((q.prompt, token) for q in queries for token in q.options)
        for batch in _batches([pair for pair in pairs if (name, *pair) not in known]):
            prompts = list(dict.fromkeys(prompt for prompt, _ in batch))
            tokens = list(dict.fromkeys([self._reference, *(token for _, token in batch)]))
            rows = self._server.log_p(adapter, list(map(list, prompts)), tokens)
            log_p = dict(zip(prompts, rows, strict=True))
            for prompt, token in batch:
                known[name, prompt, token] = log_p[prompt][tokens.index(token)] - log_p[prompt][0]
        return [torch.tensor([known[name, q.prompt, x] for x in q.options]) for q in queries]


def _batches(pairs: Sequence[tuple[Tokens, int]]) -> Iterator[list[tuple[Tokens, int]]]:
    """Splits prompts and tokens into batches that each fit one request.

    A request has one list of tokens for all its prompts, which must include the reference token.
    """
    batch: list[tuple[Tokens, int]] = []
    tokens: set[int] = set()
    for prompt, token in pairs:
        if token not in tokens and len(tokens) == MOST_OPTIONS - 1:
            yield batch
            batch, tokens = [], set()
        batch.append((prompt, token))
        tokens.add(token)
    if batch:
        yield batch
