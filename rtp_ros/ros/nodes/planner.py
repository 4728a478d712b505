"""The language model proposes actions, and in some domains reads instructions as conditions."""

from __future__ import annotations

from typing import Any

from std_msgs.msg import String

from rtp_ros.ros.adapter_topics import ORIGIN
from rtp_ros.ros.nodes.model_node import ModelNode
from rtp_ros.ros.wiring import latched
from rtp_ros.srv import Infer, Propose, Read


class PlannerNode(ModelNode):
    """The node that proposes actions. In some domains it also runs its model for the reflector."""

    def load(self) -> None:
        """Loads the reader and the policy."""
        super().load()
        self._reader, self._model = self.roles.reader(), self.roles.lend_model()
        self.roles.policy(self.config.planning)  # loads the model before the first goal

    def offer(self) -> None:
        """Serves `planner/read`, `planner/propose` and `planner/infer`."""
        self.wiring.publisher(String, ORIGIN, latched()).publish(String(data=self.roles.origin))
        self.serve_role(Read, "planner/read", self._read)
        self.serve_role(Propose, "planner/propose", self._propose)
        if model := self._model:
            self.serve(Infer, "planner/infer", lambda it: Infer.Response(answer=model(it.query)))

    def weigh_all(self, situation: Any) -> None:
        """Fills the policy's caches."""
        self.roles.warm_policy(situation)

    def _read(self, request: Read.Request) -> Read.Response:
        observation = self.codec.observation.load(request.observation)
        conditions = self._reader(request.instruction, observation) if self._reader else ()
        return Read.Response(conditions=self.codec.conditions.dump(list(conditions)))

    def _propose(self, request: Propose.Request) -> Propose.Response:
        self.use_adapters(request.adapter_version)
        situation = self.codec.situation.load(request.situation)
        planning = self.config.planning.model_copy(update={"temperature": request.temperature})
        actions = self.roles.policy(planning).propose(situation, request.count, request.seed)
        return Propose.Response(actions=self.codec.actions.dump(list(actions)))
