"""Drawers as obstacles at their present place, and the poses in which the hand takes a handle."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from rtp_ros.config.drawers import drawer_bounds, drawer_parts
from rtp_ros.config.workcell import MeasuredDrawer, Workcell
from rtp_ros.domains.tabletop.state.scene import (
    BOX,
    HAND,
    Pose,
    Scene,
    SceneObject,
    Solid,
    View,
    footprint_gap,
)
from rtp_ros.robot.containers import loose_clutter
from rtp_ros.robot.fingers import Fingers
from rtp_ros.robot.grasps import Grasp
from rtp_ros.robot.kinematics import ToolPose

_FINGER_GAPS_M = (0.015, 0.008, 0.004)
_RAISED_M = (0.0, 0.005)


def moving_parts(cell: Workcell, scene: Scene) -> Iterator[Solid]:
    """Yields each drawer's boxes. One that the scene lacks may be anywhere along its travel."""
    for drawer in cell.drawers:
        if (space := scene.compartment(drawer.name)) and space.slide:
            yield from drawer_parts(drawer, cell.table_z, space.slide.out_m).moving
        else:
            yield drawer_bounds(drawer, cell.table_z, drawer.travel)


def handle_grasps(
    drawer: MeasuredDrawer, table_z: float, out_m: float, fingers: Fingers
) -> Iterator[tuple[ToolPose, float, Grasp]]:
    """Yields tool poses over the middle of the bar, each with its opening, the roomiest first."""
    bar, width_m = drawer_parts(drawer, table_z, out_m).bar, drawer.handle.thickness
    item = SceneObject(f"handle of the {drawer.name}", "", BOX, bar.size, bar.pose, drawer.name)
    yaw = math.remainder(bar.pose.yaw + math.pi / 2, math.pi)
    for raised_m in _RAISED_M:
        tool = ToolPose(*bar.pose[:2], bar.pose.z + width_m / 2 + raised_m, yaw)
        tool = tool.withdrawn(fingers.protrusion(width_m))
        offset = Pose(*tool[:4]).seeing(bar.pose)
        grasp = Grasp(item, offset, 0.0, width_m, is_thin=True, is_fixed=True)
        for gap_m in _FINGER_GAPS_M:
            yield tool, min(width_m + 2 * gap_m, fingers.widest_m), grasp


def struck_by(
    drawer: MeasuredDrawer, table_z: float, ends_m: Sequence[float], view: View, zones: list[Solid]
) -> str:
    """Returns the first thing that a drawer would run into between two extensions, if any."""
    scene, inside = view.scene, {item.name for item in view.scene.load_of(drawer.name)}
    things = [
        Solid(item.pose, item.size, f"the {item.name}")
        for item in scene.objects
        if item.place != HAND and item.name not in inside
    ]
    things += (Solid(s.pose, s.size, "something unrecognised") for s in loose_clutter(view))
    start, length_m = drawer_parts(drawer, table_z, ends_m[0]), abs(ends_m[1] - ends_m[0])
    things = [t for t in things if not start.inside.contains(*t.pose[:2])]
    for box in drawer_parts(drawer, table_z, sum(ends_m) / 2).moving:
        size = box.size._replace(x=box.size.x + length_m)
        for thing in (*things, *zones):
            is_level = -thing.size.z < thing.pose.z - box.pose.z < box.size.z
            if is_level and footprint_gap(box.pose, size, thing.pose, thing.size) < 0:
                return thing.name
    return ""
