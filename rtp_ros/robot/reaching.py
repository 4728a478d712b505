"""Plans an action, from the kinds of motion that a verb can ask for."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rtp_ros.domains.tabletop.skills.motion import millimetres
from rtp_ros.domains.tabletop.skills.registry import verb_of
from rtp_ros.domains.tabletop.state.actions import Action
from rtp_ros.domains.tabletop.state.scene import (
    FLOOR_RISE_M,
    FRONT,
    HAND,
    Compartment,
    Pose,
    SceneObject,
    View,
)
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.outcomes import Cause
from rtp_ros.robot import approaches, grasps
from rtp_ros.robot.collision import Collision, Kind
from rtp_ros.robot.drawers import handle_grasps
from rtp_ros.robot.drivers import Array
from rtp_ros.robot.failed_grasps import FailedGrasps
from rtp_ros.robot.grasps import Grasp
from rtp_ros.robot.kinematics import ToolPose
from rtp_ros.robot.paths import NoPath, OutOfReach, in_the_way
from rtp_ros.robot.planning import LIFT_M, MotionPlanner, Plan, refusal
from rtp_ros.robot.rests import rests_in, rests_on_table, with_turns

_RELEASE_GAP_M = 0.005
_RELEASE_HEIGHT_M = 0.002
_SKIM_M = 0.003
_EDGE_M = 0.02
_SUPPORT_ERROR_M = 0.012
"""How much higher than a verb expects the held object may meet what it is set on."""
_BELOW_RIM_M, _HEAP_M = 0.004, 0.02
"""What rests on a container's slope or on its contents has its underside at least so far below the
rim, and its middle at most so far above."""
_INSIDE_M = 0.015
"""How much lower than that it must be, if it is let go before it was planned to be."""
_CENTRED_M = 0.002
_MOST_COMPROMISES = 24


class ArmReach:
    """Implements the verbs' `Reach`, for one action from one start."""

    def __init__(
        self,
        planner: MotionPlanner,
        view: View,
        grasp: Grasp | None,
        start: Array,
        cancel: Cancel,
        failed: FailedGrasps | None = None,
    ) -> None:
        self._planner, self._view, self._grasp = planner, view, grasp
        self._start, self._cancel, self._failed = start, cancel, failed or FailedGrasps()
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
        """Yields a plan for each grasp that can be reached and has not failed.

        Once none is left, the pick is refused, and the next pick may try them all again.
        """
        planner = self._planner
        self._check_hand_is_empty()
        if not grasps.has_grasp(item, self._view, planner.fingers):
            width = millimetres(item.size.width)
            raise NoPath(f"the {item.name} is {width} wide, too wide for the hand", Cause.NO_PATH)
        proposals = approaches.proposals(
            item, self._view, planner.fingers, planner.paths, planner.arm.tilts
        )
        for target, opening, width_m, lean in self._failed.untried(item, proposals):
            self._cancel.check()
            planner.checker.set_scene(self._view, None, item)
            gap_m = approaches.jaw_gap(planner.fingers, width_m, opening)
            try:
                target, lines = planner.way_in(target.sideways(-gap_m), self.scene, None, opening)
                planner.check([p for line in lines for p in line], opening, item)
                transit = planner.paths.transit(self._start, lines[0][0], opening)
            except NoPath as problem:
                self._problems.append(problem)
                continue
            grasp = grasps.grasp_at(item, target.sideways(gap_m), width_m, self._view, lean)
            yield Plan(transit, lines, opening, grasp, HAND)
        if self._failed.forget(item):
            raise NoPath(f"each grasp of the {item.name} that can be reached has failed")

    def set_downs(self, place: str, rests: Sequence[Pose] | None = None) -> Iterator[Plan]:
        """Yields plans that set the object down, and then those that let it fall or leave it on
        something uneven, lowest first."""
        planner, view, space = self._planner, self._view, self.scene.compartment(place)
        if (grasp := self._grasp) is None:
            raise NoPath("the hand holds nothing", Cause.NO_PATH)
        rise_m = 0.0 if rests is None else _SUPPORT_ERROR_M
        if space and space.outer:
            below_rim = max(_BELOW_RIM_M, grasp.item.size.z / 2 - _HEAP_M)
            rise_m = max(_SUPPORT_ERROR_M, space.size.z - below_rim)
        if rests is not None:
            rests = with_turns([r for r in rests if space or self._is_over_table(r)], grasp)
        elif space:
            rests = rests_in(space, grasp, self.scene)
        else:
            rests = rests_on_table(planner.workcell, grasp, view, planner.checker.forbidden)
        if grasp.tilt in planner.arm.tilts and not (space and space.opening == FRONT):
            rests = approaches.leaning_outwards(rests, grasp)
        # A bottle is held by its neck, and the fingers must clear all of it as they leave.
        span = max(grasp.opening_m + grasp.slant_m, grasp.item.size.width if grasp.tilt else 0.0)
        opening = min(span + 2 * _RELEASE_GAP_M, planner.fingers.widest_m)
        compromises: list[tuple[float, Plan]] = []
        for rest in self._roomy_first(rests, grasp, opening) if grasp.tilt else rests:
            self._cancel.check()
            planner.checker.set_scene(view, grasp)
            try:
                above_m, plan = self._place_at(rest, place, grasp, opening, rise_m)
            except NoPath as problem:
                self._problems.append(problem)
                continue
            if not above_m:
                yield plan
                continue
            compromises.append((above_m, plan))
            if rise_m and len(compromises) == _MOST_COMPROMISES:
                break
        yield from (plan for _, plan in sorted(compromises, key=lambda pair: pair[0]))
        if not self._problems:
            self._problems.append(NoPath(f"{place} has no free spot within reach"))

    def strokes(self, item: SceneObject, poses: Sequence[Pose]) -> Iterator[Plan]:
        """Yields the one plan that follows the poses."""
        planner, tool_poses = self._planner, [ToolPose(*pose) for pose in poses]
        self._check_hand_is_empty()
        (x, y, *_), (end_x, end_y, *_) = poses[0], poses[-1]
        end = Pose(item.pose.x + end_x - x, item.pose.y + end_y - y)
        if self._is_over_table(item.pose) and not self._is_over_table(end):
            raise NoPath(f"the {item.name} would be pushed off the table")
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

    def slides(self, drawer: Compartment, out_m: float) -> Iterator[Plan]:
        """Yields a plan for each way in which the hand can take the handle and follow it."""
        planner, cell = self._planner, self._planner.workcell
        self._check_hand_is_empty()
        assert drawer.slide
        now_m = drawer.slide.out_m
        x, y = Pose(yaw=drawer.pose.yaw).to_base(now_m - out_m, 0.0)
        ways = handle_grasps(cell.drawer(drawer.name), cell.table_z, now_m, planner.fingers)
        for target, opening, grasp in ways:
            self._cancel.check()
            planner.checker.set_scene(self._view, None)
            try:
                at, lines = planner.way_in(target, self.scene, None, opening)
                planner.check([p for line in lines for p in line], opening, None)
                lines += planner.lines(lines[-1][-1], [at._replace(x=at.x + x, y=at.y + y)])
                transit = planner.paths.transit(self._start, lines[0][0], opening)
                plan = Plan(transit, lines, opening, grasp, drawer.name, is_slide=True)
                if obstacle := planner.slide_obstacle(plan, self._view):
                    raise NoPath(f"{obstacle} is in the way of the {drawer.name}")
            except NoPath as problem:
                self._problems.append(problem)
                continue
            yield plan

    def _is_over_table(self, pose: Pose) -> bool:
        (near, far), (right, left) = self._planner.workcell.table_x, self._planner.workcell.table_y
        return min(pose.x - near, far - pose.x, pose.y - right, left - pose.y) > _EDGE_M

    def _check_hand_is_empty(self) -> None:
        if self.held:
            raise NoPath(f"the hand already holds the {self.held.name}", Cause.NO_PATH)

    def _roomy_first(self, rests: Sequence[Pose], grasp: Grasp, opening_m: float) -> Iterator[Pose]:
        """Yields the poses that leave the hand a wide margin, then those that it merely fits."""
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

    def _place_at(
        self, rest: Pose, place: str, grasp: Grasp, opening_m: float, rise_m: float
    ) -> tuple[float, Plan]:
        """Plans to set the object down at `rest`, and returns a cost and the plan.

        It is lowered as far as the hand can go, or until it meets a support within `rise_m` of
        `rest`. The cost is how far above `rest` it is let go, and more for a heap in a container,
        which hides what is under it.
        """
        planner, target = self._planner, self._tool_over(rest, grasp)
        target, (*lines, descent) = planner.way_in(target, self.scene, grasp, opening_m)
        planner.check([*(p for line in lines for p in line), descent[0]], opening_m, grasp.item)

        def height(positions: Array) -> float:
            return planner.kinematics.tool_pose(positions).z - target.z

        hits = [planner.checker.collisions(positions, opening_m) for positions in descent]
        bumps = ((at, hit) for at, step in enumerate(hits) for hit in step if hit.by_held_object)
        (met, bump), raised = next(bumps, (0, None)), 0.0
        if bump:
            if not (met > 1 and rise_m and self._could_bear(bump)):
                raise refusal(bump, grasp.item)
            steps = np.linspace(descent[met - 1], descent[met], 6)
            clear = itertools.takewhile(lambda p: not self._bumps(p, opening_m), steps)
            *_, lowest = clear
            if (raised := height(lowest)) > rise_m:
                raise refusal(bump, grasp.item)
            descent = np.vstack([descent[: met - 1], lowest])
            hits[met - 1 :] = [planner.checker.collisions(lowest, opening_m)]
        free = next((at for at, step in enumerate(hits) if step), len(descent))
        drop = 0.0
        if free < len(descent):
            drop = height(descent[max(free - 1, 0)]) - raised
            if drop > planner.arm.max_drop_m or free < 2:
                raise refusal(hits[free][0], grasp.item)
        lines.append(descent[:free])
        transit = planner.paths.transit(self._start, lines[0][0], opening_m)
        slopes = any(space.name == place for space in self.scene.containers)
        heaped = slopes and bump is not None and bump.kind == Kind.OBJECT
        # A container's inside is partly guessed. Once the object is in it, any contact will do.
        inside_m = min(rise_m - _INSIDE_M, planner.arm.max_drop_m) - raised
        early_m = slopes * max(FLOOR_RISE_M, inside_m)
        plan = Plan(transit, lines, opening_m, grasp, place, drop)
        return raised + drop + heaped * rise_m, replace(plan, floor_rise_m=early_m + grasp.sag_m)

    def _tool_over(self, rest: Pose, grasp: Grasp) -> ToolPose:
        """Returns the tool's pose for setting the object down at `rest`.

        The wrist may need a half turn, which swings what hangs off-centre to the other side.
        """
        if grasp.tilt or math.hypot(*grasp.offset[:2]) < _CENTRED_M:
            return grasp.tool_for(rest).shifted(up=_RELEASE_HEIGHT_M)
        for turn in (0.0, math.pi):
            tool = grasp.tool_for(rest._replace(yaw=rest.yaw + turn))
            if self._planner.paths.is_within_wrist(tool):
                return tool.shifted(up=_RELEASE_HEIGHT_M)
        raise OutOfReach

    def _bumps(self, positions: Array, opening_m: float) -> bool:
        hits = self._planner.checker.collisions(positions, opening_m)
        return any(hit.by_held_object for hit in hits)

    def _could_bear(self, hit: Collision) -> bool:
        """Whether the held object may come to rest on what it met."""
        containers = [f"the {space.name}" for space in self.scene.containers]
        return hit.kind == Kind.OBJECT or hit.obstacle in containers
