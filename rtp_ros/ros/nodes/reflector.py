"""Scores candidate actions before they are tried."""

from __future__ import annotations

from typing import Any

from rtp_ros.ros.calls import call
from rtp_ros.ros.heartbeat import Heartbeat
from rtp_ros.ros.nodes.model_node import ModelNode
from rtp_ros.srv import Infer, Score

_INFER_S = 180.0


class ReflectorNode(ModelNode):
    """The node that scores candidates. Where the domain allows, it uses the planner's model."""

    def load(self) -> None:
        """Loads the reflector."""
        super().load()
        self._planner = Heartbeat(self.wiring, "planner")
        self._model = self.wiring.client(Infer, "planner/infer")
        self.roles.borrow_model(self._infer)
        self._reflector = self.roles.reflector()

    def offer(self) -> None:
        """Serves `reflector/score`."""
        self.serve_role(Score, "reflector/score", self._score)

    def weigh_all(self, situation: Any) -> None:
        """Fills the reflector's caches."""
        self.roles.warm_reflector(situation)

    def _infer(self, query: str) -> str:
        seconds = _INFER_S + self.config.vllm.longest_s * (self.config.model.backend == "vllm")
        return str(
            call(self._model, Infer.Request(query=query), seconds, None, self._planner).answer
        )

    def _score(self, request: Score.Request) -> Score.Response:
        self.use_adapters(request.adapter_version)
        situation = self.codec.situation.load(request.situation)
        candidates = self._reflector.score(situation, self.codec.actions.load(request.actions))
        return Score.Response(candidates=self.codec.candidates.dump(list(candidates)))
