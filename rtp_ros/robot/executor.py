"""The skills: turns an action into checked motion, and reports what the hand felt."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from rtp_ros.config import Arm
from rtp_ros.core.actions import Action, Pick, Place
from rtp_ros.core.conditions import Condition
from rtp_ros.core.errors import ErrorCode, TaskError
from rtp_ros.core.outcomes import Cause, Outcome
from rtp_ros.core.protocols import Cancel, Clock
from rtp_ros.core.records import Report
from rtp_ros.core.rules import rule_against
from rtp_ros.core.scene import HAND, TABLE, Scene, SceneObject
from rtp_ros.robot.collision import Grasp
from rtp_ros.robot.drivers import Drivers
from rtp_ros.robot.kinematics import Kinematics
from rtp_ros.robot.planning import MotionPlanner, NoPath
from rtp_ros.robot.supervisor import Supervisor, is_at
from rtp_ros.workcell import Workcell

_EMPTY_HAND_M = 0.004
_TOUCHDOWN_M = 0.007
"""Contact this close to the planned end of a descent is the object meeting its floor."""
_PALM_M = 0.013
"""Contact this close to a grasp is the palm meeting an object that is taller than it looked."""

_DONE = Report(Outcome.SUCCEEDED)


class Executor:
    """Every action ends at the look pose, unless a cancel or a fault stops it where it is."""

    def __init__(
        self,
        arm: Arm,
        workcell: Workcell,
        drivers: Drivers,
        clock: Clock,
        rules: Callable[[], Sequence[Condition]] = tuple,
    ) -> None:
        kinematics = Kinematics(arm)
        self._arm, self._drivers, self._kinematics = arm, drivers, kinematics
        self._planner = MotionPlanner(arm, workcell, kinematics)
        self._motion = Supervisor(arm, drivers, clock, kinematics)
        self._scene = Scene((), workcell.spaces())
        self._grasp: Grasp | None = None
        self._rules = rules

    def held(self) -> SceneObject | None:
        state = self._drivers.state()
        if self._grasp is None or state.opening_m < _EMPTY_HAND_M:
            self._grasp = None
            return None
        tool = self._kinematics.tool_pose(state.positions)
        pose = tool._replace(z=tool.z - self._grasp.hang_m, yaw=tool.yaw + self._grasp.yaw)
        return replace(self._grasp.item, pose=pose, place=HAND)

    def clear_view(self, cancel: Cancel) -> None:
        """Backs straight off from wherever the hand is, and goes to the look pose."""
        self._motion.settle()
        start = self._drivers.state().positions
        if is_at(start, np.array(self._arm.look_pose)):
            return
        try:
            self._motion.rise(self._planner.plan_rise(start, self._scene, self._grasp), cancel)
            state = self._drivers.state()
            way = self._planner.plan_return(
                state.positions, self._scene, self._grasp, state.opening_m
            )
        except NoPath as problem:
            message = f"no safe way back to the look pose ({problem}); move the arm clear by hand"
            raise TaskError(ErrorCode.HARDWARE_FAULT, message) from problem
        self._motion.transit(way, cancel)

    def execute(self, action: Action, scene: Scene, cancel: Cancel) -> Report:
        self._scene, held = scene, self.held()
        if (
            isinstance(action, Place)
            and held
            and (rule := rule_against(self._rules(), held, action.place))
        ):
            return Report(Outcome.REFUSED, Cause.FORBIDDEN, f"an operator's rule says '{rule}'")
        try:
            if isinstance(action, Pick):
                report = self._pick(action, cancel)
            else:
                report = self._place(action, cancel)
        except NoPath as problem:
            return Report(Outcome.REFUSED, Cause.NO_PATH, str(problem))
        self.clear_view(cancel)
        if isinstance(action, Pick) and report == _DONE and not self.held():
            return _failed(Cause.SLIPPED, f"the {action.subject} slipped out of the fingers")
        return report

    def _pick(self, action: Pick, cancel: Cancel) -> Report:
        item = self._scene.find(action.subject)
        if held := self.held():
            raise NoPath(f"the hand already holds the {held.name}")
        if item is None:
            raise NoPath(f"no {action.subject} is in view")
        approach = self._planner.plan_pick(item, self._scene, self._drivers.state().positions)

        self._motion.grip(approach.opening_m, self._arm.gripper.normal_n)
        self._motion.transit(approach.transit, cancel)
        short_m = self._motion.descend(approach.descent, cancel) or 0.0
        if short_m > _PALM_M:
            return _failed(Cause.CONTACT, f"the hand met something {_mm(short_m)} above the grasp")
        self._motion.grip(0.0, self._arm.gripper.force(action.grip))
        self._grasp = replace(approach.grasp, hang_m=approach.grasp.hang_m + short_m)
        if not self.held():
            return _failed(Cause.MISSED, f"the fingers closed without finding the {item.name}")
        return _DONE

    def _place(self, action: Place, cancel: Cancel) -> Report:
        name, space = action.subject, self._scene.compartment(action.place)
        if space is None and action.place != TABLE:
            raise NoPath(f"there is no {action.place} compartment")
        if not self.held() or self._grasp is None or self._grasp.item.name != name:
            raise NoPath(f"the hand does not hold the {name}")
        state = self._drivers.state()
        approach = self._planner.plan_place(
            self._grasp, space, self._scene, state.positions, state.opening_m
        )

        self._motion.transit(approach.transit, cancel)
        if not self.held():
            return _failed(Cause.DROPPED, f"the {name} fell out of the hand on the way")
        short_m = self._motion.descend(approach.descent, cancel)
        if short_m is not None and short_m + approach.drop_m > _TOUCHDOWN_M:
            height = _mm(short_m + approach.drop_m)
            return _failed(Cause.CONTACT, f"the {name} met something {height} above the floor")
        self._motion.grip(approach.opening_m, self._arm.gripper.normal_n)
        self._grasp = None
        return _DONE


def _failed(cause: Cause, detail: str) -> Report:
    return Report(Outcome.FAILED, cause, detail)


def _mm(metres: float) -> str:
    return f"{metres * 1000:.0f} mm"
