"""Test-time training of the internal reflector and the policy, on judged steps.

The action head is fitted first. It reads only the action and the things that it names, so it
learns from few steps. What it cannot explain must lie in the observation, and is left to LoRA.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import torch

from rtp_ros.domains.text.action_head import ROLE
from rtp_ros.domains.text.backends import TextBackend
from rtp_ros.domains.text.lora import MOST_READ_AGAIN, LoraFit, plain_key
from rtp_ros.domains.text.memory import lessons_from
from rtp_ros.domains.text.reflector import starting_log_odds
from rtp_ros.domains.text.targets import head_cases, is_decisive, reward_of
from rtp_ros.learning import head
from rtp_ros.learning.gate import Audit
from rtp_ros.learning.store import Store
from rtp_ros.learning.trainer import Trainer, Training
from rtp_ros.llm import output_adapter
from rtp_ros.loop.records import Experience, Lesson

_SURPRISE, _LEFT_FOR_LORA = 0.15, 0.3
_HEAD_RIDGE = 0.3
_MOST_GROUNDS = 500
_FORGETTABLE_SHARE = 0.1
"""The share of steps that an update may fit worse, since a changed world contradicts old ones."""


class TextTrainer(Trainer):
    """Fits both roles to the verdicts on the stored steps."""

    def __init__(self, backend: TextBackend, store: Store) -> None:
        self._backend, self._store, self.origin = backend, store, backend.origin
        self._settings, self._replay = backend.config.text, backend.config.learning.replay
        self._lora = LoraFit(backend.local, self._settings, self._replay)
        self._head = backend.action_head.head
        self._lessons: tuple[Lesson, ...] = ()
        self.revise()

    def weights(self) -> bytes:
        """Returns the action head and both adapters, as one safetensors file."""
        return head.saved({ROLE: self._head}, output_adapter.saved(self._lora.adapters))

    def set_weights(self, weights: bytes) -> None:
        """Replaces the head and the adapters with those in a safetensors file."""
        heads, adapters = head.loaded(weights, [ROLE])
        self._lora.restart(adapters)
        self._head = heads[ROLE]

    def publish(self) -> None:
        """Hands the current weights to the back end, for use in decisions."""
        self._backend.use(self.weights())

    def vet(self) -> str | None:
        """Returns the back end's objection to the adapters, if it has one."""
        return self._backend.vet(output_adapter.saved(self._lora.adapters), self._lora.latest)

    def lessons(self) -> tuple[Lesson, ...]:
        """Returns the remembered critiques, which are none without `text.memory`."""
        return self._lessons

    def revise(self) -> None:
        """Draws the remembered critiques again from the store, if `text.memory` is set."""
        if self._settings.memory:
            self._lessons = lessons_from(self._store.experiences())

    def stored(self, experience: Experience) -> Experience:
        """Adds the starting score, so that the head can be fitted again without the model."""
        log_odds = starting_log_odds(self._backend.local, experience.situation, experience.action)
        return replace(experience, situation=replace(experience.situation, log_odds=log_odds))

    def grounds(self) -> list[Experience]:
        """Returns each action's latest decisive step, to be replayed however old it is."""
        newest: dict[str, Experience] = {}
        for step in filter(is_decisive, reversed(self._store.experiences())):
            newest.setdefault(step.action, step)
        return list(newest.values())[:_MOST_GROUNDS]

    def due(self, news: Sequence[Experience]) -> tuple[Sequence[Experience], str]:
        """Returns the new steps that call for an update: surprises, and first decisive verdicts.

        A first verdict counts even if it was predicted. A failed action outscored its rivals, and
        one that paid off is evidence against its alternatives.
        """
        self._lora.note(news)
        keys = {step.key for step in news}
        known = {step.action for step in self._store.experiences() if step.key not in keys}
        firsts = [step for step in news if is_decisive(step) and step.action not in known]
        return list(dict.fromkeys([*firsts, *self.surprises(news)])), ""

    def surprises(self, experiences: Sequence[Experience]) -> list[Experience]:
        """Returns the mispredicted steps. To save passes, only the head's worst are checked."""
        steps = [step for step in experiences if reward_of(step)]
        by_head = dict(zip(steps, self._with_head(steps), strict=True))
        worst = sorted(steps, key=lambda step: by_head[step] * reward_of(step))[:MOST_READ_AGAIN]
        steps = [step for step in steps if step in worst]
        gaps = self._gaps(steps, [by_head[step] for step in steps]).tolist()
        return [step for step, gap in zip(steps, gaps, strict=True) if gap > _SURPRISE]

    def train(self, news: Sequence[Experience], memory: Sequence[Experience]) -> Training:
        """Refits the head to `memory`, and the adapters too if the news is still misjudged."""
        cases = head_cases(self._backend.action_head, memory)
        features = {step: case.features for step, case in zip(memory, cases, strict=False)}
        keys = {step.key for step in news}
        news = [step for step in memory if step.key in keys]
        recent = self._lora.at_hand([*memory[-self._replay :], *news])
        audited = [step for step in recent if reward_of(step)]

        def log_odds(steps: Sequence[Experience]) -> list[float]:
            return [step.situation.log_odds + self._head(features[step]) for step in steps]

        before = self._audit(audited, log_odds(audited))
        self._head = head.fit(cases, _HEAD_RIDGE)
        if (self._gaps(news, log_odds(news)) > _LEFT_FOR_LORA).any():
            self._lora.train(dict(zip(recent, log_odds(recent), strict=True)))
        return Training(before, self._audit(audited, log_odds(audited)), len(cases))

    def _with_head(self, steps: Sequence[Experience]) -> list[float]:
        pairs = [(step.situation, step.action) for step in steps]
        shifts = map(self._head, self._backend.action_head.features(pairs, self._head))
        return [step.situation.log_odds + x for step, x in zip(steps, shifts, strict=True)]

    def _gaps(self, steps: Sequence[Experience], log_odds: Sequence[float]) -> torch.Tensor:
        """How far each expected score falls short of its verdict, from 0 to 1."""
        shifts = torch.tensor([self._lora.shift(plain_key(step)) for step in steps])
        expected = (torch.tensor(log_odds) + shifts).sigmoid()
        rewards = torch.tensor(list(map(reward_of, steps)))
        return (((rewards + 1) / 2 - expected) * rewards.sign()).clamp(min=0)

    def _audit(self, steps: Sequence[Experience], log_odds: Sequence[float]) -> Audit:
        errors, factors = self._gaps(steps, log_odds), self._lora.adapters.values()
        return Audit(
            self._head.is_finite and all(x.isfinite().all() for own in factors for x in own),
            errors,
            float(errors.square().sum()) / max(len(errors), 1),
            *self._lora.side_effects(),
            forgettable=math.ceil(_FORGETTABLE_SHARE * len(errors)),
        )
