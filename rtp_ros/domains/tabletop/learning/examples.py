"""What the reflector should come to expect of an option, by the verdicts and the lessons."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rtp_ros.domains.tabletop.learning.trials import extractor_of, trials_of
from rtp_ros.domains.tabletop.models import prompts
from rtp_ros.domains.tabletop.skills.registry import option_for
from rtp_ros.domains.tabletop.state.features import Option
from rtp_ros.domains.tabletop.state.hypotheses import Hypothesis
from rtp_ros.loop.outcomes import Cause
from rtp_ros.loop.records import Experience, Verdict

_DOUBTFUL = 0.1
_BETTER = 0.25
"""Enough to be preferred to a mistake, and too little to beat an action that is plainly good."""
_MOSTLY = 0.75


@dataclass(frozen=True)
class Example:
    """An aspect that is None is to stay as the starting adapters have it."""

    option: Option
    feasibility: float | None = None
    safety: float | None = None
    alignment: float | None = None
    unknown: bool = False
    """Nothing is known of it, so it is only to keep its present score, and loosely."""
    at_least: bool = False
    """Its alignment may be higher than this."""

    @property
    def is_neutral(self) -> bool:
        return self.feasibility is None and self.safety is None and self.alignment is None


class TrainingTargets:
    def __init__(
        self, memory: Sequence[Experience], hypotheses: Sequence[Hypothesis] | None
    ) -> None:
        """With lessons, they speak for untried options, and overrule a fluke or an outdated
        failure. With None, the verdicts are all there is."""
        self._hypotheses = hypotheses
        trials = trials_of(memory)
        # On each action prompt the latest opinion stands, and an operator's over hindsight's.
        ranked = sorted(trials, key=lambda t: t.experience.verdict.cause == Cause.CORRECTED)
        self._opinions = {
            prompts.action_prompt(t.option): _opinion(t.experience.verdict) for t in ranked
        }
        better = (
            option_for(extractor_of(e), action) for e in memory for action in e.verdict.instead
        )
        self._commended = {prompts.action_prompt(option): option for option in better}
        # The action that failed is taught even where its lesson is too fine for a prompt to tell.
        self._feared: dict[str, Cause] = {}
        for trial in trials:
            explained = any(
                c.cause == trial.cause and trial.falls_under(c) for c in hypotheses or ()
            )
            explained |= not trial.option.is_pretrained  # no lesson can speak of such a verb
            for action in (trial.option.action, *trial.experience.verdict.implicated):
                action_prompt = prompts.action_prompt(replace(trial.option, action=action))
                self._feared[action_prompt] = trial.cause if explained else Cause.NONE

    def judged(self, experience: Experience) -> list[Example]:
        """For the step's action, and for those that its verdict implicates."""
        verdict, extractor = experience.verdict, extractor_of(experience)
        examples = []
        for action in (experience.action, *verdict.implicated):
            example = self.untried(option_for(extractor, action))
            physical = verdict.feasibility, verdict.safety
            if self._hypotheses is None:
                feasibility, safety = (_DOUBTFUL if aspect == 0 else aspect for aspect in physical)
            else:
                feasibility = example.feasibility or verdict.feasibility or None
                safety = example.safety or verdict.safety or None
            alignment = example.alignment or _opinion(verdict)
            at_least = example.at_least
            examples.append(
                Example(example.option, feasibility, safety, alignment, False, at_least)
            )
        better = (self.untried(option_for(extractor, action)) for action in verdict.instead)
        return [*examples, *(replace(example, unknown=False) for example in better)]

    def untried(self, option: Option) -> Example:
        example = self._by_the_evidence(option, action_prompt := prompts.action_prompt(option))
        if example.alignment is None and action_prompt in self._commended:
            # It is taught as it stood beside the mistake, where its features spoke against it.
            return replace(
                example, option=self._commended[action_prompt], alignment=_BETTER, at_least=True
            )
        return example

    def _by_the_evidence(self, option: Option, action_prompt: str) -> Example:
        opinion = self._opinions.get(action_prompt)
        if self._hypotheses is None:
            return Example(option, alignment=opinion, unknown=True)
        causes = [
            hypothesis.cause for hypothesis in self._hypotheses if _can_be_told(hypothesis, option)
        ]
        causes += filter(None, [self._feared.get(action_prompt)])
        return Example(
            option,
            feasibility=_DOUBTFUL if set(causes) - {Cause.CORRECTED} else None,
            safety=_DOUBTFUL if any(cause.is_harmful for cause in causes) else None,
            alignment=opinion or (_DOUBTFUL if Cause.CORRECTED in causes else None),
        )


def _opinion(verdict: Verdict) -> float | None:
    """Hindsight's praise goes to every step of a success, so only its blame tells them apart."""
    if verdict.cause == Cause.CORRECTED:
        return min(max(verdict.score / 100, 0.02), 0.98)
    return _DOUBTFUL if verdict.alignment is not None and verdict.alignment < 0.5 else None


def _can_be_told(hypothesis: Hypothesis, option: Option) -> bool:
    """The adapter reads rough sizes, so it learns a hypothesis only where that holds of most that
    read alike."""
    exact = hypothesis.things.bounds or hypothesis.manner.spare_mm
    alike = prompts.look_alikes(option) if exact else [option]
    return sum(hypothesis.covers(o.item, o.action, o.clearance_m) for o in alike) >= _MOSTLY * len(
        alike
    )
