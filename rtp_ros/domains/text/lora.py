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
from rtp_ros.domains.text.targets import CORRECTION_WEIGHT, is_corrected, reward_of
from rtp_ros.learning.regression import Regression
from rtp_ros.llm import output_adapter
from rtp_ros.llm.local_text_model import LocalTextModel
from rtp_ros.llm.text_model import LEARNED_ROLES, POLICY, REFLECTOR
from rtp_ros.loop.records import Experience

MOST_READ_AGAIN = 32
"""After a restart, an update recomputes at most this many older steps' hidden states."""

_SUREST = 0.9
"""Rewards are clipped to this size, so no target score is below 5 or above 95 points."""
_HOLDING_WEIGHT = 0.1
_POLICY_CAUTION = 10
"""The policy's ridge penalty over the reflector's. It is high to keep the proposals varied."""
_POLICY_STEP = 2.0
"""How far a full reward is to move its action's log-probability, in nats."""

Key = tuple[TextSituation, str]


class SideEffects(NamedTuple):
    """The adapters' unintended changes, which the gate limits."""

    drift: float
    divergence: float
    starvation: float


class LoraFit:
    """Fits the reflector's and the policy's adapter by least squares.

    For the policy, regressing the reward on the gradient of the log-probability is REINFORCE with
    the natural gradient.
    """

    def __init__(self, model: LocalTextModel, settings: TextSettings, replay: int) -> None:
        self._model, self._settings = model, settings
        self.adapters = dict(model.adapters)
        self._fits = {role: Regression(adapter) for role, adapter in self.adapters.items()}
        kept = functools.lru_cache(4 * replay)
        self._for_reflector = kept(functools.partial(reflector_example, model))
        self._for_policy = kept(functools.partial(policy_example, model))
        self._seen: set[Key] = set()
        """The steps whose hidden states have been computed."""
        self._held: dict[Key, float] = {}
        """Untried actions, and the shifts at which they are held while a step is learned."""
        self._rewards: dict[Key, float] = {}

    def restart(self, weights: bytes) -> None:
        """Loads these adapters, from which the next fit goes on."""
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
        """Returns the steps to fit: one for each action on each observation.

        The latest verdict stands, and an operator's stands over any other.
        """
        ordered = sorted(steps, key=is_corrected)
        newest = {plain_key(step): step for step in ordered}
        unseen = [key for key in newest if key not in self._seen][-MOST_READ_AGAIN:]
        self._seen = {*self._seen, *unseen} & newest.keys()
        return [step for key, step in newest.items() if key in self._seen]

    def train(self, log_odds: Mapping[Experience, float]) -> None:
        """Fits the adapters to the residual between each step's verdict and these log-odds."""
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
        # Undo the effect of steps that a newer verdict overruled. Steps that aged out keep theirs.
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
        """Measures the side effects on the held actions, and on the newest steps."""
        moved = []
        for key, shift in list(self._held.items())[-MOST_READ_AGAIN:]:
            ends = self._for_reflector(*key).log_odds + torch.tensor([shift, self.shift(key)])
            moved.append(abs(float(ends.sigmoid().diff())))
        recent = list(self._rewards.items())[-MOST_READ_AGAIN:]
        changes = [self._for_policy(*key).change_under(self.adapters[POLICY]) for key, _ in recent]
        losses = [-gain for (_, gain), (_, r) in zip(changes, recent, strict=True) if r > 0]
        divergence = sum(own for own, _ in changes) / max(len(changes), 1)
        return SideEffects(sum(moved) / max(len(moved), 1), divergence, max([0.0, *losses]))

    def _holding(self, key: Key, beside: float) -> float:
        """Returns the shift at which to hold an untried action, given the tried one's residual.

        After a failure, a negative shift is reset to zero, or one early mishap could keep the
        action from ever being tried. After a success, a positive shift is reset.
        """
        return (max if beside < 0 else min)(self.shift(key), 0.0)


def plain_key(step: Experience) -> Key:
    """Returns a step as the adapters read it, without the episode's history."""
    return step.situation.without_history(), step.action


def _left(step: Experience, log_odds: float) -> float:
    """Returns the residual in log-odds, or 0 if the score is already beyond its verdict."""
    reward = reward_of(step)
    gap = 2 * math.atanh(min(max(reward, -_SUREST), _SUREST)) - log_odds
    return gap if gap * reward > 0 else 0.0


def _weight(step: Experience) -> float:
    if is_corrected(step):
        return CORRECTION_WEIGHT
    return reward_of(step) ** 2 or _HOLDING_WEIGHT
