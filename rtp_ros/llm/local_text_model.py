"""A `TextModel` in this process."""

from __future__ import annotations

import copy
import functools
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path

import torch

from rtp_ros.llm import output_adapter
from rtp_ros.llm.drafts import Drafts, load_taught
from rtp_ros.llm.language_model import LanguageModel
from rtp_ros.llm.output_adapter import Directions, OutputAdapter
from rtp_ros.llm.prefix_tree import PrefixTree, Tokens
from rtp_ros.llm.text_model import LEARNED_ROLES, POLICY, TOP_TOKENS, Logits, Query

_REMEMBERED_STATES = 20_000
_DRAFT_CONTEXT_TOKENS = 96
"""Enough for the line that is being written and the one before, which is all that drafts read."""


class LocalTextModel:
    """A local `TextModel`. Test-time adapters are on the output layer, so roles share a cache."""

    def __init__(self, model: LanguageModel, starting: Path | None) -> None:
        """Loads the model, and permanently merges in the adapter in the folder `starting`."""
        self.name, self.fingerprint = model.name, model.fingerprint
        if starting:
            model.merge_adapter(starting)
        model.prepare_for_inference()
        self.network, self._tokenizer = model.network, model.tokenizer
        self._encode_text, self._taught = model.encode_text, load_taught(starting)
        self._head = model.network.get_output_embeddings().weight.detach()
        self._stops = set(model.tokenizer.all_special_ids)
        self.directions = Directions(self._head)
        self.adapters = dict.fromkeys(LEARNED_ROLES, OutputAdapter.zero(self.directions.width))
        self.forget_prompts()

    def use(self, weights: bytes) -> None:
        """Puts test-time adapters in force."""
        self.adapters = output_adapter.loaded(weights, LEARNED_ROLES, self.directions.width)

    def forget_prompts(self) -> None:
        """Empties the caches, so that what follows does not depend on what came before."""
        self.encode = functools.lru_cache(4096)(self._encode_text)
        self._tree, self._drafts = PrefixTree(self.network), Drafts(self.encode, self._taught)
        self._states: OrderedDict[int, torch.Tensor] = OrderedDict()

    def with_empty_caches(self) -> LocalTextModel:
        """Returns a model that shares this one's weights, but not its caches."""
        twin = copy.copy(self)
        twin.forget_prompts()
        return twin

    @torch.no_grad()
    def states(self, prompts: Sequence[Tokens]) -> torch.Tensor:
        """Returns the last hidden state after each prompt, as [prompts, width]."""
        keys, known = list(map(hash, prompts)), self._states
        if new := {k: prompt for k, prompt in zip(keys, prompts, strict=True) if k not in known}:
            computed = self._tree.states(list(new.values())).cpu()
            known.update(zip(new, map(torch.clone, computed), strict=True))
        states = torch.stack([known[key] for key in keys]).float()
        for key in keys:
            known.move_to_end(key)
        while len(known) > _REMEMBERED_STATES:
            known.popitem(last=False)
        return states

    def logits(
        self, role: str, queries: Sequence[Query], writing_after: Sequence[Tokens] = ()
    ) -> list[Logits]:
        """Answers all the queries with at most one forward pass."""
        if not queries:
            return []
        sizes = [len(query.options) for query in queries]
        tokens = [token for query in queries for token in query.options]
        states = self.states([*(query.prompt for query in queries), *self._drafted(writing_after)])
        states = states[: len(queries)].repeat_interleave(torch.tensor(sizes), dim=0)
        starting = (states * self._head[tokens].cpu().float()).sum(dim=1)
        shifts = (self.adapters[role].applied_to(states) * self.directions.of(tokens)).sum(dim=1)
        return list(map(Logits, starting.split(sizes), shifts.split(sizes)))

    def likeliest(self, prompts: Sequence[Tokens], count: int = TOP_TOKENS) -> list[Tokens]:
        """Returns the likeliest next tokens after each prompt, under the starting adapter."""
        logits = torch.nn.functional.linear(self.states(prompts).to(self._head), self._head)
        return list(map(tuple, logits.topk(count, dim=1).indices.tolist()))

    def write(self, prompts: Sequence[Tokens], most_tokens: int) -> list[str]:
        """Decodes greedily. Each pass checks drafts for every line that is still open."""
        replies: list[Tokens] = [() for _ in prompts]
        while rows := [r for r, reply in enumerate(replies) if self._goes_on(reply, most_tokens)]:
            texts = [prompts[row] + replies[row] for row in rows]
            asked = self._drafted(texts)
            # Drafts that an earlier pass has read come first, since they may finish the line.
            if any(hash(text) in self._states for text in texts):
                asked = [draft for draft in asked if hash(draft) in self._states]
            best = dict(zip(asked, self.likeliest(asked, 1), strict=True))
            for row in rows:
                prompt = prompts[row]
                while self._goes_on(replies[row], most_tokens) and prompt + replies[row] in best:
                    replies[row] += best[prompt + replies[row]]
        lines = list(map(self._line, replies))
        for prompt, line in zip(prompts, lines, strict=True):
            self._drafts.remember(self._ending(prompt) + line)
        return lines

    def sample(
        self, prompt: Tokens, temperatures: Sequence[float], most_tokens: int, seed: int
    ) -> list[str]:
        """Writes the lines side by side, one token a pass."""
        replies: list[Tokens] = [() for _ in temperatures]
        generator = torch.Generator().manual_seed(seed)
        while rows := [r for r, reply in enumerate(replies) if self._goes_on(reply, most_tokens)]:
            texts = [prompt + replies[row] for row in rows]
            queries = list(map(Query, texts, self.likeliest(texts)))
            for row, query, logits in zip(rows, queries, self.logits(POLICY, queries), strict=True):
                chances = (torch.add(*logits) / temperatures[row]).softmax(dim=0)
                replies[row] += (query.options[torch.multinomial(chances, 1, generator=generator)],)
        return list(map(self._line, replies))

    def _goes_on(self, reply: Tokens, most_tokens: int) -> bool:
        if not reply:
            return True
        ended = reply[-1] in self._stops or "\n" in self._tokenizer.decode(reply[-1:])
        return not ended and len(reply) < most_tokens

    def _drafted(self, texts: Sequence[Tokens]) -> list[Tokens]:
        """Returns each text, alone and followed by every prefix of its drafts."""
        return [text + draft for text in texts for draft in self._drafts.after(self._ending(text))]

    def _ending(self, tokens: Tokens) -> str:
        return str(self._tokenizer.decode(tokens[-_DRAFT_CONTEXT_TOKENS:]))

    def _line(self, reply: Tokens) -> str:
        return str(self._tokenizer.decode(reply, skip_special_tokens=True)).partition("\n")[0]
