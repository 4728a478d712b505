"""Fits grasps to one arm: to a hand that must lean to reach, and to a gripper with a fixed jaw."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from rtp_ros.domains.tabletop.state.scene import CYLINDER, FRONT, Pose, Scene, SceneObject, View
from rtp_ros.robot import grasps
from rtp_ros.robot.central_grasps import DEPTHS_M, Proposal, central_grasps
from rtp_ros.robot.fingers import Fingers
from rtp_ros.robot.grasps import Grasp
from rtp_ros.robot.kinematics import ToolPose
from rtp_ros.robot.paths import OutOfReach, Paths

_FIXED_JAW_GAP_M = 0.005
"""The other jaw pushes an object across this gap, so any more might topple it."""
_ROUND_SWERVES = (0.0, 0.5, -0.5)


def proposals(
    item: SceneObject, view: View, fingers: Fingers, paths: Paths, tilts: Sequence[float]
) -> Iterator[Proposal]:
    """Yields grasps, the best first, each with the tool where it is once the fingers have closed.

    An object is set down at the lean at which it was taken. So the lean that comes first is the
    least of those at which the most compartments are within reach.
    """
    counts = {
        tilt: _places_in_reach(item, view.scene, paths, tilt) for tilt in tilts and (0.0, *tilts)
    }
    for tilt in sorted(counts, key=lambda tilt: -counts[tilt]) or [0.0]:
        found = leaning(item, view.scene, fingers, [tilt]) if tilt else None
        for proposal in grasps.proposals(item, view, fingers) if found is None else found:
            yield from _off_centre(proposal, fingers, paths) if fingers.is_lopsided else [proposal]


def leaning(
    item: SceneObject, scene: Scene, fingers: Fingers, tilts: Sequence[float]
) -> list[Proposal]:
    """Returns grasps at these leans, away from the base. A shelf has leans of its own."""
    if {space.opening for space in scene.compartments} == {FRONT}:
        return []
    return central_grasps(item, scene, fingers, list(tilts))


def jaw_gap(fingers: Fingers, width_m: float, opening_m: float) -> float:
    """Returns how far along the tool's y axis an object is on the way in from where it is held."""
    shift = fingers.middle(opening_m) - fingers.middle(width_m)
    return math.copysign(min(abs(shift), _FIXED_JAW_GAP_M), shift)


def leaning_outwards(rests: Sequence[Pose], grasp: Grasp) -> list[Pose]:
    """Returns the poses, each turned as its shape allows, so that the hand leans from the base."""
    turned = []
    for rest in rests:
        outwards = math.atan2(rest.y, rest.x) + grasp.offset.yaw
        is_round = grasp.item.shape == CYLINDER
        swerves = _ROUND_SWERVES if is_round else [math.remainder(rest.yaw - outwards, math.pi)]
        turned += [rest._replace(yaw=outwards + swerve) for swerve in swerves]
    return list(dict.fromkeys(turned))


def _places_in_reach(item: SceneObject, scene: Scene, paths: Paths, tilt: float) -> int:
    count = 0
    for x, y, z, _ in (own.pose for own in scene.compartments if own.opening != FRONT):
        try:
            paths.reach(ToolPose(x, y, z + item.size.z - DEPTHS_M[0], math.atan2(y, x), tilt))
        except OutOfReach:
            continue
        count += 1
    return count


def _off_centre(proposal: Proposal, fingers: Fingers, paths: Paths) -> Iterator[Proposal]:
    """Yields a grasp shifted for a fixed jaw, and the other that half a turn of the hand makes."""
    for turn in (0.0,) if proposal.tool.tilt else (0.0, math.pi):
        tool = proposal.tool._replace(yaw=proposal.tool.yaw + turn)
        tool = tool.sideways(-fingers.middle(proposal.width_m))
        gap_m = jaw_gap(fingers, proposal.width_m, proposal.opening_m)
        if paths.is_within_wrist(tool.sideways(-gap_m)):
            yield proposal._replace(tool=tool)
