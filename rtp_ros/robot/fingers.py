"""The gripper's geometry: how its driven joint, in metres or radians, sets the opening."""

from __future__ import annotations

import itertools
from typing import NamedTuple

import mujoco
import numpy as np

from rtp_ros.config.arm import Arm, Gripper
from rtp_ros.robot.description import TOOL, hand_bodies, linkage, load_spec
from rtp_ros.robot.drivers import Array
from rtp_ros.support.errors import UsageError

TIP_M = 0.009
"""How far behind the fingertips the pads take hold."""
_PALM_DEPTH_M = 0.04
_PAD_DEPTH_M = 0.025
_MOST_SWING_RAD = 1.0
"""A hinged jaw that has swung further than this faces the table, not the other jaw."""
_CENTRED_M = 0.001


class HandShape(NamedTuple):
    """The open hand, as boxes around its collision geometry."""

    widest_m: float
    tip_m: float
    """How far the fingertips reach past the tool."""
    pad_m: float
    """A finger's breadth."""
    finger_m: float
    """A finger's thickness, along its travel."""
    palm_m: float
    """How far the palm is behind the tool."""
    palm: tuple[float, float]
    """Its breadth, and its length along the fingers' travel."""


def _corners(model: mujoco.MjModel, data: mujoco.MjData, bodies: list[str]) -> list[Array]:
    """Returns points around each of the bodies' geoms, in the tool's frame."""
    found, signs = [], np.array(list(itertools.product((-1, 1), repeat=3)))
    for geom in np.flatnonzero(np.isin(model.geom_bodyid, [model.body(n).id for n in bodies])):
        own = model.geom_aabb[geom, :3] + signs * model.geom_aabb[geom, 3:]
        if model.geom_type[geom] == mujoco.mjtGeom.mjGEOM_MESH:
            mesh = model.geom_dataid[geom]
            own = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
        found.append(own @ data.geom_xmat[geom].reshape(3, 3).T + data.geom_xpos[geom])
    tool = data.body(TOOL)
    return [(own - tool.xpos) @ tool.xmat.reshape(3, 3) for own in found] or [np.zeros((1, 3))]


def _finger(model: mujoco.MjModel, data: mujoco.MjData, name: str) -> Array:
    """Returns points around a finger. The slices of a mesh that are far behind its tip are left
    out, since they may hold a rack or a motor."""
    parts, own = _corners(model, data, [name]), model.geom_bodyid == model.body(name).id
    if int(mujoco.mjtGeom.mjGEOM_MESH) in model.geom_type[own]:
        tip = max(part[:, 2].max() for part in parts)
        parts = [part for part in parts if part[:, 2].max() > tip - _PAD_DEPTH_M]
    return np.concatenate(parts)


def _hand_shape(
    model: mujoco.MjModel, data: mujoco.MjData, gripper: Gripper, widest_m: float
) -> HandShape:
    weld = model.body(TOOL).weldid[0]
    # Of a hinged jaw and a fixed one, the fixed one stays upright, and so reaches furthest.
    fixed = [name for name in gripper.fingers if model.body(name).weldid[0] == weld]
    finger = _finger(model, data, (*fixed, *gripper.fingers)[0])
    parts = _corners(
        model, data, [n for n in hand_bodies(model) if model.body(n).weldid[0] == weld]
    )
    if fixed:  # the palm is what reaches across the gap
        side = np.sign(finger[:, 1].mean())
        face = (side * finger[:, 1]).min()
        parts = [part for part in parts if (side * part[:, 1]).min() < face - TIP_M] or parts
    palm = np.concatenate(parts)
    front = palm[palm[:, 2] > palm[:, 2].max() - _PALM_DEPTH_M]
    breadth, length = (2 * np.abs(front[:, :2]).max(axis=0)).tolist()
    pad_m, finger_m, _ = np.ptp(finger, axis=0).tolist()
    tip_m, palm_m = float(finger[:, 2].max()), -float(palm[:, 2].max())
    return HandShape(widest_m, tip_m, pad_m, finger_m, palm_m, (breadth, length))


def _meeting_point(model: mujoco.MjModel, data: mujoco.MjData, gripper: Gripper) -> Array:
    """Returns where the closed pads meet, in the tool's frame."""
    fingers = [np.concatenate(_corners(model, data, [name])) for name in gripper.fingers]
    tips = [own[own[:, 2] >= own[:, 2].max() - TIP_M] for own in fingers]
    low, high = sorted(tips, key=lambda tip: tip[:, 1].mean())
    front = min(tip[:, 2].max() for tip in tips)
    return np.array([0.0, (low[:, 1].max() + high[:, 1].min()) / 2, front - TIP_M])


def _check_travel(model: mujoco.MjModel, gripper: Gripper) -> None:
    """Refuses positions well beyond the URDF's limits, as those in another unit are."""
    joint = model.joint(gripper.joint)
    low, high = joint.range
    slack = 0.25 * (high - low)
    for key, position in (("open", gripper.open), ("closed", gripper.closed)):
        if joint.limited[0] and not low - slack <= position <= high + slack:
            raise UsageError(
                f"arm.gripper.{key}: {position:g} is outside {gripper.joint}'s limits, {low:g} to "
                f"{high:g}; give that one joint's position, in metres or radians"
            )


class Fingers:
    """Converts between the gripper's joint and its opening, for sliding or hinged fingers.

    It follows the point of each finger at which the pads meet.
    """

    def __init__(self, arm: Arm) -> None:
        model, gripper = load_spec(arm, visuals=False).compile(), arm.gripper
        data, laws = mujoco.MjData(model), linkage(arm)
        _check_travel(model, gripper)
        self.joints = list(laws)
        self._factors, self._offsets = np.array([law[1:] for law in laws.values()]).T

        def poses(position: float) -> tuple[Array, Array]:
            """Sets the joints, and returns the fingers' axes and origins in the tool's frame."""
            for name, value in zip(laws, self._factors * position + self._offsets, strict=True):
                data.joint(name).qpos = value
            mujoco.mj_kinematics(model, data)
            tool, links = data.body(TOOL), list(map(data.body, gripper.fingers))
            into_tool = tool.xmat.reshape(3, 3).T
            axes = into_tool @ np.array([link.xmat.reshape(3, 3) for link in links])
            return axes, (np.array([link.xpos for link in links]) - tool.xpos) @ into_tool.T

        shut_axes, shut_origins = poses(gripper.closed)
        arms = _meeting_point(model, data, gripper) - shut_origins
        on_links = np.einsum("nij,ni->nj", shut_axes, arms)
        positions, pads = np.linspace(gripper.closed, gripper.open, 17), []
        for position in positions:
            axes, origins = poses(position)
            cosines = ((axes * shut_axes).sum(axis=(1, 2)) - 1) / 2
            if cosines.min() < np.cos(_MOST_SWING_RAD):
                break
            pads.append(origins + np.einsum("nij,nj->ni", axes, on_links))
        self._positions = positions[: len(pads)]
        poses(self._positions[-1])
        left, right = np.array(pads).transpose(1, 0, 2)
        self._openings = np.abs((left - right)[:, 1] - (left - right)[0, 1])
        fronts, middles = np.maximum(left, right)[:, 2], (left + right)[:, 1] / 2
        self._protrusions = fronts - fronts[-1]
        self.is_lopsided = bool(np.ptp(middles) > _CENTRED_M)
        """Whether one jaw moves more than the other, so that what they hold is off centre."""
        self._middles = middles * self.is_lopsided
        self.widest_m = round(float(self._openings[-1]), 6)
        sideways = np.ptp((left - right)[:, 0])
        if self.widest_m < max(0.01, 10 * sideways) or (np.diff(self._openings) <= 0).any():
            raise UsageError(
                f"arm.gripper: {gripper.joint} does not part the fingers along the tool's y axis; "
                "check fingers, open, closed and arm.tool_yaw"
            )
        self.shape = _hand_shape(model, data, gripper, self.widest_m)

    def position(self, opening_m: float) -> float:
        """Returns the driven joint's position for an opening, within its travel."""
        return float(np.interp(opening_m, self._openings, self._positions))

    def opening(self, position: float) -> float:
        """Returns the opening, in metres, at a position of the driven joint."""
        rising = slice(None, None, 1 if self._positions[0] < self._positions[-1] else -1)
        return float(np.interp(position, self._positions[rising], self._openings[rising]))

    def all_positions(self, opening_m: float) -> Array:
        """Returns the position of each of `joints` at an opening."""
        return np.asarray(self._factors * self.position(opening_m) + self._offsets)

    def protrusion(self, opening_m: float) -> float:
        """Returns how much further the fingers reach than when open, as those on a linkage do."""
        return float(np.interp(opening_m, self._openings, self._protrusions))

    def middle(self, opening_m: float) -> float:
        """Returns how far along the tool's y axis the middle of the gap is."""
        return float(np.interp(opening_m, self._openings, self._middles))
