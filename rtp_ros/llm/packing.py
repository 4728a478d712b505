"""Packs many lines of tokens into one sequence, in which a shared prefix appears once.

The lines form a tree. Each token has the position that it has in its own line, and attends only to
its ancestors, so its hidden state is the same as in that line alone.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
import torch

Tokens = tuple[int, ...]


@dataclass
class Pack:
    """Lines of tokens as one sequence, in which a shared prefix is held only once."""

    lines: list[Tokens] = field(default_factory=list)
    paths: list[list[int]] = field(default_factory=list)
    """For each line, where its tokens are in the sequence."""
    shared: list[int] = field(default_factory=list)
    """For each line, how many of its first tokens were there already."""
    tokens: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)

    def add(self, line: Tokens) -> None:
        """Adds a line. Lines must be distinct and sorted, so each shares most with the last."""
        pairs = zip(self.lines[-1] if self.lines else (), line, strict=False)
        shared = sum(1 for _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs))
        new = range(len(self.tokens), len(self.tokens) + len(line) - shared)
        self.paths.append([*(self.paths[-1][:shared] if shared else ()), *new])
        self.lines.append(line)
        self.shared.append(shared)
        self.tokens += line[shared:]
        self.positions += range(shared, len(line))

    @property
    def ends(self) -> list[int]:
        """The index in the sequence of each line's last token."""
        return [path[-1] for path in self.paths]

    def mask(self, dtype: torch.dtype) -> torch.Tensor:
        """Returns the mask to add to the attention scores, as [1, 1, queries, keys]."""
        related = np.zeros((len(self.tokens),) * 2, dtype=bool)
        for path, shared in zip(self.paths, self.shared, strict=True):
            related[path[shared] : path[-1] + 1, path] = True
        hidden = torch.from_numpy(~np.tril(related))
        return (hidden.to(dtype) * torch.finfo(dtype).min)[None, None]


def packs(lines: Iterable[Tokens], most_tokens: int) -> Iterator[Pack]:
    """Yields the lines in packs of about `most_tokens`, since attention's cost is quadratic."""
    pack = Pack()
    for line in sorted(set(lines)):
        pack.add(line)
        if len(pack.tokens) >= most_tokens:
            yield pack
            pack = Pack()
    if pack.lines:
        yield pack
