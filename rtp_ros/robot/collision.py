"""Collision checks of the arm and its load: against the workcell, the owner's limits, and all
that the camera saw."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

import mink
import mujoco
import numpy as np

from rtp_ros.config.schema import Config
from rtp_ros.config.workcell import Region, Workcell
from rtp_ros.domains.tabletop.state.scene import HAND, Pose, SceneObject, Size, Solid, View
from rtp_ros.robot.containers import container_walls, loose_clutter
from rtp_ros.robot.description import ARM_MARGIN_M, TOOL, add_solid, hand_bodies, load_spec
from rtp_ros.robot.drawers import moving_parts
from rtp_ros.robot.drivers import Array
from rtp_ros.robot.fingers import Fingers
from rtp_ros.robot.grasps import Grasp, is_plain, own_clutter
from rtp_ros.robot.height_map import height_map
from rtp_ros.robot.kinematics import ToolPose

_HELD_MARGIN_M = _SLACK_M = 0.0005
_BERTH_M = 0.015
"""The margin that a fast, unguarded move keeps from everything, since nothing is measured
exactly."""
_HOLLOW_M = 0.008
"""A hand this deep in an object's fitted solid is in a hollow of it, such as a bowl that it has let
go of. Such depths are computed only roughly."""
_PATH_RESOLUTION_RAD = 0.015
_LOAD, _SWUNG = "rtp_load", "rtp_swung_load"


class Kind(Enum):
    """What sort of obstacle was hit. `TOLD_OF` is one that another program reported."""

    FURNITURE = auto()
    FORBIDDEN = auto()
    TOLD_OF = auto()
    OBJECT = auto()
    TARGET = auto()
    ARM = auto()


@dataclass(frozen=True)
class Collision:
    """One contact or near miss of the arm or its load. A negative distance is an overlap."""

    obstacle: str
    kind: Kind
    by_held_object: bool
    geom: int
    distance_m: float


class CollisionChecker:
    """A MuJoCo model of the arm among its obstacles, against which poses and paths are checked."""

    def __init__(self, config: Config, fingers: Fingers) -> None:
        self._arm, self._fingers = config.arm, fingers
        self._bare, self._workspace = load_spec(self._arm, visuals=False), config.safety.workspace
        self._hand = hand_bodies(self._bare.compile())
        self._keep_out = [z.solid(f"the keep-out box '{z.name}'") for z in config.safety.keep_out]
        self._told_of: list[Solid] = []
        self.set_workcell(config.workcell)

    @property
    def forbidden(self) -> list[Solid]:
        """Where nothing may be set down or slid, though the camera may see nothing there."""
        above = (s for s in self._told_of if s.pose.z + s.size.z > self._cell.table_z)
        return [*self._keep_out, *above]

    @property
    def hand_links(self) -> list[str]:
        """The links that may touch what is held."""
        return self._hand

    def avoid(self, solids: list[Solid]) -> None:
        """Replaces the obstacles that another program has told of."""
        if solids != self._told_of:
            self._told_of = solids
            self.set_workcell(self._cell)

    def set_workcell(self, cell: Workcell) -> None:
        """Rebuilds the fixed obstacles for a workcell, and clears the scene."""
        self._cell, self._fixed = cell, self._bare.copy()
        self._obstacles: list[tuple[str, Kind]] = []
        table = Solid(Pose(z=cell.table_z - 0.1), Size(4.0, 4.0, 0.1), "the table")
        if (z := cell.table_z) > 0:  # a table above the base cannot carry the arm, so it is bounded
            table = Region(x=cell.table_x, y=cell.table_y, z=(z - 0.1, z)).solid("the table")
        for solid in (table, *cell.furniture()):
            self._add(self._fixed, solid, solid.name, Kind.FURNITURE)
        for solid in (*self._keep_out, *_around(self._workspace)):
            self._add(self._fixed, solid, solid.name, Kind.FORBIDDEN)
        for solid in self._told_of:
            self._add(self._fixed, solid, solid.name, Kind.TOLD_OF)
        self._fixed_count = len(self._obstacles)
        self._shown: object = None
        self.set_scene(None, None)

    def set_scene(
        self, view: View | None, grasp: Grasp | None, target: SceneObject | None = None
    ) -> None:
        """Puts a view's obstacles in the model, and the grasped object in the hand.

        Only the fingers may touch the `target`, and not in a transit.
        """
        if self._shown == (view, grasp, target):
            return
        self._shown, spec = (view, grasp, target), self._fixed.copy()
        del self._obstacles[self._fixed_count :]
        for thing, name, kind in _obstacles(view, grasp, target, self._fingers) if view else ():
            self._add(spec, thing, name, kind)
        for solid in moving_parts(self._cell, view.scene) if view else ():
            self._add(spec, solid, solid.name, Kind.FURNITURE)
        loads = _add_load(spec, grasp) if grasp else []
        for load, body in itertools.product(loads, self._hand):
            spec.add_exclude(bodyname1=load, bodyname2=body)
        for geom in spec.geoms:
            geom.margin = _BERTH_M
        model = self._model = spec.compile()
        self._data = mujoco.MjData(model)
        self._load = model.body(_LOAD).id if grasp else -1
        self._swung = model.body(_SWUNG).id if _SWUNG in loads else -1
        palm, pads = model.body(TOOL).weldid[0], self._arm.gripper.fingers
        hand = map(model.body, self._hand)
        self._finger_ids = {own.id for own in hand if own.weldid[0] != palm or own.name in pads}
        self._joints = [model.joint(name).qposadr[0] for name in self._arm.joints]
        self._finger_joints = [model.joint(name).qposadr[0] for name in self._fingers.joints]
        self._names = {model.geom(f"#{at}").id: what for at, what in enumerate(self._obstacles)}

    def collisions(self, positions: Array, opening_m: float, wide: bool = False) -> list[Collision]:
        """Returns all that is too near in one pose. With `wide`, the margin is a transit's."""
        model, data = self._model, self._pose(positions, opening_m)
        mujoco.mj_collision(model, data)
        found = []
        for pair, distance in zip(data.contact.geom.tolist(), data.contact.dist, strict=True):
            other, own = sorted(pair, key=lambda geom: geom not in self._names)
            name, kind = self._names.get(other, ("the arm itself", Kind.ARM))
            body, bodies = model.geom_bodyid[own], model.geom_bodyid[pair].tolist()
            held = self._load in bodies or self._swung in bodies
            if self._swung in bodies and not wide:  # a guarded move feels it touch down
                continue
            is_finger = body in self._finger_ids
            margin = _HELD_MARGIN_M if held else ARM_MARGIN_M
            margin = _BERTH_M if wide and kind != Kind.ARM else margin
            if distance < margin and not (kind == Kind.TARGET and is_finger and not wide):
                found.append(Collision(name, kind, held, other, float(distance)))
        return found

    def first_collision(
        self, path: Sequence[Array], opening_m: float, leaving: bool = False
    ) -> Collision | None:
        """Returns the first collision along straight lines in joint space, if there is one.

        An arm that is `leaving` may start in touch with things, so long as it goes no deeper.
        """
        return self._first(
            path, opening_m, False, self.collisions(path[0], opening_m) if leaving else []
        )

    def first_near_miss(self, path: Sequence[Array], opening_m: float) -> Collision | None:
        """Returns where a path first comes within the wide margin, nearer than its own ends do."""
        near = [hit for end in (path[0], path[-1]) for hit in self.collisions(end, opening_m, True)]
        ends_touch = self.collisions(path[0], opening_m) + self.collisions(path[-1], opening_m)
        return ends_touch[0] if ends_touch else self._first(path, opening_m, True, near)

    def _first(
        self, path: Sequence[Array], opening_m: float, wide: bool, excused: list[Collision]
    ) -> Collision | None:
        allowed: dict[int, float] = {}
        for touch in excused:
            is_hollow = touch.kind == Kind.OBJECT and touch.distance_m < -_HOLLOW_M
            deepest = 2 * touch.distance_m if is_hollow else touch.distance_m - _SLACK_M
            allowed[touch.geom] = min(deepest, allowed.get(touch.geom, 1.0))
        for positions in sampled(path):
            for collision in self.collisions(positions, opening_m, wide):
                if collision.distance_m < allowed.get(collision.geom, 1.0):
                    return collision
        return None

    def arm_boxes(self, positions: Array, opening_m: float) -> tuple[float, ...]:
        """Returns boxes around the arm and its load, in the form of `Expectation.arm`."""
        model, data = self._model, self._pose(positions, opening_m)
        own = [geom for geom in range(model.ngeom) if geom not in self._names]
        axes, (middles, halves) = data.geom_xmat[own], np.hsplit(model.geom_aabb[own], 2)
        centres = data.geom_xpos[own] + np.einsum("nij,nj->ni", axes.reshape(-1, 3, 3), middles)
        return tuple(np.hstack([centres, axes, halves]).ravel().tolist())

    def _pose(self, positions: Array, opening_m: float) -> mujoco.MjData:
        self._data.qpos[self._joints] = positions
        self._data.qpos[self._finger_joints] = self._fingers.all_positions(opening_m)
        mujoco.mj_kinematics(self._model, self._data)
        return self._data

    def _add(self, spec: mujoco.MjSpec, thing: Solid | SceneObject, name: str, kind: Kind) -> None:
        shape = thing.shape if isinstance(thing, SceneObject) else ""
        add_solid(spec.worldbody, thing.pose, thing.size, shape, name=f"#{len(self._obstacles)}")
        self._obstacles.append((name, kind))


def _add_load(spec: mujoco.MjSpec, grasp: Grasp) -> list[str]:
    """Hangs the object in the hand, and again as it would swing. Returns the bodies' names."""
    upright = ToolPose(0, 0, 0, 0, grasp.tilt).rotation().inverse()
    turns = {_LOAD: upright}
    if grasp.swing_rad:
        swing = mink.SO3.from_x_radians(-math.copysign(grasp.swing_rad, grasp.offset.y))
        turns[_SWUNG] = upright @ swing
    for name, turn in turns.items():
        load = spec.body(TOOL).add_body(name=name, quat=turn.wxyz)
        for tier in grasp.hull or (Solid(grasp.offset, grasp.item.size),):
            add_solid(load, tier.pose, tier.size, grasp.item.shape)
        for part in grasp.appendages:
            add_solid(load, part.pose, part.size)
    return list(turns)


def _obstacles(
    view: View, grasp: Grasp | None, target: SceneObject | None, fingers: Fingers
) -> Iterator[tuple[Solid | SceneObject, str, Kind]]:
    """Yields a view's obstacles, each with its name and kind.

    A container counts by its walls. One that is held is no obstacle, nor is what it holds. A target
    that its fitted solid describes badly counts by its own points.
    """
    scene, wanted, own = view.scene, target.name if target else None, []
    carried = {HAND, grasp.item.name} if grasp else {HAND}
    hollow = {space.name for space in scene.containers}
    for item in scene.objects:
        name, is_wanted = f"the {item.name}", item.name == wanted
        if item.place in carried or item.name in hollow:
            continue
        if is_wanted and view.surfaces.get(item.name) and not is_plain(item, view, fingers):
            own = own_clutter(item, view)
            yield from ((s, name, Kind.TARGET) for s in height_map(item, view).blocks(item.pose))
        else:
            yield item, name, Kind.TARGET if is_wanted else Kind.OBJECT
    for space in scene.containers:
        for solid in container_walls(space) if space.name not in carried else ():
            yield solid, solid.name, Kind.TARGET if space.name == wanted else Kind.FURNITURE
    for solid in loose_clutter(view):
        if solid not in own:
            yield solid, "something unrecognised", Kind.OBJECT


def sampled(path: Sequence[Array]) -> Iterator[Array]:
    """Yields joint positions along a path, close enough together for collision checks."""
    yield path[0]
    for start, end in itertools.pairwise(path):
        steps = 1 + int(np.abs(end - start).max() / _PATH_RESOLUTION_RAD)
        yield from np.linspace(start, end, steps + 1)[1:]


def _around(workspace: Region) -> Iterator[Solid]:
    """Yields six thick walls around the workspace."""
    whole = {axis: (low - 2, high + 2) for axis, (low, high) in workspace}
    for axis, (low, high) in workspace:
        for span in ((low - 2, low), (high, high + 2)):
            yield workspace.model_copy(update=whole | {axis: span}).solid("the workspace's limit")
