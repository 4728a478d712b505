"""What the robot can do. Each skill is found by its entry point, and offers actions."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

from rtp_ros.domains.tabletop.state.actions import Action, Go, Grip, Pick, Place, Use
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.domains.tabletop.state.scene import Pose, Scene, SceneObject

_MOVED_M = 0.01


class Skill:
    """Something done to an object with the closed, empty hand. The skill says where the fingertips
    go, and the executor checks that, makes the motion and guards it, as it does any other."""

    def __init__(self, name: str) -> None:
        self.name = name

    def ways(self, item: SceneObject, scene: Scene) -> Iterable[str]:
        """A few words for each way in which it could be done to this object, good or bad."""
        raise NotImplementedError

    def stroke(self, item: SceneObject, way: str) -> Sequence[Pose]:
        """The fingertips come down to the first pose, and go straight through the others. The hand
        points down, and keeps the first one's yaw."""
        raise NotImplementedError

    def promise(self, item: SceneObject, way: str, situation: Situation) -> float:
        """From 0 to 1, how likely it is to help. The reflector starts from this, and learns on."""
        return 0.2

    def worked(self, before: SceneObject, after: SceneObject, way: str) -> bool:
        return math.dist(before.pose[:2], after.pose[:2]) > _MOVED_M

    def actions(self, scene: Scene) -> Iterable[Action]:
        for item in _within_reach(scene):
            yield from (Use(self.name, item.name, way) for way in self.ways(item, scene))


class Picking(Skill):
    def actions(self, scene: Scene) -> Iterable[Action]:
        return (Pick(item.name, grip) for item in _within_reach(scene) for grip in Grip)


class Placing(Skill):
    def actions(self, scene: Scene) -> Iterable[Action]:
        room = scene.room(scene.here)
        places = sorted(space.name for space in scene.compartments if space.room == scene.here)
        places += [room.table] if room else scene.tables
        return [Place(held.name, place) for place in places] if (held := scene.held) else []


class Going(Skill):
    def actions(self, scene: Scene) -> Iterable[Action]:
        room = scene.room(scene.here)
        return [Go(name, scene.here) for name in sorted(room.doors)] if room else []


def _within_reach(scene: Scene) -> list[SceneObject]:
    """Of an empty hand."""
    here = (item for item in scene.objects if item.room == scene.here)
    return [] if scene.held else sorted(here, key=lambda item: item.name)
