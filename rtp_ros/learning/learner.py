"""Test-time training: keeps judged steps, trains when one is a surprise, and gates the result."""

from __future__ import annotations

import contextlib
import random
import time
from collections.abc import Iterator, Sequence

import torch

from rtp_ros.core.errors import UsageError
from rtp_ros.core.records import Experience, Update
from rtp_ros.core.settings import Learning
from rtp_ros.learning.batch import Batch, Evidence, draw_batch
from rtp_ros.learning.gate import Audit, objection
from rtp_ros.learning.losses import aspect_loss
from rtp_ros.learning.store import Store, Version
from rtp_ros.learning.training import aims, policy_log_p, train_policy, train_reflector
from rtp_ros.models.pretrained import Pretrained
from rtp_ros.models.reflector import ModelReflector

_SURPRISE = 0.5
_ROUTINE_EVERY = 40
_RELEARNING_ROUNDS, _RELEARNED_A_ROUND = 10, 6


class AdapterLearner:
    """Trains the adapters of `pretrained` in place. Between calls they are those of `version`."""

    def __init__(self, pretrained: Pretrained, store: Store, settings: Learning, seed: int) -> None:
        self._pretrained, self._store, self._settings = pretrained, store, settings
        # A line's last bits depend on the batch that first encoded it, and training magnifies
        # them. With its own cache, a learner gets the same results whoever shares the model.
        self._scorer = pretrained.scorer.with_own_cache()
        self._reflector = ModelReflector(pretrained.prior, self._scorer)
        self._rng = random.Random(seed)
        self._steps_since_update = 0
        self._origin = pretrained.origin
        self.version = ([Version(0, "the starting adapters", self._origin), *store.versions()])[-1]
        if self.version.origin == self._origin:
            self._load(self.version.number)
        else:
            self._relearn()

    def adopt(self) -> int:
        return self.version.number

    def learn(self, experiences: Sequence[Experience]) -> Update | None:
        lessons = [e for e in experiences if e.verdict.outcome.is_lesson]
        if not lessons or not self._settings.enabled or self._store.frozen:
            return None
        self._store.add_experiences(lessons, self.version.number, self._settings.replay)
        self._steps_since_update += 1
        if surprises := self._surprises(lessons):
            latest = surprises[-1]
            return self._update(surprises, f"{latest.action}: {latest.verdict.critique}")
        if self._steps_since_update >= _ROUTINE_EVERY:
            return self._update(lessons[-1:], f"a replay, after {_ROUTINE_EVERY} steps")
        return None

    def rollback(self, number: int) -> None:
        """Makes earlier weights the newest version, and forgets the steps judged since."""
        kept = [0, *(v.number for v in self._store.versions() if v.origin == self._origin)]
        if number not in kept:
            raise UsageError(f"there is no version {number}; there is {', '.join(map(str, kept))}")
        with self._undone_unless_stored():
            self._load(number)
            self._commit(f"rolled back to version {number}", forget_from=number)

    def _update(self, news: Sequence[Experience], cause: str) -> Update:
        started, self._steps_since_update = time.perf_counter(), 0
        batch = draw_batch(news, self._store.experiences(), self._rng)
        scorer = self._scorer
        with self._undone_unless_stored(), torch.no_grad():
            self._load(0)
            starting_log_p = policy_log_p(scorer, batch)
        before = self._audit(batch, starting_log_p)
        with self._undone_unless_stored():
            train_reflector(scorer, self._reflector, batch, self._settings)
            train_policy(scorer, self._reflector, batch, starting_log_p, self._settings)
            after = self._audit(batch, starting_log_p)
            if (problem := objection(before, after)) is None:
                self._commit(cause)
        return Update(
            accepted=problem is None,
            version=self.version.number,
            reason=problem or cause,
            examples=len(batch.evidence.options),
            loss_before=before.loss,
            loss_after=after.loss,
            duration_s=time.perf_counter() - started,
        )

    def _relearn(self) -> None:
        """The stored weights build on other starting adapters, but the records still hold."""
        self._load(0)
        self._commit("the starting adapters changed")
        for _ in range(_RELEARNING_ROUNDS):
            if surprises := self._surprises(self._store.experiences()):
                self._update(surprises[-_RELEARNED_A_ROUND:], "learned again from the records")

    def _surprises(self, experiences: Sequence[Experience]) -> list[Experience]:
        return [e for e in experiences if self._misfit(Evidence.of([e]))[0][0] > _SURPRISE]

    @torch.no_grad()
    def _misfit(self, evidence: Evidence) -> tuple[torch.Tensor, float]:
        """Each option's widest error, and the mean loss."""
        prior, correction = self._reflector.parts(evidence.options)
        wanted = aims(prior, evidence.targets)
        errors = (torch.sigmoid(prior + correction) - wanted).abs().nan_to_num().amax(dim=1)
        return errors, float(aspect_loss(prior + correction, wanted).sum(dim=1).mean())

    @torch.no_grad()
    def _audit(self, batch: Batch, starting_log_p: list[torch.Tensor]) -> Audit:
        scores = self._reflector.expect(batch.untried).prod(dim=1)
        pairs = zip(policy_log_p(self._scorer, batch), starting_log_p, strict=True)
        divergences = torch.stack([(log_p.exp() * (log_p - start)).sum() for log_p, start in pairs])
        return Audit(*self._misfit(batch.evidence), scores, float(divergences.max()))

    def _load(self, number: int) -> None:
        pretrained = self._pretrained
        pretrained.set_weights(
            self._store.weights(number) if number else pretrained.starting_weights
        )

    def _commit(self, cause: str, forget_from: int | None = None) -> None:
        version = Version(self.version.number + 1, cause, self._origin)
        self._store.add_version(version, self._pretrained.weights(), forget_from)
        self.version = version

    @contextlib.contextmanager
    def _undone_unless_stored(self) -> Iterator[None]:
        version, weights = self.version, self._pretrained.weights()
        try:
            yield
        finally:
            if self.version is version:
                self._pretrained.set_weights(weights)
