"""`put can left of bowl`: sets the held object down on the table, beside another thing."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from rtp_ros.domains.tabletop.skills.relating import Putting
from rtp_ros.domains.tabletop.state.actions import PUT_BESIDE, Relate
from rtp_ros.domains.tabletop.state.relations import BESIDE
from rtp_ros.domains.tabletop.state.scene import TABLE, Scene


@dataclass(frozen=True)
class PutBeside(Relate):
    """The action `put can next to bowl`."""

    verb: ClassVar[str] = "put-beside"
    relations: ClassVar[tuple[str, ...]] = BESIDE
    handling: ClassVar[str] = PUT_BESIDE


class PuttingBeside(Putting[PutBeside]):
    """Puts what is held beside any object or compartment that the goal names as a reference."""

    action_type = PutBeside

    def destination(self, action: PutBeside) -> str:
        """Returns `table`, on which the object is set down."""
        return TABLE

    def place_for(self, action: PutBeside, scene: Scene) -> str:
        """Returns the table of the robot's room."""
        return scene.place_on(TABLE)
