"""The table-top's side of the learner: lessons, and heads that are fitted to the stored steps."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import torch

from rtp_ros.domains.tabletop.backends.local import Backend
from rtp_ros.domains.tabletop.learning import cases
from rtp_ros.domains.tabletop.learning.lesson_checks import Vocabulary
from rtp_ros.domains.tabletop.learning.lesson_store import LessonStore
from rtp_ros.domains.tabletop.learning.targets import Fit, fitted, targets_of
from rtp_ros.domains.tabletop.learning.trials import trials_of
from rtp_ros.domains.tabletop.models.learned import ROLES
from rtp_ros.learning import head
from rtp_ros.learning.gate import Audit
from rtp_ros.learning.store import Store
from rtp_ros.learning.trainer import Trainer, Training, in_scope
from rtp_ros.loop.records import Experience, Lesson
from rtp_ros.loop.settings import Learning

_SURPRISE = 0.3
"""A new fit becomes a version once a head's weights are this far from those in use."""
_KEPT_FAILURES = 200
_FORGETTABLE_SHARE = 0.1


class TabletopTrainer(Trainer):
    """Draws lessons from the stored steps, and fits the heads to them.

    Each fit starts from nothing. So what is deleted or rolled back leaves no trace in it.
    """

    def __init__(self, backend: Backend, store: Store, settings: Learning) -> None:
        self._backend, self._learned, self._store = backend, backend.learned, store
        self._settings, self._lesson_store = settings, None
        if settings.lessons:
            meaning, vocabulary = self._learned.meaning, Vocabulary.of(backend.config)
            self._lesson_store = LessonStore(
                store, settings.retest_after, meaning, vocabulary, has_heads=settings.weights
            )
        self.origin, self._heads = backend.origin, self._learned.heads
        self._last: tuple[object, Fit] | None = None

    def weights(self) -> bytes:
        """Returns the heads, serialised."""
        return head.saved(self._heads)

    def set_weights(self, weights: bytes) -> None:
        """Replaces the heads with serialised ones."""
        self._heads = head.loaded(weights, ROLES)[0]

    def publish(self) -> None:
        """Hands the current heads to the back end, for use in decisions."""
        self._backend.use(self.weights())

    def surprises(self, experiences: Sequence[Experience]) -> list[Experience]:
        """Returns all the steps, failures last, if a new fit would differ enough; else none."""
        new = self._fit(in_scope(self._store.experiences(), experiences, self._settings)).heads
        differs = any(new[role].distance(self._heads[role]) > _SURPRISE for role in ROLES)
        return sorted(experiences, key=lambda e: e.verdict.went_wrong) if differs else []

    def train(self, news: Sequence[Experience], memory: Sequence[Experience]) -> Training:
        """Fits the heads afresh to `memory`, and returns the audits from before and after."""
        before = self._audit(new := self._fit(memory))
        self._heads = new.heads
        return Training(before, self._audit(new), sum(map(len, new.cases.values())))

    def lessons(self) -> tuple[Lesson, ...]:
        """The lessons in force, or none if lessons are turned off."""
        return self._lesson_store.lessons if self._lesson_store else ()

    def questions(self) -> tuple[str, ...]:
        """The open questions to the operator."""
        return self._lesson_store.questions if self._lesson_store else ()

    def stored(self, experience: Experience) -> Experience:
        """Returns the step without its situation's lessons and rules."""
        return replace(experience, situation=replace(experience.situation, lessons=(), rules=()))

    def grounds(self) -> list[Experience]:
        """Returns the steps to keep: those behind lessons, and recent failures of a kind."""
        trials = trials_of(self._store.experiences())
        kept = [t for t in trials if t.tells_of_a_kind or (t.cause and not self._lesson_store)]
        supporting = self._lesson_store.grounds if self._lesson_store else []
        return [*supporting, *(trial.experience for trial in kept[-_KEPT_FAILURES:])]

    def revise(self) -> None:
        """Draws the lessons again from the stored steps."""
        if self._lesson_store:
            self._lesson_store.revise()

    def take_edits(self) -> list[Experience]:
        """Applies edits to `lessons.yaml`, and returns the steps that they concern."""
        return (self._lesson_store and self._lesson_store.take_edits()) or []

    def note_correction(self, experience: Experience) -> None:
        """Appends a corrected step to the deployment's `corrections.yaml`."""
        cases.add_case(self._store.folder / cases.NAME, experience)

    def _fit(self, memory: Sequence[Experience]) -> Fit:
        hypotheses = [lesson.claim for lesson in self.lessons()] if self._lesson_store else None
        if self._last is None or self._last[0] != (list(memory), hypotheses):
            targets = targets_of(trials_of(memory), hypotheses)
            found = fitted(targets, self._backend.starting.prior, self._learned)
            self._last = (list(memory), hypotheses), found
        return self._last[1]

    def _audit(self, fit: Fit) -> Audit:
        """Measures the current heads against a fit's cases.

        An error is the gap between a case's probability and the nearest one that meets its target.
        """
        ends = [
            (start + shift, start + case.shift if case.shortfall(shift) else start + shift)
            for role in ROLES
            for case, start in zip(fit.cases[role], fit.starting[role], strict=True)
            for shift in [self._heads[role](case.features)]
        ]
        errors = torch.tensor(ends).reshape(-1, 2).sigmoid().diff(dim=1).abs().flatten()
        return Audit(
            weights_are_finite=all(own.is_finite for own in self._heads.values()),
            errors=errors,
            loss=float(errors.square().sum()) / max(len(errors), 1),
            forgettable=math.ceil(_FORGETTABLE_SHARE * len(errors)),
        )
