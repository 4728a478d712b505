"""Actions, and the words for them: `pick red box firmly`, `place red box in long compartment`."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import StrEnum

from rtp_ros.core.outcomes import Cause
from rtp_ros.core.scene import TABLE, Scene


class Grip(StrEnum):
    """In order of force."""

    GENTLE = "gently"
    NORMAL = "normally"
    FIRM = "firmly"


@dataclass(frozen=True)
class Pick:
    subject: str
    grip: Grip

    def __str__(self) -> str:
        return f"pick {self.subject} {self.grip}"

    def implicated_by(self, cause: Cause) -> tuple[Pick, ...]:
        """What slips would slip under less force, and what breaks would break under more."""
        grips = list(Grip)
        at = grips.index(self.grip)
        gentler, firmer = grips[:at], grips[at + 1 :]
        chosen = {Cause.SLIPPED: gentler, Cause.BROKE: firmer}.get(cause, gentler + firmer)
        return tuple(Pick(self.subject, grip) for grip in chosen)


@dataclass(frozen=True)
class Place:
    subject: str
    place: str
    """A compartment's name, or `table`."""

    def __str__(self) -> str:
        where = "on table" if self.place == TABLE else f"in {self.place} compartment"
        return f"place {self.subject} {where}"


Action = Pick | Place


def parse_action(text: str) -> Action:
    if match := re.fullmatch(rf"pick (.+) ({'|'.join(Grip)})", text):
        return Pick(match[1], Grip(match[2]))
    if match := re.fullmatch(r"place (.+?) (?:on table|in (.+) compartment)", text):
        return Place(match[1], match[2] or TABLE)
    raise ValueError(
        f"{text!r} is not an action; write 'pick OBJECT {'|'.join(Grip)}', "
        "'place OBJECT in NAME compartment' or 'place OBJECT on table'"
    )


def well_formed_actions(scene: Scene) -> list[Action]:
    """Every action on things in view, good or bad, in an order that depends on names alone."""
    if held := scene.held:
        places = sorted(space.name for space in scene.compartments)
        return [Place(held.name, place) for place in (*places, TABLE)]
    names = sorted(item.name for item in scene.objects)
    return [Pick(name, grip) for name in names for grip in Grip]
