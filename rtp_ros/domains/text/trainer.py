"""Test-time training of the internal reflector and the policy, on judged steps."""

from __future__ import annotations

import math
from collections.abc import Sequence

import torch

from rtp_ros.domains.text.backends import TextBackend
from rtp_ros.domains.text.examples import StepExamples, examples_of
from rtp_ros.domains.text.memory import lessons_from
from rtp_ros.domains.text.records import TextSituation
from rtp_ros.learning.gate import Audit
from rtp_ros.learning.regression import Regression
from rtp_ros.learning.store import Store
from rtp_ros.learning.trainer import Trainer, Training
from rtp_ros.llm import output_adapter
from rtp_ros.llm.text_model import LEARNED_ROLES, POLICY, REFLECTOR
from rtp_ros.loop.outcomes import Cause
from rtp_ros.loop.records import Experience, Lesson

_SURPRISE = 0.15
_UNDECIDED = 0.3
"""A reward nearer to zero than this is no verdict either way, and only holds the score still."""
_SUREST = math.log(19)
"""The log-odds of 95 points. No verdict pushes a score further than that."""
_HOLDING_WEIGHT, _CORRECTION_WEIGHT = 0.2, 5.0
_POLICY_STEP = 2.0
"""How far a full reward is to move its action's log-probability, in nats."""
_MOST_READ_AGAIN = 32
"""After a restart, each update reads so many older steps. The weights still hold the others."""
_FORGETTABLE_SHARE = 0.1
"""Steps contradict each other when the world has changed, and then the older ones must give way."""

_Key = tuple[TextSituation, str]


class TextTrainer(Trainer):
    """Fits the reflector to the verdicts, and moves the policy by the reward `2 * score - 1`.

    Both are least-squares fits over the stored steps. For the policy, regressing the reward on the
    gradient of the log-probability is REINFORCE with the natural gradient.
    """

    def __init__(self, backend: TextBackend, store: Store) -> None:
        self._backend, self._model, self._store = backend, backend.local, store
        self._settings, self.origin = backend.config.text, backend.origin
        self._adapters = dict(self._model.adapters)
        self._fits = {role: Regression(adapter) for role, adapter in self._adapters.items()}
        self._read: dict[_Key, StepExamples] = {}
        self._lessons: tuple[Lesson, ...] = ()
        self.revise()

    def weights(self) -> bytes:
        return output_adapter.saved(self._adapters)

    def set_weights(self, weights: bytes) -> None:
        width = self._model.directions.width
        self._adapters = output_adapter.loaded(weights, LEARNED_ROLES, width)
        for role, fit in self._fits.items():
            fit.restart(self._adapters[role])

    def publish(self) -> None:
        self._backend.use(self.weights())

    def vet(self) -> str | None:
        return self._backend.vet(self.weights(), list(self._read)[-2:])

    def lessons(self) -> tuple[Lesson, ...]:
        return self._lessons

    def revise(self) -> None:
        if self._settings.memory:
            self._lessons = lessons_from(self._store.experiences())

    def surprises(self, experiences: Sequence[Experience]) -> list[Experience]:
        surprises = []
        for experience in experiences[-_MOST_READ_AGAIN:]:
            step, reward = self._examples(experience), torch.tensor(_reward(experience))
            states, directions = step.reflector
            shift = (self._adapters[REFLECTOR].applied_to(states) * directions).sum()
            if _gaps(step.log_odds + shift, reward) > _SURPRISE:
                surprises.append(experience)
        return surprises

    def train(self, news: Sequence[Experience], memory: Sequence[Experience]) -> Training:
        judged = self._take_in(news, memory)
        steps = [self._read[key] for key in judged]
        rewards = torch.tensor([_reward(e) for e in judged.values()])
        corrected = torch.tensor([e.verdict.cause == Cause.CORRECTED for e in judged.values()])
        decided = rewards.abs() >= _UNDECIDED
        weights = torch.where(decided, rewards.square(), _HOLDING_WEIGHT)
        weights = torch.where(corrected, _CORRECTION_WEIGHT, weights)
        starting = torch.tensor([step.log_odds for step in steps])
        # A score that is already beyond its verdict is left where it is.
        gaps = (rewards.atanh() * 2).clamp(-_SUREST, _SUREST) - starting
        targets = {
            REFLECTOR: torch.where(decided & (gaps * rewards > 0), gaps, 0),
            POLICY: _POLICY_STEP * rewards * decided,
        }
        before = self._audit(steps, rewards)
        for role, fit in self._fits.items():
            settings = self._settings
            self._adapters[role] = fit.fit(targets[role], weights, settings.ridge, settings.rank)
        return Training(before, self._audit(steps, rewards), len(steps))

    def _take_in(
        self, news: Sequence[Experience], memory: Sequence[Experience]
    ) -> dict[_Key, Experience]:
        """Has both fits hold the stored steps, and returns those in the fits' order."""
        ordered = sorted([*memory, *news], key=lambda e: e.verdict.cause == Cause.CORRECTED)
        # Where the same was done on the same observation, the latest verdict stands, and an
        # operator's over any other.
        newest = {(e.situation.task, e.situation.observation, e.action): e for e in ordered}
        wanted = {(e.situation, e.action): e for e in newest.values()}
        unread = [e for key, e in wanted.items() if key not in self._read]
        for experience in (*unread[-_MOST_READ_AGAIN:], *news):
            self._examples(experience)
        gone = {key for key in self._read if key not in wanted}
        overruled = {(s, action) for s, action in gone if (s.task, s.observation, action) in newest}
        self._read = {key: step for key, step in self._read.items() if key in wanted}
        for role, fit in self._fits.items():
            fit.drop(overruled & fit.examples.keys(), keep_effect=False)
            fit.drop(gone & fit.examples.keys(), keep_effect=True)
            fit.add({k: getattr(x, role) for k, x in self._read.items() if k not in fit.examples})
        return {key: wanted[key] for key in self._fits[REFLECTOR].examples}

    def _examples(self, experience: Experience) -> StepExamples:
        key = experience.situation, experience.action
        if key not in self._read:
            if len(self._read) > 2 * self._backend.config.learning.replay:
                # Without a surprise nothing is trained, and so nothing else would be dropped.
                del self._read[next(k for k in self._read if k not in self._fits[POLICY].examples)]
            self._read[key] = examples_of(self._model, *key)
        return self._read[key]

    def _audit(self, steps: Sequence[StepExamples], rewards: torch.Tensor) -> Audit:
        shifts = self._fits[REFLECTOR].predictions(self._adapters[REFLECTOR])
        starting = torch.tensor([step.log_odds for step in steps])
        errors, decided = _gaps(starting + shifts, rewards), rewards.abs() >= _UNDECIDED
        moved = ((starting + shifts).sigmoid() - starting.sigmoid()).abs()[~decided]
        recent = slice(-_MOST_READ_AGAIN, None)
        changes = torch.tensor([x.policy_change(self._adapters[POLICY]) for x in steps[recent]])
        return Audit(
            weights_are_finite=all(x.isfinite().all() for a in self._adapters.values() for x in a),
            errors=errors,
            loss=float(errors.square().mean()),
            drift=float(moved.mean()) if len(moved) else 0.0,
            divergence=float(changes[:, 0].mean()),
            starvation=float((-changes[:, 1] * (rewards[recent] >= _UNDECIDED)).max()),
            forgettable=math.ceil(_FORGETTABLE_SHARE * len(steps)),
        )


def _reward(experience: Experience) -> float:
    return 2 * experience.verdict.score / 100 - 1


def _gaps(log_odds: torch.Tensor, rewards: torch.Tensor) -> torch.Tensor:
    """How far each expected score falls short of its verdict, from 0 to 1."""
    shortfall = ((rewards + 1) / 2 - log_odds.sigmoid()) * rewards.sign()
    return shortfall.clamp(min=0) * (rewards.abs() >= _UNDECIDED)
