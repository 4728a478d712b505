"""`put red box on blue box`: sets the held object down on another, or in the middle of a plate."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from rtp_ros.domains.tabletop.skills.relating import Putting
from rtp_ros.domains.tabletop.state.actions import PUT_ON, Relate
from rtp_ros.domains.tabletop.state.relations import ON
from rtp_ros.domains.tabletop.state.scene import Scene


@dataclass(frozen=True)
class PutOn(Relate):
    """The action `put red box on blue box`."""

    verb: ClassVar[str] = "put-on"
    relations: ClassVar[tuple[str, ...]] = (ON,)
    handling: ClassVar[str] = PUT_ON
    relation: str = ON


class PuttingOn(Putting[PutOn]):
    """Stacks what is held on any object that the goal names as a base."""

    action_type = PutOn

    def destination(self, action: PutOn) -> str:
        """Returns the name of the thing on which the object is set down."""
        return action.reference

    def place_for(self, action: PutOn, scene: Scene) -> str:
        """Returns the reference if it is a container, or else the place that it stands in."""
        return scene.place_on(action.reference)
