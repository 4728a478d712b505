"""The poses in which the hand could set down what it holds."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence

import numpy as np

from rtp_ros.config.drawers import drawer_bounds
from rtp_ros.config.workcell import Workcell
from rtp_ros.domains.tabletop.state.scene import (
    CYLINDER,
    FRONT,
    HAND,
    Compartment,
    Pose,
    Scene,
    Size,
    Solid,
    View,
    footprint_gap,
)
from rtp_ros.domains.tabletop.state.spots import free_spots, neighbours
from rtp_ros.robot.grasps import Grasp

_ROUND_YAWS = (0.0, math.pi / 4, -math.pi / 4, math.pi / 2)
_ENTRY_SWERVES = (0.0, 0.3, -0.3)
_TABLE_GAPS_M = (0.08, 0.04, 0.02)
_SIDE_GAP_M = 0.004
_MOST_CROWDED = 3


def rests_in(space: Compartment, grasp: Grasp, scene: Scene) -> list[Pose]:
    """Returns poses for the held object in a compartment, the best first."""
    size, held = grasp.item.size, scene.held or grasp.item
    if space.several or space.opening == FRONT:
        others = neighbours(scene, space.name, held)
        spots = free_spots(space, size, others)
        turns = _ENTRY_SWERVES if space.opening == FRONT else (0.0, math.pi / 2)
        rests = [s._replace(yaw=s.yaw + turn + grasp.offset.yaw) for s in spots for turn in turns]
        return rests + (_crowded(space, grasp, others) if space.outer else [])
    if grasp.item.shape == CYLINDER:
        return [space.pose._replace(yaw=yaw + grasp.offset.yaw) for yaw in _ROUND_YAWS]
    choices = []
    for turn, x, y in ((0.0, size.x, size.y), (math.pi / 2, size.y, size.x)):
        gap = min(space.size.x - x, space.size.y - y) / 2
        tool_yaw = math.remainder(space.pose.yaw + turn - grasp.offset.yaw, math.pi)
        choices.append((gap, abs(tool_yaw), space.pose._replace(yaw=tool_yaw + grasp.offset.yaw)))
    enough = min(0.008, space.clearance(size) - 0.001)
    return [rest for gap, _, rest in sorted(choices, key=lambda c: c[1]) if gap >= enough]


def _crowded(space: Compartment, grasp: Grasp, others: Sequence[tuple[Pose, Size]]) -> list[Pose]:
    """Returns poses in a found container that may be on its slope, or on what it already holds:
    the lowest few of each kind, and among those the nearest to the middle."""
    size, outer = grasp.item.size, space.outer or space.size
    room = [max(0.0, (side - size.width) / 2 - _SIDE_GAP_M) for side in outer[:2]]
    ranked = []
    for x, y in itertools.product(*(np.linspace(-half, half, 13).tolist() for half in room)):
        spot, out = space.pose.carrying(Pose(x, y)), math.hypot(x, y)
        if not space.is_round or out <= room[0]:
            under = (other for other in others if footprint_gap(spot, size, *other) < _SIDE_GAP_M)
            ranked.append((max((p.z + s.z for p, s in under), default=-math.inf), out, spot))
    beside = [spot for top, _, spot in sorted(ranked) if top == -math.inf]
    heaped = [spot for top, _, spot in sorted(ranked) if top > -math.inf]
    spots = beside[:_MOST_CROWDED] + heaped[:_MOST_CROWDED]
    return [s._replace(yaw=s.yaw + turn + grasp.offset.yaw) for s in spots for turn in _ROUND_YAWS]


def with_turns(rests: Sequence[Pose], grasp: Grasp) -> list[Pose]:
    """Returns the poses and then, for a round thing, the same ones with the hand turned."""
    turns = _ROUND_YAWS if grasp.item.shape == CYLINDER and not grasp.tilt else (0.0,)
    return [rest._replace(yaw=rest.yaw + turn) for turn in turns for rest in rests]


def rests_on_table(cell: Workcell, grasp: Grasp, view: View, shunned: list[Solid]) -> list[Pose]:
    """Returns free poses on the table: roomy ones first, and among those the easiest to reach."""
    size, scene = grasp.item.size, view.scene
    things = [(item.pose, item.size) for item in scene.objects if item.place != HAND]
    things += [(space.pose, space.outer or space.size) for space in scene.compartments]
    things += [(s.pose, s.size) for s in (*view.clutter, *shunned) if s.pose.z < cell.table_z + 0.4]
    swept = (drawer_bounds(drawer, cell.table_z, drawer.travel) for drawer in cell.drawers)
    things += [(solid.pose, solid.size) for solid in swept]
    edge = size.length / 2 + 0.02
    grid = itertools.product(
        np.arange(cell.table_x[0] + edge, cell.table_x[1] - edge, 0.03).tolist(),
        np.arange(cell.table_y[0] + edge, cell.table_y[1] - edge, 0.03).tolist(),
    )
    ranked = []
    for x, y in grid:
        if cell.reach[0] <= math.hypot(x, y) <= cell.reach[1]:
            yaw = grasp.offset.yaw + (math.atan2(y, x) if grasp.tilt else 0.0)
            spot = Pose(x, y, cell.table_z, yaw)
            gap = min((footprint_gap(spot, size, *thing) for thing in things), default=math.inf)
            if gap >= _TABLE_GAPS_M[-1]:
                cramped = sum(gap < wanted for wanted in _TABLE_GAPS_M)
                ranked.append((cramped, abs(math.hypot(x, y) - sum(cell.reach) / 2), spot))
    return [spot for *_, spot in sorted(ranked)[:24]]
