"""Turns recorded episodes into demonstrations, with each step's newest verdict as its label."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from rtp_ros.domains.text.pretraining.demonstrations import DemonstratedStep, Demonstration
from rtp_ros.domains.text.records import Opinion
from rtp_ros.learning.store import Store
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.support.errors import ErrorCode, UsageError
from rtp_ros.support.files import Format, validate


class _Verdict(BaseModel):
    step: int
    outcome: Outcome
    cause: Cause = Cause.NONE
    critique: str = ""
    score: float = Field(ge=0, le=100)

    @property
    def opinion(self) -> Opinion:
        return Opinion(self.score, self.critique)


class _Step(BaseModel):
    action: str = Field(min_length=1)
    verdict: _Verdict | None = None
    hindsight: tuple[_Verdict, ...] = ()
    observation: str | None = None
    actions: tuple[str, ...] = ()
    detail: str = ""
    after: str = ""

    @property
    def is_lesson(self) -> bool:
        verdict = self.verdict
        return bool(verdict and verdict.outcome.is_lesson and not verdict.cause.is_circumstance)


class _Ending(BaseModel):
    success: bool = False
    error_code: int = 0


class _Episode(_Ending):
    task: str = ""
    steps: list[_Step]


class _Results(BaseModel):
    format: Format
    episodes: list[_Episode]


class _Task(BaseModel):
    instruction: str
    dry_run: bool = False


class _Opening(BaseModel):
    format: Format
    task: _Task


class _Line(BaseModel):
    step: _Step | None = None
    result: _Ending | None = None


def from_results(results: dict[str, Any], file: Path) -> Iterator[tuple[str, Demonstration]]:
    """Reads the `--json` results of a benchmark. Each episode comes with where it was found."""
    for index, episode in enumerate(validate(_Results, results, file).episodes):
        yield from _demonstrations(f"{file}: episodes[{index}]", episode, {})


def from_record(
    lines: Sequence[tuple[str, dict[str, Any]]], file: Path
) -> Iterator[tuple[str, Demonstration]]:
    """Reads the lines of one of a deployment's episodes. It may lack its result."""
    task = validate(_Opening, lines[0][1], lines[0][0]).task
    later = [validate(_Line, value, where) for where, value in lines[1:]]
    ending = next((line.result for line in later if line.result), _Ending())
    steps = [line.step for line in later if line.step]
    episode = _Episode(task=task.instruction, steps=steps, **ending.model_dump())
    if not task.dry_run:
        store = file.resolve().parent.parent / "learned.sqlite"
        corrected = _corrections(store, store.stat().st_mtime_ns) if store.exists() else {}
        own = corrected.get(file.stem.rpartition("-")[2], {})
        yield from _demonstrations(str(file), episode, own)


@functools.lru_cache(maxsize=1)
def _corrections(store_file: Path, changed_ns: int) -> dict[str, dict[int, Opinion]]:
    """Reads an operator's scores, by episode and step, from the store: the records lack them."""
    found: dict[str, dict[int, Opinion]] = {}
    with Store(store_file.parent, writing=False) as store:
        for experience in store.experiences():
            if (verdict := experience.verdict).cause == Cause.CORRECTED:
                opinion = Opinion(verdict.score, verdict.critique)
                found.setdefault(experience.episode_id, {})[verdict.step] = opinion
    return found


def _demonstrations(
    where: str, episode: _Episode, corrected: dict[int, Opinion]
) -> Iterator[tuple[str, Demonstration]]:
    """Splits the episode at each fault, since a fault's effect on the world is unknown."""
    if episode.error_code == ErrorCode.DRY_RUN:
        return
    newest = {v.step: v.opinion for step in episode.steps for v in step.hindsight} | corrected
    for is_lesson, group in itertools.groupby(episode.steps, key=lambda step: step.is_lesson):
        if is_lesson:
            run = list(group)
            steps = tuple(_demonstrated(where, step, newest) for step in run)
            success = episode.success and run[-1] is episode.steps[-1]
            ending = {"observation": run[-1].after, "success": success}
            yield where, Demonstration(task=episode.task, steps=steps, **ending)


def _demonstrated(where: str, step: _Step, newest: dict[int, Opinion]) -> DemonstratedStep:
    assert step.verdict
    if step.observation is None:
        why = "has no observation; only episodes of the text domain can be taught"
        raise UsageError(f"{where}: step {step.verdict.step + 1} {why}")
    return DemonstratedStep(
        observation=step.observation,
        action=step.action,
        actions=step.actions,
        ok=step.verdict.outcome == Outcome.SUCCEEDED,
        detail=step.detail,
        reflection=step.verdict.opinion,
        hindsight=newest.get(step.verdict.step),
    )
