"""Which of an episode's failures still count, now that the world may have changed."""

from __future__ import annotations

import math
from collections.abc import Sequence

from rtp_ros.domains.tabletop.skills.registry import verb_of
from rtp_ros.domains.tabletop.state.actions import Action, Pick, subject_of
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.loop.records import Attempt

_MOST_TRIES = 3
_MOVED_M = 0.01
_OF_THE_OBJECT = (Cause.SLIPPED, Cause.BROKE)
"""No change around an object makes it less slippery or less fragile."""


def failures(trace: Sequence[Attempt]) -> tuple[Action, ...]:
    """Returns the actions to avoid in the next decision.

    They are those that failed in a world that is still the same, those that they implicate, and
    those that were just done and would change nothing more.
    """
    failed = (
        action
        for a in trace
        if a.verdict and _has_failed(a) and not (_was_cleared(a, trace) or _is_outdated(a, trace))
        for action in (a.action, *a.verdict.implicated)
    )
    return *failed, *_spent(trace)


def outdated(trace: Sequence[Attempt]) -> list[Attempt]:
    """Returns the failed attempts whose action deserves another try, whatever a lesson says."""
    old = [a for a in trace if _has_failed(a) and _is_outdated(a, trace)]
    avoided = failures(trace) if old else ()
    return [a for a in old if a.action not in avoided]


def _has_failed(attempt: Attempt) -> bool:
    return attempt.verdict is not None and attempt.verdict.feasibility == 0


def _has_worked(attempt: Attempt) -> bool:
    return attempt.verdict is not None and attempt.verdict.outcome == Outcome.SUCCEEDED


def _is_opaque(attempt: Attempt) -> bool:
    return verb_of(attempt.action).is_opaque


def _was_cleared(failed: Attempt, trace: Sequence[Attempt]) -> bool:
    """Returns whether what was in the way of a pick may since have been put elsewhere."""
    assert failed.verdict
    if not isinstance(failed.action, Pick) or failed.verdict.cause != Cause.OBSTRUCTED:
        return False
    later = trace[failed.index + 1 :]
    handled = (a for a in later if subject_of(a.action))
    return any(not isinstance(a.action, Pick) and not a.after.held for a in handled)


def _is_outdated(failed: Attempt, trace: Sequence[Attempt]) -> bool:
    """Returns whether a later step has changed the world in a way that no feature would show.

    Picks, placings and trips have features that say what they need and change, so one of them
    never outdates the failure of another. Merely taking an object up outdates nothing.
    """
    assert failed.verdict
    tries = sum(a.action == failed.action and _has_failed(a) for a in trace)
    if failed.verdict.cause in _OF_THE_OBJECT or tries >= _MOST_TRIES:
        return False
    return any(
        (_is_opaque(a) or _is_opaque(failed))
        and not isinstance(a.action, Pick)
        and _has_changed_the_world(a, trace)
        for a in trace[failed.index + 1 :]
    )


def _has_changed_the_world(attempt: Attempt, trace: Sequence[Attempt]) -> bool:
    """Returns whether a step worked and changed something.

    An action that shows no effect, such as pressing a switch, counts the first time only.
    """
    earlier = trace[: attempt.index]
    is_new = not any(a.action == attempt.action and _has_worked(a) for a in earlier)
    return _has_worked(attempt) and (is_new or _shows_an_effect(attempt))


def _shows_an_effect(attempt: Attempt) -> bool:
    before, after = attempt.situation.scene, attempt.after
    return (before.states, before.here) != (after.states, after.here) or any(
        (now := after.find(item.name)) is None
        or now.place != item.place
        or math.dist(now.pose[:2], item.pose[:2]) > _MOVED_M
        for item in before.objects
    )


def _spent(trace: Sequence[Attempt]) -> list[Action]:
    """Returns the actions that worked and showed no effect, since anything last did."""
    spent: list[Action] = []
    for attempt in filter(_has_worked, reversed(trace)):
        if not _is_opaque(attempt) or _shows_an_effect(attempt):
            break
        spent.append(attempt.action)
    return spent
