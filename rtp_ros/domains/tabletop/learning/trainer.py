"""The table-top's side of the learner: lessons, and updates that agree with them."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import replace

from rtp_ros.domains.tabletop.backends.local import Backend
from rtp_ros.domains.tabletop.learning import cases
from rtp_ros.domains.tabletop.learning.batch import Batch, draw_batch, ways_of_handling
from rtp_ros.domains.tabletop.learning.examples import TrainingTargets
from rtp_ros.domains.tabletop.learning.lesson_store import LessonStore
from rtp_ros.domains.tabletop.learning.training import GradientSteps
from rtp_ros.domains.tabletop.models import prompts
from rtp_ros.domains.tabletop.state.features import Option
from rtp_ros.domains.tabletop.state.hypotheses import Hypothesis
from rtp_ros.learning.store import Store
from rtp_ros.learning.trainer import Trainer, Training
from rtp_ros.loop.outcomes import Cause
from rtp_ros.loop.records import Experience, Lesson
from rtp_ros.loop.settings import Learning

_SURPRISE = 0.5
_KEPT_FAILURES, _REHEARSED = 24, 128
_PROBE_EVERY = 4


class TabletopTrainer(Trainer):
    """Trains the back end's own adapters."""

    def __init__(self, backend: Backend, store: Store, settings: Learning, seed: int) -> None:
        self._backend, self._pretrained, self._store = backend, backend.pretrained, store
        self._steps, self._rng = (
            GradientSteps(self._pretrained, settings, seed),
            random.Random(seed),
        )
        self._lesson_store = LessonStore(store, settings.retest_after) if settings.lessons else None
        self.origin = self._pretrained.origin
        self._lessons_changed = False
        self._batch: Batch | None = None
        """That of the last update, until the update is accepted or undone."""
        self._imagined_before: list[Option] = []

    def weights(self) -> bytes:
        return self._pretrained.weights()

    def set_weights(self, weights: bytes) -> None:
        self._batch = None
        self._pretrained.set_weights(weights)

    def publish(self) -> None:
        self._backend.use(self.weights())
        if self._batch:
            self._imagined_before = [x.option for x in self._batch.imagined if not x.unknown][
                -_REHEARSED:
            ]

    def surprises(self, experiences: Sequence[Experience]) -> list[Experience]:
        """The other ways of handling the last step's object count too."""
        targets = self._targets()
        owners, examples = [], []
        for experience in experiences:
            own = targets.judged(experience)
            if self._lesson_store and experience is experiences[-1]:
                tried = [example.option for example in own]
                others = map(targets.untried, ways_of_handling(experience))
                own += [x for x in others if x.is_neutral and x.option not in tried]
            owners += [experience] * len(own)
            examples += own
        errors = self._steps.errors(examples).tolist() if examples else []
        return list({e: e for e, error in zip(owners, errors, strict=True) if error > _SURPRISE})

    def due(self, news: Sequence[Experience]) -> tuple[Sequence[Experience], str]:
        """When the lessons have changed, earlier failures are looked at again."""
        if not self._lessons_changed:
            return self.surprises(news), ""
        older = [failure for failure in self._failures() if failure not in news]
        suspects = [*older[-_KEPT_FAILURES:], *news]
        if (surprises := self.surprises(suspects)) or not self._holds_withdrawn_lesson():
            return surprises, ""
        return suspects[-1:], "a lesson was narrowed or retired"

    def train(self, news: Sequence[Experience], memory: Sequence[Experience]) -> Training:
        grounds, targets = self.grounds(), self._targets()
        self._batch = draw_batch(news, memory, grounds, self._imagined_before, targets, self._rng)
        return Training(*self._steps.train(self._batch), len(self._batch.examples))

    def vet(self) -> str | None:
        probes = self._batch.examples[::_PROBE_EVERY] if self._batch else []
        return self._backend.vet([prompts.action_prompt(example.option) for example in probes])

    def lessons(self) -> tuple[Lesson, ...]:
        return self._lesson_store.lessons if self._lesson_store else ()

    def stored(self, experience: Experience) -> Experience:
        return replace(experience, situation=replace(experience.situation, lessons=(), rules=()))

    def grounds(self) -> list[Experience]:
        if self._lesson_store:
            return self._lesson_store.grounds
        return self._failures()[-_KEPT_FAILURES:]

    def revise(self) -> None:
        if self._lesson_store:
            before = self._hypotheses()
            self._lesson_store.revise()
            self._lessons_changed = self._hypotheses() != before

    def take_edits(self) -> list[Experience]:
        struck_out = self._lesson_store.take_edits() if self._lesson_store else None
        return [
            replace(e, verdict=replace(e.verdict, cause=Cause.NONE, alignment=None))
            for e in struck_out or ()
        ]

    def note_correction(self, experience: Experience) -> None:
        cases.add_case(self._store.folder / cases.NAME, experience)

    def _hypotheses(self) -> list[Hypothesis] | None:
        return [lesson.claim for lesson in self.lessons()] if self._lesson_store else None

    def _targets(self) -> TrainingTargets:
        return TrainingTargets(self._store.experiences(), self._hypotheses())

    def _failures(self) -> list[Experience]:
        return [e for e in self._store.experiences() if e.verdict.went_wrong]

    def _holds_withdrawn_lesson(self) -> bool:
        examples = map(self._targets().untried, self._imagined_before)
        cleared = [example for example in examples if example.is_neutral]
        return bool(cleared) and bool(self._steps.errors(cleared).max() > _SURPRISE)
