"""How a step can end, and why."""

from enum import StrEnum


class Outcome(StrEnum):
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    REFUSED = "refused"
    FAULT = "fault"
    UNKNOWN = "unknown"

    @property
    def is_lesson(self) -> bool:
        """Whether it says something about the action, and so may be trained on."""
        return self not in (Outcome.FAULT, Outcome.UNKNOWN)


class Cause(StrEnum):
    NONE = ""
    MISSED = "missed"
    SLIPPED = "slipped"
    DROPPED = "dropped"
    BROKE = "broke"
    CONTACT = "contact"
    MISPLACED = "misplaced"
    NO_PATH = "no_path"
    OBSTRUCTED = "obstructed"
    FORBIDDEN = "forbidden"
    SCENE_CHANGED = "scene_changed"
    BLOCKED_OTHER = "blocked_other"
    WASTED = "wasted"
    UNDONE = "undone"
    CORRECTED = "corrected"

    @property
    def is_circumstance(self) -> bool:
        """It lies in today's arrangement or rules, and teaches nothing about the thing itself."""
        return self in (Cause.OBSTRUCTED, Cause.FORBIDDEN)

    @property
    def is_harmful(self) -> bool:
        return self in (Cause.BROKE, Cause.CONTACT, Cause.DROPPED, Cause.MISPLACED)
