"""The parts of a plan: a transit, straight guarded moves, and the way back. All are checked."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rtp_ros.config.drawers import BOARD_M, drawer_parts
from rtp_ros.config.schema import Config
from rtp_ros.config.workcell import Workcell
from rtp_ros.domains.tabletop.state.records import Limits
from rtp_ros.domains.tabletop.state.scene import (
    FRONT,
    HAND,
    Pose,
    Scene,
    SceneObject,
    View,
)
from rtp_ros.loop.outcomes import Cause
from rtp_ros.robot import grasps
from rtp_ros.robot.approaches import jaw_gap, leaning
from rtp_ros.robot.central_grasps import fits
from rtp_ros.robot.collision import Collision, CollisionChecker, Kind, sampled
from rtp_ros.robot.drawers import slid_view, struck_by, without_contents
from rtp_ros.robot.drivers import Array
from rtp_ros.robot.fingers import Fingers
from rtp_ros.robot.grasps import Grasp
from rtp_ros.robot.kinematics import Kinematics, ToolPose
from rtp_ros.robot.pacing import LEAD_M
from rtp_ros.robot.paths import NoPath, OutOfReach, Paths, in_the_way

_HEADROOM_M = 0.04
LIFT_M = 0.018
_STAND_OFF_M = 0.07


@dataclass(frozen=True)
class Retreat:
    """The way back to the look pose: straight lines of the tool, and then a transit."""

    lines: list[Array]
    transit: list[Array]
    """Waypoints in joint space, ending at the look pose."""

    def path(self) -> list[Array]:
        """Returns all its joint positions, in order."""
        return [*(positions for line in self.lines for positions in line), *self.transit]


@dataclass(frozen=True)
class Plan:
    """One action's motion in joint space: a transit, guarded lines, and the way back."""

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
    floor_rise_m: float = 0.0
    """How much sooner than planned the object may meet its floor, if that slopes."""
    is_slide: bool = False
    """The last line slides the drawer that `place` names, by its handle."""

    @property
    def way_in(self) -> list[Array]:
        """The lines that come before the fingers close or open."""
        return self.lines[:-1] if self.is_slide else self.lines

    def path(self) -> list[Array]:
        """Returns all its joint positions in order, with the way back."""
        way_in = [*self.transit, *(positions for line in self.lines for positions in line)]
        return way_in + (self.retreat.path() if self.retreat else [])


class MotionPlanner:
    """The arm's kinematics and collision checker, and the steps from which plans are built."""

    def __init__(self, config: Config) -> None:
        self.arm, self.workcell = config.arm, config.workcell
        self.kinematics, self.fingers = Kinematics(config.arm), Fingers(config.arm)
        self.checker = CollisionChecker(config, self.fingers)
        self._empty = CollisionChecker(config, self.fingers)
        self.paths = Paths(config.arm, self.kinematics, self.checker)

    def set_workcell(self, cell: Workcell) -> None:
        """Replaces the fixed obstacles with those of another workcell."""
        self.workcell = cell
        self.checker.set_workcell(cell)
        self._empty.set_workcell(cell)

    def outcome(self, plan: Plan, view: View) -> tuple[View, Grasp | None]:
        """Returns the view, and what the hand will hold, after the plan has worked."""
        if plan.is_slide:
            return self.slid_to(plan.lines[-1][-1], plan, view), None
        tool = self.kinematics.tool_pose(plan.lines[-1][-1]).shifted(up=-plan.drop_m)
        moved = plan.grasp.item_at(tool, plan.place)
        picking = plan.place == HAND
        gone = grasps.appendages(plan.grasp.item, view) if picking else []
        objects = tuple(moved if o.name == moved.name else o for o in view.scene.objects)
        clutter = tuple(solid for solid in view.clutter if solid not in gone)
        surfaces = {name: points for name, points in view.surfaces.items() if name != moved.name}
        then = View(replace(view.scene, objects=objects), clutter, surfaces=surfaces)
        return then, plan.grasp if picking else None

    def slid_to(self, positions: Array, plan: Plan, view: View) -> View:
        """Returns the view with a plan's drawer where a hand at its handle has brought it."""
        drawer, tool = view.scene.compartment(plan.place), self.kinematics.tool_pose(positions)
        assert drawer and drawer.slide
        start, end = (drawer.pose.to_local(*at[:2])[0] for at in (plan.grasp.item.pose, tool))
        out_m = max(0.0, drawer.slide.out_m + start - end)
        return slid_view(view, drawer, out_m)

    def slide_obstacle(self, plan: Plan, view: View) -> str:
        """Returns the first thing that the hand, or the drawer that it slides, would hit."""
        self.checker.set_scene(view, None)
        way_in = [*plan.transit, *itertools.chain(*plan.way_in)]
        if hit := self.checker.first_collision(way_in, plan.opening_m):
            return hit.obstacle
        drawer, table_z = self.workcell.drawer(plan.place), self.workcell.table_z
        start, end = (v.scene.compartment(drawer.name) for v in (view, self.outcome(plan, view)[0]))
        assert start and start.slide and end and end.slide
        view, own = without_contents(view, start), drawer_parts(drawer, table_z).moving
        self.checker.set_scene(view, None)
        hits = (hit for at in plan.lines[-1] for hit in self.checker.collisions(at, plan.opening_m))
        if hit := next((h for h in hits if all(h.obstacle != box.name for box in own)), None):
            return hit.obstacle
        ends_m = start.slide.out_m, end.slide.out_m
        return struck_by(drawer, table_z, ends_m, view, self.checker.forbidden)

    def blended(self, plan: Plan, view: View) -> Plan:
        """Returns the plan with its transit flowing into its first line, if there is room."""
        self._set_way_in(plan, view)
        transit = self.paths.blend(plan.transit, plan.lines[0], plan.opening_m, LEAD_M)
        return replace(plan, transit=transit)

    def recheck(self, plan: Plan, view: View) -> str:
        """Returns what a newer look shows in the way in, if anything."""
        if plan.is_slide:
            return self.slide_obstacle(plan, view)
        if plan.is_stroke:
            hit = self.stroke_collision(plan, view)
        else:
            self._set_way_in(plan, view)
            hit = self.checker.first_collision(replace(plan, retreat=None).path(), plan.opening_m)
        return hit.obstacle if hit else ""

    def _set_way_in(self, plan: Plan, view: View) -> None:
        if plan.is_stroke or plan.is_slide:
            self.checker.set_scene(view, None)
        elif plan.place == HAND:
            self.checker.set_scene(view, None, plan.grasp.item)
        else:
            self.checker.set_scene(view, plan.grasp)

    def recheck_retreat(
        self, way: Retreat, view: View, grasp: Grasp | None, opening_m: float
    ) -> Collision | None:
        """Returns the first collision that a newer look shows on the way back, if any."""
        self.checker.set_scene(view, grasp)
        return self.checker.first_collision(way.path(), opening_m, leaving=True)

    def arm_boxes(
        self, positions: Array, opening_m: float, grasp: Grasp | None
    ) -> tuple[float, ...]:
        """Returns boxes around the arm and its load, in the form of `Expectation.arm`."""
        self._empty.set_scene(None, grasp)
        return self._empty.arm_boxes(positions, opening_m)

    def plan_retreat(
        self, start: Array, view: View, grasp: Grasp | None, opening_m: float
    ) -> Retreat:
        """Plans the way to the look pose from wherever the arm is, or raises `NoPath`.

        The arm may start in touch with something.
        """
        self.checker.set_scene(view, grasp)
        home, problems = self.paths.home(grasp.tilt if grasp else 0.0), []
        tool = self.kinematics.tool_pose(start)
        ways = self._ways_out(tool, view.scene, grasp)
        if not grasp and self.fingers.is_lopsided:  # a fixed jaw still touches what it has held
            free = tool.sideways(-jaw_gap(self.fingers, 0.0, self.fingers.widest_m))
            ways = [[free, *self._ways_out(free, view.scene, None)[0]], *ways]
        for waypoints in ways:
            try:
                lines = self.lines(start, waypoints)
                way = [start, *(positions for line in lines for positions in line)]
                if collision := self.checker.first_collision(way, opening_m, leaving=True):
                    raise in_the_way(collision)
                transit = self.paths.transit(home, way[-1], opening_m)
                if lines:
                    transit = self.paths.blend(transit, lines[-1][::-1], opening_m)
                return Retreat(lines, transit[::-1])
            except NoPath as problem:
                problems.append(problem)
        raise min(problems, key=lambda problem: isinstance(problem, OutOfReach))

    def limits(self, view: View) -> Limits:
        """Returns the hand's opening, and the things out of reach or held only by a part."""
        scene, fingers = view.scene, self.fingers
        wide = (o for o in scene.objects if o.place != HAND and not fits(o.size.width, fingers))
        by_a_part = tuple(o.name for o in wide if grasps.has_grasp(o, view, fingers))
        # What is in a shut drawer will be elsewhere by the time that it is picked.
        still = (o for o in scene.objects if o.place != HAND and not scene.is_shut(o.place))
        beyond = (item.name for item in still if not self._reaches(item, view))
        return Limits(fingers.widest_m, tuple(beyond), by_a_part)

    def _reaches(self, item: SceneObject, view: View) -> bool:
        """Returns whether some grasp of it is in reach. What is merely too wide counts as so."""
        self._empty.set_scene(None, None)
        surface = view.surfaces.get(item.name, b"")
        poses = dict(grasps.grasp_poses(item, view.scene, self.fingers, surface))
        poses |= {own[0]: own[1] for own in leaning(item, view.scene, self.fingers, self.arm.tilts)}
        for target, opening in poses.items():
            try:
                hits = self._empty.collisions(self.paths.reach(target)[1], opening)
            except OutOfReach:
                continue
            if all(hit.kind != Kind.FORBIDDEN for hit in hits):
                return True
        return not poses

    def stroke_collision(self, plan: Plan, view: View) -> Collision | None:
        """Returns the first thing that the hand, or the object that it moves, would hit."""
        self.checker.set_scene(view, None)
        if hit := self.checker.first_collision([*plan.transit, *plan.lines[0]], 0.0):
            return hit
        others = view.scene.moved(plan.grasp.item.name, HAND)
        self.checker.set_scene(replace(view, scene=others), plan.grasp)
        stroke = [plan.lines[0][-1], *(positions for line in plan.lines[1:] for positions in line)]
        return self.checker.first_collision(stroke, 0.0)

    def way_in(
        self, target: ToolPose, scene: Scene, grasp: Grasp | None, opening_m: float
    ) -> tuple[ToolPose, list[Array]]:
        """Returns the pose that is reached and the lines to it: the best way out, backwards."""
        target, there = self.paths.reach(target)
        if target.tilt:  # many poses are tried, and most fail here, before any line is solved
            self.check([there], opening_m, grasp.item if grasp else None)
        lines = self.lines(there, self._ways_out(target, scene, grasp)[0])
        return target, [line[::-1] for line in reversed(lines)]

    def _ways_out(self, tool: ToolPose, scene: Scene, grasp: Grasp | None) -> list[list[ToolPose]]:
        hang, load = (-grasp.offset.z, grasp.item.size.length) if grasp else (0.0, 0.0)
        underside = Pose(tool.x, tool.y, tool.z - hang)
        space = scene.support(underside)
        if space and space.opening == FRONT:
            lifted = tool.shifted(up=LIFT_M if grasp else 0.0)
            inside = space.pose.to_local(tool.x, tool.y)[0] + space.size.x / 2
            slant = max(math.cos(tool.yaw - space.pose.yaw), 0.5)
            back = -(inside + load / 2 + _STAND_OFF_M / 2) / slant
            ways = [[lifted, lifted.shifted(back)]] if grasp else []
            return [*ways, [tool.shifted(back)], [tool.withdrawn(0.03), tool.shifted(back, 0.02)]]
        tops = [self.workcell.table_z]
        tops += [s.pose.z + s.size.z for s in scene.compartments if s.opening != FRONT]
        tops += [s.pose.z + s.slide.clear_m + BOARD_M for s in scene.drawers if s.slide]
        shelves = {HAND, *(s.name for s in scene.compartments if s.opening == FRONT)}
        tops += [item.top for item in scene.objects if item.place not in shelves]
        clear = tool._replace(z=max(max(tops) + hang + _HEADROOM_M, tool.z + _HEADROOM_M))
        if abs(tool.tilt) < 0.1:
            return [[clear], []]
        ways = [[tool.shifted(up=_STAND_OFF_M)], [clear], [tool.shifted(up=LIFT_M)], []]
        return ways if grasp else [[tool.withdrawn(_STAND_OFF_M)], *ways]

    def lines(self, start: Array, waypoints: Sequence[ToolPose]) -> list[Array]:
        """Returns straight lines of the tool through the waypoints."""
        lines: list[Array] = []
        for waypoint in waypoints:
            lines.append(self.paths.line(lines[-1][-1] if lines else start, waypoint))
        return lines

    def check(self, way: list[Array], opening_m: float, item: SceneObject | None) -> None:
        """Raises `NoPath` at the first collision along a way."""
        for positions in sampled(way):
            if hits := self.checker.collisions(positions, opening_m):
                raise refusal(hits[0], item)


def refusal(hit: Collision, item: SceneObject | None) -> NoPath:
    """Returns the refusal for a collision.

    Only a held object that hits furniture is learned from. Any other collision is put down to the
    present arrangement.
    """
    what = f"the {item.name}" if hit.by_held_object and item else "the hand"
    misfit = hit.kind == Kind.FURNITURE and hit.by_held_object
    return NoPath(f"{what} would hit {hit.obstacle}", Cause.NO_PATH if misfit else Cause.OBSTRUCTED)
