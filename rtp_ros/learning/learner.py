"""Test-time learning: keeps judged steps, has a surprise trained on, and gates the result."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Self

from rtp_ros.learning import corrections
from rtp_ros.learning.gate import objection
from rtp_ros.learning.merge import UNTRAINED
from rtp_ros.learning.store import NO_WEIGHTS, Store, Version
from rtp_ros.learning.trainer import Trainer, in_scope
from rtp_ros.loop.outcomes import Cause
from rtp_ros.loop.records import Experience, Knowledge, Update
from rtp_ros.loop.settings import Learning
from rtp_ros.support.errors import UsageError

_KEPT_CORRECTIONS = 100
_RELEARNING_ROUNDS = 3


class ReflectiveLearner:
    """Stores judged steps, trains on them, and keeps each update that passes the gate.

    The learner of every domain. Between calls, the trainer's weights are those of `version`.
    """

    def __init__(self, trainer: Trainer, store: Store, settings: Learning) -> None:
        self.trainer, self.store, self._settings = trainer, store, settings
        self._unsaved: list[Experience] = []
        self.version = store.versions()[-1]
        self._load()
        self.take_edits()  # take in the edits that were made while no learner ran

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.store.close()

    @property
    def is_learning(self) -> bool:
        """Whether judged steps are stored and trained on."""
        return self._settings.enabled and not self.store.frozen

    def enable(self, enabled: bool) -> None:
        """Switches learning on or off. Unlike a freeze, this is not stored."""
        self._settings = self._settings.model_copy(update={"enabled": enabled})

    def begin_episode(self) -> None:
        """Returns to the starting adapters, if adapters are to last for one episode."""
        if self._settings.scope == "episode" and self.is_learning and self.version.origin:
            self._start_afresh("a new episode began")

    def adopt(self) -> Knowledge:
        """Returns the version and the lessons that the next decision is to use."""
        lessons = self.trainer.lessons()
        if not self.is_learning:  # nothing could be learned from a retest
            lessons = tuple(replace(lesson, retest=False) for lesson in lessons)
        return Knowledge(self.version.number, lessons, self.trainer.questions())

    def learn(self, experiences: Sequence[Experience]) -> Update | None:
        """Stores the steps that are no faults, and trains if they were a surprise."""
        news = [
            e
            for e in experiences
            if e.verdict.outcome.is_lesson and not e.verdict.cause.is_circumstance
        ]
        if not news or not self.is_learning:
            return None
        self._unsaved += map(self.trainer.stored, news)
        self.take_edits()
        keys = {experience.key for experience in self._unsaved}
        self._save()
        if not self._settings.weights:
            return None
        due, cause = self.trainer.due([e for e in self.store.experiences() if e.key in keys])
        return self._update(due, cause) if due else None

    def take_edits(self) -> Update | None:
        """Follows an operator's changes to the file of lessons."""
        if (unsaid := self.trainer.take_edits()) and self.is_learning and self._settings.weights:
            surprises = self.trainer.surprises(unsaid)
            return (
                self._update(surprises, "an operator deleted a lesson, or answered a question")
                if surprises
                else None
            )
        return None

    def correct(
        self, episode_id: str, step: int, score: float, comment: str
    ) -> tuple[Experience, Update | None]:
        """Replaces a stored step's verdict with an operator's score, and learns from it."""
        if not self.is_learning:
            raise UsageError("learning is frozen or not enabled, so nothing can be corrected")
        experience = corrections.find_step(self.store.experiences(), episode_id, step)
        corrected = corrections.corrected(experience, score, comment)
        self.trainer.note_correction(corrected)
        self._unsaved.append(corrected)
        self._save()
        cause = f"an operator gave {score:g} to {corrected.action}: {comment}"
        return corrected, self._update([corrected], cause) if self._settings.weights else None

    def rollback(self, number: int) -> None:
        """Returns to earlier adapters and to the lessons of that time, as a new version."""
        present = self.trainer.weights()
        try:
            self._load_if_usable(self.store.version(number))  # refuses damaged weights
        finally:
            self.trainer.set_weights(present)
        self.version, self._unsaved = self.store.rollback(number), []
        self.trainer.take_edits()
        self.trainer.revise()
        self._load()

    def _save(self) -> None:
        """Stores the unsaved steps. Those that a full disk refuses are kept for the next try."""
        limit = self._settings.replay
        del self._unsaved[:-limit]
        corrected = [e for e in self.store.experiences() if e.verdict.cause == Cause.CORRECTED]
        precious = {e.key for e in (*self.trainer.grounds(), *corrected[-_KEPT_CORRECTIONS:])}
        self.store.add_experiences(self._unsaved, limit, precious)
        self._unsaved = []
        self.trainer.revise()

    def _update(self, news: Sequence[Experience], cause: str) -> Update:
        started, trainer, latest = time.perf_counter(), self.trainer, news[-1]
        cause = cause or f"{latest.action}: {latest.verdict.critique}"
        memory = in_scope(self.store.experiences(), news, self._settings)
        earlier, accepted = trainer.weights(), False
        try:
            before, after, examples = trainer.train(news, memory)
            if (problem := objection(before, after) or trainer.vet()) is None:
                self.version = self.store.add_version(cause, trainer.origin, trainer.weights())
                accepted = True
        finally:
            if not accepted:
                trainer.set_weights(earlier)
        if accepted:
            trainer.publish()
        return Update(
            accepted=accepted,
            version=self.version.number,
            reason=problem or cause,
            examples=examples,
            loss_before=before.loss,
            loss_after=after.loss,
            duration_s=time.perf_counter() - started,
        )

    def _start_afresh(self, cause: str) -> None:
        self.version = self.store.add_version(cause, "", NO_WEIGHTS)
        self.trainer.set_weights(NO_WEIGHTS)
        self.trainer.publish()

    def _load(self) -> None:
        if self._load_if_usable(self.version):
            self.trainer.publish()
            return
        # The stored weights do not fit these starting adapters, so they are learned again from the
        # stored steps.
        was_merged = self.version.origin == UNTRAINED
        self._start_afresh("exports were merged" if was_merged else "the starting adapters changed")
        for _ in range(_RELEARNING_ROUNDS if self._settings.weights else 0):
            if not (surprises := self.trainer.surprises(self.store.experiences())):
                break
            if not self._update(surprises, "learned again from the records").accepted:
                break

    def _load_if_usable(self, version: Version) -> bool:
        if version.origin not in ("", self.trainer.origin):
            return False
        try:
            self.trainer.set_weights(self.store.weights(version.number))
        except UsageError as error:
            advice = "`rtp learned rollback` goes back to another"
            raise UsageError(f"version {version.number}: {error}; {advice}") from error
        return True


def open_learner(
    store: Store, trainer: Callable[[Store], Trainer], settings: Learning
) -> ReflectiveLearner:
    """Returns a learner on the store, or closes the store if none can be made."""
    try:
        return ReflectiveLearner(trainer(store), store, settings)
    except BaseException:
        store.close()
        raise
