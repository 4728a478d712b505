"""Gives a hypothesis its evidence in words, and says when it is due to be tested again."""

from __future__ import annotations

from collections.abc import Sequence

from rtp_ros.domains.tabletop.learning.trials import Trial, bearing_on
from rtp_ros.domains.tabletop.state.actions import Grip
from rtp_ros.domains.tabletop.state.hypotheses import Hypothesis
from rtp_ros.loop.outcomes import Cause
from rtp_ros.loop.records import Lesson

UNTRIED = "not tried"

_MOST_NAMED = 5
_ENOUGH_COLLISIONS = 3
"""Once a place has been hit in this many episodes, its lesson is no longer retested."""


def lesson_on(hypothesis: Hypothesis, trials: Sequence[Trial], retest_after: int = 0) -> Lesson:
    """Returns the hypothesis with its evidence, and with whether it is due for a retest."""
    if shown := [trial.name for trial in trials if trial.is_wanted and trial.supports(hypothesis)]:
        names = ", the ".join(list(dict.fromkeys(shown))[-_MOST_NAMED:])
        return Lesson(hypothesis, f"an operator wanted it so for the {names}")
    if hypothesis.is_preference:
        return Lesson(hypothesis, "")
    bearing = bearing_on(hypothesis, trials)
    return Lesson(
        hypothesis, _evidence(hypothesis, bearing), _is_due(hypothesis, bearing, retest_after)
    )


def support(hypothesis: Hypothesis, trials: Sequence[Trial]) -> list[Trial]:
    """Returns the trials that the hypothesis rests on."""
    return [trial for trial in trials if trial.supports(hypothesis)]


def is_contradicted(hypothesis: Hypothesis, trials: Sequence[Trial]) -> bool:
    """Returns whether the last trial that tells either way speaks against it."""
    telling = [t for t in trials if t.supports(hypothesis) or t.refutes(hypothesis)]
    return bool(telling) and telling[-1].refutes(hypothesis)


def _evidence(hypothesis: Hypothesis, bearing: list[Trial]) -> str:
    tried = [trial for trial in bearing if trial.falls_under(hypothesis)]
    others = [trial for trial in bearing if not trial.falls_under(hypothesis)]
    failures = [trial for trial in tried if trial.cause]
    parts = [f"{len(failures)} of {len(tried)} times" if tried else UNTRIED]
    if failures and hypothesis.things.is_by_meaning and not hypothesis.things.like:
        parts[0] += (
            f", with the {', the '.join(list({t.name: 0 for t in failures})[-_MOST_NAMED:])}"
        )
    if others:
        grips = " or ".join(grip for grip in Grip if grip not in hypothesis.manner.grips)
        elsewhere = (
            f"{hypothesis.manner.way} others" if hypothesis.manner.way else "placed otherwise"
        )
        otherwise = f"gripped {grips}" if hypothesis.manner.grips else elsewhere
        parts.append(f"{otherwise}, {sum(not t.cause for t in others)} of {len(others)} went well")
    if failures and hypothesis.cause == Cause.CORRECTED:
        parts.append(failures[-1].experience.verdict.critique)
    return "; ".join(parts)


def _is_due(hypothesis: Hypothesis, bearing: list[Trial], retest_after: int) -> bool:
    """Returns whether a lesson is due for a retest.

    An avoided action cannot show that it works again, so it is retried if failing does no harm.

    The wait is counted in episodes that relied on the lesson, and grows with the time for which the
    lesson has held. A descent stops at a touch, so a place that was hit may be tried again too. The
    goal does that only when a thing has nowhere else to go.
    """
    ids = dict.fromkeys(trial.experience.episode_id for trial in bearing)
    episodes = {episode_id: at for at, episode_id in enumerate(ids)}
    failed_in = [episodes[trial.experience.episode_id] for trial in support(hypothesis, bearing)]
    if not (retest_after and failed_in) or hypothesis.cause == Cause.CORRECTED:
        return False
    if hypothesis.cause.is_harmful:
        blames_a_place = hypothesis.cause == Cause.CONTACT and bool(hypothesis.manner.place)
        return blames_a_place and len(set(failed_in)) < _ENOUGH_COLLISIONS
    relied_on, held_for = len(episodes) - 1 - max(failed_in), max(failed_in) - min(failed_in)
    return relied_on >= max(retest_after, held_for // 2)
