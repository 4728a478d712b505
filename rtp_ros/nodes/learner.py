"""Trains, stores and announces the adapters. Serves `rollback` and `freeze`."""

from __future__ import annotations

import array

from std_srvs.srv import SetBool

from rtp_ros.core.records import Experience
from rtp_ros.learning.learner import AdapterLearner
from rtp_ros.learning.store import Store
from rtp_ros.models.pretrained import Pretrained
from rtp_ros.msg import Adapters, AdapterVersion
from rtp_ros.nodes.base import StackNode, latched
from rtp_ros.nodes.convert import from_message, to_optional
from rtp_ros.paths import home_folder
from rtp_ros.srv import Learn, Rollback


class LearnerNode(StackNode):
    def load(self) -> None:
        config = self.config
        self._pretrained = Pretrained(config.model)
        model = self._pretrained.model
        self._store = Store(home_folder() / config.deployment, model.name, model.fingerprint)
        self.resources.callback(self._store.close)
        self._learner = AdapterLearner(
            self._pretrained, self._store, config.learning, config.planning.seed
        )

    def offer(self) -> None:
        self._adapters = self.publisher(Adapters, "learner/adapters", latched(3))
        self._versions = self.publisher(AdapterVersion, "adapter_version", latched())
        self._announce()
        self.serve(Learn, "learner/learn", self._learn)
        self.serve(Rollback, "rollback", self._rollback)
        self.serve(SetBool, "freeze", self._freeze)

    def _learn(self, request: Learn.Request) -> Learn.Response:
        update = self._learner.learn([from_message(e, Experience) for e in request.experiences])
        if update and update.accepted:
            self._announce()
        elif update:
            self.get_logger().warning(f"an update was rejected: {update.reason}")
        return Learn.Response(update=to_optional(update))

    def _rollback(self, request: Rollback.Request) -> Rollback.Response:
        self._learner.rollback(request.version)
        self._announce()
        message = f"version {self._learner.version.number} is a copy of version {request.version}"
        return Rollback.Response(success=True, message=message)

    def _freeze(self, request: SetBool.Request) -> SetBool.Response:
        self._store.set_frozen(request.data)
        self._announce()
        return SetBool.Response(success=True, message="frozen" if request.data else "learning")

    def _announce(self) -> None:
        version = self._learner.version
        if version.number:
            adapters = Adapters(version=version.number)
            adapters.safetensors = array.array("B", self._pretrained.weights())
            self._adapters.publish(adapters)
        frozen = self._store.frozen or not self.config.learning.enabled
        self._versions.publish(
            AdapterVersion(version=version.number, cause=version.cause, frozen=frozen)
        )
        self.get_logger().info(f"version {version.number}: {version.cause}")
