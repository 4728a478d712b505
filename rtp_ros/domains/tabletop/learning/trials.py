"""Judged steps as evidence on what works: what was done to what, and whether it went wrong."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass

from rtp_ros.domains.tabletop.skills.registry import option_for
from rtp_ros.domains.tabletop.state.actions import Pick, Place
from rtp_ros.domains.tabletop.state.feature_extractor import FeatureExtractor
from rtp_ros.domains.tabletop.state.features import Option
from rtp_ros.domains.tabletop.state.hypotheses import VERBS, Hypothesis
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.loop.records import Experience


@dataclass(frozen=True)
class Trial:
    experience: Experience
    option: Option
    cause: Cause
    """`NONE` if it worked."""

    def falls_under(self, hypothesis: Hypothesis) -> bool:
        return hypothesis.covers(self.option.item, self.option.action, self.option.clearance_m)

    def bears_on(self, cause: Cause, picking: bool) -> bool:
        """A failure of another kind says nothing either way: what broke had no chance to slip."""
        same_skill = isinstance(self.option.action, Pick if picking else Place)
        return same_skill and self.cause in (Cause.NONE, cause)


@functools.lru_cache(maxsize=32)
def extractor_of(experience: Experience) -> FeatureExtractor:
    """As a later episode would see it: with nothing in the working memory, and no lessons."""
    then = experience.situation
    return FeatureExtractor(Situation(then.scene, then.goal, limits=then.limits))


@functools.lru_cache(maxsize=1024)
def trial_of(experience: Experience) -> Trial | None:
    """None if the step shows nothing, or if geometry alone explains it."""
    verdict, option = experience.verdict, option_for(extractor_of(experience), experience.action)
    if verdict.cause == Cause.CORRECTED:
        return Trial(experience, option, verdict.cause if verdict.went_wrong else Cause.NONE)
    if verdict.feasibility == 1 and verdict.outcome == Outcome.SUCCEEDED:
        return Trial(experience, option, Cause.NONE)
    if verdict.feasibility == 0 and verdict.cause in VERBS and option.features.looks_possible():
        return Trial(experience, option, verdict.cause)
    return None


def trials_of(experiences: Sequence[Experience]) -> list[Trial]:
    return [trial for trial in map(trial_of, experiences) if trial]


def bearing_on(hypothesis: Hypothesis, trials: Sequence[Trial]) -> list[Trial]:
    """The trials of the hypothesis's things and skill, however they were handled."""
    picking = bool(hypothesis.manner.grips)
    return [
        trial
        for trial in trials
        if trial.bears_on(hypothesis.cause, picking)
        and hypothesis.things.include(trial.option.item)
    ]
