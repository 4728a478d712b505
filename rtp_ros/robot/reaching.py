"""Plans an action, from the kinds of motion that a verb can ask for."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rtp_ros.domains.tabletop.skills.motion import millimetres
from rtp_ros.domains.tabletop.skills.registry import verb_of
from rtp_ros.domains.tabletop.state.actions import Action
from rtp_ros.domains.tabletop.state.scene import (
    FLOOR_RISE_M,
    HAND,
    Pose,
    SceneObject,
    View,
)
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.outcomes import Cause
from rtp_ros.robot import grasps
from rtp_ros.robot.drivers import Array
from rtp_ros.robot.grasps import Grasp
from rtp_ros.robot.kinematics import ToolPose
from rtp_ros.robot.paths import NoPath, OutOfReach, in_the_way
from rtp_ros.robot.planning import LIFT_M, MotionPlanner, Plan, refusal

_RELEASE_GAP_M = 0.005
_RELEASE_HEIGHT_M = 0.002
_SKIM_M = 0.003


class ArmReach:
    """The verbs' `Reach`, for one action from one start."""

    def __init__(
        self, planner: MotionPlanner, view: View, grasp: Grasp | None, start: Array, cancel: Cancel
    ) -> None:
        self._planner, self._view, self._grasp = planner, view, grasp
        self._start, self._cancel = start, cancel
        self.scene, self.held = view.scene, grasp.item if grasp else None
        self._problems: list[NoPath] = []

    def plan(self, action: Action) -> Plan:
        """Returns the verb's first plan that has a free way back, or raises the nearest miss."""
        planner = self._planner
        for plan in verb_of(action).plans(action, self):
            end, (then, held) = plan.lines[-1][-1], planner.outcome(plan, self._view)
            try:
                return replace(plan, retreat=planner.plan_retreat(end, then, held, plan.opening_m))
            except NoPath as problem:
                self._problems.insert(0, problem)
        problems = self._problems or [NoPath(f"no way was found to {action}")]
        raise min(problems, key=lambda problem: isinstance(problem, OutOfReach))

    def grasps(self, item: SceneObject) -> Iterator[Plan]:
        """Yields a plan for each grasp that can be reached."""
        planner = self._planner
        self._check_hand_is_empty()
        if not (poses := grasps.grasp_poses(item, self.scene, planner.fingers)):
            width = millimetres(item.size.width)
            raise NoPath(f"the {item.name} is {width} wide, too wide for the hand", Cause.NO_PATH)
        for target, opening in poses:
            self._cancel.check()
            planner.checker.set_scene(self._view, None, item)
            try:
                target, lines = planner.way_in(target, self.scene, None, opening)
                planner.check([p for line in lines for p in line], opening, item)
                transit = planner.paths.transit(self._start, lines[0][0], opening)
            except NoPath as problem:
                self._problems.append(problem)
                continue
            grasp = grasps.grasp_at(item, target, item.size.width, self._view)
            yield Plan(transit, lines, opening, grasp, HAND)

    def set_downs(self, place: str, rests: Sequence[Pose] | None = None) -> Iterator[Plan]:
        """Yields plans that set the object down, and then those that let it fall, lowest first."""
        planner, view, space = self._planner, self._view, self.scene.compartment(place)
        if (grasp := self._grasp) is None:
            raise NoPath("the hand holds nothing", Cause.NO_PATH)
        if rests is None and space:
            rests = grasps.rests_in(space, grasp, self.scene)
        elif rests is None:
            rests = grasps.rests_on_table(planner.workcell, grasp, view, planner.checker.forbidden)
        # A bottle is held by its neck, and the fingers must clear all of it as they leave.
        span = max(grasp.opening_m, grasp.item.size.width if grasp.tilt else 0.0)
        opening = min(span + 2 * _RELEASE_GAP_M, planner.fingers.widest_m)
        dropping = []
        for rest in self._roomy_first(rests, grasp, opening) if grasp.tilt else rests:
            self._cancel.check()
            planner.checker.set_scene(view, grasp)
            try:
                plan = self._place_at(rest, place, grasp, opening)
            except NoPath as problem:
                self._problems.append(problem)
                continue
            if plan.drop_m:
                dropping.append(plan)
            else:
                yield plan
        yield from sorted(dropping, key=lambda plan: plan.drop_m)
        if not self._problems:
            self._problems.append(NoPath(f"{place} has no free spot within reach"))

    def strokes(self, item: SceneObject, poses: Sequence[Pose]) -> Iterator[Plan]:
        """Yields the one plan that follows the poses."""
        planner, tool_poses = self._planner, [ToolPose(*pose) for pose in poses]
        self._check_hand_is_empty()
        planner.checker.set_scene(self._view, None)
        first, lines = planner.way_in(tool_poses[0], self.scene, None, 0.0)
        corners = (now for then, now in itertools.pairwise(tool_poses) if then[:3] != now[:3])
        lines += planner.lines(lines[-1][-1], [pose._replace(yaw=first.yaw) for pose in corners])
        skimming = replace(item, pose=item.pose._replace(z=item.pose.z + _SKIM_M))
        load = grasps.grasp_at(skimming, first, 0.0, self._view)
        transit = planner.paths.transit(self._start, lines[0][0], 0.0)
        plan = Plan(transit, lines, 0.0, load, item.place, is_stroke=True)
        if hit := planner.stroke_collision(plan, self._view):
            raise in_the_way(hit)
        yield plan

    def _check_hand_is_empty(self) -> None:
        if self.held:
            raise NoPath(f"the hand already holds the {self.held.name}", Cause.NO_PATH)

    def _roomy_first(self, rests: Sequence[Pose], grasp: Grasp, opening_m: float) -> Iterator[Pose]:
        """Those that leave the hand a wide berth, before those that it merely fits."""
        cramped = []
        for rest in rests:
            self._planner.checker.set_scene(self._view, grasp)
            try:
                there = self._planner.paths.reach(grasp.tool_for(rest).shifted(up=LIFT_M))[1]
            except OutOfReach:
                continue
            if self._planner.checker.collisions(there, opening_m, wide=True):
                cramped.append(rest)
            else:
                yield rest
        yield from cramped

    def _place_at(self, rest: Pose, place: str, grasp: Grasp, opening_m: float) -> Plan:
        """Lowers the object as far as the hand can go."""
        target = grasp.tool_for(rest).shifted(up=_RELEASE_HEIGHT_M)
        target, (*lines, descent) = self._planner.way_in(target, self.scene, grasp, opening_m)
        self._planner.check(
            [*(p for line in lines for p in line), descent[0]], opening_m, grasp.item
        )
        hits = [self._planner.checker.collisions(positions, opening_m) for positions in descent]
        if bump := next((hit for step in hits for hit in step if hit.by_held_object), None):
            raise refusal(bump, grasp.item)
        free = next((at for at, step in enumerate(hits) if step), len(descent))
        drop = 0.0
        if free < len(descent):
            drop = self._planner.kinematics.tool_pose(descent[max(free - 1, 0)]).z - target.z
            if drop > self._planner.arm.max_drop_m or free < 2:
                raise refusal(hits[free][0], grasp.item)
        lines.append(descent[:free])
        transit = self._planner.paths.transit(self._start, lines[0][0], opening_m)
        slopes = any(space.name == place for space in self.scene.containers)
        return Plan(
            transit, lines, opening_m, grasp, place, drop, floor_rise_m=FLOOR_RISE_M * slopes
        )
