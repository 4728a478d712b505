"""A robot's view of its learner: the newest lessons whose adapters have arrived too."""

from __future__ import annotations

import hashlib
import threading
from collections.abc import Callable
from typing import NamedTuple

from rtp_ros.learning.fleet.messages import Announcement, Basis
from rtp_ros.learning.store import NO_WEIGHTS

_KEPT_WEIGHTS = 3


class Learned(NamedTuple):
    """An announcement, and the weights that it names."""

    announcement: Announcement
    weights: bytes


class Follower:
    """Pairs announcements with weights by their checksum. They may come in any order and thread."""

    def __init__(self, on_change: Callable[[Learned], None] = lambda learned: None) -> None:
        self.newest: Learned | None = None
        self.heard: Announcement | None = None
        """The latest announcement, even if it does not fit or its weights have not arrived."""
        self._on_change, self._lock = on_change, threading.Lock()
        self._weights: dict[str, bytes] = {}
        self._basis: Basis | None = None
        self._has_begun = False

    def begin(self, basis: Basis | None = None, saved: Learned | None = None) -> None:
        """Starts following a learner that fits `basis`, if given. Until then, `saved` is used."""
        with self._lock:
            self._basis, self._has_begun = basis, True
            if saved and not (basis and basis.mismatch(saved.announcement.basis)):
                self._take(saved)
            self._settle()

    @property
    def mismatch(self) -> str:
        """Why the learner that was last heard is not followed, or an empty string."""
        return self._basis.mismatch(self.heard.basis) if self._basis and self.heard else ""

    @property
    def is_behind(self) -> bool:
        """Whether weights have been announced that are still on their way."""
        newest = self.newest.announcement if self.newest else None
        return self.heard not in (None, newest) and not self.mismatch

    def hear(self, announcement: Announcement) -> None:
        """Takes an announcement, unless a later one has overtaken it."""
        with self._lock:
            if announcement.follows(self.heard):
                self.heard = announcement
                self._settle()

    def receive(self, weights: bytes) -> None:
        """Takes weights. Damaged ones match no announcement, and so are never used."""
        sha256 = hashlib.sha256(weights).hexdigest()
        with self._lock:
            others = [entry for entry in self._weights.items() if entry[0] != sha256]
            self._weights = dict([*others[1 - _KEPT_WEIGHTS :], (sha256, weights)])
            self._settle()

    def _settle(self) -> None:
        if not (self._has_begun and self.heard and self.is_behind):
            return
        known = {"": NO_WEIGHTS, **self._weights}
        if self.newest:
            known[self.newest.announcement.sha256] = self.newest.weights
        if self.heard.sha256 in known:
            self._take(Learned(self.heard, known[self.heard.sha256]))

    def _take(self, learned: Learned) -> None:
        self.newest = learned
        self._on_change(learned)
