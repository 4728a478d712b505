"""The skills: turns an action into checked motion, and reports what the hand felt."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rtp_ros.config.schema import Config
from rtp_ros.config.workcell import Workcell
from rtp_ros.domains.tabletop.state.actions import Action, Go, Pick, Place, Use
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
from rtp_ros.robot.grasps import TILTS, Grasp
from rtp_ros.robot.hand import Hand
from rtp_ros.robot.paths import NoPath
from rtp_ros.robot.planning import MotionPlanner, Plan, Retreat
from rtp_ros.robot.supervisor import Supervisor, is_at
from rtp_ros.support.errors import ErrorCode, TaskError

_TOUCHDOWN_M = 0.007
"""Contact this close to the planned end of a descent is the object meeting its floor."""
_PALM_M = 0.013
"""Contact this close to a grasp is the palm meeting an object that is taller than it looked."""
_MOST_REPLANS = 5

_DONE = Report(Outcome.SUCCEEDED)
NO_BASE = Report(Outcome.REFUSED, Cause.FORBIDDEN, "this arm has no mobile base")

Consent = Callable[[str, list[Array], Callable[[], str], Cancel], str]
"""Is shown a motion's name and path, and returns once the arm may move. It is handed a look at
the scene, which it must take last of all. Both return what has changed, or nothing."""


def unattended(name: str, path: list[Array], look: Callable[[], str], cancel: Cancel) -> str:
    return look()


@dataclass(frozen=True)
class Oversight:
    """The operator's part."""

    rules: Callable[[], Sequence[Condition]] = tuple
    confirm_motion: Consent = unattended

    def objection(self, action: Action, grasp: Grasp | None) -> Report | None:
        if isinstance(action, Place) and grasp:
            rule = rule_against(self.rules(), grasp.item, action.place)
            why = f"an operator's rule says '{rule}'"
            return Report(Outcome.REFUSED, Cause.FORBIDDEN, why) if rule else None
        return None


class Executor:
    """A `Robot`. An action ends at the look pose, unless a cancel or a fault stops it short."""

    def __init__(
        self,
        config: Config,
        drivers: Drivers,
        clock: Clock,
        perceiver: Perceiver,
        oversight: Oversight | None = None,
        hand_file: Path | None = None,
    ) -> None:
        self.planner, self.oversight = MotionPlanner(config), oversight or Oversight()
        self.workcell, self._gripper = config.workcell, config.arm.gripper
        self._drivers, self._perceiver, self._whereabouts = drivers, perceiver, Expectation()
        self._motion = Supervisor(config.arm, drivers, clock, self.planner.kinematics)
        widest_m = self.planner.fingers.widest_m
        self.hand = Hand(config.arm.gripper, widest_m, drivers, clock, hand_file)
        self._view = View(Scene((), config.workcell.spaces()))
        self._picture = b""

    def observe(self, cancel: Cancel) -> Scene:
        self._motion.settle(cancel)
        self.hand.check()
        if not self._is_home():
            self._recover(cancel)
        self._view = self.look(cancel)
        self._picture = self._view.picture
        return self._view.scene

    def limits(self) -> Limits:
        return self.planner.limits(self._view.scene)

    def picture(self) -> bytes:
        return self._picture

    def move_to(self, cell: Workcell, known: Expectation) -> None:
        """The base has brought the arm to another workcell, of which this much is remembered."""
        self.workcell, self._whereabouts = cell, known
        self._view = View(Scene(known.objects, cell.spaces()))
        self.planner.set_workcell(cell)

    def check_tucked_in(self) -> None:
        if not self._is_home():
            why = "the base drives only with the arm at its look pose; guide the arm there"
            raise TaskError(ErrorCode.BLOCKED, why)

    def ask_to_drive(self, name: str, cancel: Cancel) -> None:
        self.check_tucked_in()
        self.oversight.confirm_motion(name, [self._drivers.state().positions], str, cancel)

    def look(self, cancel: Cancel) -> View:
        """From wherever the arm is. This never moves it."""
        state, grasp = self._drivers.state(), self.hand.grasp()
        objects = [item for item in self._view.scene.objects if item.place != HAND]
        if grasp:
            held = grasp.item_at(self.planner.kinematics.tool_pose(state.positions))
            objects = [held, *(item for item in objects if item.name != held.name)]
        boxes = self.planner.arm_boxes(state.positions, state.opening_m, grasp)
        known = replace(self._whereabouts, objects=tuple(objects), arm=boxes)
        return self._perceiver.look(replace(known, glimpse=not self._is_home()), cancel)

    def execute(self, action: Action, scene: Scene, cancel: Cancel) -> Report:
        grasp, view = self.hand.grasp(), replace(self._view, scene=scene)
        if isinstance(action, Go):
            return NO_BASE
        if objection := self.oversight.objection(action, grasp):
            return objection
        try:
            plan = self.planner.plan(action, view, grasp, self._drivers.state().positions, cancel)
        except NoPath as problem:
            return Report(Outcome.REFUSED, problem.cause, str(problem))

        def look_again() -> str:
            self._view = self.look(cancel)
            if change := what_changed(view, self._view, self.workcell):
                return change
            hit = self.planner.recheck(plan, replace(self._view, scene=scene))
            return f"{hit.obstacle} has come into the way" if hit else ""

        if change := self.oversight.confirm_motion(str(action), plan.path(), look_again, cancel):
            return Report(Outcome.UNKNOWN, Cause.SCENE_CHANGED, f"Not tried: {change}.")
        if objection := self.oversight.objection(action, grasp):  # a rule may have come meanwhile
            return objection
        if isinstance(action, Pick):
            report = self._pick(action, plan, cancel)
        else:
            report = (self._stroke if isinstance(action, Use) else self._place)(plan, cancel)
        self._leave(plan, report, cancel)
        if isinstance(action, Pick) and report == _DONE and not self.hand.grasp():
            return _failed(Cause.SLIPPED, f"the {action.subject} slipped out of the fingers")
        return report

    def _pick(self, action: Pick, plan: Plan, cancel: Cancel) -> Report:
        cancel.check()
        self.hand.check()
        self.hand.open(plan.opening_m)
        self._motion.transit(plan.transit, cancel)
        short_m = self._probe(plan, cancel) or 0.0
        if short_m > _PALM_M:
            return _failed(Cause.CONTACT, f"the hand met something {_mm(short_m)} above the grasp")
        tool = self.planner.kinematics.tool_pose(self._drivers.state().positions)
        grasp = plan.grasp.taken_at(tool) if short_m else plan.grasp
        cancel.check()
        if not self.hand.take(grasp, self._gripper.force(action.grip)):
            return _failed(Cause.MISSED, f"the fingers closed without finding the {action.subject}")
        return _DONE

    def _place(self, plan: Plan, cancel: Cancel) -> Report:
        name = plan.grasp.item.name
        self._motion.transit(plan.transit, cancel)
        if not self.hand.grasp():
            return _failed(Cause.DROPPED, f"the {name} fell out of the hand on the way")
        short_m = self._probe(plan, cancel)
        if short_m is not None and short_m + plan.drop_m > self._touchdown_m():
            height = _mm(short_m + plan.drop_m)
            way = "short of its place" if len(plan.lines) > 1 else "above the floor"
            return _failed(Cause.CONTACT, f"the {name} met something {height} {way}")
        cancel.check()
        self.hand.open(plan.opening_m)
        return _DONE

    def _stroke(self, plan: Plan, cancel: Cancel) -> Report:
        self.hand.check()
        self.hand.open(plan.opening_m)
        self._motion.transit(plan.transit, cancel)
        if (short_m := self._probe(plan, cancel)) is not None:
            return _failed(
                Cause.CONTACT, f"the hand met resistance {_mm(short_m)} short of its end"
            )
        return _DONE

    def _touchdown_m(self) -> float:
        return max(_TOUCHDOWN_M, _TOUCHDOWN_M / 2 + self.workcell.tolerance)

    def _probe(self, plan: Plan, cancel: Cancel) -> float | None:
        """How far from the end of the last line contact came, if it did."""
        for at, line in enumerate(plan.lines):
            if (short_m := self._motion.probe(line, cancel, plan.is_stroke and at > 0)) is not None:
                return short_m + sum(map(self.planner.paths.length, plan.lines[at + 1 :]))
        return None

    def _leave(self, plan: Plan, report: Report, cancel: Cancel) -> None:
        """By the planned way if all went as planned; otherwise by a new one."""
        if report == _DONE:
            self._view = self.planner.outcome(plan, self._view)[0]
        at_end = is_at(self._drivers.state().positions, plan.lines[-1][-1])
        planned = plan.retreat if report == _DONE and at_end else None
        self._go(planned or self._way_home(self._view), cancel)

    def _recover(self, cancel: Cancel) -> None:
        """The arm was left somewhere, and the scene may have changed since."""
        for _ in range(_MOST_REPLANS):
            view = self.look(cancel)
            way = self._way_home(view)

            def look_again(view: View = view, way: Retreat = way) -> str:
                now = self.look(cancel)
                hit = self.planner.recheck_retreat(
                    way, now, self.hand.grasp(), self._drivers.state().opening_m
                )
                blocked = f"{hit.obstacle} has come into the way" if hit else ""
                return what_changed(view, now, self.workcell) or blocked

            if not (
                change := self.oversight.confirm_motion(
                    "go to the look pose", way.path(), look_again, cancel
                )
            ):
                self._go(way, cancel)
                return
        raise TaskError(ErrorCode.BLOCKED, f"the scene does not keep still: {change}")

    def _way_home(self, view: View) -> Retreat:
        state = self._drivers.state()
        try:
            return self.planner.plan_retreat(
                state.positions, view, self.hand.grasp(), state.opening_m
            )
        except NoPath as problem:
            message = f"no safe way to the look pose ({problem}); clear it, or guide the arm free"
            raise TaskError(ErrorCode.BLOCKED, message) from problem

    def _go(self, way: Retreat, cancel: Cancel) -> None:
        for line in way.lines:
            self._motion.slide(line, cancel)
        self._motion.transit(way.transit, cancel)

    def _is_home(self) -> bool:
        """With an empty hand, a leaning one will do: an object may have slipped from it."""
        positions, grasp = self._drivers.state().positions, self.hand.grasp()
        tilts = [grasp.tilt] if grasp else [0.0, *TILTS]
        return any(is_at(positions, self.planner.paths.home(tilt)) for tilt in tilts)


def _failed(cause: Cause, detail: str) -> Report:
    return Report(Outcome.FAILED, cause, detail)


def _mm(metres: float) -> str:
    return f"{metres * 1000:.0f} mm"
