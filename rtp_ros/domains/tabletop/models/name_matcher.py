"""Judges whether a phrase can mean a thing of a given name, from their sentence embeddings."""

from __future__ import annotations

import itertools
import json
from collections.abc import Callable, Sequence
from pathlib import Path

import safetensors.torch
import torch
from torch import nn

from rtp_ros.domains.tabletop.instructions import lexicon
from rtp_ros.support.errors import UsageError

FILE, PAIRS = "matcher.safetensors", "pairs.json"
Pairs = dict[str, dict[str, float]]
"""For each phrase that was taught, how surely it means each name."""
Embed = Callable[[Sequence[str]], torch.Tensor]
_WIDTH, _RANK, _MOST_REMEMBERED = 768, 192, 5000
_UNPAIRED = 0.45


class MatcherNetwork(nn.Module):
    """Scores a match as the embeddings' cosine plus a learned correction.

    The cosine alone would match "fork" to a spoon, and would not match "fruit" to an apple.
    """

    def __init__(self) -> None:
        super().__init__()
        self.asked, self.named = (
            nn.Sequential(nn.Linear(_WIDTH, 2 * _RANK), nn.GELU(), nn.Linear(2 * _RANK, _RANK))
            for _ in range(2)
        )
        self.line = nn.Parameter(torch.tensor([12.0, -9.0]))

    def forward(self, phrases: torch.Tensor, names: torch.Tensor) -> torch.Tensor:
        """Returns logits, as [phrases, names]."""
        correction = self.asked(10 * phrases) @ self.named(10 * names).T
        return self.line[0] * phrases @ names.T + self.line[1] + correction


class NameMatcher:
    """Looks up the pairs that were taught, and leaves the others to the network."""

    def __init__(self, embed: Embed, folder: Path) -> None:
        self._embed, self._network = embed, MatcherNetwork()
        self._known: dict[str, torch.Tensor] = {}
        try:
            self._network.load_state_dict(safetensors.torch.load_file(folder / FILE))
            pairs: Pairs = json.loads((folder / PAIRS).read_bytes())
        except (OSError, ValueError, RuntimeError, safetensors.SafetensorError) as error:
            raise UsageError(f"{folder}: cannot load the reader: {error}") from error
        self._pairs: Pairs = {}
        for phrase, own in pairs.items():
            joined = {_joined(name): chance for name, chance in own.items()}
            self._pairs.setdefault(_joined(phrase), {}).update(joined)

    @torch.no_grad()
    def fits(self, phrase: str, names: Sequence[str]) -> list[float]:
        """Returns for each name the probability that the phrase can mean it."""
        vectors = self._vectors([phrase, *names])
        guesses = self._network(vectors[:1], vectors[1:])[0].sigmoid().tolist()
        forms = itertools.islice(itertools.product(*map(lexicon.stems, phrase.split())), 64)
        taught = {k: v for form in forms for k, v in self._pairs.get("".join(form), {}).items()}
        # Two names that were both in training, but not as a pair, are at most a doubtful match.
        return [
            taught.get(name, guess * (_UNPAIRED if taught and name in self._pairs else 1))
            for name, guess in zip(map(_joined, names), guesses, strict=True)
        ]

    def likeness(self, text: str, others: Sequence[str]) -> list[float]:
        """Returns the cosine between a text and each of the others."""
        vectors = self._vectors([text, *others])
        return list((vectors[1:] @ vectors[0]).tolist())

    def _vectors(self, texts: Sequence[str]) -> torch.Tensor:
        if len(self._known) > _MOST_REMEMBERED:
            self._known.clear()
        if new := [text for text in dict.fromkeys(texts) if text not in self._known]:
            self._known.update(zip(new, self._embed(new), strict=True))
        return torch.stack([self._known[text] for text in texts])


def _joined(name: str) -> str:
    """Removes spaces, so that "armchair" matches "arm chair"."""
    return name.replace(" ", "")
