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

_PALM_DEPTH_M = 0.04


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


def _corners(model: mujoco.MjModel, data: mujoco.MjData, bodies: list[str]) -> Array:
    """Returns points around the bodies' geoms, in the tool's frame."""
    found, signs = [], np.array(list(itertools.product((-1, 1), repeat=3)))
    for geom in np.flatnonzero(np.isin(model.geom_bodyid, [model.body(n).id for n in bodies])):
        own = model.geom_aabb[geom, :3] + signs * model.geom_aabb[geom, 3:]
        if model.geom_type[geom] == mujoco.mjtGeom.mjGEOM_MESH:
            mesh = model.geom_dataid[geom]
            own = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
        found.append(own @ data.geom_xmat[geom].reshape(3, 3).T + data.geom_xpos[geom])
    tool = data.body(TOOL)
    points = np.concatenate(found) if found else tool.xpos[None]
    return np.asarray((points - tool.xpos) @ tool.xmat.reshape(3, 3))


def _hand_shape(
    model: mujoco.MjModel, data: mujoco.MjData, gripper: Gripper, widest_m: float
) -> HandShape:
    finger, weld = _corners(model, data, [gripper.fingers[0]]), model.body(TOOL).weldid[0]
    palm = _corners(model, data, [n for n in hand_bodies(model) if model.body(n).weldid[0] == weld])
    front = palm[palm[:, 2] > palm[:, 2].max() - _PALM_DEPTH_M]
    breadth, length = (2 * np.abs(front[:, :2]).max(axis=0)).tolist()
    pad_m, finger_m, _ = np.ptp(finger, axis=0).tolist()
    tip_m, palm_m = float(finger[:, 2].max()), -float(palm[:, 2].max())
    return HandShape(widest_m, tip_m, pad_m, finger_m, palm_m, (breadth, length))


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
    def __init__(self, arm: Arm) -> None:
        model, gripper = load_spec(arm, visuals=False).compile(), arm.gripper
        data, laws = mujoco.MjData(model), linkage(arm)
        _check_travel(model, gripper)
        self.joints = list(laws)
        self._factors, self._offsets = np.array(list(laws.values())).T
        self._positions = np.linspace(gripper.closed, gripper.open, 17)
        pads = []
        for position in self._positions:
            for name, value in zip(laws, self._factors * position + self._offsets, strict=True):
                data.joint(name).qpos = value
            mujoco.mj_kinematics(model, data)
            tool = data.body(TOOL)
            in_base = np.array([data.body(name).xpos for name in gripper.fingers])
            pads.append((in_base - tool.xpos) @ tool.xmat.reshape(3, 3))
        left, right = np.array(pads).transpose(1, 0, 2)
        # The links' origins may lie on either side of the pads, so only changes are used.
        self._openings = np.abs((left - right)[:, 1] - (left - right)[0, 1])
        self._protrusions = left[:, 2] - left[-1, 2]
        self.widest_m = round(float(self._openings[-1]), 6)
        sideways = np.ptp((left - right)[:, 0])
        if self.widest_m < max(0.01, 10 * sideways) or (np.diff(self._openings) <= 0).any():
            raise UsageError(
                f"arm.gripper: {gripper.joint} does not part the fingers along the tool's y axis; "
                "check fingers, open, closed and arm.tool_yaw"
            )
        self.shape = _hand_shape(model, data, gripper, self.widest_m)

    def position(self, opening_m: float) -> float:
        return float(np.interp(opening_m, self._openings, self._positions))

    def opening(self, position: float) -> float:
        rising = slice(None, None, 1 if self._positions[0] < self._positions[-1] else -1)
        return float(np.interp(position, self._positions[rising], self._openings[rising]))

    def all_positions(self, opening_m: float) -> Array:
        """Of each of `joints`."""
        return np.asarray(self._factors * self.position(opening_m) + self._offsets)

    def protrusion(self, opening_m: float) -> float:
        """Fingers on a linkage reach further as they close."""
        return float(np.interp(opening_m, self._openings, self._protrusions))
