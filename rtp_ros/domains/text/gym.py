"""A Gymnasium environment whose observations and actions are strings, as the loop sees it."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any, SupportsFloat

from rtp_ros.domains.text import prompts
from rtp_ros.domains.text.records import Observation
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.outcomes import Outcome
from rtp_ros.loop.records import Report
from rtp_ros.support.errors import UsageError


class GymEpisode:
    """One episode of a Gymnasium environment, from `reset` on, as the loop's `Environment`."""

    def __init__(self, env: Any, seed: int | None = None) -> None:
        self._env, self.total_reward = env, 0.0
        text, self.info = _unpacked(env.reset(seed=seed), "reset", "observation, info")
        self._observation = _observation(text, self.info, ended=False)
        if not isinstance(task := self.info.get("task"), str):
            raise UsageError('the environment must give its instruction as info["task"]')
        self.task = task

    def observe(self, cancel: Cancel) -> Observation:
        """Returns what the last `reset` or `step` showed."""
        return self._observation

    def execute(self, action: str, observation: Observation, cancel: Cancel) -> Report:
        """Takes one step. It has failed if `info["ok"]` is false or, without that, on a penalty."""
        returned = "observation, reward, terminated, truncated, info"
        text, reward, *ends, self.info = _unpacked(self._env.step(action), "step", returned)
        self._observation = _observation(text, self.info, any(ends))
        if not (isinstance(reward, SupportsFloat) and math.isfinite(reward)):
            why = f"the environment's reward must be a finite number, not {reward!r:.60}"
            raise UsageError(why)
        self.total_reward += (earned := float(reward))
        if not self.info.get("ok", earned >= 0):
            return Report(Outcome.FAILED)
        return Report(Outcome.SUCCEEDED, detail=prompts.REWARDED if earned > 0 else "")


def _unpacked(values: Any, method: str, names: str) -> tuple[Any, ...]:
    if not (
        isinstance(values, tuple)
        and len(values) == len(names.split())
        and isinstance(values[-1], dict)
    ):
        raise UsageError(f"the environment's {method} must return ({names}), as Gymnasium's do")
    return values


def _observation(text: object, info: dict[str, Any], ended: bool) -> Observation:
    if not isinstance(text, str):
        kind = type(text).__name__
        raise UsageError(f"the environment's observation is a {kind}, and must be a string")
    actions = listed = info.get("actions")
    if listed is not None:
        actions = list(listed) if isinstance(listed, Iterable) else [listed]
        if isinstance(listed, str) or not all(isinstance(action, str) for action in actions):
            raise UsageError(f'info["actions"] must be a list of strings, not {listed!r:.60}')
        # A set has no order of its own, and a run must be repeatable.
        ordered = sorted(actions) if isinstance(listed, set | frozenset) else actions
        actions = tuple(dict.fromkeys(map(str, ordered)))
    return Observation(str(text), actions, bool(info.get("is_success")), ended)
