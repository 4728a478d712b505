"""Sends motions to the arm and watches them: for a cancel, for contact, and for faults.

Only measured positions are believed. A controller may be slow, or claim success early, so long as
the arm keeps to the path and gets on.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from rtp_ros.config.arm import Arm
from rtp_ros.loop.cancel import Cancel, Clock
from rtp_ros.robot.blending import flows_into
from rtp_ros.robot.collision import sampled
from rtp_ros.robot.description import position_limits
from rtp_ros.robot.drivers import ArmState, Array, Drivers, Motion, Status, Trajectory
from rtp_ros.robot.guard import Feeler, Pieces
from rtp_ros.robot.kinematics import Kinematics
from rtp_ros.robot.pacing import Pacing
from rtp_ros.robot.unwrapping import unwrapped
from rtp_ros.support.errors import ErrorCode, TaskError

POLL_S = 0.01
_ASTRAY_RAD = 0.1
_PROGRESS_RAD = 0.002
_AT_REST_RAD_S, _AT_REST_S = 0.03, 0.05
_PATIENCE_S = 5.0
"""Fast DDS sends a lost goal or result again only after 3 s."""
_HOLD_S = 0.25
_MOST_REBOUNDS, _ONWARDS_M = 3, 0.001
"""A force that stops the arm this often at one spot is contact, even if it never lasts."""
_LASTING_SHARE = 0.5
"""Of the contact force. Contact lasts when the arm has stopped, and a jolt does not."""

Watch = Callable[[ArmState], None]
"""Is shown each reading while the arm moves, and may raise `Interrupted`."""


class Interrupted(Exception):
    """Ends a motion that has no fault. The arm is at rest when the caller gets this."""


class _Stopped(Interrupted):
    """The guard's own interruption."""


def unwatched(state: ArmState) -> None:
    """The `Watch` that never interrupts."""


class Supervisor:
    """Sends trajectories to the arm, and stops it on contact, a cancel or a fault."""

    def __init__(self, arm: Arm, drivers: Drivers, clock: Clock, kinematics: Kinematics) -> None:
        self._arm, self._clock, self._kinematics = arm, clock, kinematics
        self._drivers = unwrapped(drivers, arm)
        self._pacing, self._ranges = Pacing(arm, kinematics), position_limits(arm)
        self._goal: Motion

    def transit(
        self,
        way: Sequence[Array],
        cancel: Cancel,
        watch: Watch = unwatched,
        lines: Sequence[Array] = (),
    ) -> None:
        """Follows waypoints with no guard. Any `lines` of the tool come first."""
        path = [*(positions for line in lines for positions in line), *way]
        if not all(self.is_at(positions, path[0]) for positions in path):
            self._run(path[0], self._pacing.free(lines, way), cancel, watch)

    def probe(
        self,
        line: Array,
        cancel: Cancel,
        pushing: bool = False,
        watch: Watch = unwatched,
        transit: Sequence[Array] = (),
        on_entry: Callable[[], None] = lambda: None,
    ) -> float | None:
        """Follows a line until something pushes back. Returns how far short that was, or None.

        A `transit` comes first. `on_entry` is called where the line begins, and may interrupt.
        """
        end = self._point(line[-1])
        direction = (end - self._point(line[0])) / np.linalg.norm(end - self._point(line[0]))
        if not np.isfinite(self._kinematics.force(self._drivers.state())).all():
            raise fault("the joint states carry no efforts, so contact cannot be felt")
        feeler = Feeler(self._kinematics, direction, self._arm.contact_n)
        if not (transit and flows_into(transit, line)):
            self.transit(transit, cancel, watch)
            self.settle(cancel)
            on_entry()
            feeler.tare(self._drivers.state())
            transit = ()
        rest, nearest_m, stops, rebounds = line, np.inf, 0, 0
        while True:
            slowly = pushing or stops > 1  # a late piece jolts a slow arm less
            arrived, pieces = self._feel(transit, rest, slowly, feeler, cancel, watch, on_entry)
            if arrived:
                return None
            state = self._drivers.state()
            if not feeler.is_tared:  # the readings before the line were missed
                self.transit([state.positions, line[0]], cancel, watch)
                return self.probe(line, cancel, pushing, watch, on_entry=on_entry)
            short_m = float((end - self._point(state.positions)) @ direction)
            rebounds = 0 if short_m < nearest_m - _ONWARDS_M else rebounds + 1
            nearest_m, stops = min(nearest_m, short_m), stops + 1
            in_doubt = pieces.has_run_out or (feeler.was_held_up and rebounds < _MOST_REBOUNDS)
            if not in_doubt or feeler.presses(state, _LASTING_SHARE):
                return short_m
            pieces.locate(state.positions)
            transit, rest = (), pieces.rest()

    def _feel(
        self,
        transit: Sequence[Array],
        line: Array,
        pushing: bool,
        feeler: Feeler,
        cancel: Cancel,
        watch: Watch,
        on_entry: Callable[[], None],
    ) -> tuple[bool, Pieces]:
        """Returns whether the arm came to the line's end. If it did not, it has been stopped."""
        start, brakes = (transit or line)[0], self._pacing.max_acceleration
        trajectory, entry_s = self._pacing.guarded(transit, line, pushing)
        pieces = Pieces(start, trajectory, entry_s, self._arm.guarded_piece_s, brakes)
        entered = not transit

        def feel(state: ArmState) -> None:
            nonlocal entered
            pieces.locate(state.positions)
            to_line_s = entry_s - pieces.reached_s
            if feeler.must_stop(state, self._clock.now(), to_line_s) or pieces.has_run_out:
                raise _Stopped
            if to_line_s <= 0 and not entered:
                entered = True
                on_entry()
            if piece := pieces.renewal(state.time_s, self._clock.now()):
                self._send(start, piece)
            watch(state)

        try:
            self._run(start, trajectory, cancel, feel, pieces)
        except _Stopped:
            return False, pieces
        return True, pieces

    def is_at(self, positions: Array, goal: Array) -> bool:
        """Returns whether joints that stand so have arrived at a goal."""
        return bool(np.abs(positions - goal).max() < self._arm.arrived_rad)

    def settle(self, cancel: Cancel) -> None:
        """Waits for the arm to stand still. Not every driver reports velocities."""
        earlier, deadline = self._drivers.state(), self._clock.now() + _PATIENCE_S
        while True:
            cancel.check()
            self._yield_to_others()
            self._clock.sleep(POLL_S)
            now = self._drivers.state()
            if (elapsed := now.time_s - earlier.time_s) >= _AT_REST_S:
                if np.abs(now.positions - earlier.positions).max() < _AT_REST_RAD_S * elapsed:
                    return
                earlier = now
            if self._clock.now() > deadline:
                raise TaskError(ErrorCode.YIELDED, "something else keeps moving the arm")

    def _run(
        self,
        start: Array,
        trajectory: Trajectory,
        cancel: Cancel,
        watch: Watch,
        pieces: Pieces | None = None,
    ) -> None:
        """Returns when the arm has arrived. Whatever is raised before that stops it."""
        self._yield_to_others()
        if np.abs(self._drivers.state().positions - start).max() > 2 * self._arm.arrived_rad:
            raise TaskError(ErrorCode.YIELDED, "something else has moved the arm")
        if pieces:
            self._admit(start, trajectory)
        cancel.check()
        self._send(start, pieces.first(self._clock.now()) if pieces else trajectory)
        try:
            self._await(np.vstack([start, trajectory.positions]), cancel, watch, pieces)
        except Interrupted:
            self._halt()
            deadline = self._clock.now() + _PATIENCE_S
            while self._goal.status == Status.RUNNING:
                if self._clock.now() > deadline:
                    raise fault("the arm's controller does not answer a cancel") from None
                self._clock.sleep(POLL_S)
            self.settle(cancel)
            raise
        except BaseException:
            self._halt()
            raise

    def _send(self, start: Array, trajectory: Trajectory) -> None:
        self._admit(start, trajectory)
        self._goal = self._drivers.follow(trajectory)

    def _admit(self, start: Array, trajectory: Trajectory) -> None:
        """Raises if a trajectory would break the joints' limits, whatever made it."""
        # An arm that was left outside its limits may come back in.
        low, high = np.minimum(self._ranges[0], start), np.maximum(self._ranges[1], start)
        within = (low - 1e-3 <= trajectory.positions) & (trajectory.positions <= high + 1e-3)
        within &= np.abs(trajectory.velocities) <= 1.05 * self._pacing.max_velocity
        if not within.all():
            joint = self._arm.joints[int(np.argmin(within.all(axis=0)))]
            why = f"a motion was withheld, because it would break the limits of {joint}"
            raise TaskError(ErrorCode.INTERNAL_ERROR, why)

    def _await(self, path: Array, cancel: Cancel, watch: Watch, pieces: Pieces | None) -> None:
        corridor = np.array(list(sampled(list(path))))
        last_seen, last_moved_s = path[0], self._clock.now()
        while True:
            cancel.check()
            state, status = self._drivers.state(), self._goal.status
            positions, is_whole = state.positions, pieces is None or pieces.is_last
            self._yield_to_others()
            if status == Status.REJECTED:
                raise fault("the arm's controller rejected the trajectory; is it active?")
            if status in (Status.ABORTED, Status.CANCELLED):
                self._clock.sleep(0.2)  # news of another client's goal may come second
                self._yield_to_others()
                if status == Status.CANCELLED:
                    raise TaskError(ErrorCode.YIELDED, "another client cancelled the arm's motion")
                raise fault("the arm's controller aborted the trajectory; has a reflex stopped it?")
            if np.abs(corridor - positions).max(axis=1).min() > _ASTRAY_RAD:
                raise fault("the arm has left its checked path")
            watch(state)
            if status == Status.SUCCEEDED and is_whole and self.is_at(positions, path[-1]):
                return
            if np.abs(positions - last_seen).max() > _PROGRESS_RAD:
                last_seen, last_moved_s = positions, self._clock.now()
            elif self._clock.now() > last_moved_s + _PATIENCE_S:
                silent = status == Status.RUNNING
                what = "its controller does not answer" if silent else "it has not arrived"
                raise fault(f"the arm has stood for {_PATIENCE_S:.0f} s, and {what}")
            self._clock.sleep(POLL_S)

    def _halt(self) -> None:
        """Stops the arm.

        A goal that has claimed success cannot be cancelled; only a new one stops the arm.
        """
        self._goal.cancel()
        if self._goal.status == Status.SUCCEEDED and not self._drivers.has_other_client():
            here = self._drivers.state().positions
            self._drivers.follow(Trajectory(np.array([_HOLD_S]), here[None], 0 * here[None]))
            self._clock.sleep(_HOLD_S)

    def _yield_to_others(self) -> None:
        if self._drivers.has_other_client():
            raise TaskError(ErrorCode.YIELDED, "another client has the arm's controller")

    def _point(self, positions: Array) -> Array:
        return np.array(self._kinematics.tool_pose(positions)[:3])


def fault(message: str) -> TaskError:
    """Returns a `HARDWARE_FAULT` error with this message."""
    return TaskError(ErrorCode.HARDWARE_FAULT, message)
