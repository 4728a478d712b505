"""An operator's correction of the score of a stored step."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rtp_ros.loop.outcomes import Cause
from rtp_ros.loop.records import Experience
from rtp_ros.support.errors import UsageError

LONGEST_COMMENT = 500


def find_step(memory: Sequence[Experience], episode_id: str, step: int) -> Experience:
    """Returns a stored step, or raises a `UsageError`. An empty id means the latest episode."""
    if not memory:
        raise UsageError("no step has been judged yet")
    episode_id = episode_id or memory[-1].episode_id
    steps = {e.verdict.step: e for e in memory if e.episode_id == episode_id}
    if not steps:
        raise UsageError(f"no episode {episode_id!r:.40} is among the stored steps")
    if step not in steps:
        kept = ", ".join(str(index + 1) for index in steps)
        raise UsageError(
            f"episode {episode_id} has no step {step + 1}, counting from 1: only {kept}"
        )
    return steps[step]


def corrected(experience: Experience, score: float, comment: str) -> Experience:
    """Returns the step with an operator's score and comment as its verdict.

    The score says how much the operator wants the action, whatever the monitor made of it.
    """
    if not 0 <= score <= 100:
        raise UsageError(f"a score is from 0 to 100, not {score}")
    if len(comment) > LONGEST_COMMENT:
        raise UsageError(
            f"the comment has {len(comment)} characters; the limit is {LONGEST_COMMENT}"
        )
    old = experience.verdict
    verdict = replace(
        old, cause=Cause.CORRECTED, critique=comment, score=score, alignment=score / 100
    )
    if score >= 50:
        verdict = replace(verdict, feasibility=1.0, safety=1.0, implicated=())
    return replace(experience, verdict=verdict)
