"""Shows why the loop chose as it did: arrows and text for rviz, and numbers for rqt_plot."""

from __future__ import annotations

import textwrap
from typing import Any

from geometry_msgs.msg import Point
from std_msgs.msg import ColorRGBA, Float64, Header
from visualization_msgs.msg import Marker, MarkerArray

from rtp_ros.loop.records import Feedback, Phase, Step
from rtp_ros.ros.convert import size_message, text_size
from rtp_ros.ros.domain import RosDomain
from rtp_ros.ros.nodes.base import StackNode
from rtp_ros.ros.wiring import latched

_LINE_M = 0.022
_TEXT_AT = Point(x=0.4, y=0.0, z=0.7)
_WIDTH, _MOST_BLAMED = 60, 3
_PLOTTED = ("expected_score", "judged_score", "adapter_version")


class DecisionMarkers:
    """Publishes each decision as markers for rviz, and as numbers for rqt_plot."""

    def __init__(self, node: StackNode, domain: RosDomain) -> None:
        self._frame, self._draw = domain.base_frame, domain.candidate_markers(node)
        self._arrows = node.wiring.publisher(MarkerArray, "candidates", latched())
        self._text = node.wiring.publisher(MarkerArray, "reflection", latched())
        self._plots = [node.wiring.publisher(Float64, f"plot/{n}", latched()) for n in _PLOTTED]

    def show(self, feedback: Feedback, observation: Any) -> None:
        """Draws the candidates as a step begins, and its verdict and scores as it ends."""
        step = feedback.step
        if feedback.phase == Phase.EXECUTING and self._draw:
            self._arrows.publish(self._draw(step, observation))
        if feedback.phase == Phase.STEP_DONE and step.verdict:
            self._text.publish(self._reflection(step))
            numbers = step.candidates[0].score, step.verdict.score, step.adapter_version
            for plot, number in zip(self._plots, numbers, strict=True):
                plot.publish(Float64(data=float(number or 0)))

    def _reflection(self, step: Step) -> MarkerArray:
        assert step.verdict
        lines = [f"Step {step.index + 1}: {step.action}", step.verdict.critique]
        blamed = [verdict for verdict in step.hindsight if verdict.went_wrong][-_MOST_BLAMED:]
        lines += [f"Hindsight on step {v.step + 1}: {v.critique}" for v in blamed]
        calm = 0.4 if step.verdict.went_wrong else 1.0
        text = Marker(
            header=Header(frame_id=self._frame),
            ns="reflection",
            type=Marker.TEXT_VIEW_FACING,
            text="\n".join(textwrap.fill(line, _WIDTH) for line in lines),
            scale=size_message(text_size(_LINE_M)),
            color=ColorRGBA(r=1.0, g=calm, b=calm, a=1.0),
            frame_locked=True,
        )
        text.pose.position = _TEXT_AT
        return MarkerArray(markers=[text])
