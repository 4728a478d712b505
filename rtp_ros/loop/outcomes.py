"""How a step can end, and why."""

from enum import StrEnum


class Outcome(StrEnum):
    """How a step ended.

    `REFUSED` was never attempted. `FAULT` is the robot's trouble rather than the action's, and
    `UNKNOWN` means that the evidence does not tell.
    """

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
    """Why a step failed, or why hindsight or an operator gave it another verdict."""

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
        """Whether it is due to the present arrangement or rules, and so is not learned from."""
        return self in (Cause.OBSTRUCTED, Cause.FORBIDDEN)

    @property
    def is_harmful(self) -> bool:
        """Whether such a failure may damage something, which makes it a matter of safety."""
        return self in (Cause.BROKE, Cause.CONTACT, Cause.DROPPED, Cause.MISPLACED)
