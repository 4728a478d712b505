"""What was said before a goal, as far as reading its instruction needs it."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Preference:
    """A standing wish about some things: where they are put away, or how they are gripped."""

    things: str
    """In the user's words, such as `mugs`."""
    place: str = ""
    grip: str = ""


@dataclass(frozen=True)
class Conversation:
    """The last goal, an open question, and the standing preferences."""

    last: tuple[str, ...] = ()
    """The conditions that the last goal set out to meet."""
    origins: tuple[str, ...] = ()
    """Where the subjects of those were before, as conditions."""
    unanswered: tuple[str, ...] = ()
    """An instruction that raised a question, and what has been said since."""
    preferences: tuple[Preference, ...] = ()
