"""What a mobile robot has seen, room by room. A new look replaces all that it knew of that room."""

from __future__ import annotations

from dataclasses import replace

from rtp_ros.config.home import Home
from rtp_ros.config.workcell import Workcell
from rtp_ros.domains.tabletop.state.records import Expectation
from rtp_ros.domains.tabletop.state.scene import (
    HAND,
    TABLE,
    Compartment,
    Pose,
    Scene,
    SceneObject,
    is_table,
)


class Memory:
    """The scene of a whole home, put together from the looks in each room."""

    def __init__(self, home: Home, common: Workcell) -> None:
        self._home = home
        self.scene = Scene((), compartments_in_map(home, common), home.outline())
        """In the map's frame."""

    def update(self, room: str, base_pose: Pose, seen: Scene) -> Scene:
        """Replaces what is known of a room with `seen`, which is in the arm's frame.

        What is seen here is no longer anywhere else.

        A found container is named after its room, since two rooms may each have a white bowl.
        """
        table = self._home.room(room).table
        names = {TABLE: table} | {space.name: f"{room} {space.name}" for space in seen.containers}
        here = [
            in_map(replace(item, place=names.get(item.place, item.place)), room, table, base_pose)
            for item in seen.objects
        ]
        spaces = [s for s in self.scene.compartments if s.room != room or not s.outer]
        spaces += (
            replace(s, name=names[s.name], pose=base_pose.carrying(s.pose), room=room)
            for s in seen.containers
        )
        objects = [*here, *(o for o in self._elsewhere(room) if seen.find(o.name) is None)]
        objects.sort(key=lambda item: item.name)
        doubts = [d for d in self.scene.doubts if self.scene.room_of(d.place) != room]
        doubts += (
            replace(d, pose=base_pose.carrying(d.pose), place=names.get(d.place, d.place))
            for d in seen.doubts
        )
        self.scene = replace(
            self.scene,
            objects=tuple(objects),
            compartments=tuple(spaces),
            here=room,
            doubts=tuple(doubts),
        )
        return self.scene

    def expectation(self, room: str, base_pose: Pose) -> Expectation:
        """Returns what perception should expect in a room, in the arm's frame there."""
        here = in_reach(self.scene, room, base_pose)
        known = Expectation(here, room=room, base_pose=base_pose, elsewhere=self._elsewhere(room))
        return replace(known, containers=containers_in_reach(self.scene, room, base_pose))

    def _elsewhere(self, room: str) -> tuple[SceneObject, ...]:
        return tuple(o for o in self.scene.objects if o.room != room and o.place != HAND)


def compartments_in_map(home: Home, common: Workcell) -> tuple[Compartment, ...]:
    """Returns every room's measured compartments, in the map frame."""
    return tuple(
        replace(space, pose=home.base_pose(room.dock_pose).carrying(space.pose), room=room.name)
        for room in home.rooms
        for space in home.workcell(common, room.name).spaces()
    )


def in_map(item: SceneObject, room: str, table: str, base_pose: Pose) -> SceneObject:
    """Converts an object from the arm's frame to the map's, with its room and table named."""
    place = table if item.place == TABLE else item.place
    return replace(item, pose=base_pose.carrying(item.pose), place=place, room=room)


def in_reach(scene: Scene, room: str, base_pose: Pose) -> tuple[SceneObject, ...]:
    """A room's objects, as the arm knows them: in its own frame, and on its one table."""
    return tuple(
        replace(o, pose=base_pose.seeing(o.pose), place=local_name(scene, o.place), room="")
        for o in scene.objects
        if o.room == room
    )


def containers_in_reach(scene: Scene, room: str, base_pose: Pose) -> tuple[Compartment, ...]:
    """A room's found containers, as the arm knows them."""
    return tuple(
        replace(s, name=local_name(scene, s.name), pose=base_pose.seeing(s.pose), room="")
        for s in scene.containers
        if s.room == room
    )


def local_name(scene: Scene, place: str) -> str:
    """Returns what the arm calls a place of the room that it is in."""
    if (space := scene.compartment(place)) and space.outer:
        return place.removeprefix(f"{space.room} ")
    return TABLE if is_table(place) else place
