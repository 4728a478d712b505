"""Retrospective reflection: a step that worked is judged again by what came of it.

Each kind of cause is followed through the whole trace, by the objects, places and rooms that it
touched. So blame does not fade with distance, and a critique names one cause and one effect.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Sequence
from dataclasses import replace

from rtp_ros.domains.tabletop.skills.open_close import CloseDrawer
from rtp_ros.domains.tabletop.skills.registry import verb_of
from rtp_ros.domains.tabletop.state.actions import Go, Pick, Place
from rtp_ros.domains.tabletop.state.conditions import SEARCHED
from rtp_ros.domains.tabletop.state.drawers import jamming
from rtp_ros.domains.tabletop.state.feature_extractor import FeatureExtractor
from rtp_ros.domains.tabletop.state.goals import unmet
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.loop.records import Attempt, Verdict

_TOLD_ON_GRIP = {
    Cause.DROPPED: (Cause.SLIPPED, "The grip did not last: the {name} fell in step {step}."),
    Cause.BROKE: (Cause.BROKE, "The grip was too hard: the {name} came apart in step {step}."),
}
_SCORES = {Cause.BLOCKED_OTHER: 15.0, Cause.UNDONE: 18.0, Cause.WASTED: 20.0}
"""The score for each kind of blame. It is lower if the mistake takes more steps to repair."""


def revise(trace: Sequence[Attempt], verdicts: Sequence[Verdict]) -> list[Verdict]:
    """Returns each attempt's verdict, revised in the light of the later steps."""
    review = _Review(trace, verdicts)
    return [review.verdict_on(at) for at in range(len(trace))]


def _had_to_move(name: str, then: FeatureExtractor) -> bool:
    """Whether the goal gave a reason to lift it, even if only to set it down in the same place."""
    return name in then.out_of_turn or name in then.set_aside


class _Review:
    def __init__(self, trace: Sequence[Attempt], verdicts: Sequence[Verdict]) -> None:
        self._trace, self._verdicts = trace, verdicts
        self._goal = trace[-1].situation.goal if trace else ()
        self._goal_met = bool(trace) and not unmet(self._goal, trace[-1].after)
        self._after = functools.cache(self._extractor_after)

    def verdict_on(self, at: int) -> Verdict:
        action, verdict = self._trace[at].action, self._verdicts[at]
        if verdict.outcome != Outcome.SUCCEEDED:
            picked = any(isinstance(earlier.action, Pick) for earlier in self._trace[:at])
            if verdict.cause in _TOLD_ON_GRIP and picked and self._trace[at].situation.scene.held:
                critique = f"{verdict.critique} The grip is to blame, and not the place."
                return replace(
                    verdict, critique=critique, score=50.0, feasibility=None, safety=None
                )
            return verdict
        if isinstance(action, Pick):
            blamed = self._bad_pick(at, action)
        elif isinstance(action, Place):
            blamed = self._took_the_place(at, action) or self._undone(at, action)
            blamed = self._jammed_the_drawer(at, action) or blamed
        elif isinstance(action, Go):
            blamed = self._wasted_trip(at, action)
        else:
            blamed = verb_of(action).hindsight(self._trace[at:], verdict)
        if blamed or not self._goal_met or verdict.safety == 0:
            return blamed or verdict
        critique = f"{verdict.critique} It led to the goal."
        return replace(verdict, critique=critique, score=100.0, alignment=1.0)

    def _bad_pick(self, at: int, pick: Pick) -> Verdict | None:
        """Blames a grip whose harm showed only later, or a pick that was put straight back."""
        trace, name = self._trace, pick.subject
        held_for = list(itertools.takewhile(lambda a: a.situation.scene.held, trace[at + 1 :]))
        if not held_for:
            return None
        if (release := self._verdicts[at + len(held_for)]).cause in _TOLD_ON_GRIP:
            cause, what = _TOLD_ON_GRIP[release.cause]
            critique = what.format(name=name, step=release.step + 1)
            safety, implicated = 0.0 if cause.is_harmful else None, pick.implicated_by(cause)
            step, outcome = self._verdicts[at].step, Outcome.SUCCEEDED
            return Verdict(step, outcome, cause, critique, 10.0, 0.0, safety, None, implicated)
        before, after = trace[at].situation.scene.find(name), held_for[0].after.find(name)
        # A verb other than `place` may have had another purpose.
        is_placed = isinstance(held_for[0].action, Place)
        put_back = is_placed and before and after and after.place == before.place
        if put_back and not _had_to_move(name, FeatureExtractor(trace[at].situation)):
            critique = f"Picking the {name} gained nothing: it was put straight back."
            return self._blame(at, Cause.WASTED, critique)
        return None

    def _took_the_place(self, at: int, action: Place) -> Verdict | None:
        """Blames taking a compartment that another object needed, when there was a choice."""
        situation = self._trace[at].situation
        alternatives = set(FeatureExtractor(situation).free_places[action.subject]) - {action.place}
        for later in range(at, len(self._trace)) if alternatives else ():
            placed = self._trace[later].after.find(action.subject)
            if not (placed and placed.stowed and placed.place == action.place):
                return None
            now = self._after(later)
            for name in now.waiting:
                # The alternative must have been of no use to that object, or it would be no better.
                ways_out = sorted(alternatives - set(now.places[name]))
                if action.place in now.places[name] and not now.free_places[name] and ways_out:
                    critique = (
                        f"The {action.subject} took the {action.place} compartment, "
                        f"and the {name} was left with nowhere to go."
                    )
                    instead = tuple(Place(action.subject, place) for place in ways_out)
                    return replace(self._blame(at, Cause.BLOCKED_OTHER, critique), instead=instead)
        return None

    def _undone(self, at: int, action: Place) -> Verdict | None:
        """Blames setting a thing down out of turn, or short of a place that was free for it."""
        name, then = action.subject, FeatureExtractor(self._trace[at].situation)
        if name in then.set_aside:
            return None
        too_soon = then.is_early(name) and action.place in then.places[name]
        amiss = not then.is_early(name) and name in self._after(at).waiting
        if not (too_soon or (amiss and then.free_places[name])):
            return None
        for later in self._trace[at + 1 :]:
            if isinstance(later.action, Pick) and later.action.subject == name and later.after.held:
                fault = "before its turn" if too_soon else "where it could not stay"
                critique = f"The {name} was set down {fault}, and step {later.index + 1} undid it."
                return self._blame(at, Cause.UNDONE, critique)
        return None

    def _jammed_the_drawer(self, at: int, action: Place) -> Verdict | None:
        """Blames putting a thing in a drawer that later stuck on it."""
        for later, verdict in zip(self._trace[at:], self._verdicts[at:], strict=True):
            if later.action == CloseDrawer(action.place) and verdict.cause == Cause.CONTACT:
                if jamming(later.after, action.place) != action.subject:
                    return None
                critique = (
                    f"The {action.subject} is too tall for the {action.place}, "
                    f"which would not shut in step {later.index + 1}."
                )
                blame = self._blame(at, Cause.BLOCKED_OTHER, critique)
                return replace(blame, cause=Cause.CONTACT, feasibility=0.0)
        return None

    def _wasted_trip(self, at: int, trip: Go) -> Verdict | None:
        """Blames going into a room and straight out again, if nothing needed was learned there."""
        trace, last = self._trace, self._after(len(self._trace) - 1)
        if [later.action for later in trace[at + 1 : at + 2]] != [Go(trip.origin, trip.room)]:
            return None
        before, after = trace[at].situation.scene, trace[at].after
        critique = f"The trip to the {trip.room} gained nothing"
        if trip.room in before.unsearched:
            wanted = {condition.subject for condition in last.goal}
            found = [item for item in after.objects if item.room == trip.room]
            # The trip was needed if only a search of every room could show that there are no more
            # such things, or that a preferred thing is absent.
            passed_over = any(c.chosen(trace[-1].after) != c.subject for c in self._goal)
            thorough = SEARCHED in self._goal or passed_over or last.is_missing_something
            if thorough or any(item.name in wanted and item != after.held for item in found):
                return None
            critique += ": all that was needed proved to be elsewhere"
        return self._blame(at, Cause.WASTED, f"{critique}.")

    def _extractor_after(self, at: int) -> FeatureExtractor:
        """Returns the features of the scene after a step, under the goal as now understood."""
        attempt = self._trace[at]
        return FeatureExtractor(replace(attempt.situation, scene=attempt.after, goal=self._goal))

    def _blame(self, at: int, cause: Cause, critique: str) -> Verdict:
        verdict = replace(self._verdicts[at], score=_SCORES[cause], alignment=0.1)
        return replace(verdict, cause=cause, critique=critique)
