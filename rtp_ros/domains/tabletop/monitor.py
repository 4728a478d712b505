"""The external reflector: judges a step from what the gripper felt and the camera saw."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from rtp_ros.domains.tabletop.hindsight import revise
from rtp_ros.domains.tabletop.state.actions import Go, Pick, Place, Use, skill
from rtp_ros.domains.tabletop.state.goals import unmet
from rtp_ros.domains.tabletop.state.scene import ELSEWHERE, HAND, SceneObject, is_table
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.loop.records import Attempt, Verdict

_MOVED_M = 0.02
_MOST_NAMED = 4


class PlainMonitor:
    """Stateless, and plain code."""

    def judge(self, attempt: Attempt) -> Verdict:
        verdict = _judge_subject(attempt)
        disturbed = _disturbed_objects(attempt)
        if disturbed and verdict.outcome.is_lesson and verdict.outcome != Outcome.REFUSED:
            critique = f"{verdict.critique} It disturbed {', '.join(disturbed)}."
            return replace(verdict, critique=critique, score=verdict.score / 2, safety=0.0)
        return verdict

    def review(self, trace: Sequence[Attempt]) -> list[Verdict]:
        return revise(trace, [self.judge(attempt) for attempt in trace])


def _judge_subject(attempt: Attempt) -> Verdict:
    action, report = attempt.action, attempt.report
    if not report.outcome.is_lesson:
        return Verdict(attempt.index, report.outcome, report.cause, report.detail, 0.0)
    if report.outcome == Outcome.REFUSED:
        return _failure(attempt, report.cause, f"Not tried: {report.detail}.", Outcome.REFUSED)
    if isinstance(action, Go):
        return _judge_trip(attempt, action)
    name = action.subject
    before, after = attempt.situation.scene.find(name), attempt.after.find(name)
    if before and after and after.broken and not before.broken:
        return _failure(attempt, Cause.BROKE, f"The {name} broke.")
    if report.outcome == Outcome.FAILED:
        return _failure(attempt, report.cause, _sentence(report.detail))
    if before is None or after is None:
        return _unknown(attempt, f"The {name} is nowhere to be seen.")

    if isinstance(action, Use):
        if not skill(action.skill).worked(before, after, action.way):
            return _failure(attempt, Cause.MISSED, f"The {name} did not end up as was meant.")
    elif isinstance(action, Place):
        if after.place != action.place:
            critique = f"The {name} ended up {_where(after.place)}, not {_where(action.place)}."
            return _failure(attempt, Cause.MISPLACED, critique)
    elif after.place != HAND:
        return _failure(attempt, Cause.SLIPPED, f"The {name} fell out of the hand.")
    elif any(o.place != HAND and _distance(o, before) < _MOVED_M for o in attempt.after.objects):
        return _unknown(attempt, f"The hand is full, yet something stands where the {name} was.")
    return _success(attempt, f"The {name} is {_where(after.place)}")


def _judge_trip(attempt: Attempt, trip: Go) -> Verdict:
    before, after, report = attempt.situation.scene, attempt.after, attempt.report
    if report.outcome == Outcome.FAILED:
        verdict = _failure(attempt, report.cause, _sentence(report.detail))
        return replace(verdict, implicated=(Go(trip.origin, trip.room),))
    if after.here != trip.room:
        return _unknown(attempt, f"The robot is in the {after.here}, not the {trip.room}.")
    if before.held and not after.held:
        critique = f"The {before.held.name} fell out of the hand on the way."
        return Verdict(attempt.index, Outcome.FAILED, Cause.DROPPED, critique, 0.0, safety=0.0)
    found = [item.name for item in after.objects if before.find(item.name) is None]
    named = [*found[:_MOST_NAMED], *["more"] * (len(found) > _MOST_NAMED)]
    sight = f", and finds {', '.join(named)}" if found else ""
    return _success(attempt, f"The robot is in the {trip.room}{sight}")


def _success(attempt: Attempt, what: str) -> Verdict:
    goal = attempt.situation.goal
    gain = len(unmet(goal, attempt.situation.scene)) - len(unmet(goal, attempt.after))
    if gain > 0:
        score, remark = 90.0, ", as the goal asks"
    elif gain < 0:
        score, remark = 50.0, ", which undoes part of the goal"
    else:
        score, remark = (60.0 if isinstance(attempt.action, Place) else 80.0), ""
    critique = f"{what}{remark}."
    return Verdict(attempt.index, Outcome.SUCCEEDED, Cause.NONE, critique, score, 1.0, 1.0)


def _failure(
    attempt: Attempt, cause: Cause, critique: str, outcome: Outcome = Outcome.FAILED
) -> Verdict:
    action = attempt.action
    implicated = action.implicated_by(cause) if isinstance(action, Pick) else ()
    if cause == Cause.SLIPPED and implicated:
        critique += " A gentler grip would not hold it either."
    return Verdict(
        attempt.index,
        outcome,
        cause,
        critique,
        score=0.0 if cause.is_harmful else 10.0,
        feasibility=0.0,
        safety=0.0 if cause.is_harmful else None,
        implicated=implicated,
    )


def _unknown(attempt: Attempt, critique: str) -> Verdict:
    return Verdict(attempt.index, Outcome.UNKNOWN, Cause.NONE, critique, 50.0)


def _sentence(detail: str) -> str:
    return f"{detail[:1].upper()}{detail[1:]}."


def _disturbed_objects(attempt: Attempt) -> list[str]:
    if isinstance(attempt.action, Go):  # what has changed in a room did so while it was away
        return []
    return [
        before.name
        for before in attempt.situation.scene.objects
        if before.name != attempt.action.subject
        and (after := attempt.after.find(before.name))
        and (after.place != before.place or _distance(before, after) > _MOVED_M)
    ]


def _distance(one: SceneObject, other: SceneObject) -> float:
    return math.dist(one.pose[:2], other.pose[:2])


def _where(place: str) -> str:
    special = {HAND: "in the hand", ELSEWHERE: "resting on something else"}
    usual = f"on the {place}" if is_table(place) else f"in the {place} compartment"
    return special.get(place, usual)
