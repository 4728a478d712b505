"""A user's whole MJCF scene: where the arm stands in it, its objects, and its fixtures."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from rtp_ros.config.workcell import Workcell
from rtp_ros.domains.tabletop.state.scene import Pose, Size, Solid, footprint_gap
from rtp_ros.sim.mjcf_files import Mjcf
from rtp_ros.sim.model_limits import ModelError, check_file
from rtp_ros.sim.object_models import ObjectModel, check_extent, measured
from rtp_ros.sim.pieces import Piece
from rtp_ros.sim.resting import upright_box

ARM_SITE = "arm"
_SETTLING_S, _MOST_STEPS = 1.5, 3000
_LEAST_TABLE_M, _LEVEL_M, _AHEAD_M = 0.3, 0.004, 0.5
_ARM = Solid(Pose(-0.05, 0.0, 0.02), Size(0.3, 0.2, 0.7))
"""The room that an arm needs around its base."""


@dataclass(frozen=True, eq=False)
class UserScene:
    """A loaded MJCF scene, in the arm's base frame, with the work surface at z = 0."""

    fixtures: tuple[Piece, ...]
    obstacles: tuple[Solid, ...]
    """Boxes around the fixtures that rise above the work surface."""
    table: Solid | None
    """The work surface. A scene that has none gets the simulator's table."""
    objects: dict[str, tuple[ObjectModel, Pose]]

    def cropped(self, cell: Workcell) -> Workcell:
        """Returns the workcell with no more of a work area than the surface covers."""
        if self.table is None:
            return cell
        pose, size = self.table.pose, self.table.size
        corners = [pose.to_base(a * size.x / 2, b * size.y / 2) for a in (-1, 1) for b in (-1, 1)]
        spans = {}
        for key, values in zip(("table_x", "table_y"), zip(*corners, strict=True), strict=True):
            low, high = getattr(cell, key)
            spans[key] = round(max(low, min(values)), 4), round(min(high, max(values)), 4)
            if spans[key][1] - spans[key][0] < _LEAST_TABLE_M / 2:
                raise ModelError(f"its table is not in front of the site {ARM_SITE!r}, along its x")
        return cell.model_copy(update=spans)


def load_scene(path: Path, cell: Workcell) -> UserScene:
    """Reads a scene. Its free bodies start where they come to rest, and the rest is fixed."""
    check_file(path)
    file = Mjcf(path)
    fixtures = file.pieces(set(range(file.model.nbody)) - set(file.free_bodies))
    site = mujoco.mj_name2id(file.model, mujoco.mjtObj.mjOBJ_SITE, ARM_SITE)
    given = None
    if site >= 0:
        turn = file.data.site_xmat[site]
        x, y, z = file.data.site_xpos[site].tolist()
        given = Pose(x, y, z, math.atan2(turn[3], turn[0]))
    if not (fixtures or len(file.free_bodies)):
        raise ModelError("it has no geoms")
    if any(piece.solid for piece in fixtures):
        _settle(file)
    objects = dict(_objects(file))
    boxes = [Solid(*upright_box(own.points()), "a fixture") for own in fixtures if own.solid]
    poses = [pose for _, pose in objects.values()]
    table = _work_surface(boxes, poses)
    height = _top(table) if table else min((pose.z for pose in poses), default=0.0)
    obstacles = [box for box in boxes if _top(box) > height + _LEVEL_M]
    stands = [given] if given else _stands(table, poses, cell)
    free = (own for stand in stands if _has_room(own := stand._replace(z=height), obstacles))
    if (base := next(free, None)) is None:
        raise ModelError(
            f"its fixtures leave the arm no room; put a site named {ARM_SITE!r} where the arm's "
            "base should be, and leave out any robot of the scene's own"
        )
    back = Rotation.from_euler("z", -base.yaw)
    return UserScene(
        tuple(piece.moved(-back.apply(base[:3]), back) for piece in fixtures),
        tuple(replace(box, pose=base.seeing(box.pose)) for box in obstacles),
        table and replace(table, pose=base.seeing(table.pose)),
        {name: (model, base.seeing(pose)) for name, (model, pose) in objects.items()},
    )


def _settle(file: Mjcf) -> None:
    """Lets the free bodies fall, since scenes often start them a little above the table."""
    model, data = file.model, file.data
    fixed = ~np.isin(model.body_rootid[model.dof_bodyid], file.free_bodies)
    model.dof_armature[fixed] = 1e9  # the other joints stay where they are
    mujoco.mj_step(model, data, min(round(_SETTLING_S / model.opt.timestep), _MOST_STEPS))
    mujoco.mj_kinematics(model, data)


def _objects(file: Mjcf) -> Iterator[tuple[str, tuple[ObjectModel, Pose]]]:
    names = set()
    for body in file.free_bodies:
        written = file.model.body(body).name
        if not (name := re.sub(r"[\s_/]+", " ", written).strip().lower()):
            raise ModelError("one of its free bodies has no name; objects are known by theirs")
        if name in names:
            raise ModelError(f"two of its free bodies would be called {name!r}")
        names.add(name)
        try:
            if not (pieces := file.pieces([body])):
                raise ModelError("it has no geom")
            check_extent(pieces)
            model, pose = measured(pieces)
            if file.data.cvel[body, 5] < -1:
                raise ModelError("it falls, since nothing solid is under it")
        except ModelError as error:
            raise ModelError(f"the free body {written!r}: {error}") from error
        yield name, (replace(model, mass=float(file.model.body_subtreemass[body])), pose)


def _top(box: Solid) -> float:
    return box.pose.z + box.size.z


def _work_surface(boxes: Sequence[Solid], poses: Sequence[Pose]) -> Solid | None:
    """Returns the top on which most objects stand. Failing that, a table before the floor."""

    def merit(box: Solid) -> tuple[int, bool, float]:
        level = (pose for pose in poses if abs(pose.z - _top(box)) < _LEVEL_M)
        carried = sum(footprint_gap(own, Size(0, 0, 0), box.pose, box.size) < 0 for own in level)
        return carried, _top(box) > lowest + _LEVEL_M, box.size.area

    wide = [box for box in boxes if box.size.width >= _LEAST_TABLE_M]
    lowest = min(map(_top, wide), default=0.0)
    return max(wide, key=merit, default=None)


def _stands(table: Solid | None, poses: Sequence[Pose], cell: Workcell) -> list[Pose]:
    """Returns places for the arm's base, the best first: those that reach the most objects.
    The scene's origin wins a tie, if the work surface is in front of it."""
    spots = [pose[:2] for pose in poses if not table or pose.z > _top(table) - _LEVEL_M]
    x, y = np.mean(spots or [table.pose[:2] if table else (_AHEAD_M, 0.0)], axis=0).tolist()
    facing = (Pose(x, y, 0.0, turn * math.pi / 2) for turn in (0, 1, -1, 2))
    stands = [own.carrying(Pose(-_AHEAD_M)) for own in facing]
    ahead = Pose(_AHEAD_M), Size(0, 0, 0)
    if not table or footprint_gap(*ahead, table.pose, table.size) < -_LEAST_TABLE_M / 2:
        stands.insert(0, Pose())

    def reached(stand: Pose) -> int:
        return sum(
            cell.reach[0] <= math.hypot(x, y) <= cell.reach[1]
            and cell.table_x[0] < x < cell.table_x[1]
            and cell.table_y[0] < y < cell.table_y[1]
            for x, y in (stand.to_local(*spot) for spot in spots)
        )

    return sorted(stands, key=reached, reverse=True)


def _has_room(base: Pose, obstacles: Sequence[Solid]) -> bool:
    pose = base.carrying(_ARM.pose)
    level = (box for box in obstacles if pose.z < _top(box) and box.pose.z < pose.z + _ARM.size.z)
    return all(footprint_gap(pose, _ARM.size, box.pose, box.size) > 0 for box in level)
