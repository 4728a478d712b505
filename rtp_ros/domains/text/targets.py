"""Turns verdicts into rewards, and into training targets for the action head."""

from __future__ import annotations

import math
import zlib
from collections.abc import Sequence

from rtp_ros.domains.text.action_head import ActionHead, alternatives
from rtp_ros.domains.text.records import TextSituation
from rtp_ros.learning.head import Case
from rtp_ros.loop.outcomes import Cause
from rtp_ros.loop.records import Experience

CORRECTION_WEIGHT = 5.0

_UNDECIDED = 0.3
"""A reward nearer to zero than this is no verdict either way, and only holds the score still."""
_DECISIVE, _MARGIN = 0.8, 4.0
"""From this reward on, the head aims at these log-odds, which leaves room for the model's noise."""
_HOLDING_WEIGHT = 0.3
_IDLE = -1.5
"""The target shift for repeating an action to no purpose. Without such a cost, wandering would
always look better than a try that may fail."""
_PASSED_OVER, _PASSED_OVER_WEIGHT, _MOST_PASSED_OVER = -2.5, 0.3, 3


def reward_of(step: Experience) -> float:
    """Returns `2 * score / 100 - 1`, or 0 where the verdict is to change nothing."""
    reward = 2 * step.verdict.score / 100 - 1
    # A repeated action that went well did so because of the episode's history, and earns no reward.
    is_redone = step.action in step.situation.worked
    if reward > 0 and is_redone and not is_corrected(step):
        return 0.0
    return reward if abs(reward) >= _UNDECIDED else 0.0


def is_corrected(step: Experience) -> bool:
    """Returns whether an operator gave the step's verdict."""
    return step.verdict.cause == Cause.CORRECTED


def is_decisive(step: Experience) -> bool:
    """Returns whether the step plainly failed or paid off, or an operator scored it."""
    return is_corrected(step) or step.verdict.feasibility == 0 or abs(reward_of(step)) >= _DECISIVE


def head_cases(head: ActionHead, steps: Sequence[Experience]) -> list[Case]:
    """Returns a case for each step, in order, and then for the ways that good steps passed over."""
    praised = {step.action: step for step in steps if reward_of(step) > 0}
    tried = {step.action for step in steps if reward_of(step)}
    passed_over: dict[str, TextSituation] = {}
    for step in filter(is_decisive, praised.values()):
        untried = [x for x in alternatives(step.situation, step.action) if x not in tried]
        untried.sort(key=lambda x: zlib.crc32(x.encode(errors="replace")))
        passed_over |= dict.fromkeys(untried[:_MOST_PASSED_OVER], step.situation)
    pairs = [(step.situation, step.action) for step in steps]
    features = head.features([*pairs, *((then, x) for x, then in passed_over.items())])
    return [
        *(Case(own, *_wanted(step)) for own, step in zip(features, steps, strict=False)),
        *(Case(own, _PASSED_OVER, -1, _PASSED_OVER_WEIGHT) for own in features[len(steps) :]),
    ]


def _wanted(step: Experience) -> tuple[float, int, float]:
    """Returns the target shift, the side on which it may be exceeded, and the weight."""
    if not (reward := reward_of(step)):
        is_praised = step.verdict.score >= 50 * (1 + _UNDECIDED)
        is_idle = step.action in step.situation.worked and not is_praised
        return _IDLE if is_idle else 0.0, 0, _HOLDING_WEIGHT
    side = 1 if reward > 0 else -1
    aim = side * _MARGIN if is_decisive(step) else 2 * math.atanh(reward)
    weight = CORRECTION_WEIGHT if is_corrected(step) else reward**2
    # A score that is already beyond its verdict must only stay there.
    return side * max(side * (aim - step.situation.log_odds), 0.0), side, weight
