"""Retrospective reflection: a step that worked is judged again by what came of it."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import replace

from rtp_ros.core.actions import Pick, Place
from rtp_ros.core.conditions import unmet
from rtp_ros.core.facts import Survey
from rtp_ros.core.outcomes import Cause, Outcome
from rtp_ros.core.records import Attempt, Verdict

_TOLD_ON_GRIP = {
    Cause.DROPPED: (Cause.SLIPPED, "The grip did not last: the {name} fell in step {step}."),
    Cause.BROKE: (Cause.BROKE, "The grip was too hard: the {name} came apart in step {step}."),
}


def revise(trace: Sequence[Attempt], verdicts: Sequence[Verdict]) -> list[Verdict]:
    """Takes each attempt's verdict on the spot, and returns the one that it deserves now."""
    goal_met = bool(trace) and not unmet(trace[-1].situation.goal, trace[-1].after)
    revised = []
    for at, verdict in enumerate(verdicts):
        if verdict.outcome == Outcome.SUCCEEDED:
            blame = _blame_pick if isinstance(trace[at].action, Pick) else _blame_place
            blamed = blame(trace[at:], verdicts[at:])
            verdict = blamed or (_credit(verdict) if goal_met else verdict)
        elif verdict.cause in _TOLD_ON_GRIP and _grip_is_to_blame(trace[:at], trace[at]):
            critique = f"{verdict.critique} The grip is to blame, and not the place."
            verdict = replace(verdict, critique=critique, score=50.0, feasibility=None, safety=None)
        revised.append(verdict)
    return revised


def _grip_is_to_blame(earlier: Sequence[Attempt], attempt: Attempt) -> bool:
    return isinstance(attempt.action, Place) and any(isinstance(a.action, Pick) for a in earlier)


def _blame_pick(trace: Sequence[Attempt], verdicts: Sequence[Verdict]) -> Verdict | None:
    """Blames a grip whose harm showed only later, or a pick that was put straight back."""
    pick, verdict = trace[0].action, verdicts[0]
    assert isinstance(pick, Pick)
    name = pick.subject
    placings = list(itertools.takewhile(lambda a: isinstance(a.action, Place), trace[1:]))
    if not placings:
        return None
    if (release := verdicts[len(placings)]).cause in _TOLD_ON_GRIP:
        cause, what = _TOLD_ON_GRIP[release.cause]
        critique = what.format(name=name, step=release.step + 1)
        safety, implicated = 0.0 if cause.is_harmful else None, pick.implicated_by(cause)
        return Verdict(
            verdict.step, verdict.outcome, cause, critique, 10.0, 0.0, safety, None, implicated
        )
    before, after = trace[0].situation.scene.find(name), trace[1].after.find(name)
    if before and after and after.place == before.place:
        critique = f"Picking the {name} gained nothing: it was put straight back."
        return replace(verdict, cause=Cause.WASTED, critique=critique, score=20.0, alignment=0.1)
    return None


def _blame_place(trace: Sequence[Attempt], verdicts: Sequence[Verdict]) -> Verdict | None:
    """Blames taking a compartment that another object needed, when there was a choice."""
    action = trace[0].action
    assert isinstance(action, Place)
    then = Survey(trace[0].situation)
    alternatives = set(then.free_places[action.subject]) - {action.place}
    for later in trace:
        placed = later.after.find(action.subject)
        if not (alternatives and placed and placed.stowed and placed.place == action.place):
            return None
        now = Survey(replace(trace[0].situation, scene=later.after))
        for name in now.waiting:
            # The alternative must have been of no use to that object, or it would be no better.
            had_a_way_out = bool(alternatives - set(then.places.get(name, ())))
            if action.place in now.places[name] and not now.free_places[name] and had_a_way_out:
                critique = (
                    f"The {action.subject} took the {action.place} compartment, "
                    f"and the {name} was left with nowhere to go."
                )
                return replace(
                    verdicts[0],
                    cause=Cause.BLOCKED_OTHER,
                    critique=critique,
                    score=15.0,
                    alignment=0.1,
                )
    return None


def _credit(verdict: Verdict) -> Verdict:
    if verdict.safety == 0:
        return verdict
    critique = f"{verdict.critique} It led to the goal."
    return replace(verdict, critique=critique, score=100.0, alignment=1.0)
