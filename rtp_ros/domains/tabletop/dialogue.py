"""Remembers from goal to goal what the reader needs: the last goal, a question and preferences."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from rtp_ros.config.workcell import LOWER_CASE
from rtp_ros.domains.tabletop.instructions.demands import keep
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.conversation import Conversation, Preference
from rtp_ros.domains.tabletop.state.goals import settled
from rtp_ros.domains.tabletop.state.protocols import Reader
from rtp_ros.domains.tabletop.state.scene import Scene
from rtp_ros.support.errors import ErrorCode, TaskError, UsageError, is_question
from rtp_ros.support.files import Format, read_yaml, validate, write_yaml
from rtp_ros.support.schema import Section

PREFERENCES = "preferences.yaml"
_COMMENT = (
    "Standing preferences, from instructions such as 'mugs always go on the tray'. Edit freely."
)
_MOST_PREFERENCES, _MOST_UNANSWERED = 200, 8


class _Entry(Section):
    things: Annotated[str, LOWER_CASE] = Field(min_length=1)
    place: Annotated[str, LOWER_CASE] = ""
    grip: Literal["", "gently", "firmly"] = ""


class _File(Section):
    format: Format
    preferences: tuple[_Entry, ...] = Field((), max_length=_MOST_PREFERENCES)


def read_preferences(path: Path) -> tuple[Preference, ...]:
    """Reads a file of standing preferences."""
    entries = validate(_File, read_yaml(path, ("preferences",)), path).preferences
    return tuple(Preference(**entry.model_dump()) for entry in entries)


class Dialogue:
    """The conversation across goals. With a folder, its preferences are kept in a file there."""

    def __init__(self, folder: Path | None = None) -> None:
        self._path, self._known = folder / PREFERENCES if folder else None, Conversation()

    def so_far(self) -> Conversation:
        """Returns the conversation so far, with the preferences read again from their file."""
        if self._path:
            try:
                stored = read_preferences(self._path) if self._path.exists() else ()
            except UsageError as error:
                raise TaskError(ErrorCode.INVALID_GOAL, str(error)) from error
            self._known = replace(self._known, preferences=stored)
        return self._known

    def read(self, reader: Reader, instruction: str, scene: Scene) -> Sequence[Condition]:
        """Reads the next instruction, and records its goal or its refusal in the conversation."""
        before = self.so_far()
        try:
            goal = reader.read(instruction, replace(scene, conversation=before))
        except TaskError as refusal:
            self.refused(instruction, refusal, before)
            raise
        self.understood(goal, scene)
        return goal

    def refused(self, instruction: str, error: TaskError, before: Conversation) -> None:
        """Records a refusal. If it asks a question, the next instruction may be the answer."""
        said = (*before.unanswered, instruction)[-_MOST_UNANSWERED:]
        self._known = replace(self._known, unanswered=said * is_question(error.code, str(error)))

    def understood(self, goal: Sequence[Condition], scene: Scene) -> None:
        """Records a goal as the last one, and stores its standing preferences."""
        placings = [
            c for c in settled(goal, scene) if not (c.state or c.negated or c.is_on_robot(scene))
        ]
        last = [one for one in placings if not one.holds(scene)] or placings
        things = (item for item in scene.objects if any(one.subject == item.name for one in last))
        origins = tuple(str(one) for item in things for one in keep(item, scene))
        texts = tuple(str(replace(one, after=())) for one in last)
        self._known = Conversation(texts, origins, (), self._known.preferences)
        for new in (own for one in goal for own in one.standing):
            self._remember(new)

    def _remember(self, new: Preference) -> None:
        stored = self.so_far().preferences  # the file may have been edited since the goal began
        old = next((own for own in stored if own.things == new.things), new)
        others = [own for own in stored if own.things != new.things]
        if len(others) >= _MOST_PREFERENCES:
            why = f"there can be at most {_MOST_PREFERENCES} preferences; see {PREFERENCES}"
            raise TaskError(ErrorCode.INVALID_GOAL, why)
        kept = (*others, Preference(new.things, new.place or old.place, new.grip or old.grip))
        if self._path and set(kept) != set(stored):
            entries = [{key: value for key, value in asdict(own).items() if value} for own in kept]
            write_yaml(self._path, _COMMENT, {"preferences": entries})
        self._known = replace(self._known, preferences=kept)
