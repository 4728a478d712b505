"""Works the gripper, and knows what it holds, even after a restart."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from rtp_ros.config.arm import Gripper
from rtp_ros.loop.cancel import Clock
from rtp_ros.robot.drivers import Drivers, Status
from rtp_ros.robot.grasps import Grasp
from rtp_ros.robot.supervisor import POLL_S, fault
from rtp_ros.support.errors import UsageError
from rtp_ros.support.files import write_whole

NAME = "hand.json"

_EMPTY_M, _EMPTY_OF_THIN_M = 0.004, 0.001
_SAME_M = 0.002
_SHORT_OF_STOP_M = 0.0004
"""A Franka Hand refuses a goal that is beyond its calibrated travel by any amount."""
_STILL_S, _PATIENCE_S = 0.12, 6.0
_DOUBT_S = 0.75
"""How long fingers short of their goal must stand still, if the answer came before they did."""


@dataclass(frozen=True)
class _Record:
    format: Literal[1]
    grasp: Grasp | None
    opened_to_m: float


_RECORD = TypeAdapter(_Record)


def _least_m(grasp: Grasp) -> float:
    return _EMPTY_OF_THIN_M if grasp.is_thin else _EMPTY_M


def _most_m(grasp: Grasp) -> float:
    """Returns the widest opening at which a grasp still holds.

    A leaning wall parts the fingers again as its vessel is set down.
    """
    return grasp.opening_m + grasp.slant_m + _SAME_M


class Hand:
    """The gripper, and the record of what it holds.

    No move of the fingers is cancelled half-way, so it is always known what they hold.
    """

    def __init__(
        self, gripper: Gripper, widest_m: float, drivers: Drivers, clock: Clock, file: Path | None
    ) -> None:
        self._gripper, self._drivers, self._clock, self._file = gripper, drivers, clock, file
        self._widest_m = widest_m - _SHORT_OF_STOP_M
        self._left_at_m = self._widest_m
        self._grasp: Grasp | None = None
        # If the record is missing, `check` still keeps the hand from dropping what it holds.
        with contextlib.suppress(OSError, ValidationError):
            if file:
                record = _RECORD.validate_json(file.read_bytes())
                self._grasp, self._left_at_m = record.grasp, record.opened_to_m

    def grasp(self) -> Grasp | None:
        """Returns the grasp on what is carried now, or None. A drawer's handle does not count."""
        grasp = self._between_fingers()
        return None if grasp and grasp.is_fixed else grasp

    def let_go_of_furniture(self) -> None:
        """Opens the fingers as they were before, if a move was cut short at a handle."""
        if self._grasp and self._grasp.is_fixed:
            self.open(self._left_at_m)

    def _between_fingers(self) -> Grasp | None:
        if self._grasp and not _least_m(self._grasp) < self._opening() < _most_m(self._grasp):
            self._remember(None)
        return self._grasp

    def check(self) -> None:
        """Raises if the fingers stand part open, and it is not known why."""
        found = self._opening()
        expected = self.grasp() or abs(found - self._left_at_m) < 2 * _SAME_M
        if _EMPTY_M < found < self._widest_m - _SAME_M and not expected:
            doubt = f"the hand may hold something unknown, {1000 * found:.0f} mm wide"
            raise fault(f"{doubt}; take it out, and open the fingers fully")

    def take(self, grasp: Grasp, force_n: float) -> Grasp | None:
        """Closes the fingers, and returns the measured grasp, or None if they found nothing.

        It raises a `HARDWARE_FAULT` if they do not move.
        """
        before = self._opening()
        self._remember(replace(grasp, opening_m=before - 2 * _SAME_M))
        succeeded = self._close(grasp, force_n)
        if before - self._opening() < _SAME_M / 4:
            answer = "reported success" if succeeded else "aborted its goal"
            raise fault(f"the gripper {answer} without moving; has it been activated?")
        self._remember(replace(grasp, opening_m=self._opening()))
        return self._between_fingers()

    def open(self, opening_m: float) -> None:
        """Opens the fingers to this width, or raises a `HARDWARE_FAULT`.

        It tries twice, since a Franka Hand takes any narrower goal for a grasp, and closes fully.
        """
        self._left_at_m = opening_m = min(opening_m, self._widest_m)
        self._remember(self._grasp)
        for _ in range(2):
            self._move(opening_m, self._gripper.normal_n)
            if self._opening() > opening_m - _SAME_M:
                self._left_at_m = self._opening()
                self._remember(None)
                return
        raise fault(f"the gripper does not open beyond {1000 * self._opening():.0f} mm")

    def _close(self, grasp: Grasp, force_n: float) -> bool:
        """Closes the fingers with this force, and returns whether the controller reported success.

        Stock controllers abort when the fingers stall on an object, and go on squeezing. A hand
        with a grasp window lets go unless it is told the width, which the first try finds.
        """
        if not self._gripper.grasp_window_m:
            return self._move(0.0, force_n)
        expected_m = grasp.opening_m - grasp.slant_m
        for _ in range(3):
            if self._move(max(0.0, min(expected_m, self._opening() - _SAME_M)), force_n):
                return True
            if (expected_m := self._opening()) < _least_m(grasp):
                return False
        raise fault("the gripper aborts every grasp; has it been homed?")

    def _move(self, opening_m: float, force_n: float) -> bool:
        """Sends a goal, waits until the fingers are still, and returns whether it succeeded.

        Their readings may come after the answer, so stillness before it counts only once they have
        been seen to move. A controller may take fingers that have yet to start for stalled ones and
        answer early; the wait is then longer.
        """
        motion, deadline = self._drivers.grip(opening_m, force_n), self._clock.now() + _PATIENCE_S
        first = last = self._opening()
        since, answered_early = self._clock.now(), True

        def have_settled() -> bool:
            doubted = answered_early and abs(last - opening_m) > 2 * _SAME_M
            return self._clock.now() >= since + (_DOUBT_S if doubted else _STILL_S)

        while motion.status == Status.RUNNING or not have_settled():
            if self._clock.now() > deadline:
                raise fault(f"waited {_PATIENCE_S:.0f} s in vain for the gripper to finish")
            self._clock.sleep(POLL_S)
            if abs(self._opening() - last) > _SAME_M / 2:
                last, since = self._opening(), self._clock.now()
                answered_early = motion.status != Status.RUNNING
            elif motion.status == Status.RUNNING and last == first:
                since = self._clock.now()
        if motion.status not in (Status.SUCCEEDED, Status.ABORTED):
            raise fault(f"the gripper's controller {motion.status.name.lower()} the goal")
        return motion.status == Status.SUCCEEDED

    def _opening(self) -> float:
        return self._drivers.state().opening_m

    def _remember(self, grasp: Grasp | None) -> None:
        self._grasp = grasp
        if self._file:
            with contextlib.suppress(UsageError):  # a full disk is no reason to stop in mid-move
                write_whole(self._file, _RECORD.dump_json(_Record(1, grasp, self._left_at_m)))
