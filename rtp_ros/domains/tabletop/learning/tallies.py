"""Counts the trials that each pairing of things with a way of handling them would cover.

Every failure that no lesson explains is weighed against all the trials. Failures share most of
their descriptions, so each is counted once, and the work grows no faster than the store.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rtp_ros.domains.tabletop.learning.trials import Trial
from rtp_ros.domains.tabletop.state.actions import Action
from rtp_ros.domains.tabletop.state.features import described
from rtp_ros.domains.tabletop.state.hypotheses import HandlingFilter
from rtp_ros.domains.tabletop.state.object_filter import SIDES, ObjectFilter, kind_of
from rtp_ros.domains.tabletop.state.scene import SceneObject

Flags = NDArray[np.bool_]


class Members:
    """Applies `ObjectFilter.include` to many objects at once."""

    def __init__(self, items: Sequence[SceneObject]) -> None:
        self._count = len(items)
        self._traits = {
            "colour": np.array([item.colour for item in items]),
            "kind": np.array([kind_of(item) for item in items]),
        }
        self._sizes_mm = {
            word: 1000 * np.array([getattr(item.size, side) for item in items])
            for word, side in SIDES.items()
        }
        self._by_word: dict[str, list[int]] = {}
        for at, item in enumerate(items):
            for word in item.name.split():
                self._by_word.setdefault(word, []).append(at)
        self._passed: dict[tuple[str, Any], Flags] = {}

    def of(self, things: ObjectFilter) -> Flags:
        """Returns which of the objects are among these things."""
        flags = np.ones(self._count, bool)
        named = ("colour", things.colour), ("kind", things.kind), ("word", things.word)
        for test in (*named, *(("bound", bound) for bound in things.bounds)):
            if test[1]:
                if test not in self._passed:
                    self._passed[test] = self._passing(*test)
                flags &= self._passed[test]
        return flags

    def _passing(self, test: str, value: Any) -> Flags:
        if test == "bound":
            return np.asarray((self._sizes_mm[value.side] >= value.mm) == value.over)
        if test == "word":
            flags = np.zeros(self._count, bool)
            flags[self._by_word.get(value, [])] = True
            return flags
        return np.asarray(self._traits[test] == value)


def applicability(
    handlings: Iterable[HandlingFilter], ways: Sequence[tuple[Action, float]]
) -> Flags:
    """Returns which actions, each with its clearance, each handling includes."""
    return np.array([[handling.includes(*way) for way in ways] for handling in handlings], bool)


class Counts(NamedTuple):
    """Counts of the trials that each pairing covers, as [things, handlings] arrays."""

    failures: NDArray[np.int64]
    successes: NDArray[np.int64]
    since: NDArray[np.int64]
    """Those in episodes after that of its last failure."""
    vouched: NDArray[np.int64]
    """Those in which an operator said that a thing would not break, and whose like never has."""


class Tallies:
    """The counts over one set of trials."""

    def __init__(self, trials: Sequence[Trial], handled: dict[HandlingFilter, Flags]) -> None:
        """Indexes the trials.

        `handled` has every handling that will be asked about, with the trials it includes.
        """
        self._trials, self._members = trials, Members([trial.option.item for trial in trials])
        self._rows = {handling: row for row, handling in enumerate(handled)}
        self._handled = np.array(list(handled.values()))
        self._failed = np.array([bool(trial.cause) for trial in trials])
        self.failures = int(self._failed.sum())
        self.successes = len(trials) - self.failures
        order: dict[str, int] = {}
        episodes = (trial.experience.episode_id for trial in trials)
        self._episodes = np.array([order.setdefault(one, len(order)) for one in episodes])
        broken = {described(trial.option.item) for trial in trials if trial.cause}
        self._vouched = np.array(
            [t.experience.is_answer and described(t.option.item) not in broken for t in trials]
        )
        self._counted: dict[ObjectFilter, NDArray[np.int64]] = {}
        self._risked: dict[HandlingFilter, int] = {}

    def counts(self, things: Iterable[ObjectFilter], handlings: Iterable[HandlingFilter]) -> Counts:
        """Returns the counts for every pairing of these."""
        counted = np.stack([self._count(one) for one in things], axis=1)
        return Counts(*np.take(counted, [self._rows[handling] for handling in handlings], axis=2))

    @functools.cached_property
    def things_failed(self) -> int:
        """How many different things have failed."""
        return len({trial.identity for trial in self._trials if trial.cause})

    def things_risked(self, handling: HandlingFilter) -> int:
        """Returns how many different things have failed, or were handled so."""
        if handling not in self._risked:
            at_risk = np.flatnonzero(self._handled[self._rows[handling]] | self._failed)
            self._risked[handling] = len({self._trials[at].identity for at in at_risk.tolist()})
        return self._risked[handling]

    def _count(self, things: ObjectFilter) -> NDArray[np.int64]:
        if (counted := self._counted.get(things)) is None:
            own = np.flatnonzero(self._members.of(things))
            covered, episodes = self._handled.take(own, axis=1), self._episodes[own]
            failed = covered & self._failed[own]
            last_failure = (failed * episodes).max(axis=1, keepdims=True, initial=0)
            later, vouched = covered & (episodes > last_failure), covered & self._vouched[own]
            counted = np.array([failed, covered ^ failed, later, vouched]).sum(axis=2)
            self._counted[things] = counted
        return counted
