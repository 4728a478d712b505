"""Actions, and the words for them: `pick red box firmly`, `place red box in long compartment`,
`go to kitchen from hall`."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import StrEnum

from rtp_ros.core.outcomes import Cause
from rtp_ros.core.scene import Scene, is_table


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
    """A compartment's name, or a table's."""

    def __str__(self) -> str:
        where = f"on {self.place}" if is_table(self.place) else f"in {self.place} compartment"
        return f"place {self.subject} {where}"


@dataclass(frozen=True)
class Go:
    """Through the door between two rooms."""

    room: str
    origin: str

    def __str__(self) -> str:
        return f"go to {self.room} from {self.origin}"


Handling = Pick | Place
Action = Pick | Place | Go


def parse_action(text: str) -> Action:
    if match := re.fullmatch(rf"pick (.+) ({'|'.join(Grip)})", text):
        return Pick(match[1], Grip(match[2]))
    if match := re.fullmatch(r"place (.+?) in (.+) compartment", text):
        return Place(match[1], match[2])
    if (match := re.fullmatch(r"place (.+?) on (.+)", text)) and is_table(match[2]):
        return Place(match[1], match[2])
    if match := re.fullmatch(r"go to (.+?) from (.+)", text):
        return Go(match[1], match[2])
    raise ValueError(
        f"{text!r} is not an action; write 'pick OBJECT {'|'.join(Grip)}', "
        "'place OBJECT in NAME compartment', 'place OBJECT on table' or 'go to ROOM from ROOM'"
    )


def well_formed_actions(scene: Scene) -> list[Action]:
    """Every action on things in view, good or bad, in an order that depends on names alone."""
    room = scene.room(scene.here)
    trips = [Go(name, scene.here) for name in sorted(room.doors)] if room else []
    if held := scene.held:
        places = sorted(space.name for space in scene.compartments if space.room == scene.here)
        places += [room.table] if room else scene.tables
        return [*(Place(held.name, place) for place in places), *trips]
    names = sorted(item.name for item in scene.objects if item.room == scene.here)
    return [*(Pick(name, grip) for name in names for grip in Grip), *trips]
