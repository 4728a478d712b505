"""Carries out the parts of one confirmed plan, in the order that its verb asks for."""

from __future__ import annotations

from collections.abc import Callable

from rtp_ros.domains.tabletop.skills.motion import DONE, failed, millimetres
from rtp_ros.domains.tabletop.state.actions import Grip
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.outcomes import Cause
from rtp_ros.loop.records import Report
from rtp_ros.robot.drivers import Array, Drivers
from rtp_ros.robot.hand import Hand
from rtp_ros.robot.planning import MotionPlanner, Plan
from rtp_ros.robot.supervisor import Interrupted, Supervisor, Watch

_TOUCHDOWN_M = 0.007
"""Contact this close to the planned end of a descent is the object meeting its floor."""


class ArmMove:
    """Implements the verbs' `Move`. Travel is deferred, so that it can flow into an approach."""

    def __init__(
        self,
        plan: Plan,
        planner: MotionPlanner,
        motion: Supervisor,
        hand: Hand,
        drivers: Drivers,
        cancel: Cancel,
        watch: Callable[[], Watch],
    ) -> None:
        """Prepares to carry out a plan.

        `watch` makes the look-out for the way in, as the arm sets off.
        """
        self._plan, self._planner, self._motion = plan, planner, motion
        self._hand, self._drivers, self._cancel = hand, drivers, cancel
        self._watch, self._stopped_short = watch, False
        self._pending: list[Array] = []

    @property
    def is_holding(self) -> bool:
        """Whether there is something between the fingers."""
        self.finish_travel()
        return self._hand.grasp() is not None

    def prepare_hand(self) -> None:
        """Checks that the hand holds nothing unknown, and sets the fingers."""
        self.finish_travel()
        self._cancel.check()
        self._hand.check()
        self._hand.open(self._plan.opening_m)

    def travel(self) -> None:
        """Queues the transit, which is made with the next call."""
        self._pending = self._plan.transit

    def finish_travel(self) -> None:
        """Makes a transit that no approach has followed."""
        transit, self._pending = self._pending, []
        if transit:
            self._motion.transit(transit, self._cancel, self._watch())

    def approach(self) -> float | None:
        """Follows the guarded lines. Returns how far from their end contact came, if it did."""
        return self._approach(lambda: None)

    def _approach(self, on_entry: Callable[[], None]) -> float | None:
        motion, lines, watch = self._motion, self._plan.way_in, self._watch()
        transit, self._pending = self._pending, []
        for at, line in enumerate(lines):
            if at == 0:
                short_m = motion.probe(line, self._cancel, False, watch, transit, on_entry)
            elif self._plan.is_stroke:  # what the hand moves would be taken for an intruder
                short_m = motion.probe(line, self._cancel, pushing=True)
            else:
                short_m = motion.probe(line, self._cancel, watch=watch)
            if short_m is not None:
                self._stopped_short = True
                return short_m + sum(map(self._planner.paths.length, lines[at + 1 :]))
        return None

    def _check_load(self) -> None:
        if not self.is_holding:
            raise Interrupted

    def grip(self, grip: Grip) -> bool:
        """Closes the fingers, and returns whether they found the object."""
        self.finish_travel()
        tool = self._planner.kinematics.tool_pose(self._drivers.state().positions)
        grasp = self._plan.grasp.taken_at(tool) if self._stopped_short else self._plan.grasp
        self._cancel.check()
        return self._hand.take(grasp, self._planner.arm.gripper.force(grip)) is not None

    def slide(self) -> float | None:
        """Follows the last line with a handle. Returns how far short it stuck, if it did."""
        return self._motion.probe(self._plan.lines[-1], self._cancel, pushing=True)

    def set_down(self) -> Report:
        """Travels, lowers the held object, and lets go unless it met something on the way."""
        plan, name = self._plan, self._plan.grasp.item.name
        self.travel()
        try:
            short_m = self._approach(self._check_load)
        except Interrupted:
            if self.is_holding:
                raise
            return failed(Cause.DROPPED, f"the {name} fell out of the hand on the way")
        touchdown_m = max(_TOUCHDOWN_M, _TOUCHDOWN_M / 2 + self._planner.workcell.tolerance)
        if short_m is not None and short_m + plan.drop_m > touchdown_m + plan.floor_rise_m:
            height = millimetres(short_m + plan.drop_m)
            way = "short of its place" if len(plan.lines) > 1 else "above the floor"
            return failed(Cause.CONTACT, f"the {name} met something {height} {way}")
        self._cancel.check()
        self._hand.open(plan.opening_m)
        return DONE
