"""The floor plan of a home, which an owner would measure, and the base that carries the arm."""

from __future__ import annotations

import math
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from rtp_ros.config.arm import RosName
from rtp_ros.config.workcell import (
    LOWER_CASE,
    MapPlacement,
    MeasuredCompartment,
    PlaceName,
    Position,
    Span,
    Workcell,
    check_apart,
)
from rtp_ros.domains.tabletop.state.conditions import EVERY_ROOM
from rtp_ros.domains.tabletop.state.scene import Pose, Room
from rtp_ros.support.schema import Section, setting


def _check_room_name(name: str) -> str:
    if name == EVERY_ROOM or "from" in name.split():
        raise ValueError(f"{name!r} would be misread in actions and conditions; choose another")
    return name


RoomName = Annotated[PlaceName, AfterValidator(_check_room_name)]
Surface = Annotated[Literal["table", "counter"], LOWER_CASE]


class MeasuredRoom(Section):
    """A room of a home: its floor, the base's dock, and its table and compartments."""

    name: RoomName
    x: Span
    y: Span
    """Its floor, in the map."""
    dock: MapPlacement
    """x, y and yaw of the base when the arm is at work there."""
    surface: Surface = "table"
    table_x: Span = Workcell().table_x
    table_y: Span = Workcell().table_y
    table_z: float = Field(0.0, ge=-2, le=2)
    compartments: tuple[MeasuredCompartment, ...] = Field((), max_length=100)
    """As in a workcell: in the arm's base frame, with the base exactly at its dock."""

    @model_validator(mode="after")
    def _compartments_stand_apart(self) -> Self:
        check_apart(Workcell().model_copy(update={"compartments": self.compartments}).spaces())
        return self

    @property
    def table(self) -> str:
        """The name of its table as a place, such as `kitchen counter`."""
        return f"{self.name} {self.surface}"

    @property
    def dock_pose(self) -> Pose:
        """The base's pose at the dock, in the map frame."""
        return Pose(self.dock[0], self.dock[1], 0.0, self.dock[2])

    def contains(self, x: float, y: float) -> bool:
        """Returns whether a point in the map frame is on this room's floor."""
        return self.x[0] <= x <= self.x[1] and self.y[0] <= y <= self.y[1]


class Door(Section):
    """A doorway between two rooms."""

    between: tuple[RoomName, RoomName]
    at: tuple[float, float]
    """The middle of the doorway, in the map."""


class Home(Section):
    """The `home` section: the floor plan, and how the mobile base is driven."""

    navigate_action: RosName = setting("/navigate_to_pose", "Nav2's `NavigateToPose` action.")
    map_frame: str = setting("map", "The floor plan's frame. A `~` is the namespace.", min_length=1)
    base_frame: str = setting("base_link", "The frame that Nav2 drives to a goal.", min_length=1)
    mount: Position = setting(..., "From `base_frame` to the arm's base, which faces the same way.")
    docking_m: float = setting(0.1, "How far from its dock the base may stop.", gt=0, le=0.3)
    docking_rad: float = setting(0.1, "How far it may be turned.", gt=0, le=0.3)
    rooms: tuple[MeasuredRoom, ...] = Field(min_length=1, max_length=30)
    doors: tuple[Door, ...] = Field((), max_length=100)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        names = [room.name for room in self.rooms]
        everything = names + [space.name for room in self.rooms for space in room.compartments]
        if twice := [name for name in everything if everything.count(name) > 1]:
            raise ValueError(f"rooms: the name {twice[0]!r} is used twice")
        for at, room in enumerate(self.rooms):
            if self.room_at(room.dock_pose) is not room:
                raise ValueError(f"rooms[{at}].dock: it is not in the {room.name}, or not only")
        pairs = [set(door.between) for door in self.doors]
        for at, pair in enumerate(pairs):
            if len(pair & set(names)) < 2:
                raise ValueError(f"doors[{at}].between: expected two of {', '.join(names)}")
            if pair in pairs[:at]:
                raise ValueError(f"doors[{at}].between: these rooms have a door already")
        reached = {names[0]}
        while more := {name for pair in pairs if pair & reached for name in pair} - reached:
            reached |= more
        if cut_off := [name for name in names if name not in reached]:
            raise ValueError(f"doors: none leads from the {names[0]} to the {cut_off[0]}")
        return self

    def room(self, name: str) -> MeasuredRoom:
        """Returns the room of this name, or raises a `KeyError`."""
        return {room.name: room for room in self.rooms}[name]

    def room_at(self, pose: Pose) -> MeasuredRoom | None:
        """Returns the room that contains a pose in the map frame, if any."""
        return next((room for room in self.rooms if room.contains(pose.x, pose.y)), None)

    def door(self, one: str, other: str) -> Door | None:
        """Returns the door between two rooms, in either order, if there is one."""
        return next((door for door in self.doors if set(door.between) == {one, other}), None)

    def outline(self) -> tuple[Room, ...]:
        """Returns the rooms as a scene lists them: with their tables and neighbours only."""
        names = [room.name for room in self.rooms]
        return tuple(
            Room(room.name, room.table, tuple(n for n in names if self.door(room.name, n)))
            for room in self.rooms
        )

    def base_pose(self, base: Pose) -> Pose:
        """Returns the pose of the arm's base, given that of the mobile base."""
        return base.carrying(Pose(*self.mount))

    def is_near(self, base: Pose, goal: Pose) -> bool:
        """Returns whether the base is within `docking_m` and `docking_rad` of a goal."""
        turn = abs(math.remainder(base.yaw - goal.yaw, math.tau))
        return math.dist(base[:2], goal[:2]) <= self.docking_m and turn <= self.docking_rad

    def workcell(self, common: Workcell, room_name: str, base_pose: Pose | None = None) -> Workcell:
        """Returns a room's workcell in the frame of the arm's base, where it really stands.

        No base stops exactly at its dock. `base_pose` is that of the arm's base, in the map frame.
        """
        room = self.room(room_name)
        measured_from = self.base_pose(room.dock_pose)
        error = (base_pose or measured_from).seeing(measured_from)

        def shifted(space: MeasuredCompartment) -> MeasuredCompartment:
            x, y, _, yaw = error.carrying(Pose(*space.at[:2], 0.0, space.at[2]))
            return space.model_copy(update={"at": (x, y, math.remainder(yaw, math.tau))})

        corners = [error.to_base(x, y) for x in room.table_x for y in room.table_y]
        xs, ys = (sorted(axis) for axis in zip(*corners, strict=True))
        table = {"table_x": tuple(xs[1:3]), "table_y": tuple(ys[1:3]), "table_z": room.table_z}
        spaces = tuple(map(shifted, room.compartments))
        return common.model_copy(update=table | {"compartments": spaces})
