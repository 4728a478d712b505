"""Makes up for what a camera on the arm cannot see past the hand and its load."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from rtp_ros.domains.tabletop.state.records import Expectation
from rtp_ros.domains.tabletop.state.scene import HAND, Solid, View
from rtp_ros.perception.frame import Frame, rays
from rtp_ros.support.errors import TaskError

Perceiving = Callable[[Frame, Expectation], View]

_NEAR_M = 0.4
"""A sensor may give no reading of what is nearer than this."""
_HIDING_M = 0.1
"""What is seen this far before an obstacle is not that obstacle."""


class WristPerception:
    """Wraps a way to perceive, and keeps the obstacles of the last unobstructed look."""

    def __init__(self, perceive: Perceiving) -> None:
        self._perceive = perceive
        self._obstacles: tuple[Solid, ...] = ()
        self._base_pose = Expectation().base_pose

    def __call__(self, frame: Frame, expectation: Expectation) -> View:
        """Returns the view, with the earlier obstacles that the arm or its load now hides."""
        frame = with_arm_filled_in(frame, expectation.arm)
        try:
            view = self._perceive(frame, expectation)
        except TaskError as error:
            if not expectation.glimpse:
                raise
            why = "the camera on the arm sees too little from here; guide the arm to its look pose"
            raise TaskError(error.code, f"{why} ({error})") from error
        if expectation.base_pose != self._base_pose:
            self._obstacles, self._base_pose = (), expectation.base_pose
        if not expectation.glimpse and all(item.place != HAND for item in expectation.objects):
            self._obstacles = view.clutter
            return view
        view = replace(view, clutter=view.clutter + _out_of_sight(self._obstacles, frame))
        if not expectation.glimpse:
            self._obstacles = view.clutter
        return view


def with_arm_filled_in(frame: Frame, arm_boxes: Sequence[float]) -> Frame:
    """Gives depth to the fingers and the held thing where they are too near for the sensor.

    What lies behind them then counts as hidden, and not as gone.
    """
    missing = ~(frame.depth_m > 0)
    x, y = rays(frame.intrinsics, frame.depth_m.shape)[:, missing]
    sights = np.c_[x, y, np.ones_like(x)] @ frame.mount.rotation().T
    depths = np.full(len(sights), np.inf)
    for box in np.reshape(arm_boxes, (-1, 15)):
        axes, half = box[3:12].reshape(3, 3), box[12:]
        camera = (frame.mount.position - box[:3]) @ axes
        if np.linalg.norm(np.maximum(np.abs(camera) - half, 0)) > _NEAR_M:
            continue
        with np.errstate(divide="ignore", invalid="ignore"):
            faces = (np.array([[-half], [half]]) - camera) / (sights @ axes)
        enters, leaves = faces.min(axis=0).max(axis=1), faces.max(axis=0).min(axis=1)
        depths = np.where((enters > 0) & (enters < leaves), np.minimum(depths, enters), depths)
    depth_m = frame.depth_m.copy()
    depth_m[missing] = np.where(np.isfinite(depths), depths, 0)
    return replace(frame, depth_m=depth_m)


def _out_of_sight(solids: tuple[Solid, ...], frame: Frame) -> tuple[Solid, ...]:
    if not solids:
        return ()
    tops = np.array([(s.pose.x, s.pose.y, s.pose.z + s.size.z) for s in solids])
    is_seen = frame.nearer_than(tops) < _HIDING_M
    return tuple(solid for solid, seen in zip(solids, is_seen, strict=True) if not seen)
