"""Actions, and the words for them: `pick red box firmly`, `place red box in long compartment`,
`go to kitchen from hall`, and with a plug-in, `push red box: left`."""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from rtp_ros.domains.tabletop.state.scene import HAND, Scene, is_table
from rtp_ros.loop.outcomes import Cause
from rtp_ros.support import plugins
from rtp_ros.support.errors import UsageError

_VERB = "[a-z][a-z0-9_]*"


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


@dataclass(frozen=True)
class Use:
    """Of a plug-in's skill."""

    skill: str
    subject: str
    way: str

    def __str__(self) -> str:
        return f"{self.skill} {self.subject}: {self.way}"


Handling = Pick | Place | Use
Action = Pick | Place | Go | Use


def parse_action(text: str) -> Action:
    if match := re.fullmatch(rf"pick (.+) ({'|'.join(Grip)})", text):
        return Pick(match[1], Grip(match[2]))
    if match := re.fullmatch(r"place (.+?) in (.+) compartment", text):
        return Place(match[1], match[2])
    if (match := re.fullmatch(r"place (.+?) on (.+)", text)) and is_table(match[2]):
        return Place(match[1], match[2])
    if match := re.fullmatch(r"go to (.+?) from (.+)", text):
        return Go(match[1], match[2])
    if match := re.fullmatch(rf"({_VERB}) (.+): (.+)", text):
        return Use(match[1], match[2], match[3])
    raise ValueError(
        f"{text!r} is not an action; write 'pick OBJECT {'|'.join(Grip)}', "
        "'place OBJECT in NAME compartment', 'place OBJECT on table' or 'go to ROOM from ROOM'"
    )


def hoped_for(action: Action, scene: Scene) -> Scene:
    """The scene after an action that works, as far as that can be told without a look."""
    if isinstance(action, Go):
        return scene.entered(action.room).continuing(scene)
    if isinstance(action, Use):
        return scene
    place = HAND if isinstance(action, Pick) else action.place
    return scene.moved(action.subject, place).continuing(scene)


def well_formed_actions(scene: Scene) -> list[Action]:
    """Every action on things in view, good or bad, in an order that depends on names alone."""
    return [
        action for name in plugins.names(plugins.SKILLS) for action in skill(name).actions(scene)
    ]


@functools.cache
def skill(name: str) -> Any:
    """A `Skill`, which is not imported here because it is written in terms of actions."""
    if not re.fullmatch(_VERB, name):
        raise UsageError(f"a skill's name must be one word in lower case, unlike {name!r}")
    return plugins.load(plugins.SKILLS, name)(name)
