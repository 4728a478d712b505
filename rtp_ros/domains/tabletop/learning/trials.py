"""Judged steps as evidence on what works: what was done to what, and whether it went wrong."""

from __future__ import annotations

import functools
import operator
import weakref
from collections.abc import Sequence
from dataclasses import dataclass

from rtp_ros.domains.tabletop.skills.registry import option_for
from rtp_ros.domains.tabletop.state.actions import Grip, Pick, Place
from rtp_ros.domains.tabletop.state.feature_extractor import FeatureExtractor
from rtp_ros.domains.tabletop.state.features import Option
from rtp_ros.domains.tabletop.state.hypotheses import VERBS, Hypothesis
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.loop.records import Experience

_WANTED_SCORE = 80
"""A correction of this score or more says that this is the way to handle the object. A lower one
says only that the step went well."""
_SAME_LOOKS = 0.8
"""The least cosine of two appearances that are taken for one thing's."""


@dataclass(frozen=True)
class Trial:
    """One judged step."""

    experience: Experience
    option: Option
    cause: Cause
    """`NONE` if it worked."""

    @property
    def name(self) -> str:
        """The name of the object that was handled."""
        return self.option.item.name

    @property
    def identity(self) -> tuple[str, tuple[float, ...]]:
        """What tells its object from others. Any number of things may be called `red object`."""
        item = self.option.item
        return item.name, () if item.has_own_name else item.appearance

    def may_share_object_with(self, other: Trial) -> bool:
        """Returns whether their objects have one name and, if that says nothing, look the same."""
        (name, looks), (other_name, other_looks) = self.identity, other.identity
        if name != other_name or not (looks and other_looks):
            return name == other_name
        return sum(map(operator.mul, looks, other_looks)) > _SAME_LOOKS

    @property
    def is_wanted(self) -> bool:
        """Whether an operator has said that this is how its object should be handled."""
        verdict, action = self.experience.verdict, self.option.action
        is_praised = verdict.cause == Cause.CORRECTED and verdict.score >= _WANTED_SCORE
        return is_praised and isinstance(action, Pick | Place)

    @property
    def tells_of_a_kind(self) -> bool:
        """Whether it failed in a way that may be due to what kind of thing its object is.

        A failed placing does not count, since the place is the likelier cause.
        """
        action, is_corrected = self.option.action, self.cause == Cause.CORRECTED
        of_the_thing = isinstance(action, Pick) or (isinstance(action, Place) and is_corrected)
        return bool(self.cause) and of_the_thing and self.option.item.is_recognisable

    @property
    def suspected_grips(self) -> tuple[Grip, ...]:
        """For a pick that failed, its grip and those that it speaks against too."""
        suspects = {self.option.action, *self.experience.verdict.implicated}
        return tuple(grip for grip in Grip if Pick(self.name, grip) in suspects)

    def supports(self, hypothesis: Hypothesis) -> bool:
        """Returns whether it is one of the cases that the hypothesis rests on."""
        if self.is_wanted and hypothesis.cause == Cause.CORRECTED:
            names_one_way = (
                hypothesis.is_preference or len(hypothesis.manner.grips) == len(Grip) - 1
            )
            return names_one_way and hypothesis.commends(self.option.item, self.option.action)
        is_warning = self.cause == hypothesis.cause and not hypothesis.is_preference
        return is_warning and self.falls_under(hypothesis)

    def refutes(self, hypothesis: Hypothesis) -> bool:
        """Returns whether it is a case against the hypothesis. Only an operator refutes a wish."""
        if not hypothesis.is_preference:
            return not self.cause and self.falls_under(hypothesis)
        if self.cause == Cause.CORRECTED:
            return hypothesis.commends(self.option.item, self.option.action)
        return self.is_wanted and self.falls_under(hypothesis)

    def falls_under(self, hypothesis: Hypothesis) -> bool:
        """Returns whether the hypothesis covers this action on this object."""
        return hypothesis.covers(self.option.item, self.option.action, self.option.clearance_m)

    def bears_on(self, cause: Cause, handling: str) -> bool:
        """Returns whether it is evidence for or against this cause of failure in this handling.

        A failure of another kind says nothing either way: what broke had no chance to slip.
        """
        return self.option.action.handling == handling and self.cause in (Cause.NONE, cause)


@functools.lru_cache(maxsize=32)
def extractor_of(experience: Experience) -> FeatureExtractor:
    """Returns a step's features as a later episode would see them: without failures or lessons."""
    then = experience.situation
    return FeatureExtractor(Situation(then.scene, then.goal, limits=then.limits))


_options: weakref.WeakKeyDictionary[Experience, Option] = weakref.WeakKeyDictionary()
"""Each option is cached for as long as its step exists. A cache of a fixed size would thrash on a
larger store."""


def trial_of(experience: Experience) -> Trial | None:
    """Returns a step as a trial, or None if it shows nothing or geometry alone explains it."""
    if (option := _options.get(experience)) is None:
        option = _options[experience] = option_for(extractor_of(experience), experience.action)
    verdict = experience.verdict
    if verdict.cause == Cause.CORRECTED:
        return Trial(experience, option, verdict.cause if verdict.went_wrong else Cause.NONE)
    if verdict.feasibility == 1 and verdict.outcome == Outcome.SUCCEEDED:
        return Trial(experience, option, Cause.NONE)
    if verdict.feasibility == 0 and verdict.cause in VERBS and option.features.looks_possible():
        return Trial(experience, option, verdict.cause)
    return None


def trials_of(experiences: Sequence[Experience]) -> list[Trial]:
    """Returns the trials of those steps that are evidence, in order."""
    return [trial for trial in map(trial_of, experiences) if trial]


def bearing_on(hypothesis: Hypothesis, trials: Sequence[Trial]) -> list[Trial]:
    """Returns the trials of the hypothesis's things and verb, however they were handled."""
    return [
        trial
        for trial in trials
        if trial.bears_on(hypothesis.cause, hypothesis.manner.handling)
        and hypothesis.things.include(trial.option.item)
    ]
