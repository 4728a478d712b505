"""Gives a hypothesis its evidence in words, and says when it is due to be tested again."""

from __future__ import annotations

from collections.abc import Sequence

from rtp_ros.domains.tabletop.learning.trials import Trial, bearing_on
from rtp_ros.domains.tabletop.state.actions import Grip
from rtp_ros.domains.tabletop.state.hypotheses import Hypothesis
from rtp_ros.loop.outcomes import Cause
from rtp_ros.loop.records import Lesson


def lesson_on(hypothesis: Hypothesis, trials: Sequence[Trial], retest_after: int = 0) -> Lesson:
    bearing = bearing_on(hypothesis, trials)
    return Lesson(
        hypothesis, _evidence(hypothesis, bearing), _is_due(hypothesis, bearing, retest_after)
    )


def support(hypothesis: Hypothesis, trials: Sequence[Trial]) -> list[Trial]:
    return [
        trial
        for trial in trials
        if trial.cause == hypothesis.cause and trial.falls_under(hypothesis)
    ]


def is_contradicted(hypothesis: Hypothesis, trials: Sequence[Trial]) -> bool:
    """Whether what it warns of worked, the last time that it was tried."""
    tried = [trial for trial in bearing_on(hypothesis, trials) if trial.falls_under(hypothesis)]
    return bool(tried) and not tried[-1].cause


def _evidence(hypothesis: Hypothesis, bearing: list[Trial]) -> str:
    tried = [trial for trial in bearing if trial.falls_under(hypothesis)]
    others = [trial for trial in bearing if not trial.falls_under(hypothesis)]
    failures = [trial for trial in tried if trial.cause]
    parts = [f"{len(failures)} of {len(tried)} times" if tried else "not tried"]
    if others:
        grips = " or ".join(grip for grip in Grip if grip not in hypothesis.manner.grips)
        otherwise = f"gripped {grips}" if hypothesis.manner.grips else "placed otherwise"
        parts.append(f"{otherwise}, {sum(not t.cause for t in others)} of {len(others)} went well")
    if failures and hypothesis.cause == Cause.CORRECTED:
        parts.append(failures[-1].experience.verdict.critique)
    return "; ".join(parts)


def _is_due(hypothesis: Hypothesis, bearing: list[Trial], retest_after: int) -> bool:
    """An avoided action cannot show that it works again, so it is retried if failing does no harm.

    The wait is counted in episodes that relied on the lesson, and grows with the time for which
    the lesson has held.
    """
    if not retest_after or hypothesis.cause.is_harmful or hypothesis.cause == Cause.CORRECTED:
        return False
    episodes = list(dict.fromkeys(trial.experience.episode_id for trial in bearing))
    failed_in = [episodes.index(t.experience.episode_id) for t in support(hypothesis, bearing)]
    if not failed_in:
        return False
    relied_on, held_for = len(episodes) - 1 - max(failed_in), max(failed_in) - min(failed_in)
    return relied_on >= max(retest_after, held_for // 2)
