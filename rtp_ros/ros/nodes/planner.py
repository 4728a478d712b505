"""The language model reads instructions as goal conditions, and proposes actions."""

from __future__ import annotations

from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.domains.tabletop.state.scene import Scene
from rtp_ros.ros.convert import from_message
from rtp_ros.ros.nodes.model_node import ModelNode
from rtp_ros.srv import Propose, Read


class PlannerNode(ModelNode):
    def load(self) -> None:
        super().load()
        self._reader = self.backend.reader()
        self.backend.policy(self.config.planning)  # whatever it needs is loaded now

    def offer(self) -> None:
        self.serve(Read, "planner/read", self._read)
        self.serve(Propose, "planner/propose", self._propose)

    def weigh_all(self, situation: Situation) -> None:
        if self.backend.proposes_cheaply:
            self.backend.policy(self.config.planning).propose(situation, 1, 0)

    def _read(self, request: Read.Request) -> Read.Response:
        goal = self._reader.read(request.instruction, from_message(request.scene, Scene))
        return Read.Response(goal=[str(condition) for condition in goal])

    def _propose(self, request: Propose.Request) -> Propose.Response:
        self.use_adapters(request.adapter_version)
        situation = from_message(request.situation, Situation)
        planning = self.config.planning.model_copy(update={"temperature": request.temperature})
        actions = self.backend.policy(planning).propose(situation, request.count, request.seed)
        return Propose.Response(actions=[str(action) for action in actions])
