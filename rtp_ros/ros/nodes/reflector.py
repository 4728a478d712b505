"""Scores candidate actions before they are tried."""

from __future__ import annotations

from typing import Any

from rtp_ros.ros.nodes.model_node import ModelNode
from rtp_ros.srv import Score


class ReflectorNode(ModelNode):
    def load(self) -> None:
        super().load()
        self._reflector = self.roles.reflector()

    def offer(self) -> None:
        self.serve_role(Score, "reflector/score", self._score)

    def weigh_all(self, situation: Any) -> None:
        self.roles.warm_reflector(situation)

    def _score(self, request: Score.Request) -> Score.Response:
        self.use_adapters(request.adapter_version)
        situation = self.codec.situation.load(request.situation)
        candidates = self._reflector.score(situation, self.codec.actions.load(request.actions))
        return Score.Response(candidates=self.codec.candidates.dump(list(candidates)))
