"""Guesses how a reply goes on, so that one forward pass can check several tokens.

This is speculative decoding by n-gram lookup. A guess never changes what is written.
"""

from __future__ import annotations

from rtp_ros.llm.prefix_tree import Tokens

MOST_DRAFTS = 3
_LONGEST_MATCH, _LONGEST_DRAFT, _MOST_KEPT = 6, 14, 20_000


class Drafts:
    """Remembers what followed each run of tokens in earlier replies."""

    def __init__(self) -> None:
        self._following: dict[Tokens, list[Tokens]] = {}

    def remember(self, prompt: Tokens, reply: Tokens) -> None:
        """Notes a finished reply."""
        if len(self._following) > _MOST_KEPT:
            self._following.clear()
        text = prompt[-_LONGEST_MATCH:] + reply
        for at in range(len(text) - len(reply), len(text)):
            for length in range(1, min(at, _LONGEST_MATCH) + 1):
                ending, draft = text[at - length : at], text[at : at + _LONGEST_DRAFT]
                latest = dict.fromkeys([draft, *self._following.get(ending, ())])
                self._following[ending] = list(latest)[:MOST_DRAFTS]

    def after(self, tokens: Tokens) -> list[Tokens]:
        """Returns what lately followed the endings of these tokens, the longest ending first."""
        endings = (tokens[-length:] for length in range(_LONGEST_MATCH, 1, -1))
        drafts = [draft for ending in endings for draft in self._following.get(ending, ())]
        return list(dict.fromkeys(drafts or self._following.get(tokens[-1:], [()])[:1]))
