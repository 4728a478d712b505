"""Lets one process use another's `Scorer`, and with it that process's weights and cache."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import torch

if TYPE_CHECKING:
    from rtp_ros.llm.lines import Scorer


class RemoteScorer:
    """A `Scorer` whose queries go as JSON to `answer` in the other process."""

    def __init__(self, ask: Callable[[str], str]) -> None:
        self._ask = ask

    def shifts(self, role: str, lines: Sequence[str]) -> torch.Tensor:
        """Returns how far an adapter moves each answer's log-odds, as [lines, answers]."""
        return torch.tensor(json.loads(self._ask(json.dumps([role, list(lines)]))))


def answer(scorer: Scorer, query: str) -> str:
    """Returns a scorer's answer to a `RemoteScorer`'s query."""
    role, lines = json.loads(query)
    return json.dumps(scorer.shifts(role, lines).tolist())
