"""Logs rviz's markers, so that both viewers show the same scene, plan and candidates."""

from __future__ import annotations

from typing import Any

import numpy as np
import rerun as rr
from visualization_msgs.msg import Marker, MarkerArray

from rtp_ros.ros.live.decisions import Log
from rtp_ros.support.terminal import printable


def log_markers(log: Log, path: str, message: MarkerArray) -> None:
    """Logs markers under a path. Every type is logged, even if empty, to clear the old ones."""

    def of(kind: int) -> tuple[list[Marker], dict[str, Any]]:
        own = [m for m in message.markers if m.type == kind and m.action == Marker.ADD]
        rgba = [(m.color.r, m.color.g, m.color.b, m.color.a) for m in own]
        return own, {"colors": (255 * np.reshape(rgba, (-1, 4))).astype(np.uint8)}

    own, looks = of(Marker.CUBE)
    turns = [[*_xyz(m.pose.orientation), m.pose.orientation.w] for m in own]
    sizes = [_xyz(m.scale) for m in own]
    log(f"{path}/boxes", rr.Boxes3D(sizes=sizes, centers=_places(own), quaternions=turns, **looks))

    own, looks = of(Marker.CYLINDER)
    looks |= {"lengths": [m.scale.z for m in own], "radii": [m.scale.x / 2 for m in own]}
    log(f"{path}/cylinders", rr.Cylinders3D(centers=_places(own), **looks))

    own, looks = of(Marker.ARROW)
    tails, tips = (np.reshape([_xyz(m.points[end]) for m in own], (-1, 3)) for end in (0, 1))
    radii = [m.scale.x / 2 for m in own]
    log(f"{path}/arrows", rr.Arrows3D(origins=tails, vectors=tips - tails, radii=radii, **looks))

    own, looks = of(Marker.LINE_STRIP)
    strips = [[_xyz(point) for point in m.points] for m in own]
    log(f"{path}/lines", rr.LineStrips3D(strips, radii=[m.scale.x / 2 for m in own], **looks))

    own, _ = of(Marker.TEXT_VIEW_FACING)  # rviz's white cannot be read in Rerun's light theme
    labels = [printable(m.text) for m in own]
    log(f"{path}/labels", rr.Points3D(_places(own), labels=labels, show_labels=True))


def _places(markers: list[Marker]) -> list[list[float]]:
    return [_xyz(marker.pose.position) for marker in markers]


def _xyz(point: Any) -> list[float]:
    return [point.x, point.y, point.z]
