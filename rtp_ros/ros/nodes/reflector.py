"""Scores candidate actions before they are tried."""

from __future__ import annotations

from rtp_ros.domains.tabletop.chat.critic import with_critic
from rtp_ros.domains.tabletop.skills.registry import well_formed_actions
from rtp_ros.domains.tabletop.state.actions import parse_action
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.ros.convert import from_message, to_message
from rtp_ros.ros.nodes.model_node import ModelNode
from rtp_ros.srv import Score


class ReflectorNode(ModelNode):
    def load(self) -> None:
        super().load()
        self._learned = self.backend.reflector()
        self._reflector = with_critic(self._learned, self.config)

    def offer(self) -> None:
        self.serve(Score, "reflector/score", self._score)

    def weigh_all(self, situation: Situation) -> None:
        self._learned.score(situation, well_formed_actions(situation.scene))

    def _score(self, request: Score.Request) -> Score.Response:
        self.use_adapters(request.adapter_version)
        actions = [parse_action(text) for text in request.actions]
        candidates = self._reflector.score(from_message(request.situation, Situation), actions)
        return Score.Response(candidates=[to_message(candidate) for candidate in candidates])
