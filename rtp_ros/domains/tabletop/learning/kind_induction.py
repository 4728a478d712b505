"""Puts into words what failures and an operator's wishes say about kinds of things.

The meaning encoder proposes the kinds that a thing is of. A kind is written down only if no stored
case speaks against it. What no kind covers becomes a lesson that lists its examples.
"""

from __future__ import annotations

import contextlib
import functools
from collections import Counter, defaultdict
from collections.abc import Sequence

from rtp_ros.domains.tabletop.learning.trials import Trial
from rtp_ros.domains.tabletop.models.kinds import Kinds
from rtp_ros.domains.tabletop.state.actions import Grip, Pick, Place
from rtp_ros.domains.tabletop.state.hypotheses import HandlingFilter, Hypothesis
from rtp_ros.domains.tabletop.state.object_filter import ObjectFilter
from rtp_ros.loop.outcomes import Cause

_MOST_EXAMPLES = 4


def induce_kinds(
    trials: Sequence[Trial], given: Sequence[Hypothesis], kinds: Kinds
) -> list[Hypothesis]:
    """Returns hypotheses for the trials that tell of a kind, and that none given explains."""
    groups: dict[tuple[Cause, HandlingFilter], list[Trial]] = defaultdict(list)
    by_name: dict[str, list[int]] = defaultdict(list)
    for at, trial in enumerate(trials):
        by_name[trial.name].append(at)

    @functools.cache
    def last_refuted(own: Hypothesis) -> int:
        return max((at for at in by_name[own.things.like[0]] if trials[at].refutes(own)), default=0)

    for at, trial in enumerate(trials):
        if trial.is_wanted or (trial.tells_of_a_kind and trial.name in kinds.vectors):
            own = _of_things(ObjectFilter(like=(trial.name,)), trial)
            if not (last_refuted(own) > at or any(map(trial.supports, given))):
                groups[own.cause, own.manner].append(trial)
    return [found for cases in groups.values() for found in _described(cases, trials, kinds)]


def _described(cases: list[Trial], trials: Sequence[Trial], kinds: Kinds) -> list[Hypothesis]:
    """Returns hypotheses for cases that share a cause and a manner, the widest kind first."""
    about_all = _of_things(ObjectFilter(), cases[0])
    refuted = {kind for t in trials if t.refutes(about_all) for kind in kinds.of(t.name)}
    left, filters = list(dict.fromkeys(case.name for case in cases)), []
    while proposed := [kind for name in left for kind in kinds.of(name) if kind not in refuted]:
        best = Counter(proposed).most_common(1)[0][0]
        filters.append(ObjectFilter(kind=best))
        left = [name for name in left if best not in kinds.of(name)]
    for start in range(0, len(left), _MOST_EXAMPLES):
        filters.append(ObjectFilter(like=tuple(left[start : start + _MOST_EXAMPLES])))
    found = (_of_things(things, cases[0]) for things in filters)
    return [kinds.applied_to(hypothesis) for hypothesis in found if _reads_back(hypothesis)]


def _of_things(things: ObjectFilter, trial: Trial) -> Hypothesis:
    """Returns what this trial would say of these things."""
    action = trial.option.action
    if isinstance(action, Place):
        manner = HandlingFilter(place=action.place.removeprefix("the "), elsewhere=trial.is_wanted)
    else:
        assert isinstance(action, Pick)
        others = tuple(grip for grip in Grip if grip != action.grip)
        manner = HandlingFilter(others if trial.is_wanted else trial.suspected_grips)
    return Hypothesis(things, Cause.CORRECTED if trial.is_wanted else trial.cause, manner)


def _reads_back(hypothesis: Hypothesis) -> bool:
    """Returns whether a hypothesis parses back from its own words.

    It does not if a name holds words such as `or the`. The heads still learn from such a case.
    """
    with contextlib.suppress(ValueError):
        return Hypothesis.parse(str(hypothesis)) == hypothesis
    return False
