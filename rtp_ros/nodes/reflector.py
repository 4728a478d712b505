"""Scores candidate actions before they are tried."""

from __future__ import annotations

from rtp_ros.core.actions import parse_action
from rtp_ros.core.records import Situation
from rtp_ros.models.reflector import ModelReflector
from rtp_ros.nodes.convert import from_message, to_message
from rtp_ros.nodes.model_node import ModelNode
from rtp_ros.srv import Score


class ReflectorNode(ModelNode):
    def offer(self) -> None:
        self._reflector = ModelReflector(self.pretrained.prior, self.pretrained.scorer)
        self.serve(Score, "reflector/score", self._score)

    def _score(self, request: Score.Request) -> Score.Response:
        self.use_adapters(request.adapter_version)
        actions = [parse_action(text) for text in request.actions]
        candidates = self._reflector.score(from_message(request.situation, Situation), actions)
        return Score.Response(candidates=[to_message(candidate) for candidate in candidates])
