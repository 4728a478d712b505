"""Fits the two test-time LoRA adapters, which read the whole task and observation."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch

from rtp_ros.config.text import TextSettings
from rtp_ros.domains.text.examples import policy_example, reflector_example, untried_actions
from rtp_ros.domains.text.records import TextSituation
from rtp_ros.domains.text.targets import CORRECTION_WEIGHT, reward_of
from rtp_ros.learning.regression import Regression
from rtp_ros.llm import output_adapter
from rtp_ros.llm.local_text_model import LocalTextModel
from rtp_ros.llm.text_model import LEARNED_ROLES, POLICY, REFLECTOR
from rtp_ros.loop.outcomes import Cause
from rtp_ros.loop.records import Experience

MOST_READ_AGAIN = 32
"""After a restart, each update reads so many older steps. The weights still hold the others."""

_SUREST = 0.9
"""No verdict pushes a score further than this reward does, which is to 5 or 95 points."""
_HOLDING_WEIGHT = 0.1
_POLICY_CAUTION = 10
"""The policy's penalty is so many times the reflector's, since it must keep proposing widely."""
_POLICY_STEP = 2.0
"""How far a full reward is to move its action's log-probability, in nats."""

Key = tuple[TextSituation, str]


class SideEffects(NamedTuple):
    """What the gate wants to know of the adapters, besides their fit."""

    drift: float
    divergence: float
    starvation: float


class LoraFit:
    """Both are least-squares fits. For the policy, regressing the reward on the gradient of the
    log-probability is REINFORCE with the natural gradient."""

    def __init__(self, model: LocalTextModel, settings: TextSettings, replay: int) -> None:
        self._model, self._settings = model, settings
        self.adapters = dict(model.adapters)
        self._fits = {role: Regression(adapter) for role, adapter in self.adapters.items()}
        kept = functools.lru_cache(4 * replay)
        self._for_reflector = kept(functools.partial(reflector_example, model))
        self._for_policy = kept(functools.partial(policy_example, model))
        self._seen: set[Key] = set()
        """The steps whose states are at hand."""
        self._held: dict[Key, float] = {}
        """Untried actions, and the shifts at which they are held while a step is learned."""
        self._rewards: dict[Key, float] = {}

    def restart(self, weights: bytes) -> None:
        """Goes on from these adapters."""
        width = self._model.directions.width
        self.adapters, self._held = output_adapter.loaded(weights, LEARNED_ROLES, width), {}
        for role, fit in self._fits.items():
            fit.restart(self.adapters[role])

    @property
    def latest(self) -> list[Key]:
        """The last steps that the policy was fitted to."""
        return list(self._rewards)[-2:]

    def note(self, steps: Sequence[Experience]) -> None:
        """Reads steps that have just been taken, while their prompts are still in the cache."""
        for step in steps[-MOST_READ_AGAIN:]:
            self._for_reflector(*plain_key(step))
            self._seen.add(plain_key(step))

    def shift(self, key: Key) -> float:
        """Returns what the reflector's adapter adds to an action's log-odds."""
        if not self.adapters[REFLECTOR].up.numel():
            return 0.0
        states, directions = self._for_reflector(*key).example
        return float((self.adapters[REFLECTOR].applied_to(states) * directions).sum())

    def at_hand(self, steps: Sequence[Experience]) -> list[Experience]:
        """Returns the steps to fit. Of the same action on the same observation, the latest verdict
        stands, and an operator's over any other."""
        ordered = sorted(steps, key=lambda step: step.verdict.cause == Cause.CORRECTED)
        newest = {plain_key(step): step for step in ordered}
        unseen = [key for key in newest if key not in self._seen][-MOST_READ_AGAIN:]
        self._seen = {*self._seen, *unseen} & newest.keys()
        return [step for key, step in newest.items() if key in self._seen]

    def train(self, log_odds: Mapping[Experience, float]) -> None:
        """Fits what is left between each step's verdict and these log-odds."""
        left = {step: _left(step, value) for step, value in log_odds.items()}
        judged = {plain_key(step): (shift, _weight(step)) for step, shift in left.items()}
        self._held = {
            key: self._held[key] if key in self._held else self._holding(key, shift)
            for step, shift in left.items()
            if abs(shift) > 1
            for action in untried_actions(step.situation, step.action, 2 if shift < 0 else 1)
            if (key := (step.situation.without_history(), action)) not in judged
        }
        wanted = judged | {key: (shift, _HOLDING_WEIGHT) for key, shift in self._held.items()}
        reflector, settings = self._fits[REFLECTOR], self._settings
        reflector.hold(wanted, lambda key: self._for_reflector(*key).example)
        shifts, weights = torch.tensor([wanted[key] for key in reflector.examples]).T
        self.adapters[REFLECTOR] = reflector.fit(shifts, weights, settings.ridge, settings.rank)

        self._rewards = {(s.situation, s.action): reward_of(s) for s in left if abs(left[s]) > 1}
        policy = self._fits[POLICY]
        # A step that a newer verdict has overruled leaves no trace, unlike one that is only old.
        gone = policy.examples.keys() - self._rewards.keys()
        policy.drop(
            [k for k in gone if (k[0].without_history(), k[1]) in judged], keep_effect=False
        )
        policy.hold(self._rewards, lambda key: self._for_policy(*key).example)
        if self._rewards:
            gains = _POLICY_STEP * torch.tensor([self._rewards[key] for key in policy.examples])
            ridge = _POLICY_CAUTION * settings.ridge
            self.adapters[POLICY] = policy.fit(gains, torch.ones_like(gains), ridge, settings.rank)

    def side_effects(self) -> SideEffects:
        """Measures them on the held actions, and on the newest steps."""
        moved = [0.0] * (not self._held)
        for key, shift in list(self._held.items())[-MOST_READ_AGAIN:]:
            ends = self._for_reflector(*key).log_odds + torch.tensor([shift, self.shift(key)])
            moved.append(abs(float(ends.sigmoid().diff())))
        recent = list(self._rewards.items())[-MOST_READ_AGAIN:]
        changes = [self._for_policy(*key).change_under(self.adapters[POLICY]) for key, _ in recent]
        losses = [-gain for (_, gain), (_, r) in zip(changes, recent, strict=True) if r > 0]
        divergence = sum(own for own, _ in changes) / max(len(changes), 1)
        return SideEffects(sum(moved) / len(moved), divergence, max([0.0, *losses]))

    def _holding(self, key: Key, beside: float) -> float:
        """Beside a failure, an untried action gets back what it has lost, or one early mishap
        could keep it from ever being tried. Beside a success, it gives up what it has gained."""
        return (max if beside < 0 else min)(self.shift(key), 0.0)


def plain_key(step: Experience) -> Key:
    """Returns a step as the adapters read it, without the episode's history."""
    return step.situation.without_history(), step.action


def _left(step: Experience, log_odds: float) -> float:
    reward = reward_of(step)
    gap = 2 * math.atanh(min(max(reward, -_SUREST), _SUREST)) - log_odds
    return gap if gap * reward > 0 else 0.0


def _weight(step: Experience) -> float:
    if step.verdict.cause == Cause.CORRECTED:
        return CORRECTION_WEIGHT
    return reward_of(step) ** 2 or _HOLDING_WEIGHT
