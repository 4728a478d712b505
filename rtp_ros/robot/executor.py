"""Turns an action into checked motion, and reports what the hand felt."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rtp_ros.config.schema import Config
from rtp_ros.config.workcell import Workcell
from rtp_ros.domains.tabletop.skills.motion import DONE, failed
from rtp_ros.domains.tabletop.skills.registry import verb_of
from rtp_ros.domains.tabletop.state.actions import Action
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.protocols import Perceiver
from rtp_ros.domains.tabletop.state.records import Expectation, Limits
from rtp_ros.domains.tabletop.state.rules import rule_against
from rtp_ros.domains.tabletop.state.scene import HAND, Scene, View
from rtp_ros.loop.cancel import Cancel, Clock
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.loop.records import Report
from rtp_ros.robot.changes import what_changed
from rtp_ros.robot.drivers import Array, Drivers
from rtp_ros.robot.failed_grasps import FailedGrasps
from rtp_ros.robot.grasps import TILTS, Grasp
from rtp_ros.robot.hand import Hand
from rtp_ros.robot.lookout import Glancing, Intrusion, Lookout
from rtp_ros.robot.move import ArmMove
from rtp_ros.robot.paths import NoPath
from rtp_ros.robot.planning import MotionPlanner, Plan, Retreat
from rtp_ros.robot.reaching import ArmReach
from rtp_ros.robot.supervisor import Supervisor, Watch, unwatched
from rtp_ros.robot.unwrapping import unwrapped
from rtp_ros.support.errors import ErrorCode, TaskError

_MOST_REPLANS = 5
_INTRUSION = "something has come into the way"

Confirmation = Callable[[str, list[Array], Callable[[], str], Cancel], str]
"""Is shown a motion's name and path, and returns once the arm may move. It is handed a look at
the scene, which it must take last of all. Both return what has changed, or nothing."""


def unattended(name: str, path: list[Array], look: Callable[[], str], cancel: Cancel) -> str:
    """A `Confirmation` that asks nobody, and only looks at the scene again."""
    return look()


@dataclass(frozen=True)
class Oversight:
    """The operator's control over the arm: standing rules, and confirmation of each motion."""

    rules: Callable[[], Sequence[Condition]] = tuple
    confirm_motion: Confirmation = unattended

    def objection(
        self, action: Action, grasp: Grasp | None, scene: Scene, plan: Plan | None = None
    ) -> Report | None:
        """Returns a refusal if a rule forbids the held object to go where it would be set down."""
        if grasp and (place := plan.place if plan else verb_of(action).destination(action)):
            rule = rule_against(self.rules(), grasp.item, place, scene)
            why = f"an operator's rule says '{rule}'"
            return Report(Outcome.REFUSED, Cause.FORBIDDEN, why) if rule else None
        return None


class Executor:
    """The `Robot` that moves a real or simulated arm.

    An action ends at the look pose, unless it is stopped short.
    """

    def __init__(
        self,
        config: Config,
        drivers: Drivers,
        clock: Clock,
        perceiver: Perceiver,
        oversight: Oversight | None = None,
        hand_file: Path | None = None,
        glance: Glancing | None = None,
    ) -> None:
        """Builds the planner, the supervisor and the hand.

        Without `glance`, nothing watches the way while the arm moves.
        """
        self.planner, self.oversight = MotionPlanner(config), oversight or Oversight()
        self.workcell, self._glance = config.workcell, glance if config.safety.watch else None
        drivers = unwrapped(drivers, config.arm)
        self._drivers, self._perceiver, self._whereabouts = drivers, perceiver, Expectation()
        self._motion = Supervisor(config.arm, drivers, clock, self.planner.kinematics)
        widest_m = self.planner.fingers.widest_m
        self.hand = Hand(config.arm.gripper, widest_m, drivers, clock, hand_file)
        self._view = View(Scene((), config.workcell.spaces()))
        self._picture, self._instruction, self._failed = b"", "", FailedGrasps()

    def attend(self, instruction: str) -> None:
        """Has each look from now on tell perception these words of the goal under way."""
        self._instruction = instruction

    def observe(self, cancel: Cancel) -> Scene:
        """Brings the arm to rest at its look pose, and returns the scene from there."""
        self._motion.settle(cancel)
        self.hand.let_go_of_furniture()
        self.hand.check()
        if not self._is_home():
            self._recover(cancel)
        self._view = self.look(cancel)
        self._picture = self._view.picture
        return self._view.scene

    def limits(self) -> Limits:
        """Returns what the arm cannot reach or hold, as of the last look."""
        return self.planner.limits(self._view)

    def picture(self) -> bytes:
        """Returns the annotated JPEG of the last observation, or no bytes."""
        return self._picture

    def move_to(self, cell: Workcell, known: Expectation) -> None:
        """Switches to the workcell to which the base has driven, with what is remembered of it."""
        self.workcell, self._whereabouts = cell, known
        self._view = View(Scene(known.objects, (*cell.spaces(), *known.containers)))
        self.planner.set_workcell(cell)

    def check_tucked_in(self) -> None:
        """Raises `BLOCKED` unless the arm is at its look pose, as it must be for driving."""
        if not self._is_home():
            why = "the base drives only with the arm at its look pose; guide the arm there"
            raise TaskError(ErrorCode.BLOCKED, why)

    def ask_to_drive(self, name: str, cancel: Cancel) -> None:
        """Checks that the arm is tucked in, and waits for a drive to be confirmed."""
        self.check_tucked_in()
        self.oversight.confirm_motion(name, [self._drivers.state().positions], str, cancel)

    def look(self, cancel: Cancel) -> View:
        """Returns a view from wherever the arm is, without moving it."""
        state, grasp = self._drivers.state(), self.hand.grasp()
        objects = [item for item in self._view.scene.objects if item.place != HAND]
        if grasp:
            held = grasp.item_at(self.planner.kinematics.tool_pose(state.positions))
            objects = [held, *(item for item in objects if item.name != held.name)]
        boxes = self.planner.arm_boxes(state.positions, state.opening_m, grasp)
        found = tuple(self._view.scene.containers)
        known = replace(self._whereabouts, objects=tuple(objects), arm=boxes, containers=found)
        known = replace(known, drawers=tuple(self._view.scene.drawers))
        # Rules refer to things by name, so perception must look for the rules' names too.
        words = ". ".join([self._instruction, *(rule.subject for rule in self.oversight.rules())])
        known = replace(known, glimpse=not self._is_home(), instruction=words)
        return self._perceiver.look(known, cancel)

    def execute(self, action: Action, scene: Scene, cancel: Cancel) -> Report:
        """Plans an action, has it confirmed, and carries it out.

        It is refused if a rule forbids it or there is no path, and is not tried if the scene
        changes before the arm moves.
        """
        grasp, view = self.hand.grasp(), replace(self._view, scene=scene)
        if objection := self.oversight.objection(action, grasp, scene):
            return objection
        start = self._drivers.state().positions
        self.planner.paths.search.begin(cancel)
        try:
            plan = ArmReach(self.planner, view, grasp, start, cancel, self._failed).plan(action)
        except NoPath as problem:
            return Report(Outcome.REFUSED, problem.cause, str(problem))
        plan = self.planner.blended(plan, view)

        def look_again() -> str:
            self._view = self.look(cancel)
            if change := what_changed(view, self._view, self.workcell):
                return change
            obstacle = self.planner.recheck(plan, replace(self._view, scene=scene))
            return f"{obstacle} has come into the way" if obstacle else ""

        if change := self.oversight.confirm_motion(str(action), plan.path(), look_again, cancel):
            return Report(Outcome.UNKNOWN, Cause.SCENE_CHANGED, f"Not tried: {change}.")
        # A rule may have been added meanwhile. It is checked against the plan's own destination, so
        # that no verb can get round it.
        if objection := self.oversight.objection(action, grasp, scene, plan):
            return objection
        return self._carry_out(action, plan, cancel)

    def _carry_out(self, action: Action, plan: Plan, cancel: Cancel) -> Report:
        way_in = [*plan.transit, *itertools.chain(*plan.lines[: 1 if plan.is_stroke else None])]
        watch = functools.partial(self._lookout, way_in, self._view)
        move = ArmMove(plan, self.planner, self._motion, self.hand, self._drivers, cancel, watch)
        try:
            report = verb_of(action).perform(action, move)
            move.finish_travel()
        except Intrusion:  # the next look finds the way back
            return Report(Outcome.UNKNOWN, Cause.SCENE_CHANGED, f"Stopped: {_INTRUSION}.")
        try:
            self._leave(plan, report, cancel)
        except Intrusion:
            self._recover(cancel)
        if plan.place == HAND and report == DONE and not self.hand.grasp():
            report = failed(Cause.SLIPPED, f"the {plan.grasp.item.name} slipped out of the fingers")
        self._failed.note(action, plan.grasp, report)
        return report

    def _leave(self, plan: Plan, report: Report, cancel: Cancel) -> None:
        """Returns to the look pose: by the planned way if all went as planned, or by a new one."""
        before = self._view
        if plan.is_slide:
            self.hand.open(plan.opening_m)
            self._view = self.planner.slid_to(self._drivers.state().positions, plan, before)
        elif report == DONE:
            self._view = self.planner.outcome(plan, before)[0]
        at_end = self._motion.is_at(self._drivers.state().positions, plan.lines[-1][-1])
        planned = plan.retreat if report == DONE and at_end else None
        self._go(planned or self._way_home(self._view, cancel), cancel, before, self._view)

    def _recover(self, cancel: Cancel) -> None:
        """Brings the arm back to its look pose from wherever it was left, after a new look."""
        for _ in range(_MOST_REPLANS):
            view = self.look(cancel)
            way = self._way_home(view, cancel)

            def look_again(view: View = view, way: Retreat = way) -> str:
                now = self.look(cancel)
                hit = self.planner.recheck_retreat(
                    way, now, self.hand.grasp(), self._drivers.state().opening_m
                )
                blocked = f"{hit.obstacle} has come into the way" if hit else ""
                return what_changed(view, now, self.workcell) or blocked

            name = "go to the look pose"
            if not (change := self.oversight.confirm_motion(name, way.path(), look_again, cancel)):
                try:
                    return self._go(way, cancel, view)
                except Intrusion:
                    change = _INTRUSION
        raise TaskError(ErrorCode.BLOCKED, f"the scene does not keep still: {change}")

    def _way_home(self, view: View, cancel: Cancel) -> Retreat:
        self.planner.paths.search.begin(cancel)
        state = self._drivers.state()
        try:
            return self.planner.plan_retreat(
                state.positions, view, self.hand.grasp(), state.opening_m
            )
        except NoPath as problem:
            message = f"no safe way to the look pose ({problem}); clear it, or guide the arm free"
            raise TaskError(ErrorCode.BLOCKED, message) from problem

    def _go(self, way: Retreat, cancel: Cancel, *views: View) -> None:
        watch = self._lookout(way.path(), *views)
        self._motion.transit(way.transit, cancel, watch, way.lines)

    def _lookout(self, way: list[Array], *views: View) -> Watch:
        if self._glance is None:
            return unwatched
        opening_m, grasp = self._drivers.state().opening_m, self.hand.grasp()

        def boxes_at(positions: Array) -> tuple[float, ...]:
            return self.planner.arm_boxes(positions, opening_m, grasp)

        return Lookout(self._glance, boxes_at, way, views, self.workcell)

    def _is_home(self) -> bool:
        """Returns whether the arm is at a look pose.

        With an empty hand, a leaning one will do, since an object may have slipped from it.
        """
        positions, grasp = self._drivers.state().positions, self.hand.grasp()
        tilts = [grasp.tilt] if grasp else [0.0, *TILTS, *self.planner.arm.tilts]
        return any(self._motion.is_at(positions, self.planner.paths.home(tilt)) for tilt in tilts)
