"""Collects the prompts and replies of one step."""

from __future__ import annotations

from collections import deque

from rtp_ros.loop.records import Exchange

POLICY, INTERNAL, EXTERNAL, HINDSIGHT = (
    "policy", "internal reflector", "external reflector", "hindsight",
)  # fmt: skip
CRITIC = "critic"
"""A chat model that writes the critiques in the internal reflector's place."""
_MOST_KEPT = 1000


class Transcript:
    """A buffer of prompts and replies. The roles add to it, and each step's record empties it."""

    def __init__(self) -> None:
        self._exchanges: deque[Exchange] = deque(maxlen=_MOST_KEPT)

    def add(self, role: str, prompt: str, reply: str) -> None:
        """Notes one question and its answer."""
        self._exchanges.append(Exchange(role, prompt, reply))

    def take(self) -> tuple[Exchange, ...]:
        """Returns what was added since the last call."""
        return tuple(self._exchanges.popleft() for _ in range(len(self._exchanges)))
