"""Guesses how a reply goes on, so that one forward pass can check several tokens.

This is speculative decoding by n-gram lookup. A guess never changes what is written.
"""

from __future__ import annotations

from rtp_ros.llm.prefix_tree import Tokens

_LONGEST_MATCH, _LONGEST_DRAFT, _MOST_KEPT = 6, 14, 20_000


class Drafts:
    """Remembers what followed each run of tokens in earlier replies."""

    def __init__(self) -> None:
        self._following: dict[Tokens, Tokens] = {}

    def remember(self, prompt: Tokens, reply: Tokens) -> None:
        """Notes a finished reply."""
        if len(self._following) > _MOST_KEPT:
            self._following.clear()
        text = prompt[-_LONGEST_MATCH:] + reply
        for at in range(len(text) - len(reply), len(text)):
            for length in range(1, min(at, _LONGEST_MATCH) + 1):
                self._following[text[at - length : at]] = text[at : at + _LONGEST_DRAFT]

    def after(self, tokens: Tokens) -> Tokens:
        """Returns what last followed the longest known ending of these tokens."""
        endings = (tokens[-length:] for length in range(_LONGEST_MATCH, 0, -1))
        return next(filter(None, map(self._following.get, endings)), ())
