"""A linear head on named features, which test-time learning fits in closed form.

A feature's name says how something is done, and its value says to what: for example, `pick _
firmly / meaning` and the vector of the thing's name. So each way of acting has its own weights,
and what is learned of one thing reaches those whose vectors are like its own.
"""

from __future__ import annotations

import functools
import hashlib
import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import safetensors.numpy
import scipy.linalg
from numpy.typing import NDArray

from rtp_ros.support.errors import UsageError

Array = NDArray[np.float32]
Features = Mapping[str, Array]
_Blocks = dict[str, tuple[NDArray[np.int_], Array]]

_MOST_PASSES = 8
_TENSOR = re.compile(r"head/(\w+)/(\d+)/keys")


class Case(NamedTuple):
    """What the head should add to one action's log-odds."""

    features: Features
    shift: float
    side: int = 0
    """1 if any more would do as well, -1 if any less would, and 0 if it is to be met exactly."""
    weight: float = 1.0

    def shortfall(self, shift: float) -> float:
        """Returns how far this shift is from what is wanted."""
        gap = self.shift - shift
        return max(self.side * gap, 0.0) if self.side else abs(gap)


class Head:
    """A linear function of named features.

    Its weights are kept under hashes of the features' names, since those hold users' text.
    """

    def __init__(self, weights: Mapping[int, Array] | None = None) -> None:
        self.weights = dict(weights or {})

    def __bool__(self) -> bool:
        return bool(self.weights)

    def __call__(self, features: Features) -> float:
        """Returns what it adds to the log-odds of an action with these features."""
        if not self.weights:
            return 0.0
        found = ((self.weights.get(_key(name)), value) for name, value in features.items())
        return sum((float(w @ value) for w, value in found if w is not None), 0.0)

    def knows(self, name: str) -> bool:
        """Returns whether a feature has weights. One that has none need not be computed."""
        return _key(name) in self.weights

    def distance(self, other: Head) -> float:
        """Returns the norm of the difference between their weights."""
        keys = self.weights.keys() | other.weights.keys()
        gaps = (self.weights.get(key, 0) - other.weights.get(key, 0) for key in keys)
        return math.sqrt(sum(float(np.dot(gap, gap)) for gap in gaps))

    @property
    def is_finite(self) -> bool:
        """Whether all its weights are finite."""
        return not self or bool(np.isfinite(np.concatenate(list(self.weights.values()))).all())


def flag(size: float) -> Array:
    """Returns the value of a feature that is merely present. A larger one is learned sooner."""
    return np.array([size], np.float32)


def naming(way: str, name: str, meaning: Array | None, words: float) -> dict[str, Array]:
    """Returns the features of a thing's name under one way of acting: its words and its meaning."""
    own = set(name.lower().split())
    features = {f"{way} / word {word}": flag(words / math.sqrt(len(own))) for word in sorted(own)}
    return features if meaning is None else features | {f"{way} / meaning": meaning}


def fit(cases: Sequence[Case], ridge: float) -> Head:
    """Returns the head of least squared shortfall and least norm.

    It is solved in the dual, by an active set: a case that is met with room to spare drops out.
    """
    if not any(case.shortfall(0.0) for case in cases):
        return Head()
    blocks = _blocks([case.features for case in cases])
    products = _products(blocks, len(cases))
    shifts, sides, weights = np.array([case[1:] for case in cases], float).T
    active, duals = np.ones(len(cases), bool), np.zeros(len(cases))
    for _ in range(_MOST_PASSES):
        system = products[np.ix_(active, active)] + np.diag(ridge / weights[active])
        duals[:] = 0
        duals[active] = scipy.linalg.solve(
            system, shifts[active], assume_a="pos", check_finite=False
        )
        binding = sides * (shifts - products @ duals) >= 0
        if (binding == active).all():
            break
        active = binding
    fitted = ((name, duals[rows] @ values) for name, (rows, values) in blocks.items())
    return Head({_key(name): own.astype(np.float32) for name, own in fitted if own.any()})


def gram(features: Sequence[Features]) -> NDArray[np.float64]:
    """Returns the inner product of each set of features with each other."""
    return _products(_blocks(features), len(features))


def saved(heads: Mapping[str, Head], beside: bytes = b"") -> bytes:
    """Returns the heads as a safetensors file, with the tensors of another such file."""
    tensors = safetensors.numpy.load(beside) if beside else {}
    for role, head in heads.items():
        for width in {len(own) for own in head.weights.values()}:
            keys = sorted(key for key, own in head.weights.items() if len(own) == width)
            tensors[f"head/{role}/{width}/keys"] = np.array(keys, np.int64)
            tensors[f"head/{role}/{width}/values"] = np.stack([head.weights[key] for key in keys])
    return safetensors.numpy.save(tensors)


def loaded(weights: bytes, roles: Sequence[str]) -> tuple[dict[str, Head], bytes]:
    """Returns each role's head, and a file of the tensors that belong to none."""
    heads = {role: Head() for role in roles}
    try:
        tensors = safetensors.numpy.load(weights)
        for role, width in [m.groups() for name in tensors if (m := _TENSOR.fullmatch(name))]:
            keys, values = (tensors.pop(f"head/{role}/{width}/{x}") for x in ("keys", "values"))
            heads[role].weights.update(
                zip(keys.tolist(), values.reshape(-1, int(width)), strict=True)
            )
    except (safetensors.SafetensorError, KeyError, ValueError) as error:
        raise UsageError(f"the learned adapters are damaged: {error}") from error
    if not all(head.is_finite for head in heads.values()):
        raise UsageError("the learned adapters are damaged: some numbers are not finite")
    return heads, safetensors.numpy.save(tensors)


def _blocks(features: Sequence[Features]) -> _Blocks:
    """For each feature, the rows that have it, and its values in them."""
    rows = defaultdict(list)
    for row, own in enumerate(features):
        for name in own:
            rows[name].append(row)
    return {
        name: (np.array(own), np.array([features[row][name] for row in own]))
        for name, own in rows.items()
    }


def _products(blocks: _Blocks, count: int) -> NDArray[np.float64]:
    products = np.zeros((count, count))
    for rows, values in blocks.values():
        products[rows[:, None], rows] += values @ values.T
    return products


@functools.lru_cache(maxsize=65536)
def _key(name: str) -> int:
    digest = hashlib.blake2b(name.encode(errors="backslashreplace"), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)
