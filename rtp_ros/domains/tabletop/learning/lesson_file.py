"""A deployment's `lessons.yaml`, which the learner writes and an operator may edit."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, field_serializer, field_validator, model_validator

from rtp_ros.domains.tabletop.learning.lessons import UNTRIED
from rtp_ros.domains.tabletop.state.hypotheses import VERBS, Hypothesis
from rtp_ros.support.files import FORMAT, Format, read_yaml, validate, write_yaml
from rtp_ros.support.schema import Section

NAME = "lessons.yaml"
_MOST_OWN = 200
REFUSED = "refused: "
"""Begins the evidence of an operator's lesson that can apply to nothing, and is not in force."""
_OPEN = "write yes or no"

_COMMENT = """\
What this deployment has learned. You may edit it at any time:
  add a lesson, as in "- glassware breaks unless it is gripped gently", and it is followed;
  delete one, and the steps behind it are forgotten;
  answer a question with yes or no, and the robot's caution follows suit.
The learner rewrites this file. It keeps an entry's `note`, but no comments.
`drawn` is how it tells its lessons from yours; leave that as it is."""


class Entry(Section):
    """One lesson in the file, with its evidence and an operator's note."""

    lesson: str
    evidence: str = Field("", max_length=2000)
    note: str = Field("", max_length=2000)

    @field_validator("lesson")
    @classmethod
    def _in_standard_words(cls, text: str) -> str:
        return str(Hypothesis.parse(text))

    @property
    def claim(self) -> Hypothesis:
        """The hypothesis that the lesson's words state."""
        return Hypothesis.parse(self.lesson)

    @property
    def cites_steps(self) -> bool:
        """Whether its evidence tells of stored steps, as that of a reworded lesson still does."""
        return bool(self.evidence) and not self.evidence.startswith((REFUSED, UNTRIED))


Entries = tuple[
    Annotated[Entry, BeforeValidator(lambda v: {"lesson": v} if isinstance(v, str) else v)], ...
]


class Question(Section):
    """What the learner asks of a stored step, and room for the operator's answer."""

    question: str = Field(max_length=2000)
    answer: bool | None
    episode: str
    step: int

    @field_validator("answer", mode="before")
    @classmethod
    def _open_if_blank(cls, answer: object) -> object:
        return None if answer in ("", _OPEN) else answer

    @field_serializer("answer")
    def _with_a_prompt(self, answer: bool | None) -> bool | str:
        return _OPEN if answer is None else answer


class LessonFile(Section):
    """A whole `lessons.yaml`: lessons in force, retired ones, and open questions."""

    format: Format
    lessons: Entries = ()
    retired: Entries = ()
    questions: tuple[Question, ...] = ()
    drawn: str = ""
    """Checksums of the learner's own lessons. They are in the same file so that one write is
    enough."""

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        # The learner's do not count, so that it always has room to add them.
        if (count := len(self.own)) > _MOST_OWN:
            raise ValueError(f"lessons: {count} are your own; keep at most {_MOST_OWN}")
        return self

    def was_drawn(self, hypothesis: Hypothesis) -> bool:
        """Returns whether the learner drew this lesson, rather than an operator writing it."""
        return _checksum(hypothesis) in self.drawn.split()

    @property
    def own(self) -> list[Hypothesis]:
        """The lessons that an operator wrote."""
        hypotheses = dict.fromkeys(entry.claim for entry in self.lessons)
        return [hypothesis for hypothesis in hypotheses if not self.was_drawn(hypothesis)]

    @property
    def has_deletions(self) -> bool:
        """Whether an operator has deleted or reworded a lesson that the learner drew."""
        return bool(set(self.drawn.split()) - {_checksum(e.claim) for e in self.lessons})


def checksums(hypotheses: Sequence[Hypothesis]) -> str:
    """Returns the value of `LessonFile.drawn` for these hypotheses."""
    return " ".join(map(_checksum, hypotheses))


def read_lessons(path: Path) -> LessonFile:
    """Reads a file of lessons, or raises a `UsageError`."""
    return validate(LessonFile, read_yaml(path, ("lessons", "retired", "questions")), path)


def write_lessons(path: Path, file: LessonFile) -> None:
    """Writes the file, with a comment that tells an operator how to edit it."""
    write_yaml(
        path, _COMMENT, {"lessons": []} | file.model_dump(mode="json", exclude_defaults=True)
    )


def add_own_lessons(path: Path, entries: Sequence[Entry]) -> None:
    """Appends the entries that the file lacks, and creates the file if there is none."""
    file = read_lessons(path) if path.exists() else LessonFile(format=FORMAT)
    there = {entry.claim for entry in file.lessons}
    lessons = (*file.lessons, *(entry for entry in entries if entry.claim not in there))
    write_lessons(path, validate(LessonFile, dict(file) | {"lessons": lessons}, path))


def _checksum(hypothesis: Hypothesis) -> str:
    """Returns a checksum of the lesson's `when` wording, which older files used too."""
    verb = "belong" if hypothesis.is_preference else VERBS[hypothesis.cause]
    return f"{zlib.crc32(f'{hypothesis.things} {verb} when {hypothesis.manner}'.encode()):08x}"
