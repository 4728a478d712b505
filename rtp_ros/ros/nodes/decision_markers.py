"""Shows why the loop chose as it did: arrows and text for rviz, and numbers for rqt_plot."""

from __future__ import annotations

import colorsys
import textwrap

from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA, Float64, Header
from visualization_msgs.msg import Marker, MarkerArray

from rtp_ros.domains.tabletop.state.actions import Action, Go, Place, subject_of
from rtp_ros.domains.tabletop.state.scene import Pose, Scene
from rtp_ros.loop.records import Feedback, Phase, Step
from rtp_ros.ros.frames import frame_name
from rtp_ros.ros.nodes.base import StackNode
from rtp_ros.ros.wiring import latched

_ARROW_M, _FAN_M, _LINE_M = 0.15, 0.04, 0.022
_TEXT_AT = Point(x=0.4, y=0.0, z=0.7)
_WIDTH, _MOST_BLAMED = 60, 3
_PLOTTED = ("expected_score", "judged_score", "adapter_version")


class DecisionMarkers:
    def __init__(self, node: StackNode) -> None:
        self._config, home = node.config, node.config.home
        self._frame = frame_name(node, home.map_frame) if home else node.config.arm.base_frame
        self._arrows = node.wiring.publisher(MarkerArray, "candidates", latched())
        self._text = node.wiring.publisher(MarkerArray, "reflection", latched())
        self._plots = [node.wiring.publisher(Float64, f"plot/{n}", latched()) for n in _PLOTTED]

    def show(self, feedback: Feedback, scene: Scene) -> None:
        step = feedback.step
        if feedback.phase == Phase.EXECUTING:
            self._arrows.publish(self._candidates(step, scene))
        if feedback.phase == Phase.STEP_DONE and step.verdict:
            self._text.publish(self._reflection(step))
            numbers = step.candidates[0].score, step.verdict.score, step.adapter_version
            for plot, number in zip(self._plots, numbers, strict=True):
                plot.publish(Float64(data=float(number or 0)))

    def _candidates(self, step: Step, scene: Scene) -> MarkerArray:
        """Each points at its target. They fan out, since several often have the same one."""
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
            label.pose.position, label.scale = tail, Vector3(z=0.8 * _LINE_M)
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

    def _reflection(self, step: Step) -> MarkerArray:
        assert step.verdict
        lines = [f"Step {step.index + 1}: {step.action}", step.verdict.critique]
        blamed = [verdict for verdict in step.hindsight if verdict.went_wrong][-_MOST_BLAMED:]
        lines += [f"Hindsight on step {v.step + 1}: {v.critique}" for v in blamed]
        calm = 0.4 if step.verdict.went_wrong else 1.0
        text = Marker(
            header=Header(frame_id=self._config.arm.base_frame),
            ns="reflection",
            type=Marker.TEXT_VIEW_FACING,
            text="\n".join(textwrap.fill(line, _WIDTH) for line in lines),
            scale=Vector3(z=_LINE_M),
            color=ColorRGBA(r=1.0, g=calm, b=calm, a=1.0),
            frame_locked=True,
        )
        text.pose.position = _TEXT_AT
        return MarkerArray(markers=[text])
