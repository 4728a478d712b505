"""A step's candidates as arrows, for rviz."""

from __future__ import annotations

import colorsys

from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from rtp_ros.domains.tabletop.state.actions import Action, Go, Place, subject_of
from rtp_ros.domains.tabletop.state.scene import Pose, Scene
from rtp_ros.loop.records import Step
from rtp_ros.ros.convert import size_message, text_size
from rtp_ros.ros.frames import frame_name
from rtp_ros.ros.nodes.base import StackNode

_ARROW_M, _FAN_M, _LINE_M = 0.15, 0.04, 0.022


class Arrows:
    """Draws candidates as arrows. The colour shows the score, and the chosen one is thick."""

    def __init__(self, node: StackNode) -> None:
        self._config, home = node.config, node.config.home
        self._frame = frame_name(node, home.map_frame) if home else node.config.arm.base_frame

    def draw(self, step: Step, scene: Scene) -> MarkerArray:
        """Returns an arrow to each target. They fan out, since several often have the same one."""
        header = Header(frame_id=self._frame)
        markers = [Marker(header=header, action=Marker.DELETEALL)]
        for rank, candidate in enumerate(step.candidates):
            x, y, z, _ = self._target(candidate.action, scene)
            tail = Point(x=x, y=y + _FAN_M * rank, z=z + _ARROW_M + _LINE_M * rank)
            r, g, b = colorsys.hsv_to_rgb((candidate.score or 0) / 300, 0.9, 1.0)  # red to green
            look = {"header": header, "id": rank, "color": ColorRGBA(r=r, g=g, b=b, a=1.0)}
            shaft = 0.012 if candidate.action == step.action else 0.005
            arrow = Marker(
                ns="arrows", type=Marker.ARROW, points=[tail, Point(x=x, y=y, z=z)], **look
            )
            arrow.scale = Vector3(x=shaft, y=2 * shaft, z=3 * shaft)
            label = Marker(ns="labels", type=Marker.TEXT_VIEW_FACING, **look)
            label.text = f"{candidate.score or 0:.0f} {candidate.action}"
            label.pose.position, label.scale = tail, size_message(text_size(0.8 * _LINE_M))
            markers += [arrow, label]
        return MarkerArray(markers=markers)

    def _target(self, action: Action, scene: Scene) -> Pose:
        home, cell = self._config.home, self._config.workcell
        if isinstance(action, Go):
            door = home.door(action.origin, action.room) if home else None
            return Pose(*map(float, door.at)) if door else Pose()
        if not isinstance(action, Place):
            item = scene.find(subject_of(action))
            return item.pose._replace(z=item.top) if item else Pose()
        if space := scene.compartment(action.place):
            return space.pose
        table = home.room(scene.here) if home else cell
        middle = Pose(sum(table.table_x) / 2, sum(table.table_y) / 2, float(table.table_z))
        return home.base_pose(home.room(scene.here).dock_pose).carrying(middle) if home else middle
