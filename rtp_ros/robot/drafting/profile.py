"""Puts together a first profile, and the list of what a description cannot tell."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rtp_ros.config.schema import Config
from rtp_ros.robot.description import UNKNOWN_VELOCITY
from rtp_ros.robot.drafting import chain
from rtp_ros.robot.drafting.gripper import MeasuredGripper, measure_gripper
from rtp_ros.robot.drafting.posture import look_poses
from rtp_ros.robot.envelope import usable_reach
from rtp_ros.robot.kinematics import ToolPose
from rtp_ros.robot.paths import OutOfReach
from rtp_ros.robot.planning import MotionPlanner
from rtp_ros.robot.urdf.reading import mount, read_description
from rtp_ros.robot.urdf.tree import Joint, Tree
from rtp_ros.support.errors import UsageError
from rtp_ros.support.files import FORMAT, validate

_MOST_TILT_RAD, _UPRIGHT_RAD = 0.75, 0.02
_ACCELERATION_RAD_S2 = 3.0
_SHOULDER_ABOVE_TABLE_M = 0.3
_SWEEP_RAD, _LOW_M = 0.8, 0.03
_SHUT_M, _WORTHWHILE_M = 0.003, 0.03
_FORCES_N = {"gentle_n": 10, "normal_n": 20, "firm_n": 40}


@dataclass(frozen=True)
class Source:
    """The descriptions, and what the owner says where a guess would be wrong."""

    urdf: str
    xacro_args: dict[str, str] = field(default_factory=dict)
    package_path: tuple[str, ...] = ()
    gripper: str = ""
    mount: str = ""
    wrist: str = ""
    table_z: float | None = None


@dataclass(frozen=True)
class Draft:
    """A drafted profile, whose `arm` is the config section, with findings and open questions."""

    name: str
    arm: dict[str, Any]
    findings: list[str]
    to_confirm: list[str]
    fits_the_simulation: bool
    """Whether it can work at a table that is level with its base, and along the x axis."""


def draft_profile(source: Source) -> Draft:
    """Drafts a profile, or raises a `UsageError` if the description has no arm that can work."""
    robot = read_description(source.urdf, source.xacro_args, source.package_path)
    tree, mounting = Tree(robot), {}
    if source.gripper:
        mounting = {"urdf": source.gripper, "mount": source.mount or chain.flange_of(tree)}
        gripper = read_description(source.gripper, {}, source.package_path)
        mount(robot, gripper, mounting["mount"], (0, 0, 0))
        tree = Tree(robot)
    wrist = _wrist(tree, source.wrist)
    joints, hand = chain.arm_of(tree, wrist), measure_gripper(tree, wrist)
    base, poses = chain.base_of(tree, joints[0]), tree.poses({})
    table_z = source.table_z
    if table_z is None:  # an arm that hangs from a torso does not stand on its table
        shoulder_z = np.linalg.solve(poses[base], poses[joints[1].child])[2, 3]
        table_z = 0.0 if shoulder_z > 0 else round(shoulder_z - _SHOULDER_ABOVE_TABLE_M, 2)
    arm, reach = _posed(_section(source, base, joints, hand, mounting), joints, table_z)
    planner = MotionPlanner(_config(arm, table_z))
    findings = [
        f"{len(joints)} joints, from {joints[0].name} to {wrist.name}, on {base}",
        f"a gripper that {hand.joint} opens to {1000 * planner.fingers.widest_m:.0f} mm",
        f"pointing down, it works from {reach[0]} to {reach[1]} m at least"
        if reach
        else "there is no distance straight ahead at which it can work pointing down",
    ]
    doubts = [*_doubts(tree, joints, hand, arm), *_usual_doubts(arm, table_z)]
    faces_ahead = reach is not None and _turns_both_ways(planner, sum(reach) / 2)
    if reach and not faces_ahead:
        why = "so it reaches only a part of the default table and of a simulated one"
        doubts.insert(0, f"base_frame: the arm does not face along the x axis of {base}, {why}.")
    return Draft(robot.get("name") or "arm", arm, findings, doubts, faces_ahead and not table_z)


def _turns_both_ways(planner: MotionPlanner, distance_m: float) -> bool:
    z = planner.workcell.table_z + _LOW_M
    try:
        for bearing in (-_SWEEP_RAD, _SWEEP_RAD):
            x, y = distance_m * math.cos(bearing), distance_m * math.sin(bearing)
            planner.paths.reach(ToolPose(x, y, z, bearing))
    except OutOfReach:
        return False
    return True


def _wrist(tree: Tree, named: str) -> Joint:
    moving = [name for name, joint in tree.joints.items() if joint.moves]
    if named and named not in moving:
        raise UsageError(f"--wrist: {named!r} is not one of {', '.join(moving)}")
    if not (found := [tree.joints[named]] if named else chain.wrists(tree)):
        raise UsageError(
            f"no gripper is found among the joints ({', '.join(moving) or 'none'}). Turn it on "
            "with the xacro's argument, as NAME:=VALUE, or name its own description with --gripper"
        )
    return found[0]


def _section(
    source: Source, base: str, joints: list[Joint], hand: MeasuredGripper, mounting: dict[str, str]
) -> dict[str, Any]:
    gripper = {"action": "/gripper_controller/gripper_cmd", **mounting, "joint": hand.joint}
    travel = dict(zip(("open", "closed"), _rounded((hand.open, hand.closed), 4), strict=True))
    unlimited = [joint for joint in joints if joint.kind != "continuous" and not joint.span]
    return {
        "profile": "none",
        "urdf": source.urdf,
        "xacro_args": source.xacro_args,
        "package_path": list(source.package_path),
        "base_frame": base,
        "tool_frame": hand.tool_frame,
        "tool_offset": _rounded(hand.tool_offset, 4),
        "tool_axis": hand.tool_axis,
        "tool_yaw": round(hand.tool_yaw, 4) + 0.0,
        "joints": [joint.name for joint in joints],
        "joint_limits": {joint.name: [-3.14, 3.14] for joint in unlimited},
        "max_velocity": {j.name: UNKNOWN_VELOCITY[j.kind] for j in joints if not j.velocity},
        "max_acceleration": [_ACCELERATION_RAD_S2] * len(joints),
        "look_pose": [float(np.mean(joint.span or 0.0)) for joint in joints],
        "max_tilt": _MOST_TILT_RAD,
        "trajectory_action": "/joint_trajectory_controller/follow_joint_trajectory",
        "joint_states": "/joint_states",
        "gripper": gripper | travel | {"fingers": list(hand.fingers)} | _FORCES_N,
    }


def _posed(
    arm: dict[str, Any], joints: list[Joint], table_z: float
) -> tuple[dict[str, Any], tuple[float, float] | None]:
    """Returns the section with the look pose from which the arm reaches most, and that reach."""
    best, best_reach, widest_m = None, None, -math.inf
    for look in look_poses(_config(arm, table_z)):
        yaw = math.remainder(arm["tool_yaw"] + math.pi * look.is_turned, math.tau)
        positions = _rounded(look.positions, 3)
        posed = arm | {
            "tool_yaw": round(yaw, 4),
            "look_pose": positions,
            "max_tilt": _MOST_TILT_RAD * (look.lean_rad > _UPRIGHT_RAD),
            "joint_limits": arm["joint_limits"] | _one_turn(joints, positions),
        }
        reach = usable_reach(MotionPlanner(_config(posed, table_z)))
        if (width_m := reach[1] - reach[0] if reach else 0.0) > widest_m + _WORTHWHILE_M:
            best, best_reach, widest_m = posed, reach, width_m
        if reach and reach[0] < reach[1] / 2:  # no posture does much better
            break
    if best is None:
        raise UsageError(
            f"the hand cannot point down, clear of the arm, over a table at {table_z} m in "
            f"{arm['base_frame']} and along its x axis; give the table's height with --table-z"
        )
    return {key: value for key, value in best.items() if value not in ({}, [])}, best_reach


def _one_turn(joints: list[Joint], look_pose: list[float]) -> dict[str, list[float]]:
    """Keeps joints that could make two turns to one, for the sake of the cables."""
    return {
        joint.name: _rounded(look * (abs(look) > 2) + np.array([-3.14, 3.14]), 2)
        for joint, look in zip(joints, look_pose, strict=True)
        if joint.span and np.ptp(joint.span) > 1.5 * math.tau
    }


def _doubts(
    tree: Tree, joints: list[Joint], hand: MeasuredGripper, arm: dict[str, Any]
) -> Iterator[str]:
    if others := [own.name for own in chain.wrists(tree) if own.name != joints[-1].name]:
        yield f"joints: there is another arm, which ends in {others[0]}; choose with --wrist."
    if carriers := [own.name for own in tree.moved_by(joints[0].parent)]:
        yield (
            f"held_joints: {', '.join(carriers)} will not be moved. Measure the workcell where "
            "they stand, and give their positions if those are not the nearest to 0."
        )
    if unlimited := [own.name for own in joints if own.kind != "continuous" and not own.span]:
        names = ", ".join(unlimited)
        yield f"joint_limits: the description has none for {names}, so they are guessed."
    if slow := arm.get("max_velocity"):
        yield f"max_velocity: the description has none for {', '.join(slow)}, so they are guessed."
    beyond = [own for own in tree.below(joints[-1].child) if own.moves]
    if loose := [own.name for own in beyond if tree.law(own.name).leader != hand.joint]:
        yield (
            f"gripper.joint: no <mimic> ties {', '.join(loose)} to {hand.joint}. The other finger "
            "is taken to mirror the first, and the driver must move it so."
        )
    if hand.closed_gap_m > _SHUT_M:
        yield (
            f"gripper.closed: the pads stay {1000 * hand.closed_gap_m:.0f} mm apart, so nothing "
            "thinner can be held, and openings are understated by that much."
        )
    if "mount" in arm["gripper"]:
        yield (
            f"gripper.mount: it is put straight on {arm['gripper']['mount']}. Give a coupling's "
            "thickness as mount_offset."
        )


def _usual_doubts(arm: dict[str, Any], table_z: float) -> list[str]:
    return [
        "trajectory_action, joint_states, gripper.action and gripper.interface: these are the "
        "stock ones. `rtp doctor` checks them against your drivers.",
        "gripper.open and gripper.closed: check that the driver counts as the description does.",
        "gripper.gentle_n, normal_n and firm_n, and max_acceleration: these are guesses. Take "
        "them from the data sheets.",
        f"look_pose: it is for a table at {table_z:g} m in {arm['base_frame']}. Check that the arm "
        "is clear of your cell there, and hides nothing from the camera.",
        "wrench: contact is felt through the joints' efforts. If those are motor currents, name a "
        "wrist sensor's topic.",
    ]


def _config(arm: dict[str, Any], table_z: float) -> Config:
    section = {key: value for key, value in arm.items() if key != "profile"}
    data = {"format": FORMAT, "arm": section, "workcell": {"table_z": table_z}}
    return validate(Config, data, "the profile")


def _rounded(values: Iterable[float], digits: int) -> list[float]:
    return [round(float(value), digits) + 0.0 for value in values]
