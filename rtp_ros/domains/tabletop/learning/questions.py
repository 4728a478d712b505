"""Asks the operator whether things would break, since trying them could break them."""

from __future__ import annotations

from collections.abc import Sequence

from rtp_ros.domains.tabletop.learning.trials import Trial
from rtp_ros.domains.tabletop.models.kinds import Kinds
from rtp_ros.domains.tabletop.models.option_features import cosines, of_thing
from rtp_ros.domains.tabletop.state.actions import Grip, Pick
from rtp_ros.domains.tabletop.state.features import described
from rtp_ros.domains.tabletop.state.hypotheses import Hypothesis
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.loop.records import Experience, Verdict

_MOST_OPEN = 3
_PLAINLY_ALIKE = 0.8
"""Nobody is asked about a thing whose features have this cosine with one that broke."""


def doubtful_picks(
    trials: Sequence[Trial], given: Sequence[Hypothesis], kinds: Kinds
) -> list[Experience]:
    """Returns the gentle picks of the things that are least like any that broke."""
    picks = [trial for trial in trials if isinstance(trial.option.action, Pick)]
    gentle = [t for t in picks if t.option.action == Pick(t.name, Grip.GENTLE)]
    tested = {
        described(t.option.item)
        for t in picks
        if t.cause or t.option.action != Pick(t.name, Grip.GENTLE)
    }
    cautious = {
        described(t.option.item): t
        for t in gentle
        if described(t.option.item) not in tested
        and not any(own.covers(t.option.item, Pick(t.name, Grip.NORMAL)) for own in given)
    }
    if not (cautious and (broken := [t for t in picks if t.cause == Cause.BROKE])):
        return []
    features = [
        [of_thing("", t.option.item, kinds.vectors.get(t.name)) for t in group]
        for group in (cautious.values(), broken)
    ]
    likeness = dict(zip(cautious, cosines(*features).max(axis=1), strict=True))
    doubtful = sorted(cautious, key=likeness.__getitem__)[:_MOST_OPEN]
    return [cautious[look].experience for look in doubtful if likeness[look] < _PLAINLY_ALIKE]


def question_on(pick: Experience) -> str:
    """Returns the question, with the sizes that tell the thing from others of its name."""
    item = pick.situation.scene.find(pick.action.subject)
    sides = " x ".join(f"{1000 * x:.0f}" for x in (item.size.width, item.size.length, item.size.z))
    return f"would the {item.name} ({sides} mm) break if it were gripped normally?"


def answered(pick: Experience, breaks: bool) -> Experience:
    """Returns the operator's answer as a step of its own, with the grip that was never tried."""
    action, step = Pick(pick.action.subject, Grip.NORMAL), pick.verdict.step
    said = f"An operator said that the {action.subject} would {'' if breaks else 'not '}break."
    verdict: Verdict = Verdict(step, Outcome.SUCCEEDED, Cause.CORRECTED, said, 60.0, 1.0, 1.0)
    if breaks:
        firmer = action.implicated_by(Cause.BROKE)
        verdict = Verdict(step, Outcome.FAILED, Cause.BROKE, said, 0.0, 0.0, 0.0, None, firmer)
    episode_id = f"{pick.episode_id}-answer"  # under the pick's own key, it would replace the pick
    return Experience(episode_id, pick.situation, action, verdict, is_answer=True)
