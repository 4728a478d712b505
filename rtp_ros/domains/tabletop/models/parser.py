"""The local parser: a sentence encoder with a LoRA adapter, a tagger of words and a link scorer."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import peft
import safetensors.torch
import torch
import transformers
from torch import nn

from rtp_ros.domains.tabletop.instructions.parse import (
    KEYWORDS,
    Edge,
    Link,
    Node,
    Parse,
    Phrase,
    Role,
    nodes_of,
)
from rtp_ros.llm.language_model import load, load_frozen
from rtp_ros.llm.settings import READER_MODEL, Model
from rtp_ros.support.errors import ErrorCode, TaskError, UsageError

FILE = "parser.safetensors"
ROLES, LINKS = list(Role), list(Link)
_RANK, _WIDTH, _PAIR_WIDTH, _FARTHEST = 24, 256, 128, 6
_MOST_TOKENS, _WORTH_TELLING = 500, 0.02


class ParserNetwork(nn.Module):
    """The encoder, the word tagger and the link scorer. Only the adapter and heads are trained."""

    def __init__(self, settings: Model) -> None:
        super().__init__()
        base = load_frozen(transformers.AutoModel, READER_MODEL, settings)
        self.tokenizer = load(transformers.AutoTokenizer, READER_MODEL, split_special_tokens=True)
        # The lowest layers stay as they are, so that the backward pass can stop above them.
        maps = r"encoder\.layer\.([3-9]|1\d)\.(attention\.attn\.[qv]|\w+\.dense)"
        lora = peft.LoraConfig(r=_RANK, lora_alpha=2 * _RANK, target_modules=maps)
        self.encoder: Any = peft.get_peft_model(base, lora)
        width = base.config.hidden_size
        self.narrow = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, _WIDTH))
        self.tagger = nn.Sequential(nn.GELU(), nn.Linear(_WIDTH, len(ROLES)))
        self.keywords = nn.Parameter(torch.randn(len(KEYWORDS), _WIDTH))
        self.mixer = nn.TransformerDecoderLayer(
            _WIDTH, 4, 2 * _WIDTH, dropout=0.0, batch_first=True, norm_first=True
        )
        self.ends = nn.Sequential(nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 4 * _PAIR_WIDTH))
        self.distance = nn.Embedding(2 * _FARTHEST + 2, _PAIR_WIDTH)
        self.scorer = nn.Linear(_PAIR_WIDTH, len(LINKS))
        nn.init.constant_(self.scorer.bias, -6.0)  # nearly all pairs have no link
        self.to(base.device).eval()

    def trained(self) -> dict[str, nn.Parameter]:
        """Returns the parameters that training changes, by name."""
        return {name: value for name, value in self.named_parameters() if value.requires_grad}

    def states(self, sentences: Sequence[Phrase]) -> tuple[torch.Tensor, torch.Tensor]:
        """Returns the words' hidden states, as [sentences, words, width], and a padding mask."""
        batch = self.tokenizer(
            list(map(list, sentences)), is_split_into_words=True, padding=True, return_tensors="pt"
        )
        if batch.input_ids.shape[1] > _MOST_TOKENS:
            raise TaskError(ErrorCode.INVALID_GOAL, "the instruction has too many words")
        pooling = torch.zeros(len(sentences), max(map(len, sentences)), batch.input_ids.shape[1])
        owners = ((row, enumerate(batch.word_ids(row))) for row in range(len(sentences)))
        cells = [(row, word, at) for row, own in owners for at, word in own if word is not None]
        pooling[tuple(torch.tensor(cells).reshape(-1, 3).T)] = 1
        tokens = self.encoder(**batch.to(self.keywords.device)).last_hidden_state
        padding = torch.arange(pooling.shape[1]) >= torch.tensor([[len(s)] for s in sentences])
        return self.narrow(_means(pooling, tokens).float()), padding.to(tokens.device)

    def links(
        self, states: torch.Tensor, padding: torch.Tensor, nodes: Sequence[Sequence[Node]]
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Returns logits as [sentences, source, target, link], and which nodes are padding.

        The keywords come before each sentence's own nodes.
        """
        pooling = torch.zeros(len(nodes), max(map(len, nodes)), states.shape[1])
        for row, own in enumerate(nodes):
            for column, node in enumerate(own):
                pooling[row, column, list(node.at)] = 1
        whole = _means(~padding[:, None], states)
        vectors = torch.cat([self.keywords + whole, _means(pooling, states)], dim=1)
        order = torch.arange(vectors.shape[1], device=states.device) - len(KEYWORDS)
        absent = order >= order.new_tensor([[len(own)] for own in nodes])
        masks = {"tgt_key_padding_mask": absent, "memory_key_padding_mask": padding}
        a, b, c, d = self.ends(self.mixer(vectors, states, **masks)).chunk(4, dim=-1)
        apart = (order - order[:, None]).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST
        apart = apart.masked_fill((order < 0) | (order[:, None] < 0), 2 * _FARTHEST + 1)
        pairs = a[:, :, None] + b[:, None] + c[:, :, None] * d[:, None] + self.distance(apart)
        return self.scorer(nn.functional.gelu(pairs)), absent


class LocalParser:
    """Parses with the trained weights, and embeds names with the adapter turned off."""

    def __init__(self, settings: Model, folder: Path) -> None:
        self._network = network = ParserNetwork(settings)
        try:
            stored = safetensors.torch.load_file(folder / FILE)
            network.load_state_dict({key: stored[key] for key in network.trained()}, strict=False)
        except (OSError, KeyError, RuntimeError, safetensors.SafetensorError) as error:
            raise UsageError(f"{folder / FILE}: cannot load the reader: {error}") from error

    @torch.no_grad()
    def parse(self, words: Phrase, named: Collection[int] = ()) -> Parse:
        """Returns the probabilities of roles, and of links between the likeliest phrases."""
        states, padding = self._network.states([words])
        logits = self._network.tagger(states[0])
        logits[list(named), ROLES.index(Role.UNKNOWN)] = -torch.inf
        chances = logits.softmax(dim=-1)
        nodes = nodes_of(words, [ROLES[best] for best in chances.argmax(dim=-1).tolist()])
        links = self._network.links(states, padding, [nodes])[0][0].sigmoid()
        every = [*KEYWORDS.values(), *nodes]
        edges = {
            Edge(every[a], LINKS[link], every[b]): float(links[a, b, link])
            for a, b, link in (links > _WORTH_TELLING).nonzero().tolist()
        }
        roles = [dict(zip(ROLES, row, strict=True)) for row in chances.tolist()]
        return Parse(words, roles, nodes, edges)

    def is_word(self, word: str) -> bool:
        """Returns whether a word is common English, judged by whether it is a single token."""
        return len(self._network.tokenizer.tokenize(word)) == 1

    def embed(self, phrases: Sequence[str]) -> torch.Tensor:
        """Returns a unit vector for each phrase."""
        return embed(self._network, phrases)


@torch.no_grad()
def embed(network: ParserNetwork, phrases: Sequence[str]) -> torch.Tensor:
    """Returns the encoder's own sentence embeddings, as [phrases, width]."""
    batch = network.tokenizer(list(phrases), padding=True, truncation=True, return_tensors="pt")
    with network.encoder.disable_adapter():
        tokens = network.encoder(**batch.to(network.keywords.device)).last_hidden_state
    means = _means(batch.attention_mask[:, None], tokens)[:, 0]
    return nn.functional.normalize(means.float().cpu(), dim=1)


def _means(weights: torch.Tensor, states: torch.Tensor) -> torch.Tensor:
    weights = weights.to(states)
    return weights / weights.sum(dim=-1, keepdim=True).clamp(min=1) @ states
