"""What the text domain asks of a causal model, wherever it runs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import torch

from rtp_ros.llm.prefix_tree import Tokens

POLICY, REFLECTOR = "policy", "reflector"
LEARNED_ROLES = (POLICY, REFLECTOR)
TOP_TOKENS = 20
"""Where the policy writes freely, it samples from this many of the likeliest tokens."""


class Query(NamedTuple):
    """A request for the logits of some tokens as the next one after a prompt."""

    prompt: Tokens
    options: Tokens


class Logits(NamedTuple):
    """The answer to a query, with one number for each option."""

    starting: torch.Tensor
    """Under the starting adapter. Only the differences between options have a meaning."""
    shift: torch.Tensor
    """What the role's test-time adapter adds."""


class TextModel(Protocol):
    """A model with its starting adapter, and a test-time adapter for each learned role."""

    def encode(self, text: str) -> Tokens:
        """Returns the text's tokens. No text ever becomes a special token."""

    def logits(
        self, role: str, queries: Sequence[Query], writing_after: Sequence[Tokens] = ()
    ) -> list[Logits]:
        """Answers all the queries at once.

        `writing_after` names the prompts whose replies `write` will probably be asked for next.
        It changes no answer, and lets a model check drafts of those replies in the same pass.
        """

    def write(self, prompts: Sequence[Tokens], most_tokens: int) -> list[str]:
        """Returns the likeliest rest of the line after each prompt, under the starting adapter."""

    def sample(
        self, prompt: Tokens, temperatures: Sequence[float], most_tokens: int, seed: int
    ) -> list[str]:
        """Returns one line of the policy's for each temperature."""

    def use(self, weights: bytes) -> None:
        """Puts test-time adapters in force."""
