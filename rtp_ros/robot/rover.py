"""An arm on a mobile base. At a room's dock it is an arm in a workcell like any other."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable
from dataclasses import replace

from rtp_ros.config.home import MeasuredRoom
from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.state.actions import Action, Go, Place
from rtp_ros.domains.tabletop.state.records import Limits
from rtp_ros.domains.tabletop.state.scene import Pose, Scene
from rtp_ros.loop.cancel import Cancel, Clock
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.loop.records import Report
from rtp_ros.robot.drivers import Array, Navigation
from rtp_ros.robot.driving import Driver, apart
from rtp_ros.robot.dry_run import DryRun
from rtp_ros.robot.executor import Executor
from rtp_ros.robot.memory import Memory, containers_in_reach, in_reach, local_name
from rtp_ros.support.errors import ErrorCode, TaskError

_DOCKING_TRIES = 2
_SAME_BASE_POSE = 0.0005


class Rover:
    """The `Robot` of an arm on a mobile base.

    An action ends at a dock, unless a cancel or a fault stops it short.
    """

    def __init__(self, config: Config, arm: Executor, base: Navigation, clock: Clock) -> None:
        assert config.home
        self.home, self.arm, self._common = config.home, arm, config.workcell
        self.memory = Memory(self.home, config.workcell)
        self.driver = Driver(base, clock, arm.check_tucked_in)
        self._base_pose, self._room = Pose(), ""
        self._out_of_reach: dict[str, tuple[str, ...]] = {}
        self._by_a_part: dict[str, tuple[str, ...]] = {}

    def observe(self, cancel: Cancel) -> Scene:
        """Docks if need be, looks, and returns the whole home's scene in the map frame."""
        if not self.take_base_pose(cancel):
            room = self._room_around(self.driver.settle(cancel))
            self.arm.ask_to_drive(f"go to the {room.table}", cancel)
            if not (self._dock(room, cancel) and self.take_base_pose(cancel)):
                raise TaskError(ErrorCode.BLOCKED, f"the base cannot get to the {room.table}")
        return self.memory.update(self._room, self._base_pose, self.arm.observe(cancel))

    def limits(self) -> Limits:
        """Returns what the arm cannot reach or hold, over all the rooms that it has seen."""
        limits = self.arm.limits()
        self._out_of_reach[self._room] = limits.out_of_reach
        objects = self.memory.scene.objects
        beyond = (o.name for o in objects if o.name in self._out_of_reach.get(o.room, ()))
        self._by_a_part[self._room] = limits.held_by_a_part
        by_a_part = tuple(name for names in self._by_a_part.values() for name in names)
        return replace(limits, out_of_reach=tuple(beyond), held_by_a_part=by_a_part)

    def execute(self, action: Action, scene: Scene, cancel: Cancel) -> Report:
        """Drives the base for a trip, and hands any other action to the arm."""
        if isinstance(action, Go):
            return self._go(action, cancel)
        return self.handle(self.arm, action, scene, cancel)

    def handle(
        self, arm: Executor | DryRun, action: Action, scene: Scene, cancel: Cancel
    ) -> Report:
        """Has an arm carry out an action, with the scene converted to its own frame."""
        if objection := arm.oversight.objection(action, self.arm.hand.grasp(), scene):
            return objection  # rules name the room's table, and the arm knows it only as `table`
        if isinstance(action, Place) and scene.room_of(action.place) == self._room:
            action = replace(action, place=local_name(scene, action.place))
        found = containers_in_reach(scene, self._room, self._base_pose)
        objects = in_reach(scene, self._room, self._base_pose)
        local = Scene(objects, (*self.arm.workcell.spaces(), *found))
        return arm.execute(action, local, cancel)

    def take_base_pose(self, cancel: Cancel) -> bool:
        """Returns whether the base is at a dock and, if so, tells the arm where it stands."""
        base = self.driver.settle(cancel)
        room, base_pose = self._room_around(base), self.home.base_pose(base)
        if not self.home.is_near(base, room.dock_pose):
            return False
        if room.name != self._room or apart(base_pose, self._base_pose) > _SAME_BASE_POSE:
            self._room, self._base_pose = room.name, base_pose
            workcell = self.home.workcell(self._common, room.name, base_pose)
            self.arm.move_to(workcell, self.memory.expectation(room.name, base_pose))
        return True

    def observe_in_dry_run(self, arm: DryRun, memory: Memory, cancel: Cancel) -> Scene:
        """Returns the home's scene with a dry run's imagined look, which only `memory` keeps."""
        return memory.update(self._room, self._base_pose, arm.observe(cancel))

    def _go(self, trip: Go, cancel: Cancel) -> Report:
        """Drives to the next room through the chosen doorway, or back if that is blocked."""
        door = self.home.door(trip.origin, trip.room)
        if door is None or trip.origin != self._room:
            why = f"no door leads from the {self._room} to the {trip.room}"
            return Report(Outcome.REFUSED, Cause.OBSTRUCTED, why)
        room, (x, y) = self.home.room(trip.room), door.at
        doorway = Pose(x, y, 0.0, math.atan2(room.dock[1] - y, room.dock[0] - x))
        self.arm.ask_to_drive(str(trip), cancel)
        if self.driver.drive(doorway, cancel) and self._dock(room, cancel):
            return Report(Outcome.SUCCEEDED)
        self._dock(self.home.room(trip.origin), cancel)
        why = f"the way from the {trip.origin} to the {trip.room} is blocked"
        return Report(Outcome.FAILED, Cause.OBSTRUCTED, why)

    def _dock(self, room: MeasuredRoom, cancel: Cancel) -> bool:
        for _ in range(_DOCKING_TRIES):
            if not self.driver.drive(room.dock_pose, cancel):
                return False
            if self.home.is_near(base := self.driver.settle(cancel), room.dock_pose):
                return True
        raise TaskError(
            ErrorCode.HARDWARE_FAULT,
            f"navigation stops {math.dist(base[:2], room.dock[:2]):.2f} m from the dock in the "
            f"{room.name}, or turned; tighten its goal tolerances, or raise home.docking_m",
        )

    def _room_around(self, base: Pose) -> MeasuredRoom:
        """Returns the room that the base is in or, off the plan, the one with the nearest dock."""
        nearest = min(self.home.rooms, key=lambda room: math.dist(room.dock[:2], base[:2]))
        return self.home.room_at(base) or nearest


class RoverDryRun:
    """A dry run in a home. It ends at the first drive, since the rest depends on what is found."""

    def __init__(
        self, real: Rover, show: Callable[[str, list[Array]], None], cancel: Cancel
    ) -> None:
        if not real.take_base_pose(cancel):
            raise TaskError(ErrorCode.DRY_RUN, "the base would first drive to this room's dock")
        self._real, self._arm = real, DryRun(real.arm, show, cancel)
        self._memory = copy.copy(real.memory)

    def observe(self, cancel: Cancel) -> Scene:
        """Returns the home's scene, with this room as it is imagined."""
        return self._real.observe_in_dry_run(self._arm, self._memory, cancel)

    def limits(self) -> Limits:
        """Returns what the arm could not reach or hold in this room."""
        return self._arm.limits()

    def execute(self, action: Action, scene: Scene, cancel: Cancel) -> Report:
        """Plans and shows an arm's action. A trip ends the goal with `DRY_RUN`."""
        if isinstance(action, Go):
            why = f"the robot would {action}, and plan on from what it finds; nothing was moved"
            raise TaskError(ErrorCode.DRY_RUN, why)
        return self._real.handle(self._arm, action, scene, cancel)
