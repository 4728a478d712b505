"""Test-time training of the internal reflector and the policy, on judged steps."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import torch

from rtp_ros.domains.text.backends import TextBackend
from rtp_ros.domains.text.examples import policy_example, reflector_example, untried_actions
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
_SUREST = 0.9
"""No verdict pushes a score further than this reward does, which is to 5 or 95 points."""
_HOLDING_WEIGHT, _CORRECTION_WEIGHT = 0.1, 5.0
_POLICY_STEP = 2.0
"""How far a full reward is to move its action's log-probability, in nats."""
_POLICY_CAUTION = 10
"""The policy's penalty is so many times the reflector's, since it must keep proposing widely."""
_MOST_READ_AGAIN = 32
"""After a restart, each update reads so many older steps. The weights still hold the others."""
_FORGETTABLE_SHARE = 0.1
"""Steps contradict each other when the world has changed, and then the older ones must give way."""

_Key = tuple[TextSituation, str]


class _Target(NamedTuple):
    """How far the reflector's log-odds are to be from the starting ones, and how firmly."""

    log_odds: float
    shift: float
    weight: float
    reward: float = 0.0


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
        kept = functools.lru_cache(4 * backend.config.learning.replay)
        self._for_reflector = kept(functools.partial(reflector_example, self._model))
        self._for_policy = kept(functools.partial(policy_example, self._model))
        self._seen: set[_Key] = set()
        """The steps whose states are at hand."""
        self._held: dict[_Key, _Target] = {}
        """Untried actions, whose scores are held while a step beside them is learned."""
        self._lessons: tuple[Lesson, ...] = ()
        self.revise()

    def weights(self) -> bytes:
        return output_adapter.saved(self._adapters)

    def set_weights(self, weights: bytes) -> None:
        width = self._model.directions.width
        self._adapters, self._held = output_adapter.loaded(weights, LEARNED_ROLES, width), {}
        for role, fit in self._fits.items():
            fit.restart(self._adapters[role])

    def publish(self) -> None:
        self._backend.use(self.weights())

    def vet(self) -> str | None:
        return self._backend.vet(self.weights(), list(self._fits[POLICY].examples)[-2:])

    def lessons(self) -> tuple[Lesson, ...]:
        return self._lessons

    def revise(self) -> None:
        if self._settings.memory:
            self._lessons = lessons_from(self._store.experiences())

    def surprises(self, experiences: Sequence[Experience]) -> list[Experience]:
        surprises = []
        for experience in experiences[-_MOST_READ_AGAIN:]:
            now = self._present(key := _plain_key(experience))
            gap = _gaps(torch.tensor(now.log_odds + now.shift), _reward(experience))
            # An action that was chosen and failed had scored too well beside the others.
            is_new_failure = experience.verdict.feasibility == 0 and key not in self._seen
            if gap > _SURPRISE or is_new_failure:
                surprises.append(experience)
        return surprises

    def train(self, news: Sequence[Experience], memory: Sequence[Experience]) -> Training:
        steps, settings = self._steps(news, memory), self._settings
        judged = {_plain_key(step): self._target(step) for step in steps}
        self._held = {
            key: self._held.get(key) or self._holding(key, _reward(step))
            for step in steps
            if judged[_plain_key(step)].shift or step.verdict.feasibility == 0
            for action in untried_actions(
                step.situation, step.action, 2 if _reward(step) < 0 else 1
            )
            if (key := (step.situation.without_history(), action)) not in judged
        }
        rewards = {(step.situation, step.action): _reward(step) for step in steps}
        reflector, policy, wanted = self._fits[REFLECTOR], self._fits[POLICY], judged | self._held
        reflector.hold(wanted, lambda key: self._for_reflector(*key).example)
        # A step that a newer verdict has overruled leaves no trace, unlike one that is only old.
        overruled = [
            (situation, action)
            for situation, action in policy.examples.keys() - rewards.keys()
            if (situation.without_history(), action) in judged
        ]
        policy.drop(overruled, keep_effect=False)
        policy.hold(rewards, lambda key: self._for_policy(*key).example)

        targets = torch.tensor([wanted[key] for key in reflector.examples])
        before = self._audit(targets, rewards)
        _, shifts, weights, _ = targets.T
        self._adapters[REFLECTOR] = reflector.fit(shifts, weights, settings.ridge, settings.rank)
        gains = torch.tensor([rewards[key] for key in policy.examples])
        ridge = _POLICY_CAUTION * settings.ridge
        self._adapters[POLICY] = policy.fit(
            _POLICY_STEP * gains, torch.ones_like(gains), ridge, settings.rank
        )
        return Training(before, self._audit(targets, rewards), len(targets))

    def _steps(self, news: Sequence[Experience], memory: Sequence[Experience]) -> list[Experience]:
        """The steps to fit. Of the same action on the same observation, the latest verdict stands,
        and an operator's over any other."""
        ordered = sorted([*memory, *news], key=lambda e: e.verdict.cause == Cause.CORRECTED)
        newest = {_plain_key(experience): experience for experience in ordered}
        unseen = [key for key in newest if key not in self._seen][-_MOST_READ_AGAIN:]
        self._seen = {*self._seen, *unseen, *map(_plain_key, news)} & newest.keys()
        return [experience for key, experience in newest.items() if key in self._seen]

    def _present(self, key: _Key) -> _Target:
        log_odds, (states, directions) = self._for_reflector(*key)
        shift = (self._adapters[REFLECTOR].applied_to(states) * directions).sum()
        return _Target(log_odds, float(shift), _HOLDING_WEIGHT)

    def _holding(self, key: _Key, reward: float) -> _Target:
        """Beside a failure, an untried action gets back what it has lost, or one early mishap
        could keep it from ever being tried. Beside a success, it gives up what it has gained."""
        now = self._present(key)
        return now._replace(shift=max(now.shift, 0.0) if reward < 0 else min(now.shift, 0.0))

    def _target(self, step: Experience) -> _Target:
        starting, reward = self._for_reflector(*_plain_key(step)).log_odds, _reward(step)
        if not reward:
            return _Target(starting, 0.0, _HOLDING_WEIGHT)
        gap = 2 * math.atanh(min(max(reward, -_SUREST), _SUREST)) - starting
        weight = _CORRECTION_WEIGHT if step.verdict.cause == Cause.CORRECTED else reward**2
        # A score that is already beyond its verdict is left where it is.
        return _Target(starting, gap if gap * reward > 0 else 0.0, weight, reward)

    def _audit(self, targets: torch.Tensor, rewards: dict[_Key, float]) -> Audit:
        starting, shifts, _, verdicts = targets.T
        log_odds = starting + self._fits[REFLECTOR].predictions(self._adapters[REFLECTOR])
        errors = _gaps(log_odds, verdicts)[verdicts != 0]
        moved = (log_odds.sigmoid() - (starting + shifts).sigmoid()).abs()[verdicts == 0]
        recent = list(rewards)[-_MOST_READ_AGAIN:]
        changes = [self._for_policy(*key).change_under(self._adapters[POLICY]) for key in recent]
        divergences, gains = torch.tensor(changes).T
        return Audit(
            weights_are_finite=all(x.isfinite().all() for a in self._adapters.values() for x in a),
            errors=errors,
            loss=float(errors.square().sum()) / max(len(errors), 1),
            drift=float(moved.sum()) / max(len(moved), 1),
            divergence=float(divergences.mean()),
            starvation=float((-gains * torch.tensor([rewards[key] > 0 for key in recent])).max()),
            forgettable=math.ceil(_FORGETTABLE_SHARE * len(errors)),
        )


def _plain_key(experience: Experience) -> _Key:
    return experience.situation.without_history(), experience.action


def _reward(experience: Experience) -> float:
    reward = 2 * experience.verdict.score / 100 - 1
    # That it was good to do a thing again is owed to the history, which the adapter does not read.
    is_redone = experience.action in experience.situation.worked
    if reward > 0 and is_redone and experience.verdict.cause != Cause.CORRECTED:
        return 0.0
    return reward if abs(reward) >= _UNDECIDED else 0.0


def _gaps(log_odds: torch.Tensor, rewards: torch.Tensor | float) -> torch.Tensor:
    """How far each expected score falls short of its verdict, from 0 to 1."""
    rewards = torch.as_tensor(rewards)
    return (((rewards + 1) / 2 - log_odds.sigmoid()) * rewards.sign()).clamp(min=0)
