"""Episodes to learn the roles from, as a teacher or a user writes them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import Field

from rtp_ros.domains.text.records import FAILED, WORKED, Observation, Opinion
from rtp_ros.domains.text.working_memory import situation_after
from rtp_ros.loop.outcomes import Outcome
from rtp_ros.loop.records import Attempt, Report
from rtp_ros.support.schema import Section

_PASSED_OVER = Opinion(20, "Another action would do more for the task.")


class DemonstratedStep(Section):
    """One step. Opinions that are left out are taken from `ok`."""

    observation: str
    action: str = Field(min_length=1)
    actions: tuple[str, ...] = ()
    ok: bool = True
    detail: str = ""
    notes: tuple[str, ...] = ()
    ratings: dict[str, Opinion] = Field(default_factory=dict)
    """What the internal reflector should say of each action, before any is taken."""
    reflection: Opinion | None = None
    hindsight: Opinion | None = None


class Demonstration(Section):
    """One episode. `observation` is the last one."""

    task: str
    steps: tuple[DemonstratedStep, ...] = Field(min_length=1)
    observation: str = ""
    success: bool = True


@dataclass(frozen=True)
class LabelledStep:
    """A step as the roles would read it, and what each should say."""

    trace: tuple[Attempt, ...]
    """Up to and including this step."""
    ratings: dict[str, Opinion]
    reflection: Opinion
    hindsight: tuple[Opinion, ...]
    """One for each step of the trace."""


def labelled_steps(episode: Demonstration) -> Iterator[LabelledStep]:
    """Builds each step's situation as the loop would have."""
    trace: list[Attempt] = []
    hindsight: list[Opinion] = []
    reflection = None
    later = [*(step.observation for step in episode.steps[1:]), episode.observation]
    for index, (step, text) in enumerate(zip(episode.steps, later, strict=True)):
        seen = Observation(step.observation, step.actions)
        situation = situation_after(episode.task, seen, trace, reflection, step.notes)
        report = Report(Outcome.SUCCEEDED if step.ok else Outcome.FAILED, detail=step.detail)
        after = Observation(text, success=episode.success and index == len(later) - 1)
        trace.append(Attempt(index, situation, step.action, report, after))
        reflection = step.reflection or (WORKED if step.ok else FAILED)
        hindsight.append(step.hindsight or reflection)
        others = dict.fromkeys(step.actions if hindsight[-1].score >= 50 else (), _PASSED_OVER)
        ratings = step.ratings or others | {step.action: hindsight[-1]}
        yield LabelledStep(tuple(trace), ratings, reflection, tuple(hindsight))
