"""The ways in which the hand could hold an object."""

from __future__ import annotations

import cmath
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from rtp_ros.domains.tabletop.state.scene import (
    CYLINDER,
    FRONT,
    HAND,
    Pose,
    Scene,
    SceneObject,
    Solid,
    View,
    footprint_gap,
)
from rtp_ros.robot.central_grasps import DEPTHS_M, Proposal, central_grasps, fits
from rtp_ros.robot.containers import container_hull, loose_clutter
from rtp_ros.robot.fingers import Fingers
from rtp_ros.robot.height_map import height_map, seen_points
from rtp_ros.robot.kinematics import ToolPose
from rtp_ros.robot.pinches import LEAST_GAP_M, LOWEST_TOOL_M, Pinch, find_pinches, pinch_at

TILTS = tuple(map(math.radians, (60, 45)))
_APPENDAGE_M = 0.012
_PLAIN_FLAW, _PLAIN_OFFSET_M = 0.8, 0.005
_MEASURED_M = 0.006
"""A fitted side is more exact than the height map, unless the two differ by this much."""
_MORE_FOR_PLAIN, _MOST_TILTED = 6, 6
_THIN_M, _LEAST_SWING_RAD, _PAD_M = 0.012, 0.1, 0.025


@dataclass(frozen=True)
class Grasp:
    """How an upright object hangs in the hand."""

    item: SceneObject
    offset: Pose
    """Of the object, from an untilted frame at the tool."""
    tilt: float
    opening_m: float
    """Of the fingers. With more than this, it is no longer held."""
    appendages: tuple[Solid, ...] = ()
    """What sticks out of it, such as a handle, in the same frame."""
    hull: tuple[Solid, ...] = ()
    """Tiers of the object's shape that fit it more closely than one does, in the same frame."""
    swing_rad: float = 0.0
    """How far its free side may swing down, as the pads turn a leaning wall upright."""
    is_thin: bool = False
    """Whether the fingers are all but shut when they hold it."""
    is_fixed: bool = False
    """Whether it is a part of the furniture, such as a handle, and so cannot be carried."""

    @property
    def slant_m(self) -> float:
        """How much more room its wall takes between the fingers while that leans."""
        return _PAD_M * math.tan(self.swing_rad)

    @property
    def sag_m(self) -> float:
        """How much lower than planned its underside may hang: by the swing and, if it is held
        near one end, by turning between the pads."""
        base = self.hull[0].size if self.hull else self.item.size
        reach, hang = abs(self.offset.y) + base.length / 2, -self.offset.z
        swung = reach * math.sin(self.swing_rad) - hang * (1 - math.cos(self.swing_rad))
        return max(0.0, swung, 0.0 if self.tilt else abs(self.offset.x) / 2)

    def tool_for(self, rest: Pose) -> ToolPose:
        """Returns the tool's pose at which the held object would have the pose `rest`."""
        yaw = rest.yaw - self.offset.yaw
        x, y = rest._replace(yaw=yaw).to_base(-self.offset.x, -self.offset.y)
        return ToolPose(x, y, rest.z - self.offset.z, yaw, self.tilt)

    def taken_at(self, tool: ToolPose) -> Grasp:
        """Returns the grasp as it is if the hand has stopped short, at this pose."""
        planned = Pose(*self.tool_for(self.item.pose)[:4])
        hull = (replace(s, pose=_seen_from(tool, planned.carrying(s.pose))) for s in self.hull)
        return replace(self, offset=_seen_from(tool, self.item.pose), hull=tuple(hull))

    def item_at(self, tool: ToolPose, place: str = HAND) -> SceneObject:
        """Returns the held object as it is posed when the tool is here."""
        return replace(self.item, pose=Pose(*tool[:4]).carrying(self.offset), place=place)


def grasp_at(
    item: SceneObject, tool: ToolPose, width_m: float, view: View, lean_rad: float = 0.0
) -> Grasp:
    """Returns how an object hangs in a hand that closes on this width of it, at this pose."""
    tiers = [t for s in view.scene.containers if s.name == item.name for t in container_hull(s)]
    parts, hull = (
        tuple(replace(solid, pose=_seen_from(tool, solid.pose)) for solid in solids)
        for solids in (appendages(item, view), tiers)
    )
    swing = lean_rad if lean_rad > _LEAST_SWING_RAD else 0.0
    is_thin = width_m < _THIN_M or swing > 0
    return Grasp(item, _seen_from(tool, item.pose), tool.tilt, width_m, parts, hull, swing, is_thin)


def _seen_from(tool: ToolPose, pose: Pose) -> Pose:
    return Pose(*tool[:4]).seeing(pose)


def appendages(item: SceneObject, view: View) -> list[Solid]:
    """Returns the clutter that moves with an object."""
    own = own_clutter(item, view)
    return own + [
        part
        for part in loose_clutter(view)
        if footprint_gap(item.pose, item.size, part.pose, part.size) < _APPENDAGE_M
        and item.pose.z < part.pose.z
        and part.pose.z + part.size.z < item.top + _APPENDAGE_M
        and part not in own
    ]


def own_clutter(item: SceneObject, view: View) -> list[Solid]:
    """Returns the clutter around points of the object that its fitted solid leaves out."""
    points = seen_points(item, view)

    def holds_points(solid: Solid) -> bool:
        middle = (*solid.pose[:2], solid.pose.z + solid.size.z / 2)
        return bool((2 * np.abs(points - middle) <= solid.size).all(axis=1).any())

    return list(filter(holds_points, loose_clutter(view))) if len(points) else []


def proposals(item: SceneObject, view: View, fingers: Fingers) -> Iterator[Proposal]:
    """Yields grasps, the best first.

    The middle of the fitted solid is tried first if the points bear it out. Otherwise the best
    pinches of the points are, and the search for those is made only when it comes to them.
    """
    central = central_grasps(item, view.scene, fingers, _tilts(view.scene))
    middle = _middle(item, view, fingers)
    if middle:
        narrower = item.size.width - middle.width_m > _MEASURED_M
        yield from (own._replace(width_m=middle.width_m) if narrower else own for own in central)
    else:
        yield from (own for own in central if own.tool.tilt)
    pinches = find_pinches(height_map(item, view), fingers.shape)
    if not central:
        yield from itertools.islice(_tilted(item, pinches, view, fingers), _MOST_TILTED)
    if 0.0 in _tilts(view.scene):
        pinches = pinches[:_MORE_FOR_PLAIN] if middle else pinches
        yield from (_proposal(item, pinch, pinch.room_m, fingers) for pinch in pinches)
        roomy = [pinch for pinch in pinches[:_MORE_FOR_PLAIN] if pinch.room_m > 2 * LEAST_GAP_M]
        if not middle:
            yield from (_proposal(item, pinch, LEAST_GAP_M, fingers) for pinch in roomy)
            yield from (own for own in central if not own.tool.tilt)


def grasp_poses(
    item: SceneObject, scene: Scene, fingers: Fingers, surface: bytes = b""
) -> list[tuple[ToolPose, float]]:
    """Returns enough tool poses, each with its opening, to tell whether an object is in reach.
    The points that were seen of it are searched only if its fitted solid is too wide."""
    view = View(scene, surfaces={item.name: surface})
    found = central_grasps(item, scene, fingers, _tilts(scene)) or proposals(item, view, fingers)
    return [(own.tool, own.opening_m) for own in found]


def has_grasp(item: SceneObject, view: View, fingers: Fingers) -> bool:
    """Returns whether the hand could close on any part of an object, were nothing in the way."""
    return fits(item.size.width, fingers) or any(proposals(item, view, fingers))


def is_plain(item: SceneObject, view: View, fingers: Fingers) -> bool:
    """Returns whether the fitted solid is all that the hand needs to know of an object."""
    return _middle(item, view, fingers) is not None


def _tilts(scene: Scene) -> list[float]:
    """Returns the hand's tilts that the scene needs. Only a tilted hand enters a front opening."""
    openings = {space.opening for space in scene.compartments}
    return [*(TILTS if FRONT in openings else ()), *(() if openings == {FRONT} else (0.0,))]


def _middle(item: SceneObject, view: View, fingers: Fingers) -> Pinch | None:
    """Returns the pinch across the middle of the fitted solid, if it is a good one."""
    (x, y, z), width = item.size, item.size.width
    if not fits(width, fingers):
        return None
    tool_z = max(z - DEPTHS_M[0], LOWEST_TOOL_M)
    ways = (1, 1j) if item.shape == CYLINDER else (1 if x < y else 1j,)
    if not view.surfaces.get(item.name):
        return Pinch(0j, ways[0], tool_z, width, LEAST_GAP_M, 0.0, 0.0, 0.0)
    # The fitted width has been found to fit, and a map's cells make everything a little wider.
    hand = fingers.shape._replace(widest_m=fingers.widest_m + _MEASURED_M)
    found = (pinch_at(height_map(item, view), hand, way, tool_z, width) for way in ways)
    good = (p for p in found if p and p.flaw < _PLAIN_FLAW and abs(p.middle) < _PLAIN_OFFSET_M)
    return next(good, None)


def _proposal(item: SceneObject, pinch: Pinch, gap_m: float, fingers: Fingers) -> Proposal:
    x, y, z, yaw = item.pose.carrying(
        Pose(pinch.middle.real, pinch.middle.imag, pinch.tool_z, cmath.phase(pinch.across))
    )
    tool = ToolPose(x, y, z, math.remainder(yaw + math.pi / 2, math.pi))
    tool = tool.withdrawn(fingers.protrusion(pinch.width_m))
    return Proposal(tool, pinch.width_m + 2 * gap_m, pinch.width_m, pinch.lean_rad)


def _tilted(
    item: SceneObject, pinches: tuple[Pinch, ...], view: View, fingers: Fingers
) -> Iterator[Proposal]:
    """Yields leaning grasps, where all of the object fits between the fingers as they sweep in."""
    shape, outwards = height_map(item, view), math.atan2(item.pose.y, item.pose.x)
    for tilt, pinch in itertools.product(filter(None, _tilts(view.scene)), pinches):
        cut = shape.places[shape.heights > pinch.tool_z - fingers.shape.tip_m]
        if (
            np.abs(((cut - pinch.middle) / pinch.across).real).max()
            < pinch.width_m / 2 + _MEASURED_M
        ):
            upright = _proposal(item, pinch, pinch.room_m, fingers)
            turn = math.remainder(upright.tool.yaw - outwards, math.pi)
            yield upright._replace(tool=upright.tool._replace(yaw=outwards + turn, tilt=tilt))
