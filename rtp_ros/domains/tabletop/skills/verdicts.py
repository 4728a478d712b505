"""The verdicts that a verb's check can give, scored alike for every verb."""

from __future__ import annotations

import math

from rtp_ros.domains.tabletop.state.goals import unmet
from rtp_ros.domains.tabletop.state.scene import (
    ELSEWHERE,
    HAND,
    Compartment,
    SceneObject,
    is_table,
    with_noun,
)
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.loop.records import Attempt, Verdict

_MOVED_M = 0.02


def success(attempt: Attempt, what: str, neutral_score: float = 80.0) -> Verdict:
    """Returns a success. `neutral_score` is for one that meets no condition and undoes none."""
    goal = attempt.situation.goal
    gain = len(unmet(goal, attempt.situation.scene)) - len(unmet(goal, attempt.after))
    if gain > 0:
        score, remark = 90.0, ", as the goal asks"
    elif gain < 0:
        score, remark = 50.0, ", which undoes part of the goal"
    else:
        score, remark = neutral_score, ""
    critique = f"{what}{remark}."
    return Verdict(attempt.index, Outcome.SUCCEEDED, Cause.NONE, critique, score, 1.0, 1.0)


def failure(
    attempt: Attempt, cause: Cause, critique: str, outcome: Outcome = Outcome.FAILED
) -> Verdict:
    """Returns a verdict that speaks against the action's feasibility."""
    score, safety = (0.0, 0.0) if cause.is_harmful else (10.0, None)
    return Verdict(attempt.index, outcome, cause, critique, score, 0.0, safety)


def unknown(attempt: Attempt, critique: str) -> Verdict:
    """Returns the verdict for evidence that does not add up. It is never trained on."""
    return Verdict(attempt.index, Outcome.UNKNOWN, Cause.NONE, critique, 50.0)


def is_same_spot(one: SceneObject | Compartment, other: SceneObject | Compartment) -> bool:
    """Returns whether two sightings are no further apart than a camera's error explains."""
    return math.dist(one.pose[:2], other.pose[:2]) <= _MOVED_M


def where(place: str) -> str:
    """Returns a place as a critique words it: `in the long compartment`."""
    special = {HAND: "in the hand", ELSEWHERE: "resting on something else"}
    usual = f"on the {place}" if is_table(place) else f"in the {with_noun(place)}"
    return special.get(place, usual)
