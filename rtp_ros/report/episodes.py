"""Reads episodes back: from a deployment's records, or from a `--json` file."""

from __future__ import annotations

import json
import logging
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from rtp_ros.loop.records import Exchange, Update
from rtp_ros.report.episode_log import frame_file
from rtp_ros.support.errors import UsageError
from rtp_ros.support.files import Format, validate


class _Record(BaseModel):
    """The base of the records, which ignores keys that the report does not use."""

    model_config = ConfigDict(allow_inf_nan=False)


class Candidate(_Record):
    """A recorded proposal, with what the reflector expected of it."""

    action: str
    score: float | None = None
    feasibility: float | None = None
    safety: float | None = None
    alignment: float | None = None
    reason: str = ""


class Verdict(_Record):
    """A recorded judgement of a step."""

    step: int
    outcome: str
    cause: str = ""
    critique: str = ""
    score: float


class Step(_Record):
    """A recorded step: its candidates, the action taken, the verdicts and any update."""

    action: str
    ok: bool
    decide_s: float = 0.0
    adapter_version: int = 0
    candidates: list[Candidate] = Field(default_factory=list)
    verdict: Verdict | None = None
    hindsight: list[Verdict] = Field(default_factory=list)
    update: Update | None = None
    lessons: list[str] | None = None
    """In force after it, where that was recorded."""
    observation: str | None = None
    """This and the three below are recorded in the text domain."""
    detail: str = ""
    after: str | None = None
    transcript: list[Exchange] = Field(default_factory=list)

    @property
    def has_aspects(self) -> bool:
        """Whether any candidate was scored on feasibility, safety or alignment."""
        aspects = ((c.feasibility, c.safety, c.alignment) for c in self.candidates)
        return any(aspect is not None for own in aspects for aspect in own)

    @property
    def failed(self) -> bool:
        """Whether the step failed or was refused. A fault does not count."""
        return self.verdict is not None and self.verdict.outcome in ("failed", "refused")


class Episode(_Record):
    """A recorded episode: its task, its steps, its result and its lessons."""

    instruction: str = Field("", validation_alias=AliasChoices("instruction", "task"))
    conditions: list[str] = Field(default_factory=list)
    steps: list[Step]
    success: bool | None = None
    """None while it runs, or if it was cut off."""
    error_msg: str = ""
    episode_id: str = ""
    method: str = ""
    seed: int | None = None
    number: int | None = None
    """Its place in its deployment, from 0, where a benchmark says so."""
    score: float | None = None
    lessons: list[str] = Field(default_factory=list)
    lessons_before: list[str] = Field(default_factory=list)
    _record: Path | None = None

    def frame(self, step: int) -> bytes:
        """Returns a step's camera frame as a JPEG, or no bytes if it was not kept."""
        try:
            return frame_file(self._record, step).read_bytes() if self._record else b""
        except OSError:  # it was deleted to make room
            return b""


class _Versioned(_Record):
    format: Format


class _Results(_Versioned):
    episodes: list[Episode]


def read_episodes(source: Path) -> list[Episode]:
    """Reads episodes, oldest first, from a deployment's folder, one record or a results file."""
    try:
        if source.is_dir():
            records = sorted(source.glob("episodes/*.jsonl")) or sorted(source.glob("*.jsonl"))
            return [episode for record in records for episode in _read_or_skip(record)]
        if source.suffix == ".jsonl":
            return _read_record(source)
        return validate(_Results, json.loads(source.read_bytes()), source).episodes
    except OSError as error:
        raise UsageError(f"{error.filename}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{source}: not valid JSON: {error}") from error


def _read_or_skip(file: Path) -> list[Episode]:
    """Reads one of a folder's records. A damaged one must not hide the others."""
    try:
        return _read_record(file)
    except (UsageError, OSError, RecursionError) as error:
        cause = error if isinstance(error, UsageError) else f"{file}: {error}"
        logging.getLogger(__name__).warning("%s. It is left out; mend or delete the file.", cause)
        return []


def _read_record(file: Path) -> list[Episode]:
    lines = []
    for number, text in enumerate(file.read_bytes().splitlines(), 1):
        try:
            lines += [dict(json.loads(text))] if text.strip() else []
        except (ValueError, TypeError):
            logging.getLogger(__name__).warning(
                "%s: read up to line %d, which is damaged", file, number
            )
            break
    if not lines:
        return []
    validate(_Versioned, lines[0], file)
    try:
        fields: dict[str, Any] = {**lines[0]["task"], "lessons_before": lines[0].get("lessons", [])}
        steps = [
            {**line["step"], "lessons": line.get("lessons")} for line in lines if "step" in line
        ]
        for line in lines:
            fields |= line.get("result", {})
            fields |= {key: line[key] for key in ("conditions", "lessons") if key in line}
    except (KeyError, TypeError, ValueError) as error:
        raise UsageError(f"{file}: this is no record of an episode") from error
    episode = validate(Episode, fields | {"steps": steps}, file)
    episode._record = file
    return [episode]
