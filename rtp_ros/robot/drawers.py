"""Drawers as obstacles at their present place, and the poses in which the hand takes a handle."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rtp_ros.config.drawers import drawer_bounds, drawer_parts
from rtp_ros.config.workcell import MeasuredDrawer, Workcell
from rtp_ros.domains.tabletop.state.drawers import slid
from rtp_ros.domains.tabletop.state.scene import (
    BOX,
    HAND,
    Compartment,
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


def clutter_in(drawer: Compartment, view: View) -> list[Solid]:
    """Returns the clutter that goes along with a drawer."""
    return [solid for solid in view.clutter if drawer.encloses(solid.pose)]


def slid_view(view: View, drawer: Compartment, out_m: float) -> View:
    """Returns a view with a drawer, and all that was seen in it, pulled out this far."""
    scene, own = slid(view.scene, drawer.name, out_m), clutter_in(drawer, view)
    there = (scene.compartment(drawer.name) or drawer).pose
    clutter = (
        replace(s, pose=there.carrying(drawer.pose.seeing(s.pose))) if s in own else s
        for s in view.clutter
    )
    load = {item.name for item in scene.load_of(drawer.name)}
    surfaces = {name: points for name, points in view.surfaces.items() if name not in load}
    return View(scene, tuple(clutter), surfaces=surfaces)


def without_contents(view: View, drawer: Compartment) -> View:
    """Returns a view without what is in a drawer, which cannot be in that drawer's way."""
    load, own = view.scene.load_of(drawer.name), clutter_in(drawer, view)
    names = {item.name for item in load}
    objects = tuple(item for item in view.scene.objects if item.name not in names)
    spaces = tuple(space for space in view.scene.compartments if space.name not in names)
    clutter = tuple(solid for solid in view.clutter if solid not in own)
    return View(replace(view.scene, objects=objects, compartments=spaces), clutter)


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
    things = [
        Solid(item.pose, item.size, f"the {item.name}")
        for item in view.scene.objects
        if item.place != HAND
    ]
    things += (Solid(s.pose, s.size, "something unrecognised") for s in loose_clutter(view))
    length_m = abs(ends_m[1] - ends_m[0])
    for box in drawer_parts(drawer, table_z, sum(ends_m) / 2).moving:
        size = box.size._replace(x=box.size.x + length_m)
        for thing in (*things, *zones):
            is_level = -thing.size.z < thing.pose.z - box.pose.z < box.size.z
            if is_level and footprint_gap(box.pose, size, thing.pose, thing.size) < 0:
                return thing.name
    return ""
