"""Finds what failures have in common, among all the traits that perception reports.

For each failure, every short description of its object is paired with every description of how
it was handled, and weighed by Bayes' rule against the trials so far and against a mere fluke.
The hypothesis drawn is the one that covers the things that are probably affected, and few others.
It errs on the narrow side: a grip that is avoided is never tried, so nothing would correct a
hypothesis that is too broad, while the next failure widens one that is too narrow.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaln, logsumexp

from rtp_ros.domains.tabletop.learning.lessons import support
from rtp_ros.domains.tabletop.learning.tallies import Members, Tallies, applicability
from rtp_ros.domains.tabletop.learning.trials import Trial
from rtp_ros.domains.tabletop.state.actions import PICKED, PUSHED, Action, Grip, Pick, Place, Relate
from rtp_ros.domains.tabletop.state.hypotheses import HandlingFilter, Hypothesis
from rtp_ros.domains.tabletop.state.object_filter import SIDES, Bound, ObjectFilter, kind_of
from rtp_ros.domains.tabletop.state.scene import COLOURS, TABLE, SceneObject, unnumbered
from rtp_ros.loop.outcomes import Cause

Array = NDArray[np.float64]
Weighed = dict[ObjectFilter, float]

_SURE, _SURE_OF_HARM = 0.6, 0.45
"""How probable it must be that a thing is affected, for a hypothesis to cover it."""
_BOUND_COST = 0.012
"""A size is named only if it sorts this share of all things better."""

# The prior: how likely each kind of description is, before any evidence.
_EVERYTHING, _COLOUR, _KIND, _WORD, _SIDE, _CONJUNCTION = 0.05, 0.15, 0.15, 0.15, 0.25, 0.5
_ANY_MANNER, _PLACE, _SPARE = 0.02, 0.5, 1.0
_PLACING_ANYTHING = 1.5
"""The prior of `_EVERYTHING` for a placing. It is higher, since when a placing fails, the place is
a likelier cause than the thing."""
_RATES, _RATE_PRIOR = np.array([0.95, 0.7]), np.array([0.65, 0.35])
"""How often a rule acts on what it covers."""
_FLUKES = (0.5, 14.0)
"""The beta prior on the share of failures, and wrong verdicts, that follow no rule."""
_OF_A_KIND, _SHARE_OF_A_KIND = 100.0, (1.0, 4.0)
"""The prior weight of a named thing's failing for what it is, whatever it looks like; and the beta
prior on the share of things that are of such a kind."""
_EXPIRY = 0.35
"""The prior probability that a rule has ended, if what it covers has only worked since its last
failure."""

_STEP_MM, _SPARES_MM, _MOST_SEEN, _MOST_OF_KINDS = 5, range(4, 31), 48, 3


def induce(
    trials: Sequence[Trial],
    given: Sequence[Hypothesis] = (),
    by_meaning: bool = False,
    by_looks: bool = False,
) -> list[Hypothesis]:
    """Returns hypotheses that, with those given, explain each failure that is no fluke.

    With `by_meaning`, a named thing's failure is left to its kind, unless a trait explains it far
    better. That takes failures of several things. `by_looks` does the same for a thing that has
    only a picture.
    """

    def is_of_a_kind(trial: Trial) -> bool:
        is_left = by_meaning if trial.option.item.has_own_name else by_looks
        return is_left and trial.tells_of_a_kind

    seen = _objects_seen(trials)
    hypotheses: list[Hypothesis] = []
    # A trait that explains many failures also explains one of the latest few.
    of_kinds = list(filter(is_of_a_kind, trials))
    passed_over = set(map(id, of_kinds[:-_MOST_OF_KINDS]))
    cases: dict[tuple[Cause, str], _Unexplained] = {}
    for failure in (trial for trial in trials if trial.cause and id(trial) not in passed_over):
        cause, handling = failure.cause, failure.option.action.handling
        known = [x for x in (*given, *hypotheses) if x.cause == cause and not x.is_preference]
        if handling and not any(map(failure.falls_under, known)):
            if (cause, handling) not in cases:
                bearing = [trial for trial in trials if trial.bears_on(cause, handling)]
                cases[cause, handling] = _Unexplained(bearing, is_of_a_kind)
            tallies = cases[cause, handling].tallies(known, of_a_kind := is_of_a_kind(failure))
            hypotheses += _explain(failure, tallies, seen, of_a_kind, not by_meaning)
    failures = [trial for trial in trials if trial.cause]
    return [one for one in hypotheses if not _is_redundant(one, hypotheses, failures)]


class _Unexplained:
    """The trials that bear on one cause and handling, and that no hypothesis covers so far."""

    def __init__(self, trials: list[Trial], is_of_a_kind: Callable[[Trial], bool]) -> None:
        handlings = dict.fromkeys(one for t in trials if t.cause for one in _handlings(t))
        ways = [(trial.option.action, trial.option.clearance_m) for trial in trials]
        self._handled = dict(zip(handlings, applicability(handlings, ways), strict=True))
        self._trials, self._is_of_a_kind = trials, is_of_a_kind
        self._left, self._known = list(range(len(trials))), 0
        self._tallies: dict[bool, Tallies] = {}

    def tallies(self, known: list[Hypothesis], with_kinds: bool) -> Tallies:
        """Returns the counts over the trials that none of the `known` hypotheses covers.

        `known` only ever grows. Failures of a kind have their own explanation, and so count only
        `with_kinds`.
        """
        trials = self._trials
        for hypothesis in known[self._known :]:
            self._left = [at for at in self._left if not trials[at].falls_under(hypothesis)]
            self._tallies = {}
        self._known = len(known)
        if with_kinds not in self._tallies:
            own = [at for at in self._left if with_kinds or not self._is_of_a_kind(trials[at])]
            chosen = np.array(own)
            handled = {handling: flags[chosen] for handling, flags in self._handled.items()}
            self._tallies[with_kinds] = Tallies([trials[at] for at in own], handled)
        return self._tallies[with_kinds]


def _explain(
    failure: Trial, tallies: Tallies, seen: list[SceneObject], of_a_kind: bool, by_words: bool
) -> list[Hypothesis]:
    """Returns the best hypothesis that covers the failure, or none if it is likely a fluke."""
    item, action = failure.option.item, failure.option.action
    if of_a_kind and tallies.things_failed < 2:
        return []
    things, handlings = _descriptions(item, seen, action, by_words), _handlings(failure)
    posterior = _posterior(things, handlings, tallies, of_a_kind)
    sure = _SURE_OF_HARM if failure.cause.is_harmful else _SURE
    if posterior.sum() < sure:
        return []

    members = Members([replace(o, colour=c) for o in (item, *seen) for c in COLOURS])
    kinds = np.array([members.of(one) for one in things], float)
    ways = applicability(handlings, _ways_of_handling(failure)).astype(float)
    affected = kinds.T @ posterior @ ways
    bounds = np.array([len(one.bounds) for one in things])[:, None]
    worth = kinds @ (affected - sure) @ ways.T / kinds.shape[1] / ways.sum(axis=1).max()
    worth += 1e-3 * posterior - _BOUND_COST * bounds - (posterior < 1e-4 * posterior.max())
    best_things, best_handling = np.unravel_index(worth.argmax(), worth.shape)
    return [Hypothesis(list(things)[best_things], failure.cause, list(handlings)[best_handling])]


def _posterior(
    things: Weighed, handlings: dict[HandlingFilter, float], tallies: Tallies, of_a_kind: bool
) -> Array:
    """The probability that each pairing is the rule and still holds, as [things, handlings]."""
    failures, successes, since, vouched = tallies.counts(things, handlings)

    def log_likelihood(failures: NDArray[np.int64], successes: NDArray[np.int64]) -> Array:
        inside = _RATES ** failures[..., None] * (1 - _RATES) ** successes[..., None] @ _RATE_PRIOR
        outside = tallies.failures - failures, tallies.successes - successes
        return np.log(inside + 1e-300) + betaln(_FLUKES[0] + outside[0], _FLUKES[1] + outside[1])

    prior = np.log(np.outer(list(things.values()), list(handlings.values())))
    prior[vouched > 0] = -np.inf  # a hypothesis may not contradict an operator's answer
    expiry = _EXPIRY * (since > 0)
    holding = prior + np.log1p(-expiry) + log_likelihood(failures, successes)
    expired = prior + np.log(expiry + 1e-300) + log_likelihood(failures, successes - since)
    fluke = log_likelihood(np.array(0), np.array(0))
    others = [float(fluke)]
    if of_a_kind:
        others.append(_weight_of_a_kind(tallies, max(handlings, key=handlings.__getitem__)))
    return np.exp(holding - logsumexp(np.concatenate([holding.ravel(), expired.ravel(), others])))


def _weight_of_a_kind(tallies: Tallies, risky: HandlingFilter) -> float:
    """Returns log prior plus log likelihood of the failures being due to a kind of thing.

    It is on the same scale as the terms in `_posterior`.
    """
    failed = tallies.things_failed
    others = tallies.things_risked(risky) - failed
    counts = betaln(_SHARE_OF_A_KIND[0] + failed, _SHARE_OF_A_KIND[1] + others)
    return float(np.log(_OF_A_KIND) + counts - betaln(*_SHARE_OF_A_KIND) + betaln(*_FLUKES))


def _descriptions(
    item: SceneObject, seen: list[SceneObject], action: Action, by_words: bool
) -> Weighed:
    """Returns the object filters that include the item, each with its prior weight.

    A filter has no trait, one or two traits, or a colour, a shape and a size.
    """
    words = item.name.split() if by_words and item.has_own_name else []
    families: list[Weighed] = [
        {ObjectFilter(colour=item.colour): _COLOUR} if item.colour in COLOURS else {},
        {ObjectFilter(kind=kind_of(item)): _KIND} if item.shape else {},
        {ObjectFilter(word=word): _WORD / len(words) for word in words},
        *(_bounds(item, seen, side) for side in SIDES),
    ]
    of_the_thing = action.handling in (PICKED, PUSHED)
    found = {ObjectFilter(): _EVERYTHING if of_the_thing else _PLACING_ANYTHING}
    for family in families:
        found |= family
    triples = [(*families[:2], sizes) for sizes in families[3:]]
    for chosen in (*itertools.combinations(families, 2), *triples):
        for parts in itertools.product(*(family.items() for family in chosen)):
            things, weight = ObjectFilter(), _CONJUNCTION
            for part, share in parts:
                things, weight = things & part, weight * share
            found[things] = weight
    return found


def _bounds(item: SceneObject, seen: list[SceneObject], side: str) -> Weighed:
    own, *others = (1000 * getattr(o.size, SIDES[side]) for o in (item, *seen))
    least, most = min(own, *others), max(own, *others)
    step = _STEP_MM * max(1, math.ceil((most - least) / _STEP_MM / 12))
    lines = range(step * math.floor(least / step + 1), math.ceil(most), step)
    return {ObjectFilter(bounds=(Bound(side, own >= mm, mm),)): _SIDE / len(lines) for mm in lines}


def _handlings(failure: Trial) -> dict[HandlingFilter, float]:
    action = failure.option.action
    if isinstance(action, Pick):
        grips = HandlingFilter(failure.suspected_grips)
        return {HandlingFilter(tuple(Grip)): _ANY_MANNER} | {grips: 1.0}
    if isinstance(action, Relate):
        anywhere = HandlingFilter(way=action.handling)
        if action.handling == PUSHED:
            return {anywhere: 1.0}
        return {
            anywhere: _ANY_MANNER,
            replace(anywhere, reference=unnumbered(action.reference)): _PLACE,
        }
    assert isinstance(action, Place)
    spares = [mm for mm in _SPARES_MM if 1000 * failure.option.clearance_m < mm]
    return {
        HandlingFilter(): _ANY_MANNER,
        HandlingFilter(place=action.place.removeprefix("the ")): _PLACE,
    } | {HandlingFilter(spare_mm=mm): _SPARE / len(_SPARES_MM) for mm in spares}


def _ways_of_handling(failure: Trial) -> list[tuple[Action, float]]:
    """Actions of the failure's skill, each with a clearance."""
    if isinstance(failure.option.action, Pick):
        return [(Pick("", grip), math.inf) for grip in Grip]
    if isinstance(action := failure.option.action, Relate):
        names = {action.reference, *(o.name for o in failure.experience.situation.scene.objects)}
        return [(replace(action, reference=name), math.inf) for name in sorted(names)]
    places = [space.name for space in failure.experience.situation.scene.compartments]
    inside = [(Place("", place), (mm - 0.5) / 1000) for place in places for mm in _SPARES_MM]
    return [*inside, *[(Place("", TABLE), math.inf)] * len(_SPARES_MM)]


def _objects_seen(trials: Sequence[Trial]) -> list[SceneObject]:
    by_episode = {
        (trial.experience.episode_id, item.name): item
        for trial in trials
        for item in trial.experience.situation.scene.objects
        if not item.broken
    }
    return list(by_episode.values())[-_MOST_SEEN:]


def _is_redundant(
    hypothesis: Hypothesis, hypotheses: list[Hypothesis], trials: Sequence[Trial]
) -> bool:
    """Whether a later hypothesis explains all the failures that this one does."""
    own = support(hypothesis, trials)
    later = hypotheses[hypotheses.index(hypothesis) + 1 :]
    return any(c.cause == hypothesis.cause and all(t.falls_under(c) for t in own) for c in later)
