"""Test-time learning: keeps judged steps, draws lessons, trains on a surprise, and gates that."""

from __future__ import annotations

import random
import time
from collections.abc import Sequence
from dataclasses import replace

from rtp_ros.backends.local import Backend
from rtp_ros.core.claims import Claim
from rtp_ros.core.errors import UsageError
from rtp_ros.core.facts import Option
from rtp_ros.core.outcomes import Cause
from rtp_ros.core.records import Experience, Knowledge, Lesson, Update
from rtp_ros.core.settings import Learning
from rtp_ros.learning import corrections
from rtp_ros.learning.batch import draw_batch, ways_of_handling
from rtp_ros.learning.examples import Syllabus
from rtp_ros.learning.gate import objection
from rtp_ros.learning.notebook import Notebook
from rtp_ros.learning.store import NO_WEIGHTS, Store, Version
from rtp_ros.learning.training import Trainer
from rtp_ros.models import prompts

_SURPRISE = 0.5
_KEPT_FAILURES, _KEPT_CORRECTIONS, _REHEARSED = 24, 100, 128
_RELEARNING_ROUNDS, _RELEARNED_A_ROUND = 10, 6
_PROBE_EVERY = 4


class ReflectiveLearner:
    """Trains the back end's own adapters in place. Between calls they are those of `version`."""

    def __init__(self, backend: Backend, store: Store, settings: Learning, seed: int) -> None:
        self._backend, pretrained = backend, backend.pretrained
        self._pretrained, self._store, self._settings = pretrained, store, settings
        self._trainer, self._rng = Trainer(pretrained, settings, seed), random.Random(seed)
        self._notebook = Notebook(store, settings.retest_after) if settings.lessons else None
        self._origin = pretrained.origin
        self._unsaved: list[Experience] = []
        self._rehearsed: list[Option] = []
        self.version = store.versions()[-1]
        self._load()

    @property
    def is_learning(self) -> bool:
        return self._settings.enabled and not self._store.frozen

    def enable(self, enabled: bool) -> None:
        """Unlike a freeze, this is not stored."""
        self._settings = self._settings.model_copy(update={"enabled": enabled})

    def adopt(self) -> Knowledge:
        lessons = self._lessons
        if not self.is_learning:  # a retest could teach nothing
            lessons = tuple(replace(lesson, retest=False) for lesson in lessons)
        return Knowledge(self.version.number, lessons)

    def learn(self, experiences: Sequence[Experience]) -> Update | None:
        news = [
            replace(e, situation=replace(e.situation, lessons=(), rules=()))
            for e in experiences
            if e.verdict.outcome.is_lesson and not e.verdict.cause.is_circumstance
        ]
        if not news or not self.is_learning:
            return None
        self._unsaved += news
        self.take_edits()
        claims, keys = self._claims(), {experience.key for experience in self._unsaved}
        self._save()
        memory = self._store.experiences()
        suspects = [experience for experience in memory if experience.key in keys]
        if self._claims() == claims:
            return self._update_on_surprise(suspects)
        older = [e for e in memory if e.verdict.went_wrong and e.key not in keys]
        suspects = [*older[-_KEPT_FAILURES:], *suspects]
        update = self._update_on_surprise(suspects)
        if update is None and self._holds_withdrawn_lesson():
            return self._update(suspects[-1:], "a lesson was narrowed or retired")
        return update

    def take_edits(self) -> Update | None:
        """Follows an operator's changes to the file of lessons."""
        struck_out = self._notebook.take_edits() if self._notebook else None
        if struck_out and self.is_learning:
            unsaid = [
                replace(e, verdict=replace(e.verdict, cause=Cause.NONE, alignment=None))
                for e in struck_out
            ]
            return self._update_on_surprise(unsaid, "an operator deleted a lesson")
        return None

    def correct(
        self, episode_id: str, step: int, score: float, comment: str
    ) -> tuple[Experience, Update | None]:
        """Puts an operator's score in place of the monitor's, for good, and learns from it."""
        if not self.is_learning:
            raise UsageError("learning is frozen or not enabled, so nothing can be corrected")
        experience = corrections.find_step(self._store.experiences(), episode_id, step)
        corrected = corrections.corrected(experience, score, comment)
        corrections.add_case(self._store.folder / corrections.NAME, corrected)
        self._unsaved.append(corrected)
        self._save()
        cause = f"an operator gave {score:g} to {corrected.action}: {comment}"
        return corrected, self._update([corrected], cause) if self._settings.weights else None

    def rollback(self, number: int) -> None:
        """Returns to earlier adapters and to the lessons of that time, as a new version."""
        with self._pretrained.kept_as_it_is():
            self._load_if_usable(self._store.version(number))  # refuses damaged weights
        self.version, self._unsaved = self._store.rollback(number), []
        if self._notebook:
            self._notebook.take_edits()
            self._notebook.revise()
        self._load()

    @property
    def _lessons(self) -> tuple[Lesson, ...]:
        return self._notebook.lessons if self._notebook else ()

    def _claims(self) -> list[Claim] | None:
        return [lesson.claim for lesson in self._lessons] if self._notebook else None

    def _syllabus(self) -> Syllabus:
        return Syllabus(self._store.experiences(), self._claims())

    def _grounds(self) -> list[Experience]:
        if self._notebook:
            return self._notebook.grounds
        return [e for e in self._store.experiences() if e.verdict.went_wrong][-_KEPT_FAILURES:]

    def _save(self) -> None:
        """Steps that a full disk refuses wait here for the next try."""
        limit = self._settings.replay
        del self._unsaved[:-limit]
        corrected = [e for e in self._store.experiences() if e.verdict.cause == Cause.CORRECTED]
        precious = {e.key for e in (*self._grounds(), *corrected[-_KEPT_CORRECTIONS:])}
        self._store.add_experiences(self._unsaved, limit, precious)
        self._unsaved = []
        if self._notebook:
            self._notebook.revise()

    def _update_on_surprise(self, suspects: list[Experience], cause: str = "") -> Update | None:
        if not self._settings.weights or not (surprises := self._surprises(suspects)):
            return None
        latest = surprises[-1]
        return self._update(surprises, cause or f"{latest.action}: {latest.verdict.critique}")

    def _surprises(self, experiences: Sequence[Experience]) -> list[Experience]:
        """Steps whose action, or another way of handling whose object, the adapters misjudge."""
        syllabus = self._syllabus()
        owners, examples = [], []
        for experience in experiences:
            own = syllabus.judged(experience)
            if self._notebook and experience is experiences[-1]:
                tried = [example.option for example in own]
                others = map(syllabus.untried, ways_of_handling(experience))
                own += [x for x in others if x.is_neutral and x.option not in tried]
            owners += [experience] * len(own)
            examples += own
        errors = self._trainer.errors(examples).tolist() if examples else []
        return list({e: e for e, error in zip(owners, errors, strict=True) if error > _SURPRISE})

    def _holds_withdrawn_lesson(self) -> bool:
        examples = map(self._syllabus().untried, self._rehearsed)
        cleared = [example for example in examples if example.is_neutral]
        return bool(cleared) and bool(self._trainer.errors(cleared).max() > _SURPRISE)

    def _update(self, news: Sequence[Experience], cause: str) -> Update:
        started, syllabus = time.perf_counter(), self._syllabus()
        memory = self._store.experiences()
        batch = draw_batch(news, memory, self._grounds(), self._rehearsed, syllabus, self._rng)
        with self._pretrained.kept_as_it_is():
            before, after = self._trainer.train(batch)
            weights = self._pretrained.weights()
            probes = [prompts.deed(x.option) for x in batch.examples[::_PROBE_EVERY]]
            problem = objection(before, after) or self._backend.vet(probes)
        if problem is None:
            self.version = self._store.add_version(cause, self._origin, weights)
            self._put_in_force(weights)
            self._rehearsed = [x.option for x in batch.imagined if not x.unknown][-_REHEARSED:]
        return Update(
            accepted=problem is None,
            version=self.version.number,
            reason=problem or cause,
            examples=len(batch.examples),
            loss_before=before.loss,
            loss_after=after.loss,
            duration_s=time.perf_counter() - started,
        )

    def _put_in_force(self, weights: bytes) -> None:
        self._pretrained.set_weights(weights)
        self._backend.use(weights)

    def _load(self) -> None:
        if self._load_if_usable(self.version):
            self._put_in_force(self._pretrained.weights())
            return
        # The stored weights build on other starting adapters, but the records still hold.
        self._put_in_force(NO_WEIGHTS)
        self.version = self._store.add_version("the starting adapters changed", "", NO_WEIGHTS)
        for _ in range(_RELEARNING_ROUNDS if self._settings.weights else 0):
            if not (surprises := self._surprises(self._store.experiences())):
                break
            self._update(surprises[-_RELEARNED_A_ROUND:], "learned again from the records")

    def _load_if_usable(self, version: Version) -> bool:
        if version.origin not in ("", self._origin):
            return False
        try:
            self._pretrained.set_weights(self._store.weights(version.number))
        except UsageError as error:
            advice = "`rtp learned rollback` goes back to another"
            raise UsageError(f"version {version.number}: {error}; {advice}") from error
        return True
