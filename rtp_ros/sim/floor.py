"""Lays out a home: its walls, its doorways, and where each room's table stands."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from pydantic import ValidationError

from rtp_ros.config.home import Door, Home, MeasuredRoom
from rtp_ros.config.workcell import Workcell
from rtp_ros.domains.tabletop.state.scene import COUNTER, Pose, SceneObject, Size, Solid
from rtp_ros.robot.memory import in_map
from rtp_ros.sim.layout import LayoutError, lay_out_objects, lay_out_trays
from rtp_ros.sim.world_file import CupboardEntry, HomeEntry, HomeRoomEntry, ObjectEntry

BASE_RADIUS_M, MOUNT = 0.27, (0.13, 0.0, 0.74)
CHAIR = Size(0.45, 0.45, 0.9)
ON_A_BOOM = Workcell(
    table_x=(0.22, 0.80),
    tolerance=0.003,
    camera_position=(0.4, 0.0, 1.25),
    camera_orientation=(0.7066, 0.7066, 0.0262, 0.0262),
)
"""What all the rooms' workcells share."""

_WALL_M, _WALL_HEIGHT_M, _DOOR_M = 0.1, 2.3, 1.2
_SMALLEST_ROOM_M = 3.0
_DOCK_TO_WALL_M = 1.25
_COUNTER_RISE_M = 0.06
_SAME_M = 1e-6


def lay_out_home(entry: HomeEntry) -> Home:
    """Returns a home's floor plan with doors and tables placed, or raises a `LayoutError`."""
    rooms = {room.name: room for room in entry.rooms}
    for (_, one), (at, other) in itertools.combinations(enumerate(entry.rooms), 2):
        if min(high - low for low, high in _overlap(one, other)) > _SAME_M:
            raise LayoutError(f"home.rooms[{at}]: it overlaps the {one.name}")
    doors = []
    for at, door in enumerate(entry.doors):
        if len(set(door.between) & set(rooms)) < 2:
            raise LayoutError(f"home.doors[{at}].between: expected two of {', '.join(rooms)}")
        shared = _overlap(*(rooms[name] for name in door.between))
        thickness, length = sorted(high - low for low, high in shared)
        if thickness < -_SAME_M or length < _DOOR_M + 2 * _WALL_M:
            raise LayoutError(f"home.doors[{at}]: these rooms share no wall long enough for one")
        doors.append(Door(between=door.between, at=[sum(span) / 2 for span in shared]))
    if entry.start and entry.start not in rooms:
        raise LayoutError(f"home.start: expected one of {', '.join(rooms)}")
    measured = [_measured(room, doors, f"home.rooms[{at}]") for at, room in enumerate(entry.rooms)]
    try:
        return Home(
            map_frame="~/map", base_frame="~/base_link", mount=MOUNT, rooms=measured, doors=doors
        )
    except ValidationError as error:
        raise LayoutError(f"home.{error.errors()[0]['ctx']['error']}") from error


def furnish(
    home: Home,
    common: Workcell,
    entries: Mapping[int, ObjectEntry],
    items: Sequence[SceneObject],
    rng: random.Random,
) -> list[SceneObject]:
    """Gives each item its room, place and pose. Without a room, it goes to one drawn by lot.

    Only the items that have an entry, by their index, are laid out.
    """
    owners = {space.name: room.name for room in home.rooms for space in room.compartments}
    names, rooms, laid_out = [room.name for room in home.rooms], dict[int, str](), list(items)
    for at, entry in entries.items():
        if entry.room and entry.room not in names:
            raise LayoutError(f"objects[{at}].room: expected one of {', '.join(names)}")
        if entry.inside and entry.inside not in owners:
            raise LayoutError(f"objects[{at}].inside: expected one of {', '.join(owners)}")
        if entry.room and (owner := owners.get(entry.inside or "", entry.room)) != entry.room:
            raise LayoutError(f"objects[{at}].inside: the {entry.inside} is in the {owner}")
        rooms[at] = entry.room or owners.get(entry.inside or "") or rng.choice(names)
    for room in home.rooms:
        own = {at: entry for at, entry in entries.items() if rooms[at] == room.name}
        spots = lay_out_objects(own, home.workcell(common, room.name), rng)
        for at, (pose, place) in spots.items():
            item = replace(items[at], pose=pose, place=place)
            laid_out[at] = in_map(item, room.name, room.table, home.base_pose(room.dock_pose))
    return laid_out


def walls(home: Home) -> Iterator[Solid]:
    """Yields the rooms' walls in the map frame, with a gap at each door."""
    for room, along in itertools.product(home.rooms, (0, 1)):
        (low, high), edges = (room.x, room.y)[:: -1 if along else 1]
        for edge in edges:
            own = (door.at for door in home.doors if room.name in door.between)
            gaps = sorted(at[along] for at in own if abs(at[1 - along] - edge) < _SAME_M)
            ends = [low, *(gap + side * _DOOR_M / 2 for gap in gaps for side in (-1, 1)), high]
            for start, end in zip(ends[::2], ends[1::2], strict=True):
                x, y = ((start + end) / 2, edge)[:: -1 if along else 1]
                pose = Pose(x, y, 0.0, along * math.pi / 2)
                yield Solid(pose, Size(max(end - start, _WALL_M), _WALL_M, _WALL_HEIGHT_M))


def table(home: Home, room: MeasuredRoom) -> Solid:
    """Returns a room's table as a box in the map, a little larger than the part looked at."""
    (near, far), (right, left) = room.table_x, room.table_y
    centre = home.base_pose(room.dock_pose).carrying(Pose((near + far) / 2 + 0.01, 0.0, -MOUNT[2]))
    return Solid(centre, Size(far - near + 0.04, left - right + 0.06, MOUNT[2] + room.table_z))


def _overlap(one: HomeRoomEntry, other: HomeRoomEntry) -> list[tuple[float, float]]:
    spans = ((one.x, other.x), (one.y, other.y))
    return [(max(own[0], theirs[0]), min(own[1], theirs[1])) for own, theirs in spans]


def _measured(room: HomeRoomEntry, doors: list[Door], key: str) -> MeasuredRoom:
    """Stands the table before the middle of the first wall that has no door."""
    (west, east), (south, north) = room.x, room.y
    if min(east - west, north - south) < _SMALLEST_ROOM_M - _SAME_M:
        raise LayoutError(f"{key}: a room is at least {_SMALLEST_ROOM_M:g} m each way")
    x, y = (west + east) / 2, (south + north) / 2
    middles = ((east, y), (x, north), (west, y), (x, south))
    facing = [Pose(*middle, 0.0, at * math.pi / 2) for at, middle in enumerate(middles)]
    own = [door.at for door in doors if room.name in door.between]
    free = [wall for wall in facing if all(abs(wall.to_local(*at)[0]) > _SAME_M for at in own)]
    if not free:
        raise LayoutError(f"{key}: its {room.surface} needs one wall without a door")
    cupboard = CupboardEntry.model_construct(compartments=room.containers)
    return MeasuredRoom(
        **room.model_dump(exclude={"containers"}),
        dock=(*free[0].to_base(-_DOCK_TO_WALL_M, 0.0), free[0].yaw),
        table_x=ON_A_BOOM.table_x,
        table_z=_COUNTER_RISE_M * (room.surface == COUNTER),
        compartments=lay_out_trays(cupboard, ON_A_BOOM, f"{key}.containers")
        if room.containers
        else (),
    )
