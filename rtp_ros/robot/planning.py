"""Plans an action: a transit, straight guarded moves, and the way back. All are checked."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rtp_ros.config.schema import Config
from rtp_ros.config.workcell import Workcell
from rtp_ros.domains.tabletop.state.actions import Handling, Pick, Use, skill
from rtp_ros.domains.tabletop.state.records import Limits
from rtp_ros.domains.tabletop.state.scene import (
    FRONT,
    HAND,
    TABLE,
    Compartment,
    Pose,
    Scene,
    SceneObject,
    View,
)
from rtp_ros.domains.tabletop.state.spots import has_room
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.outcomes import Cause
from rtp_ros.robot import grasps
from rtp_ros.robot.collision import Collision, CollisionChecker, Kind, sampled
from rtp_ros.robot.drivers import Array
from rtp_ros.robot.fingers import Fingers
from rtp_ros.robot.grasps import Grasp
from rtp_ros.robot.kinematics import Kinematics, ToolPose
from rtp_ros.robot.paths import NoPath, OutOfReach, Paths, in_the_way

_RELEASE_GAP_M = 0.005
_RELEASE_HEIGHT_M = 0.002
_HEADROOM_M = 0.04
_LIFT_M = 0.018
_STAND_OFF_M = 0.07
_SKIM_M, _FARTHEST = 0.003, 10.0


@dataclass(frozen=True)
class Retreat:
    lines: list[Array]
    transit: list[Array]
    """Corners of a path in joint space, ending at the look pose."""

    def path(self) -> list[Array]:
        return [*(positions for line in self.lines for positions in line), *self.transit]


@dataclass(frozen=True)
class Plan:
    transit: list[Array]
    lines: list[Array]
    """Guarded. The last ends where the fingers close or open."""
    opening_m: float
    grasp: Grasp
    place: str
    """Where the object will be: a pick's is the hand."""
    drop_m: float = 0.0
    retreat: Retreat | None = None
    is_stroke: bool = False
    """The hand is empty. After the first line, the object is taken to move with it."""

    def path(self) -> list[Array]:
        way_in = [*self.transit, *(positions for line in self.lines for positions in line)]
        return way_in + (self.retreat.path() if self.retreat else [])


class MotionPlanner:
    def __init__(self, config: Config) -> None:
        self._arm, self._workcell = config.arm, config.workcell
        self.kinematics, self.fingers = Kinematics(config.arm), Fingers(config.arm)
        self.checker = CollisionChecker(config, self.fingers)
        self._empty = CollisionChecker(config, self.fingers)
        self.paths = Paths(config.arm, self.kinematics, self.checker)

    def set_workcell(self, cell: Workcell) -> None:
        self._workcell = cell
        self.checker.set_workcell(cell)
        self._empty.set_workcell(cell)

    def plan(
        self, action: Handling, view: View, grasp: Grasp | None, start: Array, cancel: Cancel
    ) -> Plan:
        """The first way that works from end to end. Failing that, raises the nearest miss."""
        problems: list[NoPath] = []
        if isinstance(action, Pick):
            plans = self._picks(action, view, grasp, start, problems, cancel)
        elif isinstance(action, Use):
            plans = iter([self._stroke(action, view, grasp, start)])
        else:
            plans = self._places(action.subject, action.place, view, grasp, start, problems, cancel)
        for plan in plans:
            end, (then, held) = plan.lines[-1][-1], self.outcome(plan, view)
            try:
                return replace(plan, retreat=self.plan_retreat(end, then, held, plan.opening_m))
            except NoPath as problem:
                problems.insert(0, problem)
        raise min(problems, key=lambda problem: isinstance(problem, OutOfReach))

    def outcome(self, plan: Plan, view: View) -> tuple[View, Grasp | None]:
        """What will be where, if the plan works."""
        tool = self.kinematics.tool_pose(plan.lines[-1][-1]).shifted(up=-plan.drop_m)
        moved = plan.grasp.item_at(tool, plan.place)
        picking = plan.place == HAND
        gone = grasps.appendages(plan.grasp.item, view) if picking else []
        objects = tuple(moved if o.name == moved.name else o for o in view.scene.objects)
        clutter = tuple(solid for solid in view.clutter if solid not in gone)
        return View(replace(view.scene, objects=objects), clutter), plan.grasp if picking else None

    def recheck(self, plan: Plan, view: View) -> Collision | None:
        """The way in, against a newer look."""
        if plan.is_stroke:
            return self._stroke_collision(plan, view)
        picking = plan.place == HAND
        self.checker.set_scene(view, *((None, plan.grasp.item) if picking else (plan.grasp,)))
        return self.checker.first_collision(replace(plan, retreat=None).path(), plan.opening_m)

    def recheck_retreat(
        self, way: Retreat, view: View, grasp: Grasp | None, opening_m: float
    ) -> Collision | None:
        self.checker.set_scene(view, grasp)
        return self.checker.first_collision(way.path(), opening_m, leaving=True)

    def arm_boxes(
        self, positions: Array, opening_m: float, grasp: Grasp | None
    ) -> tuple[float, ...]:
        self._empty.set_scene(None, grasp)
        return self._empty.arm_boxes(positions, opening_m)

    def plan_retreat(
        self, start: Array, view: View, grasp: Grasp | None, opening_m: float
    ) -> Retreat:
        """From wherever the arm is, even in touch with something, to the look pose."""
        self.checker.set_scene(view, grasp)
        home, problems = self.paths.home(grasp.tilt if grasp else 0.0), []
        for waypoints in self._ways_out(self.kinematics.tool_pose(start), view.scene, grasp):
            try:
                lines = self._lines(start, waypoints)
                way = [start, *(positions for line in lines for positions in line)]
                if collision := self.checker.first_collision(way, opening_m, leaving=True):
                    raise in_the_way(collision)
                return Retreat(lines, self.paths.transit(home, way[-1], opening_m)[::-1])
            except NoPath as problem:
                problems.append(problem)
        raise min(problems, key=lambda problem: isinstance(problem, OutOfReach))

    def limits(self, scene: Scene) -> Limits:
        beyond = (o.name for o in scene.objects if o.place != HAND and not self._reaches(o, scene))
        return Limits(self.fingers.widest_m, tuple(beyond))

    def _reaches(self, item: SceneObject, scene: Scene) -> bool:
        """What is merely too wide counts as within reach."""
        self._empty.set_scene(None, None)
        poses = dict(grasps.grasp_poses(item, scene, self.fingers))
        for target, opening in poses.items():
            try:
                hits = self._empty.collisions(self.paths.reach(target)[1], opening)
            except OutOfReach:
                continue
            if all(hit.kind != Kind.FORBIDDEN for hit in hits):
                return True
        return not poses

    def _picks(
        self,
        action: Pick,
        view: View,
        held: Grasp | None,
        start: Array,
        problems: list[NoPath],
        cancel: Cancel,
    ) -> Iterator[Plan]:
        if held:
            raise NoPath(f"the hand already holds the {held.item.name}", Cause.NO_PATH)
        if (item := view.scene.find(action.subject)) is None:
            raise NoPath(f"no {action.subject} is in view", Cause.NO_PATH)
        poses = grasps.grasp_poses(item, view.scene, self.fingers)
        if not poses:
            width = f"{item.size.width * 1000:.0f} mm"
            raise NoPath(f"the {item.name} is {width} wide, too wide for the hand", Cause.NO_PATH)
        for target, opening in poses:
            cancel.check()
            self.checker.set_scene(view, None, item)
            try:
                target, lines = self._way_in(target, view.scene, None, opening)
                self._check([p for line in lines for p in line], opening, item)
                transit = self.paths.transit(start, lines[0][0], opening)
            except NoPath as problem:
                problems.append(problem)
                continue
            grasp = grasps.grasp_at(item, target, item.size.width, view)
            yield Plan(transit, lines, opening, grasp, HAND)

    def _places(
        self,
        name: str,
        place: str,
        view: View,
        grasp: Grasp | None,
        start: Array,
        problems: list[NoPath],
        cancel: Cancel,
    ) -> Iterator[Plan]:
        """Those that set the object down, and then those that must let it fall, lowest first."""
        scene, space = view.scene, view.scene.compartment(place)
        if space is None and place != TABLE:
            raise NoPath(f"there is no {place} compartment", Cause.NO_PATH)
        if grasp is None or grasp.item.name != name:
            raise NoPath(f"the hand does not hold the {name}", Cause.NO_PATH)
        if not has_room(scene, place, grasp.item) and (occupant := scene.occupant(place)):
            raise NoPath(f"the {occupant.name} is already in {place}", Cause.NO_PATH)
        if space:
            rests = grasps.rests_in(space, grasp, scene)
        else:
            rests = grasps.rests_on_table(self._workcell, grasp, view, self.checker.forbidden)
        # A bottle is held by its neck, and the fingers must clear all of it as they leave.
        span = max(grasp.opening_m, grasp.item.size.width if grasp.tilt else 0.0)
        opening = min(span + 2 * _RELEASE_GAP_M, self.fingers.widest_m)
        dropping = []
        for rest in self._roomy_first(rests, view, grasp, opening) if grasp.tilt else rests:
            cancel.check()
            self.checker.set_scene(view, grasp)
            try:
                plan = self._place_at(rest, space, scene, grasp, opening, start)
            except NoPath as problem:
                problems.append(problem)
                continue
            if plan.drop_m:
                dropping.append(plan)
            else:
                yield plan
        yield from sorted(dropping, key=lambda plan: plan.drop_m)
        if not problems:
            problems.append(NoPath(f"{place} has no free spot within reach"))

    def _stroke(self, action: Use, view: View, held: Grasp | None, start: Array) -> Plan:
        if held or (item := view.scene.find(action.subject)) is None:
            raise NoPath(f"the hand is full, or no {action.subject} is in view", Cause.NO_PATH)
        poses = [ToolPose(*pose) for pose in skill(action.skill).stroke(item, action.way)]
        if not poses or not all(abs(number) < _FARTHEST for pose in poses for number in pose):
            raise NoPath(f"the skill {action.skill} gave no usable stroke", Cause.NO_PATH)
        self.checker.set_scene(view, None)
        first, lines = self._way_in(poses[0], view.scene, None, 0.0)
        corners = (now for then, now in itertools.pairwise(poses) if then[:3] != now[:3])
        lines += self._lines(lines[-1][-1], [pose._replace(yaw=first.yaw) for pose in corners])
        skimming = replace(item, pose=item.pose._replace(z=item.pose.z + _SKIM_M))
        load = grasps.grasp_at(skimming, first, 0.0, view)
        transit = self.paths.transit(start, lines[0][0], 0.0)
        plan = Plan(transit, lines, 0.0, load, item.place, is_stroke=True)
        if hit := self._stroke_collision(plan, view):
            raise in_the_way(hit)
        return plan

    def _stroke_collision(self, plan: Plan, view: View) -> Collision | None:
        self.checker.set_scene(view, None)
        if hit := self.checker.first_collision([*plan.transit, *plan.lines[0]], 0.0):
            return hit
        others = view.scene.moved(plan.grasp.item.name, HAND)
        self.checker.set_scene(replace(view, scene=others), plan.grasp)
        stroke = [plan.lines[0][-1], *(positions for line in plan.lines[1:] for positions in line)]
        return self.checker.first_collision(stroke, 0.0)

    def _roomy_first(
        self, rests: list[Pose], view: View, grasp: Grasp, opening_m: float
    ) -> Iterator[Pose]:
        """Those that leave the hand a wide berth, before those that it merely fits."""
        cramped = []
        for rest in rests:
            self.checker.set_scene(view, grasp)
            try:
                there = self.paths.reach(grasp.tool_for(rest).shifted(up=_LIFT_M))[1]
            except OutOfReach:
                continue
            if self.checker.collisions(there, opening_m, wide=True):
                cramped.append(rest)
            else:
                yield rest
        yield from cramped

    def _place_at(
        self,
        rest: Pose,
        space: Compartment | None,
        scene: Scene,
        grasp: Grasp,
        opening_m: float,
        start: Array,
    ) -> Plan:
        """Lowers the object as far as the hand can go."""
        target = grasp.tool_for(rest).shifted(up=_RELEASE_HEIGHT_M)
        target, (*lines, descent) = self._way_in(target, scene, grasp, opening_m)
        self._check([*(p for line in lines for p in line), descent[0]], opening_m, grasp.item)
        hits = [self.checker.collisions(positions, opening_m) for positions in descent]
        if bump := next((hit for step in hits for hit in step if hit.by_held_object), None):
            raise _refusal(bump, grasp.item)
        free = next((at for at, step in enumerate(hits) if step), len(descent))
        drop = 0.0
        if free < len(descent):
            drop = self.kinematics.tool_pose(descent[max(free - 1, 0)]).z - target.z
            if drop > self._arm.max_drop_m or free < 2:
                raise _refusal(hits[free][0], grasp.item)
        lines.append(descent[:free])
        transit = self.paths.transit(start, lines[0][0], opening_m)
        return Plan(transit, lines, opening_m, grasp, space.name if space else TABLE, drop)

    def _way_in(
        self, target: ToolPose, scene: Scene, grasp: Grasp | None, opening_m: float
    ) -> tuple[ToolPose, list[Array]]:
        """The best way out, backwards."""
        target, there = self.paths.reach(target)
        if target.tilt:  # many poses are tried, and most fail here, before any line is solved
            self._check([there], opening_m, grasp.item if grasp else None)
        lines = self._lines(there, self._ways_out(target, scene, grasp)[0])
        return target, [line[::-1] for line in reversed(lines)]

    def _ways_out(self, tool: ToolPose, scene: Scene, grasp: Grasp | None) -> list[list[ToolPose]]:
        hang, load = (-grasp.offset.z, grasp.item.size.length) if grasp else (0.0, 0.0)
        underside = Pose(tool.x, tool.y, tool.z - hang)
        space = scene.support(underside)
        if space and space.opening == FRONT:
            lifted = tool.shifted(up=_LIFT_M if grasp else 0.0)
            inside = space.pose.to_local(tool.x, tool.y)[0] + space.size.x / 2
            slant = max(math.cos(tool.yaw - space.pose.yaw), 0.5)
            back = -(inside + load / 2 + _STAND_OFF_M / 2) / slant
            ways = [[lifted, lifted.shifted(back)]] if grasp else []
            return [*ways, [tool.shifted(back)], [tool.withdrawn(0.03), tool.shifted(back, 0.02)]]
        tops = [self._workcell.table_z]
        tops += [s.pose.z + s.size.z for s in scene.compartments if s.opening != FRONT]
        shelves = {HAND, *(s.name for s in scene.compartments if s.opening == FRONT)}
        tops += [item.top for item in scene.objects if item.place not in shelves]
        clear = tool._replace(z=max(max(tops) + hang + _HEADROOM_M, tool.z + _HEADROOM_M))
        if abs(tool.tilt) < 0.1:
            return [[clear], []]
        ways = [[tool.shifted(up=_STAND_OFF_M)], [clear], [tool.shifted(up=_LIFT_M)], []]
        return ways if grasp else [[tool.withdrawn(_STAND_OFF_M)], *ways]

    def _lines(self, start: Array, waypoints: Sequence[ToolPose]) -> list[Array]:
        lines: list[Array] = []
        for waypoint in waypoints:
            lines.append(self.paths.line(lines[-1][-1] if lines else start, waypoint))
        return lines

    def _check(self, way: list[Array], opening_m: float, item: SceneObject | None) -> None:
        for positions in sampled(way):
            if hits := self.checker.collisions(positions, opening_m):
                raise _refusal(hits[0], item)


def _refusal(hit: Collision, item: SceneObject | None) -> NoPath:
    """That an object and a compartment do not suit each other is a lesson; the rest is chance."""
    what = f"the {item.name}" if hit.by_held_object and item else "the hand"
    misfit = hit.kind == Kind.FURNITURE and hit.by_held_object
    return NoPath(f"{what} would hit {hit.obstacle}", Cause.NO_PATH if misfit else Cause.OBSTRUCTED)
