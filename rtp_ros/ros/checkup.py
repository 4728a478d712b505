"""The doctor's checks that need no ROS: the grips, the reach, the camera's pose and the model."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from rtp_ros.config.drawers import drawer_parts
from rtp_ros.config.schema import Config
from rtp_ros.config.workcell import Workcell
from rtp_ros.domains.tabletop.skills.open_close import OpenDrawer
from rtp_ros.domains.tabletop.state.actions import Grip, Place
from rtp_ros.domains.tabletop.state.scene import (
    CYLINDER,
    FRONT,
    HAND,
    Compartment,
    Scene,
    SceneObject,
    Size,
    Solid,
    View,
)
from rtp_ros.install.model import ensure_models
from rtp_ros.loop.cancel import Cancel
from rtp_ros.perception.frame import Frame
from rtp_ros.perception.table import find_table
from rtp_ros.robot.grasps import grasp_at, grasp_poses
from rtp_ros.robot.paths import NoPath
from rtp_ros.robot.planning import MotionPlanner
from rtp_ros.robot.reaching import ArmReach
from rtp_ros.ros.finding import Finding
from rtp_ros.support.errors import TaskError, UsageError

_DISTINCT, _LEAST_IN_VIEW, _FARTHEST_CAMERA_M = 1.2, 0.9, 10.0
_PROBE = SceneObject("test object", "", CYLINDER, Size(0.025, 0.025, 0.08), place=HAND)
_CALIBRATE = "Calibrate the camera, with easy_handeye2 for one, and check workcell.table_z."


def check_grips(config: Config) -> Finding:
    """Returns the finding on whether the three grips' forces differ enough."""
    gripper = config.arm.gripper
    low, high = gripper.least_n, gripper.most_n
    gentle, normal, firm = (min(max(gripper.force(grip), low), high) for grip in Grip)
    text = f"the gripper applies {gentle:g}, {normal:g} and {firm:g} N"
    if normal >= _DISTINCT * gentle and firm >= _DISTINCT * normal:
        return Finding("grips", text)
    remedy = f"Spread arm.gripper's gentle_n, normal_n and firm_n between {low:g} and {high:g}."
    return Finding("grips", f"{text}, so the three grips hardly differ", remedy)


def check_reach(config: Config, obstacles: Sequence[Solid] = ()) -> Iterator[Finding]:
    """Yields findings on the look pose, and on whether each compartment can be reached."""
    planner, rooms = MotionPlanner(config), config.home.rooms if config.home else ()
    planner.checker.avoid([] if rooms else list(obstacles))  # they hold for where the base is now
    look_pose = np.array(config.arm.look_pose)
    if hits := planner.checker.collisions(look_pose, planner.fingers.widest_m):
        yield Finding("look pose", f"the arm would touch {hits[0].obstacle}", "Move arm.look_pose.")
    elif abs(tilt := planner.kinematics.tool_pose(look_pose).tilt) > max(0.3, config.arm.max_tilt):
        text = f"the hand leans by {math.degrees(abs(tilt)):.0f} degrees"
        yield Finding("look pose", text, "Choose an arm.look_pose in which it points down.")
    if not config.has_places:
        yield Finding("reach", "there is no compartment", "Add workcell.compartments.")
    for cell in [config.workcell_at(room.name) for room in rooms] or [config.workcell]:
        planner.set_workcell(cell)
        yield from _check_compartments(planner, cell.spaces())
        yield from _check_drawers(planner, cell)


def _check_compartments(planner: MotionPlanner, spaces: Iterable[Compartment]) -> Iterator[Finding]:
    for space in spaces:
        size = _PROBE.size._replace(z=0.08 if space.opening == FRONT else space.size.z + 0.03)
        item = replace(_PROBE, size=size, pose=space.pose)
        view = View(Scene((item,), (space,)))
        tool, _ = grasp_poses(item, view.scene, planner.fingers)[0]
        grasp, subject = grasp_at(item, tool, size.width, view), f"reach of {space.name}"
        try:
            start = planner.paths.home(tool.tilt)
            ArmReach(planner, view, grasp, start, Cancel()).plan(Place(item.name, space.name))
            yield Finding(subject, "a small object can be set down there")
        except NoPath as problem:
            remedy = "Check its at, size and floor, and the safety section; or move it."
            yield Finding(subject, str(problem), remedy)


def _check_drawers(planner: MotionPlanner, cell: Workcell) -> Iterator[Finding]:
    shut = tuple(drawer_parts(drawer, cell.table_z).inside for drawer in cell.drawers)
    for space in shut:
        reach = ArmReach(planner, View(Scene((), shut)), None, planner.paths.home(0.0), Cancel())
        try:
            reach.plan(OpenDrawer(space.name))
            yield Finding(f"reach of {space.name}", "it can be pulled right out")
        except NoPath as problem:
            remedy = "Check its at, travel and handle, which the hand takes from above."
            yield Finding(f"reach of {space.name}", str(problem), remedy)


def check_camera_pose(frame: Frame, config: Config) -> Iterator[Finding]:
    """Yields findings on whether the table and the compartments are seen where they should be."""
    cell = config.workcell
    if (away_m := math.hypot(*frame.mount.position)) > _FARTHEST_CAMERA_M:
        text = f"it is {away_m:.0f} m from the arm's base"
        yield Finding("camera pose", text, "Give the calibration in metres, and not millimetres.")
        return
    try:
        table = find_table(frame.points(), frame, cell)
    except TaskError:
        yield Finding("camera pose", "no table is seen where it should be", _CALIBRATE)
        return
    text = f"the table is seen {table.describe()}, with {1000 * table.noise_m:.1f} mm of noise"
    amiss = abs(table.offset_m) > max(cell.tolerance, 0.003) or table.tilt_deg > 1
    yield Finding("camera pose", text, _CALIBRATE if amiss else "")
    if cell.camera_link:
        yield _check_coverage(frame, cell)
    for space in cell.spaces():
        ahead = frame.nearer_than(np.array([space.pose[:3]]))[0]
        if ahead < -0.02 or math.isinf(ahead):
            what = "lies outside the image" if math.isinf(ahead) else "is not where it was measured"
            remedy = "Check its at and floor, or move the camera."
            yield Finding(f"view of {space.name}", f"its floor {what}", remedy)


def _check_coverage(frame: Frame, cell: Workcell) -> Finding:
    """Returns the finding on whether a camera on the arm sees the table from the look pose."""
    x, y = np.meshgrid(np.linspace(*cell.table_x, 21), np.linspace(*cell.table_y, 21))
    spots = np.c_[x.ravel(), y.ravel(), np.full(x.size, cell.table_z)]
    share = float(np.mean(~np.isinf(frame.nearer_than(spots))))
    remedy = "Raise arm.look_pose, or narrow workcell.table_x and table_y."
    text = f"{share:.0%} of it is in the image at the look pose"
    return Finding("view of the table", text, remedy if share < _LEAST_IN_VIEW else "")


def check_model(config: Config) -> Finding:
    """Returns the finding on whether the model and its adapters load. It may download them."""
    try:
        ensure_models(config)
        from rtp_ros.domains.tabletop.models.pretrained import Pretrained

        Pretrained(config.model)
    except UsageError as error:
        return Finding("model", str(error), "docs/models.md says how a model is set up.")
    return Finding("model", f"{config.model.name} loads, with its adapters")
