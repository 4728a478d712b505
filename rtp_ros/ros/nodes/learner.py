"""Keeps the lessons, and trains, stores and announces the adapters.

Serves `rollback` and `freeze`, and takes steps and corrections from every robot that uses it.
"""

from __future__ import annotations

import array
import hashlib
import os
import socket
import threading
import uuid

from std_msgs.msg import Float64, String
from std_srvs.srv import SetBool, Trigger

from rtp_ros import msg
from rtp_ros.learning.fleet.inbox import Inbox
from rtp_ros.learning.fleet.messages import Announcement, Delivery
from rtp_ros.learning.learner import ReflectiveLearner
from rtp_ros.loop.domain import domain_named
from rtp_ros.loop.records import Update
from rtp_ros.ros import adapter_topics as topics
from rtp_ros.ros.convert import to_optional
from rtp_ros.ros.nodes.base import StackNode
from rtp_ros.ros.nodes.tuning import follow_parameters
from rtp_ros.ros.wiring import latched
from rtp_ros.srv import Correct, Learn, Rollback
from rtp_ros.support.errors import UsageError
from rtp_ros.support.paths import home_folder
from rtp_ros.support.terminal import printable

_EDIT_POLL_S = 1.0
_NICENESS = 15


class LearnerNode(StackNode):
    """The node that holds the deployment's store, and trains on the steps sent to it."""

    def load(self) -> None:
        """Loads the domain's back end, and opens the learner on the deployment's folder."""
        domain = domain_named(self.config.domain)
        backend, folder = domain.backend(self.config), home_folder() / self.config.deployment
        self.wiring.callback(backend.close)
        self._codec = domain.codec
        self._learner: ReflectiveLearner = self.wiring.enter_context(
            domain.learner(backend, folder)
        )
        self._store, self._trainer = self._learner.store, self._learner.trainer
        follow_parameters(self, lambda: self._learner.enable(self.config.learning.enabled))
        self._inbox = Inbox(self._learner, self._codec, self.config.model.name)
        self._announced: list[object] = [None] * 3
        self._run, self._serial, self._sha256, self._announcement = uuid.uuid4().hex, 0, "", ""

    def offer(self) -> None:
        """Announces what has been learned, and serves learning, corrections and rollbacks."""
        self._adapters = self.wiring.publisher(msg.Adapters, topics.LEARNED, latched())
        self._knowledge = self.wiring.publisher(String, topics.ANNOUNCED, latched())
        self._versions = self.wiring.publisher(msg.AdapterVersion, "adapter_version", latched())
        self._losses = self.wiring.publisher(Float64, "plot/loss", latched())
        if not self.config.learning.wait:
            self._worker.submit(_give_way)
        self._announce()
        self.serve(Learn, "learner/learn", self._learn)
        self.serve(Correct, "learner/correct", self._correct)
        self.serve(Rollback, "rollback", self._rollback)
        self.serve(SetBool, "freeze", self._freeze)
        where = Trigger.Response(success=True, message=str(self._store.folder))
        self.serve(Trigger, "learner/folder", lambda _: where, quick=True)
        self.every(_EDIT_POLL_S, self._take_edits)

    def _learn(self, request: Learn.Request) -> Learn.Response:
        update = self._inbox.receive(Delivery.model_validate_json(request.experiences))
        self._announce(update)
        return Learn.Response(update=to_optional(update), knowledge=self._announcement)

    def _correct(self, request: Correct.Request) -> Correct.Response:
        step, update = self._learner.correct(
            self._inbox.episode(request.episode_id), request.step, request.score, request.comment
        )
        self._announce(update)
        message = f"'{step.action}' now scores {request.score:g}"
        if update and update.accepted:
            message += f"; the adapters are at version {update.version}"
        elif update:
            message += f"; that is stored, but the update was rejected: {printable(update.reason)}"
        return Correct.Response(success=True, message=message)

    def _rollback(self, request: Rollback.Request) -> Rollback.Response:
        self._learner.rollback(request.version)
        self._announce()
        message = f"version {self._learner.version.number} is a copy of version {request.version}"
        return Rollback.Response(success=True, message=message)

    def _freeze(self, request: SetBool.Request) -> SetBool.Response:
        self._store.set_frozen(request.data)
        self._announce()
        return SetBool.Response(success=True, message="frozen" if request.data else "learning")

    def _take_edits(self) -> None:
        try:
            self._announce(self._learner.take_edits())
        except UsageError as error:
            self.get_logger().error(printable(error))

    def _packed(self, version: int) -> msg.Adapters:
        weights = self._trainer.weights()
        return msg.Adapters(
            version=version,
            origin=self._trainer.origin,
            sha256=hashlib.sha256(weights).hexdigest(),
            safetensors=array.array("B", weights),
        )

    def _announce(self, update: Update | None = None) -> None:
        """Publishes whatever has changed."""
        for loss in (update.loss_before, update.loss_after) if update else ():
            self._losses.publish(Float64(data=loss))
        if update and not update.accepted:
            self.get_logger().warning(f"an update was rejected: {printable(update.reason)}")
        version, knowledge = self._learner.version, self._learner.adopt()
        frozen = not self._learner.is_learning
        old_version, was_frozen, old_knowledge = self._announced
        self._announced = [version, frozen, knowledge]
        if self._announced == [old_version, was_frozen, old_knowledge]:
            return
        if version != old_version:
            self.get_logger().info(f"version {version.number}: {printable(version.cause)}")
            if version.number:
                adapters = self._packed(version.number)
                self._sha256 = adapters.sha256
                self._adapters.publish(adapters)
        self._serial += 1
        announcement = Announcement(
            run=self._run,
            serial=self._serial,
            namespace=self.get_namespace(),
            host=socket.gethostname(),
            deployment=self.config.deployment,
            basis=self._inbox.basis,
            version=version.number,
            cause=version.cause,
            frozen=frozen,
            sha256=self._sha256,
            knowledge=self._codec.knowledge.dump(knowledge),
        )
        self._announcement = announcement.model_dump_json()
        self._knowledge.publish(String(data=self._announcement))
        if (version, frozen) != (old_version, was_frozen):
            self._versions.publish(topics.version_message(announcement))


def _give_way() -> None:
    """Lowers this thread's priority, so that training does not slow perception and planning."""
    os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), _NICENESS)
